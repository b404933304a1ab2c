package function

import (
	"math"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/value"
)

// enum takes a member or its position. Anything else becomes the empty string, at position 0.
func (s *storer) enum() func(value.Value) (value.Value, error) {
	t := s.column.Type
	labels := t.Members.Labels()
	return func(v value.Value) (value.Value, error) {
		var n uint64
		if v.Kind().IsNumber() {
			n = uint64(max(0, min(v.Float(), math.MaxInt32)))
		} else if n = uint64(t.Members.Position(v.String(), t.Collation)); n == 0 {
			n, _ = strconv.ParseUint(strings.Trim(v.String(), " "), 10, 64)
		}
		if n == 0 || n > uint64(len(labels)) {
			return value.String(""), s.state.Warn(s.truncated())
		}
		return value.String(labels[n-1]), nil
	}
}

// set takes members in any order, or their bits.
func (s *storer) set() func(value.Value) (value.Value, error) {
	t := s.column.Type
	labels := t.Members.Labels()
	return func(v value.Value) (_ value.Value, err error) {
		bits, lost := uint64(0), false
		if v.Kind().IsNumber() {
			n, _ := roundToInteger(v)
			bits = n.Uint()
		} else if text := strings.TrimRight(v.String(), " "); text != "" {
			for label := range strings.SplitSeq(text, ",") {
				if n := t.Members.Position(label, t.Collation); n > 0 {
					bits |= 1 << (n - 1)
				} else {
					lost = true
				}
			}
			if n, err := strconv.ParseUint(text, 10, 64); bits == 0 && err == nil {
				bits, lost = n, false
			}
		}
		if lost || bits>>len(labels) != 0 {
			err = s.state.Warn(s.truncated())
		}
		return value.String(strings.Join(chosen(labels, bits), ",")), err
	}
}

// chosen returns the items whose bits are set.
func chosen[T any](items []T, bits uint64) (kept []T) {
	for i, item := range items {
		if bits>>i&1 != 0 {
			kept = append(kept, item)
		}
	}
	return kept
}

// bit takes a number, or a string as its bytes.
func (s *storer) bit(v value.Value) (value.Value, error) {
	n, fits, largest := v, false, uint64(math.MaxUint64)>>(64-s.column.Type.Width)
	if v.Kind().IsNumber() {
		n, fits = roundToInteger(v)
	} else {
		n, fits = bitsNumber(v.String()), len(strings.TrimLeft(v.String(), "\x00")) <= 8
	}
	switch {
	case fits && n.Uint() <= largest:
		return value.Uint(n.Uint()), nil
	case s.state.Strict:
		return value.Uint(largest), s.warn(failure.TooLong)
	}
	return value.Uint(largest), s.warn(failure.OutOfRange)
}

// year takes two digits as a year from 1970 to 2069. Zero is 2000 only as a short string.
func (s *storer) year(v value.Value) (value.Value, error) {
	if v.Kind() == value.KindDate || v.Kind() == value.KindDateTime {
		v = value.Int(int64(v.Civil().Year))
	}
	stored, err := s.number(v)
	n := stored.Uint()
	switch {
	case err != nil:
		return stored, err
	case n > 0 && n < 100 || n == 0 && v.Kind() == value.KindString && len(v.Str()) != 4 && strings.Contains(v.Str(), "0"):
		return value.Uint(uint64(fullYear(int(n)))), nil
	case n != 0 && (n < 1901 || n > 2155):
		return value.Uint(0), s.warn(failure.OutOfRange)
	}
	return stored, nil
}

func fullYear(twoDigits int) int { return 1970 + (twoDigits+30)%100 }

func (s *storer) uuid(v value.Value) (value.Value, error) {
	if id, ok := parseUUID(v.String()); ok {
		return id, nil
	}
	return s.column.Type.Zero(), s.incorrect(failure.IncorrectTime, "uuid", v.String())
}

// parseUUID reads 32 hexadecimal digits with hyphens anywhere between them, or 16 bytes.
func parseUUID(s string) (value.Value, bool) {
	digits := strings.ToLower(strings.ReplaceAll(s, "-", ""))
	if len(s) == 16 && strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) { // a parameter does not say that it is bytes
		digits = hexOf(s)
	} else if len(digits) != 32 || strings.Trim(digits, "0123456789abcdef") != "" || s[0] == '-' || s[len(s)-1] == '-' {
		return value.Null, false
	}
	return value.String(digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]), true
}

// fitFloat rounds a number to a float type, or returns the nearest value that the type holds.
func fitFloat(f float64, t value.Type) (_ value.Value, fits bool) {
	largest := math.MaxFloat64
	if t.Size == 4 {
		largest = math.MaxFloat32
	}
	if t.Width > 0 {
		whole, unit := math.Floor(f), math.Pow10(t.Scale)
		f, largest = whole+math.RoundToEven((f-whole)*unit)/unit, min(largest, math.Pow10(t.Width-t.Scale)-1/unit)
	}
	held := max(min(f, largest), -largest)
	if t.Size == 4 {
		return value.Float32(float32(held)), held == f
	}
	return value.Float(held), held == f
}

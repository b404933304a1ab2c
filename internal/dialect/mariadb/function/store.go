package function

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A storer puts values into one column. What does not fit is an error in strict mode, and
// otherwise a warning and the nearest value that does.
type storer struct {
	*Library
	table  catalog.Name
	column *catalog.Column
}

// Storer implements expr.Language.
func (l *Library) Storer(t *catalog.Table, c *catalog.Column) expr.Store {
	s := &storer{l, t.Name, c}
	switch kind := c.Type.Kind; {
	case kind == value.KindString:
		return s.string
	case kind.IsTemporal():
		return s.temporal
	}
	return s.number
}

func (s *storer) warn(form failure.Form) error {
	return s.state.Warn(form.New(s.column.Name, s.state.Row))
}

func (s *storer) incorrect(form failure.Form, kind, text string) error {
	return s.state.Warn(form.New(kind, text, s.table.Database, s.table.Table, s.column.Name, s.state.Row))
}

func (s *storer) truncated() error { return sqlerr.DataTruncated.New(s.column.Name, s.state.Row) }

func (s *storer) number(v value.Value) (_ value.Value, err error) {
	t := s.column.Type
	if v.Kind().IsTemporal() {
		v = temporalNumber(v)
	} else if v.Kind() == value.KindString {
		number, whole := leadingNumber(v.Str())
		if number == "" {
			err = s.incorrect(failure.IncorrectValue, strings.ToLower(kindNames[t.Kind]), v.Str())
		} else if !whole {
			err = s.state.Warn(s.truncated())
		}
		if v = parseNumber(number, t.Kind); err != nil {
			return v, err
		}
	}
	stored, fits := fitNumber(v, t)
	if !fits {
		return stored, s.warn(failure.OutOfRange)
	}
	if t.Kind == value.KindDecimal && v.Scale() > t.Scale && value.Compare(v, stored, value.Binary) != 0 {
		s.state.Note(s.truncated())
	}
	return stored, nil
}

func fitNumber(v value.Value, t value.Type) (_ value.Value, fits bool) {
	switch {
	case t.Kind == value.KindDecimal:
		return fitDecimal(v, t)
	case t.Kind == value.KindFloat && t.Size == 4:
		f := max(min(v.Float(), math.MaxFloat32), -math.MaxFloat32)
		return value.Float32(float32(f)), f == v.Float()
	case t.Kind == value.KindFloat:
		return value.Float(v.Float()), true
	}
	n, fits := roundToInteger(v)
	switch least, greatest := t.IntRange(); {
	case value.Compare(n, least, value.Binary) < 0:
		return least, false
	case value.Compare(n, greatest, value.Binary) > 0:
		return greatest, false
	case t.Kind == value.KindUint:
		return value.Uint(n.Uint()), fits
	}
	return value.Int(n.Int()), fits
}

func (s *storer) string(v value.Value) (_ value.Value, err error) {
	t, text := s.column.Type, v.String()
	if !t.IsBinary() && !utf8.ValidString(text) {
		if err := s.incorrect(failure.IncorrectValue, "string", firstInvalid(text)); err != nil {
			return v, err
		}
		text = strings.ToValidUTF8(text, "?")
	}
	kept := t.Collation.Prefix(text, t.Length)
	if t.Large && len(kept) > t.Length {
		if kept = kept[:t.Length]; !t.IsBinary() {
			kept = strings.ToValidUTF8(kept, "")
		}
	}
	switch lost := text[len(kept):]; {
	case lost == "":
	case !t.IsBinary() && strings.Trim(lost, " ") == "":
		if !t.Fixed {
			s.state.Note(s.truncated())
		}
	case s.state.Strict && !s.state.Altering:
		err = s.warn(failure.TooLong)
	default:
		err = s.state.Warn(s.truncated())
	}
	if t.Fixed && t.IsBinary() {
		kept += strings.Repeat("\x00", t.Length-len(kept))
	} else if t.Fixed {
		kept = strings.TrimRight(kept, " ")
	}
	return value.String(kept), err
}

// firstInvalid shows the bytes from the first that is not UTF-8.
func firstInvalid(s string) string {
	for {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size <= 1 {
			break
		}
		s = s[size:]
	}
	var shown strings.Builder
	for _, b := range []byte(s[:min(len(s), 6)]) {
		fmt.Fprintf(&shown, `\x%02X`, b)
	}
	return shown.String()
}

func (s *storer) temporal(v value.Value) (value.Value, error) {
	t := s.column.Type
	stored, ok := s.toTemporal(v, t)
	if c := stored.Civil(); ok && t.Kind != value.KindTime {
		zero := c == value.Civil{}
		ok = zero && !s.mode(NoZeroDate) || c.OnCalendar() || !zero && !t.Zoned && !s.mode(NoZeroInDate)
		if ok && t.Zoned && !zero {
			seconds := c.In(s.state.Zone).Unix()
			stored, ok = stored.Rezone(s.state.Zone, time.UTC), seconds >= 1 && seconds <= math.MaxInt32
		}
	}
	if !ok {
		return t.Zero(), s.incorrect(failure.IncorrectTime, kindNames[t.Kind], v.String())
	}
	return stored, nil
}

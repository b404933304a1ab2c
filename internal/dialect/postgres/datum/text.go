package datum

import (
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// AppendText appends the text of a value that is not NULL. Instants are shown in the zone.
func AppendText(buf []byte, v value.Value, t value.Type, zone *time.Location) []byte {
	switch kind := v.Kind(); {
	case t.Name == value.NameBoolean && v.IsTrue():
		return append(buf, 't')
	case t.Name == value.NameBoolean:
		return append(buf, 'f')
	case kind == value.KindFloat:
		return appendFloat(buf, v.Float(), t.Size)
	case kind.IsTemporal():
		return appendTemporal(buf, v, t, zone)
	case t.IsBinary():
		return hex.AppendEncode(append(buf, `\x`...), []byte(v.Str()))
	case t.Name != "" && kind == value.KindString:
		return appendNamed(buf, v, t, zone)
	case t.Fixed:
		buf = append(buf, v.Str()...)
		for range t.Length - utf8.RuneCountInString(v.Str()) {
			buf = append(buf, ' ')
		}
		return buf
	}
	return v.AppendText(buf)
}

func appendNamed(buf []byte, v value.Value, t value.Type, zone *time.Location) []byte {
	switch {
	case IsArray(t):
		return appendArray(buf, v, t, zone)
	case t.Definition != "":
		return append(buf, EnumOf(t).Label(v)...)
	case t == Inet:
		return append(buf, Host(v, false)...)
	case t == Timetz:
		return appendZonedClock(buf, v)
	case t == Record:
		text, _, _ := strings.Cut(v.Str(), "\x00")
		return append(buf, text...)
	}
	return append(buf, v.Str()...)
}

func appendFloat(buf []byte, f float64, size int) []byte {
	bits, plainBelow := 64, 1e15
	if size == 4 {
		bits, plainBelow = 32, 1e6
	}
	switch magnitude := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(buf, "Infinity"...)
	case math.IsInf(f, -1):
		return append(buf, "-Infinity"...)
	case f == 0 || magnitude >= 1e-4 && magnitude < plainBelow:
		return strconv.AppendFloat(buf, f, 'f', -1, bits)
	}
	return strconv.AppendFloat(buf, f, 'e', -1, bits)
}

const spaces = " \t\n\r\f\v"

func malformed(s string, t value.Type) error {
	return failure.New("22P02", `invalid input syntax for type %s: "%s"`, Name(t), s)
}

// ParseText reads a value of a type. It leaves the type's modifiers to Fit.
func ParseText(s string, t value.Type, zone *time.Location) (value.Value, error) {
	switch {
	case t.Name == value.NameBoolean:
		if b, ok := ParseBool(s); ok {
			return value.Bool(b), nil
		}
		return value.Null, malformed(s, t)
	case t.Kind == value.KindInt:
		return parseInt(s, t)
	case t.Kind == value.KindDecimal:
		return parseNumeric(s)
	case t.Kind == value.KindFloat:
		return parseFloat(s, t)
	case t.Kind.IsTemporal() || t == Timetz:
		return parseTemporal(s, t, zone)
	case t.IsBinary():
		return parseBytes(s)
	case t == UUID:
		id, err := uuid.Parse(strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(s, "{"), "}"), "-", ""))
		if err != nil {
			return value.Null, malformed(s, t)
		}
		return value.String(id.String()), nil
	case IsArray(t):
		elements, err := parseArray(s, t, zone)
		return Array(elements), err
	case t.Definition != "":
		return EnumOf(t).parse(s)
	case t == JSON || t == JSONB:
		return parseJSON(s, t)
	case t == Inet || t == Cidr:
		return parseAddress(s, t)
	case t == Record:
		return value.Null, failure.New("0A000", "input of anonymous composite types is not implemented")
	case t.Fixed:
		s = strings.TrimRight(s, " ")
	}
	return value.String(s), CheckEncoding(s)
}

// CheckEncoding refuses a string that is not UTF-8 or has a zero byte.
func CheckEncoding(s string) error {
	for i, r := range s {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			return failure.New("22021", `invalid byte sequence for encoding "UTF8": 0x%02x`, s[i])
		}
	}
	return nil
}

// ParseBool takes any unambiguous start of true, false, yes, no, on or off, and 1 or 0.
func ParseBool(s string) (b, ok bool) {
	s = strings.ToLower(strings.Trim(s, spaces))
	for i, word := range []string{"false", "true", "no", "yes", "off", "on", "0", "1"} {
		if s != "" && s != "o" && strings.HasPrefix(word, s) {
			return i%2 == 1, true
		}
	}
	return false, false
}

func parseInt(s string, t value.Type) (value.Value, error) {
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		text, sign := strings.Trim(s, spaces), ""
		if text != "" && (text[0] == '-' || text[0] == '+') {
			sign, text = text[:1], text[1:]
		}
		for len(text) > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9' { // or it would be octal
			text = text[1:]
		}
		n, err = strconv.ParseInt(sign+text, 0, 64)
	}
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return value.Null, malformed(s, t)
	case err != nil || !IntFits(n, t.Size):
		return value.Null, failure.New("22003", `value "%s" is out of range for type %s`, s, Name(t))
	}
	return value.Int(n), nil
}

func parseNumeric(s string) (value.Value, error) {
	text := strings.Trim(s, spaces)
	if v, ok := value.ParseDecimal(text); ok {
		return v, nil
	} else if strings.EqualFold(text, "NaN") {
		return value.NaN, nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && !strings.ContainsAny(text, "xX_") {
		return value.Null, sqlerr.NotSupported.New("the numeric value " + text)
	} else if errors.Is(err, strconv.ErrRange) {
		return value.Null, ErrNumericOverflow
	}
	return value.Null, malformed(s, Numeric)
}

func parseFloat(s string, t value.Type) (value.Value, error) {
	text := strings.Trim(s, spaces)
	f, err := strconv.ParseFloat(text, 8*t.Size)
	digits, _, _ := strings.Cut(strings.ToLower(text), "e")
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return value.Null, malformed(s, t)
	case err != nil || f == 0 && strings.ContainsAny(digits, "123456789"):
		return value.Null, failure.New("22003", `"%s" is out of range for type %s`, text, Name(t))
	}
	return Float(f, t), nil
}

func parseBytes(s string) (value.Value, error) {
	if digits, ok := strings.CutPrefix(s, `\x`); ok {
		return ParseHex(digits)
	}
	var b []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if strings.HasPrefix(s[i:], `\\`) {
			i++
		} else if c == '\\' {
			n, err := strconv.ParseUint(s[i+1:min(i+4, len(s))], 8, 8)
			if i += 3; err != nil || i >= len(s) {
				return value.Null, failure.New("22P02", "invalid input syntax for type bytea")
			}
			c = byte(n)
		}
		b = append(b, c)
	}
	return value.String(string(b)), nil
}

// ParseHex reads bytes written as pairs of hexadecimal digits.
func ParseHex(digits string) (value.Value, error) {
	b, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
	if bad, ok := errors.AsType[hex.InvalidByteError](err); ok {
		return value.Null, failure.New("22023", `invalid hexadecimal digit: "%c"`, byte(bad))
	} else if err != nil {
		return value.Null, failure.New("22023", "invalid hexadecimal data: odd number of digits")
	}
	return value.String(string(b)), nil
}

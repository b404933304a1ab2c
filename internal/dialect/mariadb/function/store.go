package function

import (
	"fmt"
	"math"
	"strconv"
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
	case c.Type.Name == value.NameEnum:
		return s.enum()
	case c.Type.Name == value.NameSet:
		return s.set()
	case c.Type.Name == value.NameBit:
		return s.bit
	case c.Type.Name == value.NameYear:
		return s.year
	case c.Type.Collation == value.ByUUID:
		return s.uuid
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
		if s.state.Altering {
			number, err = s.converted(v.Str())
		} else if number == "" {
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

// converted returns the number in a row's text when its column becomes numeric. As in a cast, an
// integer ends at the first character that is not a digit.
func (s *storer) converted(text string) (string, error) {
	kind := s.column.Type.Kind
	number, whole := leadingNumber(text)
	if end := strings.IndexAny(number, ".eE"); end >= 0 && kind.IsInteger() {
		number, whole = strings.TrimRight(number[:end], "+-"), false
	}
	if whole {
		return number, nil
	}
	return number, s.state.Warn(failure.Truncated.New(strings.ToUpper(kindNames[kind]), text))
}

func fitNumber(v value.Value, t value.Type) (_ value.Value, fits bool) {
	switch {
	case t.Unsigned && v.Sign() < 0:
		return t.Zero(), false
	case t.Kind == value.KindDecimal:
		return fitDecimal(v, t)
	case t.Kind == value.KindFloat:
		return fitFloat(v.Float(), t)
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
	if v.Kind() == value.KindFloat && len(text) > t.Length {
		if short, fits := shortenFloat(v.Float(), t.Length); fits {
			text = short
		}
	}
	if !t.IsBinary() {
		if text, err = s.characters(text); err != nil {
			return v, err
		}
	}
	kept := t.Collation.Prefix(text, t.Length)
	if t.Large && len(kept) > t.Length && t.Collation.CharBytes() > 1 {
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

// characters puts a question mark for whatever the column's character set lacks.
func (s *storer) characters(text string) (string, error) {
	text, from := confined(text, s.column.Type.Collation)
	if from == "" {
		return text, nil
	}
	return text, s.incorrect(failure.IncorrectValue, "string", showBytes(from))
}

// showBytes writes the start of a text for an error message.
func showBytes(s string) string {
	const most = 6
	var shown strings.Builder
	for _, b := range []byte(s[:min(len(s), most)]) {
		if b >= ' ' && b < utf8.RuneSelf {
			shown.WriteByte(b)
		} else {
			fmt.Fprintf(&shown, `\x%02X`, b)
		}
	}
	if len(s) > most {
		shown.WriteString("...")
	}
	return shown.String()
}

// shortenFloat writes a number in at most width characters by giving up its last digits.
func shortenFloat(f float64, width int) (text string, fits bool) {
	room := width
	if f < 0 {
		room--
	}
	if room < 1 {
		return "", false
	}
	digits, exponent := scientific(f, room)
	suffix := "e" + strconv.Itoa(exponent)
	// Plain notation is used unless the point is out of reach, or zeros would take all the room.
	if crowded := exponent < 0 && room <= 1-exponent && room > len(suffix); exponent < room && exponent >= -3 && !crowded {
		if text = strconv.FormatFloat(f, 'f', max(room-max(exponent, 0)-2, 0), 64); strings.Contains(text, ".") {
			text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
		if text == "-0" {
			text = "0"
		}
		return text, len(text) <= width
	}
	if room -= len(suffix); strings.Contains(digits, ".") {
		room--
	}
	if room < 1 {
		return "", false
	}
	digits, exponent = scientific(f, room)
	text = digits + "e" + strconv.Itoa(exponent)
	return text, len(text) <= width
}

// scientific rounds a number to at most so many digits, and returns them without trailing zeros.
func scientific(f float64, precision int) (digits string, exponent int) {
	digits, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), "."), exponent
}

func (s *storer) temporal(v value.Value) (value.Value, error) {
	t := s.column.Type
	stored, ok := s.toTemporal(v, t)
	if c := stored.Civil(); ok && t.Kind != value.KindTime {
		zero := c == value.Civil{}
		ok = zero && !s.mode(NoZeroDate) || c.OnCalendar() && c.Valid() || !zero && c.Valid() && !t.Zoned && !s.mode(NoZeroInDate)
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

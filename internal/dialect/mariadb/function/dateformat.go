package function

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var compositeFormats = strings.NewReplacer("%%", "%%", "%T", "%H:%i:%s", "%r", "%h:%i:%s %p")

// weekFormats gives the specifiers of weeks and their years a mode of WEEK.
var weekFormats = map[byte]int{'U': 0, 'u': 1, 'V': 2, 'v': 3, 'X': 2, 'x': 3}

func formatting(as value.Type) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		return expr.Map2(l.Convert(args[0], as), l.Convert(args[1], Text), l.text(), func(v, format value.Value) (value.Value, error) {
			return formatTemporal(v, compositeFormats.Replace(format.Str())), nil
		})
	}
}

func formattedAs(format string) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		return formatting(preciseDateTime)(l, []expr.Expr{args[0], expr.Constant(value.String(format), Text)})
	}
}

// formatTemporal gives NULL if the format asks for something that the value lacks.
func formatTemporal(v value.Value, format string) value.Value {
	var b []byte
	if format == "" {
		return value.Null
	} else if v.Kind() == value.KindTime && v.Duration() < 0 {
		b = append(b, '-')
	}
	for c, i := v.Civil(), 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			b = append(b, format[i])
			continue
		}
		i++
		switch letter := format[i]; {
		case strings.IndexByte("Mb", letter) >= 0 && c.Month == 0,
			strings.IndexByte("WawjUuVvXx", letter) >= 0 && !c.OnCalendar(),
			letter == 'D' && v.Kind() == value.KindTime:
			return value.Null
		default:
			b = appendSpecified(b, c, letter)
		}
	}
	return value.String(string(b))
}

func appendSpecified(b []byte, c value.Civil, letter byte) []byte {
	n, width := 0, 2
	switch letter {
	case 'Y':
		n, width = c.Year, 4
	case 'y':
		n = c.Year % 100
	case 'm', 'c':
		n = c.Month
	case 'd', 'e':
		n = c.Day
	case 'H', 'k':
		n = c.Hour
	case 'h', 'I', 'l':
		n = (c.Hour+11)%12 + 1
	case 'i':
		n = c.Minute
	case 's', 'S':
		n = c.Second
	case 'f':
		n, width = c.Micro, 6
	case 'j':
		n, width = c.In(time.UTC).YearDay(), 3
	case 'w':
		n = int(c.In(time.UTC).Weekday())
	case 'U', 'u', 'V', 'v':
		_, n = weekOf(c.In(time.UTC), weekFormats[letter])
	case 'X', 'x':
		n, _ = weekOf(c.In(time.UTC), weekFormats[letter])
		width = 4
	default:
		return append(b, specifiedWord(c, letter)...)
	}
	if strings.IndexByte("ceklw", letter) >= 0 {
		width = 1
	}
	return fmt.Appendf(b, "%0*d", width, n)
}

func specifiedWord(c value.Civil, letter byte) string {
	switch letter {
	case 'M':
		return time.Month(c.Month).String()
	case 'b':
		return time.Month(c.Month).String()[:3]
	case 'W':
		return c.In(time.UTC).Weekday().String()
	case 'a':
		return c.In(time.UTC).Weekday().String()[:3]
	case 'p':
		return [...]string{"AM", "PM"}[c.Hour%24/12]
	case 'D':
		if c.Day/10 == 1 || c.Day%10 > 3 {
			return strconv.Itoa(c.Day) + "th"
		}
		return strconv.Itoa(c.Day) + [...]string{"th", "st", "nd", "rd"}[c.Day%10]
	}
	return string([]byte{letter})
}

// formatType returns what STR_TO_DATE makes by a format: a date, a time or both.
func formatType(format string) value.Type {
	has := func(letters string) bool {
		return strings.ContainsFunc(letters, func(r rune) bool { return strings.Contains(format, "%"+string(r)) })
	}
	t := value.TypeDateTime
	if has("f") {
		t.Scale = value.MaxTimeScale
	}
	if !has("HISThiklrsf") {
		t.Kind = value.KindDate
	} else if !has("MVUXYWabcjmvuxyw") {
		t.Kind = value.KindTime
	}
	return t
}

func parseByFormat(l *Library, args []expr.Expr) expr.Expr {
	t := preciseDateTime
	if args[1].Literal != nil {
		t = formatType(args[1].Literal.String())
	}
	return expr.Map2(l.Convert(args[0], Text), l.Convert(args[1], Text), t, func(s, format value.Value) (_ value.Value, err error) {
		r := dateReader{text: s.Str(), weekday: -1, week: -1}
		ok := r.read(compositeFormats.Replace(format.Str()))
		if t.Kind != value.KindTime && (r.Civil == value.Civil{} && l.mode(NoZeroDate) || !r.OnCalendar() && l.mode(NoZeroInDate)) || !ok {
			return value.Null, l.state.Warn(failure.FunctionValue.New("datetime", s.Str(), "str_to_date"))
		} else if strings.Trim(r.text, blanks) != "" {
			err = l.state.Warn(failure.Truncated.New(kindNames[t.Kind], s.Str()))
		}
		if t.Kind == value.KindTime {
			return value.Time(r.Clock()+time.Duration(r.Day)*day, t.Scale), err
		}
		v, _ := l.toTemporal(value.DateTime(r.Civil, value.MaxTimeScale), t)
		return v, err
	})
}

// A dateReader takes fields off the start of a text. Those that the text ends before stay zero.
type dateReader struct {
	value.Civil
	text                     string
	failed                   bool
	twelveHours, afternoon   bool
	dayOfYear, weekday, week int
	weekMode                 int
}

func (r *dateReader) read(format string) bool {
	for i := 0; i < len(format) && !r.failed; i++ {
		switch r.text = strings.TrimLeft(r.text, blanks); {
		case r.text == "" || strings.IndexByte(blanks, format[i]) >= 0:
		case format[i] == '%' && i+1 < len(format):
			i++
			r.field(format[i])
		default:
			r.failed, r.text = r.text[0] != format[i], r.text[1:]
		}
	}
	if r.twelveHours {
		if r.failed, r.Hour = r.failed || r.Hour < 1 || r.Hour > 12, r.Hour%12; r.afternoon {
			r.Hour += 12
		}
	}
	if r.week >= 0 && r.weekday >= 0 {
		first := int(time.Date(r.Year, 1, 1, 0, 0, 0, 0, time.UTC).Weekday())
		monday := r.weekMode & weekFromMonday
		start := 1 + (7-first+monday)%7 // of the first week that starts in the year
		if monday == 1 && start > 4 {
			start -= 7
		}
		r.setDay(start + 7*(r.week-1) + (r.weekday+7-monday)%7)
	} else if r.dayOfYear > 0 {
		r.setDay(r.dayOfYear)
	}
	return !r.failed && r.Day <= 31 && withoutDay(r.Civil).Valid()
}

func (r *dateReader) setDay(ofYear int) {
	c := value.CivilOf(time.Date(r.Year, 1, ofYear, 0, 0, 0, 0, time.UTC))
	r.Year, r.Month, r.Day = c.Year, c.Month, c.Day
}

func (r *dateReader) take(most int, test func(rune) bool) string {
	n := 0
	for n < min(most, len(r.text)) && test(rune(r.text[n])) {
		n++
	}
	taken := r.text[:n]
	r.text = r.text[n:]
	return taken
}

func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isLetter(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }

func (r *dateReader) digits(most int) string {
	digits := r.take(most, isDigit)
	r.failed = digits == ""
	return digits
}

// name returns the number, from first to last, whose name the next word is or alone begins.
func (r *dateReader) name(first, last int, short bool, spell func(int) string) (found int) {
	word, matches := strings.ToLower(r.take(len(r.text), isLetter)), 0
	for n := first; n <= last; n++ {
		if strings.HasPrefix(strings.ToLower(spell(n)), word) && (!short || len(word) <= 3) {
			found, matches = n, matches+1
		}
	}
	r.failed = matches != 1
	return found
}

func (r *dateReader) field(letter byte) {
	number := func(most int) int { return digitsValue(r.digits(most)) }
	switch letter {
	case 'Y', 'X', 'x':
		digits := r.digits(4)
		if r.Year = digitsValue(digits); len(digits) <= 2 {
			r.Year = fullYear(r.Year)
		}
	case 'y':
		r.Year = fullYear(number(2))
	case 'm', 'c':
		r.Month = number(2)
	case 'M', 'b':
		r.Month = r.name(1, 12, letter == 'b', func(n int) string { return time.Month(n).String() })
	case 'd', 'e':
		r.Day = number(2)
	case 'D':
		r.Day = number(2)
		r.take(2, isLetter)
	case 'H', 'k', 'h', 'I', 'l':
		r.Hour, r.twelveHours = number(2), letter != 'H' && letter != 'k'
	case 'i':
		r.Minute = number(2)
	case 's', 'S':
		r.Second = number(2)
	case 'f':
		r.Micro = microsOf(r.digits(6))
	case 'p':
		half := strings.ToUpper(r.take(2, isLetter))
		r.afternoon, r.failed = half == "PM", half != "AM" && half != "PM" || !r.twelveHours
	case 'j':
		r.dayOfYear = number(3)
	case 'W', 'a':
		r.weekday = r.name(0, 6, letter == 'a', func(n int) string { return time.Weekday(n).String() })
	case 'w':
		r.weekday = number(1)
	case 'U', 'u', 'V', 'v':
		r.week, r.weekMode = number(2), weekFormats[letter]
	case '#':
		r.take(len(r.text), isDigit)
	case '@':
		r.take(len(r.text), isLetter)
	case '.':
		r.take(len(r.text), func(c rune) bool { return c > ' ' && !isDigit(c) && !isLetter(c) })
	default:
		r.failed = true
	}
}

package function

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/value"
)

const maxTime = 838*time.Hour + 59*time.Minute + 59*time.Second + 999999*time.Microsecond

// The forms of dates and times. Any punctuation parts the fields of a date.
var (
	datePattern = regexp.MustCompile(`^(\d{1,4})[[:punct:]](\d\d?)[[:punct:]](\d\d?)` +
		`(?:(?:T| +)(\d\d?)(?:[[:punct:]](\d\d?)(?:[[:punct:]](\d\d?)(?:\.(\d*))?)?)?)?$`)
	dateDigitsPattern = regexp.MustCompile(`^(\d\d|\d{4})(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)(?:\.(\d*))?)?$`)
	timePattern       = regexp.MustCompile(`^(-?)(?:(\d\d?) +)?(\d{1,3}):(\d\d?)(?::(\d\d?))?(?:\.(\d*))?$`)
	timeDigitsPattern = regexp.MustCompile(`^(-?)()(\d{0,3}?)(\d{0,2}?)(\d\d?)(?:\.(\d*))?$`)

	leadingDate = regexp.MustCompile(strings.TrimSuffix(datePattern.String(), "$"))
	leadingTime = regexp.MustCompile(strings.TrimSuffix(timePattern.String(), "$"))
)

func digitsValue(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func microsOf(fraction string) int { return digitsValue((fraction + "000000")[:6]) }

// leadingTemporal cuts off what follows the date or the time with which a string starts.
func leadingTemporal(v value.Value, kind value.Kind) value.Value {
	s := strings.Trim(v.String(), blanks)
	if date := leadingDate.FindString(s); date != "" || kind != value.KindTime {
		return value.String(date)
	}
	return value.String(leadingTime.FindString(s))
}

func withoutDay(c value.Civil) value.Civil {
	c.Day = 0
	return c
}

// parseCivil reads the fields of a date, whatever their range. Its scale is the number of fraction
// digits, or -1 if it has no time.
func parseCivil(s string) (c value.Civil, scale int, ok bool) {
	s = strings.Trim(s, blanks)
	m := datePattern.FindStringSubmatch(s)
	if m == nil {
		if m = dateDigitsPattern.FindStringSubmatch(s); m == nil {
			return c, 0, false
		}
	}
	c = value.Civil{
		Year: digitsValue(m[1]), Month: digitsValue(m[2]), Day: digitsValue(m[3]),
		Hour: digitsValue(m[4]), Minute: digitsValue(m[5]), Second: digitsValue(m[6]), Micro: microsOf(m[7]),
	}
	if len(m[1]) == 2 && c != (value.Civil{}) {
		c.Year = fullYear(c.Year)
	}
	if m[4] == "" {
		return c, -1, true
	}
	return c, min(len(m[7]), value.MaxTimeScale), true
}

// parseDate reads a date with or without a time.
func parseDate(s string) (value.Value, bool) {
	c, scale, ok := parseCivil(s)
	if ok = ok && c.Valid(); scale < 0 {
		return value.Date(c), ok
	}
	return value.DateTime(c, scale), ok
}

func parseTime(s string) (v value.Value, ok bool) {
	s = strings.Trim(s, blanks)
	m := timePattern.FindStringSubmatch(s)
	if m == nil {
		if m = timeDigitsPattern.FindStringSubmatch(s); m == nil {
			return value.Null, false
		}
	}
	c := value.Civil{Hour: 24*digitsValue(m[2]) + digitsValue(m[3]), Minute: digitsValue(m[4]), Second: digitsValue(m[5]), Micro: microsOf(m[6])}
	d := c.Clock()
	if ok = c.Minute < 60 && c.Second < 60 && d <= maxTime; m[1] != "" {
		d = -d
	}
	return value.Time(d, min(len(m[6]), value.MaxTimeScale)), ok
}

// ownTemporal reads a string or a number as the date, datetime or time that it spells.
func ownTemporal(v value.Value, preferTime bool) (value.Value, bool) {
	switch {
	case v.Kind().IsTemporal():
		return v, true
	case v.Kind().IsNumber() && v.Sign() == 0 && !preferTime:
		return value.TypeDate.Zero(), true
	case preferTime:
		if t, ok := parseTime(v.String()); ok {
			return t, true
		}
	}
	return parseDate(v.String())
}

func (l *Library) toTemporal(v value.Value, to value.Type) (value.Value, bool) {
	v, ok := ownTemporal(v, to.Kind == value.KindTime)
	switch c := v.Civil(); {
	case !ok:
		return value.Null, false
	case to.Kind == value.KindTime && v.Kind() == value.KindTime:
		return value.Time(v.Duration(), to.Scale), true
	case to.Kind == value.KindTime:
		return value.Time(c.Clock(), to.Scale), true
	case v.Kind() == value.KindTime: // a time is taken to be today's
		today := value.Date(value.CivilOf(l.state.Now())).Civil()
		return l.toTemporal(value.DateTime(value.CivilOf(today.In(time.UTC).Add(v.Duration())), value.MaxTimeScale), to)
	case to.Kind == value.KindDate:
		return value.Date(c), true
	default:
		return value.DateTime(c, to.Scale), true
	}
}

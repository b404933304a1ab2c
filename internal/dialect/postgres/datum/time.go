package datum

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Finite dates are in the years 1 to lastYear. The infinite ones are held as days far outside them.
const lastYear, endlessYear = 9999, 99999

// Moment returns the timestamp that t shows in its own zone. An instant's is that of t.UTC().
func Moment(t time.Time) (value.Value, error) {
	c := value.CivilOf(t)
	if c.Year < 1 || c.Year > lastYear {
		return value.Null, failure.New("22008", "timestamp out of range")
	}
	return value.DateTime(c, value.MaxTimeScale), nil
}

// Infinity returns the date or the timestamp after all others, or for a sign of -1 before them.
func Infinity(sign int, t value.Type) value.Value {
	c := value.Civil{Year: sign * endlessYear, Month: 1, Day: 1}
	if t == Date {
		return value.Date(c)
	}
	return value.DateTime(c, value.MaxTimeScale)
}

// Infinite returns the sign of an infinite date or timestamp, and 0 for any other value.
func Infinite(v value.Value) int {
	if v.Kind() != value.KindDate && v.Kind() != value.KindDateTime {
		return 0
	}
	return v.Civil().Year / endlessYear
}

func appendTemporal(buf []byte, v value.Value, t value.Type, zone *time.Location) []byte {
	switch sign := Infinite(v); {
	case sign > 0:
		return append(buf, "infinity"...)
	case sign < 0:
		return append(buf, "-infinity"...)
	case v.Kind() == value.KindDate:
		return v.AppendText(buf)
	case t.Name == Interval.Name:
		return appendInterval(buf, v.Interval())
	case t.Name != value.NameInstant:
		return appendTrimmed(buf, v)
	}
	local := v.Civil().In(time.UTC).In(cmp.Or(zone, time.UTC))
	return appendOffset(appendTrimmed(buf, value.DateTime(value.CivilOf(local), value.MaxTimeScale)), local)
}

// appendTrimmed leaves out the zeros that end a fraction of a second.
func appendTrimmed(buf []byte, v value.Value) []byte {
	if buf = v.AppendText(buf); v.Scale() == 0 {
		return buf
	}
	return bytes.TrimSuffix(bytes.TrimRight(buf, "0"), []byte("."))
}

const monthNames = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`

var (
	// The groups are year, month and day; hour, minute, second, fraction and half of the day; and zone.
	momentForm = regexp.MustCompile(`^(?:(\d{4,})[-/.](\d\d?)[-/.](\d\d?))?[ Tt,]*(?:(\d\d?):(\d\d?)(?::(\d\d?)(\.\d*)?)? *(?i:([ap])m\b)?)? *([-+][\d:]+|[A-Za-z][\w/+:-]*)?(?: [A-Z]{3,5})?$`)

	// respellings turn the other ways to write a date into momentForm's, in turn.
	respellings = []struct {
		form *regexp.Regexp
		iso  string
	}{
		{regexp.MustCompile(`(?i)^(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?)(?:day)?,? +| AD$`), ""},
		{regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)[ Tt]?(\d\d)(\d\d)(\d\d)`), "$1-$2-$3 $4:$5:$6"},
		{regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(\b|[Tt])`), "$1-$2-$3$4"},
		{regexp.MustCompile(`(?i)^` + monthNames + ` +(\d\d?) +([\d:.]{5,}) +(\d{4})`), "$4-$1-$2 $3"},
		{regexp.MustCompile(`(?i)^(\d\d?)[-/ ]+` + monthNames + `[-/ ,]+(\d{4}|\d\d)\b`), "$2/$1/$3"},
		{regexp.MustCompile(`(?i)^(\d\d?|[a-z]{3,9})[-/. ]+(\d\d?)[-/. ,]+(\d{4})\b`), "$3-$1-$2"},
		{regexp.MustCompile(`(?i)^(\d\d?|[a-z]{3,9})[-/. ]+(\d\d?)[-/. ,]+([0-6]\d)\b`), "20$3-$1-$2"},
		{regexp.MustCompile(`(?i)^(\d\d?|[a-z]{3,9})[-/. ]+(\d\d?)[-/. ,]+([7-9]\d)\b`), "19$3-$1-$2"},
		{regexp.MustCompile(`(?i)^allballs$`), "00:00Z"},
		{regexp.MustCompile(`(?i)^epoch$`), "1970-01-01 00:00Z"},
	}
	monthName = regexp.MustCompile(`(?i)\b` + monthNames + `\b`)
)

func momentParts(text string) []string {
	if m := momentForm.FindStringSubmatch(text); m != nil && m[1]+m[4] != "" {
		return m
	}
	for _, r := range respellings {
		text = r.form.ReplaceAllString(text, r.iso)
	}
	return momentForm.FindStringSubmatch(monthName.ReplaceAllStringFunc(text, func(name string) string {
		at, _ := time.Parse("Jan", name[:3])
		return strconv.Itoa(int(at.Month()))
	}))
}

var infinities = map[string]int{"infinity": 1, "+infinity": 1, "-infinity": -1}

func parseTemporal(s string, t value.Type, zone *time.Location) (value.Value, error) {
	if t.Name == Interval.Name {
		return parseInterval(s, t)
	}
	t = Base(t)
	text, clock := strings.Trim(s, spaces), t == Time || t == Timetz
	switch word := strings.ToLower(text); {
	case infinities[word] != 0 && !clock:
		return Infinity(infinities[word], t), nil
	case word == "now", word == "today", word == "tomorrow", word == "yesterday", strings.HasSuffix(word, " bc"):
		return value.Null, sqlerr.NotSupported.New(fmt.Sprintf("the %s %q", Name(t), text))
	}
	m := momentParts(text)
	ok := m != nil && (clock && m[4] != "" || !clock && m[1] != "")
	if zone = cmp.Or(zone, time.UTC); ok && m[9] != "" {
		if zone, ok = Zone(m[9]); !ok && !offsetForm.MatchString(m[9]) {
			zone, ok = PosixZone(m[9])
		}
		if !ok && strings.Contains(m[9], "/") {
			return value.Null, failure.New("22023", `time zone "%s" not recognized`, strings.ToLower(m[9]))
		} else if !ok && offsetForm.MatchString(m[9]) {
			return value.Null, failure.New("22009", `time zone displacement out of range: "%s"`, s)
		}
	}
	if !ok {
		return value.Null, failure.New("22007", `invalid input syntax for type %s: "%s"`, strings.TrimSuffix(Name(t), " without time zone"), s)
	}
	c, valid := civilOf(m)
	switch {
	case !valid:
		return value.Null, failure.New("22008", `date/time field value out of range: "%s"`, s)
	case t == Date:
		return value.Date(c), nil
	case t == Time:
		return value.Time(c.Clock(), value.MaxTimeScale), nil
	case t == Timetz:
		if m[1] == "" {
			today := value.CivilOf(time.Now().In(zone))
			c.Year, c.Month, c.Day = today.Year, today.Month, today.Day
		}
		return ZonedClock(Instant(c, zone)), nil
	case t == Timestamp:
		zone = time.UTC
	}
	return Moment(Instant(c, zone).UTC())
}

// civilOf reads momentForm's groups.
func civilOf(m []string) (c value.Civil, valid bool) {
	fraction, _ := strconv.ParseFloat("0"+m[7], 64)
	c = value.Civil{Year: number(m[1]), Month: number(m[2]), Day: number(m[3])}
	valid = m[1] == "" || c.Year > 0 && c.OnCalendar() && c.Valid()
	c.Hour, c.Minute, c.Second, c.Micro = number(m[4]), number(m[5]), number(m[6]), int(math.RoundToEven(fraction*1e6))
	if m[8] != "" {
		if valid, c.Hour = valid && c.Hour <= 12, c.Hour%12; strings.EqualFold(m[8], "p") {
			c.Hour += 12
		}
	}
	return c, valid && c.Minute <= 59 && c.Second <= 60 && c.Clock() <= 24*time.Hour
}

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

// Moment returns the timestamp that t shows in its own zone. An instant's is that of t.UTC().
func Moment(t time.Time) (value.Value, error) {
	c := value.CivilOf(t)
	if c.Year < 1 || c.Year > 9999 {
		return value.Null, failure.New("22008", "timestamp out of range")
	}
	return value.DateTime(c, value.MaxTimeScale), nil
}

func appendTemporal(buf []byte, v value.Value, t value.Type, zone *time.Location) []byte {
	switch {
	case v.Kind() == value.KindDate:
		return v.AppendText(buf)
	case t.Name == Interval.Name:
		return appendInterval(buf, v.Interval())
	case t.Name != value.NameInstant:
		return appendTrimmed(buf, v)
	}
	local := v.Civil().In(time.UTC).In(cmp.Or(zone, time.UTC))
	buf = appendTrimmed(buf, value.DateTime(value.CivilOf(local), value.MaxTimeScale))
	switch _, offset := local.Zone(); {
	case offset%60 != 0:
		return local.AppendFormat(buf, "-07:00:00")
	case offset%3600 != 0:
		return local.AppendFormat(buf, "-07:00")
	}
	return local.AppendFormat(buf, "-07")
}

// appendTrimmed leaves out the zeros that end a fraction of a second.
func appendTrimmed(buf []byte, v value.Value) []byte {
	if buf = v.AppendText(buf); v.Scale() == 0 {
		return buf
	}
	return bytes.TrimSuffix(bytes.TrimRight(buf, "0"), []byte("."))
}

var (
	// The groups are year, month and day; hour, minute, second, fraction and half of the day; and zone.
	momentForm = regexp.MustCompile(`^(?:(\d{4})[-/](\d\d?)[-/](\d\d?))?[ Tt]*(?:(\d\d?):(\d\d?)(?::(\d\d?)(\.\d*)?)? *(?i:([ap])m\b)?)? *([-+][\d:]+|[A-Za-z][\w/+-]*)?$`)
	packedDate = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)\b`)
	offsetForm = regexp.MustCompile(`^([-+])(\d\d?)(?::?(\d\d)(?::(\d\d))?)?$`)
)

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// Zone returns the zone of a name, or of an offset east of Greenwich such as +05:30.
func Zone(name string) (*time.Location, bool) {
	if m := offsetForm.FindStringSubmatch(name); m != nil {
		seconds := number(m[1]+"1") * ((number(m[2])*60+number(m[3]))*60 + number(m[4]))
		return time.FixedZone(name, seconds), number(m[2]) < 16
	}
	switch strings.ToLower(name) {
	case "z", "utc", "zulu":
		return time.UTC, true
	case "", "local":
		return nil, false
	}
	zone, err := time.LoadLocation(name)
	return zone, err == nil
}

// PosixZone is Zone for settings and AT TIME ZONE, whose offsets count westward.
func PosixZone(name string) (*time.Location, bool) {
	if offset := strings.TrimPrefix(strings.ToUpper(name), "UTC"); offsetForm.MatchString(offset) {
		name = strings.NewReplacer("+", "-", "-", "+").Replace(offset)
	}
	return Zone(name)
}

func parseTemporal(s string, t value.Type, zone *time.Location) (value.Value, error) {
	if t == Interval {
		return parseInterval(s)
	}
	text := strings.Trim(s, spaces)
	switch strings.ToLower(text) {
	case "epoch":
		text = "1970-01-01 00:00Z"
	case "infinity", "-infinity", "now", "today", "tomorrow", "yesterday":
		return value.Null, sqlerr.NotSupported.New(fmt.Sprintf("the %s %q", Name(t), text))
	}
	m := momentForm.FindStringSubmatch(packedDate.ReplaceAllString(text, "$1-$2-$3"))
	ok := m != nil && (t == Time && m[4] != "" || t != Time && m[1] != "")
	if zone = cmp.Or(zone, time.UTC); ok && m[9] != "" {
		zone, ok = Zone(m[9])
	}
	if !ok {
		return value.Null, failure.New("22007", `invalid input syntax for type %s: "%s"`, strings.TrimSuffix(Name(t), " without time zone"), s)
	}
	fraction, _ := strconv.ParseFloat("0"+m[7], 64)
	c := value.Civil{Year: number(m[1]), Month: number(m[2]), Day: number(m[3])}
	valid := m[1] == "" || c.Year > 0 && c.OnCalendar() && c.Valid()
	c.Hour, c.Minute, c.Second, c.Micro = number(m[4]), number(m[5]), number(m[6]), int(math.RoundToEven(fraction*1e6))
	if m[8] != "" {
		if valid, c.Hour = valid && c.Hour <= 12, c.Hour%12; strings.EqualFold(m[8], "p") {
			c.Hour += 12
		}
	}
	switch {
	case !valid || c.Minute > 59 || c.Second > 60 || c.Clock() > 24*time.Hour:
		return value.Null, failure.New("22008", `date/time field value out of range: "%s"`, s)
	case t == Date:
		return value.Date(c), nil
	case t == Time:
		return value.Time(c.Clock(), value.MaxTimeScale), nil
	case t == Timestamp:
		zone = time.UTC
	}
	return Moment(c.In(zone).UTC())
}

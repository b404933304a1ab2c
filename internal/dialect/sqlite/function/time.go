package function

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const (
	dayMillis = 86_400_000
	// epochMillis is the Unix epoch as a Julian day, and lastMillis the end of the year 9999.
	epochMillis = 210_866_760_000_000
	lastMillis  = 464_269_060_799_999
)

// A moment is a time in UTC, to the millisecond.
type moment struct {
	time.Time
	// number is the argument, until a modifier has had the chance to say what it counts.
	number    value.Value
	subsecond bool
	// overflow is how many days past its month's end the latest shift has landed.
	overflow int
}

var timeText = regexp.MustCompile(`^(?:(\d{4})-(\d\d)-(\d\d)[ T]*)?(?:(\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))? *(?:[zZ]|([-+])(\d\d):(\d\d))?)? *$`)

func parseMoment(s string) (_ time.Time, ok bool) {
	parts := timeText.FindStringSubmatch(s)
	if parts == nil || parts[1]+parts[4] == "" {
		return time.Time{}, false
	}
	if parts[1] == "" {
		copy(parts[1:], []string{"2000", "01", "01"})
	}
	n := func(i int) int { v, _ := strconv.Atoi(parts[i]); return v }
	seconds, _ := strconv.ParseFloat(parts[6], 64)
	zone := n(8)*60 + n(9)
	if parts[7] == "-" {
		zone = -zone
	}
	millis := min(math.Round(seconds*1000), math.Floor(seconds)*1000+999)
	t := time.Date(n(1), time.Month(n(2)), n(3), n(4), n(5)-zone, 0, 0, time.UTC).Add(time.Duration(millis) * time.Millisecond)
	return t, n(2) >= 1 && n(2) <= 12 && n(3) >= 1 && n(3) <= 31 && n(4) <= 24 && n(5) < 60 && seconds < 60 && n(8) <= 14 && n(9) < 60
}

// fromMillis takes whatever is out of range to a time that is just so.
func fromMillis(sinceEpoch float64) time.Time {
	return time.UnixMilli(int64(math.Round(min(max(sinceEpoch, -2*epochMillis), lastMillis)))).UTC()
}

// momentOf reads a time and its modifiers; with no arguments it is now.
func (c *call) momentOf(args []value.Value) (m moment, ok bool) {
	if m.Time, ok = c.Host.State().Now().UTC().Truncate(time.Millisecond), true; len(args) == 0 {
		return m, true
	}
	switch given, word := datum.Spelled(args[0]), value.LowerASCII(args[0].Str()); {
	case given.Kind().IsNumber():
		m.Time, m.number = fromMillis(given.Float()*dayMillis-epochMillis), given
	case word == "subsec" || word == "subsecond":
		m.subsecond = true
	case word != "now":
		m.Time, ok = parseMoment(given.Str())
	}
	for _, modifier := range args[1:] {
		ok = ok && m.modify(value.LowerASCII(datum.Text(modifier)))
		m.number = value.Null
	}
	julian := m.UnixMilli() + epochMillis
	return m, ok && julian >= 0 && julian <= lastMillis
}

func (m *moment) modify(how string) bool {
	year, month, day := m.Date()
	switch how {
	case "unixepoch", "julianday", "auto":
		if x := m.number.Float(); how == "unixepoch" || how == "auto" && (x < 0 || x*dayMillis > lastMillis) {
			m.Time = fromMillis(x * 1000)
		}
		return !m.number.IsNull() || how == "auto"
	case "subsec", "subsecond":
		m.subsecond = true
	case "start of day":
		m.Time = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	case "start of month":
		m.Time = time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	case "start of year":
		m.Time = time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
	case "localtime":
		_, offset := m.Local().Zone()
		m.Time = m.Add(time.Duration(offset) * time.Second)
	case "utc":
		m.Time = time.Date(year, month, day, m.Hour(), m.Minute(), m.Second(), m.Nanosecond(), time.Local).UTC()
	case "ceiling":
	case "floor":
		m.Time, m.overflow = m.AddDate(0, 0, -m.overflow), 0
	default:
		return m.shift(how)
	}
	return true
}

var unitMillis = map[string]float64{"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": dayMillis, "month": 30 * dayMillis, "year": 365 * dayMillis}

// shift applies "weekday 0", "+01:30" or "-3 days".
func (m *moment) shift(how string) bool {
	first, second, _ := strings.Cut(how, " ")
	if first == "weekday" {
		day, err := strconv.Atoi(second)
		m.Time = m.AddDate(0, 0, (day-int(m.Weekday())+7)%7)
		return err == nil && day >= 0 && day < 7
	}
	if clock, ok := parseMoment(strings.TrimLeft(how, "+-")); ok && !strings.Contains(how[1:], "-") {
		by := clock.Sub(clock.Truncate(24 * time.Hour))
		if how[0] == '-' {
			by = -by
		}
		m.Time = m.Add(by)
		return true
	}
	amount, name := datum.Spelled(value.String(first)), strings.TrimSuffix(strings.TrimSpace(second), "s")
	x := amount.Float()
	if !amount.Kind().IsNumber() || unitMillis[name] == 0 || math.Abs(x)*unitMillis[name] > lastMillis {
		return false
	}
	if m.overflow = 0; name == "month" || name == "year" {
		months, day := int(x), m.Day()
		if name == "year" {
			months *= 12
		}
		if m.Time, x = m.AddDate(0, months, 0), x-math.Trunc(x); m.Day() != day {
			m.overflow = m.Day()
		}
	}
	m.Time = fromMillis(float64(m.UnixMilli()) + x*unitMillis[name])
	return true
}

func (m moment) julian() float64 { return float64(m.UnixMilli()+epochMillis) / dayMillis }

func (m moment) unix() value.Value {
	if m.subsecond {
		return value.Float(float64(m.UnixMilli()) / 1000)
	}
	return value.Int(m.Unix())
}

var layouts = map[byte]string{
	'd': "02", 'e': "_2", 'f': "05.000", 'F': time.DateOnly, 'H': "15", 'I': "03", 'j': "002", 'm': "01", 'M': "04",
	'p': "PM", 'P': "pm", 'R': "15:04", 'S': "05", 'T': time.TimeOnly, 'Y': "2006", '%': "%",
}

// field returns what a letter of strftime stands for, or nothing if it is unknown.
func (m moment) field(letter byte) string {
	isoYear, isoWeek := m.ISOWeek()
	fromMonday := (int(m.Weekday()) + 6) % 7
	switch letter {
	case 's':
		return datum.Text(m.unix())
	case 'J':
		return strconv.FormatFloat(m.julian(), 'g', 16, 64)
	case 'w':
		return strconv.Itoa(int(m.Weekday()))
	case 'u':
		return strconv.Itoa(fromMonday + 1)
	case 'k':
		return fmt.Sprintf("%2d", m.Hour())
	case 'l':
		return fmt.Sprintf("%2s", m.Format("3"))
	case 'U':
		return fmt.Sprintf("%02d", (m.YearDay()+6-int(m.Weekday()))/7)
	case 'W':
		return fmt.Sprintf("%02d", (m.YearDay()+6-fromMonday)/7)
	case 'V':
		return fmt.Sprintf("%02d", isoWeek)
	case 'G':
		return fmt.Sprintf("%04d", isoYear)
	case 'g':
		return fmt.Sprintf("%02d", isoYear%100)
	}
	return m.Format(layouts[letter])
}

func (m moment) format(pattern string) value.Value {
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(pattern, "%")
		if out.WriteString(plain); !found {
			return value.String(out.String())
		}
		if rest == "" || m.field(rest[0]) == "" {
			return value.Null
		}
		out.WriteString(m.field(rest[0]))
		pattern = rest[1:]
	}
}

var dateShift = regexp.MustCompile(`^[-+]\d{4}-\d\d-\d\d`)

// ofMoment builds a function of the time that its arguments give, after the first few.
func ofMoment(skip int, f func(*call, moment) value.Value) builtin {
	return builtin{skip, many, func(c *call) (value.Value, error) {
		if m, ok := c.momentOf(c.args[skip:]); ok {
			return f(c, m), nil
		}
		for _, arg := range c.args[skip+1:] {
			if dateShift.MatchString(arg.Str()) {
				return value.Null, sqlerr.NotSupported.New("the modifier " + arg.Str())
			}
		}
		return value.Null, nil
	}, 0}
}

func laidOut(layout string) builtin {
	return ofMoment(0, func(_ *call, m moment) value.Value {
		if m.subsecond && layout != time.DateOnly {
			return value.String(m.Format(layout + ".000"))
		}
		return value.String(m.Format(layout))
	})
}

var timeFunctions = map[string]builtin{
	"date": laidOut(time.DateOnly), "time": laidOut(time.TimeOnly), "datetime": laidOut(time.DateTime),
	"current_date": laidOut(time.DateOnly), "current_time": laidOut(time.TimeOnly), "current_timestamp": laidOut(time.DateTime),
	"julianday": ofMoment(0, func(_ *call, m moment) value.Value { return value.Float(m.julian()) }),
	"unixepoch": ofMoment(0, func(_ *call, m moment) value.Value { return m.unix() }),
	"strftime":  ofMoment(1, func(c *call, m moment) value.Value { return m.format(c.text(0)) }),
}

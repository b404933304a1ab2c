package datum

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

// ErrIntervalRange is an interval too long to be held.
var ErrIntervalRange error = failure.New("22008", "interval out of range")

// Span returns the value of an interval.
func Span(i value.Interval) (value.Value, error) {
	v, ok := i.Value()
	if !ok {
		return value.Null, ErrIntervalRange
	}
	return v, nil
}

// Spread returns an interval of parts with fractions, each of which passes to the next smaller part.
func Spread(months, days, micros float64) (value.Value, error) {
	whole := func(f float64) (float64, float64) { return math.Modf(math.Round(f*1e9) / 1e9) }
	months, rest := whole(months)
	days, rest = whole(days + rest*30)
	micros = math.RoundToEven(micros + rest*value.MicrosPerDay)
	if longest := max(math.Abs(months), math.Abs(days), math.Abs(micros)); math.IsNaN(longest) || longest >= math.MaxInt64 {
		return value.Null, ErrIntervalRange
	}
	return Span(value.Interval{Months: int64(months), Days: int64(days), Micros: int64(micros)})
}

func appendInterval(buf []byte, i value.Interval) []byte {
	start, afterNegative := len(buf), false
	lead := func(n int64) {
		if len(buf) > start {
			buf = append(buf, ' ')
		}
		if afterNegative && n > 0 {
			buf = append(buf, '+')
		}
		afterNegative = n < 0
	}
	for part, n := range []int64{i.Months / 12, i.Months % 12, i.Days} {
		if n != 0 {
			lead(n)
			if buf = fmt.Append(buf, n, []string{" year", " mon", " day"}[part]); n != 1 {
				buf = append(buf, 's')
			}
		}
	}
	if i.Micros == 0 && len(buf) > start {
		return buf
	}
	lead(i.Micros)
	clock, _ := value.Interval{Micros: i.Micros}.Value()
	return appendTrimmed(buf, clock)
}

// Unit returns the length of a unit of time, in any of its spellings.
func Unit(name string) (length value.Interval, ok bool) {
	for _, unit := range units {
		if strings.Contains(unit.names, " "+strings.ToLower(name)+" ") {
			return unit.length, true
		}
	}
	return length, false
}

var units = []struct {
	names  string
	length value.Interval
}{
	{" us usec usecs microsecond microseconds ", value.Interval{Micros: 1}},
	{" ms msec msecs millisecond milliseconds ", value.Interval{Micros: 1e3}},
	{" s sec secs second seconds ", value.Interval{Micros: 1e6}},
	{" m min mins minute minutes ", value.Interval{Micros: 60e6}},
	{" h hr hrs hour hours ", value.Interval{Micros: 3600e6}},
	{" d day days ", value.Interval{Days: 1}},
	{" w week weeks ", value.Interval{Days: 7}},
	{" mon mons month months ", value.Interval{Months: 1}},
	{" quarter ", value.Interval{Months: 3}},
	{" y yr yrs year years ", value.Interval{Months: 12}},
	{" decade decades ", value.Interval{Months: 120}},
}

// intervalPart has a sign and then either hours, minutes and seconds or a number and its unit.
var intervalPart = regexp.MustCompile(`^\s*([-+]?)\s*(?:(\d+):(\d+)(?::([\d.]+))?|(\d+\.?\d*|\.\d+)\s*([a-z]*))`)

func parseInterval(s string) (value.Value, error) {
	rest, ago := strings.CutSuffix(strings.TrimPrefix(strings.ToLower(strings.Trim(s, spaces)), "@"), " ago")
	var months, days, micros float64
	for m := intervalPart.FindStringSubmatch(rest); m != nil; m = intervalPart.FindStringSubmatch(rest) {
		field := func(i int) float64 {
			f, _ := strconv.ParseFloat(m[1]+m[i], 64)
			if ago {
				return -f
			}
			return f
		}
		rest = rest[len(m[0]):]
		unit, ok := Unit(m[6])
		switch {
		case m[6] == "" && rest == "":
			unit.Micros = 1e6
		case m[6] == "":
			unit.Days = 1
		case !ok:
			rest = "?"
		}
		months, days = months+field(5)*float64(unit.Months), days+field(5)*float64(unit.Days)
		if micros += field(5)*float64(unit.Micros) + ((field(2)*60+field(3))*60+field(4))*1e6; rest == "" {
			return Spread(months, days, micros)
		}
	}
	return value.Null, failure.New("22007", `invalid input syntax for type interval: "%s"`, s)
}

package datum

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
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
	{" qtr quarter ", value.Interval{Months: 3}},
	{" y yr yrs year years ", value.Interval{Months: 12}},
	{" dec decs decade decades ", value.Interval{Months: 120}},
	{" c cent century centuries ", value.Interval{Months: 1200}},
	{" mil mils millennium millennia ", value.Interval{Months: 12000}},
}

var (
	// intervalPart has a sign and then hours, minutes and seconds; years and months; or a number and its unit.
	intervalPart = regexp.MustCompile(`^[\s,]*([-+]?)\s*(?:(\d+):(\d+(?:\.\d*)?)(?::(\d+(?:\.\d*)?))?|(\d+)-(\d+)\b|(\d+\.?\d*|\.\d+)\s*([a-z]*))`)
	isoInterval  = regexp.MustCompile(`^p((?:-?[\d.]+[ymwd])*)(?:t((?:-?[\d.]+[hms])*))?$`)
)

func parseInterval(s string, t value.Type) (value.Value, error) {
	rest, ago := strings.CutSuffix(strings.TrimPrefix(strings.ToLower(strings.Trim(s, spaces)), "@"), " ago")
	if m := isoInterval.FindStringSubmatch(rest); m != nil {
		rest = strings.ReplaceAll(m[1], "m", "mon") + m[2]
	} else if infinities[rest] != 0 {
		return value.Null, sqlerr.NotSupported.New("an infinite interval")
	}
	_, bare := fieldRange(t) // the unit of a last number that has none
	var months, days, micros float64
	var exact big.Int // the microseconds of whole units, which a float would round
	for m := intervalPart.FindStringSubmatch(rest); m != nil; m = intervalPart.FindStringSubmatch(rest) {
		field := func(i int) float64 {
			f, _ := strconv.ParseFloat(m[1]+m[i], 64)
			if ago {
				return -f
			}
			return f
		}
		if rest = rest[len(m[0]):]; m[8] == "" && rest == "" {
			m[8] = cmp.Or(bare, "second")
		}
		unit, ok := Unit(cmp.Or(m[8], "day"))
		if !ok {
			break
		} else if strings.Contains(m[3], ".") { // minutes and seconds
			m[2], m[3], m[4] = "0", m[2], m[3]
		}
		if math.Abs(field(3)) > 59 || math.Abs(field(4)) > 60 || math.Abs(field(6)) > 11 {
			return value.Null, failure.New("22015", `interval field value out of range: "%s"`, s)
		}
		counted := field(7) * float64(unit.Months)
		if unit.Months > 1 {
			counted = math.RoundToEven(counted)
		}
		months, days = months+counted+field(5)*12+field(6), days+field(7)*float64(unit.Days)
		for i, length := range []int64{2: 3600e6, 3: 60e6, 4: 1e6, 7: unit.Micros} {
			if length == 0 || m[i] == "" {
				continue
			}
			whole, fraction, _ := strings.Cut(m[i], ".")
			n, err := strconv.ParseInt("0"+whole, 10, 64)
			if err != nil {
				return value.Null, ErrIntervalRange
			}
			if (m[1] == "-") != ago {
				length = -length
			}
			part, _ := strconv.ParseFloat("0."+fraction, 64)
			exact.Add(&exact, new(big.Int).Mul(big.NewInt(n), big.NewInt(length)))
			micros += part * float64(length)
		}
		if rest == "" {
			return spreadAndAdd(months, days, micros, &exact)
		}
	}
	return value.Null, failure.New("22007", `invalid input syntax for type interval: "%s"`, s)
}

func spreadAndAdd(months, days, micros float64, more *big.Int) (value.Value, error) {
	v, err := Spread(months, days, micros)
	if err != nil {
		return v, err
	}
	i := v.Interval()
	if more.Add(more, big.NewInt(i.Micros)); !more.IsInt64() {
		return value.Null, ErrIntervalRange
	}
	i.Micros = more.Int64()
	return Span(i)
}

// Truncate drops the parts of an interval that are shorter than a unit.
func Truncate(i, unit value.Interval) value.Interval {
	switch {
	case unit.Months > 0:
		return value.Interval{Months: i.Months - i.Months%unit.Months}
	case unit.Days > 0:
		i.Micros = 0
	default:
		i.Micros -= i.Micros % unit.Micros
	}
	return i
}

func fitInterval(v value.Value, t value.Type) (value.Value, error) {
	i := v.Interval()
	if _, last := fieldRange(t); last != "" && last != "second" {
		unit, _ := Unit(last)
		i = Truncate(i, unit)
	}
	i.Micros = int64(time.Duration(i.Micros).Round(time.Duration(math.Pow10(value.MaxTimeScale - t.Scale))))
	return Span(i)
}

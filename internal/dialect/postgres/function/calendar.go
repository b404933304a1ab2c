package function

import (
	"fmt"
	"math"
	"time"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/value"
)

var calendarFunctions = []builtin{
	{"age(timestamptz,?timestamptz) interval", age},
	{"age(timestamp,?timestamp) interval", age},
	{"isfinite(timestamptz|timestamp|date|interval) bool", func(c call) (value.Value, error) { return value.Bool(datum.Infinite(c.args[0]) == 0), nil }},
	{"current_time() timetz", func(c call) (value.Value, error) {
		return datum.ZonedClock(c.host.TransactionStart().In(c.state.Zone)), nil
	}},
	{"make_date(int4,int4,int4) date", assembling("%04d-%02d-%02d")},
	{"make_time(int4,int4,float8) time", assembling("%d:%02d:%09.6f")},
	{"make_timestamp(int4,int4,int4,int4,int4,float8) timestamp", assembling("%04d-%02d-%02d %d:%02d:%09.6f")},
	{"make_timestamptz(int4,int4,int4,int4,int4,float8) timestamptz", assembling("%04d-%02d-%02d %d:%02d:%09.6f")},
	{"make_timestamptz(int4,int4,int4,int4,int4,float8,text) timestamptz", assembling("%04d-%02d-%02d %d:%02d:%09.6f %s")},
	{"make_interval(?int4,?int4,?int4,?int4,?int4,?int4,?float8) interval", func(c call) (value.Value, error) {
		n := func(i int) float64 { return c.optional(i).Float() }
		return datum.Spread(n(0)*12+n(1), n(2)*7+n(3), ((n(4)*60+n(5))*60+n(6))*1e6)
	}},
	{"justify_hours(interval) same", justifying(false, true)},
	{"justify_days(interval) same", justifying(true, false)},
	{"justify_interval(interval) same", justifying(true, true)},
	{"date_trunc(text,interval) interval", func(c call) (value.Value, error) {
		unit, ok := datum.Unit(c.text(0))
		if !ok || unit.Days == 7 {
			return value.Null, unknownUnit(c.text(0), datum.Interval)
		}
		return datum.Span(datum.Truncate(c.args[1].Interval(), unit))
	}},
	{"to_char(timestamptz|timestamp,text) text", formatMoment},
	{"to_timestamp(text,text) timestamptz", scanMoment},
	{"to_date(text,text) date", scanMoment},
}

// assembling writes the arguments as text and reads that, which checks their ranges.
func assembling(format string) body {
	return func(c call) (value.Value, error) {
		fields := make([]any, len(c.args))
		for i, v := range c.args {
			fields[i] = map[value.Kind]any{value.KindInt: v.Int(), value.KindFloat: v.Float(), value.KindString: v.Str()}[v.Kind()]
		}
		return datum.ParseText(fmt.Sprintf(format, fields...), c.result, c.state.Zone)
	}
}

// justifying turns 30 days into a month, or 24 hours into a day, and gives those parts one sign.
func justifying(days, hours bool) body {
	return func(c call) (value.Value, error) {
		i := c.args[0].Interval()
		if days {
			i.Months, i.Days = 0, i.Months*30+i.Days
		}
		if total := i.Days*value.MicrosPerDay + i.Micros; hours {
			i.Days, i.Micros = total/value.MicrosPerDay, total%value.MicrosPerDay
		}
		if days {
			i.Months, i.Days = i.Days/30, i.Days%30
		}
		return datum.Span(i)
	}
}

// age subtracts field by field. It borrows the days of the earlier moment's month.
func age(c call) (value.Value, error) {
	if datum.Infinite(c.args[0]) != 0 || datum.Infinite(c.optional(1)) != 0 {
		return value.Null, datum.ErrIntervalRange
	}
	a, b, sign := value.CivilOf(c.local(c.args[0], c.types[0])), value.Civil{}, int64(1)
	if len(c.args) == 1 {
		a, b = value.Date(value.CivilOf(c.host.TransactionStart().In(c.state.Zone))).Civil(), a
	} else {
		b = value.CivilOf(c.local(c.args[1], c.types[0]))
	}
	if a.In(time.UTC).Before(b.In(time.UTC)) {
		a, b, sign = b, a, -1
	}
	months, days, micros := (a.Year-b.Year)*12+a.Month-b.Month, a.Day-b.Day, (a.Clock() - b.Clock()).Microseconds()
	if micros < 0 {
		days, micros = days-1, micros+value.MicrosPerDay
	}
	if days < 0 {
		months, days = months-1, days+value.DaysIn(b.Year, b.Month)
	}
	return datum.Span(value.Interval{Months: sign * int64(months), Days: sign * int64(days), Micros: sign * micros})
}

// endlessField is a field of an infinite moment: NULL unless it grows without bound.
func endlessField(name string, sign int, t value.Type) (value.Value, error) {
	switch name {
	case "epoch", "year", "isoyear", "decade", "century", "millennium":
		return datum.Fit(value.Float(math.Inf(sign)), t, true)
	}
	return value.Null, nil
}

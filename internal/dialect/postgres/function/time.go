package function

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

var timeFunctions = slices.Concat(momentFunctions("timestamptz", datum.Timestamptz), momentFunctions("timestamp", datum.Timestamp), []builtin{
	{"now transaction_timestamp current_timestamp(?int4) timestamptz", transactionTime(datum.Timestamptz)},
	{"localtimestamp(?int4) timestamp", transactionTime(datum.Timestamp)},
	{"localtime(?int4) time", transactionTime(datum.Time)},
	{"current_date() date", transactionTime(datum.Date)},
	{"statement_timestamp() timestamptz", func(c call) (value.Value, error) { return datum.Moment(c.state.Now().UTC()) }},
	{"clock_timestamp() timestamptz!", func(call) (value.Value, error) { return datum.Moment(time.Now().UTC()) }},
	{"to_timestamp(float8) timestamptz", func(c call) (value.Value, error) {
		return datum.Moment(time.UnixMicro(int64(math.Round(min(max(c.float(0), -1e12), 1e12) * 1e6))).UTC())
	}},
	{"timezone(text,timestamptz) timestamp", inZone(func(v value.Value, zone *time.Location) value.Value { return v.Rezone(time.UTC, zone) })},
	{"timezone(text,timestamp) timestamptz", inZone(func(v value.Value, zone *time.Location) value.Value {
		return value.DateTime(value.CivilOf(datum.Instant(v.Civil(), zone).UTC()), value.MaxTimeScale)
	})},

	{"+(date,int4) date", func(c call) (value.Value, error) { return addDays(c.args[0], c.int(1)) }},
	{"+(int4,date) date", func(c call) (value.Value, error) { return addDays(c.args[1], c.int(0)) }},
	{"-(date,int4) date", func(c call) (value.Value, error) { return addDays(c.args[0], -c.int(1)) }},
	{"-(date,date) int4", func(c call) (value.Value, error) {
		v, err := between(c)
		return value.Int(v.Interval().Days), err
	}},
	{"+(date,interval|time) timestamp", shifting(datum.Timestamp, 0, 1)},
	{"-(date,interval) timestamp", shifting(datum.Timestamp, 0, -1)},
	{"date(timestamptz) date", func(c call) (value.Value, error) { return c.retime(c.args[0], datum.Timestamptz, datum.Date) }},
	{"date(timestamp) date", func(c call) (value.Value, error) { return c.retime(c.args[0], datum.Timestamp, datum.Date) }},

	{"+(interval,interval) same", func(c call) (value.Value, error) { return addIntervals(c.args[0], c.args[1], 1) }},
	{"-(interval|time,time) interval", func(c call) (value.Value, error) { return addIntervals(c.args[0], c.args[1], -1) }},
	{"-(interval,interval) same", func(c call) (value.Value, error) { return addIntervals(c.args[0], c.args[1], -1) }},
	{"-(interval) same", func(c call) (value.Value, error) { return addIntervals(datum.Interval.Zero(), c.args[0], -1) }},
	{"+(time,interval) same", func(c call) (value.Value, error) {
		return timeOfDay(c.args[0].Int() + c.args[1].Int()%value.MicrosPerDay), nil
	}},
	{"-(time,interval) same", func(c call) (value.Value, error) {
		return timeOfDay(c.args[0].Int() - c.args[1].Int()%value.MicrosPerDay), nil
	}},
	{"*(interval,float8) interval", func(c call) (value.Value, error) { return scaleInterval(c.args[0], c.float(1)) }},
	{"*(float8,interval) interval", func(c call) (value.Value, error) { return scaleInterval(c.args[1], c.float(0)) }},
	{"/(interval,float8) interval", func(c call) (value.Value, error) {
		if c.float(1) == 0 {
			return value.Null, errDivisionByZero
		}
		return scaleInterval(c.args[0], 1/c.float(1))
	}},
}, fieldFunctions("date", datum.Date), fieldFunctions("interval", datum.Interval), fieldFunctions("time", datum.Time))

func momentFunctions(name string, t value.Type) []builtin {
	return append(fieldFunctions(name, t),
		builtin{"+(" + name + ",interval) same", shifting(t, 0, 1)},
		builtin{"+(interval," + name + ") " + name, shifting(t, 1, 1)},
		builtin{"-(" + name + ",interval) same", shifting(t, 0, -1)},
		builtin{"-(" + name + "," + name + ") interval", between},
		builtin{"date_trunc(text," + name + ") " + name, func(c call) (value.Value, error) { return c.truncate(t) }},
	)
}

func fieldFunctions(name string, t value.Type) []builtin {
	return []builtin{
		{"extract(text," + name + ") numeric", func(c call) (value.Value, error) { return c.field(t) }},
		{"date_part(text," + name + ") float8", func(c call) (value.Value, error) {
			v, err := c.field(t)
			if v.IsNull() {
				return v, err
			}
			return value.Float(v.Float()), err
		}},
	}
}

func transactionTime(t value.Type) body {
	return func(c call) (value.Value, error) {
		v, err := c.fromInstant(c.host.TransactionStart(), t)
		if rounded := t; err == nil && len(c.args) > 0 {
			rounded.Scale = max(c.int(0), 0)
			return datum.Fit(v, rounded, true)
		}
		return v, err
	}
}

// local returns a date or a timestamp on the session's clock if it is an instant, and else on UTC's.
func (l *Library) local(v value.Value, t value.Type) time.Time {
	if t == datum.Timestamptz {
		return v.Civil().In(time.UTC).In(l.state.Zone)
	}
	return v.Civil().In(time.UTC)
}

// fromLocal is the inverse of local.
func fromLocal(at time.Time, t value.Type) (value.Value, error) {
	if t == datum.Timestamptz {
		at = at.UTC()
	}
	v, err := datum.Moment(at)
	switch t {
	case datum.Date:
		v = value.Date(v.Civil())
	case datum.Time:
		v = timeOfDay(v.Civil().Clock().Microseconds())
	}
	return v, err
}

func (l *Library) fromInstant(at time.Time, to value.Type) (value.Value, error) {
	return fromLocal(at.In(l.state.Zone), to)
}

func (l *Library) retime(v value.Value, from, to value.Type) (value.Value, error) {
	switch {
	case datum.Infinite(v) != 0 && to == datum.Time:
		return value.Null, nil
	case datum.Infinite(v) != 0:
		return datum.Infinity(datum.Infinite(v), to), nil
	case to == datum.Interval:
		return v, nil
	case from == datum.Interval:
		return timeOfDay(v.Int()), nil
	case to == datum.Timestamptz:
		return fromLocal(datum.Instant(v.Civil(), l.state.Zone), to)
	}
	return fromLocal(l.local(v, from), to)
}

func timeOfDay(micros int64) value.Value {
	const day = value.MicrosPerDay
	return value.Time(time.Duration((micros%day+day)%day)*time.Microsecond, value.MaxTimeScale)
}

func inZone(convert func(value.Value, *time.Location) value.Value) body {
	return func(c call) (value.Value, error) {
		zone, ok := datum.PosixZone(c.text(0))
		if !ok {
			return value.Null, failure.New("22023", `time zone "%s" not recognized`, c.text(0))
		}
		if datum.Infinite(c.args[1]) != 0 {
			return c.args[1], nil
		}
		return datum.Moment(convert(c.args[1], zone).Civil().In(time.UTC))
	}
}

func addDays(date value.Value, days int) (value.Value, error) {
	if datum.Infinite(date) != 0 {
		return date, nil
	}
	return fromLocal(date.Civil().In(time.UTC).AddDate(0, 0, days), datum.Date)
}

func between(c call) (value.Value, error) {
	a, b := c.args[0], c.args[1]
	if datum.Infinite(a) != 0 || datum.Infinite(b) != 0 {
		return value.Null, datum.ErrIntervalRange
	}
	micros := a.Civil().In(time.UTC).UnixMicro() - b.Civil().In(time.UTC).UnixMicro()
	return datum.Span(value.Interval{Days: micros / value.MicrosPerDay, Micros: micros % value.MicrosPerDay})
}

// shifting adds or subtracts an interval, given the place of the other argument. A day past the
// end of the new month becomes its last.
func shifting(t value.Type, place int, sign int64) body {
	return func(c call) (value.Value, error) {
		if sign := datum.Infinite(c.args[place]); sign != 0 {
			return datum.Infinity(sign, t), nil
		}
		at, by := c.local(c.args[place], t), c.args[1-place].Interval()
		if by.Months != 0 || by.Days != 0 {
			civil := value.CivilOf(at)
			civil.Month += int(sign * by.Months)
			civil.Day = min(civil.Day, value.DaysIn(civil.Year, civil.Month)) + int(sign*by.Days)
			at = datum.Instant(civil, at.Location())
		}
		return fromLocal(time.UnixMicro(at.UnixMicro()+sign*by.Micros).In(at.Location()), t)
	}
}

func addIntervals(a, b value.Value, sign int64) (value.Value, error) {
	x, y := a.Interval(), b.Interval()
	micros, fits := value.AddInt(x.Micros, sign*y.Micros)
	if !fits {
		return value.Null, datum.ErrIntervalRange
	}
	return datum.Span(value.Interval{Months: x.Months + sign*y.Months, Days: x.Days + sign*y.Days, Micros: micros})
}

func scaleInterval(v value.Value, by float64) (value.Value, error) {
	i := v.Interval()
	return datum.Spread(float64(i.Months)*by, float64(i.Days)*by, float64(i.Micros)*by)
}

func unknownUnit(name string, t value.Type) error {
	return failure.New("22023", `unit "%s" not recognized for type %s`, name, datum.Name(t))
}

func (c call) truncate(t value.Type) (value.Value, error) {
	unit, ok := datum.Unit(c.text(0))
	if !ok {
		return value.Null, unknownUnit(c.text(0), t)
	}
	if datum.Infinite(c.args[1]) != 0 {
		return c.args[1], nil
	}
	at := c.local(c.args[1], t)
	civil := value.Civil{Year: at.Year(), Month: int(at.Month()), Day: at.Day()}
	switch {
	case unit.Months >= 1200: // a century starts in its year 1
		years := int(unit.Months / 12)
		civil = value.Civil{Year: (civil.Year-1)/years*years + 1, Month: 1, Day: 1}
	case unit.Months > 0:
		months := (civil.Year*12 + civil.Month - 1) / int(unit.Months) * int(unit.Months)
		civil = value.Civil{Year: months / 12, Month: months%12 + 1, Day: 1}
	case unit.Days == 7:
		civil.Day -= (int(at.Weekday()) + 6) % 7
	case unit.Micros > 0:
		return fromLocal(at.Add(-value.CivilOf(at).Clock()%(time.Duration(unit.Micros)*time.Microsecond)), t)
	}
	return fromLocal(datum.Instant(civil, at.Location()), t)
}

// field returns one part of a date, a time or an interval.
func (c call) field(t value.Type) (value.Value, error) {
	if sign := datum.Infinite(c.args[1]); sign != 0 {
		return endlessField(strings.ToLower(c.text(0)), sign, c.result)
	}
	var parts map[string]int
	var micros, epoch int64
	if t.Kind == value.KindTime {
		i := c.args[1].Interval()
		micros, epoch = i.Micros, c.args[1].Int()+i.Months/12*(value.MicrosPerDay*21/4) // a year has 365.25 days, not 360
		parts = map[string]int{"year": int(i.Months / 12), "month": int(i.Months % 12), "day": int(i.Days)}
	} else {
		at := c.local(c.args[1], t)
		year, week := at.ISOWeek()
		micros, epoch = value.CivilOf(at).Clock().Microseconds(), at.UnixMicro()
		parts = map[string]int{
			"year": at.Year(), "month": int(at.Month()), "day": at.Day(), "quarter": (int(at.Month()) + 2) / 3, "doy": at.YearDay(),
			"dow": int(at.Weekday()), "isodow": (int(at.Weekday())+6)%7 + 1, "week": week, "isoyear": year,
			"decade": at.Year() / 10, "century": (at.Year() + 99) / 100, "millennium": (at.Year() + 999) / 1000,
		}
		if _, east := at.Zone(); t == datum.Timestamptz {
			parts["timezone"], parts["timezone_hour"], parts["timezone_minute"] = east, east/3600, east/60%60
		}
	}
	parts["hour"], parts["minute"], parts["microsecond"] = int(micros/3600e6), int(micros/60e6%60), int(micros%60e6)
	name := strings.TrimSuffix(strings.ToLower(c.text(0)), "s")
	switch n, ok := parts[name]; {
	case ok:
		return value.Decimal(int64(n), 0), nil
	case name == "epoch":
		return value.Decimal(epoch, 6).Rescale(t.Scale, value.HalfAway), nil
	case name == "second":
		return value.Decimal(micros%60e6, 6), nil
	case name == "millisecond":
		return value.Decimal(micros%60e6, 3), nil
	}
	return value.Null, unknownUnit(c.text(0), t)
}

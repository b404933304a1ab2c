package function

import (
	"math"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

var (
	preciseDateTime = value.Type{Kind: value.KindDateTime, Scale: value.MaxTimeScale}
	preciseTime     = value.Type{Kind: value.KindTime, Scale: value.MaxTimeScale}
	now             = builtin{0, 1, clock(value.KindDateTime, false)}
	today           = builtin{0, 0, clock(value.KindDate, false)}
	timeNow         = builtin{0, 1, clock(value.KindTime, false)}
)

var timeFunctions = map[string]builtin{
	"now": now, "current_timestamp": now, "localtime": now, "localtimestamp": now,
	"curdate": today, "current_date": today, "curtime": timeNow, "current_time": timeNow,
	"utc_timestamp": {0, 1, clock(value.KindDateTime, true)},
	"utc_date":      {0, 0, clock(value.KindDate, true)},

	"date": {1, 1, func(l *Library, args []expr.Expr) expr.Expr { return l.Convert(args[0], value.TypeDate) }},
	"time": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return l.Convert(args[0], value.Type{Kind: value.KindTime, Scale: timeScale(args[0])})
	}},
	"year": part("YEAR"), "quarter": part("QUARTER"), "month": part("MONTH"), "day": part("DAY"), "dayofmonth": part("DAY"),
	"hour": part("HOUR"), "minute": part("MINUTE"), "second": part("SECOND"), "microsecond": part("MICROSECOND"),
	"extract":   {2, 2, extract},
	"dayofweek": {1, 1, onDays(func(t []time.Time) int64 { return int64(t[0].Weekday()) + 1 })},
	"weekday":   {1, 1, onDays(func(t []time.Time) int64 { return int64(t[0].Weekday()+6) % 7 })},
	"dayofyear": {1, 1, onDays(func(t []time.Time) int64 { return int64(t[0].YearDay()) })},
	"datediff": {2, 2, onDays(func(t []time.Time) int64 {
		return (t[0].Truncate(day).Unix() - t[1].Truncate(day).Unix()) / int64(day/time.Second)
	})},
	"timestampdiff": {3, 3, difference},
	"date_add":      {3, 3, shifting(1)}, "adddate": {3, 3, shifting(1)},
	"date_sub": {3, 3, shifting(-1)}, "subdate": {3, 3, shifting(-1)},
	"timestampadd": {3, 3, func(l *Library, args []expr.Expr) expr.Expr {
		return shifting(1)(l, []expr.Expr{args[2], args[1], args[0]})
	}},
	"unix_timestamp": {0, 1, unixTimestamp},
	"from_unixtime":  {1, 2, fromUnixTime},
}

const day = 24 * time.Hour

// A unit of an interval is a number of months or a fixed time.
type unit struct {
	months int64
	length time.Duration
	of     func(value.Civil) int
}

var units = map[string]unit{
	"YEAR":        {12, 0, func(c value.Civil) int { return c.Year }},
	"QUARTER":     {3, 0, func(c value.Civil) int { return (c.Month + 2) / 3 }},
	"MONTH":       {1, 0, func(c value.Civil) int { return c.Month }},
	"WEEK":        {0, 7 * day, nil},
	"DAY":         {0, day, func(c value.Civil) int { return c.Day }},
	"HOUR":        {0, time.Hour, func(c value.Civil) int { return c.Hour }},
	"MINUTE":      {0, time.Minute, func(c value.Civil) int { return c.Minute }},
	"SECOND":      {0, time.Second, func(c value.Civil) int { return c.Second }},
	"MICROSECOND": {0, time.Microsecond, func(c value.Civil) int { return c.Micro }},
}

// unitArgument gives, for each function that takes a unit, where it stands.
var unitArgument = map[string]int{"extract": 0, "timestampdiff": 0, "timestampadd": 0, "date_add": 2, "adddate": 2, "date_sub": 2, "subdate": 2}

func checkUnit(function string, args []expr.Expr) error {
	i, takesUnit := unitArgument[function]
	if !takesUnit {
		return nil
	}
	if args[i].Literal == nil {
		return sqlerr.BadArguments.New(strings.ToUpper(function))
	}
	name := args[i].Literal.Str()
	if _, known := units[name]; !known && (compoundUnit(name) == nil || strings.HasPrefix(function, "timestamp")) {
		return sqlerr.NotSupported.New("the unit " + name + " in " + strings.ToUpper(function))
	}
	return nil
}

// timeScale returns the fraction digits that a time made from an argument has.
func timeScale(e expr.Expr) int {
	if e.Type.Kind == value.KindString && e.Literal != nil {
		v, _ := ownTemporal(*e.Literal, true)
		return v.Scale()
	}
	if e.Type.Kind == value.KindFloat || e.Type.Kind == value.KindString || e.Type.Scale == value.AnyScale {
		return value.MaxTimeScale
	}
	return min(e.Type.Scale, value.MaxTimeScale)
}

func clock(kind value.Kind, utc bool) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		t := value.Type{Kind: kind}
		if len(args) > 0 && args[0].Literal != nil {
			t.Scale = max(0, clamp(*args[0].Literal, value.MaxTimeScale))
		}
		e := computed(t, func() value.Value {
			instant := l.state.Now()
			if utc {
				instant = instant.UTC()
			}
			v, _ := l.toTemporal(value.DateTime(value.CivilOf(instant), value.MaxTimeScale), t)
			return v
		})
		e.NotNull = true
		return e
	}
}

func part(name string) builtin {
	return builtin{1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		u, from := units[name], preciseDateTime
		if u.months == 0 && u.length < day {
			from = preciseTime
		}
		return expr.Map(l.Convert(args[0], from), value.TypeInt, exact(func(v value.Value) value.Value { return value.Int(int64(u.of(v.Civil()))) }))
	}}
}

// onDays builds a function of real dates; it gives NULL for one with a zero month or day.
func onDays(f func([]time.Time) int64) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		times := make([]time.Time, len(args))
		return expr.MapAll(expr.ConvertAll(l.Convert, args, preciseDateTime), value.TypeInt, func(values []value.Value) (value.Value, error) {
			for i, v := range values {
				if times[i] = v.Civil().In(time.UTC); !v.Civil().OnCalendar() {
					return value.Null, nil
				}
			}
			return value.Int(f(times)), nil
		})
	}
}

func difference(l *Library, args []expr.Expr) expr.Expr {
	u := units[args[0].Literal.Str()]
	return onDays(func(t []time.Time) int64 {
		from, to, sign := t[0], t[1], int64(1)
		if u.months == 0 {
			return (to.UnixMicro() - from.UnixMicro()) / u.length.Microseconds()
		}
		if to.Before(from) {
			from, to, sign = to, from, -1
		}
		withinMonth := func(t time.Time) time.Duration { return time.Duration(t.Day())*day + value.CivilOf(t).Clock() }
		months := (to.Year()-from.Year())*12 + int(to.Month()-from.Month())
		if withinMonth(to) < withinMonth(from) {
			months--
		}
		return sign * int64(months) / u.months
	})(l, args[1:])
}

// shifting builds date arithmetic. A string stays a string, in the form of a date or a datetime.
func shifting(sign int64) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		if run := compoundUnit(args[2].Literal.Str()); run != nil {
			args = []expr.Expr{args[0], l.simplified(args[1], run), expr.Constant(value.String(run[len(run)-1]), Text)}
		}
		u, amount, scale := units[args[2].Literal.Str()], l.Convert(args[1], decimalType(0)), 0
		switch u.length {
		case time.Second:
			scale = timeScale(l.numeric(args[1]))
			amount = l.Convert(args[1], decimalType(scale))
		case time.Microsecond:
			scale = value.MaxTimeScale
		}
		typeOf := func(from value.Type) value.Type {
			if from.Kind == value.KindDate && (u.months > 0 || u.length >= day) {
				return value.TypeDate
			}
			return value.Type{Kind: max(from.Kind, value.KindDateTime), Scale: max(from.Scale, scale)}
		}
		t := Text
		if args[0].Type.Kind.IsTemporal() {
			t = typeOf(args[0].Type)
		}
		return expr.Map2(args[0], amount, t, func(given, n value.Value) (value.Value, error) {
			own, ok := ownTemporal(given, false)
			if !ok || own.Kind() != value.KindTime && !own.Civil().OnCalendar() {
				return value.Null, l.state.Warn(failure.NotATime.New("datetime", given.String()))
			}
			v, ok := shift(own, value.MulDecimals(n, value.Decimal(sign, 0)), u)
			if !ok {
				return value.Null, l.state.Warn(failure.TimeOverflow.New())
			}
			v, _ = l.toTemporal(v, typeOf(l.TypeOf(own)))
			return l.coerce(v, t)
		})
	}
}

func shift(v, amount value.Value, u unit) (_ value.Value, ok bool) {
	const farthest = 10000 * 366 * 24 * 3600e6 // microseconds
	steps, _ := roundToInteger(value.MulDecimals(amount, value.Decimal(max(u.months, u.length.Microseconds()), 0)))
	n, c := int64(clamp(steps, farthest)), v.Civil()
	switch {
	case v.Kind() == value.KindTime:
		n += v.Duration().Microseconds()
		return value.Time(time.Duration(n)*time.Microsecond, value.MaxTimeScale), u.months == 0 && max(n, -n) <= maxTime.Microseconds()
	case u.months == 0:
		c = value.CivilOf(time.UnixMicro(c.In(time.UTC).UnixMicro() + n).UTC())
	default:
		months := c.Year*12 + c.Month - 1 + int(n)
		if months < 0 || months >= 10000*12 {
			return value.Null, false
		}
		c.Year, c.Month = months/12, months%12+1
		c.Day = min(c.Day, value.DaysIn(c.Year, c.Month))
	}
	return value.DateTime(c, value.MaxTimeScale), c.Valid()
}

func unixTimestamp(l *Library, args []expr.Expr) expr.Expr {
	if len(args) == 0 {
		return computed(value.TypeInt, func() value.Value { return value.Int(l.state.Now().Unix()) })
	}
	t := secondsType(timeScale(args[0]))
	return expr.Map(l.Convert(args[0], preciseDateTime), t, func(v value.Value) (value.Value, error) {
		instant := v.Civil().In(l.state.Zone)
		if !v.Civil().OnCalendar() || instant.Unix() < 0 || instant.Unix() > math.MaxInt32 {
			return value.Null, nil
		}
		return l.coerce(value.Decimal(instant.UnixMicro(), value.MaxTimeScale).Rescale(t.Scale, value.TowardZero), t)
	})
}

func fromUnixTime(l *Library, args []expr.Expr) expr.Expr {
	if len(args) == 2 {
		return formatting(preciseDateTime)(l, []expr.Expr{fromUnixTime(l, args[:1]), args[1]})
	}
	t := value.Type{Kind: value.KindDateTime, Scale: timeScale(args[0])}
	return expr.Map(l.Convert(args[0], decimalType(value.AnyScale)), t, exact(func(v value.Value) value.Value {
		if v.Sign() < 0 || v.Float() >= math.MaxInt32+1 {
			return value.Null
		}
		micros, _ := value.MulDecimals(v, value.Decimal(1e6, 0)).Integer()
		return value.DateTime(value.CivilOf(time.UnixMicro(micros.Int()).In(l.state.Zone)), t.Scale)
	}))
}

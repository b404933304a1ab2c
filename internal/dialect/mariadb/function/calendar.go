package function

import (
	"fmt"
	"math"
	"time"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var calendarFunctions = map[string]builtin{
	"date_format": {2, 2, formatting(preciseDateTime)},
	"time_format": {2, 2, formatting(preciseTime)},
	"str_to_date": {2, 2, parseByFormat},
	"dayname":     {1, 1, formattedAs("%W")},
	"monthname":   {1, 1, formattedAs("%M")},
	"convert_tz":  {3, 3, convertZone},
	"utc_time":    {0, 1, clock(value.KindTime, true)},
	"sysdate":     {0, 1, systemClock},

	"week": {1, 2, weekly(func(_, week int) int { return week }, 0)},
	"weekofyear": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return weekly(func(_, week int) int { return week }, 0)(l, append(args, integer(3)))
	}},
	"yearweek":   {1, 2, weekly(func(year, week int) int { return year*100 + week }, weekSpansYears)},
	"to_days":    {1, 1, onDays(func(t []time.Time) int64 { return secondsSinceYearZero(t[0]) / secondsPerDay })},
	"to_seconds": {1, 1, onDays(func(t []time.Time) int64 { return secondsSinceYearZero(t[0]) })},
	"from_days": {1, 1, onIntegers(value.TypeDate, func(n []int) value.Value {
		if n[0] <= 365 {
			return value.TypeDate.Zero()
		}
		return dateOf(0, n[0]+1)
	})},
	"makedate": {2, 2, onIntegers(value.TypeDate, func(n []int) value.Value {
		if n[0] < 0 || n[1] < 1 {
			return value.Null
		} else if n[0] < 100 {
			n[0] = fullYear(n[0])
		}
		return dateOf(n[0], n[1])
	})},
	"period_add": {2, 2, onIntegers(value.TypeInt, func(n []int) value.Value {
		months := periodMonths(n[0]) + n[1]
		return value.Int(int64(min(n[0], 1) * (months/12*100 + months%12 + 1)))
	})},
	"period_diff": {2, 2, onIntegers(value.TypeInt, func(n []int) value.Value { return value.Int(int64(periodMonths(n[0]) - periodMonths(n[1]))) })},
	"last_day": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return expr.Map(l.Convert(args[0], value.TypeDate), value.TypeDate, exact(func(v value.Value) value.Value {
			c := v.Civil()
			if c.Day = value.DaysIn(c.Year, c.Month); c.Month == 0 {
				return value.Null
			}
			return value.Date(c)
		}))
	}},

	"time_to_sec": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		t := secondsType(timeScale(args[0]))
		return expr.Map(l.Convert(args[0], preciseTime), t, func(v value.Value) (value.Value, error) {
			return l.coerce(value.Decimal(v.Duration().Microseconds(), value.MaxTimeScale), t)
		})
	}},
	"sec_to_time": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		t := value.Type{Kind: value.KindTime, Scale: timeScale(l.numeric(args[0]))}
		return expr.Map(l.Convert(args[0], decimalType(value.AnyScale)), t, func(v value.Value) (value.Value, error) { return l.span(microseconds(v), t) })
	}},
	"maketime":  {3, 3, makeTime},
	"timediff":  {2, 2, timeDifference},
	"addtime":   {2, 2, addingTime(1)},
	"subtime":   {2, 2, addingTime(-1)},
	"timestamp": {1, 2, timestamp},
}

const secondsPerDay = int64(day / time.Second)

func integer(n int64) expr.Expr { return expr.Constant(value.Int(n), value.TypeInt) }

func secondsType(scale int) value.Type {
	if scale == 0 {
		return value.TypeInt
	}
	return decimalType(scale)
}

func onIntegers(t value.Type, f func([]int) value.Value) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		n := make([]int, len(args))
		return expr.MapAll(expr.ConvertAll(l.Convert, args, value.TypeInt), t, func(values []value.Value) (value.Value, error) {
			for i, v := range values {
				n[i] = clamp(v, math.MaxInt32)
			}
			return f(n), nil
		})
	}
}

func secondsSinceYearZero(t time.Time) int64 {
	return t.Unix() - time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
}

func dateOf(year, dayOfYear int) value.Value {
	if c := value.CivilOf(time.Date(year, 1, dayOfYear, 0, 0, 0, 0, time.UTC)); c.Valid() {
		return value.Date(c)
	}
	return value.Null
}

func periodMonths(period int) int {
	year := period / 100
	if period == 0 {
		return 0
	} else if year < 100 {
		year = fullYear(year)
	}
	return year*12 + period%100 - 1
}

// The bits of WEEK's mode. The third exchanges the two rules for which week is a year's first.
const (
	weekFromMonday = 1 << iota
	weekSpansYears
	weekOtherRule
)

// weekOf numbers weeks from the first that has four days in the year, or that starts in it.
func weekOf(t time.Time, mode int) (year, week int) {
	lead := (int(t.Weekday()) + 7 - mode&weekFromMonday) % 7
	deciding := t.AddDate(0, 0, -lead) // the day whose year the week belongs to
	if (mode&weekFromMonday != 0) != (mode&weekOtherRule != 0) {
		deciding = deciding.AddDate(0, 0, 3)
	}
	if year = t.Year(); mode&weekSpansYears != 0 {
		year = deciding.Year()
	}
	days := (secondsSinceYearZero(deciding) - secondsSinceYearZero(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)) + 7*secondsPerDay) / secondsPerDay
	return year, int(days / 7)
}

func weekly(result func(year, week int) int, always int) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		mode := expr.Coalesce(expr.ConvertAll(l.Convert, append(args[1:len(args):len(args)], integer(0)), value.TypeInt), value.TypeInt)
		return expr.Map2(l.Convert(args[0], value.TypeDate), mode, value.TypeInt, func(v, mode value.Value) (value.Value, error) {
			if !v.Civil().OnCalendar() {
				return value.Null, nil
			}
			return value.Int(int64(result(weekOf(v.Civil().In(time.UTC), int(mode.Int())|always)))), nil
		})
	}
}

// systemClock is SYSDATE, which moves on while a statement runs.
func systemClock(l *Library, args []expr.Expr) expr.Expr {
	t := now.build(l, args).Type
	return volatile(computed(t, func() value.Value { return value.DateTime(value.CivilOf(time.Now().In(l.state.Zone)), t.Scale) }))
}

func microseconds(seconds value.Value) int64 {
	n, _ := roundToInteger(value.MulDecimals(seconds, value.Decimal(1e6, 0)).Rescale(0, value.TowardZero))
	return int64(clamp(n, math.MaxInt64/2))
}

// span returns a time, or the nearest that there is.
func (l *Library) span(micros int64, t value.Type) (_ value.Value, err error) {
	held := max(min(micros, maxTime.Microseconds()), -maxTime.Microseconds())
	if held != micros {
		err = l.state.Warn(failure.Truncated.New("time", fmt.Sprintf("%d:%02d:%02d", micros/3600e6, max(micros, -micros)/60e6%60, max(micros, -micros)/1e6%60)))
	}
	return value.Time(time.Duration(held)*time.Microsecond, t.Scale), err
}

func makeTime(l *Library, args []expr.Expr) expr.Expr {
	t := value.Type{Kind: value.KindTime, Scale: timeScale(l.numeric(args[2]))}
	args = append(expr.ConvertAll(l.Convert, args[:2], value.TypeInt), l.Convert(args[2], decimalType(value.AnyScale)))
	return expr.MapAll(args, t, func(v []value.Value) (value.Value, error) {
		hours, micros := int64(clamp(v[0], 1e6)), microseconds(v[2])
		if v[1].Uint() > 59 || micros < 0 || micros >= 60e6 {
			return value.Null, nil
		}
		if micros += v[1].Int() * 60e6; hours < 0 {
			micros = -micros
		}
		return l.span(hours*3600e6+micros, t)
	})
}

// microsOfTemporal places a time or a real date on one line.
func microsOfTemporal(v value.Value) int64 {
	if v.Kind() == value.KindTime {
		return v.Duration().Microseconds()
	}
	return v.Civil().In(time.UTC).UnixMicro()
}

func isReal(v value.Value) bool { return v.Kind() == value.KindTime || v.Civil().OnCalendar() }

func timeDifference(l *Library, args []expr.Expr) expr.Expr {
	t := value.Type{Kind: value.KindTime, Scale: max(timeScale(args[0]), timeScale(args[1]))}
	return expr.Map2(args[0], args[1], t, func(a, b value.Value) (value.Value, error) {
		a, okA := ownTemporal(a, true)
		b, okB := ownTemporal(b, true)
		if !okA || !okB || a.Kind() != b.Kind() || !isReal(a) || !isReal(b) {
			return value.Null, nil
		}
		return l.span(microsOfTemporal(a)-microsOfTemporal(b), t)
	})
}

// addingTime builds ADDTIME and SUBTIME. A string stays a string, with a fraction only if it has one.
func addingTime(sign int64) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		t := Text
		if args[0].Type.Kind.IsTemporal() {
			t = value.Type{Kind: max(args[0].Type.Kind, value.KindDateTime), Scale: max(timeScale(args[0]), timeScale(args[1]))}
		}
		return expr.Map2(args[0], args[1], t, func(a, b value.Value) (sum value.Value, err error) {
			a, okA := ownTemporal(a, true)
			b, okB := ownTemporal(b, true)
			if !okA || !okB || !isReal(a) || b.Kind() != value.KindTime {
				return value.Null, nil
			}
			micros, own := microsOfTemporal(a)+sign*microsOfTemporal(b), t
			if t.Kind == value.KindString && micros%1e6 != 0 {
				own.Scale = value.MaxTimeScale
			}
			if c := value.CivilOf(time.UnixMicro(micros).UTC()); a.Kind() == value.KindTime {
				sum, err = l.span(micros, own)
			} else if sum = value.DateTime(c, own.Scale); !c.Valid() {
				return value.Null, l.state.Warn(failure.TimeOverflow.New())
			}
			if t.Kind == value.KindString {
				sum = value.String(sum.String())
			}
			return sum, err
		})
	}
}

func timestamp(l *Library, args []expr.Expr) expr.Expr {
	e := l.Convert(args[0], value.Type{Kind: value.KindDateTime, Scale: timeScale(args[0])})
	if len(args) == 1 {
		return e
	}
	return addingTime(1)(l, []expr.Expr{e, args[1]})
}

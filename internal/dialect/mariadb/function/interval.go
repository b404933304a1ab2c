package function

import (
	"strings"
	"time"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A compound unit, such as DAY_MINUTE, is a run of these. Each has the digits that EXTRACT gives it.
var unitRun = []string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "MICROSECOND"}

// compoundUnit returns the units that a compound one runs through, or nil.
func compoundUnit(name string) (run []string) {
	first, last, _ := strings.Cut(name, "_")
	for _, u := range unitRun {
		if u == first || run != nil {
			if run = append(run, u); u == last {
				return run
			}
		}
	}
	return nil
}

// simplified turns an amount such as '1 12:30' into a number of the run's last unit. The fields
// that are left out are the leading ones.
func (l *Library) simplified(amount expr.Expr, run []string) expr.Expr {
	return expr.Map(l.Convert(amount, Text), decimalType(0), exact(func(v value.Value) value.Value {
		fields, total := strings.FieldsFunc(v.Str(), func(r rune) bool { return !isDigit(r) }), value.Decimal(0, 0)
		if len(fields) > len(run) {
			return value.Null
		}
		last := units[run[len(run)-1]]
		for i, digits := range fields {
			u := units[run[len(run)-len(fields)+i]]
			if u.length == time.Microsecond && len(fields) > 1 {
				digits += strings.Repeat("0", max(0, value.MaxTimeScale-len(digits)))
			}
			each := value.Decimal(max(u.months, int64(u.length/max(last.length, 1))), 0)
			total = value.AddDecimals(total, value.MulDecimals(parseNumber(digits, value.KindDecimal), each))
		}
		if strings.HasPrefix(strings.TrimLeft(v.Str(), blanks), "-") {
			return value.NegateDecimal(total)
		}
		return total
	}))
}

func extract(l *Library, args []expr.Expr) expr.Expr {
	name := args[0].Literal.Str()
	run := compoundUnit(name)
	if name == "WEEK" {
		return calendarFunctions["week"].build(l, args[1:])
	} else if run == nil {
		return part(name).build(l, args[1:])
	}
	return expr.Map(args[1], value.TypeInt, exact(func(given value.Value) value.Value {
		v, ok := ownTemporal(given, run[0] != "YEAR")
		if !ok {
			return value.Null
		}
		c, n := v.Civil(), 0
		if v.Kind() == value.KindTime {
			c.Day, c.Hour = c.Hour/24, c.Hour%24
		}
		for _, u := range run {
			if n *= 100; u == "MICROSECOND" {
				n *= 1e4
			}
			n += units[u].of(c)
		}
		if v.Kind() == value.KindTime && v.Duration() < 0 {
			n = -n
		}
		return value.Int(int64(n))
	}))
}

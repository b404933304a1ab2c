package function

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var errDivisionByZero error = failure.New("22012", "division by zero")

// An operator is one piece of arithmetic on each kind of number.
type operator struct {
	ints     func(a, b int64) (int64, bool)
	decimals func(a, b value.Value) value.Value
	floats   func(a, b float64) float64
	// divides refuses a zero on the right. scales is set if only a zero operand gives zero.
	divides, scales bool
}

var (
	addition  = &operator{ints: value.AddInt, decimals: value.AddDecimals, floats: func(a, b float64) float64 { return a + b }}
	remainder = &operator{ints: func(a, b int64) (int64, bool) { return a % b, true }, decimals: value.ModDecimals, divides: true}

	operators = map[string]*operator{
		"+": addition, "%": remainder, "mod": remainder,
		"-": {ints: value.SubInt, decimals: value.SubDecimals, floats: func(a, b float64) float64 { return a - b }},
		"*": {ints: value.MulInt, decimals: value.MulDecimals, floats: func(a, b float64) float64 { return a * b }, scales: true},
		"/": {
			ints:     func(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 },
			decimals: quotient, floats: func(a, b float64) float64 { return a / b }, divides: true, scales: true,
		},
		"&": {ints: func(a, b int64) (int64, bool) { return a & b, true }},
		"|": {ints: func(a, b int64) (int64, bool) { return a | b, true }},
		"#": {ints: func(a, b int64) (int64, bool) { return a ^ b, true }},
	}
)

// arithmetic builds an operator on two numbers, in the wider of their types.
func (l *Library) arithmetic(name string, args []expr.Expr) (_ expr.Expr, ok bool) {
	op := operators[name]
	if op == nil || len(args) != 2 {
		return expr.Expr{}, false
	}
	if datum.Base(args[0].Type) == datum.Unknown && datum.Base(args[1].Type) == datum.Unknown {
		l.mistake(failure.New("42725", "operator is not unique: unknown %s unknown", name))
		return expr.Constant(value.Null, datum.Unknown), true
	}
	t, _, ok := meet(args)
	if !ok || !slices.Contains(numbers, t) || t == datum.Numeric && op.decimals == nil || t.Kind == value.KindFloat && op.floats == nil {
		return expr.Expr{}, false
	}
	t = l.compared(name, args...)
	e := expr.Map2(l.Convert(args[0], t), l.Convert(args[1], t), t, op.on(t))
	e.NotNull = args[0].NotNull && args[1].NotNull
	return e, true
}

func (op *operator) on(t value.Type) func(a, b value.Value) (value.Value, error) {
	switch t.Kind {
	case value.KindInt:
		return func(a, b value.Value) (value.Value, error) {
			if op.divides && b.Int() == 0 {
				return value.Null, errDivisionByZero
			}
			n, fits := op.ints(a.Int(), b.Int())
			if !fits || !datum.IntFits(n, t.Size) {
				return value.Null, datum.OutOfRange(t)
			}
			return value.Int(n), nil
		}
	case value.KindDecimal:
		return func(a, b value.Value) (value.Value, error) {
			if op.divides && b.Sign() == 0 {
				return value.Null, errDivisionByZero
			}
			return boundedNumeric(op.decimals(a, b))
		}
	}
	return func(a, b value.Value) (value.Value, error) {
		x, y := a.Float(), b.Float()
		if op.divides && y == 0 && !math.IsNaN(x) {
			return value.Null, errDivisionByZero
		}
		result, infinite := datum.Float(op.floats(x, y), t), math.IsInf(x, 0) || math.IsInf(y, 0)
		return result, datum.CheckFloat(result.Float(), infinite, infinite || !op.scales || x == 0 || y == 0)
	}
}

func boundedNumeric(v value.Value) (value.Value, error) {
	if !v.HasWholeDigits(datum.MaxPrecision) {
		return value.Null, datum.ErrNumericOverflow
	}
	return v.Rescale(min(v.Scale(), datum.MaxScale), value.HalfAway), nil
}

// significantDigits is the least number of them in an inexact numeric result.
const significantDigits = 16

// quotient estimates its own size as PostgreSQL does, in groups of four digits, to choose a scale.
func quotient(a, b value.Value) value.Value {
	weightA, leadA := leadingGroup(a)
	weightB, leadB := leadingGroup(b)
	weight := weightA - weightB
	if leadA <= leadB {
		weight--
	}
	return value.DivDecimals(a, b, min(max(significantDigits-4*weight, a.Scale(), b.Scale()), datum.MaxScale), value.HalfAway)
}

// leadingGroup returns a number's first digit in base 10000, and the power that it stands for.
func leadingGroup(v value.Value) (weight, digit int) {
	digits := strings.TrimLeft(strings.Replace(v.String(), ".", "", 1), "-0")
	if digits == "" {
		return 0, 0
	}
	exponent := len(digits) - v.Scale() - 1
	digit, _ = strconv.Atoi((digits + "000")[:exponent&3+1])
	return exponent >> 2, digit
}

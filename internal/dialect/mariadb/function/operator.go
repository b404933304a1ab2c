package function

import (
	"math"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// divisionScale is the fraction digits that a quotient has beyond its dividend's.
const divisionScale = 4

var operators = map[string]builtin{
	"+":      {2, 2, addition.build},
	"-":      {2, 2, subtraction.build},
	"*":      {2, 2, multiplication.build},
	"mod":    {2, 2, remainder.build},
	"/":      {2, 2, division.build},
	"div":    {2, 2, integerDivision},
	"negate": {1, 1, negate},

	"&":  {2, 2, bitwise(func(a, b uint64) uint64 { return a & b })},
	"|":  {2, 2, bitwise(func(a, b uint64) uint64 { return a | b })},
	"^":  {2, 2, bitwise(func(a, b uint64) uint64 { return a ^ b })},
	"<<": {2, 2, bitwise(func(a, b uint64) uint64 { return a << b })},
	">>": {2, 2, bitwise(func(a, b uint64) uint64 { return a >> b })},
	"~": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return expr.Map(l.Convert(args[0], value.TypeUint), value.TypeUint, exact(func(v value.Value) value.Value { return value.Uint(^v.Uint()) }))
	}},

	"xor": {2, 2, func(l *Library, args []expr.Expr) expr.Expr {
		return expr.Map2(l.Condition(args[0]), l.Condition(args[1]), value.TypeBool, func(a, b value.Value) (value.Value, error) {
			return value.Bool(a.IsTrue() != b.IsTrue()), nil
		})
	}},
	"is true": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		results := []expr.Expr{expr.Constant(value.Bool(true), value.TypeBool), expr.Constant(value.Bool(false), value.TypeBool)}
		return expr.Case([]expr.Expr{l.Condition(args[0])}, results, value.TypeBool)
	}},
}

// An arithmetic is one operator on each kind of number.
type arithmetic struct {
	symbol   string
	ints     func(a, b int64) (int64, bool) // nil if the result is never an integer
	decimals func(a, b value.Value) value.Value
	floats   func(a, b float64) float64
	scale    func(a, b int) int
	divides  bool
}

func largerScale(a, b int) int { return max(a, b) }

var (
	addition       = &arithmetic{"+", value.AddInt, value.AddDecimals, func(a, b float64) float64 { return a + b }, largerScale, false}
	subtraction    = &arithmetic{"-", value.SubInt, value.SubDecimals, func(a, b float64) float64 { return a - b }, largerScale, false}
	multiplication = &arithmetic{"*", value.MulInt, value.MulDecimals, func(a, b float64) float64 { return a * b }, func(a, b int) int { return a + b }, false}
	remainder      = &arithmetic{"MOD", func(a, b int64) (int64, bool) { return a % b, true }, value.ModDecimals, math.Mod, largerScale, true}
	division       = &arithmetic{"/", nil, quotient, func(a, b float64) float64 { return a / b }, func(a, _ int) int { return a + divisionScale }, true}
)

// quotient keeps fraction digits in groups of nine, as MariaDB does, so that 1 / 3 * 3 shows as 1.0000.
func quotient(a, b value.Value) value.Value {
	return value.DivDecimals(a, b, (a.Scale()+b.Scale()+divisionScale+8)/9*9, value.TowardZero)
}

func (l *Library) divisionByZero() (value.Value, error) {
	if l.mode(DivisionByZeroIsError) {
		return value.Null, l.state.Warn(failure.DivisionByZero.New())
	}
	return value.Null, nil
}

func overflow(t value.Type, a value.Value, symbol string, b value.Value) error {
	name := map[value.Kind]string{value.KindInt: "BIGINT", value.KindUint: "BIGINT UNSIGNED", value.KindDecimal: "DECIMAL", value.KindFloat: "DOUBLE"}
	return failure.Overflow.New(name[t.Kind], a.String()+" "+symbol+" "+b.String())
}

func unrounded(e expr.Expr) expr.Expr {
	if e.Unrounded != nil {
		e.Eval = e.Unrounded
	}
	return e
}

// rounded makes a decimal expression show its type's scale, and keeps its other digits for the next operator.
func rounded(e expr.Expr) expr.Expr {
	scale := e.Type.Scale
	shown := expr.Map(e, e.Type, exact(func(v value.Value) value.Value {
		if scale == value.AnyScale {
			return v.Rescale(min(v.Scale(), value.MaxScale), value.HalfAway)
		}
		return v.Rescale(scale, value.HalfAway)
	}))
	shown.Unrounded = e.Eval
	return shown
}

func (op *arithmetic) resultType(a, b value.Type) value.Type {
	switch {
	case a.Kind == value.KindFloat || b.Kind == value.KindFloat:
		return value.TypeFloat
	case a.Scale == value.AnyScale || b.Scale == value.AnyScale:
		return decimalType(value.AnyScale)
	case op.ints == nil || a.Kind == value.KindDecimal || b.Kind == value.KindDecimal:
		return decimalType(op.scale(a.Scale, b.Scale))
	case a.Kind == value.KindUint || b.Kind == value.KindUint && !op.divides:
		return value.TypeUint
	}
	return value.TypeInt
}

func (op *arithmetic) build(l *Library, args []expr.Expr) expr.Expr {
	left, right := unrounded(l.numeric(args[0])), unrounded(l.numeric(args[1]))
	t := op.resultType(left.Type, right.Type)
	e := expr.Map2(left, right, t, func(a, b value.Value) (value.Value, error) {
		if op.divides && b.Sign() == 0 {
			return l.divisionByZero()
		}
		result, fits := op.apply(a, b, t)
		if !fits {
			return value.Null, overflow(t, a, op.symbol, b)
		}
		return result, nil
	})
	if t.Kind == value.KindDecimal {
		e = rounded(e)
	} else if a, b := args[0].Type, args[1].Type; t.Kind == value.KindFloat && hasFixedScale(a) && hasFixedScale(b) {
		if e.Type = fixedFloat(max(a.Scale, b.Scale)); op.ints == nil {
			e.Type = fixedFloat(max(a.Scale, b.Scale) + divisionScale)
		}
	}
	e.NotNull = left.NotNull && right.NotNull && !op.divides
	return e
}

// maxWorkingScale bounds the fraction digits of a chain of products and quotients.
const maxWorkingScale = 72

func (op *arithmetic) apply(a, b value.Value, t value.Type) (_ value.Value, fits bool) {
	switch {
	case t.Kind == value.KindInt && a.Kind() == value.KindInt && b.Kind() == value.KindInt:
		n, fits := op.ints(a.Int(), b.Int())
		return value.Int(n), fits
	case t.Kind == value.KindFloat:
		f := op.floats(a.Float(), b.Float())
		return value.Float(f), !math.IsInf(f, 0)
	}
	result := op.decimals(a.Decimal(), b.Decimal())
	if t.Kind != value.KindDecimal {
		return fitNumber(result, t)
	}
	return result.Rescale(min(result.Scale(), maxWorkingScale), value.TowardZero), result.HasWholeDigits(value.MaxDigits)
}

func integerDivision(l *Library, args []expr.Expr) expr.Expr {
	left, right, t := unrounded(l.numeric(args[0])), unrounded(l.numeric(args[1])), value.TypeInt
	if left.Type.Kind == value.KindUint || right.Type.Kind == value.KindUint {
		t = value.TypeUint
	}
	return expr.Map2(left, right, t, func(a, b value.Value) (value.Value, error) {
		switch {
		case b.Decimal().Sign() == 0:
			return l.divisionByZero()
		case t.Kind == value.KindInt && a.Kind() == value.KindInt && b.Kind() == value.KindInt && b.Int() != -1:
			return value.Int(a.Int() / b.Int()), nil
		}
		if n, fits := fitNumber(value.DivDecimals(a.Decimal(), b.Decimal(), 0, value.TowardZero), t); fits {
			return n, nil
		}
		return value.Null, overflow(t, a, "DIV", b)
	})
}

func negate(l *Library, args []expr.Expr) expr.Expr {
	operand := l.numeric(args[0])
	switch operand.Type.Kind {
	case value.KindFloat:
		return expr.Map(operand, value.TypeFloat, exact(func(v value.Value) value.Value { return value.Float(-v.Float()) }))
	case value.KindUint:
		operand = l.Convert(operand, decimalType(0))
	}
	return subtraction.build(l, []expr.Expr{expr.Constant(value.Int(0), value.TypeInt), operand})
}

func bitwise(op func(a, b uint64) uint64) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		args = expr.ConvertAll(l.Convert, args, value.TypeUint)
		return expr.Map2(args[0], args[1], value.TypeUint, func(a, b value.Value) (value.Value, error) {
			return value.Uint(op(a.Uint(), b.Uint())), nil
		})
	}
}

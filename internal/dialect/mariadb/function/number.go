package function

import (
	"math"
	"math/rand/v2"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var numberFunctions = map[string]builtin{
	"abs": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return expr.With(l.numeric(args[0]), func(n expr.Expr) expr.Expr {
			negative := expr.Map(n, value.TypeBool, exact(func(v value.Value) value.Value { return value.Bool(v.Sign() < 0) }))
			return expr.Case([]expr.Expr{negative}, []expr.Expr{negate(l, []expr.Expr{n}), n}, widened(n.Type))
		})
	}},
	"sign": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		return expr.Map(l.numeric(args[0]), value.TypeInt, exact(func(v value.Value) value.Value { return value.Int(int64(v.Sign())) }))
	}},
	"round":    {1, 2, rounding(value.HalfAway, math.RoundToEven)},
	"truncate": {2, 2, rounding(value.TowardZero, math.Trunc)},
	"floor":    {1, 1, rounding(value.Floor, math.Floor)},
	"ceil":     {1, 1, rounding(value.Ceiling, math.Ceil)},
	"ceiling":  {1, 1, rounding(value.Ceiling, math.Ceil)},
	"sqrt":     {1, 1, floating("sqrt", func(x []value.Value) float64 { return math.Sqrt(x[0].Float()) })},
	"exp":      {1, 1, floating("exp", func(x []value.Value) float64 { return math.Exp(x[0].Float()) })},
	"pow":      {2, 2, power},
	"power":    {2, 2, power},
	"ln":       {1, 1, logarithm(math.Log)},
	"log2":     {1, 1, logarithm(math.Log2)},
	"log10":    {1, 1, logarithm(math.Log10)},
	"log": {1, 2, floating("log", func(x []value.Value) float64 {
		if len(x) == 1 {
			return positive(math.Log, x[0].Float())
		} else if x[0].Float() == 1 {
			return math.NaN()
		}
		return positive(math.Log, x[1].Float()) / positive(math.Log, x[0].Float())
	})},
	"pi": {0, 0, func(*Library, []expr.Expr) expr.Expr {
		return expr.Constant(value.Float(math.Pi), fixedFloat(6))
	}},
	"sin": ofFloat("sin", math.Sin), "cos": ofFloat("cos", math.Cos), "tan": ofFloat("tan", math.Tan),
	"asin": ofFloat("asin", math.Asin), "acos": ofFloat("acos", math.Acos), "atan": arcTangent, "atan2": arcTangent,
	"cot":     ofFloat("cot", func(x float64) float64 { return 1 / math.Tan(x) }),
	"degrees": ofFloat("degrees", func(x float64) float64 { return x * (180 / math.Pi) }),
	"radians": ofFloat("radians", func(x float64) float64 { return x * (math.Pi / 180) }),
	"rand":    {0, 1, random},
}

// random gives, from a seed, MariaDB's sequence. It starts again in each execution, for each new
// seed, and in each row if the seed is a column.
func random(l *Library, args []expr.Expr) expr.Expr {
	if len(args) == 0 {
		return volatile(computed(value.TypeFloat, func() value.Value { return value.Float(rand.Float64()) }))
	}
	const modulus = 1<<30 - 1
	type sequence struct {
		seed value.Value
		a, b uint64
	}
	current := expr.Once(l.state, func() (*sequence, error) { return new(sequence), nil })
	seed := expr.Coalesce([]expr.Expr{l.Convert(args[0], value.TypeInt), integer(0)}, value.TypeInt)
	return volatile(expr.Map(seed, value.TypeFloat, func(v value.Value) (value.Value, error) {
		s, err := current()
		if n := uint32(v.Uint()); s.seed != v || args[0].Rank == expr.RankColumn {
			*s = sequence{v, uint64(n*0x10001+55555555) % modulus, uint64(n*0x10000001) % modulus}
		}
		s.a = (s.a*3 + s.b) % modulus
		s.b = (s.a + s.b + 33) % modulus
		return value.Float(float64(s.a) / modulus), err
	}))
}

// widened gives a computed integer all 64 bits, whatever its operand's size.
func widened(t value.Type) value.Type {
	if t.Kind.IsInteger() {
		t.Size = 8
	}
	return t
}

var power = floating("pow", func(x []value.Value) float64 { return math.Pow(x[0].Float(), x[1].Float()) })

var arcTangent = builtin{1, 2, floating("atan", func(x []value.Value) float64 {
	if len(x) == 1 {
		return math.Atan(x[0].Float())
	}
	return math.Atan2(x[0].Float(), x[1].Float())
})}

func ofFloat(name string, f func(float64) float64) builtin {
	return builtin{1, 1, floating(name, func(x []value.Value) float64 { return f(x[0].Float()) })}
}

func positive(log func(float64) float64, x float64) float64 {
	if x <= 0 {
		return math.NaN()
	}
	return log(x)
}

func logarithm(log func(float64) float64) func(*Library, []expr.Expr) expr.Expr {
	return ofFloat("log", func(x float64) float64 { return positive(log, x) }).build
}

// floating builds a function of floats; where it has no real value it gives NULL.
func floating(name string, f func([]value.Value) float64) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		return expr.MapAll(expr.ConvertAll(l.Convert, args, value.TypeFloat), value.TypeFloat, func(x []value.Value) (value.Value, error) {
			switch result := f(x); {
			case math.IsNaN(result):
				return value.Null, nil
			case math.IsInf(result, 0):
				return value.Null, failure.Overflow.New("DOUBLE", name+"("+x[0].String()+")")
			default:
				return value.Float(result), nil
			}
		})
	}
}

func rounding(mode value.Rounding, whole func(float64) float64) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		number, digits := unrounded(l.numeric(args[0])), expr.Constant(value.Int(0), value.TypeInt)
		if len(args) > 1 {
			digits = l.Convert(args[1], value.TypeInt)
		}
		t := widened(number.Type)
		if t.Kind == value.KindDecimal {
			if t.Scale = value.AnyScale; digits.Literal != nil {
				t.Scale = max(0, clamp(*digits.Literal, value.MaxScale))
			}
		}
		return expr.Map2(number, digits, t, func(v, d value.Value) (value.Value, error) {
			switch t.Kind {
			case value.KindFloat:
				return value.Float(roundFloat(v.Float(), clamp(d, 308), whole)), nil
			case value.KindDecimal:
				return v.Rescale(min(clamp(d, value.MaxDigits), value.MaxScale), mode), nil
			}
			if n, fits := fitNumber(v.Decimal().Rescale(min(0, clamp(d, value.MaxDigits)), mode), t); fits {
				return n, nil
			}
			return value.Null, overflow(t, v, "rounded to", d)
		})
	}
}

func roundFloat(f float64, digits int, whole func(float64) float64) float64 {
	scale := math.Pow10(max(digits, -digits))
	result := whole(f*scale) / scale
	if digits < 0 {
		result = whole(f/scale) * scale
	}
	if math.IsInf(result, 0) {
		return f
	}
	return result
}

// clamp returns an integer argument within [-limit, limit].
func clamp(v value.Value, limit int) int {
	if v.Kind() == value.KindUint {
		return int(min(v.Uint(), uint64(limit)))
	}
	return int(max(min(v.Int(), int64(limit)), -int64(limit)))
}

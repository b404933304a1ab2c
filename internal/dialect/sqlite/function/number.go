package function

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"strconv"

	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/value"
)

var errOverflow = syntax.Mistake("integer overflow")

// arithmetic works on integers for as long as the result is one, and otherwise on floats.
func arithmetic(exact func(a, b int64) (int64, bool), inexact func(a, b float64) float64) builtin {
	return builtin{2, 2, func(c *call) (value.Value, error) {
		a, b := datum.Number(c.args[0]), datum.Number(c.args[1])
		if a.Kind() == value.KindInt && b.Kind() == value.KindInt {
			if n, ok := exact(a.Int(), b.Int()); ok {
				return value.Int(n), nil
			}
		}
		return datum.Float(inexact(a.Float(), b.Float())), nil
	}, 0}
}

func add(a, b int64) (int64, bool) { return a + b, a+b > a == (b > 0) }

func multiply(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), int64(high)-a>>63&b-b>>63&a == int64(low)>>63
}

func divide(a, b int64) (int64, bool) {
	if b == 0 || b == -1 && a == math.MinInt64 {
		return 0, false
	}
	return a / b, true
}

func quotient(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return a / b
}

func remainder(c *call) (value.Value, error) {
	a, b := datum.Number(c.args[0]), datum.Number(c.args[1])
	if datum.Integer(b) == 0 {
		return value.Null, nil
	}
	n := value.Int(datum.Integer(a) % datum.Integer(b))
	if a.Kind() == value.KindFloat || b.Kind() == value.KindFloat {
		return value.Float(n.Float()), nil
	}
	return n, nil
}

func bitwise(f func(a, b int64) int64) builtin {
	return builtin{2, 2, func(c *call) (value.Value, error) { return value.Int(f(c.int(0), c.int(1))), nil }, 0}
}

func shift(a, left int64) int64 {
	if left < 0 {
		return a >> -max(left, -64)
	}
	return a << left
}

var operators = map[string]builtin{
	"+":  arithmetic(add, func(a, b float64) float64 { return a + b }),
	"-":  arithmetic(func(a, b int64) (int64, bool) { return a - b, a-b < a == (b > 0) }, func(a, b float64) float64 { return a - b }),
	"*":  arithmetic(multiply, func(a, b float64) float64 { return a * b }),
	"/":  arithmetic(divide, quotient),
	"%":  {2, 2, remainder, 0},
	"&":  bitwise(func(a, b int64) int64 { return a & b }),
	"|":  bitwise(func(a, b int64) int64 { return a | b }),
	"<<": bitwise(shift),
	">>": bitwise(func(a, b int64) int64 { return shift(a, -max(b, -64)) }),
	"||": {2, 2, func(c *call) (value.Value, error) { return joined(c.args, "") }, 0},

	"unary ~": {1, 1, func(c *call) (value.Value, error) { return value.Int(^c.int(0)), nil }, 0},
	"unary -": {1, 1, func(c *call) (value.Value, error) {
		if v := datum.Number(c.args[0]); v.Kind() == value.KindInt && v.Int() != math.MinInt64 {
			return value.Int(-v.Int()), nil
		}
		return value.Float(-datum.Real(c.args[0])), nil
	}, 0},
}

// mathematical gives NULL for an argument that is not a number, or is outside the domain.
func mathematical(least, most int, f func(x []float64) float64) builtin {
	return builtin{least, most, func(c *call) (value.Value, error) {
		x := make([]float64, len(c.args))
		for i, arg := range c.args {
			if arg = datum.Spelled(arg); !arg.Kind().IsNumber() {
				return value.Null, nil
			}
			x[i] = arg.Float()
		}
		return datum.Float(f(x)), nil
	}, 0}
}

func unary(f func(float64) float64) builtin {
	return mathematical(1, 1, func(x []float64) float64 { return f(x[0]) })
}

func binary(f func(a, b float64) float64) builtin {
	return mathematical(2, 2, func(x []float64) float64 { return f(x[0], x[1]) })
}

func positive(x float64) float64 {
	if x <= 0 {
		return math.NaN()
	}
	return x
}

func logarithm(log func(float64) float64) builtin {
	return unary(func(x float64) float64 { return log(positive(x)) })
}

// log10 is exact for the powers of ten, as math.Log10 is not.
func log10(x float64) float64 {
	if n := math.Round(math.Log10(x)); math.Pow10(int(n)) == x {
		return n
	}
	return math.Log10(x)
}

// whole leaves an integer one.
func whole(f func(float64) float64) builtin {
	inexact := unary(f).body
	return builtin{1, 1, func(c *call) (value.Value, error) {
		if v := datum.Spelled(c.args[0]); v.Kind() == value.KindInt {
			return v, nil
		}
		return inexact(c)
	}, 0}
}

// roundTo rounds the float's exact value, with halves away from zero.
func roundTo(x float64, digits int) float64 {
	if exact := new(big.Rat).SetFloat64(x); exact != nil {
		x, _ = strconv.ParseFloat(exact.FloatString(digits), 64)
	}
	return x
}

func round(c *call) (value.Value, error) {
	if len(c.args) == 1 || c.int(1) <= 0 {
		return value.Float(math.Round(datum.Real(c.args[0]))), nil
	}
	return value.Float(roundTo(datum.Real(c.args[0]), int(min(c.int(1), 30)))), nil
}

func absolute(c *call) (value.Value, error) {
	switch v := c.args[0]; {
	case v.Kind() != value.KindInt:
		return value.Float(math.Abs(datum.Real(c.args[0]))), nil
	case v.Int() == math.MinInt64:
		return v, errOverflow
	default:
		return value.Int(max(v.Int(), -v.Int())), nil
	}
}

var numberFunctions = map[string]builtin{
	"abs": {1, 1, absolute, 0}, "round": {1, 2, round, 0},
	"sign": {1, 1, func(c *call) (value.Value, error) {
		if v := datum.Spelled(c.args[0]); v.Kind().IsNumber() {
			return integer(v.Sign())
		}
		return value.Null, nil
	}, 0},
	"random": {0, 0, func(*call) (value.Value, error) { return value.Int(int64(rand.Uint64())), nil }, volatile},
	"ceil":   whole(math.Ceil), "ceiling": whole(math.Ceil), "floor": whole(math.Floor), "trunc": whole(math.Trunc),
	"sqrt": unary(math.Sqrt), "exp": unary(math.Exp), "pow": binary(math.Pow), "power": binary(math.Pow), "mod": binary(math.Mod),
	"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan),
	"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan), "atan2": binary(math.Atan2),
	"degrees": unary(func(x float64) float64 { return x * (180 / math.Pi) }),
	"radians": unary(func(x float64) float64 { return x * (math.Pi / 180) }),
	"pi":      mathematical(0, 0, func([]float64) float64 { return math.Pi }),
	"ln":      logarithm(math.Log), "log2": logarithm(math.Log2), "log10": logarithm(log10),
	"log": mathematical(1, 2, func(x []float64) float64 {
		if len(x) == 1 {
			return log10(positive(x[0]))
		}
		return math.Log(positive(x[1])) / positive(math.Log(positive(x[0])))
	}),
}

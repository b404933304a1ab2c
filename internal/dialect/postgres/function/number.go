package function

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

var numberFunctions = slices.Concat(
	integerFunctions("int4", datum.Int4), integerFunctions("int8", datum.Int8), integerFunctions("int2", datum.Int2),
	[]builtin{
		{"+(float8|numeric|int4|int8|int2|float4) same", first},
		{"-(float8) same", floating(negative)},
		{"-(float4) same", single(negative)},
		{"-(numeric) same", func(c call) (value.Value, error) { return value.NegateDecimal(c.args[0]), nil }},
		{"abs @(float8) same", floating(math.Abs)},
		{"abs @(float4) same", single(math.Abs)},
		{"abs @(numeric) same", func(c call) (value.Value, error) {
			return value.MulDecimals(c.args[0], value.Decimal(int64(c.args[0].Sign()), 0)), nil
		}},
		{"sign(float8) same", func(c call) (value.Value, error) { return value.Float(float64(c.args[0].Sign())), nil }},
		{"sign(numeric) same", func(c call) (value.Value, error) { return value.Decimal(int64(c.args[0].Sign()), 0), nil }},
		{"round(float8) same", floating(math.RoundToEven)},
		{"trunc(float8) same", floating(math.Trunc)},
		{"floor(float8) same", floating(math.Floor)},
		{"ceil ceiling(float8) same", floating(math.Ceil)},
		{"round(numeric,?int4) same", rounding(value.HalfAway)},
		{"trunc(numeric,?int4) same", rounding(value.TowardZero)},
		{"floor(numeric) same", rounding(value.Floor)},
		{"ceil ceiling(numeric) same", rounding(value.Ceiling)},
		{"div(numeric,numeric) same", func(c call) (value.Value, error) {
			if c.args[1].Sign() == 0 {
				return value.Null, errDivisionByZero
			}
			return value.DivDecimals(c.args[0], c.args[1], 0, value.TowardZero), nil
		}},
		{"sqrt |/(float8) same", squareRoot},
		{"sqrt(numeric) same", squareRoot},
		{"power pow ^(float8,float8) same", power},
		{"power pow ^(numeric,numeric) same", power},
		{"exp(float8) same", func(c call) (value.Value, error) { return c.approximate(math.Exp(c.float(0))) }},
		{"exp(numeric) same", exactExp},
		{"ln(float8|numeric) same", logarithm(math.Log, value.Null)},
		{"log log10(float8|numeric) same", logarithm(math.Log10, value.Decimal(10, 0))},
		{"pi() float8", func(call) (value.Value, error) { return value.Float(math.Pi), nil }},
		{"random() float8!", func(call) (value.Value, error) { return value.Float(rand.Float64()), nil }},
	})

func first(c call) (value.Value, error) { return c.args[0], nil }

func integerFunctions(name string, t value.Type) []builtin {
	negate := func(c call) (value.Value, error) { return operators["-"].on(t)(value.Int(0), c.args[0]) }
	bits := 8 * t.Size
	count := func(c call) int { return c.int(1) & (max(bits, 32) - 1) }
	return []builtin{
		{"-(" + name + ") same", negate},
		{"abs @(" + name + ") same", func(c call) (value.Value, error) {
			if c.args[0].Int() < 0 {
				return negate(c)
			}
			return c.args[0], nil
		}},
		{"~(" + name + ") same", func(c call) (value.Value, error) { return value.Int(^c.args[0].Int()), nil }},
		{">>(" + name + ",int4) same", func(c call) (value.Value, error) { return value.Int(c.args[0].Int() >> count(c)), nil }},
		{"<<(" + name + ",int4) same", func(c call) (value.Value, error) {
			return value.Int(c.args[0].Int() << count(c) << (64 - bits) >> (64 - bits)), nil
		}},
		{"random(" + name + "," + name + ") same!", randomBetween},
	}
}

func randomBetween(c call) (value.Value, error) {
	n := rand.Uint64()
	if c.args[0].Int() > c.args[1].Int() {
		return value.Null, failure.New("22023", "lower bound must be less than or equal to upper bound")
	} else if width := c.args[1].Uint() - c.args[0].Uint() + 1; width != 0 {
		n = rand.Uint64N(width)
	}
	return value.Int(int64(c.args[0].Uint() + n)), nil
}

func negative(f float64) float64 { return -f }

func single(f func(float64) float64) body {
	return func(c call) (value.Value, error) { return datum.Float(f(c.float(0)), datum.Float4), nil }
}

func floating(f func(float64) float64) body {
	return func(c call) (value.Value, error) { return datum.Float(f(c.float(0)), datum.Float8), nil }
}

func rounding(r value.Rounding) body {
	return func(c call) (value.Value, error) {
		scale := 0
		if len(c.args) > 1 {
			scale = min(max(c.int(1), -datum.MaxPrecision-1), datum.MaxScale)
		}
		return c.args[0].Rescale(scale, r), nil
	}
}

// approximate returns a float that is infinite only if the first argument is.
func (c call) approximate(f float64) (value.Value, error) {
	return datum.Float(f, datum.Float8), datum.CheckFloat(f, math.IsInf(c.float(0), 0), true)
}

func squareRoot(c call) (value.Value, error) {
	if c.float(0) < 0 {
		return value.Null, failure.New("2201F", "cannot take square root of a negative number")
	}
	if n := c.args[0]; n.Kind() == value.KindDecimal {
		weight, _ := leadingGroup(n)
		return exactRoot(n, min(max(significantDigits-2*weight-1, n.Scale()), datum.MaxScale)), nil
	}
	return c.approximate(math.Sqrt(c.float(0)))
}

func power(c call) (value.Value, error) {
	switch x, y := c.float(0), c.float(1); {
	case x == 0 && y < 0:
		return value.Null, failure.New("2201F", "zero raised to a negative power is undefined")
	case x < 0 && y > math.Floor(y):
		return value.Null, failure.New("2201F", "a negative number raised to a non-integer power yields a complex result")
	case c.result == datum.Numeric:
		return c.exactPower()
	default:
		return c.approximate(math.Pow(x, y))
	}
}

func logarithm(log func(float64) float64, base value.Value) body {
	return func(c call) (value.Value, error) {
		if c.float(0) == 0 {
			return value.Null, failure.New("2201E", "cannot take logarithm of zero")
		} else if c.float(0) < 0 {
			return value.Null, failure.New("2201E", "cannot take logarithm of a negative number")
		} else if c.result == datum.Numeric {
			return c.exactLog(base)
		}
		return c.approximate(log(c.float(0)))
	}
}

package function

import (
	"math"
	"math/big"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/value"
)

// workingBits holds the largest numeric that a power can give, at the greatest scale, with room to spare.
const workingBits = 1800

func wide() *big.Float { return new(big.Float).SetPrec(workingBits) }

func widen(v value.Value) *big.Float {
	f, _ := wide().SetString(v.String())
	return f
}

// wideExp sums the series for a small part of x, and squares that back.
func wideExp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil), 0) + 32
	small, sum, term := wide().SetMantExp(x, -halvings), wide().SetInt64(1), wide().SetInt64(1)
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > -workingBits; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), big.NewFloat(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// wideLog refines a float's estimate by Halley's method, which triples its digits each time.
func wideLog(x *big.Float) *big.Float {
	mantissa := wide()
	exponent := x.MantExp(mantissa)
	estimate, _ := mantissa.Float64()
	y := wide().SetFloat64(math.Log(estimate) + float64(exponent)*math.Ln2)
	for range 4 {
		e := wideExp(y)
		step := wide().Quo(wide().Sub(x, e), wide().Add(x, e))
		y.Add(y, step.Add(step, step))
	}
	return y
}

// rounded returns a result of about 10^weight, with its significant digits and its arguments' scale.
func (c call) rounded(weight float64, compute func() *big.Float) (value.Value, error) {
	scale := max(significantDigits-int(max(weight, -datum.MaxScale)), c.args[0].Scale(), c.optional(1).Scale())
	switch {
	case c.args[0].IsNaN() || c.optional(1).IsNaN():
		return value.NaN, nil
	case weight > 400:
		return value.Null, datum.ErrNumericOverflow
	case weight < -2*datum.MaxScale:
		return value.Decimal(0, datum.MaxScale), nil
	}
	v, err := datum.ParseText(compute().Text('f', datum.MaxScale), datum.Numeric, nil)
	return v.Rescale(min(scale, datum.MaxScale), value.HalfAway), err
}

func exactExp(c call) (value.Value, error) {
	return c.rounded(c.float(0)*math.Log10E, func() *big.Float { return wideExp(widen(c.args[0])) })
}

// logWeight estimates the power of ten in a logarithm as PostgreSQL does.
func logWeight(v value.Value) float64 {
	if off := math.Abs(value.SubDecimals(v, value.Decimal(1, 0)).Float()); off == 0 {
		return 0
	} else if off <= 0.1 {
		return math.Floor(math.Log10(off) + 1e-12)
	}
	return math.Trunc(math.Log10(min(math.Abs(math.Log(v.Float())), 1e3)))
}

// exactLog is the logarithm to a base, or the natural one if that is NULL.
func (c call) exactLog(base value.Value) (value.Value, error) {
	if base.IsNull() {
		return c.rounded(logWeight(c.args[0]), func() *big.Float { return wideLog(widen(c.args[0])) })
	}
	return c.rounded(logWeight(c.args[0])-logWeight(base), func() *big.Float { return wide().Quo(wideLog(widen(c.args[0])), wideLog(widen(base))) })
}

// exactPower takes a negative base only with a whole exponent.
func (c call) exactPower() (value.Value, error) {
	x, y := c.args[0], c.args[1]
	if x.Sign() == 0 || y.Sign() == 0 {
		return c.rounded(0, func() *big.Float { return big.NewFloat(value.Bool(y.Sign() == 0).Float()) })
	}
	logarithm := math.Log10(math.Abs(x.Float()))
	if off := math.Abs(x.Float()) - 1; math.Abs(off) < 1e-9 {
		logarithm = value.SubDecimals(value.MulDecimals(x, value.Decimal(int64(x.Sign()), 0)), value.Decimal(1, 0)).Float() * math.Log10E
	}
	return c.rounded(min(max(y.Float(), -1e300), 1e300)*logarithm*(1+1e-15), func() *big.Float {
		result := wideExp(wide().Mul(widen(y), wideLog(wide().Abs(widen(x)))))
		if x.Sign() < 0 && value.ModDecimals(y, value.Decimal(2, 0)).Sign() != 0 {
			result.Neg(result)
		}
		return result
	})
}

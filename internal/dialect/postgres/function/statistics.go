package function

import (
	"math"
	"math/big"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// spread is a variance or a standard deviation. Its sums are exact, so it loses nothing by their difference.
type spread struct {
	name         string
	float        bool
	rows         int64
	sum, squares value.Value
}

func (l *Library) spread(name string, arg expr.Expr) expr.Aggregate {
	t, float := datum.Numeric, arg.Type.Kind == value.KindFloat
	if float {
		t = datum.Float8
	}
	return expr.Aggregate{Type: t, Args: []expr.Expr{arg}, New: func() expr.Accumulator { return &spread{name: name, float: float} }}
}

func (s *spread) Add(args []value.Value) {
	x := args[0].Decimal()
	if x.IsNull() { // a float that is not finite
		x = value.NaN
	}
	s.rows, s.sum, s.squares = s.rows+1, value.AddDecimals(s.sum.Decimal(), x), value.AddDecimals(s.squares.Decimal(), value.MulDecimals(x, x))
}

func (s *spread) Result() (value.Value, error) {
	n, freedom := value.Decimal(s.rows, 0), s.rows-1
	if strings.HasSuffix(s.name, "_pop") {
		freedom++
	}
	if freedom < 1 {
		return value.Null, nil
	}
	top, bottom := value.SubDecimals(value.MulDecimals(n, s.squares), value.MulDecimals(s.sum, s.sum)), value.MulDecimals(n, value.Decimal(freedom, 0))
	switch root := strings.HasPrefix(s.name, "stddev"); {
	case s.float && root:
		return datum.Float(math.Sqrt(top.Float()/bottom.Float()), datum.Float8), nil
	case s.float:
		return datum.Float(top.Float()/bottom.Float(), datum.Float8), nil
	case top.Sign() == 0:
		return value.Decimal(0, 0), nil
	case root:
		variance := quotient(top, bottom)
		return exactRoot(variance, variance.Scale()), nil
	}
	return quotient(top, bottom), nil
}

// exactRoot returns the square root of a numeric that is not negative, rounded to a scale.
func exactRoot(v value.Value, scale int) value.Value {
	square, ok := new(big.Int).SetString(strings.Replace(v.Rescale(2*scale+2, value.TowardZero).String(), ".", "", 1), 10)
	if !ok {
		return value.NaN
	}
	root, _ := value.ParseDecimal(square.Sqrt(square).String())
	return value.MulDecimals(root, value.Decimal(1, scale+1)).Rescale(scale, value.HalfAway)
}

// jsonAggregate gathers values, or keys and values, each written as JSON so that NULLs are kept.
func (l *Library) jsonAggregate(args []expr.Expr, t value.Type) expr.Aggregate {
	build, open, between, end := "json_build_object", "{ ", ", ", " }"
	if len(args) == 1 {
		if build, open, end = "json_build_array", "[", "]"; args[0].Type == datum.Record || datum.IsArray(args[0].Type) {
			between = ", \n "
		}
	}
	item := l.apply(choose(overloads()[build], args, false), args)
	return gather(t, []expr.Expr{item}, func(values []value.Value) (value.Value, error) {
		joined, err := join(unwrapped(values), between)
		if err != nil {
			return joined, err
		}
		return written(verbatim(open+joined.Str()+end), jsondoc.Compact, t)
	})
}

// unwrapped takes the brackets off each text.
func unwrapped(values []value.Value) []value.Value {
	for i, v := range values {
		values[i] = value.String(v.Str()[1 : len(v.Str())-1])
	}
	return values
}

package function

import (
	"math"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A spread is a variance or its root, of a whole population or of a sample.
type spread struct {
	root bool
	lost float64 // degrees of freedom
}

var spreads = map[string]spread{
	"variance": {}, "var_pop": {}, "var_samp": {lost: 1},
	"std": {root: true}, "stddev": {root: true}, "stddev_pop": {root: true}, "stddev_samp": {true, 1},
}

// build shows the spread of exact numbers with four more digits than they have.
func (s spread) build(l *Library, arg expr.Expr) expr.Aggregate {
	t, number := value.TypeFloat, l.numeric(arg)
	if number.Type.Kind != value.KindFloat && number.Type.Scale != value.AnyScale {
		t = fixedFloat(number.Type.Scale + divisionScale)
	}
	return expr.Aggregate{Type: t, Args: []expr.Expr{number}, New: func() expr.Accumulator { return &moments{spread: s} }}
}

// moments follows Welford's method, which loses no digits to cancellation.
type moments struct {
	spread
	count, mean, squares float64
}

func (m *moments) Add(args []value.Value) {
	x, before := args[0].Float(), m.mean
	m.count++
	m.mean += (x - before) / m.count
	m.squares += (x - before) * (x - m.mean)
}

func (m *moments) Result() (value.Value, error) {
	switch variance := min(m.squares/(m.count-m.lost), math.MaxFloat64); {
	case m.count <= m.lost || math.IsNaN(variance):
		return value.Null, nil
	case m.root:
		return value.Float(math.Sqrt(variance)), nil
	default:
		return value.Float(variance), nil
	}
}

// A bitFold combines integers bit by bit. With no rows it gives what it starts from.
type bitFold struct {
	bits    uint64
	combine func(a, b uint64) uint64
}

var bitFolds = map[string]bitFold{
	"bit_or":  {0, func(a, b uint64) uint64 { return a | b }},
	"bit_xor": {0, func(a, b uint64) uint64 { return a ^ b }},
	"bit_and": {math.MaxUint64, func(a, b uint64) uint64 { return a & b }},
}

func (f *bitFold) Add(args []value.Value)       { f.bits = f.combine(f.bits, args[0].Uint()) }
func (f *bitFold) Result() (value.Value, error) { return value.Uint(f.bits), nil }

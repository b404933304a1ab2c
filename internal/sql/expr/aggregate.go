package expr

import "github.com/isola/isola/internal/value"

// An Aggregate is an aggregate function applied to its arguments.
type Aggregate struct {
	Type    value.Type
	NotNull bool
	Args    []Expr
	New     func() Accumulator
	// KeepsNulls passes rows with a NULL argument to the accumulator too.
	KeepsNulls bool
	// IsJSON is passed on to the result's Expr.
	IsJSON func() bool
	// Chosen, unless nil, reports whether the row just added is to give the columns that are not grouped.
	Chosen func(Accumulator) bool
}

// An Accumulator folds the rows of one group. Rows with a NULL argument reach it only with KeepsNulls.
type Accumulator interface {
	Add(args []value.Value)
	Result() (value.Value, error)
}

// A Merger is an Accumulator that can take in another of its kind, which holds later rows.
type Merger interface{ Merge(later Accumulator) }

// Count counts rows.
func Count(args []Expr) Aggregate {
	return Aggregate{Type: value.TypeInt, NotNull: true, Args: args, New: func() Accumulator { return new(counter) }}
}

type counter int64

func (c *counter) Add([]value.Value)            { *c++ }
func (c *counter) Merge(later Accumulator)      { *c += *later.(*counter) }
func (c *counter) Result() (value.Value, error) { return value.Int(int64(*c)), nil }

// Fold combines the values of its argument in turn, and passes the outcome and their number to
// finish, unless that is nil. With no rows it gives NULL.
func Fold(arg Expr, t value.Type, combine func(a, b value.Value) value.Value,
	finish func(v value.Value, rows int64) (value.Value, error),
) Aggregate {
	return Aggregate{Type: t, Args: []Expr{arg}, New: func() Accumulator { return &fold{combine: combine, finish: finish} }}
}

type fold struct {
	combine func(a, b value.Value) value.Value
	finish  func(v value.Value, rows int64) (value.Value, error)
	sofar   value.Value
	rows    int64
}

func (f *fold) Add(args []value.Value) {
	if f.rows++; f.rows == 1 {
		f.sofar = args[0]
	} else {
		f.sofar = f.combine(f.sofar, args[0])
	}
}

func (f *fold) Merge(later Accumulator) {
	if other := later.(*fold); other.rows > 0 {
		f.Add([]value.Value{other.sofar})
		f.rows += other.rows - 1
	}
}

func (f *fold) Result() (value.Value, error) {
	if f.rows == 0 || f.finish == nil {
		return f.sofar, nil
	}
	return f.finish(f.sofar, f.rows)
}

// Extreme is MIN for an order of -1 and MAX for 1.
func Extreme(arg Expr, order int) Aggregate {
	return Fold(arg, arg.Type, func(a, b value.Value) value.Value {
		if value.Compare(b, a, arg.Type.Collation) == order {
			return b
		}
		return a
	}, nil)
}

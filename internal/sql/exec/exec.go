// Package exec has the operators that plans are made of.
//
// Rows are pushed, and never passed: an operator leaves its row in slots that the expressions
// after it read, and calls the next Step. A plan is wired up once and run many times, so a point
// query allocates almost nothing. Tables are reached only through isolation.Txn.
package exec

import (
	"errors"
	"math"
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// ManyRows is the size from which a table or a result may be handled in whatever way is quickest.
// Below it, the order of rows and the ranges read are those of the plainest plan.
const ManyRows = 1024

// emptied returns a buffer for the next execution: the same one, unless it is large.
func emptied[T any](buffer []T) []T {
	if cap(buffer) > ManyRows {
		return nil
	}
	clear(buffer)
	return buffer[:0]
}

// A Step is what happens to the current row.
type Step func() error

// A Source takes what to do with each of its rows, and returns the step that produces them all.
// It is wired up once.
type Source func(next Step) Step

// One yields a single row.
func One(next Step) Step { return next }

// Nothing is the step that ends a chain.
func Nothing() error { return nil }

// Do yields the current row after a step.
func Do(step Step) Source {
	return func(next Step) Step {
		return func() error {
			if err := step(); err != nil {
				return err
			}
			return next()
		}
	}
}

// Nest runs inner for each row of outer.
func Nest(outer, inner Source) Source {
	return func(next Step) Step { return outer(inner(next)) }
}

// Filter yields the current row if the condition holds.
func Filter(condition expr.Eval) Source {
	return func(next Step) Step {
		return func() error {
			if v, err := condition(); err != nil || !v.IsTrue() {
				return err
			}
			return next()
		}
	}
}

// Project yields the current row with the expressions' values in row.
func Project(exprs []expr.Expr, row []value.Value) Source {
	return func(next Step) Step {
		return func() error {
			if err := expr.EvalAll(exprs, row); err != nil {
				return err
			}
			return next()
		}
	}
}

// Optional yields the rows of src or, if it has none, one with its slots NULL: an outer join.
func Optional(src Source, slots [][]value.Value) Source {
	return func(next Step) Step {
		matched := false
		run := src(func() error {
			matched = true
			return next()
		})
		return func() error {
			matched = false
			if err := run(); err != nil || matched {
				return err
			}
			for _, row := range slots {
				clear(row)
			}
			return next()
		}
	}
}

// A Window is OFFSET and LIMIT.
type Window func() (offset, count uint64, err error)

// NoLimit is the count of a Window without LIMIT.
const NoLimit = math.MaxUint64

// end returns how many rows there are up to the window's last.
func (w Window) end() (uint64, error) {
	offset, count, err := w()
	return offset + min(count, NoLimit-offset), err
}

// Limit yields the rows of src in a window, and stops src right after the last, so that it locks
// nothing further.
func Limit(src Source, window Window) Source {
	return func(next Step) Step {
		var skip, left uint64
		run := src(func() error {
			if skip > 0 {
				skip--
				return nil
			}
			if err := next(); err != nil {
				return err
			}
			if left--; left == 0 {
				return isolation.ErrStop
			}
			return nil
		})
		return func() (err error) {
			if skip, left, err = window(); err != nil || left == 0 {
				return err
			}
			if err = run(); left == 0 && errors.Is(err, isolation.ErrStop) {
				return nil
			}
			return err
		}
	}
}

// First yields at most n rows.
func First(src Source, n uint64) Source {
	return Limit(src, func() (uint64, uint64, error) { return 0, n, nil })
}

// Replay yields rows that were computed earlier.
func Replay(state *expr.State, rows func() ([][]value.Value, error), slots []value.Value) Source {
	return func(next Step) Step {
		return func() error {
			all, err := rows()
			for i := 0; err == nil && i < len(all); i++ {
				if err = state.Interrupted(); err == nil {
					copy(slots, all[i])
					err = next()
				}
			}
			return err
		}
	}
}

// Values yields each list of expressions in row.
func Values(lists [][]expr.Expr, row []value.Value) Source {
	return func(next Step) Step {
		return func() (err error) {
			for i := 0; err == nil && i < len(lists); i++ {
				if err = expr.EvalAll(lists[i], row); err == nil {
					err = next()
				}
			}
			return err
		}
	}
}

// Collect returns a function that runs src and gathers copies of its rows.
func Collect(state *expr.State, src Source, row []value.Value) func() ([][]value.Value, error) {
	var rows [][]value.Value
	var held expr.Holding
	var slab []value.Value // one allocation serves many rows
	run := src(func() error {
		if cap(slab)-len(slab) < len(row) {
			slab = make([]value.Value, 0, min(len(rows)+1, ManyRows)*len(row))
		}
		slab = append(slab, row...)
		rows = append(rows, slices.Clip(slab[len(slab)-len(row):]))
		state.Memory.Hold(&held, rows[len(rows)-1])
		return nil
	})
	return func() ([][]value.Value, error) {
		state.Memory.Release(&held) // a caller keeps only the latest rows
		err := run()
		all := rows
		rows, slab = nil, nil
		return all, err
	}
}

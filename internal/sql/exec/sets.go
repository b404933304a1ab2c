package exec

import (
	"slices"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Distinct yields each row of src once, judging by the leading columns given.
func Distinct(src Source, row []value.Value, columns []expr.Expr) Source {
	return func(next Step) Step {
		seen := expr.NewSet(columns)
		run := src(func() error {
			if seen.Insert(row) {
				return next()
			}
			return nil
		})
		return func() error {
			defer seen.Reset()
			return run()
		}
	}
}

// Append yields the rows of one source and then those of another.
func Append(first, second Source) Source {
	return func(next Step) Step {
		runFirst, runSecond := first(next), second(next)
		return func() error {
			if err := runFirst(); err != nil {
				return err
			}
			return runSecond()
		}
	}
}

// Pair matches each row of left with at most one equal row of right, and yields those that found
// one (INTERSECT ALL) or, with unmatched, those that did not (EXCEPT ALL). Both sides fill row.
func Pair(left, right Source, row []value.Value, columns []expr.Expr, unmatched bool) Source {
	return func(next Step) Step {
		others := expr.NewSet(columns)
		gather := right(func() error {
			others.Add(row, 1)
			return nil
		})
		run := left(func() error {
			matched := others.Count(row) > 0
			if matched {
				others.Add(row, -1)
			}
			if matched != unmatched {
				return next()
			}
			return nil
		})
		return func() error {
			defer others.Reset()
			if err := gather(); err != nil {
				return err
			}
			return run()
		}
	}
}

// Member is "probe IN (the rows of src)", where src does not change within an execution and its
// columns are of the probe's kinds. The probe's collations apply.
func Member(state *expr.State, probe []expr.Expr, src Source, row []value.Value) expr.Expr {
	type members struct {
		complete     *expr.Set
		all, partial [][]value.Value // the second are those with a NULL
	}
	collect := Collect(src, row)
	load := expr.Once(state, func() (m members, err error) {
		m.complete = expr.NewSet(probe)
		m.all, err = collect()
		for _, r := range m.all {
			if slices.ContainsFunc(r, value.Value.IsNull) {
				m.partial = append(m.partial, r)
			} else {
				m.complete.Insert(r)
			}
		}
		return m, err
	})
	sought := make([]value.Value, len(probe))
	mightEqual := func(r []value.Value) bool {
		for i, v := range sought {
			if !v.IsNull() && !r[i].IsNull() && value.Compare(v, r[i], probe[i].Type.Collation) != 0 {
				return false
			}
		}
		return true
	}
	return expr.Expr{Type: value.TypeBool, Eval: func() (value.Value, error) {
		m, err := load()
		if err == nil {
			err = expr.EvalAll(probe, sought)
		}
		doubtful := m.partial
		switch {
		case err != nil:
			return value.Null, err
		case slices.ContainsFunc(sought, value.Value.IsNull):
			doubtful = m.all
		case m.complete.Count(sought) > 0:
			return value.Bool(true), nil
		}
		if slices.ContainsFunc(doubtful, mightEqual) {
			return value.Null, nil
		}
		return value.Bool(false), nil
	}}
}

// Any is the OR of a condition over the rows of src. It stops at the first for which it holds.
func Any(src Source, condition expr.Eval) expr.Expr {
	var result value.Value
	run := First(Nest(src, Filter(func() (value.Value, error) {
		v, err := condition()
		if v.IsNull() || v.IsTrue() {
			result = v
		}
		return v, err
	})), 1)(Nothing)
	return expr.Expr{Type: value.TypeBool, Eval: func() (value.Value, error) {
		result = value.Bool(false)
		err := run()
		return result, err
	}}
}

package exec

import (
	"slices"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Distinct yields each row of src once, judging by the leading columns given.
func Distinct(state *expr.State, src Source, row []value.Value, columns []expr.Expr) Source {
	return func(next Step) Step {
		seen := expr.NewSet(state, columns)
		run := src(func() error {
			if _, fresh := seen.Insert(row); fresh {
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
func Pair(state *expr.State, left, right Source, row []value.Value, columns []expr.Expr, unmatched bool) Source {
	return func(next Step) Step {
		others := expr.NewSet(state, columns)
		var counts []int
		gather := right(func() error {
			number, fresh := others.Insert(row)
			if fresh {
				counts = append(counts, 0)
			}
			counts[number]++
			return nil
		})
		run := left(func() error {
			number := others.Find(row)
			matched := number >= 0 && counts[number] > 0
			if matched {
				counts[number]--
			}
			if matched != unmatched {
				return next()
			}
			return nil
		})
		return func() error {
			defer func() {
				others.Reset()
				counts = emptied(counts)
			}()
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
	type members struct{ complete, partial *expr.Set } // the second are those with a NULL
	var filling members
	gather := src(func() error {
		if slices.ContainsFunc(row, value.Value.IsNull) {
			filling.partial.Insert(row)
		} else {
			filling.complete.Insert(row)
		}
		return nil
	})
	load := expr.Once(state, func() (members, error) {
		defer func() { filling = members{} }()
		filling = members{expr.NewSet(state, probe), expr.NewSet(state, probe)}
		return filling, gather()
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
	mightHold := func(rows *expr.Rows) bool {
		for i := range rows.Len() {
			if mightEqual(rows.At(i)) {
				return true
			}
		}
		return false
	}
	return expr.Expr{Type: value.TypeBool, Eval: func() (value.Value, error) {
		m, err := load()
		if err == nil {
			err = expr.EvalAll(probe, sought)
		}
		hasNull := slices.ContainsFunc(sought, value.Value.IsNull)
		switch {
		case err != nil:
			return value.Null, err
		case !hasNull && m.complete.Find(sought) >= 0:
			return value.Bool(true), nil
		case mightHold(m.partial.Rows()), hasNull && mightHold(m.complete.Rows()):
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

package exec

import (
	"slices"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Generate yields a function's rows in slots.
func Generate(state *expr.State, g *expr.Generator, slots []value.Value) Source {
	return func(next Step) Step {
		args := make([]value.Value, len(g.Args))
		yield := func(row ...value.Value) error {
			if err := state.Interrupted(); err != nil {
				return err
			}
			copy(slots, row)
			return next()
		}
		return func() error {
			if err := expr.EvalAll(g.Args, args); err != nil || slices.ContainsFunc(args, value.Value.IsNull) {
				return err
			}
			return g.Rows(args, yield)
		}
	}
}

// Zip yields the rows of several sources side by side, with NULLs in the slots of those that have ended.
func Zip(state *expr.State, sources []Source, slots [][]value.Value) Source {
	if len(sources) == 1 {
		return sources[0]
	}
	return func(next Step) Step {
		loads := make([]func() ([][]value.Value, error), len(sources))
		for i, src := range sources {
			loads[i] = Collect(state, src, slots[i])
		}
		return func() (err error) {
			all, longest := make([][][]value.Value, len(loads)), 0
			for i := 0; err == nil && i < len(loads); i++ {
				all[i], err = loads[i]()
				longest = max(longest, len(all[i]))
			}
			for n := 0; err == nil && n < longest; n++ {
				for i, rows := range all {
					if clear(slots[i]); n < len(rows) {
						copy(slots[i], rows[n])
					}
				}
				err = next()
			}
			return err
		}
	}
}

// Numbered counts the rows of src in a slot, from 1.
func Numbered(src Source, slot *value.Value) Source {
	return func(next Step) Step {
		var n int64
		run := src(func() error {
			n++
			*slot = value.Int(n)
			return next()
		})
		return func() error {
			n = 0
			return run()
		}
	}
}

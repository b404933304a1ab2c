package exec

import (
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Postponed is the writing of one of a join's tables.
type Postponed struct {
	// Present yields the join's current row if the table has a part in it.
	Present Source
	// Kept starts with the row's key. Write finds its values in Row.
	Kept  []expr.Expr
	Row   []value.Value
	Write Step
}

// WriteAfter runs a join to its end, and then writes each table's rows, once each.
func WriteAfter(state *expr.State, join Source, tables []Postponed) Step {
	kept, steps := make([]expr.Rows, len(tables)), make([]Step, len(tables))
	seen := make([]map[string]bool, len(tables))
	for i, t := range tables {
		steps[i] = t.Present(func() error {
			key, err := t.Kept[0].Eval()
			if err != nil || seen[i][key.Str()] {
				return err
			}
			seen[i][key.Str()], err = true, expr.EvalAll(t.Kept, t.Row)
			kept[i].Add(t.Row)
			return err
		})
	}
	run := join(func() (err error) {
		for i := 0; err == nil && i < len(steps); i++ {
			err = steps[i]()
		}
		return err
	})
	return func() error {
		defer clear(kept)
		defer clear(seen)
		for i, t := range tables {
			kept[i], seen[i] = state.Rows(len(t.Row)), map[string]bool{}
		}
		err := run()
		for i, t := range tables {
			for n := 0; err == nil && n < kept[i].Len(); n++ {
				copy(t.Row, kept[i].At(n))
				err = t.Write()
			}
		}
		return err
	}
}

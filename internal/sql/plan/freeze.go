package plan

import (
	"slices"
	"sync"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A freezer makes filters that outlive an execution. They share one copy of the conditions, bound
// at first need to slots and a state of its own, so that the session can go on meanwhile.
type freezer struct {
	table *catalog.Table
	state *expr.State // the session's
	trees []ast.Expr
	// columns are the leaves that read the row; the others are frozen.
	columns, others []leaf
	copy            func() (*conditionCopy, error)
}

type conditionCopy struct {
	state       *expr.State
	row, others []value.Value
	test        expr.Eval
}

// finish returns a reading's Freeze, once all its conditions are in.
func (f *freezer) finish() func() (isolation.Filter, error) {
	if f.trees == nil {
		return nil
	}
	f.copy = sync.OnceValues(f.bind)
	if slices.ContainsFunc(f.others, func(l leaf) bool { return l.varies }) {
		return f.freeze
	}
	return expr.Once(f.state, f.freeze)
}

func (f *freezer) freeze() (_ isolation.Filter, err error) {
	s := f.state
	// The statement is not to have warnings of what it may never evaluate.
	defer func(warnings []expr.Warning, count int, inherited bool) {
		s.Warnings, s.WarningCount, s.Inherited = warnings, count, inherited
	}(s.Warnings, s.WarningCount, s.Inherited)
	values, zone := make([]value.Value, len(f.others)), s.Zone
	for i := range f.others {
		if values[i], err = f.others[i].Eval(); err != nil {
			return nil, err
		}
		values[i] = values[i].Clone()
	}
	return func(row string) (bool, error) {
		c, err := f.copy()
		if err != nil {
			return false, err
		}
		defer c.state.Reset()
		c.state.Zone = zone
		copy(c.others, values)
		f.table.Decode(row, c.row, f.table.Fields)
		v, err := c.test()
		return v.IsTrue(), err
	}, nil
}

func (f *freezer) bind() (*conditionCopy, error) {
	language, state := f.state.Apart()
	b := newPlanner(Environment{Language: language, State: state}).newBlock(nil)
	s := b.tableSource(f.table, "")
	c := &conditionCopy{state: state, row: s.slots, others: make([]value.Value, len(f.others))}
	b.standIns = map[ast.Expr]term{}
	for _, l := range f.columns {
		b.standIns[l.tree] = b.use(s.columns[l.column.position])
	}
	for i, l := range f.others {
		e := expr.Slot(&c.others[i], l.Type)
		e.Rank, e.Bits = l.Rank, l.Bits
		b.standIns[l.tree] = term{Expr: e, varies: true}
	}
	all, err := b.bindCondition(&ast.Logic{Terms: f.trees}, "WHERE")
	c.test = all.Eval
	return c, b.firstError(err)
}

// maxVerdicts bounds what one scan remembers of one condition.
const maxVerdicts = 4096

// A witness remembers how a condition that cannot be frozen judged the rows of a scan. It would
// judge any version with the same values alike, since a subquery's own reads are recorded apart.
type witness struct {
	columns  []*column
	verdicts map[testimony]bool // nil until a scan begins
}

// A testimony is a row's values in the columns of a witness.
type testimony [3]value.Value

// listen returns the condition, such that its verdicts are remembered.
func (w *witness) listen(condition expr.Eval) expr.Eval {
	return func() (value.Value, error) {
		v, err := condition()
		if w.verdicts != nil {
			var said testimony
			for i, c := range w.columns {
				said[i] = c.slot().Clone()
			}
			if held, known := w.verdicts[said]; known || len(w.verdicts) < maxVerdicts {
				w.verdicts[said] = held || err != nil || v.IsTrue()
			}
		}
		return v, err
	}
}

// narrow makes a reading's filters fail for the values that the condition refuses in their scan.
func (w *witness) narrow(r *isolation.Reading, t *catalog.Table) {
	freeze, held := r.Freeze, r.Held
	r.Held = func() int {
		if held == nil {
			return len(w.verdicts)
		}
		return len(w.verdicts) + held()
	}
	r.Freeze = func() (_ isolation.Filter, err error) {
		verdicts, rest := map[testimony]bool{}, isolation.Filter(func(string) (bool, error) { return true, nil })
		if w.verdicts = verdicts; freeze != nil {
			rest, err = freeze()
		}
		return func(row string) (bool, error) {
			var said testimony
			values := make([]value.Value, len(t.Columns))
			t.Decode(row, values, t.Fields)
			for i, c := range w.columns {
				said[i] = values[c.position]
			}
			if held, known := verdicts[said]; known && !held {
				return false, nil
			}
			return rest(row)
		}, err
	}
}

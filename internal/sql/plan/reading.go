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

// A wording is a condition as it was written, so that it can be bound again apart from its plan.
type wording struct {
	tree   ast.Expr
	leaves []leaf
}

// A leaf is a part of a condition that takes its value from a row, a parameter or the session.
type leaf struct {
	tree ast.Expr
	term
}

func (p *planner) noteLeaf(e ast.Expr, t term) {
	switch e.(type) {
	case *ast.Param, *ast.Column, *ast.Variable:
	case *ast.Call:
		if len(t.refs) > 0 {
			return
		}
	default:
		return
	}
	p.leaves = append(p.leaves, leaf{e, t})
}

// bindWorded binds a condition and, if transactions are observed, keeps its wording. One with a
// subquery or a volatile call has none, since it cannot be evaluated again.
func (b *block) bindWorded(e ast.Expr) (term, error) {
	leaves, blocks := len(b.leaves), b.blocks
	t, err := b.bindCondition(e, "WHERE")
	if b.State.Apart != nil && b.blocks == blocks && !t.Volatile && !t.aggregated {
		t.wording = &wording{e, slices.Clip(b.leaves[leaves:])}
	}
	return t, err
}

func (s *source) owns(l leaf) bool { return l.column != nil && l.column.source == s }

// canFreeze is false for a condition that reaches the source's row through an alias.
func (s *source) canFreeze(t term) bool {
	return t.wording != nil && !slices.ContainsFunc(t.wording.leaves, func(l leaf) bool {
		return !s.owns(l) && slices.ContainsFunc(l.refs, func(c *column) bool { return c.source == s })
	})
}

// reading describes a scan along a path for the detector, or returns nil if there is none.
func (b *block) reading(s *source, p path, conditions []term) *isolation.Reading {
	if b.State.Apart == nil {
		return nil
	}
	r := &isolation.Reading{Writes: s.request.Intent >= isolation.Update, SkipLocked: s.request.SkipLocked}
	for _, m := range b.marks {
		if m.Row == &s.row {
			r.Locks, r.Writes, r.SkipLocked = true, m.ToWrite, m.SkipLocked
		}
	}
	f, tests := &freezer{table: s.table, state: b.State}, make([]int, len(s.columns))
	for _, t := range conditions {
		if !s.canFreeze(t) {
			continue
		}
		settled := len(p.limits) > 0 && p.index.Parts[0].Prefix == 0 && t.settled == s.columns[p.index.Parts[0].Column]
		if !settled {
			f.trees = append(f.trees, t.wording.tree)
		}
		for _, l := range t.wording.leaves {
			if s.owns(l) {
				tests[l.column.position]++
				f.columns = append(f.columns, l)
			} else if !settled {
				f.others = append(f.others, l)
			}
		}
	}
	for i, c := range s.columns {
		if c.uses > tests[i] {
			r.Used |= isolation.Field(c.Source.Field)
		} else if tests[i] > 0 {
			r.Tested |= isolation.Field(c.Source.Field)
		}
	}
	if f.trees != nil {
		f.copy = sync.OnceValues(f.bind)
		if r.Freeze = f.freeze; !slices.ContainsFunc(f.others, func(l leaf) bool { return l.varies }) {
			r.Freeze = expr.Once(b.State, f.freeze)
		}
	}
	return r
}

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

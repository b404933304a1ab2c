package plan

import (
	"slices"
	"strconv"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func renamed(columns []expr.Column, names []string, kind, alias string) ([]expr.Column, error) {
	if len(names) > len(columns) {
		return nil, sqlerr.TooManyNames.New(kind, alias, len(columns), len(names))
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].Name = name
	}
	return columns, nil
}

func (b *block) bindDerived(d *ast.Derived) (*join, error) {
	var outer *block
	if d.Lateral {
		outer, b.scope, b.clause = b, b.preceding, "FROM"
	} else if b.Standard {
		outer = b.outer
	}
	refs := len(b.refs)
	inner, err := b.bindQuery(withLock(d.Query, b.rowLock(d.Alias)), outer)
	if err != nil {
		return nil, err
	}
	inner.settleTypes()
	columns, err := renamed(inner.columns, d.Columns, "table", d.Alias)
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		if !b.Standard && slices.ContainsFunc(columns[:i], func(other expr.Column) bool { return catalog.SameName(other.Name, c.Name) }) {
			return nil, sqlerr.DuplicateColumn.New(c.Name)
		}
	}
	s := b.newSource(d.Alias, columns, inner.place()[:len(columns)])
	inner.derives(&[]*source{s})
	if s.needs = (term{refs: b.refs[refs:]}).sources(); !d.Lateral {
		b.outerRefs += inner.outerRefs
	}
	switch {
	case b.LateLocks && inner.transparent():
		s.inner = inner
	case inner.outerRefs > 0:
		s.rows = inner.finish().source
	default:
		s.rows, s.fixed = exec.Replay(b.State, expr.Once(b.State, exec.Collect(b.State, inner.finish().source, s.slots)), s.slots), true
	}
	return b.addSource(s)
}

// transparent reports whether a condition on the block's result may as well be tested on its tables' rows.
func (s *selection) transparent() bool {
	return len(s.from.units) == 1 && s.from.units[0].source != nil && s.from.units[0].source.rows == nil &&
		s.from.units[0].source.plan == nil && !s.reshaped() && !s.grouped() && !s.text.Select.Distinct && s.window == nil && s.volatile == 0
}

// planInner plans a transparent derived table with the conditions on it inside, so that it searches
// an index, and neither reads nor locks the rows that they rule out.
func (s *source) planInner(conditions []term, available sourceSet) exec.Source {
	inner := s.inner
	pushed, rest := partition(conditions, func(t term) bool { return !t.Volatile || t.handed })
	if test := allOf(pushed); test != nil {
		outputs := exprsOf(inner.outputs[:len(s.slots)])
		inner.from.conditions = append(inner.from.conditions, term{
			handed:   true,
			restated: s.restate(pushed),
			limit:    limitOf(pushed).within(s, available),
			// Being volatile, it comes after the block's own conditions, which may guard the outputs.
			Expr: expr.Expr{Volatile: true, Eval: func() (value.Value, error) {
				if err := expr.EvalAll(outputs, s.slots); err != nil {
					return value.Null, err
				}
				return test()
			}},
		})
	}
	return filtered(inner.finish().source, rest)
}

// within restates a restriction for the columns that a derived table's are copies of.
func (r *restriction) within(s *source, available sourceSet) *restriction {
	if r == nil {
		return nil
	}
	inner := *r
	if c := r.column; c != nil {
		if c.source != s || r.needs&^available != 0 || s.inner.outputs[c.position].column == nil {
			return nil
		}
		inner.column, inner.needs = s.inner.outputs[c.position].column, 0
	}
	inner.terms = make([]*restriction, len(r.terms))
	for i, t := range r.terms {
		inner.terms[i] = t.within(s, available)
	}
	return &inner
}

// unify converts expressions, in place, to their common type.
func (p *planner) unify(exprs []expr.Expr, construct string) value.Type {
	p.State.Construct = construct
	t := p.Language.Common(exprs...)
	for i, e := range exprs {
		exprs[i] = p.Language.Convert(e, t)
	}
	return t
}

func (p *planner) values(rows [][]ast.Expr, outer *block) (*relation, error) {
	b, width := p.newBlock(outer), len(rows[0])
	b.clause = "VALUES"
	lists := make([][]expr.Expr, len(rows))
	for i, row := range rows {
		if len(row) != width {
			return nil, sqlerr.UnevenValues
		}
		terms, err := b.bindAll(row)
		if err != nil {
			return nil, err
		}
		lists[i] = exprsOf(terms)
	}
	r := &relation{row: make([]value.Value, width), exprs: lists[0], correlated: b.outerRefs > 0}
	column := make([]expr.Expr, len(lists))
	for j := range width {
		for i, list := range lists {
			column[i] = list[j]
		}
		r.columns = append(r.columns, expr.Column{Name: "column" + strconv.Itoa(j+1), Type: p.unify(column, "VALUES")})
		for i, list := range lists {
			list[j] = column[i]
		}
	}
	r.source = exec.Values(lists, r.row)
	return r, nil
}

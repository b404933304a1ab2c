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

// A commonTable is an entry of WITH. It is computed once, when it is first read.
type commonTable struct {
	name    string
	columns []expr.Column // nil for a change without RETURNING
	rows    func() ([][]value.Value, error)
}

// with binds the entries of a WITH, which stay in scope until leave is called.
func (p *planner) with(entries []ast.CommonTable, outer *block) (leave func(), err error) {
	before, top := len(p.common), p.blocks == 0 && p.withs == 0
	p.withs += len(entries)
	for _, entry := range entries {
		if slices.ContainsFunc(p.common[before:], func(c *commonTable) bool { return c.name == entry.Name }) {
			return nil, sqlerr.CommonTableTwice.New(entry.Name)
		}
		var r *relation
		q, isQuery := entry.Body.(*ast.Query)
		switch {
		case isQuery:
			r, err = p.query(q, outer)
		case top:
			r, err = p.change(entry.Body, new(exec.Changes))
		default:
			err = sqlerr.NestedChange
		}
		if err != nil {
			return nil, err
		}
		if r.correlated {
			return nil, sqlerr.NotSupported.New("a WITH query that refers to an outer query")
		}
		c := &commonTable{name: entry.Name, rows: expr.Once(p.State, exec.Collect(r.source, r.row))}
		if c.columns, err = renamed(r.columns, entry.Columns, "WITH query", entry.Name); err != nil {
			return nil, err
		}
		if p.common = append(p.common, c); !isQuery {
			p.changing = append(p.changing, c)
		}
	}
	return func() { p.common = p.common[:before] }, nil
}

// completing follows a statement with those of its WITH's changes that it has not read, last first.
func completing(run exec.Step, changing []*commonTable) exec.Step {
	return func() error {
		err := run()
		for i := len(changing) - 1; err == nil && i >= 0; i-- {
			_, err = changing[i].rows()
		}
		return err
	}
}

func (p *planner) commonTable(name catalog.Name) *commonTable {
	for _, c := range slices.Backward(p.common) {
		if name == (catalog.Name{Table: c.name}) {
			return c
		}
	}
	return nil
}

func (b *block) bindCommon(c *commonTable, alias string) (*join, error) {
	if c.columns == nil {
		return nil, sqlerr.NoReturning.New(c.name)
	}
	for _, l := range b.rowLocks {
		if slices.Contains(l.Of, alias) {
			return nil, sqlerr.LockOnCommonTable.New(lockClauses[l.Strength])
		}
	}
	s := b.newSource(alias, c.columns, make([]value.Value, len(c.columns)))
	s.rows = exec.Replay(b.State, c.rows, s.slots)
	return b.addSource(s)
}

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
	if b.Standard {
		outer = b.outer
	}
	r, err := b.query(withLock(d.Query, b.rowLock(d.Alias)), outer)
	if err != nil {
		return nil, err
	}
	columns, err := renamed(r.columns, d.Columns, "table", d.Alias)
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		if !b.Standard && slices.ContainsFunc(columns[:i], func(other expr.Column) bool { return catalog.SameName(other.Name, c.Name) }) {
			return nil, sqlerr.DuplicateColumn.New(c.Name)
		}
	}
	s := b.newSource(d.Alias, columns, r.row)
	switch {
	case r.correlated:
		b.outerRefs++
		s.rows = r.source
	case b.LateLocks && b.outer == nil && b.only == d: // it is read once, and locks no more rows than are wanted
		s.rows = r.source
	default:
		s.rows = exec.Replay(b.State, expr.Once(b.State, exec.Collect(r.source, r.row)), r.row)
	}
	return b.addSource(s)
}

func (b *block) bindSeries(series *ast.Series) (*join, error) {
	step := series.Step
	if step == nil {
		step = &ast.Literal{Value: value.Int(1)}
	}
	b.scope, b.clause = scope{}, "functions in FROM"
	terms, err := b.bindAll([]ast.Expr{series.Start, series.Stop, step})
	if err != nil {
		return nil, err
	}
	bounds := exprsOf(terms)
	t := b.unify(bounds)
	if t.Kind != value.KindInt {
		return nil, sqlerr.NotSupported.New("a series of anything but integers")
	}
	s := b.newSource(series.Alias, []expr.Column{{Name: series.Column, Type: t, NotNull: true}}, make([]value.Value, 1))
	s.rows = exec.Series(b.State, bounds, &s.slots[0])
	return b.addSource(s)
}

// unify converts expressions, in place, to their common type.
func (p *planner) unify(exprs []expr.Expr) value.Type {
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
		r.columns = append(r.columns, expr.Column{Name: "column" + strconv.Itoa(j+1), Type: p.unify(column)})
		for i, list := range lists {
			list[j] = column[i]
		}
	}
	r.source = exec.Values(lists, r.row)
	return r, nil
}

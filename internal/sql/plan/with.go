package plan

import (
	"slices"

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
	s.rows, s.fixed = exec.Replay(b.State, c.rows, s.slots), true
	return b.addSource(s)
}

package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A commonTable is an entry of WITH. Unless it varies, it is computed once, when it is first read.
type commonTable struct {
	name    string
	columns []expr.Column // nil for a change without RETURNING
	read    func(slots []value.Value) exec.Source
	rows    func() ([][]value.Value, error) // unless it is recursive
	// One that varies does so for all the blocks within outer.
	outer  *block
	varies bool
	// working is set for the rows of a recursion's previous round.
	working bool
	readers []*source
}

// with binds the entries of a WITH, which stay in scope until leave is called.
func (p *planner) with(entries []ast.CommonTable, outer *block) (leave func(), err error) {
	before, top := len(p.common), p.blocks == 0 && p.withs == 0
	p.withs += len(entries)
	for _, entry := range entries {
		if slices.ContainsFunc(p.common[before:], func(c *commonTable) bool { return sameName(c.name, entry.Name, p.strict()) }) {
			return nil, sqlerr.CommonTableTwice.New(entry.Name)
		}
		var c *commonTable
		if entry.Recursive && readsTable(entry.Body, entry.Name, p.strict()) {
			c, err = p.recursive(entry, outer)
		} else {
			c, err = p.plainEntry(entry, outer, top)
		}
		if err != nil {
			return nil, err
		}
		p.common = append(p.common, c)
	}
	return func() { p.common = p.common[:before] }, nil
}

func (p *planner) plainEntry(entry ast.CommonTable, outer *block, top bool) (c *commonTable, err error) {
	var r *relation
	c = &commonTable{name: entry.Name, outer: outer}
	q, isQuery := entry.Body.(*ast.Query)
	switch {
	case isQuery:
		r, err = p.queryFor(q, outer, &c.readers)
	case top:
		r, err = p.change(entry.Body, new(exec.Changes))
	default:
		err = sqlerr.NestedChange
	}
	if err != nil {
		return nil, err
	}
	if c.rows, c.varies = exec.Collect(p.State, r.source, r.row), r.correlated; !c.varies {
		c.rows = expr.Once(p.State, c.rows)
	}
	if !isQuery {
		p.changing = append(p.changing, c)
	}
	c.read = func(slots []value.Value) exec.Source { return exec.Replay(p.State, c.rows, slots) }
	c.columns, err = p.renamedCommon(r.columns, entry)
	return c, err
}

func (p *planner) renamedCommon(columns []expr.Column, entry ast.CommonTable) ([]expr.Column, error) {
	if !p.strict() && entry.Columns != nil && len(entry.Columns) != len(columns) {
		return nil, sqlerr.CommonTableWidth
	}
	return renamed(columns, entry.Columns, "WITH query", entry.Name)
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

func (b *block) bindCommon(c *commonTable, alias string, names []string) (*join, error) {
	if c.columns == nil {
		return nil, sqlerr.NoReturning.New(c.name)
	}
	for _, l := range b.rowLocks {
		if slices.Contains(l.Of, alias) {
			return nil, sqlerr.LockOnCommonTable.New(lockClauses[l.Strength])
		}
	}
	s := b.newSource(alias, c.columns, make([]value.Value, len(c.columns)))
	s.rows, s.fixed, s.leads, c.readers = c.read(s.slots), !c.varies, c.working, append(c.readers, s)
	if c.working && b.outer != nil && b.outer != c.outer && b.Standard {
		return nil, sqlerr.RecursionRestricted.New(c.name)
	}
	for inner := b; c.varies && inner != nil && inner != c.outer; inner = inner.outer {
		inner.outerRefs++
	}
	if err := s.rename(names); err != nil {
		return nil, err
	}
	return b.addSource(s)
}

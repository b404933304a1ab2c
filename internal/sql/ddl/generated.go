package ddl

import (
	"slices"
	"strconv"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// hiddenColumn adds a column that holds an expression for an index.
func (e *editor) hiddenColumn(text string) (*catalog.Column, error) {
	if len(e.t.Columns) == maxColumns {
		return nil, sqlerr.TooManyColumns
	}
	c := &catalog.Column{Name: "\x00" + strconv.Itoa(e.t.Fields), Hidden: true, Generated: text, Field: e.t.Fields}
	for e.t.Column(c.Name) >= 0 {
		c.Name += "\x00"
	}
	e.t.Fields, e.t.Columns = e.t.Fields+1, append(e.t.Columns, c)
	return c, nil
}

// withExpressions returns a new index with a hidden column's name for each expression.
func (e *editor) withExpressions(a *ast.AddIndex) (_ *ast.AddIndex, err error) {
	added := *a
	if added.Parts = slices.Clone(a.Parts); a.Where != "" {
		if _, err := e.compileImmutable(e.definition(), a.Where, "index predicate"); err != nil {
			return nil, err
		}
		if a.Unique {
			added.Parts = append(added.Parts, ast.KeyPart{Expr: "1"})
		}
	}
	for i, p := range added.Parts {
		if p.Expr != "" {
			column, err := e.hiddenColumn(p.Expr)
			if err != nil {
				return nil, err
			}
			added.Parts[i].Column = column.Name
		}
	}
	return &added, nil
}

func hasExpressions(change ast.Change) bool {
	a, ok := change.(*ast.AddIndex)
	return ok && (a.Unique && a.Where != "" || slices.ContainsFunc(a.Parts, func(p ast.KeyPart) bool { return p.Expr != "" }))
}

func (e *editor) compileImmutable(definition plan.Definition, text, clause string) (expr.Expr, error) {
	compiled, _, err := definition.Compile(text, clause)
	if err == nil && compiled.Volatile {
		err = sqlerr.NotImmutable.New(clause)
	}
	return compiled, err
}

func (e *editor) reads(text, column string) bool {
	if text == "" {
		return false
	}
	_, read, _ := e.definition().Compile(text, "")
	return slices.Contains(read, column)
}

// involves reports whether a key has a column among its parts, or reads it.
func (e *editor) involves(k *key, column *catalog.Column) bool {
	return e.reads(k.Where, column.Name) ||
		slices.ContainsFunc(k.columns, func(c *catalog.Column) bool { return c == column || c.Indexed() && e.reads(c.Generated, column.Name) })
}

// settleGenerated checks the generated columns, and drops the hidden ones that have lost their index.
func (e *editor) settleGenerated() error {
	without(&e.t.Columns, func(c *catalog.Column) bool {
		return c.Indexed() && !slices.ContainsFunc(e.keys, func(k *key) bool { return slices.Contains(k.columns, c) })
	})
	for i, c := range e.t.Columns {
		if c.Generated == "" {
			continue
		}
		compiled, err := e.compileImmutable(e.definition(), c.Generated, choose(c.Hidden, "index expression", "generation expression"))
		if err != nil {
			return err
		}
		if c.Hidden {
			c.Type = compiled.Type
			continue
		}
		_, read, _ := e.definition().Compile(c.Generated, "")
		for _, name := range read {
			if at := e.t.Column(name); e.t.Columns[at].Generated != "" && (at >= i || e.t.ExactNames) || e.t.Columns[at].AutoIncrement && !e.rowIDs {
				return sqlerr.GeneratedFrom.New(name, c.Name)
			}
		}
		if old := e.origin[c]; old == nil || old.Generated != c.Generated && e.targets != nil && !e.standard {
			e.rewrite = true
		}
	}
	return nil
}

// fillHidden computes new hidden columns. It updates the rows, since a rewrite would hide them from older snapshots.
func (e *editor) fillHidden() error {
	if e.rewrite || !slices.ContainsFunc(e.t.Columns, func(c *catalog.Column) bool { return c.Indexed() && e.origin[c] == nil }) {
		return nil
	}
	row, err := e.definition().RowBuilder()
	if err != nil {
		return err
	}
	var changed []mvcc.Entry
	err = e.eachRow(e.t, func(key string, values []value.Value) error {
		copy(row.Values, values)
		err := row.Generate()
		if !slices.Equal(row.Values, values) {
			changed = append(changed, e.t.Entry(e.t.Indexes[0], row.Values, key, nil).Entry)
		}
		return err
	})
	rows := e.t.Indexes[0].Data
	for i := 0; err == nil && i < len(changed); i++ {
		rows.Latched(changed[i].Key, func() { err = e.txn.Put(rows, changed[i].Key, changed[i].Value) })
	}
	return err
}

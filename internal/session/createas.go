package session

import (
	"cmp"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// createAs makes a table for a query's result, and then inserts that.
func (s *Session) createAs(st *Statement, t *ast.CreateTableAs, params []value.Value) (Result, error) {
	if len(params) > 0 {
		return Result{}, sqlerr.NotSupported.New("parameters in CREATE TABLE … AS")
	}
	step := func(tree ast.Statement) (Result, error) {
		r, err := s.control.dispatch(&Statement{tree: tree, database: st.database, Tag: "CREATE TABLE AS"}, nil, discard{})
		r.Tag = st.Tag
		return r, err
	}
	described, err := plan.Build(s.environment(&opener{Session: s, statement: st, describing: true}), t.Query, nil)
	if err != nil {
		return Result{}, err
	}
	var columns []catalog.Column
	for _, c := range described.Columns {
		column := catalog.Column{Name: c.Name, Type: c.Type, NotNull: c.NotNull}
		if c.Source != nil {
			column.Default, column.Declared = c.Source.Default, c.Source.Declared
		}
		columns = append(columns, column)
	}
	create, filled, err := t.Define(columns)
	if err != nil {
		return Result{}, err
	}
	if existing, _ := (host{s}).Table(create.Name); existing != nil && create.Temporary && !existing.Temporary {
		return Result{}, sqlerr.NotSupported.New("CREATE TABLE … AS for a temporary table that hides another")
	}
	before, _ := host{s}.Table(create.Name)
	r, err := step(create)
	after, _ := host{s}.Table(create.Name)
	if r.Tree = create; err != nil || t.NoData || after == nil || before != nil && before.Number() == after.Number() {
		return r, err
	}
	insert := &ast.Insert{Table: after.Name, Query: t.Query}
	for _, name := range filled {
		insert.Columns = append(insert.Columns, &ast.Column{Name: name})
	}
	switch r, err = step(insert); {
	case err != nil && !s.traits.ErrorsAbort:
		_, undone := step(&ast.DropTables{Names: []catalog.Name{after.Name}, Temporary: create.Temporary})
		err = cmp.Or(undone, err)
	case !s.traits.TransactionalSchema && !create.Temporary:
		err = s.commitImplicitly()
	}
	return r, err
}

package session

import (
	"cmp"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// createAs makes a table for a query's result and fills it. One commit publishes both.
func (s *Session) createAs(st *Statement, t *ast.CreateTableAs, params []value.Value) (Result, error) {
	if len(params) > 0 {
		return Result{}, sqlerr.NotSupported.New("parameters in CREATE TABLE … AS")
	}
	columns, err := s.columnsFor(st, t.Query)
	if err != nil {
		return Result{}, err
	}
	create, filled, err := t.Define(columns)
	if err != nil {
		return Result{}, err
	}
	if existing, _ := (host{s}).Table(create.Name); existing != nil && create.Temporary != existing.Temporary {
		return Result{}, sqlerr.NotSupported.New("CREATE TABLE … AS where a temporary table would hide another")
	}
	insert := &ast.Insert{Query: t.Query}
	for _, name := range filled {
		insert.Columns = append(insert.Columns, &ast.Column{Name: name})
	}
	if t.NoData {
		insert = nil
	}
	if s.traits.TransactionalSchema || create.Temporary {
		return s.createAndFill(st, create, insert)
	}
	// Where schema changes commit by themselves, this one gets a transaction of its own.
	if err := s.commitImplicitly(); err != nil {
		return Result{}, err
	}
	if s.current.ReadOnly {
		return Result{}, sqlerr.ReadOnlyTxn
	}
	r, err := s.createAndFill(st, create, insert)
	if err != nil {
		s.rollback()
		return r, err
	}
	return r, s.commitImplicitly()
}

// columnsFor returns the columns of a table that can hold a query's result.
func (s *Session) columnsFor(st *Statement, q *ast.Query) (columns []catalog.Column, _ error) {
	described, err := plan.Build(s.environment(&opener{Session: s, statement: st, describing: true}), q, nil)
	if err != nil {
		return nil, err
	}
	for _, c := range described.Columns {
		column := catalog.Column{Name: c.Name, Type: c.Type, NotNull: c.NotNull}
		if c.Source != nil {
			column.Default, column.Declared = c.Source.Default, c.Source.Declared
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// createAndFill runs insert, unless that is nil or IF NOT EXISTS has found a table.
func (s *Session) createAndFill(st *Statement, create *ast.CreateTable, insert *ast.Insert) (Result, error) {
	step := func(tree ast.Statement) (Result, error) {
		r, err := s.control.dispatch(&Statement{tree: tree, database: st.database, Tag: "CREATE TABLE AS", staged: !create.Temporary}, nil, discard{})
		r.Tag = st.Tag
		return r, err
	}
	before, _ := host{s}.Table(create.Name)
	r, err := step(create)
	after, _ := host{s}.Table(create.Name)
	if r.Tree = create; err != nil || insert == nil || after == nil {
		return r, err
	}
	// Another session may have committed the table while this one waited for the name.
	for _, other := range []*catalog.Table{before, s.instance.keeper.Latest().Table(after.Name)} {
		if other != nil && other.Number() == after.Number() {
			return r, nil
		}
	}
	insert.Table = after.Name
	if r, err = step(insert); err != nil && !s.traits.ErrorsAbort && (s.traits.TransactionalSchema || create.Temporary) {
		// The transaction goes on, so no rollback will take the table away.
		_, undone := step(&ast.DropTables{Names: []catalog.Name{after.Name}, Temporary: create.Temporary})
		err = cmp.Or(undone, err)
	}
	return r, err
}

package session

import (
	"errors"
	"slices"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func (s lenient) dispatch(st *Statement, params []value.Value, sink Sink) (r Result, err error) {
	switch t := st.tree.(type) {
	case *ast.Begin:
		err = s.beginExplicit(t)
	case *ast.End:
		err = s.endExplicit(t)
	case *ast.Savepoint:
		err = s.savepoint(t)
	case *ast.XA:
		err = s.xa(t)
	case *ast.LockTables:
		err = s.lockTables(t)
	case *ast.Use:
		err = s.Use(t.Database)
	case *ast.Deallocate:
		err = s.deallocate(t.Name)
	case *ast.CreateTableAs:
		return s.createAs(st, t, params)
	case ast.Definition:
		err = s.define(st, t)
	case *ast.Accounts, *ast.Grant, *ast.Nothing:
		err = s.administer(st)
	case *ast.Report:
		if t.Commits {
			err = s.commitImplicitly()
		}
		if err == nil {
			return s.runPlan(st, params, sink)
		}
	case *ast.WithSettings:
		return s.withSettings(st, t, params, sink)
	case *ast.SelectInto:
		return s.selectInto(st, t, params)
	case *ast.Set, *ast.Kill, *ast.Prepare, *ast.Execute:
		return s.withOperands(st, params, sink)
	default:
		return s.runPlan(st, params, sink)
	}
	return Result{Tree: st.tree}, err
}

// withOperands runs a statement that has expressions to evaluate first.
func (s *Session) withOperands(st *Statement, params []value.Value, sink Sink) (Result, error) {
	var operands []ast.Expr
	switch t := st.tree.(type) {
	case *ast.Set:
		for _, a := range t.Assignments {
			operands = append(operands, a.Value)
		}
	case *ast.Kill:
		operands = []ast.Expr{t.ID}
	case *ast.Prepare:
		operands = []ast.Expr{t.Text}
	case *ast.Execute:
		operands = slices.Clone(t.Args)
	}
	for i, e := range operands {
		if e == nil {
			operands[i] = &ast.Literal{}
		}
	}
	evaluation := &Statement{tree: &ast.Do{Exprs: operands, Operands: true}, database: st.database}
	_, err := s.runPlan(evaluation, params, nil)
	if err != nil {
		return Result{}, err
	}
	values := evaluation.plan.Row
	switch t := st.tree.(type) {
	case *ast.Set:
		err = s.set(t, values, evaluation.plan.Types)
	case *ast.Kill:
		err = s.kill(t, values[0])
	case *ast.Prepare:
		err = s.prepareNamed(t.Name, values[0])
	case *ast.Execute:
		return s.executeNamed(t.Name, values, sink)
	}
	return Result{Tree: st.tree}, err
}

// A rowCatcher is the sink of SELECT … INTO.
type rowCatcher struct {
	columns []expr.Column
	row     []value.Value
	want    int
}

func (c *rowCatcher) Columns(columns []expr.Column) error {
	if c.columns = columns; len(columns) != c.want {
		return sqlerr.SetColumns
	}
	return nil
}

func (c *rowCatcher) Row(row []value.Value) error {
	if c.row != nil {
		return sqlerr.IntoRows
	}
	c.row = slices.Clone(row)
	return nil
}

func (s *Session) selectInto(st *Statement, t *ast.SelectInto, params []value.Value) (Result, error) {
	caught, r := &rowCatcher{want: len(t.Variables)}, Result{Tree: t}
	_, err := s.runPlan(st, params, caught)
	if caught.row == nil && err == nil {
		s.state.Record(expr.Caution, sqlerr.IntoNoRow)
	}
	for i, v := range caught.row {
		s.info.UserVariables[t.Variables[i]] = dialect.UserVariable{Value: v, Type: caught.columns[i].Type}
		r.Affected, r.Found = 1, 1
	}
	return r, err
}

func (s *Session) environment(tables plan.Tables) plan.Environment {
	return plan.Environment{Tables: tables, Language: s.front, State: &s.state, Traced: s.tracesReads()}
}

// tracesReads reports whether the plain reads of the next statement may leave locks or marks.
func (s *Session) tracesReads() bool {
	return s.current.Level == isolation.Serializable && !s.front.Traits().DatabaseLocks
}

// runPlan runs a statement of the executor's, within the open transaction or one of its own.
func (s *Session) runPlan(st *Statement, params []value.Value, sink Sink) (Result, error) {
	if err := s.ready(st, params); err != nil {
		return Result{}, s.endStatement(err, errors.Is(err, sqlerr.Deadlock))
	}
	p, usesTables := st.plan, len(st.uses) > 0
	if usesTables {
		s.state.DropInherited()
		s.engage().StartStatement()
	}
	s.state.Txn, s.info.InsertIDSet = s.txn, false
	r, err := s.execute(st, params, sink)
	if err = s.endStatement(err, usesTables && s.txn.EndStatement(err)); err != nil {
		return Result{}, err
	}
	switch r.Changes = p.Changes; {
	case r.Generated != 0:
		s.info.LastInsertID, r.InsertID = r.Generated, r.Generated
	case r.HasRows:
		s.info.FoundRows = p.Emitted
	case s.info.InsertIDSet:
		r.InsertID = s.info.LastInsertID
	default:
		r.InsertID = r.LastKey
	}
	return r, nil
}

// execute runs a plan that is ready.
func (s *Session) execute(st *Statement, params []value.Value, sink Sink) (r Result, err error) {
	if err := s.beforePlan(st); err != nil {
		return r, err
	}
	p := st.plan
	s.state.Strict = p.Strict && s.state.StrictWrites
	if r = (Result{Tree: st.tree, Tag: st.Tag, HasRows: p.Columns != nil}); r.HasRows {
		err = sink.Columns(p.Columns)
	}
	if err == nil {
		err = p.Run(params, sink)
	}
	if err != nil {
		s.explain(err)
	}
	return r, err
}

// ready locks a statement's tables and makes sure that it has a plan for them as they now are.
func (s *Session) ready(st *Statement, params []value.Value) (err error) {
	before := s.used.Mark()
	current := func() bool { return st.catalog == s.catalog() && st.epoch == s.epoch }
	if st.plan != nil && current() && !st.plan.Transient && st.plan.Fits(params, s.tracesReads()) {
		for i := 0; err == nil && i < len(st.uses); i++ {
			err = s.admit(st.uses[i])
		}
		// The wait for a table may have been a wait for its definition to change.
		if err == nil && current() {
			return nil
		}
	}
	tables := &opener{Session: s, statement: st, refused: err != nil}
	if err == nil {
		st.catalog, st.epoch, st.uses = s.catalog(), s.epoch, nil
		env := s.environment(tables)
		env.Params = st.Types
		if st.plan, err = plan.Build(env, st.tree, params); err == nil {
			err = st.checkResult()
		}
	}
	if err == nil {
		return nil
	}
	// A statement that got its tables has begun a transaction, even if it then turns out to be wrong.
	if st.plan = nil; tables.refused {
		s.used.ReleaseTo(before)
	} else if len(st.uses) > 0 {
		s.engage()
	}
	return err
}

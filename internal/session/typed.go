package session

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// PrepareTyped is Prepare for a dialect whose parameters have fixed types. Those that are not
// declared, or are named unknown, take the type that they are used as. It is part of the open
// transaction, whose snapshot and table locks it takes. Release must follow.
func (s *Session) PrepareTyped(text string, declared []value.Type) (st *Statement, err error) {
	defer s.conclude(&Result{}, &err)
	if gate := s.instance.Gate; gate != nil {
		gate.Admit(s, Call{Text: text, Preparing: true})
	}
	if err := s.start("PREPARE"); err != nil {
		return nil, err
	}
	s.block.enter()
	return s.block.prepareTyped(text, declared)
}

func (b *block) prepareTyped(text string, declared []value.Type) (*Statement, error) {
	if b.prepared >= maxPrepared {
		return nil, sqlerr.TooManyStatements.New(maxPrepared)
	}
	// Many clients prepare a text anew for each execution. No scanned key starts with a zero byte.
	b.key = append(append(b.key[:0], 0), text...)
	st, err := b.plans.get(b.key), error(nil)
	known := st != nil && st.described == b.catalog() && st.describedAt == b.epoch && slices.Equal(st.declared, declared)
	if !known {
		if st, err = b.parse(text); err != nil {
			return nil, err
		}
	}
	switch {
	case b.failed && !st.Recovers():
		err = sqlerr.TransactionFailed
	case known:
		err = b.retake(st)
	default:
		err = b.describe(st, declared)
	}
	if err != nil {
		return nil, err
	}
	switch st.tree.(type) {
	case *ast.Execute, *ast.Fetch: // their results are described by what their names mean now
	default:
		if !known {
			b.plans.put(b.key, st)
		}
	}
	b.prepared++
	return st, nil
}

// isAnalysed reports whether a statement needs a snapshot to be prepared.
func isAnalysed(tree ast.Statement) bool {
	switch tree.(type) {
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.Explain:
		return true
	}
	return false
}

// retake takes what describing a statement again would.
func (b *block) retake(st *Statement) (err error) {
	if isAnalysed(st.tree) {
		err = b.pin()
	}
	for i := 0; err == nil && i < len(st.uses) && isAnalysed(st.tree); i++ {
		err = b.admit(st.uses[i])
	}
	return err
}

// describe finds the types of a statement's parameters and result.
func (b *block) describe(st *Statement, declared []value.Type) error {
	st.Params = max(st.Params, len(declared))
	st.declared, st.described, st.describedAt = slices.Clone(declared), b.catalog(), b.epoch
	st.Types = slices.Concat(declared, slices.Repeat([]value.Type{b.front.TypeOf(value.Null)}, st.Params-len(declared)))
	tree := st.tree
	if declare, ok := tree.(*ast.Declare); ok {
		tree = declare.Query
	}
	if isAnalysed(tree) {
		if err := b.pin(); err != nil {
			return err
		}
	}
	if execute, ok := st.tree.(*ast.Execute); ok && b.named[execute.Name] != nil {
		st.Columns = b.named[execute.Name].Columns
	} else if fetch, ok := tree.(*ast.Fetch); ok && !fetch.Move && b.cursors[fetch.Name] != nil {
		st.Columns = b.cursors[fetch.Name].columns
	} else if _, reports := tree.(*ast.Report); reports || isAnalysed(tree) {
		env := b.environment(&opener{Session: b.Session, statement: st})
		env.Params = st.Types
		described, err := plan.Build(env, tree, make([]value.Value, st.Params))
		if err != nil {
			return err
		}
		if tree == st.tree {
			st.Columns = described.Columns
		}
	}
	for i, t := range st.Types {
		if t.Name == value.NameUnknown {
			st.Types[i] = value.Type{Kind: value.KindString, Collation: b.instance.Engine.Dialect.Collation()}
		}
	}
	return nil
}

// checkResult refuses a new plan whose rows are not what the client has been told to expect.
func (st *Statement) checkResult() error {
	same := func(a, b expr.Column) bool {
		return a.Name == b.Name && a.Type.Kind == b.Type.Kind && a.Type.Size == b.Type.Size && a.Type.Name == b.Type.Name
	}
	if st.described != nil && st.Columns != nil && !slices.EqualFunc(st.Columns, st.plan.Columns, same) {
		return sqlerr.ResultChanged
	}
	return nil
}

// Named returns the prepared statement of a name, or nil.
func (s *Session) Named(name string) *Statement { return s.named[name] }

// SetNamed gives a prepared statement a name, or with nil frees the name. It releases the one that had it.
func (s *Session) SetNamed(name string, st *Statement) {
	if old := s.named[name]; old != nil {
		delete(s.named, name)
		s.Release(old)
	}
	if st != nil {
		s.named[name] = st
	}
}

func (b *block) prepareAs(t *ast.Prepare) error {
	text, ok := t.Text.(*ast.Literal)
	if !ok {
		return sqlerr.NotSupported.New("PREPARE of an expression")
	}
	st, err := b.prepareTyped(text.Value.String(), t.Types)
	if err != nil {
		return err
	}
	if b.named[t.Name] != nil {
		b.Release(st)
		return sqlerr.StatementExists.New(t.Name)
	}
	b.SetNamed(t.Name, st)
	return nil
}

func (b *block) executeAs(t *ast.Execute, params []value.Value, sink Sink) (Result, error) {
	st := b.named[t.Name]
	switch {
	case st == nil:
		return Result{}, sqlerr.UnknownStatement.New(t.Name, "EXECUTE")
	case len(t.Args) != st.Params:
		return Result{}, sqlerr.ParameterCount.New(t.Name, st.Params, len(t.Args))
	}
	if _, nested := st.tree.(*ast.Execute); nested { // it could be this very statement
		return Result{}, sqlerr.NotSupported.New("EXECUTE of an EXECUTE")
	}
	arguments := &ast.Do{Operands: true}
	for i, e := range t.Args {
		arguments.Exprs = append(arguments.Exprs, &ast.Cast{Operand: e, Type: st.Types[i]})
	}
	evaluation := &Statement{tree: arguments, database: b.info.Database}
	if _, err := b.perform(evaluation, params, nil); err != nil {
		return Result{}, err
	}
	return b.dispatch(st, evaluation.plan.Row, sink)
}

// Package plan binds a statement's names and types, chooses its indexes and join order, and wires
// up the operators that run it.
//
// The choice of index is part of a statement's meaning here, since it decides what is locked. For a
// small table or a locking read it follows the conditions and hints, and looks at the data only to
// give up a search that would fetch much of the table, and to start a join from a small one; where
// rows are locked late it searches whenever it can. A plain read of a large table is planned for time.
package plan

import (
	"fmt"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A Use is a statement's need of a table.
type Use struct {
	Name  catalog.Name
	Alias string
	Needs catalog.Privileges
	// Write is set if rows are changed or locked for a change.
	Write bool
	// Locks is set, with Write, if they are only locked.
	Locks bool
	// Indirect is set if the table is only reached through a foreign key, and Parent if as its parent.
	Indirect, Parent bool
	// InView is set if a view reaches it: with the rights of the definer of Rights, unless that is nil.
	InView bool
	Rights *catalog.View
}

// Tables is where a statement's tables come from.
type Tables interface {
	// Open returns a table, locked against changes to its definition, or a view. It checks that
	// the session may use it. For an Indirect use of a missing table it returns neither.
	Open(Use) (*catalog.Table, *expr.View, error)
	// CheckRead checks that the session may read a column of a table that it has opened to write.
	CheckRead(t *catalog.Table, column string) error
	// Catalog returns the definitions as they are now. Those of open tables stay so.
	Catalog() *catalog.Catalog
	// Hold locks a table for which a running plan has found a use.
	Hold(Use) error
	// Report and Explain return the rows of such statements.
	Report(*ast.Report) (*expr.View, error)
	Explain([]Access) *expr.View
}

// An Environment is the session that a plan is for.
type Environment struct {
	Tables   Tables
	Language expr.Language
	State    *expr.State
	// Params, unless nil, gives the parameters' types in place of their values'. Build replaces
	// each that is named unknown with the type that it is used as.
	Params []value.Type
	// Traced is set if even plain reads may leave locks or marks, so that what they read matters.
	Traced bool
}

// A Plan is a statement that is ready to run, again and again, in one session.
type Plan struct {
	// Columns describes the result, or is nil if the statement has none.
	Columns []expr.Column
	// Row holds each row of the result as it is emitted, and after a DO the values, of these Types.
	Row   []value.Value
	Types []value.Type
	// Emitted and Changes count what the latest execution did.
	Emitted uint64
	Changes exec.Changes
	// Strict is set if the statement writes values, so that its warnings may be errors.
	Strict bool
	// Transient is set if the plan depends on more than the catalog and its parameters' types.
	Transient bool

	params []value.Value
	types  []value.Type
	// declared counts the leading parameters whose types do not depend on their values.
	declared int
	typeOf   func(value.Value) value.Type // unless nil, values of one kind can differ in type
	measured []*source                    // whose sizes have shaped the plan
	traced   *bool                        // unless nil, the Environment's Traced, which has shaped it too
	early    []exec.Step                  // conversions of lifted literals
	out      Receiver
	run      exec.Step
}

// A Receiver takes the rows of a result. Each is valid only during the call.
type Receiver interface{ Row([]value.Value) error }

// A Copier is a Receiver that can carry a COPY.
type Copier interface {
	// CopyIn returns a function for each next row, in the columns' types, and then for io.EOF.
	CopyIn(ast.CopyFormat, []expr.Column) (next func() ([]value.Value, error), err error)
	// CopyOut comes before the rows.
	CopyOut(ast.CopyFormat, []expr.Column) error
}

// Run executes the plan.
func (p *Plan) Run(params []value.Value, out Receiver) error {
	copy(p.params, params)
	defer clear(p.params)
	p.out, p.Emitted, p.Changes = out, 0, exec.Changes{}
	for _, convert := range p.early {
		if err := convert(); err != nil {
			return err
		}
	}
	return p.run()
}

type planner struct {
	Environment
	expr.Traits
	plan *Plan
	// intent is how tables are read where a query block does not say.
	intent isolation.Intent

	blocks   int
	accesses []Access
	opened   []*source
	linked   *catalog.Catalog // for which the writers that links have made hold
	writers  map[writing]*exec.Writer

	// common holds the entries of WITH that are in scope, and changing all those that write.
	common, changing []*commonTable
	withs            int // entries met so far

	// leaves is kept while transactions are observed. standIns replaces them in a frozen copy.
	leaves   []leaf
	standIns map[ast.Expr]term
	// So are these, for settleReadings.
	tallies     []tally
	derivations []derivation

	within   *unfolding        // the innermost view being bound, if any
	views    int               // expanded so far
	viewLock isolation.RowLock // for the next view that is opened
	written  *source           // the target, if it is written through a view
}

func newPlanner(env Environment) *planner {
	env.State.Mistake = nil
	return &planner{Environment: env, Traits: env.Language.Traits(), plan: &Plan{}}
}

// strict reports whether the standard's limits on names and grouping hold.
func (p *planner) strict() bool { return p.Standard && !p.Permissive }

// firstError returns what the Language has found wrong, which came before err, or else err.
func (p *planner) firstError(err error) error {
	if mistake := p.State.Mistake; mistake != nil {
		p.State.Mistake = nil
		return mistake
	}
	return err
}

// Build plans a query, an INSERT, UPDATE or DELETE, a COPY, a DO, an EXPLAIN or a report.
func Build(env Environment, statement ast.Statement, params []value.Value) (*Plan, error) {
	inferring := slices.ContainsFunc(env.Params, isUnknown)
	p := newPlanner(env)
	p.declare(params)
	if err := p.firstError(p.statement(statement)); err != nil {
		return p.plan, err
	}
	if inferring { // the values will come in the types that have now been found
		p.settleParams()
		return Build(env, statement, params)
	}
	p.settleReadings()
	if len(p.changing) > 0 {
		p.plan.run = completing(p.plan.run, p.changing)
	}
	return p.plan, nil
}

func (p *planner) statement(statement ast.Statement) error {
	switch s := statement.(type) {
	case *ast.Query:
		if limit := p.State.SelectLimit; s.Limit == nil && !limit.IsNull() {
			s = new(*s) // sessions share trees
			s.Limit = &ast.Literal{Value: limit}
		}
		return p.result(p.query(s, nil))
	case *ast.SelectInto:
		return p.result(p.query(s.Query, nil))
	case *ast.Insert:
		return p.outcome(p.change(s, &p.plan.Changes))
	case *ast.Update:
		if p.LateLocks {
			return p.outcome(p.change(s, &p.plan.Changes))
		} else if s.Table == nil {
			return p.updateJoined(s)
		}
		return p.update(s)
	case *ast.Delete:
		if p.LateLocks {
			return p.outcome(p.change(s, &p.plan.Changes))
		} else if s.Table == nil {
			return p.deleteJoined(s)
		}
		return p.delete(s)
	case *ast.Load:
		return p.load(s)
	case *ast.Copy:
		if s.Query != nil {
			return p.copyOut(s)
		}
		return p.copyIn(s)
	case *ast.Do:
		return p.do(s)
	case *ast.Explain:
		if err := p.statement(s.Target); err != nil {
			return err
		}
		p.plan.Strict, p.changing = false, nil
		return p.result(p.report(p.Tables.Explain(p.accesses), &ast.Report{}))
	case *ast.Report:
		view, err := p.Tables.Report(s)
		if err != nil {
			return err
		}
		return p.result(p.report(view, s))
	}
	return fmt.Errorf("cannot plan a %T", statement)
}

func (p *planner) result(r *relation, err error) error {
	if err == nil {
		plan := p.plan
		if plan.Columns, plan.Row = r.columns, r.row; r.columns == nil { // a select list can be empty
			plan.Columns = []expr.Column{}
		}
		state, unpin := p.State, func() { clear(plan.Row) }
		plan.run = r.source(func() error {
			if plan.Emitted++; plan.Emitted == 1 && state.Memory.Evicting() {
				state.AtEnd(unpin)
			}
			return plan.out.Row(plan.Row)
		})
	}
	return err
}

// outcome is result for a change, which has one only with RETURNING.
func (p *planner) outcome(r *relation, err error) error {
	if err != nil || r.columns != nil {
		return p.result(r, err)
	}
	p.plan.run = r.source(exec.Nothing)
	return nil
}

func (p *planner) do(s *ast.Do) error {
	if s.Operands {
		p.intent = isolation.Consult
	}
	terms, err := p.newBlock(nil).bindAll(s.Exprs)
	for _, t := range terms {
		p.plan.Types = append(p.plan.Types, t.Type)
	}
	p.plan.Row = make([]value.Value, len(terms))
	p.plan.run = exec.Project(exprsOf(terms), p.plan.Row)(exec.Nothing)
	return err
}

// report plans "SELECT * FROM view" with the report's conditions.
func (p *planner) report(view *expr.View, r *ast.Report) (*relation, error) {
	b := p.newBlock(nil)
	from, err := b.addSource(p.viewSource(view, ""))
	if err != nil {
		return nil, err
	}
	block := &ast.Select{Items: []ast.Item{{Star: &ast.Column{}}}, Where: r.Where}
	if r.Like != nil {
		block.Where = &ast.Like{Operand: &ast.Column{Name: view.Columns[0].Name}, Pattern: r.Like, Escape: '\\'}
	}
	s, err := b.bindSelect(&ast.Query{Select: block, Limit: r.Limit, Offset: r.Offset}, from)
	if err != nil {
		return nil, err
	}
	return s.finish(), nil
}

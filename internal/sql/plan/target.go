package plan

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A target is a table being written: a block whose one source holds the row being built.
type target struct {
	*block
	source *source
}

func (p *planner) newTarget(s *source) *target {
	b := p.newBlock(nil)
	b.scope, s.bit = scope{[]*source{s}, s.columns}, 1
	return &target{b, s}
}

// A Definition compiles the expressions in a table's definition, for a schema change to check and use.
type Definition struct{ target *target }

// NewDefinition returns the compiler for a table.
func NewDefinition(env Environment, t *catalog.Table) Definition {
	p := &planner{Environment: env, plan: &Plan{}}
	return Definition{p.newTarget(tableSource(t, t.Name.Table))}
}

// RowBuilder returns the builder of the table's rows.
func (d Definition) RowBuilder() (*exec.RowBuilder, error) { return d.target.rowBuilder() }

// Compile compiles an expression over the builder's row, and lists the columns that it reads.
func (d Definition) Compile(text, clause string) (e expr.Expr, columns []string, err error) {
	t, err := d.target.bindDefinition(d.target.source, text, clause)
	if err == nil && (d.target.blocks > 1 || d.target.plan.Transient) {
		err = sqlerr.NotInDefinition.New(text, clause)
	}
	for _, c := range t.refs {
		columns = append(columns, c.Name)
	}
	return t.Expr, columns, err
}

// bindDefinition binds an expression from the catalog over a source's row. What it reads is not
// the statement's own doing, so it gets a block apart.
func (p *planner) bindDefinition(s *source, text, clause string) (term, error) {
	e, err := p.Language.ParseExpr(text)
	if err != nil {
		return term{}, err
	}
	b := &block{planner: p, scope: scope{[]*source{s}, s.columns}, clause: clause}
	return b.bind(e)
}

func (t *target) rowBuilder() (*exec.RowBuilder, error) {
	table := t.source.table
	b := &exec.RowBuilder{State: t.State, Table: table, Values: t.source.slots}
	for _, c := range table.Columns {
		b.Stores = append(b.Stores, t.Language.Storer(table, c))
	}
	for _, check := range table.Checks {
		condition, err := t.bindDefinition(t.source, check.Expr, "CHECK")
		if err != nil {
			return nil, err
		}
		b.Checks = append(b.Checks, exec.Check{Name: check.Name, Condition: t.condition(condition).Eval})
	}
	return b, nil
}

// columnDefault returns what a column gets when it is given nothing.
func (p *planner) columnDefault(c *column) (term, error) {
	switch definition := c.Source; {
	case definition.Default != "":
		return p.bindDefinition(c.source, definition.Default, "DEFAULT")
	case !definition.NotNull || definition.AutoIncrement:
		return term{Expr: expr.Constant(value.Null, value.Type{})}, nil
	}
	return term{Expr: expr.Expr{Type: c.Type, Eval: func() (value.Value, error) {
		return c.Type.Zero(), p.State.Warn(sqlerr.NoDefault.New(c.Name))
	}}}, nil
}

func (b *block) defaultOf(e *ast.Default) (term, error) {
	if e.Column == nil {
		return term{}, sqlerr.NotSupported.New("DEFAULT inside an expression")
	}
	c, err := b.mustFind(e.Column, b.clause)
	if err != nil {
		return term{}, err
	}
	if c.source.table == nil {
		return term{}, sqlerr.NoDefault.New(c.Name)
	}
	t, err := b.columnDefault(c)
	if err != nil {
		return term{}, err
	}
	return term{Expr: b.Language.Convert(t.Expr, c.Type), varies: true}, nil
}

func (b *block) proposedValue(e *ast.Proposed) (term, error) {
	c, err := b.mustFind(e.Column, b.clause)
	if err != nil || b.proposed == nil {
		return term{Expr: expr.Constant(value.Null, value.Type{})}, err
	}
	b.refs = append(b.refs, c) // MariaDB wants the right to read the column
	return term{Expr: b.read(b.proposed.columns[c.position]), varies: true}, nil
}

// assign binds a column's new value.
func (t *target) assign(c *column, e ast.Expr) (a exec.Assignment, err error) {
	var v term
	if d, ok := e.(*ast.Default); ok && d.Column == nil {
		v, err = t.columnDefault(c)
	} else {
		v, err = t.bind(e)
	}
	if v.Bits && c.Type.Kind.IsNumber() {
		v.Expr = t.Language.Convert(v.Expr, value.TypeUint)
	}
	return exec.Assignment{Column: c.position, Value: v.Eval}, err
}

// updater binds a SET list, with the ON UPDATE values of the columns that it leaves out.
func (t *target) updater(set []ast.Assignment, clause string) (*exec.Updater, error) {
	builder, err := t.rowBuilder()
	if err != nil {
		return nil, err
	}
	u, assigned := &exec.Updater{RowBuilder: builder}, map[*column]bool{}
	builder.Lenient, t.clause = true, clause
	for _, a := range set {
		c, err := t.mustFind(a.Column, clause)
		if err != nil {
			return nil, err
		}
		assignment, err := t.assign(c, a.Value)
		if err != nil {
			return nil, err
		}
		u.Set, assigned[c] = append(u.Set, assignment), true
	}
	for _, c := range t.source.columns {
		if c.Source.OnUpdate != "" && !assigned[c] {
			v, err := t.bindDefinition(t.source, c.Source.OnUpdate, clause)
			if err != nil {
				return nil, err
			}
			u.OnUpdate = append(u.OnUpdate, exec.Assignment{Column: c.position, Value: v.Eval})
		}
	}
	u.Writer, err = t.writer(t.source.table, true)
	return u, err
}

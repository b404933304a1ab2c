package plan

import (
	"cmp"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A target is a table being written: a block whose first source is that table.
type target struct {
	*block
	source *source
	// built holds the row being built. It is source, unless assignments are all to see the old row.
	built *source
}

func (p *planner) newTarget(s *source) *target {
	b := p.newBlock(nil)
	b.scope, b.added, s.bit = scope{[]*source{s}, s.columns}, 1, 1
	return &target{b, s, s}
}

// A Definition compiles the expressions in a table's definition, for a schema change to check and use.
type Definition struct{ target *target }

// NewDefinition returns the compiler for a table.
func NewDefinition(env Environment, t *catalog.Table) Definition {
	p := newPlanner(env)
	return Definition{p.newTarget(p.tableSource(t, t.Name.Table))}
}

// RowBuilder returns the builder of the table's rows.
func (d Definition) RowBuilder() (*exec.RowBuilder, error) {
	b, err := d.target.rowBuilder()
	return b, d.target.firstError(err)
}

// Row returns the values that its expressions read.
func (d Definition) Row() []value.Value { return d.target.source.slots }

// Compile compiles an expression over the builder's row, and lists the columns that it reads.
func (d Definition) Compile(text, clause string) (e expr.Expr, columns []string, err error) {
	t, err := d.target.bindDefinition(d.target.source, text, clause)
	err = d.target.firstError(err)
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
	if p.written != nil || p.within != nil {
		defer s.wear(s.wear(s.bare()))
	}
	b := &block{planner: p, scope: scope{[]*source{s}, s.columns}, clause: clause}
	return p.worded(e, func() (term, error) { return b.bind(e) })
}

func (t *target) rowBuilder() (*exec.RowBuilder, error) {
	table := t.source.table
	b := &exec.RowBuilder{State: t.State, Table: table, Values: t.built.slots}
	for _, c := range table.Columns {
		store := t.Language.Storer(table, c)
		if c.Indexed() {
			store = func(v value.Value) (value.Value, error) { return v, nil }
		}
		b.Stores = append(b.Stores, store)
	}
	var err error
	if b.Generated, err = t.generators(); err != nil {
		return nil, err
	}
	if t.Permissive {
		b.Describe = func() string { return "" }
	} else if t.Standard {
		b.Describe = t.describe
	}
	for _, check := range table.Checks {
		condition, err := t.bindDefinition(t.built, check.Expr, "CHECK")
		if err != nil {
			return nil, err
		}
		b.Checks = append(b.Checks, exec.Check{Name: check.Name, Condition: t.condition(condition, "CHECK").Eval})
	}
	options, err := t.checkOptions()
	b.Checks = append(b.Checks, options...)
	return b, err
}

// resolver returns what deals with the rows that break a constraint, or nil if they only fail.
func (t *target) resolver(or catalog.Resolution) (*exec.Resolver, error) {
	if !t.RowIDs {
		return nil, nil
	}
	r := &exec.Resolver{Or: or, Defaults: make([]expr.Eval, len(t.source.columns))}
	for i, c := range t.source.columns {
		if c.Source.NotNull && cmp.Or(or, c.Source.OnNull) == catalog.Replace {
			initial, err := t.columnDefault(c)
			if err != nil {
				return nil, err
			}
			r.Defaults[i] = initial.Eval
		}
	}
	return r, nil
}

// describe lists the values of the row being built.
func (t *target) describe() string {
	texts := make([]string, len(shown(t.built.columns)))
	for i, c := range shown(t.built.columns) {
		texts[i] = "null"
		if v, err := t.Language.Cast(t.read(c), value.Type{Kind: value.KindString, Collation: t.textType().Collation, Length: -1}).Eval(); err == nil && !v.IsNull() {
			if texts[i] = v.Str(); c.Type.Name == value.NameBoolean {
				texts[i] = texts[i][:1]
			}
		}
	}
	return strings.Join(texts, ", ")
}

// column returns the table's column that a statement gives a value.
func (t *target) column(name *ast.Column, clause string) (*column, error) {
	c, err := scope{[]*source{t.source}, t.source.columns}.mustFind(name, clause)
	if t.refuseComputed(name); err != nil && t.Standard {
		err = sqlerr.UnknownTargetColumn.New(name.Name, t.source.table.Name.Table)
	}
	return c, err
}

// columnDefault returns what a column gets when it is given nothing.
func (p *planner) columnDefault(c *column) (term, error) {
	switch definition := c.Source; {
	case definition.Identity:
		t, err := p.bindDefinition(c.source, definition.Default, "DEFAULT")
		draw, state := t.Eval, p.State
		t.Eval = func() (value.Value, error) {
			state.DrawsIdentity = true
			defer func() { state.DrawsIdentity = false }()
			return draw()
		}
		return t, err
	case definition.Default != "":
		return p.bindDefinition(c.source, definition.Default, "DEFAULT")
	case !definition.NotNull || definition.AutoIncrement || definition.Generated != "" || p.Standard:
		return term{Expr: expr.Constant(value.Null, value.Type{})}, nil
	}
	return term{Expr: expr.Expr{Type: c.Type, Eval: func() (value.Value, error) {
		if c.Type.Name == value.NameEnum && c.Type.Members != "" {
			return c.Type.Zero(), nil
		}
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
	if isDefault(e) {
		v, err = t.columnDefault(c)
	} else {
		v, err = t.bind(e)
	}
	if err != nil {
		return a, err
	}
	return t.assigned(c, v.Expr), nil
}

func (p *planner) assigned(c *column, e expr.Expr) exec.Assignment {
	if c.Source.Generated != "" {
		return p.givenToGenerated(c, e)
	}
	return exec.Assignment{Column: c.position, Value: p.Language.Assigned(inferred(e, c.Type), c.Source).Eval}
}

func isDefault(e ast.Expr) bool {
	d, ok := e.(*ast.Default)
	return ok && d.Column == nil
}

// updater binds a SET list, with the ON UPDATE values of the columns that it leaves out.
func (t *target) updater(set []ast.Assignment, clause string) (*exec.Updater, error) {
	builder, err := t.rowBuilder()
	if err != nil {
		return nil, err
	}
	u, assigned := &exec.Updater{RowBuilder: builder}, map[*column]bool{}
	if builder.Lenient, t.clause = !t.Standard, clause; t.built != t.source {
		u.Old = t.source.slots
	}
	for _, a := range set {
		c, err := t.column(a.Column, clause)
		switch {
		case err != nil:
			return nil, err
		case t.strict() && assigned[c]:
			return nil, sqlerr.AssignedTwice.New(c.Name)
		case c.Source.Always && !isDefault(a.Value):
			return nil, sqlerr.UpdateGenerated.New(c.Name)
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
	if err := t.readsForChecks(u); err != nil {
		return nil, err
	}
	u.Writer, err = t.writer(t.source.table, true)
	return u, err
}

package ddl

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const maxColumns = 1017

func (e *editor) column(name string) (*catalog.Column, error) {
	if i := e.t.Column(name); i >= 0 {
		return e.t.Columns[i], nil
	}
	return nil, sqlerr.UnknownColumn.New(name, e.t.Name.Table)
}

func (e *editor) putColumn(p *ast.PutColumn) error {
	defined := p.Column
	if defined.Type.Kind == value.KindString && !p.Collated {
		defined.Type.Collation = e.t.Collation
	}
	column := &catalog.Column{Field: e.t.Fields}
	switch {
	case p.Replaces != "":
		var err error
		if column, err = e.column(p.Replaces); err != nil {
			return e.excuse(p.Optional, err)
		}
		without(&e.t.Checks, func(c catalog.Check) bool { return catalog.SameName(c.Column, column.Name) })
	case e.t.Column(defined.Name) >= 0:
		return e.excuse(p.Optional, sqlerr.DuplicateColumn.New(defined.Name))
	case len(e.t.Columns) == maxColumns:
		return sqlerr.TooManyColumns
	default:
		column.Name, e.t.Columns = defined.Name, append(e.t.Columns, column)
		e.t.Fields++
	}
	if err := e.renameColumn(column, defined.Name); err != nil {
		return err
	}
	defined.Field, defined.Fill = column.Field, column.Fill
	if *column = defined; !p.First && p.After == "" {
		return nil
	}
	without(&e.t.Columns, func(c *catalog.Column) bool { return c == column })
	after := e.t.Column(p.After)
	if after < 0 && !p.First {
		return sqlerr.UnknownColumn.New(p.After, e.t.Name.Table)
	}
	e.t.Columns = slices.Insert(e.t.Columns, after+1, column)
	return nil
}

// renameColumn also renames the column wherever a definition mentions it.
func (e *editor) renameColumn(column *catalog.Column, to string) error {
	from := column.Name
	if err := checkName("column", to); err != nil || from == to {
		return err
	}
	if i := e.t.Column(to); i >= 0 && e.t.Columns[i] != column {
		return sqlerr.DuplicateColumn.New(to)
	}
	column.Name = to
	renameIn := func(names []string) {
		if i := slices.IndexFunc(names, func(name string) bool { return catalog.SameName(name, from) }); i >= 0 {
			names[i] = to
		}
	}
	for _, c := range e.t.Columns {
		c.Default = e.Language.RenameColumn(c.Default, from, to)
	}
	for i := range e.t.Checks {
		check := &e.t.Checks[i]
		if check.Expr = e.Language.RenameColumn(check.Expr, from, to); catalog.SameName(check.Column, from) {
			check.Column, check.Name = to, e.t.Name.Table+"."+to
		}
	}
	for _, fk := range e.t.ForeignKeys {
		renameIn(fk.Columns)
	}
	return e.editKeysTo(e.t, func(fk *catalog.ForeignKey) { renameIn(fk.ParentColumns) })
}

// dropColumn leaves the column's field in the stored rows, where nothing reads it.
func (e *editor) dropColumn(position int) error {
	column := e.t.Columns[position]
	without(&e.t.Checks, func(c catalog.Check) bool {
		_, read, _ := plan.NewDefinition(e.Environment.Environment, e.t).Compile(c.Expr, "CHECK")
		return catalog.SameName(c.Column, column.Name) || slices.Equal(slices.Compact(read), []string{column.Name})
	})
	e.t.Columns = slices.Delete(e.t.Columns, position, position+1)
	return nil
}

// settleColumns decides whether the old rows can stay as they are.
func (e *editor) settleColumns() error {
	switch {
	case len(e.t.Columns) > 0:
	case e.old == nil:
		return sqlerr.NoColumns
	default:
		return sqlerr.DropAllColumns
	}
	for _, k := range e.keys {
		for _, c := range k.columns {
			c.NotNull = c.NotNull || k.Primary
		}
	}
	for _, c := range e.t.Columns {
		old := e.origin[c]
		if old == nil {
			old = &catalog.Column{Type: c.Type, NotNull: true}
		}
		e.rewrite = e.rewrite || !holds(c.Type, old.Type) || c.NotNull && !old.NotNull || c.AutoIncrement && !old.AutoIncrement
	}
	e.rewrite = e.rewrite || e.t.Fields > 2*maxColumns
	return nil
}

// holds reports whether every value of the old type is, as stored, a value of the new one.
func holds(t, old value.Type) bool {
	if t.Kind == value.KindString && !t.Fixed && t.Length > old.Length {
		old.Length = t.Length
	}
	return t == old
}

// checkDefinitions tries each check and default, and gives each added column the value that the
// old rows show for it.
func (e *editor) checkDefinitions() error {
	definition := plan.NewDefinition(e.Environment.Environment, e.t)
	for _, check := range e.t.Checks {
		if compiled, _, err := definition.Compile(check.Expr, "CHECK"); err != nil {
			return err
		} else if compiled.Volatile {
			return sqlerr.NotInDefinition.New(check.Expr, "CHECK")
		}
	}
	for _, c := range e.t.Columns {
		fill, constant, err := e.initialValue(definition, c)
		if err != nil {
			return err
		}
		if e.origin[c] == nil && !e.rewrite {
			c.Fill, e.rewrite = value.AppendField(nil, fill), !constant
		}
	}
	return nil
}

func (e *editor) initialValue(definition plan.Definition, c *catalog.Column) (v value.Value, constant bool, err error) {
	if c.Default == "" {
		if c.NotNull {
			v = c.Type.Zero()
		}
		return v, true, nil
	}
	compiled, read, err := definition.Compile(c.Default, "DEFAULT")
	if err != nil || compiled.Volatile || len(read) > 0 {
		return v, false, err
	}
	if v, err = compiled.Eval(); err == nil && !v.IsNull() {
		v, err = e.Language.Storer(e.t, c)(v)
	}
	if err != nil || v.IsNull() && c.NotNull || c.AutoIncrement {
		return v, true, sqlerr.BadDefault.New(c.Name)
	}
	if compiled.Literal != nil && v.Kind().IsNumber() && v.Kind() != value.KindFloat {
		c.Default = v.String() // as the column holds it
	}
	return v, true, nil
}

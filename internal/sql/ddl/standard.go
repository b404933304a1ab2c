package ddl

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// applyStandard is apply under the standard's rules.
func (e *editor) applyStandard(change ast.Change) error {
	switch c := change.(type) {
	case *ast.SetOptions:
		e.setOptions(c)
	case *ast.Remove:
		if c.Object == ast.ObjectColumn {
			return e.removeColumn(c)
		}
		return e.removeConstraint(c)
	case *ast.PutColumn:
		return e.addColumn(c)
	case *ast.Rename:
		if c.Object != ast.ObjectColumn {
			return e.renameConstraint(c)
		}
		if e.targets[c] == nil {
			return sqlerr.NoColumnNamed.New(c.From)
		}
	case *ast.SetDefault:
		return e.editColumn(c.Column, func(column *catalog.Column) { column.Default = c.Default })
	case *ast.SetType:
		if len(e.readers(e.t, c.Column)) > 0 || slices.ContainsFunc(e.t.Columns, func(other *catalog.Column) bool { return !other.Hidden && e.reads(other.Generated, c.Column) }) {
			return sqlerr.NotSupported.New("altering the type of a column that a view or a generated column uses")
		}
		return e.editColumn(c.Column, func(column *catalog.Column) { column.Type, e.using[column] = c.Type, c.Using })
	case *ast.SetNotNull:
		if !c.NotNull && slices.ContainsFunc(e.keys, func(k *key) bool { return k.Primary && slices.Contains(k.names(), c.Column) }) {
			return sqlerr.NullInPrimary.New(c.Column)
		}
		return e.editColumn(c.Column, func(column *catalog.Column) { column.NotNull = c.NotNull })
	case *ast.AddIndex:
		return e.addKey(c)
	case *ast.SetIdentity:
		return e.setIdentity(c)
	case *ast.Validate:
		return e.validate(c.Name)
	case *ast.AddCheck:
		return e.addNamedCheck(c.Check)
	case *ast.AddForeignKey:
		return e.addReference(c.Key)
	}
	return nil
}

func (e *editor) editColumn(name string, edit func(*catalog.Column)) error {
	at := e.t.Column(name)
	if at < 0 {
		return sqlerr.NoSuchColumn.New(name, e.t.Name.Table)
	}
	edit(e.t.Columns[at])
	return nil
}

func (e *editor) addColumn(p *ast.PutColumn) error {
	switch name := p.Column.Name; {
	case e.t.Column(name) < 0:
	case e.old == nil:
		return sqlerr.DuplicateColumn.New(name)
	case p.Optional:
		return e.excuse(true, sqlerr.SkippedColumn.New(name, e.t.Name.Table))
	default:
		return sqlerr.ColumnExists.New(name, e.t.Name.Table)
	}
	if len(e.t.Columns) == maxColumns {
		return sqlerr.TooManyColumns
	}
	column := new(p.Column)
	column.Field, e.t.Fields, e.t.Columns = e.t.Fields, e.t.Fields+1, append(e.t.Columns, column)
	if p.Sequence != nil {
		return e.ownSequence(column, *p.Sequence)
	}
	return nil
}

// removeColumn also drops the table's own indexes and constraints that involve the column.
func (e *editor) removeColumn(r *ast.Remove) error {
	at, table := e.t.Column(r.Name), e.t.Name.Table
	if at < 0 && r.IfExists {
		return e.excuse(true, sqlerr.SkippedMissingPart.New("column", r.Name, table))
	} else if at < 0 {
		return sqlerr.NoSuchColumn.New(r.Name, table)
	}
	if _, err := e.dropReferences(func(fk catalog.ForeignKey) bool { return slices.Contains(fk.Columns, r.Name) }); err != nil {
		return err
	}
	if err := e.dropReaders(e.t, r.Name, r.Cascade); err != nil {
		return err
	}
	object := "column " + r.Name + " of table " + table
	if err := e.dropReferrers(object, object, r.Cascade, func(fk catalog.ForeignKey) bool { return slices.Contains(fk.ParentColumns, r.Name) }); err != nil {
		return err
	}
	if i := slices.IndexFunc(e.t.Columns, func(c *catalog.Column) bool { return !c.Hidden && e.reads(c.Generated, r.Name) }); i >= 0 {
		return sqlerr.HasDependents.New(object, "column "+e.t.Columns[i].Name+" of table "+table, object)
	}
	without(&e.keys, func(k *key) bool { return e.involves(k, e.t.Columns[at]) })
	without(&e.t.Checks, func(c catalog.Check) bool {
		_, read, _ := e.definition().Compile(c.Expr, "CHECK")
		return slices.Contains(read, r.Name)
	})
	e.t.Columns = slices.Delete(e.t.Columns, at, at+1)
	return nil
}

// settleLayout lists the indexes, with the rows under their hidden numbers, and decides whether
// the rows must be written anew. A constraint alone never calls for that: older snapshots would
// lose sight of them.
func (e *editor) settleLayout() error {
	rows := &catalog.Index{}
	if e.old != nil {
		rows = e.t.Indexes[0]
	}
	if e.t.Indexes = nil; !e.rowIDs { // or else the first key clusters them
		e.t.Indexes = []*catalog.Index{rows}
	}
	for _, k := range e.keys {
		for i, c := range k.columns {
			k.Parts[i].Column, c.NotNull = slices.Index(e.t.Columns, c), c.NotNull || k.Primary && !e.rowIDs
		}
		e.t.Indexes = append(e.t.Indexes, k.Index)
	}
	for _, c := range e.t.Columns {
		if old := e.origin[c]; old != nil && (e.using[c] != "" || !widens(c.Type, old.Type)) {
			e.rewrite = true
		}
	}
	e.rewrite = e.rewrite || e.t.Fields > 2*maxColumns
	e.t.Link()
	return nil
}

// widens reports whether a type is the old one, or its text with no lower limit. Zero is no limit.
func widens(t, old value.Type) bool {
	varying := t.Kind == value.KindString && old.Kind == t.Kind && !t.Fixed && !old.Fixed && t.Collation == old.Collation
	return t == old || varying && (t.Length == 0 || old.Length > 0 && t.Length >= old.Length)
}

// assigned converts an expression as assigning it to a column does.
func (e *editor) assigned(from expr.Expr, to *catalog.Column) (expr.Expr, error) {
	converted := e.Language.Assigned(from, to)
	err := e.State.Mistake
	e.State.Mistake = nil
	return converted, err
}

// retyped returns a column's new value: what USING says, or else the old one.
func (e *editor) retyped(before plan.Definition, old expr.Expr, c *catalog.Column) (_ expr.Expr, err error) {
	refusal := sqlerr.CannotConvert
	if e.using[c] != "" {
		if old, _, err = before.Compile(e.using[c], "USING"); err != nil {
			return old, err
		}
		refusal = sqlerr.CannotConvertUsing
	}
	if old, err = e.assigned(old, c); err != nil {
		return old, refusal.New(c.Name, c.Type)
	}
	return old, nil
}

// settleDefaults binds each check and default, and gives each added column the value that the old
// rows show for it.
func (e *editor) settleDefaults() error {
	definition := e.definition()
	if _, err := definition.RowBuilder(); err != nil {
		return err
	}
	for _, c := range e.t.Columns {
		if c.Default == "" {
			continue
		}
		initial, err := e.compileDefault(definition, c)
		if err != nil {
			return err
		}
		if e.origin[c] != nil {
			continue
		}
		if e.rewrite = e.rewrite || initial.Volatile; e.rewrite {
			continue
		}
		v, err := initial.Eval()
		if err == nil && !v.IsNull() {
			v, err = e.Language.Storer(e.t, c)(v)
		}
		if err != nil {
			return err
		}
		c.Fill = value.AppendField(nil, v)
	}
	return nil
}

func (e *editor) compileDefault(definition plan.Definition, c *catalog.Column) (expr.Expr, error) {
	compiled, _, err := definition.Compile(c.Default, "DEFAULT")
	if err != nil || !e.standard {
		return compiled, err
	}
	converted, err := e.assigned(compiled, c)
	converted.Volatile = compiled.Volatile
	return converted, err
}

// verifyRows tests the rows against the constraints that they have not been held to so far.
func (e *editor) verifyRows() error {
	if e.old == nil {
		return nil
	}
	row, err := e.definition().RowBuilder()
	if err != nil {
		return err
	}
	var required []int
	for i, c := range e.t.Columns {
		if old := e.origin[c]; c.NotNull && (old == nil || !old.NotNull) {
			required = append(required, i)
		}
	}
	if !e.newChecks && !e.rewrite {
		if row.Checks = nil; required == nil {
			return nil
		}
	}
	return e.eachRow(e.t, func(_ string, values []value.Value) error {
		for _, i := range required {
			if values[i].IsNull() {
				return sqlerr.HoldsNulls.New(e.t.Columns[i].Name, e.t.Name.Table)
			}
		}
		copy(row.Values, values)
		for i, check := range row.Checks {
			if e.t.Checks[i].NotValid {
				continue
			}
			if v, err := check.Condition(); err != nil {
				return err
			} else if !v.IsNull() && !v.IsTrue() {
				return sqlerr.HoldsViolation.New(check.Name, e.t.Name.Table)
			}
		}
		return nil
	})
}

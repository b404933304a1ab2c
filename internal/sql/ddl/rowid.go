package ddl

import (
	"fmt"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// applyWithRowIDs is apply under expr.Traits.RowIDs, where it differs from the standard.
func (e *editor) applyWithRowIDs(change ast.Change) error {
	switch c := change.(type) {
	case *ast.AddIndex:
		return e.addNumberedKey(c)
	case *ast.Revise:
		e.revise(c.Edit)
		return nil
	case *ast.AddCheck:
		e.t.Checks, e.newChecks = append(e.t.Checks, c.Check), true
		return nil
	case *ast.AddForeignKey:
		return e.addUncheckedReference(c.Key)
	case *ast.Remove:
		switch i := slices.IndexFunc(e.keys, func(k *key) bool { return e.t.SameName(k.Name, c.Name) }); {
		case c.Object == ast.ObjectColumn:
			return e.removeUnneeded(c.Name)
		case c.Object == ast.ObjectIndex && e.keys[i].Constraint:
			return sqlerr.IndexOfConstraint.New(c.Name, e.t.Name.Table)
		case c.Object == ast.ObjectIndex:
			e.keys = slices.Delete(e.keys, i, i+1)
			return nil
		}
	}
	return e.applyStandard(change)
}

func (e *editor) revise(edit func(source string) string) {
	if e.t.Source = edit(e.t.Source); e.old == nil {
		return
	}
	for _, k := range e.keys {
		k.Source = edit(k.Source)
	}
	for _, child := range e.children(e.t) {
		if child = e.table(child.Name, false); child != nil && edit(child.Source) != child.Source {
			child = child.Clone()
			child.Source = edit(child.Source)
			e.put(child)
		}
	}
}

// addNumberedKey adds an index. Those of constraints are named by their number, and that of the
// row's ID not at all.
func (e *editor) addNumberedKey(a *ast.AddIndex) error {
	k := &key{Index: &catalog.Index{Name: a.Name, Primary: a.Primary, Unique: a.Unique || a.Primary, Constraint: !e.indexOnly, OnConflict: a.OnConflict, Source: a.Source, Where: a.Where}}
	for _, p := range a.Parts {
		at := e.t.Column(p.Column)
		if at < 0 {
			return sqlerr.NoColumnNamed.New(p.Column)
		}
		k.columns, k.Parts = append(k.columns, e.t.Columns[at]), append(k.Parts, catalog.Part{Descending: p.Descending})
	}
	named := slices.DeleteFunc(slices.Clone(e.keys), func(other *key) bool { return other.Name == "" })
	switch same := slices.IndexFunc(named, func(other *key) bool { return slices.Equal(other.columns, k.columns) }); {
	case len(e.keys) == 0 && k.columns[0].RowID:
	case k.Constraint && same >= 0 && k.OnConflict == "":
		named[same].Primary = named[same].Primary || k.Primary
		return nil
	case k.Constraint:
		k.Name = fmt.Sprintf("sqlite_autoindex_%s_%d", e.t.Spelling, len(named)+1)
	default:
		if t, kind := e.relation(catalog.Name{Database: e.t.Name.Database, Table: k.Name}, e.t.Temporary); kind == kindIndex {
			return e.excuse(a.IfNotExists, sqlerr.IndexExists.New(k.Name))
		} else if t != nil {
			return sqlerr.TableExists.New(k.Name)
		}
	}
	e.keys = append(e.keys, k)
	return nil
}

// addUncheckedReference adds a foreign key whose parent need not exist yet.
func (e *editor) addUncheckedReference(fk catalog.ForeignKey) (err error) {
	if e.t.Temporary {
		return sqlerr.NotSupported.New("a foreign key of a temporary table")
	}
	fk.Columns, fk.ParentColumns = slices.Clone(fk.Columns), slices.Clone(fk.ParentColumns)
	if i := slices.IndexFunc(fk.Columns, func(name string) bool { return e.t.Column(name) < 0 }); i >= 0 {
		return sqlerr.NoReferenceColumn.New(fk.Columns[i])
	}
	if len(fk.ParentColumns) > 0 && len(fk.ParentColumns) != len(fk.Columns) {
		return sqlerr.ReferenceWidth
	}
	fk.Name = freeName("fk_", 1, e.hasConstraint)
	fk.Parent, err = e.Session.Qualify(fk.Parent)
	e.t.ForeignKeys = append(e.t.ForeignKeys, fk)
	return err
}

// removeUnneeded drops a column that no key needs. A check that reads it then fails to compile.
func (e *editor) removeUnneeded(name string) error {
	at := e.t.Column(name)
	if at < 0 || e.t.Columns[at].Hidden {
		return sqlerr.NoColumnNamed.New(name)
	}
	named := func(other string) bool { return e.t.SameName(other, name) }
	switch {
	case slices.ContainsFunc(e.keys, func(k *key) bool { return e.involves(k, e.t.Columns[at]) }):
		return sqlerr.ColumnIsNeeded.New(name, "an index")
	case !slices.ContainsFunc(e.t.Columns, func(c *catalog.Column) bool { return !c.Hidden && !named(c.Name) }):
		return sqlerr.DropAllColumns
	}
	without(&e.t.ForeignKeys, func(fk catalog.ForeignKey) bool { return len(fk.Columns) == 1 && named(fk.Columns[0]) })
	if slices.ContainsFunc(e.t.ForeignKeys, func(fk catalog.ForeignKey) bool { return slices.ContainsFunc(fk.Columns, named) }) {
		return sqlerr.ColumnIsNeeded.New(name, "a foreign key")
	}
	return e.dropColumn(at)
}

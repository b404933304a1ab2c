package ddl

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// keyInfix joins a table's name and a number in the name of an unnamed foreign key.
const keyInfix = "_ibfk_"

func (e *editor) addForeignKey(a *ast.AddForeignKey) error {
	if e.ignore {
		return sqlerr.NotSupported.New("ALTER IGNORE TABLE … ADD FOREIGN KEY")
	}
	fk, index := a.Key, &ast.AddIndex{Name: a.Key.Name}
	fk.Columns, fk.ParentColumns = slices.Clone(fk.Columns), slices.Clone(fk.ParentColumns)
	fk.Parent.Database = cmp.Or(fk.Parent.Database, e.t.Name.Database)
	taken := func(name string) bool {
		return slices.ContainsFunc(e.t.ForeignKeys, func(other catalog.ForeignKey) bool { return e.t.SameName(other.Name, name) })
	}
	if fk.Name == "" {
		fk.Name = freeName(e.t.Name.Table+keyInfix, 1, taken)
	} else if taken(fk.Name) {
		return e.excuse(a.IfNotExists, sqlerr.DuplicateName.New("FOREIGN KEY", fk.Name))
	}
	var columns []*catalog.Column
	for i, name := range fk.Columns {
		column, err := e.column(name)
		if err != nil {
			return sqlerr.UnknownKeyColumn.New(name)
		}
		fk.Columns[i], columns, index.Parts = column.Name, append(columns, column), append(index.Parts, ast.KeyPart{Column: name})
	}
	e.t.ForeignKeys, e.newKeys = append(e.t.ForeignKeys, fk), append(e.newKeys, fk.Name)
	if fk.Parent != e.t.Name {
		// A foreign key shows which parent rows exist, and stops them from being deleted.
		if err := e.Session.Require(fk.Parent, 0); err != nil {
			return err
		}
		// Those who are changing the parent now do not know of this child.
		if err := e.Session.LockRelated(fk.Parent, isolation.BarWriters); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(e.keys, func(k *key) bool { return k.leadsWith(columns) }) {
		return nil
	}
	return e.addIndex(index, true)
}

func (e *editor) parentOf(fk catalog.ForeignKey) *catalog.Table {
	if fk.Parent == e.t.Name {
		return e.t
	}
	return e.table(fk.Parent, false)
}

// checkForeignKeys makes sure that each foreign key from or to the table still has its two ends.
func (e *editor) checkForeignKeys() error {
	if e.orphaned != nil {
		return e.orphaned
	}
	malformed := sqlerr.BadForeignKey.New(e.t.Name.Database, e.t.Name.Table)
	for _, fk := range e.t.ForeignKeys {
		parent, added := e.parentOf(fk), slices.Contains(e.newKeys, fk.Name)
		err := e.checkEnds(e.t, fk, parent)
		if added && (err != nil || e.t.Temporary || parent == nil && e.State.ForeignKeyChecks) {
			return malformed
		} else if err != nil {
			return err
		}
		if added && e.keyNameUsed(fk.Name) {
			return sqlerr.ForeignKeyNameUsed.New(e.t.Name.Database, e.t.Name.Table)
		}
	}
	for _, child := range e.children(e.t) {
		for _, fk := range keysTo(child, e.t.Name) {
			if err := e.checkEnds(child, fk, e.t); err != nil && e.old == nil {
				return malformed
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// keyNameUsed reports whether another table of the database has a foreign key of a name.
func (e *editor) keyNameUsed(name string) bool {
	return slices.ContainsFunc(e.catalog().Tables(e.t.Name.Database), func(t *catalog.Table) bool {
		return t.Name != e.t.Name && slices.ContainsFunc(t.ForeignKeys, func(fk catalog.ForeignKey) bool { return e.t.SameName(fk.Name, name) })
	})
}

// checkDroppedColumns must run before another column can take the name of a dropped one.
func (e *editor) checkDroppedColumns(changes []ast.Change) error {
	if e.old == nil {
		return nil
	}
	for _, fk := range e.t.ForeignKeys {
		if column, ix := e.lostEnd(fk.Columns, changes); ix != nil && !ix.Primary {
			return sqlerr.IndexInForeignKey.New(ix.Name)
		} else if column != "" {
			return sqlerr.DropKeyColumn.New(column, e.t.Name.Database+"/"+fk.Name)
		}
	}
	for _, child := range append(e.children(e.t), e.t) {
		for _, fk := range keysTo(child, e.t.Name) {
			switch column, ix := e.lostEnd(fk.ParentColumns, changes); {
			case column == "":
			case ix == nil:
				return sqlerr.DropParentColumn.New(column, child.Name.Database+"/"+fk.Name, child.Name.Database, child.Name.Table)
			case ix.Primary:
				return sqlerr.DropParentColumn.New(column, fk.Name, child.Name.Database, child.Name.Table)
			default:
				return sqlerr.IndexInForeignKey.New(ix.Name)
			}
		}
	}
	return nil
}

// lostEnd returns the dropped one of a foreign key's columns, if any, and the index that is lost
// with it unless a new column takes its place.
func (e *editor) lostEnd(columns []string, changes []ast.Change) (column string, lost *catalog.Index) {
	i := slices.IndexFunc(columns, func(name string) bool { return e.t.Column(name) < 0 })
	if i < 0 {
		return "", nil
	}
	for _, change := range changes {
		if _, to := renaming(change); e.t.SameName(to, columns[i]) {
			return columns[i], nil
		}
	}
	return columns[i], e.old.IndexOn(columns)
}

func (e *editor) checkEnds(child *catalog.Table, fk catalog.ForeignKey, parent *catalog.Table) error {
	for i, name := range fk.Columns {
		at := child.Column(name)
		if at < 0 || len(fk.Columns) != len(fk.ParentColumns) {
			return sqlerr.ColumnInForeignKey.New(name, fk.Name)
		}
		column := child.Columns[at]
		if column.NotNull && (fk.OnDelete == catalog.SetNull || fk.OnUpdate == catalog.SetNull) {
			return sqlerr.ColumnInForeignKey.New(name, fk.Name)
		}
		if parent != nil {
			if at = parent.Column(fk.ParentColumns[i]); at < 0 || !keyedAlike(column.Type, parent.Columns[at].Type) {
				if child != e.t {
					return sqlerr.ColumnIsReferenced.New(fk.ParentColumns[i], fk.Name, child.Name)
				}
				return sqlerr.ColumnInForeignKey.New(name, fk.Name)
			}
		}
	}
	if child.IndexOn(fk.Columns) == nil || parent != nil && parent.IndexOn(fk.ParentColumns) == nil {
		return sqlerr.IndexInForeignKey.New(fk.Name)
	}
	return nil
}

func keyedAlike(a, b value.Type) bool {
	if a.Kind == value.KindString {
		return b.Kind == a.Kind && a.Collation == b.Collation
	}
	return a.Unstyled() == b.Unstyled()
}

// validateForeignKeys looks up the parent of each existing row, for the foreign keys added.
func (e *editor) validateForeignKeys() error {
	if e.old == nil || !e.State.ForeignKeyChecks {
		return nil
	}
	for _, fk := range e.t.ForeignKeys {
		if !slices.Contains(e.newKeys, fk.Name) || fk.NotValid {
			continue
		}
		ref := exec.NewReference(e.Language, fk, e.parentOf(fk), e.t)
		err := e.eachRow(e.t, func(_ string, values []value.Value) error {
			span, complete := ref.ParentSpan(values)
			if !complete {
				return nil
			}
			found, err := ref.ParentIndex.Data.Any(span.Range, e.latest())
			if err == nil && !found {
				err = ref.NoParent(values)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

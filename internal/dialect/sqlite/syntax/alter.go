package syntax

import (
	tree "github.com/sqlc-dev/meyer/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
)

func (t *translator) alteration(s *tree.AlterTableStmt) []ast.Change {
	d := &table{translator: t, name: s.Table.Name.Name}
	switch s.Action {
	case tree.AlterRenameTable:
		to := t.ownName(&tree.QualifiedName{Name: s.NewName})
		return []ast.Change{&ast.SetOptions{Name: &to, Spelling: &s.NewName.Name}}
	case tree.AlterRenameColumn:
		return []ast.Change{&ast.Rename{Object: ast.ObjectColumn, From: s.Column.Name, To: s.NewName.Name}}
	case tree.AlterDropColumn:
		return []ast.Change{&ast.Remove{Object: ast.ObjectColumn, Name: s.Column.Name}}
	case tree.AlterDropConstraint:
		return []ast.Change{&ast.Remove{Object: ast.ObjectConstraint, Name: s.ConstraintName.Name}}
	case tree.AlterDropNotNull, tree.AlterSetNotNull:
		if s.OnConflict != tree.ConflictDefault {
			t.refuse("SET NOT NULL with ON CONFLICT")
		}
		return []ast.Change{&ast.SetNotNull{Column: s.Column.Name, NotNull: s.Action == tree.AlterSetNotNull}}
	case tree.AlterAddConstraintCheck:
		d.check(s.ConstraintName, s.Expr)
	case tree.AlterAddColumn:
		if d.column(s.ColumnDef); d.keys != nil {
			t.fail("Cannot add a PRIMARY KEY or UNIQUE column")
		}
	}
	return d.changes()
}

func indexedNames(columns []*tree.IndexedColumn) (all []string) {
	for _, c := range columns {
		all = append(all, c.Name.Name)
	}
	return all
}

var actions = map[tree.ForeignKeyAction]catalog.Action{
	tree.FKNoAction: catalog.NoAction, tree.FKSetNull: catalog.SetNull, tree.FKCascade: catalog.Cascade, tree.FKRestrict: catalog.Restrict,
}

func (d *table) reference(columns []string, to *tree.ForeignKeyClause, timing *tree.DeferClause) {
	key := catalog.ForeignKey{
		Columns: columns, Parent: catalog.Name{Table: fold(to.Table.Name)}, ParentColumns: indexedNames(to.Columns),
		OnDelete: catalog.NoAction, OnUpdate: catalog.NoAction,
	}
	for _, arg := range to.Args {
		switch action, known := actions[arg.Action]; {
		case !known:
			d.refuse("a foreign key's SET DEFAULT")
		case arg.Event == "DELETE":
			key.OnDelete = action
		case arg.Event == "UPDATE":
			key.OnUpdate = action
		}
	}
	d.rules = append(d.rules, &ast.AddForeignKey{Key: key})
	d.deferLatest(timing)
}

// deferLatest applies a DEFERRABLE clause, which the grammar lets stand apart from its foreign key.
func (d *table) deferLatest(timing *tree.DeferClause) {
	for i := len(d.rules) - 1; i >= 0 && timing != nil; i-- {
		if fk, ok := d.rules[i].(*ast.AddForeignKey); ok {
			fk.Key.Deferred = !timing.Not && timing.InitiallyDeferred
			fk.Key.Deferrable = fk.Key.Deferred
			return
		}
	}
}

package syntax

import (
	"slices"
	"strings"

	tree "github.com/sqlc-dev/meyer/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// StrictTypes are all that a STRICT table may declare.
var StrictTypes = []string{"INT", "INTEGER", "REAL", "TEXT", "BLOB", "ANY"}

func (t *translator) definition(s tree.Stmt) ast.Statement {
	switch s := s.(type) {
	case *tree.CreateTableStmt:
		return t.createTable(s)
	case *tree.CreateIndexStmt:
		t.ownName(s.Name)
		index := &ast.AddIndex{Name: s.Name.Name.Name, Unique: s.Unique, Parts: t.keyParts(s.Columns), IfNotExists: s.IfNotExists}
		if s.Where != nil {
			index.Where = t.source(s.Where)
		}
		if index.Source = t.kept("CREATE INDEX", s.Name); s.Unique {
			index.Source = t.kept("CREATE UNIQUE INDEX", s.Name)
		}
		return &ast.AlterTable{Name: catalog.Name{Table: fold(s.Table.Name)}, IndexOnly: true, Changes: []ast.Change{index}}
	case *tree.AlterTableStmt:
		return &ast.AlterTable{Name: t.ownName(s.Table), Changes: append(t.alteration(s), &ast.Revise{Edit: t.revision(s)})}
	case *tree.DropTableStmt:
		return &ast.DropTables{Names: []catalog.Name{t.ownName(s.Name)}, IfExists: s.IfExists}
	case *tree.DropIndexStmt:
		return &ast.DropIndexes{Names: []catalog.Name{{Table: s.Name.Name.Name}}, IfExists: s.IfExists}
	case *tree.DropViewStmt:
		return &ast.DropViews{Names: []catalog.Name{t.ownName(s.Name)}, IfExists: s.IfExists}
	case *tree.DropTriggerStmt:
		return t.dropNone("trigger", s.Name, s.IfExists)
	case *tree.CreateViewStmt:
		if s.Temp {
			t.refuse("a temporary view")
		}
		return &ast.CreateView{
			Name: t.ownName(s.Name), Columns: indexedNames(s.Columns), IfNotExists: s.IfNotExists,
			View: catalog.View{Query: t.text[s.Select.Pos():s.Select.End()]}, Source: t.kept("CREATE VIEW", s.Name),
		}
	case *tree.CreateVirtualTableStmt:
		t.refuse("CREATE VIRTUAL TABLE")
	}
	t.refuse(t.tag)
	return nil
}

// dropNone drops what cannot have been created.
func (t *translator) dropNone(kind string, name *tree.QualifiedName, ifExists bool) ast.Statement {
	if !ifExists {
		t.fail("no such %s: %s", kind, name.Name.Name)
	}
	return &ast.Nothing{}
}

func (t *translator) ownName(q *tree.QualifiedName) catalog.Name {
	name := t.name(q)
	if name.Database == SystemDatabase {
		t.fail("object name reserved for internal use: %s", q.Name.Name)
	}
	return name
}

// A table is a definition being gathered.
type table struct {
	*translator
	name    string
	columns []*ast.PutColumn
	keys    []*ast.AddIndex
	rules   []ast.Change
	// counted is set by AUTOINCREMENT, and unnumbered if the primary key cannot be the row's ID.
	counted, unnumbered bool
}

func (t *translator) createTable(s *tree.CreateTableStmt) ast.Statement {
	if s.Select != nil {
		return t.createTableAs(s)
	}
	d, strict, withoutID := &table{translator: t, name: s.Name.Name.Name}, false, false
	for _, o := range s.Options {
		switch name := fold(o.Name.Name); {
		case o.Without && name == "rowid":
			withoutID = true
		case !o.Without && name == "strict":
			strict = true
		default:
			t.fail("unknown table option: %s", o.Name.Name)
		}
	}
	for _, c := range s.Columns {
		d.column(c)
		if name := value.UpperASCII(declared(c.Type)); strict && !slices.Contains(StrictTypes, name) {
			t.fail("unknown datatype for %s.%s: %q", d.name, c.Name.Name, declared(c.Type))
		}
	}
	for _, c := range s.Constraints {
		d.constraint(c)
	}
	d.cluster(withoutID, strict)
	source := &ast.Revise{Edit: func(string) string { return t.kept("CREATE TABLE", s.Name) }}
	changes := append([]ast.Change{&ast.SetOptions{Spelling: &d.name}, source}, d.changes()...)
	return &ast.CreateTable{Name: t.ownName(s.Name), Temporary: s.Temp || alias(s.Name.Schema) == "temp", IfNotExists: s.IfNotExists, Changes: changes}
}

func (d *table) changes() (all []ast.Change) {
	for _, c := range d.columns {
		all = append(all, c)
	}
	for _, k := range d.keys {
		all = append(all, k)
	}
	return append(all, d.rules...)
}

// cluster puts first the key that the rows are kept by, making one if need be.
func (d *table) cluster(withoutID, strict bool) {
	var key *ast.AddIndex
	var parts []*catalog.Column
	primary := slices.IndexFunc(d.keys, func(k *ast.AddIndex) bool { return k.Primary })
	if primary >= 0 {
		key = d.keys[primary]
		for _, c := range d.columns {
			if slices.ContainsFunc(key.Parts, func(p ast.KeyPart) bool { return catalog.SameName(p.Column, c.Column.Name) }) {
				parts = append(parts, &c.Column)
			}
		}
	}
	numbered := len(parts) == 1 && len(key.Parts) == 1 && strings.EqualFold(parts[0].Declared, "INTEGER") && !d.unnumbered && !withoutID
	for _, c := range parts {
		c.NotNull = c.NotNull || withoutID || strict && !numbered
	}
	switch {
	case d.counted && !numbered:
		d.fail("AUTOINCREMENT is only allowed on an INTEGER PRIMARY KEY of a table with row IDs")
	case withoutID && key == nil:
		d.fail("PRIMARY KEY missing on table %s", d.name)
	case numbered:
		parts[0].RowID, parts[0].AutoIncrement, parts[0].Default, key.Parts[0].Descending = true, d.counted, "", false
		fallthrough
	case withoutID:
		d.keys = slices.Insert(slices.Delete(d.keys, primary, primary+1), 0, key)
	default:
		id := catalog.Column{Name: "rowid", Type: datum.Type(value.IntegerAffinity), RowID: true, Hidden: true}
		if slices.ContainsFunc(d.columns, func(c *ast.PutColumn) bool { return catalog.SameName(c.Column.Name, id.Name) }) {
			id.Name += " "
		}
		d.columns = slices.Insert(d.columns, 0, &ast.PutColumn{Column: id})
		d.keys = slices.Insert(d.keys, 0, &ast.AddIndex{Unique: true, Parts: []ast.KeyPart{{Column: id.Name}}})
	}
}

func declared(name *tree.TypeName) string {
	if name == nil {
		return ""
	}
	return name.Raw
}

func (d *table) column(def *tree.ColumnDef) {
	c := catalog.Column{Name: def.Name.Name, Declared: declared(def.Type)}
	c.Type = datum.ColumnType(c.Declared)
	for _, k := range def.Constraints {
		switch k.Kind {
		case tree.ColumnNull:
		case tree.ColumnNotNull:
			c.NotNull, c.OnNull = true, resolutions[k.OnConflict]
		case tree.ColumnPrimaryKey, tree.ColumnUnique:
			descending := k.Order == tree.SortDesc
			d.counted, d.unnumbered = d.counted || k.AutoIncrement, d.unnumbered || descending
			d.key(k.Kind == tree.ColumnPrimaryKey, []ast.KeyPart{{Column: c.Name, Descending: descending}}, k.OnConflict)
		case tree.ColumnCheck:
			d.check(k.Name, k.Expr)
		case tree.ColumnDefault:
			c.Default = d.initial(c.Name, k.Expr)
		case tree.ColumnCollate:
			c.Type.Collation = d.collation(k.Collation)
		case tree.ColumnReferences:
			d.reference([]string{c.Name}, k.References, k.Deferrable)
		case tree.ColumnDeferrable:
			d.deferLatest(k.Deferrable)
		case tree.ColumnGenerated:
			c.Generated, c.Always = d.source(k.Expr), true
			c.Virtual = k.GeneratedKind == nil || fold(k.GeneratedKind.Name) != "stored"
		}
	}
	d.columns = append(d.columns, &ast.PutColumn{Column: c, Collated: true})
}

// initial returns a default as the catalog keeps it. A bare name stands for its text.
func (t *translator) initial(column string, e tree.Expr) string {
	if name, ok := e.(*tree.Ident); ok {
		if _, isTruth := truthOf(name); !isTruth {
			return datum.Quote(value.String(name.Name))
		}
	}
	if slices.ContainsFunc(columnsIn(e), func(name *tree.Ident) bool { _, isTruth := truthOf(name); return !isTruth }) {
		t.fail("default value of column [%s] is not constant", column)
	}
	if inner, ok := e.(*tree.ParenExpr); ok {
		e = inner.X
	}
	return t.source(e)
}

func (d *table) constraint(c *tree.TableConstraint) {
	switch c.Kind {
	case tree.TablePrimaryKey, tree.TableUnique:
		d.counted = d.counted || c.AutoIncrement
		d.key(c.Kind == tree.TablePrimaryKey, d.keyParts(c.Columns), c.OnConflict)
	case tree.TableCheck:
		d.check(c.Name, c.Expr)
	case tree.TableForeignKey:
		d.reference(indexedNames(c.FKColumns), c.References, c.Deferrable)
	}
}

func (d *table) key(primary bool, parts []ast.KeyPart, on tree.ConflictAction) {
	if primary && slices.ContainsFunc(d.keys, func(k *ast.AddIndex) bool { return k.Primary }) {
		d.fail("table %q has more than one primary key", d.name)
	}
	d.keys = append(d.keys, &ast.AddIndex{Primary: primary, Unique: true, Parts: parts, OnConflict: resolutions[on]})
}

func (t *translator) keyParts(terms []*tree.OrderingTerm) (parts []ast.KeyPart) {
	for _, term := range terms {
		part := ast.KeyPart{Descending: term.Order == tree.SortDesc}
		switch e := term.Expr.(type) {
		case *tree.Ident:
			part.Column = e.Name
		case *tree.Literal:
			part.Column = e.Value
		case *tree.CollateExpr:
			t.refuse("COLLATE in a key rather than on its column")
		default:
			part.Expr = t.source(e)
		}
		parts = append(parts, part)
	}
	return parts
}

func (d *table) check(name *tree.Ident, e tree.Expr) {
	check := catalog.Check{Expr: d.source(e), Name: d.source(e)}
	if name != nil {
		check.Name = name.Name
	}
	if hasQuery(e) {
		d.fail("subqueries prohibited in CHECK constraints")
	}
	d.rules = append(d.rules, &ast.AddCheck{Check: check})
}

func hasQuery(n tree.Node) bool {
	_, is := n.(*tree.SelectStmt)
	return is || slices.ContainsFunc(n.Children(), hasQuery)
}

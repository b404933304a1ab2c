package system

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/value"
)

// A Directory numbers the objects of one version of a database.
type Directory struct {
	definition.Printer
	window    *Window
	temporary []*catalog.Table

	relations   []*Relation
	constraints []*constraint
	types       []schemaType
	schemas     map[string]int
	roles       map[string]int
	// objects holds every *Relation, *constraint and columnDefault, and the name of every schema and role.
	objects  map[int]any
	comments map[commentKey]string

	rows   map[*builtin][][]value.Value
	failed error // what a source has met
}

// A Relation is a row of pg_class.
type Relation struct {
	OID    int
	Name   catalog.Name
	Table  *catalog.Table // an index's too; nil for the system's
	Index  *catalog.Index
	kind   string
	schema string

	columns []*catalog.Column
}

type (
	schemaName string
	roleName   string

	columnDefault struct {
		of     *Relation
		column *catalog.Column
	}
	commentKey struct{ class, oid, column int }
)

// The OIDs that are the same in every PostgreSQL.
const (
	superuserOID         = 10
	systemSchemaOID      = 11
	databaseOwnerOID     = 6171
	publicSchemaOID      = 2200
	informationSchemaOID = 13293
	temporarySchemaOID   = 16383
	firstViewOID         = 10000 // the system's relations below it are tables
)

// Superuser owns whatever has not been given to another role.
const Superuser = "postgres"

// databaseOwner is the role that clients expect to own the schema public.
const databaseOwner = "pg_database_owner"

func newDirectory(w *Window, p definition.Printer, temporary []*catalog.Table) *Directory {
	d := &Directory{
		Printer: p, window: w, temporary: temporary,
		schemas: map[string]int{Schema: systemSchemaOID, InformationSchema: informationSchemaOID}, roles: map[string]int{},
		objects: map[int]any{}, comments: map[commentKey]string{}, rows: map[*builtin][][]value.Value{},
	}
	if len(temporary) > 0 {
		d.schemas[temporarySchema] = temporarySchemaOID
	}
	for _, s := range p.Database.AllSchemas() {
		d.schemas[s.Name] = cmp.Or(int(s.Number), publicSchemaOID)
		d.comment("pg_namespace", d.schemas[s.Name], 0, cmp.Or(s.Comment, pick(s.Number == 0, "standard public schema", "")))
	}
	for name, oid := range d.schemas {
		d.objects[oid] = schemaName(name)
	}
	for _, a := range p.Catalog.Accounts() {
		d.roles[a.User] = d.number(roleName(a.User), "role", a.User)
	}
	d.roles[Superuser], d.objects[superuserOID] = superuserOID, roleName(Superuser)
	d.objects[databaseOwnerOID] = roleName(databaseOwner)
	for _, e := range p.Database.Enums {
		d.comment("pg_type", int(e.Number), 0, e.Comment)
	}
	for _, database := range p.Catalog.Databases() {
		d.comment("pg_database", derivedOID("database", database.Name), 0, database.Comment)
	}
	for _, t := range slices.Concat(p.Catalog.Tables(p.Database.Name), temporary) {
		d.addTable(t)
	}
	for _, b := range builtins() {
		name := catalog.Name{Database: p.Database.Name, Schema: b.schema, Table: b.name}
		d.add(&Relation{OID: b.oid, Name: name, schema: b.schema, kind: pick(b.oid < firstViewOID, "r", "v"), columns: (&catalog.Table{Columns: b.columns}).DeclaredColumns()})
	}
	return d
}

// derivedOID numbers an object that the catalog does not, by what identifies it. The range lies
// above the catalog's numbers and fits a signed integer, in which some drivers keep an OID.
func derivedOID(identity ...any) int {
	const span = 1 << 29
	return 3*span + int(crc32.ChecksumIEEE(fmt.Appendln(nil, identity...))%(span-1<<16))
}

// number gives an object a derived OID that no other has.
func (d *Directory) number(object any, identity ...any) int {
	oid := derivedOID(identity...)
	for d.objects[oid] != nil {
		oid++
	}
	d.objects[oid] = object
	return oid
}

func (d *Directory) comment(class string, oid, column int, text string) {
	if text != "" {
		d.comments[commentKey{ClassOID(class), oid, column}] = text
	}
}

func (d *Directory) add(r *Relation) {
	d.relations, d.objects[r.OID] = append(d.relations, r), r
}

var sequenceColumns = []*catalog.Column{
	{Name: "last_value", Type: datum.Int8, NotNull: true}, {Name: "log_cnt", Type: datum.Int8, NotNull: true}, {Name: "is_called", Type: datum.Bool, NotNull: true},
}

func (d *Directory) addTable(t *catalog.Table) {
	r := &Relation{OID: int(t.Number()), Name: t.Name, Table: t, kind: "r", columns: t.DeclaredColumns()}
	r.schema = pick(t.Temporary, temporarySchema, t.Name.SchemaName())
	if t.Sequence != nil {
		r.kind, r.columns = "S", sequenceColumns
	} else if t.View != nil {
		r.kind = "v"
	}
	d.add(r)
	d.comment("pg_class", r.OID, 0, t.Comment)
	for i, c := range r.columns {
		d.comment("pg_class", r.OID, i+1, c.Comment)
	}
	for _, ix := range t.Indexes[1:] {
		index := &Relation{OID: int(ix.Number), Name: t.Name.Sibling(ix.Name), Table: t, Index: ix, kind: "i", schema: r.schema}
		for _, part := range ix.DeclaredParts() {
			c := t.Columns[part.Column]
			index.columns = append(index.columns, &catalog.Column{Name: pick(c.Indexed(), expressionName(c.Generated), c.Name), Type: c.Type})
		}
		d.add(index)
		d.comment("pg_class", index.OID, 0, pick(isConstraint(ix), "", ix.Comment))
	}
	if t.IsBase() {
		d.addConstraints(r)
	}
}

// each calls f for the database's own relations of a kind.
func (d *Directory) each(kind string, f func(*Relation)) {
	for _, r := range d.relations {
		if r.kind == kind && r.Table != nil {
			f(r)
		}
	}
}

// Relation returns the relation of an OID, or nil.
func (d *Directory) Relation(oid int) *Relation {
	r, _ := d.objects[oid].(*Relation)
	return r
}

// named returns a table, a view or a sequence, or nil.
func (d *Directory) named(name catalog.Name) *Relation {
	if t := d.Catalog.Table(name); t != nil {
		return d.Relation(int(t.Number()))
	}
	return nil
}

// position returns a column's number, or 0. The numbers have no gaps.
func (r *Relation) position(column string) int {
	return 1 + slices.IndexFunc(r.columns, func(c *catalog.Column) bool { return c.Name == column })
}

func (r *Relation) positions(columns []string) (numbers []int) {
	for _, name := range columns {
		numbers = append(numbers, r.position(name))
	}
	return numbers
}

func (d *Directory) owner(r *Relation) string {
	if r.Table != nil && d.roles[r.Table.Owner] != 0 {
		return r.Table.Owner
	}
	return Superuser
}

// Comment returns that of an object or one of its columns. An empty class stands for any.
func (d *Directory) Comment(class string, oid, column int) (text string) {
	if class != "" {
		return d.comments[commentKey{ClassOID(class), oid, column}]
	}
	for _, class := range []string{"pg_class", "pg_type", "pg_constraint", "pg_namespace"} {
		text += d.Comment(class, oid, column)
	}
	return text
}

// IsVisible reports whether the search path leads to a relation.
func (d *Directory) IsVisible(r *Relation) bool {
	return r.schema == Schema || r.schema == temporarySchema || d.Visible(r.Name)
}

// TemporarySchema returns the OID of the schema of the session's temporary tables, or 0 if it has none.
func (d *Directory) TemporarySchema() int { return d.schemas[temporarySchema] }

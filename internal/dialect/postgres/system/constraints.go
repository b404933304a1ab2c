package system

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/syntax"
	"github.com/isola/isola/internal/sql/ddl"
)

// A constraint has one of index, check and foreign, or else is NOT NULL.
type constraint struct {
	oid        int
	name, kind string
	of         *Relation
	columns    []string

	index   *catalog.Index
	check   *catalog.Check
	foreign *catalog.ForeignKey
}

var constraintSources = map[string]source{
	"pg_constraint": {rows: listConstraints, columns: `oid conname connamespace contype condeferrable condeferred convalidated conrelid conindid
		confrelid confupdtype confdeltype confmatchtype connoinherit conkey confkey conbin conenforced=t conislocal=t`},
}

func isConstraint(ix *catalog.Index) bool { return ix.Primary || ix.Constraint }

func keyColumns(t *catalog.Table, ix *catalog.Index) (names []string) {
	for _, part := range ix.DeclaredParts() {
		names = append(names, t.Columns[part.Column].Name)
	}
	return names
}

func (d *Directory) addConstraints(r *Relation) {
	add := func(c *constraint, comment string) {
		c.of, c.oid = r, d.number(c, c.kind, r.OID, c.name)
		d.constraints = append(d.constraints, c)
		d.comment("pg_constraint", c.oid, 0, comment)
	}
	t := r.Table
	for _, c := range r.columns {
		if c.NotNull {
			add(&constraint{name: ddl.GenerateName(t.Name.Table, []string{c.Name}, "not_null", func(string) bool { return false }), kind: "n", columns: []string{c.Name}}, "")
		}
	}
	for _, ix := range t.Indexes {
		if isConstraint(ix) {
			add(&constraint{name: ix.Name, kind: pick(ix.Primary, "p", "u"), columns: keyColumns(t, ix), index: ix}, ix.Comment)
		}
	}
	for i, c := range t.Checks {
		add(&constraint{name: c.Name, kind: "c", check: &t.Checks[i]}, c.Comment)
	}
	for i, fk := range t.ForeignKeys {
		add(&constraint{name: fk.Name, kind: "f", columns: fk.Columns, foreign: &t.ForeignKeys[i]}, fk.Comment)
	}
}

// constrained returns the columns. A check's are found only on demand, since that takes a parse.
func (c *constraint) constrained() []string {
	if c.check != nil && c.columns == nil {
		c.columns = syntax.ColumnsIn(c.check.Expr)
	}
	return c.columns
}

// referenced returns a foreign key's parent and the unique index there, or nils.
func (d *Directory) referenced(c *constraint) (*Relation, *catalog.Index) {
	if c.foreign == nil {
		return nil, nil
	}
	parent, wanted := d.named(c.foreign.Parent), slices.Sorted(slices.Values(c.foreign.ParentColumns))
	for i := 0; parent != nil && i < len(parent.Table.Indexes); i++ {
		ix := parent.Table.Indexes[i]
		if ix.Unique && ix.Where == "" && slices.Equal(slices.Sorted(slices.Values(keyColumns(parent.Table, ix))), wanted) {
			return parent, ix
		}
	}
	return nil, nil
}

var actionCodes = map[string]string{"NO ACTION": "a", "RESTRICT": "r", "CASCADE": "c", "SET NULL": "n", "SET DEFAULT": "d"}

func listConstraints(d *Directory, add func(...any)) {
	for _, c := range d.constraints {
		var fk catalog.ForeignKey
		var parentColumns any
		indexOID, parentOID, onUpdate, onDelete, match := 0, 0, " ", " ", " "
		if parent, ix := d.referenced(c); parent != nil {
			fk, indexOID, parentOID, match = *c.foreign, int(ix.Number), parent.OID, "s"
			onUpdate, onDelete = actionCodes[definition.Action(fk.OnUpdate)], actionCodes[definition.Action(fk.OnDelete)]
			parentColumns = parent.positions(fk.ParentColumns)
		} else if c.index != nil {
			indexOID = int(c.index.Number)
		}
		add(c.oid, c.name, d.schemas[c.of.schema], c.kind, fk.Deferrable, fk.Deferred, !fk.NotValid && (c.check == nil || !c.check.NotValid),
			c.of.OID, indexOID, parentOID, onUpdate, onDelete, match, indexOID != 0,
			c.of.positions(c.constrained()), parentColumns, orNull(c.check != nil, tree("CHECK", c.oid, 0)))
	}
}

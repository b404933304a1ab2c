package system

import (
	"fmt"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/definition"
)

// Each of these returns nothing for an OID of another kind.

func (d *Directory) printer(pretty bool) definition.Printer {
	p := d.Printer
	p.Pretty = pretty
	return p
}

// ConstraintDefinition is pg_get_constraintdef.
func (d *Directory) ConstraintDefinition(oid int, pretty bool) string {
	switch c, ok := d.objects[oid].(*constraint); {
	case !ok:
		return ""
	case c.index != nil:
		return definition.Key(c.of.Table, c.index)
	case c.check != nil:
		return d.printer(pretty).Check(c.of.Table, *c.check)
	case c.foreign != nil:
		return d.ForeignKey(*c.foreign)
	default:
		return "NOT NULL " + definition.Quote(c.columns[0])
	}
}

// IndexDefinition is pg_get_indexdef: of the whole index, or of the part of a number.
func (d *Directory) IndexDefinition(oid, part int, pretty bool) string {
	switch r := d.Relation(oid); {
	case r == nil || r.Index == nil || part < 0 || part > len(r.columns):
		return ""
	case part == 0:
		return d.printer(pretty).Index(r.Table, r.Index)
	default:
		return d.printer(pretty).IndexPart(r.Table, r.Index.Parts[part-1])
	}
}

// ViewDefinition is pg_get_viewdef.
func (d *Directory) ViewDefinition(oid int) (string, error) {
	if r := d.Relation(oid); r != nil && r.Table != nil && r.Table.View != nil {
		return d.View(r.Table)
	}
	return "", nil
}

// TreeDefinition is pg_get_expr.
func (d *Directory) TreeDefinition(tree string, pretty bool) string {
	var kind string
	var oid, column int
	_, _ = fmt.Sscan(tree, &kind, &oid, &column) // what is malformed names nothing
	p, r := d.printer(pretty), d.Relation(oid)
	switch c, _ := d.objects[oid].(*constraint); {
	case c != nil && c.check != nil:
		return p.Expression(c.of.Table, c.check.Expr)
	case r == nil || r.Table == nil:
	case kind == "DEFAULT" && column > 0 && column <= len(r.columns):
		return p.Default(r.Table, r.columns[column-1])
	case kind == "PREDICATE" && r.Index != nil:
		return p.Expression(r.Table, r.Index.Where)
	case kind == "EXPRESSIONS" && r.Index != nil:
		var texts []string
		for _, part := range r.Index.DeclaredParts() {
			if c := r.Table.Columns[part.Column]; c.Indexed() {
				texts = append(texts, p.Expression(r.Table, c.Generated))
			}
		}
		return strings.Join(texts, ", ")
	}
	return ""
}

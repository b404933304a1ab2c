package syntax

import (
	"slices"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
)

// A tableDefinition gathers the changes of CREATE TABLE or ALTER TABLE. They take effect kind by
// kind, whatever order they were written in, so that each finds what it depends on.
type tableDefinition struct {
	*translator
	unchecked                                 bool // the constraint being added is NOT VALID
	table                                     string
	drops, columns, checks, keys, foreignKeys []ast.Change
}

func (d *tableDefinition) changes() []ast.Change {
	return slices.Concat(d.drops, d.columns, d.checks, d.keys, d.foreignKeys)
}

var serialTypes = map[string]string{
	"smallserial": "int2", "serial2": "int2", "serial": "int4", "serial4": "int4", "bigserial": "int8", "serial8": "int8",
}

func (d *tableDefinition) addColumn(def *pg.ColumnDef, optional bool) {
	checkCollation(def.CollClause.GetCollname())
	put := &ast.PutColumn{Column: catalog.Column{Name: def.Colname}, Collated: true, Optional: optional}
	column, defaults, nullable := &put.Column, 0, false
	if name, serial := serialTypes[builtin(def.TypeName.Names)]; serial && len(def.TypeName.ArrayBounds) == 0 {
		column.Type, column.NotNull, defaults = namedType(name, nil), true, 1
		put.Sequence = &ast.SequenceOptions{Size: column.Type.Size}
	} else {
		column.Type = d.resolvedType(def.TypeName)
	}
	d.columns = append(d.columns, put)
	for _, c := range withAttributes(def.Constraints) {
		switch c.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			column.Default, defaults = d.defaultText(c.RawExpr), defaults+1
		case pg.ConstrType_CONSTR_IDENTITY:
			put.Sequence, defaults = new(d.sequenceOptions(c.Options)), defaults+1
			put.Sequence.Size = integerSize(column.Type, "identity column type")
			column.NotNull, column.Identity, column.Always = true, true, c.GeneratedWhen == "a"
		case pg.ConstrType_CONSTR_GENERATED:
			column.Generated, column.Virtual, column.Always, defaults = d.checkText(c.RawExpr), c.GeneratedKind == "v", true, defaults+1
		default:
			without("a constraint on a column added with IF NOT EXISTS", optional)
			d.addConstraint(c, []string{def.Colname})
		}
	}
	if nullable && column.NotNull {
		fail("42601", `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, def.Colname, d.table)
	} else if defaults > 1 {
		fail("42601", `multiple default values specified for column "%s" of table "%s"`, def.Colname, d.table)
	}
}

// withAttributes folds clauses such as DEFERRABLE, which the grammar lists among a column's
// constraints, into the constraint before them.
func withAttributes(nodes []*pg.Node) (constraints []*pg.Constraint) {
	var latest *pg.Constraint
	notDeferrable := false
	for _, n := range nodes {
		c := n.GetConstraint()
		attribute, ok := strings.CutPrefix(c.Contype.String(), "CONSTR_ATTR_")
		if !ok {
			constraints, latest, notDeferrable = append(constraints, c), c, false
			continue
		}
		without("NOT ENFORCED", attribute == "NOT_ENFORCED")
		if kind := latest.GetContype(); attribute != "ENFORCED" &&
			kind != pg.ConstrType_CONSTR_FOREIGN && kind != pg.ConstrType_CONSTR_PRIMARY && kind != pg.ConstrType_CONSTR_UNIQUE {
			fail("42601", "misplaced %s clause", spaced(attribute))
		}
		switch attribute {
		case "DEFERRABLE":
			latest.Deferrable = true
		case "NOT_DEFERRABLE":
			notDeferrable = true
		case "DEFERRED":
			latest.Deferrable, latest.Initdeferred = true, true
		}
		if notDeferrable && latest.Initdeferred {
			fail("42601", "constraint declared INITIALLY DEFERRED must be DEFERRABLE")
		}
	}
	return constraints
}

// addConstraint adds one of the table's or, if own names a column, one of that column's.
func (d *tableDefinition) addConstraint(c *pg.Constraint, own []string) {
	switch c.Contype {
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
		d.addKey(c, append(own, words(c.Keys)...))
	case pg.ConstrType_CONSTR_CHECK:
		without("NOT ENFORCED", !c.IsEnforced)
		d.checks = append(d.checks, &ast.AddCheck{Check: catalog.Check{Name: c.Conname, Expr: d.checkText(c.RawExpr), NotValid: d.unchecked}})
	case pg.ConstrType_CONSTR_FOREIGN:
		without("NOT ENFORCED", !c.IsEnforced)
		without("MATCH FULL", c.FkMatchtype == "f" && len(c.FkAttrs) > 1)
		without("PERIOD", c.FkWithPeriod || c.PkWithPeriod)
		without("SET NULL with a list of columns", len(c.FkDelSetCols) > 0)
		d.foreignKeys = append(d.foreignKeys, &ast.AddForeignKey{Key: catalog.ForeignKey{
			Name: c.Conname, Columns: append(own, words(c.FkAttrs)...), Parent: d.tableName(c.Pktable), ParentColumns: words(c.PkAttrs),
			OnDelete: action(c.FkDelAction), OnUpdate: action(c.FkUpdAction), Deferrable: c.Deferrable, Deferred: c.Initdeferred, NotValid: d.unchecked,
		}})
	case pg.ConstrType_CONSTR_NOTNULL:
		d.checks = append(d.checks, &ast.SetNotNull{Column: last(c.Keys), NotNull: true})
	default:
		unsupported("an exclusion constraint")
	}
}

func (d *tableDefinition) addKey(c *pg.Constraint, columns []string) {
	without("a deferrable unique or primary key", c.Deferrable)
	without("NULLS NOT DISTINCT", c.NullsNotDistinct)
	without("WITHOUT OVERLAPS", c.WithoutOverlaps)
	without("TABLESPACE", c.Indexspace != "")
	key := &ast.AddIndex{Name: c.Conname, Primary: c.Contype == pg.ConstrType_CONSTR_PRIMARY, Unique: true, Using: c.Indexname, Include: words(c.Including)}
	for _, column := range columns {
		key.Parts = append(key.Parts, ast.KeyPart{Column: column})
	}
	// The primary key is made first, and so is checked first.
	if key.Primary {
		d.keys = slices.Insert(d.keys, 0, ast.Change(key))
	} else {
		d.keys = append(d.keys, key)
	}
}

var actions = map[string]catalog.Action{"a": catalog.NoAction, "r": catalog.Restrict, "c": catalog.Cascade, "n": catalog.SetNull}

func action(code string) catalog.Action {
	a, ok := actions[code]
	without("a foreign key's SET DEFAULT", !ok)
	return a
}

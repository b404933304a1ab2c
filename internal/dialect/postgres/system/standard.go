package system

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/value"
)

const (
	ofTable      = "table_catalog table_schema table_name "
	ofConstraint = "constraint_catalog constraint_schema constraint_name "
)

// standardSources are information_schema's, which show only what the session has a privilege on.
var standardSources = map[string]source{
	"schemata": {columns: "catalog_name schema_name schema_owner=" + Superuser, rows: func(d *Directory, add func(...any)) {
		for _, name := range slices.Sorted(maps.Keys(d.schemas)) {
			add(d.Database.Name, name)
		}
	}},
	"tables": {columns: ofTable + "table_type is_insertable_into is_typed=NO", rows: perRelation("rv", func(_ *Directory, r *Relation, add func(...any)) {
		add(pick(r.schema == temporarySchema, "LOCAL TEMPORARY", pick(r.kind == "v", "VIEW", "BASE TABLE")), yesNo(r.updatable()))
	})},
	"views": {
		columns: ofTable + "view_definition check_option is_updatable is_insertable_into is_trigger_updatable=NO is_trigger_deletable=NO is_trigger_insertable_into=NO",
		rows: perRelation("v", func(d *Directory, r *Relation, add func(...any)) {
			if r.Table != nil {
				option := r.Table.View.CheckOption
				add(d.viewText(r), pick(option == "", "NONE", option), yesNo(r.updatable()), yesNo(r.updatable()))
			}
		})},
	"sequences": {rows: listStandardSequences, columns: `sequence_catalog sequence_schema sequence_name data_type numeric_precision start_value
		minimum_value maximum_value increment cycle_option numeric_precision_radix=2 numeric_scale=0`},
	"columns": {rows: perRelation("rv", listColumns), columns: ofTable + `column_name ordinal_position dtd_identifier column_default is_nullable
		is_generated generation_expression is_updatable
		data_type udt_catalog udt_schema udt_name
		character_maximum_length character_octet_length numeric_precision numeric_precision_radix numeric_scale datetime_precision
		is_identity identity_generation identity_start identity_increment identity_maximum identity_minimum identity_cycle is_self_referencing=NO`},

	"table_constraints": {columns: ofConstraint + ofTable + "constraint_type is_deferrable initially_deferred nulls_distinct enforced=YES",
		rows: perConstraint(func(d *Directory, c *constraint, add func(...any)) {
			add(d.Database.Name, c.of.schema, c.of.Name.Table, constraintTypes[c.kind],
				yesNo(c.foreign != nil && c.foreign.Deferrable), yesNo(c.foreign != nil && c.foreign.Deferred), orNull(c.kind == "u", "YES"))
		})},
	"check_constraints": {columns: ofConstraint + "check_clause", rows: perConstraint(func(d *Directory, c *constraint, add func(...any)) {
		if c.check != nil {
			add(d.Expression(c.of.Table, c.check.Expr))
		} else if c.kind == "n" {
			add(c.columns[0] + " IS NOT NULL")
		}
	})},
	"key_column_usage": {columns: ofConstraint + ofTable + "column_name ordinal_position position_in_unique_constraint",
		rows: perConstraint(func(d *Directory, c *constraint, add func(...any)) {
			parent, key := d.referenced(c)
			for i := 0; i < len(c.columns) && (c.index != nil || key != nil); i++ {
				var place any
				if key != nil {
					place = 1 + slices.Index(keyColumns(parent.Table, key), c.foreign.ParentColumns[i])
				}
				add(d.Database.Name, c.of.schema, c.of.Name.Table, c.columns[i], i+1, place)
			}
		})},
	"constraint_column_usage": {columns: ofConstraint + ofTable + "column_name", rows: perConstraint(func(d *Directory, c *constraint, add func(...any)) {
		r, columns := c.of, c.constrained()
		if parent, _ := d.referenced(c); parent != nil {
			r, columns = parent, c.foreign.ParentColumns
		}
		for _, name := range columns {
			add(d.Database.Name, r.schema, r.Name.Table, name)
		}
	})},
	"referential_constraints": {columns: ofConstraint + "unique_constraint_catalog unique_constraint_schema unique_constraint_name update_rule delete_rule match_option=NONE",
		rows: perConstraint(func(d *Directory, c *constraint, add func(...any)) {
			if parent, key := d.referenced(c); parent != nil {
				named := isConstraint(key)
				add(orNull(named, d.Database.Name), orNull(named, parent.schema), orNull(named, key.Name),
					definition.Action(c.foreign.OnUpdate), definition.Action(c.foreign.OnDelete))
			}
		})},
}

var constraintTypes = map[string]string{"p": "PRIMARY KEY", "u": "UNIQUE", "f": "FOREIGN KEY", "c": "CHECK", "n": "CHECK"}

func yesNo(b bool) string { return pick(b, "YES", "NO") }

func (r *Relation) updatable() bool {
	return r.Table != nil && (r.Table.View == nil || r.Table.View.Updatable)
}

// after starts each row with an object's catalog, schema and name.
func (d *Directory) after(schema, name string, add func(...any)) func(...any) {
	return func(cells ...any) { add(append([]any{d.Database.Name, schema, name}, cells...)...) }
}

func perRelation(kinds string, rows func(*Directory, *Relation, func(...any))) func(*Directory, func(...any)) {
	return func(d *Directory, add func(...any)) {
		for _, r := range d.relations {
			if strings.Contains(kinds, r.kind) && d.MayUse(r) {
				rows(d, r, d.after(r.schema, r.Name.Table, add))
			}
		}
	}
}

func perConstraint(rows func(*Directory, *constraint, func(...any))) func(*Directory, func(...any)) {
	return func(d *Directory, add func(...any)) {
		for _, c := range d.constraints {
			if d.MayUse(c.of) {
				rows(d, c, d.after(c.of.schema, c.name, add))
			}
		}
	}
}

func digits(n int64) string { return strconv.FormatInt(n, 10) }

// listStandardSequences leaves out those of identity columns.
func listStandardSequences(d *Directory, add func(...any)) {
	identities := map[catalog.Name]bool{}
	d.each("r", func(r *Relation) {
		for _, c := range r.columns {
			identities[r.Name.Sibling(c.Sequence)] = c.Identity
		}
	})
	perRelation("S", func(_ *Directory, r *Relation, add func(...any)) {
		if s, t := r.Table.Sequence, sequenceType(r.Table.Sequence); !identities[r.Name] {
			add(datum.Name(t), 8*t.Size, digits(s.Start), digits(s.Least), digits(s.Greatest), digits(s.Increment), yesNo(s.Cycle))
		}
	})(d, add)
}

func listColumns(d *Directory, r *Relation, add func(...any)) {
	for i, c := range r.columns {
		var expression string
		if hasDefault(c) {
			expression = d.Default(r.Table, c)
		}
		generated := c.Generated != ""
		t, _ := d.typeEntry(int(datum.OID(c.Type)))
		kind := pick(datum.IsArray(c.Type), "ARRAY", pick(t.schema == Schema, t.Shown, "USER-DEFINED"))
		add(slices.Concat([]any{
			c.Name, i + 1, strconv.Itoa(i + 1), orNull(hasDefault(c) && !generated, expression), yesNo(!c.NotNull || r.kind == "v"),
			pick(generated, "ALWAYS", "NEVER"), orNull(generated, expression), yesNo(r.updatable()),
			kind, d.Database.Name, t.schema, t.Name,
		}, measures(c.Type), d.identity(r, c))...)
	}
}

// measures returns a type's length in characters and in bytes, its precision, radix and scale, and
// the precision of its seconds.
func measures(t value.Type) []any {
	const longestText, longestCharacter = 1 << 30, 4
	m := make([]any, 6)
	switch base := datum.Base(t); base {
	case datum.Text, datum.Varchar, datum.Bpchar:
		m[0], m[1] = orNull(t.Length > 0, t.Length), pick(t.Length > 0, t.Length*longestCharacter, longestText)
	case datum.Int2, datum.Int4, datum.Int8:
		m[2], m[3], m[4] = 8*t.Size, 2, 0
	case datum.Float4, datum.Float8:
		m[2], m[3] = pick(base == datum.Float4, 24, 53), 2
	case datum.Numeric:
		m[2], m[3], m[4] = orNull(t.Length > 0, t.Length), 10, orNull(t.Length > 0, t.Scale)
	case datum.Date, datum.Time, datum.Timestamp, datum.Timestamptz, datum.Interval:
		m[5] = t.Scale
	case datum.Timetz:
		m[5] = value.MaxTimeScale
	}
	return m
}

func (d *Directory) identity(r *Relation, c *catalog.Column) []any {
	sequence := d.named(r.Name.Sibling(c.Sequence))
	if !c.Identity || sequence == nil {
		return []any{"NO", nil, nil, nil, nil, nil, "NO"}
	}
	s := sequence.Table.Sequence
	return []any{"YES", pick(c.Always, "ALWAYS", "BY DEFAULT"), digits(s.Start), digits(s.Increment), digits(s.Greatest), digits(s.Least), yesNo(s.Cycle)}
}

package system

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/value"
)

var relationSources = map[string]source{
	"pg_class": {rows: listClasses, columns: `oid relname relnamespace relowner relam relfilenode relhasindex relpersistence relkind relnatts
		relchecks relhasrules relhastriggers relreplident relacl reloptions reltuples=-1 relispopulated=t`},
	"pg_attribute": {rows: listAttributes, columns: `attrelid attname atttypid attlen attnum atttypmod attndims attbyval attalign attstorage
		attnotnull atthasdef attidentity attgenerated attcollation attcompression= attislocal=t attstattarget=null`},
	"pg_attrdef": {rows: listDefaults, columns: "oid adrelid adnum adbin"},
	"pg_index": {rows: listIndexes, columns: `indexrelid indrelid indnatts indnkeyatts indisunique indisprimary indkey indcollation indclass
		indoption indexprs indpred indimmediate=t indisvalid=t indisready=t indislive=t`},
	"pg_depend":  {rows: listDependencies, columns: "classid objid refclassid refobjid refobjsubid deptype"},
	"pg_rewrite": {rows: listRules, columns: "oid ev_class rulename=_RETURN ev_type=1 ev_enabled=O is_instead=t"},
	"pg_sequence": {columns: "seqrelid seqtypid seqstart seqincrement seqmax seqmin seqcycle seqcache=1", rows: func(d *Directory, add func(...any)) {
		d.each("S", func(r *Relation) {
			s := r.Table.Sequence
			add(r.OID, int(datum.OID(sequenceType(s))), s.Start, s.Increment, s.Greatest, s.Least, s.Cycle)
		})
	}},
	"pg_sequences": {live: true, rows: listSequences,
		columns: "schemaname sequencename sequenceowner data_type start_value min_value max_value increment_by cycle last_value cache_size=1"},
	"pg_tables": {columns: "schemaname tablename tableowner hasindexes hastriggers", rows: func(d *Directory, add func(...any)) {
		d.each("r", func(r *Relation) {
			add(r.schema, r.Name.Table, d.owner(r), len(r.Table.Indexes) > 1, d.hasForeignKeys(r.Table))
		})
	}},
	"pg_views": {columns: "schemaname viewname viewowner definition", rows: func(d *Directory, add func(...any)) {
		d.each("v", func(r *Relation) { add(r.schema, r.Name.Table, d.owner(r), d.viewText(r)) })
	}},
	"pg_indexes": {columns: "schemaname tablename indexname indexdef", rows: func(d *Directory, add func(...any)) {
		d.each("i", func(r *Relation) { add(r.schema, r.Table.Name.Table, r.Name.Table, d.Index(r.Table, r.Index)) })
	}},
}

// methods gives the OID of each access method.
var methods = map[string]int{"heap": 2, "btree": 403, "hash": 405, "gist": 783, "gin": 2742, "brin": 3580, "spgist": 4000}

func listClasses(d *Directory, add func(...any)) {
	for _, r := range d.relations {
		t, method, table := cmp.Or(r.Table, &catalog.Table{}), 0, r.kind == "r"
		var options any
		switch {
		case r.Index != nil:
			method = methods[definition.Method(r.Index)]
		case table:
			method = methods["heap"]
		case t.View != nil:
			options = viewOptions(t.View)
		}
		add(r.OID, r.Name.Table, d.schemas[r.schema], d.roles[d.owner(r)], method, pick(r.kind == "v", 0, r.OID), table && len(t.Indexes) > 1,
			pick(t.Temporary, "t", "p"), r.kind, len(r.columns), pick(table, len(t.Checks), 0), r.kind == "v", table && d.hasForeignKeys(t),
			pick(table, "d", "n"), r.accessList(), options)
	}
}

func viewOptions(v *catalog.View) any {
	var options []value.Value
	if v.Invoker {
		options = append(options, value.String("security_invoker=true"))
	}
	if v.CheckOption != "" {
		options = append(options, value.String("check_option="+pick(v.CheckOption == "LOCAL", "local", "cascaded")))
	}
	return orNull(options != nil, datum.Array(options))
}

// hasForeignKeys is what clients learn from relhastriggers, since PostgreSQL enforces them by triggers.
func (d *Directory) hasForeignKeys(t *catalog.Table) bool {
	return len(t.ForeignKeys) > 0 || len(d.Catalog.Children(t.Name)) > 0
}

func (d *Directory) viewText(r *Relation) string {
	text, err := d.View(r.Table)
	d.failed = cmp.Or(d.failed, err)
	return text
}

func hasDefault(c *catalog.Column) bool { return c.Generated != "" || c.Default != "" && !c.Identity }

func listAttributes(d *Directory, add func(...any)) {
	for _, r := range d.relations {
		for i, c := range r.columns {
			l := layoutOf(c.Type)
			add(r.OID, c.Name, int(datum.OID(c.Type)), l.length, i+1, datum.Modifier(c.Type), pick(datum.IsArray(c.Type), 1, 0), l.byValue(), l.align, l.storage,
				c.NotNull && r.kind != "v", hasDefault(c), pick(c.Identity, pick(c.Always, "a", "d"), ""), pick(c.Generated != "", pick(c.Virtual, "v", "s"), ""), l.collation)
		}
	}
}

// eachDefault numbers the defaults of the tables' columns, once.
func (d *Directory) eachDefault(f func(oid int, r *Relation, c *catalog.Column)) {
	d.each("r", func(r *Relation) {
		for _, c := range r.columns {
			if hasDefault(c) {
				oid := derivedOID("default", r.OID, c.Field)
				for d.objects[oid] != nil && d.objects[oid] != (columnDefault{r, c}) {
					oid++
				}
				d.objects[oid] = columnDefault{r, c}
				f(oid, r, c)
			}
		}
	})
}

func listDefaults(d *Directory, add func(...any)) {
	d.eachDefault(func(oid int, r *Relation, c *catalog.Column) {
		add(oid, r.OID, r.position(c.Name), tree("DEFAULT", r.OID, r.position(c.Name)))
	})
}

// tree makes a pg_node_tree, which only says where its expression is to be found.
func tree(kind string, oid, column int) string {
	return kind + " " + strconv.Itoa(oid) + " " + strconv.Itoa(column)
}

var calledName = regexp.MustCompile(`^(\w+)\(`)

// expressionName names an index's column that holds an expression.
func expressionName(text string) string {
	if m := calledName.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return "expr"
}

// descendingOption is DESC with its default of NULLS FIRST.
const descendingOption = 3

func listIndexes(d *Directory, add func(...any)) {
	d.each("i", func(r *Relation) {
		table, ix := d.Relation(int(r.Table.Number())), r.Index
		var columns, collations, options []int
		for _, part := range ix.DeclaredParts() {
			c := r.Table.Columns[part.Column]
			columns, collations = append(columns, table.position(c.Name)), append(collations, layoutOf(c.Type).collation)
			options = append(options, pick(part.Descending, descendingOption, 0))
		}
		add(r.OID, table.OID, len(columns), len(columns), ix.Unique, ix.Primary, columns, collations, make([]int, len(columns)), options,
			orNull(slices.Contains(columns, 0), tree("EXPRESSIONS", r.OID, 0)), orNull(ix.Where != "", tree("PREDICATE", r.OID, 0)))
	})
}

func ruleOID(view *Relation) int { return derivedOID("rule", view.OID) }

func listRules(d *Directory, add func(...any)) {
	d.each("v", func(r *Relation) { add(ruleOID(r), r.OID) })
}

// listDependencies gives those that tell who owns a sequence, and in what order to make things again.
func listDependencies(d *Directory, add func(...any)) {
	class, rule, schema, types := ClassOID("pg_class"), ClassOID("pg_rewrite"), ClassOID("pg_namespace"), ClassOID("pg_type")
	for _, r := range d.relations {
		if r.Table == nil || r.Index != nil {
			continue
		}
		add(class, r.OID, schema, d.schemas[r.schema], 0, "n")
		for i, c := range r.columns {
			if sequence := d.named(r.Name.Sibling(c.Sequence)); sequence != nil {
				add(class, sequence.OID, class, r.OID, i+1, pick(c.Identity, "i", "a"))
			}
			if c.Type.Definition != "" {
				add(class, r.OID, types, int(datum.OID(c.Type)), 0, "n")
			}
		}
		if r.Table.View != nil {
			add(rule, ruleOID(r), class, r.OID, 0, "i")
			for _, s := range r.Table.View.Sources {
				if read := d.named(s.Name); read != nil {
					add(rule, ruleOID(r), class, read.OID, 0, "n")
				}
			}
		}
	}
	for _, e := range d.Database.Enums {
		add(types, int(e.Number), schema, d.schemas[e.Schema], 0, "n")
	}
	d.eachDefault(func(oid int, r *Relation, c *catalog.Column) {
		add(ClassOID("pg_attrdef"), oid, class, r.OID, r.position(c.Name), pick(c.Generated != "", "i", "a"))
		if sequence := d.named(d.drawnFrom(c)); sequence != nil {
			add(ClassOID("pg_attrdef"), oid, class, sequence.OID, 0, "n")
		}
	})
}

var drawing = regexp.MustCompile(`nextval\('([^']*)'`)

// drawnFrom returns the sequence that a column's default names, if any.
func (d *Directory) drawnFrom(c *catalog.Column) catalog.Name {
	if m := drawing.FindStringSubmatch(c.Default); m != nil {
		if parts := datum.SplitNames(m[1]); len(parts) == 2 {
			return catalog.Name{Database: d.Database.Name, Table: parts[1]}.In(parts[0])
		}
	}
	return catalog.Name{}
}

func sequenceType(s *catalog.Sequence) value.Type {
	return value.Type{Kind: value.KindInt, Size: cmp.Or(s.Size, datum.Int8.Size)}
}

// SequenceState returns a number and whether it has been drawn, from which the next one follows.
func SequenceState(t *catalog.Table) (last int64, called bool, _ error) {
	counter, err := t.Indexes[0].Data.Counter()
	if err != nil {
		return 0, false, err
	}
	s := t.Sequence
	counter.Move(func(position uint64) uint64 {
		switch next, ok := s.At(position); {
		case !ok:
			last, called = pick(s.Increment > 0, s.Greatest, s.Least), true
		case position == 0 || !s.Holds(next-s.Increment):
			last = next
		default:
			last, called = next-s.Increment, true
		}
		return position
	})
	return last, called, nil
}

func listSequences(d *Directory, add func(...any)) {
	d.each("S", func(r *Relation) {
		s := r.Table.Sequence
		last, called, err := SequenceState(r.Table)
		d.failed = cmp.Or(d.failed, err)
		add(r.schema, r.Name.Table, d.owner(r), datum.Name(sequenceType(s)), s.Start, s.Least, s.Greatest, s.Increment, s.Cycle,
			orNull(called && d.Holds(r, catalog.Select|catalog.Usage), last))
	})
}

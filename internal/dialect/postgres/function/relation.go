package function

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// relation reads the name that a regclass holds.
func (l *Library) relation(s string) catalog.Name {
	if name, err := l.System.Resolve(s); err == nil {
		return name
	}
	return catalog.Name{Table: s}
}

// toAlias converts a name or an OID to regclass or one of its kin.
func (l *Library) toAlias(alias value.Type) func(value.Value) (value.Value, error) {
	return func(v value.Value) (value.Value, error) {
		if v.Kind() != value.KindString {
			return text(l.System.NameOf(alias, int(v.Int())))
		}
		name, err := l.System.Canonical(alias, v.Str())
		return value.String(name), err
	}
}

func (l *Library) fromAlias(alias value.Type) func(value.Value) (value.Value, error) {
	return func(v value.Value) (value.Value, error) {
		oid, err := l.System.OIDOf(alias, v.Str())
		return value.Int(int64(oid)), err
	}
}

// aliasOrNull is to_regclass and its kin.
func aliasOrNull(alias value.Type) body {
	return func(c call) (value.Value, error) {
		if v, err := c.toAlias(alias)(c.args[0]); err == nil {
			return v, nil
		}
		return value.Null, nil
	}
}

func serialSequence(c call) (value.Value, error) {
	t, err := c.host.Table(c.relation(c.text(0)))
	if err != nil {
		return value.Null, err
	}
	switch i := t.Column(c.text(1)); {
	case i < 0:
		return value.Null, failure.New("42703", `column "%s" of relation "%s" does not exist`, c.text(1), t.Name.Table)
	case t.Columns[i].Sequence == "":
		return value.Null, nil
	default:
		return text(definition.Qualified(t.Name.Sibling(t.Columns[i].Sequence)))
	}
}

// catalogGenerator returns a function about the catalog that gives rows, or nil.
func (l *Library) catalogGenerator(name string, args []expr.Expr) *expr.Generator {
	g := &expr.Generator{Args: args, Rows: func([]value.Value, func(...value.Value) error) error { return nil }}
	switch n := len(args); {
	case name == "pg_partition_ancestors" && n == 1: // no table is a partition
		g.Columns, g.Args = system.Columns("relid:regclass"), expr.ConvertAll(l.Convert, args, datum.Regclass)
	case name == "pg_available_extensions" && n == 0:
		g.Columns, g.Rows = system.Columns("name:name", "default_version", "comment"), system.AvailableExtensions
	case name == "pg_get_keywords" && n == 0:
		g.Columns, g.Rows = system.Columns("word", "catcode:char"), keywordRows
	case name == "pg_get_sequence_data" && n == 1:
		g.Columns, g.Args, g.Rows = system.Columns("last_value:int8", "is_called:bool"), expr.ConvertAll(l.Convert, args, datum.Oid), l.sequenceData
	case name == "pg_options_to_table" && n == 1:
		g.Columns, g.Args, g.Rows = system.Columns("option_name", "option_value"), expr.ConvertAll(l.Convert, args, datum.TextArray), optionRows
	case name == "information_schema._pg_expandarray" && n == 1 && datum.IsArray(args[0].Type):
		return expandArray(args[0])
	default:
		return nil
	}
	return g
}

func (l *Library) sequenceData(args []value.Value, yield func(...value.Value) error) error {
	d := l.System.Directory()
	r := d.Relation(int(args[0].Int()))
	if r == nil || r.Table == nil || r.Table.Sequence == nil || !d.Holds(r, catalog.Select) {
		return yield(value.Null, value.Null)
	}
	last, called, err := system.SequenceState(r.Table)
	if err != nil {
		return err
	}
	return yield(value.Int(last), value.Bool(called))
}

func keywordRows(_ []value.Value, yield func(...value.Value) error) error {
	keywords := definition.Keywords()
	for _, word := range slices.Sorted(maps.Keys(keywords)) {
		if err := yield(value.String(word), value.String(keywords[word])); err != nil {
			return err
		}
	}
	return nil
}

func optionRows(args []value.Value, yield func(...value.Value) error) error {
	for _, option := range datum.Elements(args[0], datum.TextArray) {
		name, setting, _ := strings.Cut(option.Str(), "=")
		if err := yield(value.String(name), value.String(setting)); err != nil {
			return err
		}
	}
	return nil
}

// numbered is the record of an integer x and its place n in an array. It is held as its text.
var numbered = value.Type{Kind: value.KindString, Collation: value.Exact, Name: "numbered"}

func expandArray(array expr.Expr) *expr.Generator {
	element := datum.Element(array.Type)
	g := &expr.Generator{Args: []expr.Expr{array}, Columns: []expr.Column{{Name: "x", Type: element}, {Name: "n", Type: datum.Int4}}}
	g.Rows = func(args []value.Value, yield func(...value.Value) error) (err error) {
		elements := datum.Elements(args[0], array.Type)
		for i := 0; err == nil && i < len(elements); i++ {
			err = yield(elements[i], value.Int(int64(i+1)))
		}
		return err
	}
	if element == datum.Int2 || element == datum.Int4 {
		g.Packed = &expr.Generator{Args: g.Args, Columns: []expr.Column{{Type: numbered}}}
		g.Packed.Rows = func(args []value.Value, yield func(...value.Value) error) error {
			return g.Rows(args, func(row ...value.Value) error {
				return yield(value.String("(" + row[0].String() + "," + row[1].String() + ")"))
			})
		}
	}
	return g
}

// field selects from a record.
func field(record expr.Expr, name string) (expr.Expr, error) {
	i := slices.Index([]string{"x", "n"}, name)
	if record.Type != numbered || i < 0 {
		return expr.Expr{}, sqlerr.NotSupported.New("a field selection")
	}
	return expr.Map(record, datum.Int4, func(v value.Value) (value.Value, error) {
		if n, err := strconv.ParseInt(strings.Split(strings.Trim(v.Str(), "()")+",", ",")[i], 10, 32); err == nil {
			return value.Int(n), nil
		}
		return value.Null, nil
	}), nil
}

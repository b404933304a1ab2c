package function

import (
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

// The schemas that a database starts with.
const (
	Schema       = "public"
	SystemSchema = "pg_catalog"
)

// QuoteName quotes a name unless it is one lower-case word.
func QuoteName(name string) string {
	if name != "" && (name[0] < '0' || name[0] > '9') && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// relation reads a name written as in SQL.
func (l *Library) relation(s string) catalog.Name {
	parts := append([]string{"", ""}, datum.SplitNames(s)...)
	written := catalog.Name{Schema: parts[len(parts)-2], Table: parts[len(parts)-1]}
	if name, err := l.host.Resolve(written); err == nil {
		return name
	}
	return written
}

// relationNumber returns the OID of a table, a sequence or an index.
func (l *Library) relationNumber(v value.Value) (value.Value, error) {
	name := l.relation(v.Str())
	if t, err := l.host.Table(name); err == nil {
		return value.Int(int64(t.Number())), nil
	}
	if _, ix := l.host.Catalog().IndexNamed(name); ix != nil {
		return value.Int(int64(ix.Number)), nil
	}
	return value.Null, failure.New("42P01", `relation "%s" does not exist`, name.Table)
}

// toRegclass finds a relation by its name or its OID.
func (l *Library) toRegclass(v value.Value) (value.Value, error) {
	if v.Kind() == value.KindString {
		if _, err := l.relationNumber(v); err != nil {
			return value.Null, err
		}
		return text(l.shortest(l.relation(v.Str())))
	}
	for _, t := range l.host.Catalog().Tables(l.host.Info().Database) {
		if int64(t.Number()) == v.Int() {
			return text(l.shortest(t.Name))
		}
		for _, ix := range t.Indexes {
			if int64(ix.Number) == v.Int() {
				return text(l.shortest(t.Name.Sibling(ix.Name)))
			}
		}
	}
	return text(v.String())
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
		return text(QuoteName(t.Name.SchemaName()) + "." + QuoteName(t.Columns[i].Sequence))
	}
}

// shortest writes a name, with its schema if the search path would not find it.
func (l *Library) shortest(name catalog.Name) string {
	if found, err := l.host.Resolve(catalog.Name{Table: name.Table}); err == nil && found == name {
		return QuoteName(name.Table)
	}
	return QuoteName(name.SchemaName()) + "." + QuoteName(name.Table)
}

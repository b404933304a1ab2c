package function

import (
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

// The schemas. There are no others.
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
	for _, prefix := range []string{Schema + ".", `"` + Schema + `".`} {
		s = strings.TrimPrefix(s, prefix)
	}
	if len(s) > 1 && s[0] == '"' && s[len(s)-1] == '"' {
		s = strings.ReplaceAll(s[1:len(s)-1], `""`, `"`)
	} else {
		s = strings.ToLower(s)
	}
	return catalog.Name{Database: l.host.Info().Database, Table: s}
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
		return text(QuoteName(l.relation(v.Str()).Table))
	}
	for _, t := range l.host.Catalog().Tables(l.host.Info().Database) {
		if int64(t.Number()) == v.Int() {
			return text(QuoteName(t.Name.Table))
		}
		for _, ix := range t.Indexes {
			if int64(ix.Number) == v.Int() {
				return text(QuoteName(ix.Name))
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
		return text(Schema + "." + QuoteName(t.Columns[i].Sequence))
	}
}

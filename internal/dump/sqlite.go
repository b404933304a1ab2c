package dump

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/sqlite"
	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/value"
)

func writeSQLite(s *script) {
	s.statement("PRAGMA foreign_keys = OFF")
	for _, d := range s.databases {
		s.write(when(d.WAL, "PRAGMA journal_mode = WAL;\n"))
		s.statement("BEGIN")
		s.statement("PRAGMA user_version = ", strconv.Itoa(int(d.UserVersion)))
		s.statement("PRAGMA application_id = ", strconv.Itoa(int(d.ApplicationID)))
		tables := s.catalog.Tables(d.Name)
		for _, t := range only(tables, (*catalog.Table).IsBase) {
			sqliteTable(s, t)
		}
		for _, t := range views(tables) {
			s.statement("\n", t.Source)
		}
		s.statement("\nCOMMIT")
	}
}

func sqliteTable(s *script, t *catalog.Table) {
	s.statement("\n", sqlite.TableSource(t))
	columns := given(t)
	// A hidden ID is kept too, since a program may have stored it elsewhere.
	if id := slices.IndexFunc(t.Columns, func(c *catalog.Column) bool { return c.RowID && c.Hidden }); id >= 0 &&
		!slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return !c.Hidden && t.SameName(c.Name, t.Columns[id].Name) }) {
		columns = slices.Insert(columns, 0, t.Columns[id])
	}
	auto, greatest := t.AutoColumn(), int64(0)
	s.inserts(t, t.Spelling, columns, syntax.Quote, func(b []byte, v value.Value, of *value.Type) []byte {
		if auto >= 0 && of == &t.Columns[auto].Type {
			greatest = max(greatest, v.Int())
		}
		return appendSQLite(b, v)
	})
	counter, err := t.Indexes[0].Data.Counter()
	if s.fail(err); err == nil && auto >= 0 && counter.Last() > uint64(greatest) {
		name := string(appendSQLite(nil, value.String(t.Spelling)))
		s.statement("DELETE FROM sqlite_sequence WHERE name = ", name)
		s.statement("INSERT INTO sqlite_sequence VALUES (", name, ", ", strconv.FormatUint(counter.Last(), 10), ")")
	}
	for _, ix := range t.Indexes {
		if ix.Source != "" {
			s.statement(ix.Source)
		}
	}
}

func appendSQLite(b []byte, v value.Value) []byte {
	switch literal := datum.Quote(v); {
	case literal == "Inf" || literal == "-Inf":
		return append(b, strings.Replace(literal, "Inf", "9e999", 1)...)
	case v.Kind() == value.KindFloat:
		return strconv.AppendFloat(b, v.Float(), 'e', 17, 64) // SQLite misreads some shortest forms
	case strings.ContainsAny(literal, "\x00\r") || !utf8.ValidString(literal): // which its shell would drop
		return append(b, "CAST("+datum.Quote(value.Blob(v.Str()))+" AS TEXT)"...)
	default:
		return append(b, literal...)
	}
}

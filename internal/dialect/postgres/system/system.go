// Package system shows the catalog as PostgreSQL's pg_catalog and information_schema, and answers
// the questions that functions ask about an OID.
//
// A relation that has no source here is empty, since Isola has none of what it lists.
package system

import (
	_ "embed" // for relations.txt
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"weak"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// The schemas that every database has.
const (
	Schema            = "pg_catalog"
	InformationSchema = "information_schema"
	temporarySchema   = "pg_temp_1"
)

// IsSchema reports whether a schema holds the system's relations.
func IsSchema(name string) bool { return name == Schema || name == InformationSchema }

// A Window is one session's view of the system.
type Window struct {
	Host      dialect.Host
	Signature definition.Signature
	// Settings adds each variable's name and value.
	Settings func(add func(...any))

	// latest is weak so that idle sessions keep no copies of the catalog.
	latest weak.Pointer[Directory]
}

// Printer returns one for the session's database and search path.
func (w *Window) Printer() definition.Printer {
	c, name := w.Host.Catalog(), w.Host.Info().Database
	database := c.Database(name)
	if database == nil {
		database = &catalog.Database{Name: name}
	}
	return definition.Printer{Catalog: c, Database: database, Path: w.Host.Schemas(), Signature: w.Signature}
}

// Directory returns the objects as they stand now.
func (w *Window) Directory() *Directory {
	p, temporary := w.Printer(), w.Host.Temporaries()
	d := w.latest.Value()
	if d == nil || d.Catalog != p.Catalog || !slices.Equal(d.Path, p.Path) || !slices.Equal(d.temporary, temporary) {
		d = newDirectory(w, p, temporary)
		w.latest = weak.Make(d)
	}
	return d
}

// A source fills a system relation.
type source struct {
	// columns names those that rows gives, in its order, and as name=text those that are constant.
	// The others are NULL, except that pg_catalog's numbers and truth values are zero.
	columns string
	rows    func(d *Directory, add func(...any))
	// live is set if the rows can change while the catalog does not.
	live bool
}

// A builtin is a system relation's shape.
type builtin struct {
	oid          int
	schema, name string
	columns      []*catalog.Column
}

//go:embed relations.txt
var shapes string

var builtins = sync.OnceValue(func() (all []builtin) {
	for line := range strings.Lines(shapes) {
		if words := strings.Fields(line); words[0] != "#" {
			var b builtin
			b.schema, b.name, _ = strings.Cut(words[0], ".")
			b.oid, _ = strconv.Atoi(words[1])
			for _, c := range Columns(words[2:]...) {
				name, hidden := strings.CutPrefix(c.Name, "-")
				b.columns = append(b.columns, &catalog.Column{Name: name, Type: c.Type, Hidden: hidden})
			}
			all = append(all, b)
		}
	}
	return all
})

// Columns reads names, each of which is text unless a colon and a type's name follow it.
func Columns(names ...string) (columns []expr.Column) {
	for _, column := range names {
		name, typeName, typed := strings.Cut(column, ":")
		t := datum.Text
		if typed {
			t = must(datum.Named(typeName, nil))
		}
		columns = append(columns, expr.Column{Name: name, Type: t})
	}
	return columns
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func findBuiltin(schema, name string) *builtin {
	all := builtins()
	if i := slices.IndexFunc(all, func(b builtin) bool { return b.name == name && b.schema == schema }); i >= 0 {
		return &all[i]
	}
	return nil
}

// ClassOID returns the OID of a relation of pg_catalog, or 0.
func ClassOID(name string) int {
	if b := findBuiltin(Schema, name); b != nil {
		return b.oid
	}
	return 0
}

// View returns a system relation. Its schema is the name's Database.
func (w *Window) View(name catalog.Name) (*expr.View, error) {
	b := findBuiltin(name.Database, name.Table)
	if b == nil {
		return nil, sqlerr.NotSupported.New("the view " + name.String())
	}
	view := &expr.View{Rows: func() ([][]value.Value, error) { return w.Directory().rowsOf(b) }}
	for _, c := range b.columns {
		view.Columns = append(view.Columns, expr.Column{Name: c.Name, Type: c.Type, Source: pick(c.Hidden, c, nil)})
	}
	view.Columns = append(view.Columns, expr.Column{Name: "tableoid", Type: datum.Oid, Source: &catalog.Column{Hidden: true}})
	return view, nil
}

func (d *Directory) rowsOf(b *builtin) ([][]value.Value, error) {
	s := sources[b.name]
	rows, known := d.rows[b]
	if known || s.rows == nil {
		return rows, nil
	}
	blank, places := b.blankRow(s)
	s.rows(d, func(cells ...any) {
		row := slices.Clone(blank)
		for i, place := range places {
			row[place] = cell(cells[i])
		}
		rows = append(rows, row)
	})
	if err := d.failed; err != nil {
		d.failed = nil
		return nil, err
	}
	if !s.live {
		d.rows[b] = rows
	}
	return rows, nil
}

// blankRow returns a row of the constants, and the places of the other columns that a source gives.
func (b *builtin) blankRow(s source) (row []value.Value, places []int) {
	row = append(make([]value.Value, len(b.columns)), value.Int(int64(b.oid)))
	for i, c := range b.columns {
		if b.schema == Schema && c.Type.Kind == value.KindInt {
			row[i] = value.Int(0)
		}
	}
	for word := range strings.FieldsSeq(s.columns) {
		name, text, constant := strings.Cut(word, "=")
		switch i := slices.IndexFunc(b.columns, func(c *catalog.Column) bool { return c.Name == name }); {
		case !constant:
			places = append(places, i)
		case text == "null":
			row[i] = value.Null
		default:
			row[i] = must(datum.ParseText(text, b.columns[i].Type, time.UTC))
		}
	}
	return row, places
}

func cell(content any) value.Value {
	switch c := content.(type) {
	case int64:
		return value.Int(c)
	case []int:
		elements := make([]value.Value, len(c))
		for i, n := range c {
			elements[i] = value.Int(int64(n))
		}
		return datum.Array(elements)
	}
	return expr.Cell(content)
}

// orNull gives a cell only if a condition holds.
func orNull(condition bool, content any) any {
	if condition {
		return content
	}
	return nil
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func undefinedObject(kind, name string) error {
	return failure.New("42704", `%s "%s" does not exist`, kind, name)
}

var sources = map[string]source{}

func init() {
	for _, group := range []map[string]source{relationSources, constraintSources, typeSources, serverSources, activitySources, standardSources} {
		for name, s := range group {
			sources[name] = s
		}
	}
}

// Origin returns the OID of the table that a result's column comes from, and its number there, or zeros.
func Origin(c expr.Column) (table, number int) {
	if c.Table == nil {
		return 0, 0
	}
	for _, column := range c.Table.Columns {
		if !column.Hidden {
			if number++; column == c.Source {
				return int(c.Table.Number()), number
			}
		}
	}
	return 0, 0
}

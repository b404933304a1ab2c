// Package dump writes an instance's definitions and rows as a script in its engine's own SQL, for
// the real server's stock client to load.
//
// Rows go from the storage to the output one at a time. Names and values appear only inside quotes
// or as COPY's data, and never in a comment.
package dump

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/value"
)

// Trailer is the last line of a whole dump.
const Trailer = "-- Dump complete.\n"

// A script is a dump being written.
type script struct {
	ctx       context.Context
	out       *bufio.Writer
	catalog   *catalog.Catalog
	view      mvcc.View
	databases []*catalog.Database
	// alone is set if the one database goes into whichever the client has connected to.
	alone bool
	// err is the first failure. No row is read after it.
	err error
}

var writers = map[*session.Engine]func(*script){
	engine.MariaDB: writeMariaDB, engine.Postgres: writePostgres, engine.SQLite: writeSQLite,
}

// Write dumps one database or, if that is empty, all. No schema change may run meanwhile.
func Write(ctx context.Context, w io.Writer, in *session.Instance, database string) error {
	definitions, snapshot := in.Committed()
	defer snapshot.Release()
	s := &script{ctx: ctx, out: bufio.NewWriterSize(w, 1<<16), catalog: definitions, view: snapshot.View, databases: definitions.Databases()}
	if s.alone = database != ""; s.alone {
		if definitions.Database(database) == nil {
			return fmt.Errorf("there is no database %q, only %q", database, each(s.databases, func(d *catalog.Database) string { return d.Name }))
		}
		s.databases = []*catalog.Database{definitions.Database(database)}
	}
	s.write("-- An Isola dump for ", in.Engine.Name, ". It is whole only if its last line says so.\n")
	writers[in.Engine](s)
	if s.fail(ctx.Err()); s.err != nil {
		return s.err
	}
	s.write("\n", Trailer)
	return s.out.Flush()
}

func (s *script) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *script) write(parts ...string) {
	for _, part := range parts {
		_, err := s.out.WriteString(part)
		s.fail(err)
	}
}

func (s *script) statement(parts ...string) {
	s.write(parts...)
	s.write(";\n")
}

// rows writes what format appends for the given columns of each of a table's rows.
func (s *script) rows(t *catalog.Table, columns []*catalog.Column, format func(line []byte, row []value.Value) []byte) {
	if s.err != nil {
		return
	}
	places := each(columns, func(c *catalog.Column) int { return slices.Index(t.Columns, c) })
	whole, row := make([]value.Value, len(t.Columns)), make([]value.Value, len(columns))
	var line []byte
	s.fail(t.Indexes[0].Data.Each(mvcc.Everything, s.view, func(e mvcc.Entry) error {
		t.Decode(e.Value, whole, t.Fields)
		for i, place := range places {
			row[i] = whole[place]
		}
		line = format(line[:0], row)
		_, err := s.out.Write(line)
		return cmp.Or(err, s.ctx.Err())
	}))
}

// insertSize is where an INSERT ends, far below any server's limit for a statement.
const insertSize = 1 << 18

// inserts writes a table's rows as INSERT statements.
func (s *script) inserts(t *catalog.Table, name string, columns []*catalog.Column, quote func(string) string, literal func([]byte, value.Value, *value.Type) []byte) {
	head, size := "INSERT INTO "+quote(name)+" ("+columnList(columns, quote)+") VALUES\n(", 0
	s.rows(t, columns, func(line []byte, row []value.Value) []byte {
		if size == 0 {
			line = append(line, head...)
		} else {
			line = append(line, ",\n("...)
		}
		for i, v := range row {
			line = literal(append(line, when(i > 0, ",")...), v, &columns[i].Type)
		}
		if size += len(line); size >= insertSize {
			size = 0
		}
		return append(append(line, ')'), when(size == 0, ";\n")...)
	})
	s.write(when(size > 0, ";\n"))
}

// given returns the columns whose values a load must supply.
func given(t *catalog.Table) []*catalog.Column {
	return only(t.Columns, func(c *catalog.Column) bool { return !c.Hidden && c.Generated == "" })
}

func columnList(columns []*catalog.Column, quote func(string) string) string {
	return strings.Join(each(columns, func(c *catalog.Column) string { return quote(c.Name) }), ", ")
}

// views returns those among some tables, each after the ones that it reads.
func views(tables []*catalog.Table) (ordered []*catalog.Table) {
	left := map[catalog.Name]*catalog.Table{}
	for _, t := range tables {
		left[t.Name] = t
	}
	var place func(*catalog.Table)
	place = func(t *catalog.Table) {
		if t == nil || t.View == nil {
			return
		}
		delete(left, t.Name)
		for _, source := range t.View.Sources {
			place(left[source.Name])
		}
		ordered = append(ordered, t)
	}
	for _, t := range tables {
		place(left[t.Name])
	}
	return ordered
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

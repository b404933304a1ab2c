package session

import (
	"maps"
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// MaxCursors bounds the cursors that one session has open, and likewise a protocol's portals.
const MaxCursors = 16382

// A cursor holds the whole result of its query, which runs when it is declared.
type cursor struct {
	columns []expr.Column
	rows    expr.Rows
	next    int
	held    bool
	// serial counts the cursors that its transaction had declared before it, and is -1 after the commit.
	serial int
}

func (c *cursor) Columns(columns []expr.Column) error {
	c.columns, c.rows.Width = columns, len(columns)
	return nil
}

func (c *cursor) Row(row []value.Value) error {
	c.rows.Add(row)
	return nil
}

func (b *block) declare(st *Statement, t *ast.Declare, params []value.Value) error {
	if !t.Hold && !b.shared() {
		return sqlerr.OnlyInTransaction.New("DECLARE CURSOR")
	} else if b.cursors[t.Name] != nil {
		return sqlerr.CursorExists.New(t.Name)
	} else if len(b.cursors) >= MaxCursors {
		return sqlerr.TooManyCursors.New(MaxCursors)
	}
	c, query := &cursor{rows: b.state.Rows(0), held: t.Hold, serial: b.declared}, &Statement{tree: t.Query, database: st.database, Types: st.Types}
	if err := b.ready(query, params); err != nil {
		return err
	}
	// Rows would be locked all at once, and not as they are fetched.
	if slices.ContainsFunc(query.uses, func(u use) bool { return u.Write }) {
		return sqlerr.NotSupported.New("a cursor that locks or changes rows")
	}
	if _, err := b.perform(query, params, c); err != nil {
		return err
	}
	if b.cursors == nil {
		b.cursors = map[string]*cursor{}
	}
	b.cursors[t.Name] = c
	b.declared++
	return nil
}

func (b *block) fetch(st *Statement, t *ast.Fetch, sink Sink) (r Result, err error) {
	c := b.cursors[t.Name]
	if c == nil {
		return r, sqlerr.UnknownCursor.New(t.Name)
	}
	r = Result{Tree: t, Tag: st.Tag, HasRows: !t.Move}
	from, count := c.next, int(min(t.Count, int64(c.rows.Len()-c.next)))
	if c.next, r.Affected = from+count, uint64(count); t.Move {
		return r, nil
	}
	err = sink.Columns(c.columns)
	for i := from; err == nil && i < c.next; i++ {
		err = sink.Row(c.rows.At(i))
	}
	return r, err
}

func (b *block) closeCursor(name string) error {
	if name == "" {
		clear(b.cursors)
	} else if b.cursors[name] == nil {
		return sqlerr.UnknownCursor.New(name)
	}
	delete(b.cursors, name)
	return nil
}

// undeclare closes the cursors that the transaction has declared since it had so many.
func (b *block) undeclare(count int) {
	maps.DeleteFunc(b.cursors, func(_ string, c *cursor) bool { return c.serial >= count })
}

// endCursors keeps only those that are held and have seen a commit.
func (b *block) endCursors(committed bool) {
	for name, c := range b.cursors {
		if c.serial < 0 || committed && c.held {
			c.serial = -1
		} else {
			delete(b.cursors, name)
		}
	}
}

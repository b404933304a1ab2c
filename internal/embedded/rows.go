package embedded

import (
	"database/sql/driver"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// rows are the results of a query.
//
// The executor pushes rows and database/sql pulls them. A statement whose latest result was small
// runs to its end in the caller's goroutine. Any other runs as a stream.
type rows struct {
	conn      *conn
	statement *statement
	// columns and names describe the result being read.
	columns []expr.Column
	names   []string
	zone    *time.Location
	slab    strings.Builder

	// While streamed is set, the connection's mutex guards the rest.
	streamed bool
	// values holds the unread rows from next on. Each of later is a result that begins among them.
	values []value.Value
	next   int
	later  []resultStart
	err    error
	stream
}

type resultStart struct {
	columns []expr.Column
	at      int
}

func (c *conn) query(st *statement) (driver.Rows, error) {
	r := c.spare
	if c.spare = nil; r == nil {
		r = &rows{conn: c}
	}
	if r.statement = st; st.small {
		_, r.err = st.run(collector{r})
	} else {
		r.start()
	}
	r.streamed, r.zone = c.streaming != nil, c.zone()
	st.small = !r.streamed && r.bytes < batchBytes
	if err := r.err; err != nil {
		r.recycle()
		return nil, err
	}
	if len(r.later) > 0 {
		r.advance()
	}
	return r, nil
}

// advance begins the next result.
func (r *rows) advance() {
	r.columns, r.next = r.later[0].columns, r.later[0].at
	r.later = slices.Delete(r.later, 0, 1)
	// Callers are handed the names and may change them, so they are checked each time.
	st := r.statement
	if !slices.EqualFunc(st.names, r.columns, func(name string, c expr.Column) bool { return name == c.Name }) {
		st.names = make([]string, len(r.columns))
		for i := range r.columns {
			st.names[i] = r.columns[i].Name
		}
	}
	r.names = st.names
}

// Columns implements driver.Rows.
func (r *rows) Columns() []string { return r.names }

// Next implements driver.Rows.
func (r *rows) Next(dest []driver.Value) error {
	if r.streamed {
		r.conn.mu.Lock()
		defer r.conn.leave()
		r.refill()
	}
	switch {
	case len(r.later) > 0 && r.next == r.later[0].at:
		return io.EOF
	case r.next < len(r.values):
	case r.err != nil:
		return r.err
	default:
		return io.EOF
	}
	convert := r.conn.manner.value
	for i, v := range r.values[r.next : r.next+len(dest)] {
		switch t := &r.columns[i].Type; {
		case v.IsNull():
			dest[i] = nil
		case v.Kind() == value.KindString && !v.IsBlob() && !t.IsBinary():
			dest[i] = convert(value.String(r.own(v.Str())), t, r.zone)
		default:
			dest[i] = convert(v, t, r.zone)
		}
	}
	r.next += len(dest)
	return nil
}

// slabBytes bounds the memory that a short string keeps alive.
const slabBytes = 1024

// own copies a string, since one that the caller kept would otherwise hold a whole segment of the
// table. Those of a result with several rows to come share allocations.
func (r *rows) own(s string) string {
	if r.slab.Cap()-r.slab.Len() < len(s) {
		r.slab.Reset()
		r.slab.Grow(max(len(s), min(slabBytes, len(s)*(len(r.values)-r.next)/len(r.columns))))
	}
	r.slab.WriteString(s)
	return r.slab.String()[r.slab.Len()-len(s):]
}

// HasNextResultSet implements driver.RowsNextResultSet.
func (r *rows) HasNextResultSet() bool {
	if r.streamed {
		r.conn.mu.Lock()
		defer r.conn.leave()
	}
	return len(r.later) > 0
}

// NextResultSet implements driver.RowsNextResultSet.
func (r *rows) NextResultSet() error {
	r.conn.mu.Lock()
	defer r.conn.leave()
	for len(r.later) == 0 && r.conn.streaming == r {
		r.next = len(r.values)
		r.refill()
	}
	switch {
	case len(r.later) > 0:
		r.advance()
		return nil
	case r.err != nil:
		return r.err
	}
	return io.EOF
}

// Close lets the statement finish, as a server's would: it may be writing, or in a transaction that
// an error would end.
func (r *rows) Close() error {
	if r.streamed {
		r.conn.mu.Lock()
		defer r.conn.leave()
		if r.conn.streaming == r {
			r.finish(drop)
		}
	}
	err := r.err
	r.recycle()
	return err
}

func (r *rows) recycle() {
	if c := r.conn; cap(r.values) <= 2*batchBytes/valueBytes {
		clear(r.values)
		*r = rows{conn: c, values: r.values[:0], later: r.later[:0]}
		c.spare = r
	}
}

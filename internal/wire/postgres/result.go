package postgres

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A resultWriter is the session.Sink, and the plan.Copier, of a connection's statements.
type resultWriter struct {
	*connection
	portal *portal // nil in the simple protocol
	fields []field
	// limit, if positive, is how many rows may be sent now. count is how many have been.
	limit, count int
	// copying, unless nil, is the format of the COPY whose rows are going out.
	copying *ast.CopyFormat

	ownFields []field // memory for the fields that no portal has
	text      []byte  // memory for a value that is yet to be quoted
}

func (w *resultWriter) start(p *portal) *resultWriter {
	w.portal, w.limit, w.count, w.copying = p, 0, 0, nil
	return w
}

func (w *resultWriter) Columns(columns []expr.Column) error {
	if w.copying != nil {
		return nil
	}
	if w.portal == nil {
		w.useFields(columns, nil)
		w.describeRows(columns, w.fields)
		return nil
	}
	w.fields = w.portal.fields
	if !slices.EqualFunc(columns, w.fields, func(c expr.Column, f field) bool { return c.Type == f.Type || datum.OID(c.Type) == f.oid }) {
		return sqlerr.ResultChanged
	}
	return nil
}

func (w *resultWriter) useFields(columns []expr.Column, f formats) {
	w.ownFields = appendFields(w.ownFields[:0], columns, f)
	w.fields = w.ownFields
}

func (w *resultWriter) Row(row []value.Value) (err error) {
	from := len(w.out)
	if w.copying == nil {
		err = w.writeCounted('D', row)
	} else {
		err = w.writeCopied(row)
	}
	switch {
	case err != nil:
		w.out = w.out[:from]
		return err
	case w.full():
		err, w.out = w.hold(w.portal, w.out[from:]), w.out[:from]
		return err
	}
	w.count++
	return w.flushIfFull()
}

func (w *resultWriter) full() bool { return w.limit > 0 && w.count == w.limit }

// writeCounted writes a row with a length before each value.
func (w *resultWriter) writeCounted(kind byte, row []value.Value) (err error) {
	w.begin(kind)
	out := binary.BigEndian.AppendUint16(w.out, uint16(len(row)))
	for i, v := range row {
		if out = binary.BigEndian.AppendUint32(out, nullLength); v.IsNull() {
			continue
		}
		from := len(out)
		if out, err = w.codec.encode(out, v, &w.fields[i]); err != nil {
			return err
		}
		binary.BigEndian.PutUint32(out[from-lengthSize:], uint32(len(out)-from))
	}
	w.out = out
	w.end()
	return nil
}

// finish ends a statement's answer, or returns its error.
func (w *resultWriter) finish(r session.Result, err error) error {
	if w.writeNotices(); err != nil {
		return err
	}
	if w.copying != nil {
		w.endCopy()
	}
	if w.portal != nil {
		w.portal.result = r
	}
	w.complete(r)
	if r.Tag == "COMMIT" || r.Tag == "ROLLBACK" && !w.session.InTransaction() {
		w.closePortals()
	}
	return w.flushIfFull()
}

// resume sends more of a portal's rows.
func (w *resultWriter) resume(p *portal, limit int) error {
	for w.start(p).limit = limit; len(p.held) > 0 && !w.full(); w.count++ {
		size := 1 + binary.BigEndian.Uint32(p.held[1:])
		w.out, p.held = append(w.out, p.held[:size]...), p.held[size:]
		if err := w.flushIfFull(); err != nil {
			return err
		}
	}
	w.complete(p.result)
	return nil
}

func (w *resultWriter) complete(r session.Result) {
	switch {
	case w.full():
		w.write(&pgproto3.PortalSuspended{})
		return
	case r.Tag == "":
		w.write(&pgproto3.EmptyQueryResponse{})
		return
	}
	w.begin('C') // CommandComplete
	switch w.out = append(w.out, r.Tag...); r.Tag {
	case "INSERT":
		w.out = append(w.out, " 0"...) // once the row's OID
		fallthrough
	case "SELECT", "UPDATE", "DELETE", "COPY", "FETCH", "MOVE":
		count := r.Affected
		if r.HasRows || w.copying != nil {
			count = uint64(w.count)
		}
		w.out = strconv.AppendUint(append(w.out, ' '), count, 10)
	}
	w.out = append(w.out, 0)
	w.end()
}

// describeRows writes a RowDescription, or NoData.
func (c *connection) describeRows(columns []expr.Column, fields []field) {
	if columns == nil {
		c.begin('n')
		c.end()
		return
	}
	c.begin('T')
	b := binary.BigEndian.AppendUint16(c.out, uint16(len(columns)))
	for i := range fields {
		f, format := &fields[i], byte(0)
		if f.binary {
			format = 1
		}
		table, number := system.Origin(columns[i])
		b = binary.BigEndian.AppendUint32(append(append(b, columns[i].Name...), 0), uint32(table))
		b = binary.BigEndian.AppendUint16(b, uint16(number))
		b = binary.BigEndian.AppendUint32(b, f.oid)
		b = binary.BigEndian.AppendUint16(b, uint16(f.size()))
		b = append(binary.BigEndian.AppendUint32(b, uint32(f.modifier())), 0, format)
	}
	c.out = b
	c.end()
}

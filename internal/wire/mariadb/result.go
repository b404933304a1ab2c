package mariadb

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
	"github.com/isola/isola/internal/wire"
)

// statusReadOnly is SERVER_STATUS_IN_TRANS_READONLY.
const statusReadOnly = 0x2000

func autocommitFlag(on bool) uint16 { return flagIf(on, mysql.SERVER_STATUS_AUTOCOMMIT) }

func flagIf(condition bool, flag uint16) uint16 {
	if condition {
		return flag
	}
	return 0
}

func (c *connection) status(more bool) uint16 {
	s := c.session
	return autocommitFlag(s.Settings().Autocommit) | flagIf(s.InTransaction(), mysql.SERVER_STATUS_IN_TRANS) |
		flagIf(s.InReadOnlyTransaction(), statusReadOnly) | flagIf(more, mysql.SERVER_MORE_RESULTS_EXISTS) |
		flagIf(s.Settings().Mode&mariadb.NoBackslashEscapes != 0, mysql.SERVER_STATUS_NO_BACKSLASH_ESCAPED)
}

func (c *connection) writeOK(r session.Result, more bool) {
	affected := r.Affected
	if c.has(mysql.CLIENT_FOUND_ROWS) {
		affected = r.Found
	}
	c.begin()
	c.out = mysql.AppendLengthEncodedInteger(mysql.AppendLengthEncodedInteger(append(c.out, mysql.OK_HEADER), affected), r.InsertID)
	c.appendPair(c.status(more), r.Warnings)
	var summary [96]byte
	switch t := r.Tree.(type) {
	case *ast.Update:
		c.appendSummary(fmt.Appendf(summary[:0], "Rows matched: %d  Changed: %d  Warnings: %d", r.Records, r.Affected, r.Warnings))
	case *ast.Load:
		deleted, skipped := uint64(0), r.Duplicates
		if t.Replace {
			deleted, skipped = skipped, deleted
		}
		c.appendSummary(fmt.Appendf(summary[:0], "Records: %d  Deleted: %d  Skipped: %d  Warnings: %d", r.Records, deleted, skipped, r.Warnings))
	case *ast.Insert:
		if len(t.Rows) != 1 {
			c.appendSummary(fmt.Appendf(summary[:0], "Records: %d  Duplicates: %d  Warnings: %d", r.Records, r.Duplicates, r.Warnings))
		}
	}
	c.end()
}

func (c *connection) appendSummary(text []byte) {
	c.out = append(append(c.out, byte(len(text))), text...)
}

func (c *connection) appendPair(first uint16, second int) {
	c.out = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(c.out, first), uint16(min(second, math.MaxUint16)))
}

// writeEnd ends a list of rows or columns, in the form that the client has asked for.
func (c *connection) writeEnd(warnings int, more bool) {
	c.begin()
	if c.out = append(c.out, mysql.EOF_HEADER); c.has(mysql.CLIENT_DEPRECATE_EOF) {
		c.out = append(c.out, 0, 0)
		c.appendPair(c.status(more), warnings)
	} else {
		c.appendPair(uint16(min(warnings, math.MaxUint16)), int(c.status(more)))
	}
	c.end()
}

func (c *connection) writeError(err error) {
	report := failure.Describe(err)
	c.begin()
	c.out = binary.LittleEndian.AppendUint16(append(c.out, mysql.ERR_HEADER), uint16(report.Code))
	c.out = append(c.out, "#"+report.State+report.Message...)
	c.end()
}

// A resultWriter is the session.Sink that writes rows as text or in the binary form.
type resultWriter struct {
	*connection
	prepared *statement // nil if the rows go as text
	columns  []expr.Column
	// from and fromSequence are where the result began; from is negative once some has been sent.
	from         int
	fromSequence byte
	broken       error // of the socket
	upload       *upload
}

func (w *resultWriter) start(prepared *statement) session.Sink {
	w.prepared, w.from, w.fromSequence = prepared, len(w.out), w.sequence
	return w
}

// finish ends a statement's answer, or takes back what is unsent of it and returns its error.
func (w *resultWriter) finish(r session.Result, more bool, err error) error {
	w.endUpload()
	switch {
	case err != nil && w.from >= 0:
		w.out, w.sequence = w.out[:w.from], w.fromSequence
	case err != nil:
	case r.HasRows:
		w.writeEnd(r.Warnings, more)
	default:
		w.writeOK(r, more)
	}
	if w.prepared != nil {
		if w.prepared.described = nil; err == nil && r.HasRows {
			w.prepared.described = w.columns
		}
	}
	if err == nil {
		err = w.flushIfFull()
	}
	return err
}

func (w *resultWriter) Columns(columns []expr.Column) error {
	w.columns = columns
	w.begin()
	w.out = mysql.AppendLengthEncodedInteger(w.out, uint64(len(columns)))
	known := w.cachesColumns && w.prepared != nil && len(w.prepared.described) > 0 && &w.prepared.described[0] == &columns[0]
	if w.cachesColumns {
		w.out = append(w.out, byte(flagIf(!known, 1)))
	}
	if w.end(); !known {
		w.writeColumns(columns)
	}
	w.endColumns()
	return nil
}

func (w *resultWriter) Row(row []value.Value) error {
	if w.begin(); w.prepared != nil {
		w.out = appendBinaryRow(w.out, w.columns, row)
	} else {
		w.out = appendTextRow(w.out, w.columns, row)
	}
	w.end()
	return w.flushIfFull()
}

func (w *resultWriter) flushIfFull() error {
	if len(w.out) >= wire.FlushSize {
		w.from, w.broken = -1, w.flush()
	}
	return w.broken
}

func appendTextRow(b []byte, columns []expr.Column, row []value.Value) []byte {
	for i, v := range row {
		if v.IsNull() {
			b = append(b, 0xFB)
		} else if t := &columns[i].Type; t.Styled() {
			b = appendText(b, t.Shown(v))
		} else {
			b = appendText(b, v)
		}
	}
	return b
}

func appendText(b []byte, v value.Value) []byte {
	if v.Kind() == value.KindString {
		return appendCounted(b, v.Str())
	}
	at := len(b) // no other kind is longer than one byte can count
	b = v.AppendText(append(b, 0))
	b[at] = byte(len(b) - at - 1)
	return b
}

func appendBinaryRow(b []byte, columns []expr.Column, row []value.Value) []byte {
	const skippedBits = 2
	nulls := len(b) + 1
	b = append(b, make([]byte, 1+(len(row)+skippedBits+7)/8)...)
	for i, v := range row {
		switch t := &columns[i].Type; {
		case v.IsNull():
			b[nulls+(i+skippedBits)/8] |= 1 << ((i + skippedBits) % 8)
		case t.Kind.IsInteger() && t.Name != value.NameBit:
			b = binary.LittleEndian.AppendUint64(b, v.Uint())[:len(b)+integerForms[t.Size].size]
		case t.Kind == value.KindFloat && t.Size == 4:
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(v.Float())))
		case t.Kind == value.KindFloat:
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v.Float()))
		case t.Kind.IsTemporal():
			b = appendBinaryTemporal(b, v)
		default:
			b = appendText(b, t.Shown(v))
		}
	}
	return b
}

func appendBinaryTemporal(b []byte, v value.Value) []byte {
	c, at := v.Civil(), len(b)
	if v.Kind() == value.KindTime {
		b = append(b, 0, byte(flagIf(v.Duration() < 0, 1)))
		b = binary.LittleEndian.AppendUint32(b, uint32(c.Hour/24))
	} else if b = append(b, 0); c != (value.Civil{}) {
		b = append(binary.LittleEndian.AppendUint16(b, uint16(c.Year)), byte(c.Month), byte(c.Day))
	}
	if v.Kind() == value.KindTime || c.Clock() != 0 {
		if b = append(b, byte(c.Hour%24), byte(c.Minute), byte(c.Second)); c.Micro != 0 {
			b = binary.LittleEndian.AppendUint32(b, uint32(c.Micro))
		}
	}
	b[at] = byte(len(b) - at - 1)
	return b
}

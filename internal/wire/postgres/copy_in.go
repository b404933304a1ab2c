package postgres

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A copyReader cuts rows from a stream of CopyData messages, whose bounds mean nothing.
type copyReader struct {
	*resultWriter
	format  ast.CopyFormat
	columns []expr.Column
	// data is what has arrived and is yet to be used. done is set when no more will.
	data bytes.Buffer
	done bool
	row  []value.Value
}

func badCopy(format string, args ...any) error { return failure.New("22P04", format, args...) }

// CopyIn implements plan.Copier.
func (w *resultWriter) CopyIn(format ast.CopyFormat, columns []expr.Column) (next func() ([]value.Value, error), err error) {
	w.startCopy('G', format, columns)
	w.socket.ExpectWithin(0)
	r := &copyReader{resultWriter: w, format: format, columns: columns, row: make([]value.Value, len(columns))}
	switch err = w.flush(); {
	case err != nil:
		return nil, err
	case format.Binary:
		return r.nextBinary, r.skipBinaryHeader()
	case format.Header:
		if _, err = r.line(); errors.Is(err, io.EOF) {
			err = nil
		}
	}
	return r.nextText, err
}

// need reads until there are n bytes of data, or returns io.EOF.
func (r *copyReader) need(n int) error {
	limit := r.server.instance.Globals().MaxMessage
	if n > limit {
		return failure.New("54000", "COPY row is longer than %d bytes", limit)
	}
	for r.data.Len() < n {
		if r.done {
			return io.EOF
		}
		switch kind, body, err := r.read(limit); {
		case err != nil: // which must not pass for the end of the data
			return failure.New("08006", "unexpected EOF on client connection with an open transaction")
		case kind == 'd':
			r.data.Write(body)
		case kind == 'c':
			r.done = true
		case kind == 'f':
			return failure.New("57014", "COPY from stdin failed: %s", bytes.TrimRight(body, "\x00"))
		case kind != 'H' && kind != 'S': // a client may send these before it knows that this is a COPY
			r.broken = violation("unexpected message type 0x%02X during COPY from stdin", kind)
			return r.broken
		}
	}
	return nil
}

// drain drops what follows the end of the data, and returns io.EOF.
func (r *copyReader) drain() (err error) {
	for ; err == nil; err = r.need(1) {
		r.data.Reset()
	}
	return err
}

// take returns bytes of the binary format, which are valid until more are read.
func (r *copyReader) take(n int) ([]byte, error) {
	err := r.need(n)
	if errors.Is(err, io.EOF) {
		err = badCopy("unexpected EOF in COPY data")
	}
	return r.data.Next(n), err
}

func (r *copyReader) skipBinaryHeader() error {
	header, err := r.take(len(copySignature) + 4 + 4)
	if err != nil {
		return err
	}
	d := decoder{rest: header}
	if string(d.bytes(len(copySignature))) != copySignature {
		return badCopy("COPY file signature not recognized")
	}
	if d.uint(4)>>16 != 0 {
		return badCopy("unrecognized critical flags in COPY file header")
	}
	_, err = r.take(d.uint(4))
	return err
}

func (r *copyReader) nextBinary() ([]value.Value, error) {
	if err := r.need(1); err != nil {
		return nil, err
	}
	b, err := r.take(2)
	switch count := int(int16(bigEndian(b))); {
	case err != nil:
		return nil, err
	case count == -1:
		return nil, cmp.Or(r.need(1), badCopy("received copy data after EOF marker"))
	case count != len(r.row):
		return nil, badCopy("row field count is %d, expected %d", count, len(r.row))
	}
	for i := range r.row {
		r.row[i] = value.Value{}
		if b, err = r.take(lengthSize); err == nil && bigEndian(b) != nullLength {
			if b, err = r.take(int(bigEndian(b))); err == nil {
				r.row[i], err = r.codec.decode(b, r.fields[i])
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return r.row, nil
}

// isPlain reports whether nothing in a line is escaped or quoted.
func (r *copyReader) isPlain(line []byte) bool {
	if r.format.CSV {
		return bytes.IndexByte(line, r.format.Quote) < 0
	}
	return bytes.IndexByte(line, '\\') < 0
}

// line returns the text up to the next line break that is neither escaped nor quoted.
func (r *copyReader) line() ([]byte, error) {
	f := &r.format
	if line, _, whole := bytes.Cut(r.data.Bytes(), []byte{'\n'}); whole && r.isPlain(line) {
		r.data.Next(len(line) + 1)
		return bytes.TrimSuffix(line, []byte{'\r'}), nil
	}
	var quoted, escaped, endsInReturn bool
	for at := 0; ; {
		if err := r.need(at + 1); errors.Is(err, io.EOF) && at > 0 {
			return r.data.Next(at), nil
		} else if err != nil {
			return nil, err
		}
		for data := r.data.Bytes(); at < len(data); at++ {
			c := data[at]
			switch {
			case escaped:
				escaped, c = false, 0
			case !f.CSV && c == '\\', quoted && c == f.Escape && c != f.Quote:
				escaped = true
			case f.CSV && c == f.Quote:
				quoted = !quoted
			case c == '\n' && !quoted && endsInReturn:
				return r.data.Next(at + 1)[:at-1], nil
			case c == '\n' && !quoted:
				return r.data.Next(at + 1)[:at], nil
			}
			endsInReturn = c == '\r'
		}
	}
}

func (r *copyReader) nextText() ([]value.Value, error) {
	line, err := r.line()
	if err != nil {
		return nil, err
	}
	if !r.format.CSV && string(line) == endMarker {
		return nil, r.drain()
	}
	zone := r.codec.zone()
	more, plain, text := len(r.row) > 0 || len(line) > 0, r.isPlain(line), string(line)
	for i := range r.row {
		if !more {
			return nil, badCopy(`missing data for column "%s"`, r.columns[i].Name)
		}
		size := strings.IndexByte(text, r.format.Delimiter)
		switch {
		case !plain && r.format.CSV:
			size, err = r.unquote(line)
		case !plain:
			size = r.unescape(line)
		case size < 0:
			size = len(text)
		}
		field := text[:size]
		if r.row[i] = (value.Value{}); err == nil && field != r.format.Null {
			if !plain && len(r.text) != size {
				field = string(r.text)
			}
			r.row[i], err = datum.ParseText(field, r.fields[i].Type, zone)
		}
		if err != nil {
			return nil, err
		}
		more, size = size < len(line), min(size+1, len(line))
		line, text = line[size:], text[size:]
	}
	if more {
		return nil, badCopy("extra data after last expected column")
	}
	return r.row, nil
}

// unescape puts a line's first field in text, and returns how much of the line it takes up.
func (r *copyReader) unescape(line []byte) (at int) {
	for r.text = r.text[:0]; at < len(line) && line[at] != r.format.Delimiter; at++ {
		c := line[at]
		if c == '\\' && at+1 < len(line) {
			var size int
			c, size = readEscape(line[at+1:])
			at += size
		}
		r.text = append(r.text, c)
	}
	return at
}

// readEscape reads what follows a backslash.
func readEscape(b []byte) (c byte, size int) {
	if control := strings.IndexByte(controlLetters, b[0]); control >= 0 {
		return controls[control], 1
	}
	base, from := 8, 0
	if b[0] == 'x' {
		base, from = 16, 1
	}
	for size = min(3, len(b)); size > from; size-- {
		if n, err := strconv.ParseUint(string(b[from:size]), base, 16); err == nil {
			return byte(n), size
		}
	}
	return b[0], 1
}

// unquote is unescape for CSV.
func (r *copyReader) unquote(line []byte) (at int, err error) {
	f, quoted := &r.format, false
	for r.text = r.text[:0]; at < len(line) && (quoted || line[at] != f.Delimiter); at++ {
		switch c := line[at]; {
		case quoted && c == f.Escape && at+1 < len(line) && (line[at+1] == f.Quote || line[at+1] == f.Escape):
			at++
			r.text = append(r.text, line[at])
		case c == f.Quote:
			quoted = !quoted
		default:
			r.text = append(r.text, c)
		}
	}
	if quoted {
		err = badCopy("unterminated CSV quoted field")
	}
	return at, err
}

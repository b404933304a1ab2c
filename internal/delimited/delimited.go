// Package delimited reads the records of a file as MariaDB's LOAD DATA does. Terminators may be any
// strings, and an escape character works inside and outside quotes, which encoding/csv cannot do.
package delimited

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const (
	// MaxTerminator bounds the strings of a Format.
	MaxTerminator = 255
	maxRecord     = 64 << 20
	// fieldCost is what a field counts towards maxRecord beyond its text.
	fieldCost = 32
)

// A Format says how records are written. Quote and Escape are one byte or empty.
type Format struct {
	FieldEnd, LineEnd, LineStart string
	Quote, Escape                string
}

// A Reader splits a stream into records.
type Reader struct {
	Format
	in     *bufio.Reader
	err    error // the stream's, other than its end
	record []value.Value
	text   []byte
	size   int // of the record so far
}

// NewReader returns a reader of a format whose terminators are not empty.
func NewReader(in io.Reader, f Format) *Reader { return &Reader{Format: f, in: bufio.NewReader(in)} }

// Read returns the next record, which is valid until the call after, or io.EOF.
func (r *Reader) Read() ([]value.Value, error) {
	for r.LineStart != "" && !r.accept(r.LineStart) {
		if _, ok := r.next(); !ok {
			break
		}
	}
	if len(r.peek(1)) == 0 {
		return nil, r.end()
	}
	r.record, r.size = r.record[:0], 0
	for more := true; more && r.err == nil; r.size += fieldCost {
		var field value.Value
		field, more = r.field()
		r.record = append(r.record, field)
	}
	return r.record, r.err
}

// SkipLine passes a line without regard to quotes. It returns io.EOF after the last.
func (r *Reader) SkipLine() error {
	for !r.accept(r.LineEnd) {
		r.accept(r.Escape)
		if _, ok := r.next(); !ok {
			return r.end()
		}
	}
	return nil
}

func (r *Reader) end() error {
	if r.err != nil {
		return r.err
	}
	return io.EOF
}

// field reads a field and its terminator, and reports whether the record goes on.
func (r *Reader) field() (_ value.Value, more bool) {
	r.text = r.text[:0]
	quoted, closed, escapedN := r.accept(r.Quote), false, false
	for ; r.err == nil; r.size++ {
		if r.size > maxRecord {
			r.err = sqlerr.NotSupported.New("a record of over 64 MiB")
		}
		if quoted && r.accept(r.Quote) {
			if closed = r.atTerminator(); !closed {
				r.accept(r.Quote) // a doubled one
				r.text = append(r.text, r.Quote...)
				continue
			}
		}
		if !quoted || closed {
			if r.accept(r.LineEnd) {
				break
			} else if more = r.accept(r.FieldEnd); more {
				break
			}
		}
		escaped := r.Escape != r.Quote && r.accept(r.Escape)
		b, ok := r.next()
		if !ok {
			if escaped {
				r.text = append(r.text, r.Escape...)
			}
			break
		}
		if i := strings.IndexByte("0bnrtZ", b); escaped && i >= 0 {
			b = "\x00\b\n\r\t\x1a"[i]
		}
		r.text, escapedN = append(r.text, b), escaped && b == 'N'
	}
	switch {
	case escapedN && len(r.text) == 1, r.Quote != "" && !quoted && string(r.text) == "NULL":
		return value.Value{}, more
	case quoted && !closed:
		return value.String(r.Quote + string(r.text)), more
	}
	return value.String(string(r.text)), more
}

func (r *Reader) atTerminator() bool {
	return r.at(r.LineEnd) || r.at(r.FieldEnd) || len(r.peek(1)) == 0
}

func (r *Reader) at(text string) bool { return text != "" && string(r.peek(len(text))) == text }

func (r *Reader) accept(text string) bool {
	found := r.at(text)
	if found {
		_, _ = r.in.Discard(len(text)) // it is in the buffer
	}
	return found
}

func (r *Reader) peek(n int) []byte {
	ahead, err := r.in.Peek(n)
	r.note(err)
	return ahead
}

func (r *Reader) next() (b byte, ok bool) {
	b, err := r.in.ReadByte()
	r.note(err)
	return b, err == nil
}

func (r *Reader) note(err error) {
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
}

package postgres

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

const (
	copySignature = "PGCOPY\n\xff\r\n\x00"
	// endMarker, alone in a line of the text format, ends the data.
	endMarker = `\.`
	// The text format writes each of controls as a backslash and its letter.
	controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"
)

// startCopy tells the client, in a CopyInResponse or a CopyOutResponse, how the rows are written.
func (w *resultWriter) startCopy(kind byte, format ast.CopyFormat, columns []expr.Column) {
	code := formats{0, 0}
	if format.Binary {
		code[1] = 1
	}
	w.useFields(columns, code)
	w.begin(kind)
	w.out = append(binary.BigEndian.AppendUint16(append(w.out, code[1]), uint16(len(columns))), slices.Repeat(code, len(columns))...)
	w.end()
}

// CopyOut implements plan.Copier.
func (w *resultWriter) CopyOut(format ast.CopyFormat, columns []expr.Column) error {
	w.copying, w.limit = &format, 0
	w.startCopy('H', format, columns)
	if format.Binary {
		w.write(&pgproto3.CopyData{Data: append([]byte(copySignature), make([]byte, 4+4)...)}) // no flags, no extension
	} else if format.Header {
		w.begin('d')
		for i, c := range columns {
			w.out = w.appendQuoted(w.delimit(i), []byte(c.Name))
		}
		w.out = append(w.out, '\n')
		w.end()
	}
	return nil
}

func (w *resultWriter) delimit(column int) []byte {
	if column == 0 {
		return w.out
	}
	return append(w.out, w.copying.Delimiter)
}

func (w *resultWriter) writeCopied(row []value.Value) (err error) {
	if w.copying.Binary {
		return w.writeCounted('d', row)
	}
	w.begin('d')
	for i, v := range row {
		if w.out = w.delimit(i); v.IsNull() {
			w.out = append(w.out, w.copying.Null...)
			continue
		}
		if w.text, err = w.codec.encode(w.text[:0], v, &w.fields[i]); err != nil {
			return err
		}
		w.out = w.appendQuoted(w.out, w.text)
	}
	w.out = append(w.out, '\n')
	w.end()
	return nil
}

func (w *resultWriter) appendQuoted(b, text []byte) []byte {
	f := w.copying
	if !f.CSV {
		for _, c := range text {
			if control := strings.IndexByte(controls, c); control >= 0 {
				b, c = append(b, '\\'), controlLetters[control]
			} else if c == '\\' || c == f.Delimiter {
				b = append(b, '\\')
			}
			b = append(b, c)
		}
		return b
	}
	special := string([]byte{f.Delimiter, f.Quote, '\n', '\r'})
	if !bytes.ContainsAny(text, special) && string(text) != f.Null && (string(text) != endMarker || len(w.fields) > 1) {
		return append(b, text...)
	}
	b = append(b, f.Quote)
	for _, c := range text {
		if c == f.Quote || c == f.Escape {
			b = append(b, f.Escape)
		}
		b = append(b, c)
	}
	return append(b, f.Quote)
}

func (w *resultWriter) endCopy() {
	if w.copying.Binary {
		w.write(&pgproto3.CopyData{Data: []byte{0xFF, 0xFF}})
	}
	w.write(&pgproto3.CopyDone{})
}

package dialect

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// LongInsert is the length of text from which an INSERT's later rows are read without the grammar.
// A dump is mostly such rows, and a tree for each value costs more than storing it.
const LongInsert = 4 << 10

// A ValuesList follows the tokens of an INSERT up to the end of its second row.
type ValuesList struct {
	open               bool
	depth, rows, width int
}

// Pass takes the next token, and reports whether it ends the second row.
func (l *ValuesList) Pass(token string) bool {
	switch {
	case token == "(":
		l.depth++
	case token == ")":
		if l.depth--; l.open && l.depth == 0 {
			l.rows++
			return l.rows == 2
		}
	case l.depth == 0 && token != ",":
		*l = ValuesList{open: strings.EqualFold(token, "VALUES"), width: 1}
	case l.depth == 1 && token == "," && l.rows == 0:
		l.width++
	}
	return false
}

// Literals is a dialect's lexer, as ReadRest needs it.
type Literals struct {
	Text string
	At   *int
	// Other reads a literal that is not a short number. It need not know every kind.
	Other func() (v value.Value, ok bool)
}

// ReadRest reads the rows after the second, if all are plain literals. If not, it returns nil and
// leaves the lexer anywhere.
func (l *ValuesList) ReadRest(from Literals) (values []value.Value) {
	for start := *from.At; from.accept(','); {
		for i, before := 0, byte('('); i < l.width; i, before = i+1, ',' {
			if !from.accept(before) {
				return nil
			}
			negative := from.accept('-')
			v, ok := from.shortNumber(negative)
			if !ok && !negative {
				v, ok = from.Other()
			}
			if !ok {
				return nil
			}
			values = append(values, v)
		}
		if !from.accept(')') {
			return nil
		}
		if len(values) == l.width { // guess how many follow
			rest, _, _ := strings.Cut(from.Text[*from.At:], ";")
			values = slices.Grow(values, min(strings.Count(rest, ","), 2*l.width*len(rest)/(*from.At-start)))
		}
	}
	return values
}

// Attach gives the statement its other rows, or reports that the list was not its own.
func (l *ValuesList) Attach(statement ast.Statement, rest []value.Value) bool {
	insert, ok := statement.(*ast.Insert)
	if !ok || len(insert.Rows) != 2 || len(insert.Rows[0]) != l.width {
		return false
	}
	insert.MoreRows = rest
	return true
}

// accept passes spaces, and then a symbol if it is next.
func (l *Literals) accept(symbol byte) bool {
	for at := *l.At; at < len(l.Text); at++ {
		if c := l.Text[at]; c == symbol {
			*l.At = at + 1
			return true
		} else if c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			*l.At = at
			break
		}
	}
	return false
}

// shortNumber reads an integer or a decimal that fits 64 bits, with nothing else stuck to it.
func (l *Literals) shortNumber(negative bool) (v value.Value, ok bool) {
	const maxDigits = 18
	text, point := l.Text[*l.At:], 0
	var n int64
	for i := range min(len(text), maxDigits+1) {
		switch c := text[i]; {
		case '0' <= c && c <= '9':
			n = n*10 + int64(c-'0')
		case i == 0 || i == point+1 && point > 0:
			return v, false
		case c == '.' && point == 0:
			point = i
		case c != ',' && c != ')' && c > ' ':
			return v, false
		default:
			if *l.At += i; negative {
				n = -n
			}
			if point > 0 {
				return value.Decimal(n, i-point-1), true
			}
			return value.Int(n), true
		}
	}
	return v, false
}

package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// parseLongInsert shows the grammar an INSERT without most of its rows. It returns nil for any other
// statement, and for one with a mistake, whose place only the whole text can give.
func (p *Parser) parseLongInsert() ast.Statement {
	l := lexer{text: p.text}
	t := l.first()
	if len(p.text) < dialect.LongInsert || !p.direct || !l.is(t, "insert") {
		return nil
	}
	var list dialect.ValuesList
	for ; !list.Pass(l.text[t.start:t.end]); t = l.next() {
		if t.kind == endOfText {
			return nil
		}
	}
	rows := list.ReadRest(dialect.Literals{Text: l.text, At: &l.at, Other: l.plainLiteral})
	if rows == nil || !utf8.ValidString(p.text) || strings.IndexByte(p.text, 0) >= 0 {
		return nil
	}
	if statement, err := p.translate(p.text[:t.end] + " " + p.text[l.at:]); err == nil && list.Attach(statement, rows) {
		return statement
	}
	return nil
}

func (l *lexer) plainLiteral() (v value.Value, ok bool) {
	t := l.next()
	text := l.text[t.start:t.end]
	if t.kind != quoted || text[0] != '\'' || strings.Count(text, "'")%2 != 0 {
		return value.Null, l.is(t, "null")
	}
	return value.String(strings.ReplaceAll(text[1:len(text)-1], "''", "'")), true
}

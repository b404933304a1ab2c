package syntax

import (
	"strings"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// setRowsAside reads the rest of a long INSERT's rows as values, if it can, so that they never
// become tokens.
func (p *Parser) setRowsAside() {
	if !p.is(0, "INSERT") && !p.is(0, "REPLACE") {
		return
	}
	before := p.lexer
	if p.moreRows = p.list.ReadRest(dialect.Literals{Text: p.text, At: &p.at, Other: p.plainLiteral}); p.moreRows == nil {
		p.lexer = before
	}
}

func (l *lexer) plainLiteral() (v value.Value, ok bool) {
	t, err := l.next()
	switch text := l.text[t.start:t.end]; {
	case err != nil:
		return v, false
	case t.kind == stringToken:
		return value.String(l.unquote(t)), true
	case t.kind == numberToken:
		return number(text)
	default:
		return value.Null, strings.EqualFold(text, "NULL")
	}
}

// parseLongInsert starts again with the whole text if anything is amiss, so that errors quote it.
func (p *Parser) parseLongInsert() (ast.Statement, error) {
	if statement, err := p.parseTokens(); err == nil && p.list.Attach(statement, p.moreRows) {
		return statement, nil
	}
	rest := p.scanned.Rest
	if _, err := p.scan(p.text, true, false, false); err != nil {
		return nil, err
	}
	p.scanned.Rest = rest
	return p.parseTokens()
}

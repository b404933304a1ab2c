package syntax

import (
	"strings"
	"time"

	tree "github.com/sqlc-dev/marino/ast"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
)

// translate parses and translates a statement's written text. It returns the grammar's error, and
// refuses what cannot be translated. marino has no RETURNING, so it reads that list as a SELECT's.
func (p *Parser) translate(text string, wait *time.Duration) (ast.Statement, error) {
	at := p.returningAt(text)
	node, err := p.parse(text[:at])
	if err != nil {
		return nil, err
	}
	t := p.translator(text, 0)
	t.wait = wait
	statement := t.statement(node)
	if at == len(text) {
		return statement, nil
	}
	// The padding keeps the placeholders where they were.
	if node, err = p.parse(strings.Repeat(" ", at) + "SELECT   " + text[at+len("RETURNING"):]); err != nil {
		return nil, err
	}
	var items []ast.Item
	if list, ok := node.(*tree.SelectStmt); ok && list.From == nil && list.Where == nil && list.OrderBy == nil && list.Limit == nil {
		items = t.block(list).Items
	}
	if insert, ok := statement.(*ast.Insert); ok && items != nil {
		insert.Returning = items
	} else if removal, ok := statement.(*ast.Delete); ok && items != nil && removal.Table != nil {
		removal.Returning = items
	} else {
		return nil, failure.SyntaxAt(text, at)
	}
	return statement, nil
}

// returningAt returns where a change's RETURNING starts, or else the text's length.
func (p *Parser) returningAt(text string) int {
	if !p.is(0, "INSERT") && !p.is(0, "REPLACE") && !p.is(0, "DELETE") {
		return len(text)
	}
	l, depth, qualified := lexer{Options: p.Options, text: text}, 0, false
	for t, err := l.next(); err == nil && t.kind != endOfStatement; t, err = l.next() {
		raw := text[t.start:t.end]
		switch {
		case raw == "(":
			depth++
		case raw == ")":
			depth--
		case depth == 0 && !qualified && strings.EqualFold(raw, "RETURNING"):
			return t.start
		}
		qualified = raw == "." || raw == "@"
	}
	return len(text)
}

// Package syntax reads SQLite's grammar, with meyer, and translates it into the shared tree.
//
// The names of tables and aliases are folded to lower case here, since the catalog compares them exactly.
package syntax

import (
	"errors"
	"fmt"
	"strings"

	tree "github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/parser"
	"github.com/sqlc-dev/meyer/token"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// SQLite's own limits.
const (
	maxDepth        = 1000
	maxPlaceholders = 32766
	maxCompound     = 500
)

// maxKeyBytes keeps long statements, which are seldom repeated, out of the plan cache.
const maxKeyBytes = 4096

// A Parser implements dialect.Parser.
type Parser struct {
	scanned dialect.Scanned
	direct  bool
	// source is the text that was lexed, and ahead its tokens after the latest statement, so that
	// a script is lexed once.
	source string
	ahead  []token.Token
	// lifted holds where each literal taken out starts in the statement.
	lifted []int
}

// Scan implements dialect.Parser.
func (p *Parser) Scan(text string, direct, several bool) (*dialect.Scanned, error) {
	if text == "" || text != p.scanned.Rest {
		p.source = strings.TrimPrefix(text, "\ufeff")
		p.ahead = skipEmpty(lexer.Lex(p.source))
	}
	n := 0
	for p.ahead[n].Kind != token.EOF && p.ahead[n].Kind != token.SEMI {
		n++
	}
	tokens := p.ahead[:n]
	p.ahead, p.direct, p.lifted = skipEmpty(p.ahead[n:]), direct, p.lifted[:0]
	p.scanned = dialect.Scanned{Key: p.scanned.Key[:0], Lifted: p.scanned.Lifted[:0]}
	if n == 0 {
		return &p.scanned, nil
	}
	if tokens[0].Kind == token.CREATE && n > 2 && (tokens[1].Kind == token.TRIGGER || tokens[2].Kind == token.TRIGGER) {
		return nil, sqlerr.NotSupported.New("CREATE TRIGGER") // its body has semicolons
	}
	if next := p.ahead[0]; next.Kind != token.EOF && !several {
		return nil, Mistake("only one statement can be run here")
	} else if next.Kind != token.EOF {
		p.scanned.Rest = p.source[next.Pos:]
	}
	if p.scanned.Shown = p.source[tokens[0].Pos:tokens[n-1].End]; direct && len(p.scanned.Shown) <= maxKeyBytes {
		p.lift(tokens)
	}
	return &p.scanned, nil
}

func skipEmpty(tokens []token.Token) []token.Token {
	for tokens[0].Kind == token.SEMI {
		tokens = tokens[1:]
	}
	return tokens
}

// lift makes the key, and takes out the literals that can neither name a column nor number one.
func (p *Parser) lift(tokens []token.Token) {
	s, copied, depth, lifting := &p.scanned, tokens[0].Pos, 0, false
	switch tokens[0].Kind {
	case token.SELECT, token.INSERT, token.REPLACE, token.UPDATE, token.DELETE:
	case token.BEGIN, token.COMMIT, token.END, token.ROLLBACK, token.SAVEPOINT, token.RELEASE, token.WITH:
		s.Key = append(s.Key, s.Shown...)
		return
	default:
		return
	}
	for _, t := range tokens {
		switch t.Kind {
		case token.LP:
			depth++
		case token.RP:
			depth--
		case token.WHERE, token.VALUES, token.SET:
			lifting = lifting || depth == 0
		case token.SELECT, token.ORDER, token.GROUP, token.HAVING, token.RETURNING:
			lifting = false
		case token.VARIABLE: // it must not pass for a literal
			s.Key, s.Lifted, p.lifted = s.Key[:0], s.Lifted[:0], p.lifted[:0]
			return
		case token.INTEGER, token.FLOAT, token.STRING:
			if v, plain := plainLiteral(t.Kind, t.Text(p.source)); lifting && plain {
				s.Key, copied = append(append(s.Key, p.source[copied:t.Pos]...), '?'), t.End
				s.Lifted, p.lifted = append(s.Lifted, v), append(p.lifted, t.Pos-tokens[0].Pos)
			}
		default:
		}
	}
	s.Key = append(s.Key, p.source[copied:tokens[len(tokens)-1].End]...)
}

// Parse implements dialect.Parser.
func (p *Parser) Parse() (ast.Statement, error) {
	s := &p.scanned
	if s.Shown == "" {
		return &ast.Nothing{}, nil
	}
	text := strings.Clone(s.Shown) // the tree must not keep a whole script alive
	parsed, err := parser.ParseStatement(text)
	if err != nil {
		return nil, reword(err)
	}
	t := &translator{text: text, lifted: p.lifted}
	statement := t.statement(parsed)
	if t.placed < len(p.lifted) { // a string stood for a name
		s.Key = nil
	}
	if s.Placeholders, s.Names, s.Tag = len(t.names), t.names, t.tag; p.direct && len(t.names) > 0 {
		t.fail("the statement has placeholders, and was given no arguments")
	}
	return statement, t.err
}

// ParseExpr reads an expression that the catalog keeps.
func ParseExpr(text string) (ast.Expr, error) {
	parsed, err := parser.ParseExpr(text)
	if err != nil {
		return nil, reword(err)
	}
	t := &translator{text: text}
	e := t.expr(parsed)
	if len(t.names) > 0 {
		t.fail("parameters prohibited in a table's definition")
	}
	return e, t.err
}

// RenameColumn replaces a column's name in such an expression.
func RenameColumn(text, from, to string) string {
	parsed, err := parser.ParseExpr(text)
	if err != nil {
		return text
	}
	return replace(text, columnsIn(parsed), from, func(*tree.Ident) string { return Quote(to) })
}

// Quote writes a name so that it reads back.
func Quote(name string) string {
	if tokens := lexer.Lex(name); tokens[0].Kind == token.ID && tokens[0].Text(name) == name && !strings.ContainsAny(name, "\"`[") {
		return name
	}
	return doubleQuote(name)
}

// Mistake returns SQLite's general error.
func Mistake(format string, args ...any) error {
	return &sqlerr.Report{Code: 1, State: "42000", Message: fmt.Sprintf(format, args...)}
}

func reword(err error) error {
	if e, ok := errors.AsType[*parser.Error](err); ok {
		return Mistake("%s", e.Message)
	}
	return err
}

// A translator keeps the first error, and goes on to return a tree that is then of no use.
type translator struct {
	text   string
	lifted []int
	placed int // of the lifted literals
	names  []string
	tag    string
	depth  int
	err    error
}

func (t *translator) fail(format string, args ...any) {
	if t.err == nil {
		t.err = Mistake(format, args...)
	}
}

func (t *translator) refuse(feature string) {
	if t.err == nil {
		t.err = sqlerr.NotSupported.New(feature)
	}
}

func fold(name string) string { return value.LowerASCII(name) }

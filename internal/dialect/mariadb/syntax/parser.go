// Package syntax turns MariaDB's SQL into Isola's syntax tree.
//
// A token layer comes first. It cuts a text into statements, bounds their nesting, and writes
// each again with "?" for its literals:
//
//	UPDATE item SET stock = 9 WHERE id = 1   ->   UPDATE item SET stock = ? WHERE id = ?
//
// That text is both the key of the plan cache and the input of the marino parser, whose tree is
// then translated. marino reads MySQL's grammar and drops or refuses some of MariaDB's, so
// transaction control, SET, SHOW and account statements are parsed here from the tokens, and a few
// clauses are respelled on the way.
package syntax

import (
	"strings"

	"github.com/sqlc-dev/marino/parser"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// VersionNumber is the MariaDB release whose behaviour Isola follows, as in /*!101119 … */.
const VersionNumber = 101119

const (
	// maxKeySize is the longest statement whose plan is worth keeping.
	maxKeySize = 16 << 10
	// keptTokens bounds the buffers that a parser holds on to between statements.
	keptTokens = 4096
)

// A Parser reads the statements of one session.
type Parser struct {
	options func() Options
	grammar *parser.Parser

	lexer
	tokens  []token // of the latest statement, ending with endOfStatement
	scanned dialect.Scanned
	written []byte
	// moreRows are those of a long INSERT that tokens leaves out.
	list     dialect.ValuesList
	moreRows []value.Value
}

// NewParser returns a parser that asks for the session's options before each statement.
func NewParser(options func() Options) *Parser { return &Parser{options: options} }

// Scan implements dialect.Parser.
func (p *Parser) Scan(text string, direct, several bool) (*dialect.Scanned, error) {
	return p.scan(text, direct, several, direct && len(text) >= dialect.LongInsert)
}

func (p *Parser) scan(text string, direct, several, long bool) (*dialect.Scanned, error) {
	p.list, p.moreRows = dialect.ValuesList{}, nil
	if cap(p.tokens) > keptTokens || cap(p.written) > maxKeySize {
		p.tokens, p.written, p.scanned.Lifted = nil, nil, nil
	}
	p.lexer, p.tokens = lexer{Options: p.options(), text: text}, p.tokens[:0]
	clear(p.scanned.Lifted)
	p.scanned = dialect.Scanned{Lifted: p.scanned.Lifted[:0]}
	for t := (token{kind: word}); t.kind != endOfStatement; p.tokens = append(p.tokens, t) {
		var err error
		if t, err = p.next(); err != nil {
			return nil, err
		}
		if t.kind == symbol && text[t.start] == '?' {
			if p.scanned.Placeholders++; direct {
				return nil, failure.SyntaxAt(text, t.start)
			}
		}
		if long && p.list.Pass(text[t.start:t.end]) {
			long = false
			p.setRowsAside()
		}
	}
	if err := p.scanBody(); err != nil {
		return nil, err
	}
	if p.skipBlank() != nil || strings.Trim(text[p.at:], "; \t\r\n") != "" {
		if p.scanned.Rest = text[p.at:]; !several {
			return nil, failure.SyntaxAt(text, p.at)
		}
	}
	p.text = text[:p.tokens[len(p.tokens)-1].start]
	p.scanned.Shown = p.text[p.tokens[0].start:]
	switch first := p.keyword(0); first {
	case "SELECT", "INSERT", "UPDATE", "DELETE", "REPLACE", "WITH", "(":
		p.write(0, len(p.tokens)-1, direct)
	case "BEGIN", "START", "COMMIT", "ROLLBACK":
		p.written = append(p.written[:0], p.text...)
	default:
		p.hidePasswords()
		return &p.scanned, nil
	}
	if len(p.written) <= maxKeySize && p.moreRows == nil {
		p.scanned.Key = p.written
	}
	return &p.scanned, nil
}

// hidePasswords cuts what is shown short of a password, or of a string that may be a statement with one.
func (p *Parser) hidePasswords() {
	builds := p.is(0, "PREPARE") || p.is(0, "SET")
	for i, t := range p.tokens {
		if p.is(i, "IDENTIFIED") || p.is(i, "PASSWORD") {
			p.scanned.Shown = p.text[p.tokens[0].start:t.end] + " …"
			return
		}
		if builds && t.kind == stringToken {
			if text := strings.ToUpper(p.raw(i)); strings.Contains(text, "IDENTIFIED") || strings.Contains(text, "PASSWORD") {
				p.scanned.Shown = p.text[p.tokens[0].start:t.start] + "…"
				return
			}
		}
	}
}

// Parse implements dialect.Parser.
func (p *Parser) Parse() (ast.Statement, error) {
	if p.moreRows != nil {
		return p.parseLongInsert()
	}
	return p.parseTokens()
}

func (p *Parser) parseTokens() (statement ast.Statement, err error) {
	defer recoverRefusal(&err)
	if len(p.tokens) == 1 {
		if strings.Trim(p.text, " \t\r\n") == "" {
			return nil, failure.EmptyQuery.New()
		}
		return &ast.Nothing{}, nil
	}
	p.checkLimits()
	if statement = p.viewOrRoutine(); statement != nil {
		return statement, nil
	}
	c := &cursor{Parser: p}
	if statement = c.control(); statement != nil {
		c.expectEnd()
		return statement, nil
	}
	if len(p.scanned.Lifted) > 0 {
		if statement, err := p.translate(string(p.written), nil); err == nil {
			return statement, nil
		}
		// The grammar wants a literal somewhere, or the statement is wrong and must be quoted as it was.
		p.scanned.Key, p.scanned.Lifted = nil, p.scanned.Lifted[:0]
	}
	return p.general(0), nil
}

// ParseExpr reads an expression that the catalog keeps, whatever the session's options. No text is nil.
func ParseExpr(text string) (e ast.Expr, err error) {
	defer recoverRefusal(&err)
	p := NewParser(func() Options { return Options{} })
	if _, err := p.Scan(text, false, false); err != nil || text == "" {
		return nil, err
	}
	return p.expressions(0, len(p.tokens)-1)[0], nil
}

// RenameColumn replaces a column's name in an expression that the catalog keeps.
func RenameColumn(text, from, to string) string {
	l, copied := lexer{text: text}, 0
	var renamed strings.Builder
	for t, err := l.next(); err == nil && t.kind != endOfStatement; t, err = l.next() {
		if t.kind == quotedName && strings.EqualFold(l.unquote(t), from) {
			renamed.WriteString(text[copied:t.start] + QuoteName(to))
			copied = t.end
		}
	}
	return renamed.String() + text[copied:]
}

// QuoteName writes a name so that it reads back as that name.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

var stringEscapes = strings.NewReplacer(`'`, `''`, `\`, `\\`, "\x00", `\0`, "\n", `\n`, "\r", `\r`)

// QuoteString writes a string literal.
func QuoteString(s string) string { return "'" + stringEscapes.Replace(s) + "'" }

// A refusal carries an error out of the recursive descent. It never leaves the package.
type refusal struct{ err error }

func refuse(err error) { panic(refusal{err}) }

func recoverRefusal(err *error) {
	switch caught := recover().(type) {
	case nil:
	case refusal:
		*err = caught.err
	default:
		panic(caught)
	}
}

func (p *Parser) raw(i int) string { return p.text[p.tokens[i].start:p.tokens[i].end] }

// is reports whether token i is a given keyword or symbol.
func (p *Parser) is(i int, text string) bool {
	if i < 0 || i >= len(p.tokens) {
		return false
	}
	t := p.tokens[i]
	return t.end-t.start == len(text) && strings.EqualFold(p.text[t.start:t.end], text)
}

// are reports whether the tokens from i on are the given ones.
func (p *Parser) are(i int, texts ...string) bool {
	for n, text := range texts {
		if !p.is(i+n, text) {
			return false
		}
	}
	return true
}

// keyword returns token i in upper case, or "" unless it is a word or a symbol.
func (p *Parser) keyword(i int) string {
	if i >= len(p.tokens) || p.tokens[i].kind != word && p.tokens[i].kind != symbol {
		return ""
	}
	return strings.ToUpper(p.raw(i))
}

func (p *Parser) syntaxError(i int) { refuse(failure.SyntaxAt(p.text, p.tokens[i].start)) }

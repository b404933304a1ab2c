// Package syntax turns PostgreSQL's SQL into Isola's syntax tree.
//
// A token layer cuts a text into statements and takes the literals out of each:
//
//	UPDATE item SET stock = 9 WHERE id = 1   ->   UPDATE item SET stock = ? WHERE id = ?
//
// That is the key of the plan cache. Only for a new key does the oliphant parser read the statement,
// as it was written; its tree is translated with a parameter wherever a literal was taken out.
package syntax

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/oliphant"
	pg "github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// maxKeySize is the longest statement whose plan is worth keeping.
const maxKeySize = 16 << 10

// A Parser reads the statements of one session.
type Parser struct {
	host dialect.Host

	text    string // up to the end of the latest statement
	direct  bool
	scanned dialect.Scanned
	key     []byte
	lifted  []int32 // for each of scanned.Lifted, where it starts with any minus sign and without
	// checked is the rest of a text that has no syntax error, so that none is checked twice.
	checked string
}

// NewParser returns a session's parser.
func NewParser(host dialect.Host) *Parser { return &Parser{host: host} }

// Scan implements dialect.Parser.
func (p *Parser) Scan(text string, direct, several bool) (*dialect.Scanned, error) {
	p.scanned, p.lifted, p.direct = dialect.Scanned{Lifted: p.scanned.Lifted[:0]}, p.lifted[:0], direct
	l := lexer{text: text}
	first := l.first()
	end, lift, secret := p.survey(&l, first)
	p.text, p.scanned.Shown = text[:end], text[first.start:end]
	if secret > 0 {
		p.scanned.Shown = text[first.start:secret] + " …"
	}
	if rest := text[l.at:]; l.first().kind != endOfText {
		p.scanned.Rest = rest
		if text != p.checked {
			if _, err := parse(text); err != nil {
				return nil, err
			}
		}
		if !several {
			return nil, failure.New("42601", "cannot insert multiple commands into a prepared statement")
		}
	}
	p.checked = p.scanned.Rest
	longInsert := end >= dialect.LongInsert && l.is(first, "insert")
	if end-first.start <= maxKeySize && !longInsert && direct && p.scanned.Placeholders == 0 &&
		l.isAny(first, "select", "update", "insert", "delete", "with", "begin", "start", "commit", "end", "rollback") {
		p.writeKey(first.start, lift)
	}
	return &p.scanned, nil
}

// survey reads one statement and counts its placeholders. It returns where it ends, the place
// before which its literals may be lifted, and the place after which it may hold a password.
func (p *Parser) survey(l *lexer, first token) (end, lift, secret int) {
	end, lift = first.start, len(l.text)
	account := l.isAny(first, "create", "alter")
	for t := first; !l.ends(t); t = l.next() {
		switch end = t.end; {
		case t.kind == placeholder:
			n, _ := strconv.Atoi(l.text[t.start+1 : t.end])
			p.scanned.Placeholders = max(p.scanned.Placeholders, min(n, maxPlaceholders))
		case t.kind != word:
		case l.isAny(t, "group", "distinct"): // equal expressions must be seen to be equal
			lift = 0
		case l.is(t, "order"): // a number may be a position
			lift = min(lift, t.start)
		case account && secret == 0 && l.is(t, "password"):
			secret = t.end
		}
	}
	return end, lift, secret
}

// writeKey lifts the literals before a place, and leaves for each a mark of its type. A mark starts
// with a byte that no valid text has.
func (p *Parser) writeKey(from, before int) {
	if strings.IndexByte(p.text, 0) >= 0 {
		return
	}
	l, key := lexer{text: p.text, at: from}, p.key[:0]
	for previous, t := (token{}), l.next(); t.kind != endOfText && t.start < before; previous, t = t, l.next() {
		if v, mark := liftable(l, previous, t); mark != 0 {
			key, from = append(append(key, p.text[from:t.start]...), 0, mark), t.end
			if !l.is(previous, "-") {
				previous = t
			}
			p.scanned.Lifted = append(p.scanned.Lifted, v)
			p.lifted = append(p.lifted, int32(previous.start), int32(t.start))
		}
	}
	p.key = append(key, p.text[from:]...)
	p.scanned.Key = p.key
}

// liftable returns the value of the token that l has just read and a mark for its type, or no mark.
// A string after a word stays, since the word may be its prefix or type, or LIKE, whose plan
// depends on the pattern. So does one that the next token continues.
func liftable(l lexer, previous, t token) (v value.Value, mark byte) {
	switch text := l.text[t.start:t.end]; {
	case t.kind == number:
		return plainNumber(text)
	case text[0] == '\'' && l.isAny(previous, "=", ",", "(", "<", ">", "|") && l.next().kind != quoted &&
		strings.Count(text, "'")%2 == 0 && utf8.ValidString(text):
		return value.String(strings.ReplaceAll(text[1:len(text)-1], "''", "'")), 's'
	}
	return v, 0
}

// plainNumber gives no mark to a number whose type depends on its sign.
func plainNumber(text string) (v value.Value, mark byte) {
	var n int64
	point := -1
	for i := range len(text) {
		switch c := text[i]; {
		case isDigit(c) && i < 18:
			n = n*10 + int64(c-'0')
		case c == '.' && point < 0:
			point = i
		default:
			return v, 0
		}
	}
	switch {
	case point >= 0:
		return value.Decimal(n, len(text)-point-1), 'n'
	case n <= math.MaxInt32:
		return value.Int(n), '4'
	case n == -math.MinInt32:
		return v, 0
	}
	return value.Int(n), '8'
}

// Parse implements dialect.Parser.
func (p *Parser) Parse() (ast.Statement, error) {
	if statement := p.parseLongInsert(); statement != nil {
		return statement, nil
	}
	return p.translate(p.text)
}

func (p *Parser) translate(text string) (statement ast.Statement, err error) {
	defer recoverRefusal(&err)
	statements, err := parse(text)
	if err != nil {
		return nil, err
	}
	if len(statements) == 0 {
		return &ast.Nothing{}, nil
	}
	t := &translator{host: p.host, text: text, lifted: p.lifted, placeholders: !p.direct}
	statement, p.scanned.Tag = t.statement(statements[0].Stmt)
	if t.used != len(p.scanned.Lifted) {
		p.scanned.Key = nil // a literal has become part of the tree, as in varchar(9)
	}
	if _, ok := statement.(*ast.Prepare); ok {
		p.scanned.Placeholders = 0
	}
	return statement, nil
}

func parse(text string) ([]*pg.RawStmt, error) {
	if err := checkLimits(text); err != nil {
		return nil, err
	}
	tree, err := oliphant.Parse(text)
	if wrong, ok := errors.AsType[*parser.Error](err); ok {
		report := failure.New("42601", "%s", wrong.Message)
		if report.Position = wrong.Cursorpos; strings.Contains(wrong.Message, "not yet implemented") {
			report.State = "0A000"
		} else if strings.HasPrefix(wrong.Message, "frame ") {
			report.State = "42P20"
		}
		return nil, report
	}
	return tree.GetStmts(), err
}

// A translator builds one statement's tree.
type translator struct {
	host dialect.Host // nil for an expression that the catalog keeps
	text string
	// lifted is the Parser's, and used counts those of its literals that have become parameters.
	lifted       []int32
	used         int
	placeholders bool // they are allowed
	depth        int
	unnamed      int // numbers the subqueries in FROM, which need no alias
	// columns, subqueries and aggregates record what the expressions have held.
	columns                []*pg.String
	subqueries, aggregates int
}

// descend counts one level of the tree, until ascend.
func (t *translator) descend() {
	if t.depth++; t.depth > maxDepth {
		refuse(tooDeep())
	}
}

func (t *translator) ascend() { t.depth-- }

// A refusal carries an error out of the recursive descent. It never leaves the package.
type refusal struct{ err error }

func refuse(err error) { panic(refusal{err}) }

func fail(state, format string, args ...any) { refuse(failure.New(state, format, args...)) }

func unsupported(feature string) { refuse(sqlerr.NotSupported.New(feature)) }

// without refuses a feature if the statement has it.
func without(feature string, present bool) {
	if present {
		unsupported(feature)
	}
}

func recoverRefusal(err *error) {
	switch caught := recover().(type) {
	case nil:
	case refusal:
		*err = caught.err
	default:
		panic(caught)
	}
}

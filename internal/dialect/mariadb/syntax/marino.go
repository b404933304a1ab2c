package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tree "github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/mysql"
	"github.com/sqlc-dev/marino/parser"
	"github.com/sqlc-dev/marino/terror"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// parse runs marino on one statement.
func (p *Parser) parse(text string) (node tree.StmtNode, err error) {
	defer func() {
		if recover() != nil { // marino panics on some literals that it cannot hold
			p.grammar, err = nil, failure.SyntaxAt(text, 0)
		}
	}()
	grammar := p.grammar
	if grammar == nil {
		grammar = parser.New()
		grammar.SetMariaDB(true)
	}
	if len(text) <= maxKeySize { // a parser holds on to its latest tree
		p.grammar = grammar
	} else {
		p.grammar = nil
	}
	var mode mysql.SQLMode
	for flag, set := range map[mysql.SQLMode]bool{
		mysql.ModeANSIQuotes: p.ANSIQuotes, mysql.ModeNoBackslashEscapes: p.NoBackslashEscapes, mysql.ModePipesAsConcat: p.PipesAsConcat,
	} {
		if set {
			mode |= flag
		}
	}
	grammar.SetSQLMode(mode)
	nodes, _, err := grammar.ParseSQL(text)
	if err != nil {
		return nil, parseError(err)
	}
	if len(nodes) != 1 {
		return nil, failure.SyntaxAt(text, 0)
	}
	return nodes[0], nil
}

// parseError rewords marino's errors, which read: line 1 column 9 near "the rest" (total length 3000).
func parseError(err error) error {
	if coded, ok := errors.AsType[*terror.Error](err); ok && int(coded.Code()) != failure.Syntax.Code {
		described := terror.ToSQLError(coded)
		return &sqlerr.Report{Code: int(described.Code), State: described.State, Message: described.Message}
	}
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "line %d column %d", &line, &column)
	_, near, _ := strings.Cut(err.Error(), `near "`)
	return failure.Syntax.New(near[:max(0, strings.LastIndexByte(near, '"'))], max(line, 1))
}

// general parses the rest of the statement, from a token on, with marino.
func (p *Parser) general(from int) ast.Statement {
	if p.are(from, "CREATE", "OR", "REPLACE") {
		unsupported("CREATE OR REPLACE " + p.keyword(from+3))
	}
	wait := p.cutWait(from)
	p.write(from, len(p.tokens)-1, false)
	statement, err := p.translate(string(p.written), wait)
	if err != nil {
		p.refuseKnownGap(from)
		refuse(err)
	}
	return statement
}

// cutWait removes NOWAIT or WAIT n from a schema change, where marino does not take it.
func (p *Parser) cutWait(from int) *time.Duration {
	c := &cursor{p, from}
	switch c.keyword(from) {
	case "ALTER":
		if !c.accept("ALTER", "TABLE") {
			return nil
		}
		c.tableName()
	case "CREATE", "DROP", "TRUNCATE":
		if c.i = len(p.tokens) - 2; c.kind() == numberToken {
			c.i--
		}
	default:
		return nil
	}
	start := c.i
	if c.is(start-1, "TABLE") || c.is(start, "WAIT") && p.tokens[start+1].kind != numberToken {
		return nil // a table of that name
	}
	wait := c.wait()
	p.tokens = slices.Delete(p.tokens, start, c.i)
	return wait
}

// gaps lists, by their leading words, statements of MariaDB's that marino takes for syntax errors.
var gaps = [][]string{
	{"CREATE", "SEQUENCE"}, {"CREATE", "ROLE"}, {"ALTER", "ONLINE"}, {"ALTER", "IGNORE"}, {"ALTER", "TABLE", "IF"},
	{"BACKUP"}, {"CHECK"}, {"HANDLER"}, {"INSTALL"}, {"REPAIR"}, {"SHUTDOWN"}, {"VALUES"},
}

// gapsWithin lists such clauses.
var gapsWithin = [][]string{
	{"SYSTEM", "VERSIONING"}, {"CONSTRAINT", "IF"}, {"ROWS", "FETCH"}, {"ROWS", "EXAMINED"}, {"WITH", "TIES"},
	{"INET4"}, {"INET6"},
}

func (p *Parser) refuseKnownGap(from int) {
	for _, words := range gaps {
		if p.are(from, words...) {
			unsupported(strings.Join(words, " "))
		}
	}
	for i := range p.tokens {
		for _, words := range gapsWithin {
			if p.are(i, words...) && !p.is(i+len(words), "(") && (len(words) > 1 || p.is(from+1, "TABLE")) {
				unsupported(strings.Join(words, " "))
			}
		}
	}
}

// expressions parses tokens [from, to) as a list of expressions.
func (p *Parser) expressions(from, to int) []ast.Expr {
	p.write(from, to, false)
	text, earlier := "DO "+string(p.written), 0
	node, err := p.parse(text)
	if err != nil {
		refuse(err)
	}
	for i := range from {
		if p.is(i, "?") {
			earlier++
		}
	}
	return p.translator(text, earlier).exprs(node.(*tree.DoStmt).Exprs)
}

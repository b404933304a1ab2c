package syntax

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

func (c *cursor) set() ast.Statement {
	switch next := c.keyword(c.i); next {
	case "PASSWORD":
		return c.setPassword()
	case "STATEMENT":
		c.i++
		return c.setStatement()
	case "ROLE", "DEFAULT":
		unsupported("SET " + next)
	}
	start, s := c.i, &ast.Set{}
	if scope := c.scope(ast.ScopeDefault); c.accept("TRANSACTION") {
		return c.setTransaction(scope)
	}
	c.i = start
	scope := ast.ScopeSession // a keyword holds for the rest of the list
	c.list(func() {
		switch {
		case c.accept("NAMES"), c.accept("CHARACTER", "SET"), c.accept("CHARSET"):
			s.Assignments = append(s.Assignments, c.setNames()...)
		case c.accept("@", "@"):
			own := ast.ScopeDefault
			if c.is(c.i+1, ".") {
				own = c.scope(own)
				c.expect(".")
			}
			s.Assignments = append(s.Assignments, c.setting(own))
		case c.accept("@"):
			s.Assignments = append(s.Assignments, c.setting(ast.ScopeUser))
		default:
			scope = c.scope(scope)
			s.Assignments = append(s.Assignments, c.setting(scope))
		}
	})
	return s
}

// lastingVariables shape a transaction or the reading of a statement, so SET STATEMENT cannot set them.
var lastingVariables = strings.Fields(`autocommit tx_isolation transaction_isolation tx_read_only transaction_read_only wait_timeout
	interactive_timeout character_set_client character_set_connection collation_connection sql_log_bin`)

func (c *cursor) setStatement() ast.Statement {
	s := &ast.WithSettings{}
	c.list(func() {
		setting := c.setting(ast.ScopeSession)
		if slices.Contains(lastingVariables, setting.Name) {
			refuse(failure.NotPerStatement.New(setting.Name))
		}
		s.Assignments = append(s.Assignments, setting)
	})
	c.expect("FOR")
	refuseIf(c.are(c.i, "SET", "STATEMENT") || c.isAny([]string{"PREPARE", "EXECUTE"}), "SET STATEMENT for "+c.keyword(c.i))
	start := c.i
	if c.atEnd() {
		c.fail()
	}
	if s.Statement = c.control(); s.Statement == nil {
		s.Statement = c.general(start)
		c.i = len(c.tokens) - 1
	}
	return s
}

func (c *cursor) scope(otherwise ast.Scope) ast.Scope {
	switch {
	case c.accept("GLOBAL"):
		return ast.ScopeGlobal
	case c.accept("SESSION"), c.accept("LOCAL"):
		return ast.ScopeSession
	}
	return otherwise
}

func stringLiteral(s string) ast.Expr { return &ast.Literal{Value: value.String(s)} }

func (c *cursor) setting(scope ast.Scope) ast.Setting {
	s := ast.Setting{Scope: scope, Name: strings.ToLower(c.nameOrString())}
	c.accept(":")
	c.expect("=")
	// A system variable takes a bare word, such as ON, as a string.
	bare := scope != ast.ScopeUser && c.kind() == word && (c.is(c.i+1, ",") || c.is(c.i+1, "FOR") || c.tokens[c.i+1].kind == endOfStatement)
	switch {
	case bare && c.accept("DEFAULT"):
	case bare && !c.isAny([]string{"TRUE", "FALSE", "NULL"}):
		s.Value = stringLiteral(c.name())
	default:
		s.Value = c.expression()
	}
	return s
}

func (c *cursor) setNames() (settings []ast.Setting) {
	set := func(name string, to ast.Expr) {
		settings = append(settings, ast.Setting{Scope: ast.ScopeSession, Name: name, Value: to})
	}
	var charset ast.Expr
	if !c.accept("DEFAULT") {
		charset = stringLiteral(c.nameOrString())
	}
	for _, role := range []string{"client", "connection", "results"} {
		set("character_set_"+role, charset)
	}
	if c.accept("COLLATE") && !c.accept("DEFAULT") {
		set("collation_connection", stringLiteral(c.nameOrString()))
	}
	return settings
}

// setTransaction reads at most one level and one access mode, in either order.
func (c *cursor) setTransaction(scope ast.Scope) ast.Statement {
	s := &ast.Set{}
	c.list(func() {
		start, setting := c.i, ast.Setting{Scope: scope, Name: "tx_read_only"}
		if readOnly := c.accessMode(); readOnly != nil {
			setting.Value = &ast.Literal{Value: value.Bool(*readOnly)}
		} else {
			c.expect("ISOLATION", "LEVEL")
			setting.Name, setting.Value = "tx_isolation", stringLiteral(c.level())
		}
		for _, earlier := range s.Assignments {
			if earlier.Name == setting.Name {
				c.syntaxError(start)
			}
		}
		s.Assignments = append(s.Assignments, setting)
	})
	return s
}

func (c *cursor) level() string {
	for _, name := range isolation.LevelNames {
		if c.accept(strings.Split(name, "-")...) {
			return name
		}
	}
	c.fail()
	return ""
}

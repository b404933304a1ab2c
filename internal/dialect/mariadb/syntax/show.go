package syntax

import (
	"cmp"
	"strings"

	"github.com/isola/isola/internal/sql/ast"
)

// reportNames gives the usual name for one or two words after SHOW.
var reportNames = map[string]string{
	"SCHEMAS": "DATABASES", "FIELDS": "COLUMNS", "INDEXES": "INDEX", "KEYS": "INDEX", "CHARACTER SET": "CHARSET", "STORAGE ENGINES": "ENGINES",
	"TABLE STATUS": "TABLE STATUS", "PROCEDURE STATUS": "ROUTINES", "FUNCTION STATUS": "ROUTINES", "PACKAGE STATUS": "ROUTINES",
	"CREATE TABLE": "CREATE TABLE", "CREATE VIEW": "CREATE VIEW", "CREATE DATABASE": "CREATE DATABASE", "CREATE SCHEMA": "CREATE DATABASE",
}

func (c *cursor) show() ast.Statement {
	r := &ast.Report{Full: c.accept("FULL"), Global: c.scope(ast.ScopeSession) == ast.ScopeGlobal}
	if r.Name = c.keyword(c.i); r.Name == "" {
		c.fail()
	}
	c.i++
	if name := reportNames[r.Name+" "+c.keyword(c.i)]; name != "" {
		r.Name = name
		c.i++
	} else if c.are(c.i-1, "PACKAGE", "BODY", "STATUS") {
		r.Name = "ROUTINES"
		c.i += 2
	}
	r.Name = cmp.Or(reportNames[r.Name], r.Name)
	from := func() bool { return c.accept("FROM") || c.accept("IN") }
	switch r.Name {
	case "VARIABLES", "STATUS", "DATABASES", "PROCESSLIST", "WARNINGS", "ERRORS", "ENGINES", "COLLATION", "CHARSET", "PLUGINS", "ROUTINES":
	case "COLUMNS", "INDEX":
		if !from() {
			c.fail()
		}
		r.About = c.tableName()
		fallthrough
	case "TABLES", "TABLE STATUS", "TRIGGERS", "EVENTS":
		if from() {
			r.About.Database = c.name()
		}
	case "GRANTS":
		if c.accept("FOR") {
			r.Account = new(c.accountID("%"))
		}
	case "ENGINE":
		if !c.accept("INNODB") || !c.accept("STATUS") {
			unsupported("SHOW ENGINE other than INNODB STATUS")
		}
		return r
	case "CREATE TABLE", "CREATE VIEW":
		r.About = c.tableName()
		return r
	case "CREATE DATABASE":
		r.Full = c.accept("IF", "NOT", "EXISTS")
		r.About.Database = c.name()
		return r
	default:
		unsupported(strings.TrimSpace("SHOW " + r.Name + " " + c.keyword(c.i)))
	}
	switch {
	case c.accept("LIKE"):
		r.Like = c.expression()
	case c.accept("WHERE"):
		r.Where = c.expression()
	case c.accept("LIMIT"):
		if r.Limit = c.expression(); c.accept(",") {
			r.Offset, r.Limit = r.Limit, c.expression()
		}
	}
	return r
}

func (c *cursor) explain() ast.Statement {
	if c.is(c.i+1, "=") || c.is(c.i, "FOR") {
		unsupported("EXPLAIN " + c.keyword(c.i))
	}
	if !c.isAny([]string{"SELECT", "INSERT", "REPLACE", "UPDATE", "DELETE", "WITH", "(", "EXTENDED", "PARTITIONS"}) {
		r := &ast.Report{Name: "COLUMNS", About: c.tableName()}
		if !c.atEnd() {
			r.Like = stringLiteral(c.nameOrString())
		}
		return r
	}
	if c.is(c.i, "EXTENDED") || c.is(c.i, "PARTITIONS") {
		unsupported("EXPLAIN " + c.keyword(c.i))
	}
	target := c.general(c.i)
	c.i = len(c.tokens) - 1
	return &ast.Explain{Target: target}
}

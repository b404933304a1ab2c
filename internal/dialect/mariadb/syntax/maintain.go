package syntax

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
)

// unlogged passes the option that keeps a statement out of the binary log, which Isola lacks.
func (c *cursor) unlogged() { _ = c.accept("LOCAL") || c.accept("NO_WRITE_TO_BINLOG") }

// flush takes what has nothing to do, since Isola caches no privileges and keeps no table open.
func (c *cursor) flush() ast.Statement {
	c.unlogged()
	what := c.keyword(c.i)
	if !c.accept("PRIVILEGES") && !c.accept("TABLES") && !c.accept("TABLE") {
		unsupported("FLUSH " + what)
	}
	if what != "PRIVILEGES" && !c.atEnd() && !c.is(c.i, "WITH") {
		c.list(func() { c.tableName() })
	}
	refuseIf(c.is(c.i, "WITH") || c.is(c.i, "FOR"), "FLUSH TABLES with a lock")
	return &ast.Nothing{Commits: true, Needs: catalog.Reload}
}

func (c *cursor) analyze() ast.Statement {
	c.unlogged()
	refuseIf(!c.accept("TABLE") && !c.accept("TABLES"), "ANALYZE of a statement")
	r := &ast.Report{Name: "ANALYZE", Commits: true}
	c.list(func() { r.Tables = append(r.Tables, c.tableName()) })
	refuseIf(c.is(c.i, "PERSISTENT"), "persistent statistics")
	return r
}

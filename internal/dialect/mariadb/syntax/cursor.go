package syntax

import (
	"strconv"
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
)

// A cursor walks the tokens of a statement that is parsed here and not by marino.
type cursor struct {
	*Parser
	i int
}

// accept passes the given tokens if they are next.
func (c *cursor) accept(texts ...string) bool {
	found := c.are(c.i, texts...)
	if found {
		c.i += len(texts)
	}
	return found
}

func (c *cursor) expect(texts ...string) {
	for _, text := range texts {
		if !c.accept(text) {
			c.fail()
		}
	}
}

func (c *cursor) fail()           { c.syntaxError(c.i) }
func (c *cursor) kind() tokenKind { return c.tokens[c.i].kind }
func (c *cursor) atEnd() bool     { return c.kind() == endOfStatement }

func (c *cursor) expectEnd() {
	if !c.atEnd() {
		c.fail()
	}
}

// list calls item for each of a comma-separated list.
func (c *cursor) list(item func()) {
	for item(); c.accept(","); {
		item()
	}
}

func (c *cursor) name() string {
	if c.kind() == stringToken {
		c.fail()
	}
	return c.nameOrString()
}

func (c *cursor) nameOrString() string {
	t := c.tokens[c.i]
	if t.kind != word && t.kind != quotedName && t.kind != stringToken {
		c.fail()
	}
	if c.i++; t.kind == word {
		return strings.Clone(c.raw(c.i - 1))
	}
	return strings.Clone(c.unquote(t))
}

func (c *cursor) string() string {
	if c.kind() != stringToken {
		c.fail()
	}
	return c.nameOrString()
}

func (c *cursor) integer() int64 {
	n, err := strconv.ParseInt(c.raw(c.i), 0, 64)
	if err != nil {
		c.fail()
	}
	c.i++
	return n
}

func (c *cursor) tableName() catalog.Name {
	first := c.name()
	if c.accept(".") {
		return catalog.Name{Database: first, Table: c.name()}
	}
	return catalog.Name{Table: first}
}

const maxWait = 365 * 24 * 60 * 60

func seconds(n uint64) *time.Duration { return new(time.Duration(min(n, maxWait)) * time.Second) }

// wait reads NOWAIT or WAIT n, or returns nil.
func (c *cursor) wait() *time.Duration {
	switch {
	case c.accept("NOWAIT"):
		return seconds(0)
	case c.accept("WAIT"):
		return seconds(uint64(c.integer()))
	}
	return nil
}

// expression reads up to the next comma or FOR that is outside parentheses.
func (c *cursor) expression() ast.Expr {
	start := c.i
	for depth := 0; !c.atEnd(); c.i++ {
		if c.is(c.i, "(") {
			depth++
		} else if c.is(c.i, ")") {
			depth--
		} else if depth == 0 && (c.is(c.i, ",") || c.is(c.i, "FOR")) {
			break
		}
	}
	if c.i == start {
		c.fail()
	}
	return c.expressions(start, c.i)[0]
}

func (c *cursor) isAny(texts []string) bool {
	for _, text := range texts {
		if c.is(c.i, text) {
			return true
		}
	}
	return false
}

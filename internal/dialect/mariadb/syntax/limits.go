package syntax

import (
	"fmt"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sqlerr"
)

// marino recurses without limit, and a Go stack overflow cannot be caught, so a statement's shape
// is bounded before it gets there.
const (
	maxParentheses = 500
	// maxChain bounds the tokens of one expression or join, and so the depth of marino's tree.
	maxChain = 200_000
	// maxRetries bounds the nesting of "((SELECT", each level of which doubles marino's work.
	maxRetries = 8
	// maxDepth bounds the depth of Isola's tree, in which AND, OR and lists are flat.
	maxDepth        = 2000
	maxPlaceholders = 1<<16 - 1
)

type level struct {
	chain, retries int
	start          int // the chain's length where the level opened
	inFrom         bool
}

func tooDeep(limit int, what string) { refuse(failure.TooDeep.New(fmt.Sprint(limit, " ", what))) }

// checkLimits also refuses what marino would take and MariaDB would not, and the reverse.
func (p *Parser) checkLimits() {
	if p.scanned.Placeholders > maxPlaceholders {
		refuse(failure.TooManyParameters.New())
	}
	var outer []level
	var current level
	for i, t := range p.tokens {
		switch current.chain++; {
		case current.chain > maxChain:
			tooDeep(maxChain, "tokens in one expression")
		case t.kind == word:
			p.checkWord(i, &current)
		case t.kind != symbol:
		case p.is(i, ",") && !current.inFrom:
			current.chain = current.start
		case p.is(i, "("):
			outer = append(outer, current)
			current.start = current.chain
			if p.is(i+1, "(") && (p.is(i+2, "SELECT") || p.is(i+2, "WITH")) || p.is(i-1, "JSON_VALUE") {
				current.retries++
			}
			current.inFrom = current.inFrom && !p.is(i-1, "IN")
			if len(outer) > maxParentheses {
				tooDeep(maxParentheses, "parentheses")
			} else if current.retries > maxRetries {
				tooDeep(maxRetries, "subqueries that each start with a subquery")
			}
		case p.is(i, ")") && len(outer) > 0:
			current, outer = outer[len(outer)-1], outer[:len(outer)-1]
		}
	}
}

func (p *Parser) checkWord(i int, current *level) {
	switch p.keyword(i) {
	case "FROM", "UPDATE", "USING":
		current.inFrom = true
	case "SELECT", "WHERE", "SET", "VALUES":
		current.inFrom = false
	case "FOR":
		if p.is(i+1, "SHARE") {
			p.syntaxError(i + 1)
		} else if p.are(i+1, "UPDATE", "OF") {
			p.syntaxError(i + 2)
		} else if p.is(i+1, "SYSTEM_TIME") {
			unsupported("system-versioned tables")
		}
	}
}

func unsupported(feature string) { refuse(sqlerr.NotSupported.New(feature)) }

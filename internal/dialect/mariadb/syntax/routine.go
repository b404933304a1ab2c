package syntax

import (
	"slices"
)

var routineKinds = []string{"FUNCTION", "PROCEDURE", "TRIGGER", "EVENT"}

// scanBody reads on past the semicolons in a routine's body, so that no part of it runs as a statement.
func (p *Parser) scanBody() error {
	if !p.is(0, "CREATE") && !p.is(0, "ALTER") || !p.definesRoutine() {
		return nil
	}
	for i, depth := 0, 0; ; i++ {
		if p.tokens[i].kind == endOfStatement {
			if depth <= 0 || p.at >= len(p.text) {
				return nil
			}
			p.tokens[i].kind = symbol
			for t := (token{kind: word}); t.kind != endOfStatement; p.tokens = append(p.tokens, t) {
				var err error
				if t, err = p.next(); err != nil {
					return err
				}
			}
		}
		depth += p.nesting(i)
	}
}

func (p *Parser) definesRoutine() bool {
	for i := range p.tokens {
		switch word := p.keyword(i); {
		case slices.Contains(routineKinds, word):
			return true
		case word != "" && i > 0 && !p.is(i-1, "=") && !p.is(i-1, "@") && !slices.Contains([]string{"OR", "REPLACE", "DEFINER", "AGGREGATE", "=", "@", "(", ")"}, word):
			return false
		}
	}
	return false
}

// nesting returns 1 for a token that opens a block, and -1 for one that closes it.
func (p *Parser) nesting(i int) int {
	word := p.keyword(i)
	switch {
	case p.is(i-1, ".") || p.is(i-1, "END"):
	case word == "END" && !p.is(i+1, "=") && !p.is(i+1, ","):
		return -1
	case word == "BEGIN", word == "CASE", word == "LOOP", word == "WHILE", word == "REPEAT" && !p.is(i+1, "("):
		return 1
	case word == "IF" || word == "FOR":
		return p.opensBlock(i)
	}
	return 0
}

// opensBlock tells the statements IF and FOR, which a THEN or a DO follows, from other uses of those words.
func (p *Parser) opensBlock(at int) int {
	for i, depth := at+1, 0; i < len(p.tokens) && depth >= 0; i++ {
		switch word := p.keyword(i); {
		case word == "(" || word == "CASE":
			depth++
		case word == ")" || word == "END":
			depth--
		case depth > 0:
		case word == "THEN" && p.is(at, "IF"), word == "DO" && p.is(at+2, "IN"):
			return 1
		case word == "IF" && !p.is(i+1, "("), word == "BEGIN", word == "WHEN":
			return 0
		}
	}
	return 0
}

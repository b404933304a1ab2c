package syntax

import (
	"strings"

	"github.com/isola/isola/internal/value"
)

// write puts tokens [from, to) into p.written in a form that marino reads.
//
// With lift, literals become placeholders, except where one names a result column or may stand for
// a position: in select lists, GROUP BY and ORDER BY, and in anything nested within those.
func (p *Parser) write(from, to int, lift bool) {
	out := p.written[:0]
	depth, pinnedAt := 0, -1 // the depth at which such a clause is open
	for i := from; i < to; i++ {
		t, text := p.tokens[i], p.raw(i)
		if i > from {
			out = appendGap(out, p.text[p.tokens[i-1].end:t.start])
		}
		switch t.kind {
		case word:
			if pinnedAt < 0 && (p.is(i, "SELECT") || p.is(i, "BY") || p.is(i, "RETURNING")) {
				pinnedAt = depth
			} else if pinnedAt == depth && (p.is(i, "FROM") || p.is(i, "LIMIT") || p.is(i, "WHERE")) {
				pinnedAt = -1
			}
			if p.is(i, "PERSISTENT") && p.is(i-1, ")") && p.is(1, "TABLE") {
				text = "STORED"
			}
			if respelled, tokens := p.respell(i); tokens > 0 {
				text, i = respelled, i+tokens-1
			}
		case symbol:
			switch text {
			case "(":
				depth++
			case ")":
				if depth--; depth < pinnedAt {
					pinnedAt = -1
				}
			}
		case numberToken, stringToken:
			if lift && pinnedAt < 0 && p.lift(i) {
				text = "?"
			} else if t.kind == numberToken && len(text) > value.MaxDigits+1 && !strings.ContainsAny(text, "eE") {
				text += "e0" // too long for a decimal
			}
		}
		out = append(out, text...)
	}
	p.written = out
}

// appendGap keeps the spacing between tokens, which shows in column names and line numbers.
func appendGap(out []byte, gap string) []byte {
	for i := range len(gap) {
		if !isSpace(gap[i]) {
			return append(append(out, ' '), strings.Repeat("\n", strings.Count(gap, "\n"))...)
		}
	}
	return append(out, gap...)
}

// lift takes the literal at i as a parameter, unless it is part of the token or keyword before it.
func (p *Parser) lift(i int) bool {
	t, before := p.tokens[i], p.tokens[i-1]
	if before.kind == word && (before.end == t.start || p.text[before.start] == '_') || p.is(i-1, "@") {
		return false
	}
	for _, keyword := range [...]string{"ESCAPE", "DATE", "TIME", "TIMESTAMP", "WAIT"} {
		if p.is(i-1, keyword) {
			return false
		}
	}
	if t.kind == stringToken {
		p.scanned.Lifted = append(p.scanned.Lifted, value.String(p.unquote(t)))
		return true
	}
	v, ok := number(p.raw(i))
	if ok {
		p.scanned.Lifted = append(p.scanned.Lifted, v)
	}
	return ok
}

// shareMarker, as the table of "FOR UPDATE OF", stands for LOCK IN SHARE MODE, after which marino
// takes no NOWAIT, WAIT or SKIP LOCKED. MariaDB has no such clause, so it cannot be the user's.
const shareMarker = "`share mode`"

// arrayMarker, as an argument of GROUP_CONCAT, makes it JSON_ARRAYAGG, in which marino takes neither
// DISTINCT nor ORDER BY. No column's name ends in a space.
const arrayMarker = "json array "

// ordersWithin reports whether the parentheses that open at i have an ORDER BY of their own.
func (p *Parser) ordersWithin(i int) bool {
	for depth := 0; i < len(p.tokens); i++ {
		if p.is(i, "(") {
			depth++
		} else if p.is(i, ")") {
			depth--
		}
		if depth == 0 || depth == 1 && p.is(i, "ORDER") {
			return depth == 1
		}
	}
	return false
}

// respell returns what marino needs in place of some tokens from i on, and how many those are.
func (p *Parser) respell(i int) (text string, tokens int) {
	switch {
	case p.are(i, "LOCK", "IN", "SHARE", "MODE") && (p.is(i+4, "NOWAIT") || p.is(i+4, "WAIT") || p.is(i+4, "SKIP")):
		return "FOR UPDATE OF " + shareMarker, 4
	case p.is(i-1, "AS") && p.is(i+1, ")") && (p.is(i, "INTEGER") || p.is(i, "INT")):
		return "SIGNED", 1
	case p.is(i-1, "AS") && p.is(i+1, "(") && p.is(i, "VARCHAR"):
		return "CHAR", 1
	case p.are(i, "JSON_ARRAYAGG", "(") && (p.is(i+2, "DISTINCT") || p.ordersWithin(i+1)):
		return "GROUP_CONCAT", 1
	case p.is(i, "DISTINCT") && p.are(i-2, "JSON_ARRAYAGG", "("):
		return "DISTINCT " + QuoteName(arrayMarker) + ",", 1
	case p.is(i, "ORDER") && p.is(p.opening(i)-1, "JSON_ARRAYAGG"):
		return ", " + QuoteName(arrayMarker) + " ORDER", 1
	case p.is(i, "UUID"):
		text = p.respellUUID(i)
		return text, min(len(text), 1)
	}
	return "", 0
}

package syntax

import "strings"

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word
	number
	placeholder
	quoted // a string or a name
	symbol // one byte
)

type token struct {
	kind       tokenKind
	start, end int
}

// A lexer finds where tokens start and end. It rejects nothing, since the grammar words the errors:
// an unfinished quote or comment is a token that runs to the end of the text.
type lexer struct {
	text string
	at   int
	// escapes is set after an E string, which the next string may continue.
	escapes bool
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.text) {
		return l.text[l.at+ahead]
	}
	return 0
}

func (l *lexer) next() token {
	closed := l.skipBlank()
	t, c, escapes := token{kind: quoted, start: l.at}, l.peek(0), l.escapes
	l.escapes = false
	switch {
	case !closed:
		l.at = len(l.text)
	case l.at == len(l.text):
		t.kind = endOfText
	case c|0x20 == 'e' && l.peek(1) == '\'':
		l.at++
		l.skipQuoted(true)
	case c == '\'' || c == '"':
		l.skipQuoted(escapes && c == '\'')
	case isLetter(c):
		for t.kind = word; isLetter(c) || isDigit(c) || c == '$'; c = l.peek(0) {
			l.at++
		}
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		t.kind = number
		l.skipNumber()
	case c == '$' && isDigit(l.peek(1)):
		t.kind = placeholder
		for l.at++; isDigit(l.peek(0)); {
			l.at++
		}
	case c == '$' && l.skipDollarQuoted():
	default:
		t.kind = symbol
		l.at++
	}
	t.end = l.at
	return t
}

// skipBlank passes spaces and comments. It stops before a comment that never ends, and says so.
func (l *lexer) skipBlank() (closed bool) {
	for {
		switch c := l.peek(0); {
		case c == ' ' || '\t' <= c && c <= '\r':
			l.at++
		case c == '-' && l.peek(1) == '-':
			for l.at < len(l.text) && l.peek(0) != '\n' && l.peek(0) != '\r' {
				l.at++
			}
		case c == '/' && l.peek(1) == '*':
			if !l.skipComment() {
				return false
			}
		default:
			return true
		}
	}
}

func (l *lexer) skipComment() (closed bool) {
	for at, depth := l.at, 0; at+1 < len(l.text); at++ {
		switch l.text[at : at+2] {
		case "/*":
			at, depth = at+1, depth+1
		case "*/":
			if at, depth = at+1, depth-1; depth == 0 {
				l.at = at + 1
				return true
			}
		}
	}
	return false
}

func (l *lexer) skipQuoted(escapes bool) {
	quote := l.peek(0)
	l.escapes = escapes
	for l.at++; l.at < len(l.text); l.at++ {
		if c := l.peek(0); c == '\\' && escapes || c == quote && l.peek(1) == quote {
			l.at++
		} else if c == quote {
			break
		}
	}
	l.at = min(l.at+1, len(l.text))
}

// skipNumber takes any letters too, as in 0x1F and 1e-3.
func (l *lexer) skipNumber() {
	for c := l.peek(0); isDigit(c) || isLetter(c) || c == '.'; c = l.peek(0) {
		if sign := l.peek(1); c|0x20 == 'e' && (sign == '+' || sign == '-') && isDigit(l.peek(2)) {
			l.at++
		}
		l.at++
	}
}

func (l *lexer) skipDollarQuoted() bool {
	n := 1
	for isLetter(l.peek(n)) || isDigit(l.peek(n)) {
		n++
	}
	if l.peek(n) != '$' {
		return false
	}
	_, after, _ := strings.Cut(l.text[l.at+n+1:], l.text[l.at:l.at+n+1])
	l.at = len(l.text) - len(after)
	return true
}

// is reports whether a token is a given keyword or symbol.
func (l *lexer) is(t token, text string) bool {
	return t.end-t.start == len(text) && strings.EqualFold(l.text[t.start:t.end], text)
}

func (l *lexer) isAny(t token, texts ...string) bool {
	for _, text := range texts {
		if l.is(t, text) {
			return true
		}
	}
	return false
}

// first returns the first token of the next statement that is not empty.
func (l *lexer) first() token {
	t := l.next()
	for l.ends(t) && t.kind != endOfText {
		t = l.next()
	}
	return t
}

// ends reports whether a token ends a statement.
func (l *lexer) ends(t token) bool {
	return t.kind == endOfText || t.kind == symbol && l.text[t.start] == ';'
}

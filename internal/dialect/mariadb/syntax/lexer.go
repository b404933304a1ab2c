package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/value"
)

type tokenKind uint8

const (
	endOfStatement tokenKind = iota
	word                     // a keyword or a bare name
	quotedName
	stringToken
	numberToken
	symbol // one byte of punctuation
)

// A token is a stretch of the statement's text.
type token struct {
	kind       tokenKind
	start, end int
}

// Options are the modes that change how text is read.
type Options struct {
	ANSIQuotes, NoBackslashEscapes, PipesAsConcat bool
}

// A lexer cuts one statement into tokens. It drops comments, and opens those that hold code.
type lexer struct {
	Options
	text   string
	at     int
	inCode bool // within /*! … */
}

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.text) {
		return l.text[l.at+ahead]
	}
	return 0
}

func (l *lexer) skipWhile(test func(byte) bool) {
	for l.at < len(l.text) && test(l.text[l.at]) {
		l.at++
	}
}

// skipBlank passes spaces and comments.
func (l *lexer) skipBlank() error {
	for l.at < len(l.text) {
		switch c := l.text[l.at]; {
		case isSpace(c):
			l.at++
		case c == '#' || c == '-' && l.peek(1) == '-' && l.peek(2) <= ' ':
			l.skipWhile(func(c byte) bool { return c != '\n' })
		case c == '*' && l.inCode && l.peek(1) == '/':
			l.at, l.inCode = l.at+2, false
		case c != '/' || l.peek(1) != '*':
			return nil
		case l.openCode():
		default:
			length := strings.Index(l.text[l.at+2:], "*/")
			if length < 0 {
				return failure.SyntaxAt(l.text, l.at)
			}
			l.at += length + 4
		}
	}
	return nil
}

// openCode enters a /*! or /*M! comment, unless it is meant for another server version.
func (l *lexer) openCode() bool {
	rest, mariadbOnly := strings.CutPrefix(l.text[l.at+2:], "M")
	rest, isCode := strings.CutPrefix(rest, "!")
	if !isCode {
		return false
	}
	if digits := min(6, len(rest)-len(strings.TrimLeft(rest, "0123456789"))); digits >= 5 {
		version, _ := strconv.Atoi(rest[:digits])
		if forMySQL := version >= 50700 && version <= 99999 && !mariadbOnly; forMySQL || version > VersionNumber {
			return false
		}
		rest = rest[digits:]
	}
	l.at, l.inCode = len(l.text)-len(rest), true
	return true
}

// next returns the next token; a semicolon ends the statement.
func (l *lexer) next() (token, error) {
	if err := l.skipBlank(); err != nil || l.at == len(l.text) {
		return token{endOfStatement, l.at, l.at}, err
	}
	start, kind := l.at, symbol
	switch c := l.text[l.at]; {
	case c == ';':
		l.at++
		return token{endOfStatement, start, start}, nil
	case c == '\'' || c == '"' || c == '`':
		if kind = stringToken; c == '`' || c == '"' && l.ANSIQuotes {
			kind = quotedName
		}
		if !l.skipQuoted(c, kind == stringToken && !l.NoBackslashEscapes) {
			return token{}, failure.SyntaxAt(l.text, start)
		}
	case !l.followsName() && (isDigit(c) || c == '.' && isDigit(l.peek(1))) && l.skipNumber():
		kind = numberToken
	case isWordByte(c):
		kind = word
		l.skipWhile(isWordByte)
	default:
		l.at++
	}
	t := token{kind, start, l.at}
	if (kind == word || kind == quotedName) && !utf8.ValidString(l.text[start:l.at]) {
		return t, failure.InvalidCharacters.New(l.text[start:min(l.at, start+64)])
	}
	return t, nil
}

// followsName reports whether digits here belong to a name, as in t.1 or @1.
func (l *lexer) followsName() bool {
	if l.at == 0 {
		return false
	}
	before := l.text[l.at-1]
	return before == '.' || before == '@' || l.text[l.at] == '.' && (isWordByte(before) || before == '`')
}

func (l *lexer) skipQuoted(quote byte, escapes bool) (closed bool) {
	for l.at++; l.at < len(l.text); l.at++ {
		switch c := l.text[l.at]; {
		case c == '\\' && escapes, c == quote && l.peek(1) == quote:
			l.at++
		case c == quote:
			l.at++
			return true
		}
	}
	return false
}

// skipNumber passes a decimal number, unless the digits start a name such as 1st or 0x1F.
func (l *lexer) skipNumber() bool {
	start := l.at
	l.skipWhile(isDigit)
	whole := l.peek(0) != '.'
	if !whole {
		l.at++
		l.skipWhile(isDigit)
	}
	if sign := l.peek(1); l.peek(0)|0x20 == 'e' && (isDigit(sign) || (sign == '-' || sign == '+') && isDigit(l.peek(2))) {
		l.at += 2
		l.skipWhile(isDigit)
	} else if whole && isWordByte(l.peek(0)) {
		l.at = start
		return false
	}
	return true
}

// unquote returns the content of a string or of a quoted name.
func (l *lexer) unquote(t token) string {
	quote, body := l.text[t.start], l.text[t.start+1:t.end-1]
	escapes := t.kind == stringToken && !l.NoBackslashEscapes
	if strings.IndexByte(body, quote) < 0 && (!escapes || strings.IndexByte(body, '\\') < 0) {
		return body
	}
	content := make([]byte, 0, len(body))
	for i := 0; i < len(body); i++ {
		c := body[i]
		if c == quote {
			i++
		} else if c == '\\' && escapes {
			i++
			if known := strings.IndexByte("0bnrtZ", body[i]); known >= 0 {
				c = "\x00\b\n\r\t\x1a"[known]
			} else if c = body[i]; c == '%' || c == '_' { // these stay escaped, for LIKE
				content = append(content, '\\')
			}
		}
		content = append(content, c)
	}
	return string(content)
}

// number returns the value of a number token: the narrowest of integer, decimal and float that holds it.
func number(text string) (v value.Value, ok bool) {
	if !strings.ContainsAny(text, ".eE") {
		if n, err := strconv.ParseUint(text, 10, 64); err == nil && int64(n) < 0 {
			return value.Uint(n), true
		} else if err == nil {
			return value.Int(int64(n)), true
		}
	}
	if len(text) <= value.MaxDigits+1 && !strings.ContainsAny(text, "eE") {
		if v, ok = value.ParseDecimal(text); ok {
			return v.Rescale(min(v.Scale(), value.MaxScale), value.HalfAway), true
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	return value.Float(f), err == nil
}

package schedule

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/isola/isola/internal/termtable"
)

// A SyntaxError is a mistake in a schedule's text. Its message shows the place with a caret.
type SyntaxError struct {
	Line, Column int // from 1; Column counts characters
	Cause        string

	before, after string // the nearby text of the line, on each side of the mistake
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s\n  %s%s\n  %*s^", e.Line, e.Column, e.Cause, e.before, e.after, termtable.Width(e.before), "")
}

// A scanner reads characters, and takes those that typesetters and input methods put in place of
// ASCII for the ASCII.
type scanner struct {
	text string
	at   int
}

const endOfText = -1

func (s *scanner) peek() (r rune, size int) {
	if s.at == len(s.text) {
		return endOfText, 0
	}
	if c := s.text[s.at]; c < utf8.RuneSelf {
		return rune(c), 1
	}
	r, size = utf8.DecodeRuneInString(s.text[s.at:])
	return plain(r), size
}

func plain(r rune) rune {
	switch {
	case '₀' <= r && r <= '₉':
		return r - '₀' + '0'
	case '！' <= r && r <= '～': // the full-width forms
		return r - '！' + '!'
	case r == '、' || r == '،':
		return ','
	case unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff':
		return ' '
	}
	return r
}

func (s *scanner) accept(want rune) bool {
	r, size := s.peek()
	if r == want {
		s.at += size
	}
	return r == want
}

func (s *scanner) span(belongs func(rune) bool) string {
	start := s.at
	for r, size := s.peek(); r != endOfText && belongs(r); r, size = s.peek() {
		s.at += size
	}
	return s.text[start:s.at]
}

func (s *scanner) skipBlanks() { s.span(func(r rune) bool { return r == ' ' || r == '\t' }) }

// skipSeparators skips all that may stand between two operations.
func (s *scanner) skipSeparators() {
	for {
		s.span(func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' || r == '.' || r == '→' })
		switch {
		case s.accept('#'):
			s.span(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(s.text[s.at:], "->"):
			s.at += len("->")
		default:
			return
		}
	}
}

// expected reports that something else stands where want should.
func (s *scanner) expected(want string) error {
	switch r, size := s.peek(); {
	case r == endOfText || r == '\n' || r == '\r':
		return s.errorAt(s.at, "expected %s before the end of the line", want)
	case r == utf8.RuneError && size == 1:
		return s.errorAt(s.at, "this is not UTF-8; save the text as UTF-8")
	default:
		return s.errorAt(s.at, "expected %s, found %q", want, r)
	}
}

func (s *scanner) errorAt(at int, format string, args ...any) error {
	const context = 40 // characters; a schedule may be one line of many megabytes
	head, after := s.text[:at], s.text[at:]
	before := head[strings.LastIndexAny(head, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	e := &SyntaxError{
		Line:   1 + strings.Count(head, "\n") + strings.Count(head, "\r") - strings.Count(head, "\r\n"),
		Column: 1 + utf8.RuneCountInString(before),
		Cause:  fmt.Sprintf(format, args...),
	}
	if near := []rune(before[max(0, len(before)-context*utf8.UTFMax-1):]); len(near) > context {
		before = "…" + string(near[len(near)-context:])
	}
	if near := []rune(after[:min(len(after), context*utf8.UTFMax+1)]); len(near) > context {
		after = string(near[:context]) + "…"
	}
	e.before, e.after = termtable.Escape(before), termtable.Escape(after)
	return e
}

package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// MaxDepth is the deepest nesting that Parse takes. It bounds the recursion of all else here.
const MaxDepth = 1000

// ErrTooDeep is a document nested deeper than MaxDepth.
var ErrTooDeep = errors.New("JSON is nested too deeply")

// A SyntaxError gives the byte at which a text stops being JSON: its length, if it ends too soon.
type SyntaxError struct{ Offset int }

func (e *SyntaxError) Error() string { return fmt.Sprint("invalid JSON at byte ", e.Offset) }

// Parse reads a document as RFC 8259 defines it. Its strings share the text's memory.
func Parse(text string) (*Node, error) {
	p := parser{text: text}
	n := p.value(0)
	switch p.skipSpace(); {
	case p.tooDeep:
		return nil, ErrTooDeep
	case n == nil || p.at < len(text):
		return nil, &SyntaxError{p.at}
	}
	return n, nil
}

// A parser's methods return nil or false at the first fault, and leave at there.
type parser struct {
	text    string
	at      int
	tooDeep bool
}

func (p *parser) skipSpace() {
	for p.take(" \n\t\r") {
	}
}

// take passes over the next byte if it is one of a set.
func (p *parser) take(set string) bool {
	if p.at == len(p.text) || strings.IndexByte(set, p.text[p.at]) < 0 {
		return false
	}
	p.at++
	return true
}

func (p *parser) token(set string) bool {
	p.skipSpace()
	return p.take(set)
}

func (p *parser) value(depth int) *Node {
	p.skipSpace()
	n, start, ok := new(Node), p.at, false
	switch {
	case p.take(`"`):
		n.Kind = String
		n.Text, ok = p.quoted()
	case p.take("{"):
		n.Kind, ok = Object, p.items(n, "}", depth+1)
	case p.take("["):
		n.Kind, ok = Array, p.items(n, "]", depth+1)
	case p.word("null"):
		ok = true
	case p.word("true") || p.word("false"):
		n.Kind, ok = Bool, true
	default:
		n.Kind, ok = Number, p.number()
	}
	if !ok {
		return nil
	}
	if n.Source = p.text[start:p.at]; n.IsScalar() && n.Kind != String {
		n.Text = n.Source
	}
	return n
}

func (p *parser) word(w string) bool {
	found := strings.HasPrefix(p.text[p.at:], w)
	if found {
		p.at += len(w)
	}
	return found
}

func (p *parser) digits() bool {
	start := p.at
	for p.take("0123456789") {
	}
	return p.at > start
}

func (p *parser) number() bool {
	if p.take("-"); !p.take("0") && !p.digits() || p.take(".") && !p.digits() {
		return false
	}
	if p.take("eE") {
		p.take("+-")
		return p.digits()
	}
	return true
}

func (p *parser) items(n *Node, end string, depth int) bool {
	if p.tooDeep = depth > MaxDepth; p.tooDeep || p.token(end) {
		return !p.tooDeep
	}
	for more := true; more; more = p.token(",") {
		if end == "}" {
			if !p.token(`"`) {
				return false
			}
			key, ok := p.quoted()
			if n.Keys = append(n.Keys, key); !ok || !p.token(":") {
				return false
			}
		}
		item := p.value(depth)
		if n.Items = append(n.Items, item); item == nil {
			return false
		}
	}
	return p.take(end)
}

// quoted reads the rest of a string, after its first quote.
func (p *parser) quoted() (string, bool) {
	for start, escaped := p.at, false; p.at < len(p.text) && p.text[p.at] >= ' '; p.at++ {
		if c := p.text[p.at]; c == '\\' && p.at+1 < len(p.text) {
			p.at, escaped = p.at+1, true
		} else if c == '"' {
			if p.at++; escaped {
				return unescape(p.text[start-1 : p.at])
			}
			return p.text[start : p.at-1], true
		}
	}
	return "", false
}

func unescape(quoted string) (s string, ok bool) {
	err := json.Unmarshal([]byte(quoted), &s)
	return s, err == nil
}

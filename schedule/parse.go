package schedule

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The limits of what Parse takes.
const (
	MaxBytes = 64 << 20
	MaxOps   = 4_000_000

	maxDigits    = 18
	maxNameBytes = 256
)

// ErrTooLarge is the error for a text of more than MaxBytes or MaxOps.
var ErrTooLarge = fmt.Errorf("the schedule is too large: the limits are %d MiB and %d operations", MaxBytes>>20, MaxOps)

// Parse reads a schedule in the notations that courses use: r1(X), R1[x], r_1(X), r₁(X), T1:R(X),
// c1 and a1, apart by commas, semicolons, spaces or lines. A mistake gives a *SyntaxError.
func Parse(text string) (*Schedule, error) {
	if len(text) > MaxBytes {
		return nil, ErrTooLarge
	}
	p := parser{scanner: scanner{text: text}, txns: map[Txn]int32{}, items: map[string]int32{}}
	p.s.ops = make([]op, 0, min(len(text)/len("r1(X), "), MaxOps))
	p.skipSeparators()
	p.skipName()
	for p.skipSeparators(); p.at < len(text); p.skipSeparators() {
		start := p.at
		o, err := p.operation()
		if err == nil {
			err = p.add(o, start)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(p.s.ops) == 0 {
		return nil, errors.New("the schedule has no operations; write them like r1(X), w2(X), c1")
	}
	s := p.s // a copy, so that the parser's maps can be freed
	s.index()
	return &s, nil
}

type parser struct {
	scanner
	s     Schedule
	txns  map[Txn]int32
	items map[string]int32
}

func (p *parser) add(o Op, start int) error {
	s, step := &p.s, int32(len(p.s.ops))
	if step == MaxOps {
		return ErrTooLarge
	}
	t, known := p.txns[o.Txn]
	if !known {
		t = int32(len(s.txns))
		p.txns[o.Txn], s.txns = t, append(s.txns, txn{number: o.Txn, end: never})
	}
	if end := s.txns[t].end; end != never {
		return p.errorAt(start, "%v has already ended, with %v at step %d", o.Txn, s.Op(int(end)), end+1)
	}
	item := int32(none)
	if o.Item == "" {
		s.txns[t].end, s.txns[t].aborted = step, o.Kind == Abort
	} else if item, known = p.items[o.Item]; !known {
		name := strings.Clone(o.Item) // names that lie together are quicker to look up, and free the text
		item = int32(len(s.items))
		p.items[name], s.items = item, append(s.items, name)
	}
	s.ops = append(s.ops, op{o.Kind, t, item, none})
	return nil
}

// skipName skips a leading name such as "S1:" or "H =". "T1:" starts an operation instead.
func (p *parser) skipName() {
	start := p.at
	word := p.word()
	p.span(func(r rune) bool { return unicode.IsLetter(r) || isDigit(r) || strings.ContainsRune(" _{}'′", r) })
	named := word != "" && word != "t" && kindOf(word) == 0 && (p.accept(':') || p.accept('='))
	if !named {
		p.at = start
	}
}

func (p *parser) operation() (o Op, err error) {
	start := p.at
	word := p.word()
	prefixed := word == "t"
	if prefixed {
		if o.Txn, err = p.number(); err != nil {
			return o, err
		}
		if p.skipBlanks(); !p.accept(':') {
			return o, p.expected("':' and an operation, as in T1:R(X)")
		}
		p.skipBlanks()
		start = p.at
		word = p.word()
	}
	if o.Kind = kindOf(word); o.Kind == 0 {
		if word == "" {
			return o, p.expected("an operation such as r1(X), w1(X), c1 or a1")
		}
		return o, p.errorAt(start, "unknown operation %.20q; the operations are r (read), w (write), c (commit) and a (abort)", p.text[start:p.at])
	}
	if !prefixed {
		if o.Txn, err = p.number(); err != nil {
			return o, err
		}
	}
	p.skipBlanks()
	if o.Kind == Read || o.Kind == Write {
		o.Item, err = p.item()
	} else if r, _ := p.peek(); r == '(' || r == '[' {
		err = p.errorAt(p.at, "a commit or an abort takes no item")
	}
	return o, err
}

func (p *parser) word() string {
	word := p.span(unicode.IsLetter)
	if len(word) == 1 {
		return strings.ToLower(word)
	}
	return strings.Map(func(r rune) rune { return unicode.ToLower(plain(r)) }, word)
}

func kindOf(word string) Kind {
	switch word {
	case "r", "read":
		return Read
	case "w", "write":
		return Write
	case "c", "commit":
		return Commit
	case "a", "abort", "rollback":
		return Abort
	}
	return 0
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// number reads 1, _1 or _{1}.
func (p *parser) number() (t Txn, err error) {
	p.skipBlanks()
	braced := p.accept('_') && p.accept('{')
	start := p.at
	digits := p.span(isDigit)
	switch {
	case digits == "":
		return 0, p.expected("a transaction's number, as in r1(X) or T1:R(X)")
	case utf8.RuneCountInString(digits) > maxDigits:
		return 0, p.errorAt(start, "a transaction's number has at most %d digits", maxDigits)
	case braced && !p.accept('}'):
		return 0, p.expected("'}'")
	}
	for _, r := range digits {
		t = 10*t + Txn(plain(r)-'0')
	}
	return t, nil
}

// item reads a name in brackets. Composed and decomposed spellings are one name.
func (p *parser) item() (string, error) {
	closer := ')'
	if p.accept('[') {
		closer = ']'
	} else if !p.accept('(') {
		return "", p.expected("an item in brackets, as in r1(X)")
	}
	p.skipBlanks()
	start := p.at
	name := p.span(inName)
	if name == "" {
		return "", p.expected("an item's name")
	}
	if len(name) > maxNameBytes {
		return "", p.errorAt(start, "an item's name has at most %d bytes", maxNameBytes)
	}
	p.skipValue()
	end := p.at
	if p.skipBlanks(); !p.accept(closer) {
		p.at = end
		return "", p.expected(fmt.Sprintf("%q after the item", closer))
	}
	return norm.NFC.String(name), nil
}

func inName(r rune) bool {
	switch r {
	case ' ', '(', ')', '[', ']', ',', ';', '=', utf8.RuneError:
		return false
	case '\u200c', '\u200d': // the joiners, which Persian and Indic spelling needs
		return true
	}
	return unicode.IsGraphic(r)
}

// skipValue skips the number in w1(X, 5) or r1[x=50]. No verdict depends on values.
func (p *parser) skipValue() {
	start := p.at
	if p.skipBlanks(); p.accept(',') || p.accept('=') {
		p.skipBlanks()
		if p.span(func(r rune) bool { return isDigit(r) || r == '-' || r == '.' }) != "" {
			return
		}
	}
	p.at = start
}

package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/dialect/postgres/failure"
)

// The grammar recurses without limit, and a Go stack overflow cannot be caught, so a text's shape
// is bounded before it gets there.
const (
	// maxNesting bounds parentheses, brackets and CASE, in which the grammar's work is quadratic.
	maxNesting = 500
	// maxChain bounds the tokens of one expression or join, with those of the ones around it.
	maxChain = 100_000
	// maxTokens bounds the memory that one text's tree takes.
	maxTokens = 10_000_000
	// maxDepth bounds the depth of Isola's tree, in which AND, OR and lists are flat.
	maxDepth        = 2000
	maxPlaceholders = 1<<16 - 1
)

func tooDeep() error { return failure.New("54001", "stack depth limit exceeded") }

func checkLimits(text string) error {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return badEncoding(text)
	}
	l, chain := lexer{text: text}, 0
	opened := []int{0} // the chain's length where each level starts
	for t, n := l.next(), 0; t.kind != endOfText; t, n = l.next(), n+1 {
		switch chain++; {
		case n > maxTokens:
			return failure.New("54000", "statement is too long")
		case chain > maxChain || len(opened) > maxNesting:
			return tooDeep()
		case l.ends(t):
			chain, opened = 0, opened[:1]
		case l.is(t, ","):
			chain = opened[len(opened)-1]
		case l.isAny(t, "(", "[", "case"):
			opened = append(opened, chain)
		case l.isAny(t, ")", "]", "end") && len(opened) > 1:
			chain, opened = opened[len(opened)-1], opened[:len(opened)-1]
		}
	}
	return nil
}

func badEncoding(text string) error {
	for {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return failure.New("22021", `invalid byte sequence for encoding "UTF8": 0x%02x`, text[0])
		}
		text = text[size:]
	}
}

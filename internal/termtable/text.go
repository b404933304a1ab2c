package termtable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Width returns how many columns a line of text takes.
func Width(line string) int { return uniseg.StringWidth(line) }

// Escape spells out, as Go would, each character that could move the cursor or reorder the line.
func Escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if isControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Wrap returns text as escaped lines no wider than width, which is unlimited if not positive.
// It breaks at newlines, then at spaces, and inside a word only if the word fits no line.
func Wrap(text string, width int) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		line = Escape(strings.TrimSuffix(line, "\r"))
		for more := true; more; more = line != "" {
			end := lineEnd(line, width)
			lines = append(lines, strings.TrimRight(line[:end], " "))
			line = strings.TrimLeft(line[end:], " ")
		}
	}
	return lines
}

// lineEnd returns how many bytes of text go on its first line: at least one character's.
func lineEnd(text string, width int) int {
	if width <= 0 {
		return len(text)
	}
	used, space := 0, 0
	for chars := uniseg.NewGraphemes(text); chars.Next(); {
		at, _ := chars.Positions()
		if text[at] == ' ' && at > 0 && text[at-1] != ' ' {
			space = at
		}
		if used += chars.Width(); used > width && at > 0 {
			if space > 0 {
				return space
			}
			return at
		}
	}
	return len(text)
}

package lab

import (
	"regexp"
	"strconv"
	"strings"
)

// A variable is a cell that \gset has kept.
type variable struct {
	text string
	null bool
}

// A syntax is what it takes to tell an engine's strings and comments from the rest of a statement.
type syntax struct {
	// backslashes is set if they escape in every string, and hashes if # starts a comment.
	backslashes, hashes bool
	// dollars is set if there are $tag$ strings, E'…' strings and nested comments.
	dollars bool
	// brackets is set if they quote names.
	brackets bool
}

var (
	dollarQuote = regexp.MustCompile(`^\$(?:[\pL_][\pL\pN_]*)?\$`)
	reference   = regexp.MustCompile(`^:(?:([\pL_][\pL\pN_]*)|'([\pL_][\pL\pN_]*)')`)
	// A number with a leading zero is left out, since it is text that would lose the zero.
	number = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]\d+)?$`)
)

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// skip returns the end of the string, quoted name, comment, word or single character at i.
func (s syntax) skip(text string, i int) int {
	rest := text[i:]
	past := func(from int, closer string) int {
		if at := strings.Index(rest[from:], closer); at >= 0 {
			return i + from + at + len(closer)
		}
		return len(text)
	}
	switch c := rest[0]; {
	case c == '\'' || c == '"' || c == '`':
		return endOfQuote(text, i, s.backslashes && c != '`')
	case s.dollars && c|0x20 == 'e' && strings.HasPrefix(rest[1:], "'"):
		return endOfQuote(text, i+1, true)
	case s.dollars && c == '$' && dollarQuote.MatchString(rest):
		tag := dollarQuote.FindString(rest)
		return past(len(tag), tag)
	case s.brackets && c == '[':
		return past(1, "]")
	case s.hashes && c == '#', strings.HasPrefix(rest, "--") && (!s.hashes || len(rest) == 2 || rest[2] <= ' '):
		return past(1, "\n")
	case strings.HasPrefix(rest, "/*") && s.dollars:
		return endOfNestedComment(text, i)
	case strings.HasPrefix(rest, "/*"):
		return past(2, "*/")
	case strings.HasPrefix(rest, "::"):
		return i + 2
	case isWordByte(c):
		for i < len(text) && isWordByte(text[i]) {
			i++
		}
		return i
	}
	return i + 1
}

func endOfQuote(text string, start int, backslashes bool) int {
	for i := start + 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && backslashes, text[i] == text[start] && i+1 < len(text) && text[i+1] == text[start]:
			i++
		case text[i] == text[start]:
			return i + 1
		}
	}
	return len(text)
}

func endOfNestedComment(text string, start int) int {
	for i, depth := start, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			i, depth = i+1, depth+1
		case "*/":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// cutCapture splits "query \gset prefix".
func (s syntax) cutCapture(text string) (query, prefix string, found bool) {
	if !strings.Contains(text, gset) {
		return text, "", false
	}
	for i := 0; i < len(text); i = s.skip(text, i) {
		if after, ok := strings.CutPrefix(text[i:], gset); ok && (after == "" || after[0] <= ' ') {
			return trimStatement(text[:i]), strings.TrimSpace(after), true
		}
	}
	return text, "", false
}

// substitute writes a literal for each :name and :'name' outside strings and comments. It returns
// the first name that has no value, if any.
func (s syntax) substitute(text string, variables map[string]variable) (_, unknown string) {
	if !strings.Contains(text, ":") {
		return text, ""
	}
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		var m []string
		if text[i] == ':' {
			m = reference.FindStringSubmatch(text[i:])
		}
		if m == nil {
			i = s.skip(text, i)
			continue
		}
		joined := i > 0 && isWordByte(text[i-1])
		if v, known := variables[strings.ToLower(m[1]+m[2])]; known {
			if out.WriteString(text[copied:i]); joined { // or else a word before it could change how a string is read
				out.WriteByte(' ')
			}
			out.WriteString(s.literal(v, m[2] != ""))
			copied = i + len(m[0])
		} else if !joined { // as in the slice a[1:n]
			return text, m[0]
		}
		i += len(m[0])
	}
	return out.String() + text[copied:], ""
}

// literal never returns anything but NULL, one number or one string.
func (s syntax) literal(v variable, quoted bool) string {
	switch {
	case v.null:
		return "NULL"
	case quoted || !number.MatchString(v.text):
	case v.text[0] == '-': // after another minus it would start a comment
		return "(" + v.text + ")"
	default:
		return v.text
	}
	text := "'" + strings.ReplaceAll(v.text, "'", "''") + "'"
	if !strings.Contains(text, `\`) || !s.backslashes && !s.dollars {
		return text
	}
	if text = strings.ReplaceAll(text, `\`, `\\`); s.dollars {
		return "E" + text
	}
	return text
}

// truth reads a cell as a condition: a word that psql takes for one, a number or NULL.
func truth(text string) (holds, ok bool) {
	switch strings.ToLower(text) {
	case "t", "true", "on", "yes":
		return true, true
	case "f", "false", "off", "no", "null":
		return false, true
	}
	n, err := strconv.ParseFloat(text, 64)
	return err == nil && n != 0, err == nil
}

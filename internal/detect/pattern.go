package detect

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/textfile"
)

// Shape returns a statement without what varies from one run to the next: values, the lengths of
// lists of them, comments, spacing and case.
func Shape(sql string) string {
	words := make([]string, 0, 32)
	endsWith := func(tail ...string) bool {
		return len(words) >= len(tail) && slices.Equal(words[len(words)-len(tail):], tail)
	}
	for rest := strings.ToLower(sql); rest != ""; {
		word := rest[:wordLength(rest)]
		switch c := word[0]; {
		case c <= ' ', c == ';', strings.HasPrefix(word, "/*"), strings.HasPrefix(word, "--"):
		case c == '\'', c == '$', c >= '0' && c <= '9', word == "true", word == "false":
			words = append(words, "?")
		default:
			words = append(words, word)
		}
		if n := len(words); endsWith("-", "?") && n > 2 && strings.Contains("(,=<>", words[n-3]) {
			words = append(words[:n-2], "?")
		}
		if rest = rest[len(word):]; endsWith("?", ",", "?") {
			words = words[:len(words)-2]
		} else if endsWith("(", "?", ")", ",", "(", "?", ")") {
			words = words[:len(words)-4]
		}
	}
	return strings.Join(words, " ")
}

// wordLength measures the comment, string, name, number or other character that text starts with.
func wordLength(text string) (n int) {
	through := func(end string) int {
		if i := strings.Index(text[2:], end); i >= 0 {
			return 2 + i + len(end)
		}
		return len(text)
	}
	switch {
	case strings.HasPrefix(text, "/*"):
		return through("*/")
	case strings.HasPrefix(text, "--"):
		return through("\n")
	case text[0] == '\'':
		for n = 1; n < len(text); n++ {
			if text[n] == '\\' || strings.HasPrefix(text[n:], "''") {
				n++
			} else if text[n] == '\'' {
				return n + 1
			}
		}
		return len(text)
	}
	isDigit := func(c byte) bool { return c >= '0' && c <= '9' }
	for ; n < len(text); n++ {
		if c := text[n]; !isDigit(c) && (c < 'a' || c > 'z') && c != '_' && c != '$' && c < utf8.RuneSelf && (c != '.' || !isDigit(text[0])) {
			break
		}
	}
	return max(n, 1)
}

func (s *statement) shaped() string {
	if s.shape == "" {
		s.shape = Shape(s.sql)
	}
	return s.shape
}

// pattern names the kind and the set of ways in which statements meet, whatever their order and number.
func (f finding) pattern() string {
	var meetings []string
	for _, p := range f.reasons {
		cause, effect := p.statements()
		meetings = append(meetings, cause.shaped()+"\n"+string(p.kind)+"\n"+effect.shaped())
	}
	slices.Sort(meetings)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(meetings), "\n")))
	return fmt.Sprintf("%s-%x", strings.ReplaceAll(string(f.kind), " ", "-"), sum[:4])
}

var patternForm = regexp.MustCompile(`^([a-z-]+)-[0-9a-f]{8}$`)

// ReadAllowed reads an allow-list: a pattern on each line, and comments that start with #.
func ReadAllowed(path string) (patterns []string, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(textfile.WithLineFeeds(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		// A report's last line may be pasted whole.
		if line = strings.TrimSpace(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(line)), "pattern:")); line == "" {
			continue
		}
		parts := patternForm.FindStringSubmatch(line)
		if parts == nil || !slices.ContainsFunc(bySpecificity, func(k Kind) bool { return strings.ReplaceAll(string(k), " ", "-") == parts[1] }) {
			return nil, fmt.Errorf("%s:%d: %.60q is not a pattern; copy one from a report, such as lost-update-0a1b2c3d", path, i+1, line)
		}
		patterns = append(patterns, line)
	}
	return patterns, nil
}

var traceParent = regexp.MustCompile(`/\*(?:[^*]|\*[^/])*?\btraceparent\s*=\s*'(?:[0-9a-f]{2}-([0-9a-f]{32})-[^']*|([^']+))'`)

// UnitOf returns the trace that a statement's sqlcommenter comment names, or nothing. The span is
// left out, since some libraries give each statement one of its own.
func UnitOf(text string) string {
	at := strings.Index(text, "/*")
	if at < 0 || !strings.Contains(text[at:], "traceparent") {
		return ""
	}
	parts := traceParent.FindStringSubmatch(text[at:])
	if parts == nil || parts[1] != "" && strings.Trim(parts[1], "0") == "" { // all zeros stands for no trace
		return ""
	}
	return strings.Clone(parts[1] + parts[2])
}

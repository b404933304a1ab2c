package function

import (
	"regexp"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

var regexpFunctions = []builtin{
	{"regexp_like(text,text,?text) bool", withPattern(2, func(c call, re *regexp.Regexp) (value.Value, error) {
		return value.Bool(re.MatchString(c.text(0))), nil
	})},
	{"regexp_count(text,text) int4", withPattern(2, func(c call, re *regexp.Regexp) (value.Value, error) {
		return integer(len(re.FindAllStringIndex(c.text(0), -1)))
	})},
	{"regexp_match(text,text,?text) _text", withPattern(2, func(c call, re *regexp.Regexp) (value.Value, error) {
		if m := re.FindStringSubmatchIndex(c.text(0)); m != nil {
			return array(groups(c.text(0), m))
		}
		return value.Null, nil
	})},
	{"substring(text,text) text", withPattern(2, func(c call, re *regexp.Regexp) (value.Value, error) {
		if m := re.FindStringSubmatchIndex(c.text(0)); m != nil {
			return groups(c.text(0), m)[0], nil
		}
		return value.Null, nil
	})},
	{"regexp_split_to_array(text,text,?text) _text", withPattern(2, func(c call, re *regexp.Regexp) (value.Value, error) {
		return array(splitAt(re, c.text(0)))
	})},
	{"regexp_replace(text,text,text,?text) text", withPattern(3, func(c call, re *regexp.Regexp) (value.Value, error) {
		template := groupReference.ReplaceAllStringFunc(c.text(2), func(s string) string {
			if plain, ok := map[string]string{`\\`: `\`, "$": "$$", `\&`: "${0}"}[s]; ok {
				return plain
			}
			return "${" + s[1:] + "}"
		})
		var out []byte
		s, done := c.text(0), 0
		for _, m := range c.matches(re, 3) {
			out, done = re.ExpandString(append(out, s[done:m[0]]...), template, s, m), m[1]
			if err := checkSize(len(out)); err != nil {
				return value.Null, err
			}
		}
		return text(string(out) + s[done:])
	})},
}

var (
	groupReference = regexp.MustCompile(`\\[1-9&\\]|\$`)
	// lookingBack matches what only an engine that backtracks can do.
	lookingBack = regexp.MustCompile(`\\[1-9mM]|\(\?<?[=!]`)
	respelling  = strings.NewReplacer(`\\`, `\\`, `\y`, `\b`, `\Y`, `\B`, `\Z`, `\z`, `\b`, `\x08`)
)

// pattern compiles the second argument.
func (c call) pattern(flags string) (*regexp.Regexp, error) {
	mode := "(?s)"
	for _, flag := range flags {
		more, ok := map[rune]string{'i': "(?i)", 'c': "(?-i)", 'n': "(?m-s)", 'm': "(?m-s)", 's': "", 'g': ""}[flag]
		if mode += more; strings.ContainsRune("bepqtwx", flag) {
			return nil, sqlerr.NotSupported.New("the regular expression option " + string(flag))
		} else if !ok {
			return nil, failure.New("22023", `invalid regular expression option: "%c"`, flag)
		}
	}
	compiled := remembered(c, 1, func() map[string]*regexp.Regexp { return map[string]*regexp.Regexp{} })
	if compiled[mode] == nil {
		re, err := regexp.Compile(mode + respelling.Replace(c.text(1)))
		if err != nil && lookingBack.MatchString(c.text(1)) {
			return nil, sqlerr.NotSupported.New("a back reference or a lookaround in a regular expression")
		} else if err != nil {
			return nil, failure.New("2201B", "invalid regular expression: %s", c.text(1))
		}
		if compiled[mode] = re; !strings.Contains(c.text(1), "*?") && !strings.Contains(c.text(1), "+?") {
			re.Longest()
		}
	}
	return compiled[mode], nil
}

// withPattern makes a body of a function of the pattern, given the place of its flags.
func withPattern(flags int, f func(call, *regexp.Regexp) (value.Value, error)) body {
	return func(c call) (value.Value, error) {
		re, err := c.pattern(c.optional(flags).Str())
		if err != nil {
			return value.Null, err
		}
		return f(c, re)
	}
}

func matching(flags string, want bool) body {
	return func(c call) (value.Value, error) {
		re, err := c.pattern(flags)
		return value.Bool(err == nil && re.MatchString(c.text(0)) == want), err
	}
}

// matches returns the first, or all if the flags have g.
func (c call) matches(re *regexp.Regexp, flags int) [][]int {
	if strings.Contains(c.optional(flags).Str(), "g") {
		return re.FindAllStringSubmatchIndex(c.text(0), -1)
	}
	return re.FindAllStringSubmatchIndex(c.text(0), 1)
}

// groups returns what each pair of parentheses matched, or the whole if there are none.
func groups(s string, m []int) []value.Value {
	if len(m) > 2 {
		m = m[2:]
	}
	found := make([]value.Value, len(m)/2)
	for i := range found {
		if m[2*i] >= 0 {
			found[i] = value.String(s[m[2*i]:m[2*i+1]])
		}
	}
	return found
}

func splitAt(re *regexp.Regexp, s string) (parts []value.Value) {
	for _, part := range re.Split(s, -1) {
		parts = append(parts, value.String(part))
	}
	return parts
}

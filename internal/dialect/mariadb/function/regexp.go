package function

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

var regexpFunctions = map[string]builtin{
	"regexp": {2, 2, matching(&value.TypeBool, func(c stringCall, re *regexp.Regexp) (value.Value, error) {
		return value.Bool(re.MatchString(c.text(0))), nil
	})},
	"regexp_instr": {2, 2, matching(&value.TypeInt, func(c stringCall, re *regexp.Regexp) (value.Value, error) {
		if at := re.FindStringIndex(c.text(0)); at != nil {
			return value.Int(int64(utf8.RuneCountInString(c.text(0)[:at[0]]) + 1)), nil
		}
		return value.Int(0), nil
	})},
	"regexp_substr": {2, 2, matching(nil, func(c stringCall, re *regexp.Regexp) (value.Value, error) {
		return value.String(fromRunes(re.FindString(c.text(0)), c.Collation)), nil
	})},
	"regexp_replace": {3, 3, matching(nil, replaceMatches)},
}

// matching builds a function of a text and a pattern, which it compiles only when that changes.
func matching(result *value.Type, f func(stringCall, *regexp.Regexp) (value.Value, error)) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		var re *regexp.Regexp
		var pattern string
		return onStrings("s", result, func(c stringCall) (_ value.Value, err error) {
			for i := 0; c.Collation == value.Binary && i < len(c.args); i++ {
				c.args[i] = value.String(asRunes(c.text(i)))
			}
			if re == nil || pattern != c.text(1) {
				pattern = strings.Clone(c.text(1))
				if re, err = compileRegexp(pattern, c.Collation, result != nil); err != nil {
					return value.Null, err
				}
			}
			return f(c, re)
		})(l, args)
	}
}

// asRunes makes a character of each byte, and fromRunes undoes that for a binary string.
func asRunes(s string) string {
	b := make([]byte, 0, len(s))
	for i := range len(s) {
		b = utf8.AppendRune(b, rune(s[i]))
	}
	return string(b)
}

func fromRunes(s string, c value.Collation) string {
	if c != value.Binary {
		return s
	}
	b := make([]byte, 0, len(s))
	for _, r := range s {
		b = append(b, byte(r))
	}
	return string(b)
}

// unicodeClasses are those that MariaDB, unlike Go, extends beyond ASCII.
var unicodeClasses = map[string]string{
	`\w`: `\pL\pN_`, `\d`: `\p{Nd}`, "[:alpha:]": `\pL`, "[:alnum:]": `\pL\pN`, "[:upper:]": `\p{Lu}`, "[:lower:]": `\p{Ll}`,
}

var regexpToken = regexp.MustCompile(`(?s)\[\[:[<>]:\]\]|\[:[a-z]+:\]|\\.|\[\^?\]?|[]$]`)

// compileRegexp takes the part of PCRE that can be matched in linear time. Where the end of a
// match is not asked for, $ also matches before a last newline.
func compileRegexp(pattern string, c value.Collation, endless bool) (*regexp.Regexp, error) {
	inClass := false
	translated := regexpToken.ReplaceAllStringFunc(pattern, func(token string) string {
		class, known := unicodeClasses[token]
		switch {
		case known && inClass:
			return class
		case token == `\w` || token == `\d`:
			return "[" + class + "]"
		case token == `\W` && !inClass:
			return "[^" + unicodeClasses[`\w`] + "]"
		case strings.HasPrefix(token, "[[:"):
			return `\b`
		case token[0] == '[' && !strings.HasPrefix(token, "[:"):
			inClass = !inClass || !strings.HasSuffix(token, "]")
		case token == "$" && endless && !inClass:
			return `(?:\n?$)`
		case token == "]":
			inClass = false
		}
		return token
	})
	if !c.IsByCode() && c.Rules() != value.Latin1GeneralCase {
		translated = "(?i)" + translated
	}
	re, err := regexp.Compile(translated)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		switch fault.Code {
		case syntax.ErrInvalidPerlOp, syntax.ErrInvalidEscape, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidRepeatOp:
			return nil, sqlerr.NotSupported.New(fault.Expr + " in a regular expression")
		}
		return nil, failure.BadRegexp.New(fault.Code)
	}
	return re, err
}

// replaceMatches puts a group for each backslash and digit. It stops at the first empty match.
func replaceMatches(c stringCall, re *regexp.Regexp) (value.Value, error) {
	s, with, copied, limit := c.text(0), c.text(2), 0, c.host.Values(true).MaxMessage
	var b []byte
	for _, at := range re.FindAllStringSubmatchIndex(s, -1) {
		if at[0] == at[1] || len(b) > limit {
			break
		}
		b, copied = append(b, s[copied:at[0]]...), at[1]
		for i := 0; i < len(with) && len(b) <= limit; i++ {
			if with[i] != '\\' {
				b = append(b, with[i])
			} else if i++; i < len(with) && !isDigit(rune(with[i])) {
				b = append(b, with[i])
			} else if i < len(with) {
				if group := 2 * int(with[i]-'0'); group < len(at) && at[group] >= 0 {
					b = append(b, s[at[group]:at[group+1]]...)
				}
			}
		}
	}
	return c.bounded("regexp_replace", len(b)+len(s)-copied, func() string { return fromRunes(string(b)+s[copied:], c.Collation) })
}

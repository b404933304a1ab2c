package function

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// noEscape is a byte that text never holds.
const noEscape = 0xFF

func like(c *call) (value.Value, error) {
	pattern, escape := c.text(0), byte(noEscape)
	if len(c.args) == 3 {
		switch given := c.text(2); {
		case utf8.RuneCountInString(given) != 1:
			return value.Null, syntax.Mistake("ESCAPE expression must be a single character")
		case len(given) > 1 || value.LowerASCII(given) != value.UpperASCII(given):
			return value.Null, sqlerr.NotSupported.New("an ESCAPE that is a letter or outside ASCII")
		default:
			escape = given[0]
		}
	}
	return value.Bool(value.Like(value.LowerASCII(c.text(1)), value.LowerASCII(pattern), escape, value.Exact)), nil
}

var globPart = regexp.MustCompile(`(?s)\[(\^?)(\]?[^\]]*)\]|.`)

// glob matches with the regular expression that says the same. A malformed pattern matches nothing.
func glob(c *call) (value.Value, error) {
	if pattern := c.text(0); c.globbed == nil || pattern != c.pattern {
		var translated strings.Builder
		for _, part := range globPart.FindAllStringSubmatch(pattern, -1) {
			switch part[0] {
			case "*":
				translated.WriteString(".*")
			case "?":
				translated.WriteString(".")
			case "[":
				return value.Bool(false), nil
			case "[" + part[1] + part[2] + "]":
				translated.WriteString("[" + part[1] + regexp.QuoteMeta(part[2]) + "]")
			default:
				translated.WriteString(regexp.QuoteMeta(part[0]))
			}
		}
		c.pattern = pattern
		c.globbed, _ = regexp.Compile("(?s)^" + translated.String() + "$")
	}
	return value.Bool(c.globbed != nil && c.globbed.MatchString(c.text(1))), nil
}

var directive = regexp.MustCompile(`(?s)%([-+ 0#,]*)(\d{0,6})(?:\.(\d{0,6}))?l{0,2}(.)`)

func printf(c *call) (_ value.Value, err error) {
	if c.args[0].IsNull() {
		return value.Null, nil
	}
	args, size := c.args[1:], 0
	out := directive.ReplaceAllStringFunc(c.text(0), func(found string) string {
		if found == "%%" || err != nil {
			return "%"
		}
		var v value.Value
		if len(args) > 0 {
			v, args = args[0], args[1:]
		}
		s, known := formatted(directive.FindStringSubmatch(found), v)
		if size += len(s); size > maxLength {
			err = errTooBig
		} else if !known {
			err = sqlerr.NotSupported.New("printf's " + found)
		}
		return s
	})
	return value.String(out), err
}

func formatted(parts []string, v value.Value) (_ string, known bool) {
	flags, width, precision, verb := parts[1], parts[2], parts[3], parts[4]
	spec := "%" + strings.ReplaceAll(flags, ",", "") + width
	if precision != "" {
		spec += "." + precision
	}
	known = !strings.Contains(flags, ",")
	switch verb {
	case "d", "i":
		return fmt.Sprintf(spec+"d", datum.Integer(v)), known
	case "x", "X", "o":
		return fmt.Sprintf(spec+verb, uint64(datum.Integer(v))), known
	case "f", "e", "E", "g", "G":
		x := datum.Real(v)
		if digits, _ := strconv.Atoi(precision); precision == "" {
			spec += ".6"
		} else if verb == "f" {
			x = roundTo(x, min(digits, 30))
		}
		return fmt.Sprintf(spec+verb, x), known
	case "s", "z":
		return fmt.Sprintf(spec+"s", datum.Text(v)), known
	case "c":
		return fmt.Sprintf(spec+"s", value.Exact.Prefix(datum.Text(v), 1)), known && precision == ""
	case "q":
		return fmt.Sprintf(spec+"s", strings.ReplaceAll(datum.Text(v), "'", "''")), known
	case "Q":
		return fmt.Sprintf(spec+"s", datum.Quote(datum.Prefer(v, value.TextAffinity))), known
	}
	return "", false
}

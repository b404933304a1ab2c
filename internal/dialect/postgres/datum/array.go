package datum

import (
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// IsArray reports whether t is one of the array types, all of which have one dimension.
func IsArray(t value.Type) bool { return strings.HasSuffix(t.Name, "[]") }

// Element returns the type of an array's elements.
func Element(array value.Type) value.Type {
	switch array {
	case Int4Array:
		return Int4
	case Int8Array:
		return Int8
	}
	return Text
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Array returns the array of some integers or strings.
func Array(elements []value.Value) value.Value {
	texts := make([]string, len(elements))
	for i, v := range elements {
		s := v.String()
		if !v.IsNull() && (s == "" || strings.EqualFold(s, "null") || strings.ContainsAny(s, `{},"\`+spaces)) {
			s = `"` + escaper.Replace(s) + `"`
		}
		texts[i] = s
	}
	return value.String("{" + strings.Join(texts, ",") + "}")
}

// ParseArray returns the elements in an array's text.
func ParseArray(s string, array value.Type) (elements []value.Value, _ error) {
	rest, ok := strings.CutPrefix(strings.Trim(s, spaces), "{")
	if ok && strings.TrimLeft(rest, spaces) == "}" {
		return nil, nil
	}
	for ok {
		if rest = strings.TrimLeft(rest, spaces); strings.HasPrefix(rest, "{") {
			return nil, sqlerr.NotSupported.New("an array of several dimensions")
		}
		text, end := cutElement(rest)
		if end == 0 || end == len(rest) {
			break
		}
		element, err := ParseText(text, Element(array), nil)
		if strings.EqualFold(strings.TrimRight(rest[:end], spaces), "null") {
			element, err = value.Null, nil
		}
		if elements = append(elements, element); err != nil || rest[end:] == "}" {
			return elements, err
		}
		rest, ok = strings.CutPrefix(rest[end:], ",")
	}
	return nil, failure.New("22P02", `malformed array literal: "%s"`, s)
}

// cutElement reads up to the first comma or brace that is neither quoted nor escaped.
func cutElement(s string) (text string, end int) {
	var b []byte
	kept, quoted := 0, false
	for ; end < len(s) && (quoted || s[end] != ',' && s[end] != '}'); end++ {
		switch c := s[end]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && end+1 < len(s):
			end++
			b, kept = append(b, s[end]), len(b)+1
		default:
			if b = append(b, c); quoted || strings.IndexByte(spaces, c) < 0 {
				kept = len(b)
			}
		}
	}
	return string(b[:kept]), end
}

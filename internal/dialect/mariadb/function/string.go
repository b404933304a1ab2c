package function

import (
	"math"
	"strings"

	"github.com/google/uuid"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var stringFunctions = map[string]builtin{
	"concat":    {1, many, onStrings("s", nil, concat)},
	"concat_ws": {2, many, concatWithSeparator},
	"upper":     {1, 1, upper}, "ucase": {1, 1, upper},
	"lower": {1, 1, lower}, "lcase": {1, 1, lower},
	"ltrim":     {1, 1, editing(func(s string, _ value.Collation) string { return strings.TrimLeft(s, " ") })},
	"rtrim":     {1, 1, editing(func(s string, _ value.Collation) string { return strings.TrimRight(s, " ") })},
	"reverse":   {1, 1, editing(func(s string, c value.Collation) string { return c.Reverse(s) })},
	"trim":      {1, 3, onStrings("s", nil, trim)},
	"substring": {2, 3, substring}, "substr": {2, 3, substring}, "mid": {3, 3, substring},
	"left": {2, 2, onStrings("si", nil, func(c stringCall) (value.Value, error) {
		return value.String(c.Prefix(c.text(0), max(c.int(1), 0))), nil
	})},
	"right": {2, 2, onStrings("si", nil, func(c stringCall) (value.Value, error) {
		return value.String(c.Skip(c.text(0), c.Length(c.text(0))-max(c.int(1), 0))), nil
	})},
	"substring_index": {3, 3, onStrings("ssi", nil, substringIndex)},
	"replace":         {3, 3, onStrings("s", nil, replace)},
	"repeat": {2, 2, onStrings("si", nil, func(c stringCall) (value.Value, error) {
		n := max(c.int(1), 0)
		return c.bounded("repeat", n*len(c.text(0)), func() string { return strings.Repeat(c.text(0), n) })
	})},
	"lpad": {2, 3, padding(true)},
	"rpad": {2, 3, padding(false)},

	"char_length": {1, 1, charLength}, "character_length": {1, 1, charLength},
	"strcmp": {2, 2, measuring("s", func(c stringCall) int { return c.Compare(c.text(0), c.text(1)) })},
	"locate": {2, 3, locate}, "position": {2, 2, locate},
	"instr": {2, 2, func(l *Library, args []expr.Expr) expr.Expr { return locate(l, []expr.Expr{args[1], args[0]}) }},

	"uuid": {0, 0, func(*Library, []expr.Expr) expr.Expr {
		return volatile(computed(Text, func() value.Value { return value.String(uuid.NewString()) }))
	}},
}

// A stringCall is the arguments of a string function, none NULL, and their collation.
type stringCall struct {
	*Library
	value.Collation
	args []value.Value
}

func (c stringCall) text(i int) string { return c.args[i].Str() }
func (c stringCall) int(i int) int     { return clamp(c.args[i], math.MaxInt32) }

// onStrings builds a function whose arguments are strings (s) and integers (i) by a signature, the
// last letter of which repeats. Its type is result or, if that is nil, its strings'.
func onStrings(signature string, result *value.Type, f func(stringCall) (value.Value, error)) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, given []expr.Expr) expr.Expr {
		args := make([]expr.Expr, len(given))
		for i, arg := range given {
			if signature[min(i, len(signature)-1)] == 'i' {
				args[i] = l.Convert(arg, value.TypeInt)
			} else {
				args[i] = l.Convert(arg, l.text())
			}
		}
		own := stringType(args...)
		e := expr.MapAll(args, own, func(values []value.Value) (value.Value, error) { return f(stringCall{l, own.Collation, values}) })
		if e.Rank = rankOf(args); result != nil {
			e.Type = *result
		}
		return e
	}
}

func editing(f func(string, value.Collation) string) func(*Library, []expr.Expr) expr.Expr {
	return onStrings("s", nil, func(c stringCall) (value.Value, error) { return value.String(f(c.text(0), c.Collation)), nil })
}

func measuring(signature string, f func(stringCall) int) func(*Library, []expr.Expr) expr.Expr {
	return onStrings(signature, &value.TypeInt, func(c stringCall) (value.Value, error) { return value.Int(int64(f(c))), nil })
}

// bounded builds a string of a known size, or gives NULL and a warning if no packet could hold it.
func (l *Library) bounded(name string, size int, build func() string) (value.Value, error) {
	if limit := l.host.Values(true).MaxMessage; size > limit {
		return value.Null, l.state.Warn(failure.ResultTooLarge.New(name, limit))
	}
	return value.String(build()), nil
}

func changingCase(change func(string) string) func(*Library, []expr.Expr) expr.Expr {
	return editing(func(s string, c value.Collation) string {
		if c == value.Binary {
			return s
		}
		return change(s)
	})
}

var (
	upper, lower = changingCase(strings.ToUpper), changingCase(strings.ToLower)
	charLength   = measuring("s", func(c stringCall) int { return c.Length(c.text(0)) })
)

func (l *Library) join(name string, values []value.Value, separator string) (value.Value, error) {
	parts, size := value.Strings(values)
	return l.bounded(name, size+len(parts)*len(separator), func() string { return strings.Join(parts, separator) })
}

func concat(c stringCall) (value.Value, error) { return c.join("concat", c.args, "") }

func concatWithSeparator(l *Library, args []expr.Expr) expr.Expr {
	args, values := expr.ConvertAll(l.Convert, args, l.text()), make([]value.Value, len(args))
	return expr.Expr{Type: stringType(args...), Rank: rankOf(args), Eval: func() (value.Value, error) {
		if err := expr.EvalAll(args, values); err != nil || values[0].IsNull() {
			return value.Null, err
		}
		return l.join("concat_ws", values[1:], values[0].Str())
	}}
}

// trim takes the string, then what to remove, then from which end.
func trim(c stringCall) (value.Value, error) {
	s, cut, side := c.text(0), " ", "BOTH"
	if len(c.args) > 1 {
		cut = c.text(1)
	}
	if len(c.args) > 2 {
		side = c.text(2)
	}
	for cut != "" && side != "TRAILING" && strings.HasPrefix(s, cut) {
		s = s[len(cut):]
	}
	for cut != "" && side != "LEADING" && strings.HasSuffix(s, cut) {
		s = s[:len(s)-len(cut)]
	}
	return value.String(s), nil
}

var substring = onStrings("si", nil, func(c stringCall) (value.Value, error) {
	s, start := c.text(0), c.int(1)-1
	if start < -1 {
		start += c.Length(s) + 1
	}
	if start < 0 {
		return value.String(""), nil
	}
	if s = c.Skip(s, start); len(c.args) > 2 {
		s = c.Prefix(s, max(c.int(2), 0))
	}
	return value.String(s), nil
})

func substringIndex(c stringCall) (value.Value, error) {
	if c.text(1) == "" {
		return value.String(""), nil
	}
	parts, n := strings.Split(c.text(0), c.text(1)), c.int(2)
	if n >= 0 {
		parts = parts[:min(n, len(parts))]
	} else {
		parts = parts[max(len(parts)+n, 0):]
	}
	return value.String(strings.Join(parts, c.text(1))), nil
}

func replace(c stringCall) (value.Value, error) {
	s, from, to := c.text(0), c.text(1), c.text(2)
	if from == "" {
		return c.args[0], nil
	}
	return c.bounded("replace", len(s)+strings.Count(s, from)*(len(to)-len(from)), func() string { return strings.ReplaceAll(s, from, to) })
}

func padding(left bool) func(*Library, []expr.Expr) expr.Expr {
	return onStrings("sis", nil, func(c stringCall) (value.Value, error) {
		s, pad := c.text(0), " "
		if len(c.args) > 2 {
			pad = c.text(2)
		}
		missing := c.int(1) - c.Length(s)
		switch {
		case c.int(1) < 0 || missing > 0 && pad == "":
			return value.Null, nil
		case missing <= 0:
			return value.String(c.Prefix(s, c.int(1))), nil
		}
		return c.bounded("pad", len(s)+missing/c.Length(pad)*len(pad), func() string { return c.Pad(s, c.int(1), pad, left) })
	})
}

var locate = measuring("ssi", func(c stringCall) int {
	start, needle, haystack := 0, c.text(0), c.text(1)
	if len(c.args) > 2 {
		start = c.int(2) - 1
	}
	if start < 0 || start > c.Length(haystack) {
		return 0
	}
	if haystack = c.Skip(haystack, start); !c.IsByCode() {
		needle, haystack = strings.Map(c.Weight, needle), strings.Map(c.Weight, haystack)
	}
	if i := strings.Index(haystack, needle); i >= 0 {
		return start + c.Length(haystack[:i]) + 1
	}
	return 0
})

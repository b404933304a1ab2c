package function

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var textFunctions = map[string]builtin{
	"charset":   naming(syntax.CharsetOf),
	"collation": naming(func(c value.Collation) string { return syntax.CollationNames[c] }),
	// A literal with a character set's name before it is converted, but gives way as any literal does.
	"introduce": {1, 1, func(_ *Library, args []expr.Expr) expr.Expr {
		args[0].Rank = expr.RankLiteral
		return args[0]
	}},

	"find_in_set": {2, 2, measuring("s", func(c stringCall) int {
		if c.text(1) == "" {
			return 0
		}
		return 1 + slices.IndexFunc(strings.Split(c.text(1), ","), func(item string) bool {
			return c.Compare(item+".", c.text(0)+".") == 0 // trailing spaces count
		})
	})},
	"elt":      {2, many, element},
	"make_set": {2, many, makeSet},
	"insert_func": {4, 4, onStrings("siis", nil, func(c stringCall) (value.Value, error) {
		s, at := c.text(0), c.int(1)-1
		if at < 0 || at >= c.Length(s) {
			return c.args[0], nil
		} else if c.int(2) < 0 {
			return value.String(c.Prefix(s, at) + c.text(3)), nil
		}
		return c.join("insert", []value.Value{value.String(c.Prefix(s, at)), c.args[3], value.String(c.Skip(s, at+c.int(2)))}, "")
	})},
	"space": {1, 1, onStrings("i", &Text, func(c stringCall) (value.Value, error) {
		return c.bounded("space", c.int(0), func() string { return strings.Repeat(" ", max(c.int(0), 0)) })
	})},
	"quote": {1, 1, func(l *Library, args []expr.Expr) expr.Expr {
		quoted := editing(func(s string, _ value.Collation) string { return "'" + quoteEscapes.Replace(s) + "'" })(l, args)
		return expr.Coalesce([]expr.Expr{quoted, expr.Constant(value.String("NULL"), Text)}, quoted.Type)
	}},
	"ord": {1, 1, measuring("s", func(c stringCall) int { return int(bitsNumber(encoded(c.Prefix(c.text(0), 1), c.Collation)).Int()) })},
	"chr": {1, 1, onStrings("i", &Text, func(c stringCall) (value.Value, error) {
		if s := codeBytes(c.args[0]); utf8.ValidString(s) {
			return value.String(s), nil
		}
		return value.Null, nil
	})},
	"char_func": {2, many, characters},
	"format":    {2, 2, formatNumber},
}

var quoteEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\x00", `\0`, "\x1a", `\Z`)

func element(l *Library, args []expr.Expr) expr.Expr {
	items := expr.ConvertAll(l.Convert, args[1:], l.text())
	e := expr.Map(l.Convert(args[0], value.TypeInt), stringType(items...), func(n value.Value) (value.Value, error) {
		if n.Int() < 1 || n.Int() > int64(len(items)) {
			return value.Null, nil
		}
		return items[n.Int()-1].Eval()
	})
	e.Rank = rankOf(items)
	return e
}

func makeSet(l *Library, args []expr.Expr) expr.Expr {
	items, values := expr.ConvertAll(l.Convert, args[1:], l.text()), make([]value.Value, len(args)-1)
	return expr.Map(l.Convert(args[0], value.TypeUint), stringType(items...), func(bits value.Value) (value.Value, error) {
		if err := expr.EvalAll(items, values); err != nil {
			return value.Null, err
		}
		return l.join("make_set", chosen(values, bits.Uint()), ",")
	})
}

func codeBytes(code value.Value) string {
	b := string(binary.BigEndian.AppendUint32(nil, uint32(code.Uint())))
	return strings.TrimLeft(b[:3], "\x00") + b[3:]
}

// characters is CHAR(), whose last argument is the character set of USING, or NULL.
func characters(l *Library, args []expr.Expr) expr.Expr {
	last, t := len(args)-1, bytesType
	if name := args[last].Literal; name != nil {
		t.Collation, _ = syntax.CharsetDefault(name.Str())
	}
	codes, values := expr.ConvertAll(l.Convert, args[:last], value.TypeInt), make([]value.Value, last)
	return expr.Expr{Type: t, Eval: func() (value.Value, error) {
		err := expr.EvalAll(codes, values)
		var b strings.Builder
		for _, code := range values {
			if !code.IsNull() {
				b.WriteString(codeBytes(code))
			}
		}
		if s := decoded(b.String(), t.Collation); t.IsBinary() || utf8.ValidString(s) {
			return value.String(s), err
		}
		return value.Null, err
	}}
}

func formatNumber(l *Library, args []expr.Expr) expr.Expr {
	return expr.Map2(unrounded(l.numeric(args[0])), l.Convert(args[1], value.TypeInt), l.text(), func(v, d value.Value) (value.Value, error) {
		var text string
		if digits := max(0, clamp(d, value.MaxScale)); v.Kind() == value.KindFloat {
			text = strconv.FormatFloat(roundFloat(v.Float(), digits, math.RoundToEven), 'f', digits, 64)
		} else {
			text = v.Decimal().Rescale(digits, value.HalfAway).String()
		}
		whole, _, _ := strings.Cut(text, ".")
		for at := len(whole) - 3; at > 0 && whole[at-1] != '-'; at -= 3 {
			text = text[:at] + "," + text[at:]
		}
		return value.String(text), nil
	})
}

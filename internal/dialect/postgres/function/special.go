package function

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// special builds the calls that no list of signatures describes: those that take any type or any
// number of arguments, or give something for a NULL.
func (l *Library) special(name string, args []expr.Expr) (e expr.Expr, ok bool, err error) {
	switch n := len(args); {
	case name == "array":
		e, err = l.array(args)
	case n == 0:
		return e, false, nil
	case name == "." && n == 2 && args[1].Literal != nil:
		e, err = field(args[0], args[1].Literal.Str())
	case name == "coalesce":
		t := l.common("COALESCE", args)
		e = expr.Coalesce(expr.ConvertAll(l.Convert, args, t), t)
	case name == "greatest":
		e = l.extreme("GREATEST", args, 1)
	case name == "least":
		e = l.extreme("LEAST", args, -1)
	case name == "nullif" && n == 2:
		e = l.nullIf(args[0], args[1])
	case (name == "is true" || name == "is false") && n == 1:
		want := value.Bool(name == "is true")
		e = expr.Compare(ast.Equal|ast.NullSafe, l.truth(strings.ToUpper(name), args[0]), expr.Constant(want, datum.Bool), value.Binary)
	case name == "is unknown" && n == 1:
		e = expr.IsNull(l.truth("IS UNKNOWN", args[0]), false)
	case name == "concat":
		e = l.concat(expr.Constant(value.String(""), datum.Text), args)
	case name == "concat_ws" && n > 1:
		e = l.concat(l.Convert(args[0], datum.Text), args[1:])
	case name == "||" && n == 2 && choose(overloads()[name], args, true) == nil:
		if t := [2]value.Type{datum.Base(args[0].Type), datum.Base(args[1].Type)}; !slices.ContainsFunc(t[:], takesText) || slices.ContainsFunc(t[:], datum.IsArray) {
			return e, false, nil
		}
		e, err = l.Call(name, expr.ConvertAll(l.Convert, args, datum.Text))
	case (name == "any" || name == "all") && n == 3 && args[0].Literal != nil:
		e, err = l.quantified(args[0].Literal.Str(), args[1], args[2], name == "any")
	case name == "pg_typeof" && n == 1:
		e = expr.Constant(value.String(datum.Name(args[0].Type)), datum.Regtype)
	case name == "set_config" && n == 3:
		e = l.setConfig(args)
	case args[0].Type.Fixed && slices.Contains(seePadding, name):
		e, err = l.Call(name, append([]expr.Expr{l.shown(args[0])}, args[1:]...))
	default:
		return e, false, nil
	}
	return e, true, err
}

// seePadding lists the functions that take a character(n) with its padding.
var seePadding = []string{"octet_length", "~~", "ilike", "~~*", "~", "~*", "!~", "!~*"}

func takesText(t value.Type) bool { return isText(t) || t == datum.Unknown }

// shown returns the text that a client would see, which for a boolean or a character(n) is not its cast's.
func (l *Library) shown(e expr.Expr) expr.Expr {
	if e.Type == datum.Unknown {
		return l.Convert(e, datum.Text)
	}
	return expr.Map(e, datum.Text, func(v value.Value) (value.Value, error) { return value.String(l.show(v, e.Type)), nil })
}

func (l *Library) concat(separator expr.Expr, args []expr.Expr) expr.Expr {
	parts, values := make([]expr.Expr, len(args)), make([]value.Value, len(args))
	for i, arg := range args {
		parts[i] = l.shown(arg)
	}
	return expr.Map(separator, datum.Text, func(separator value.Value) (value.Value, error) {
		if err := expr.EvalAll(parts, values); err != nil {
			return value.Null, err
		}
		return join(values, separator.Str())
	})
}

func (l *Library) extreme(construct string, args []expr.Expr, order int) expr.Expr {
	t := l.common(construct, args)
	args, values := expr.ConvertAll(l.Convert, args, t), make([]value.Value, len(args))
	return expr.Expr{Type: t, Eval: func() (best value.Value, _ error) {
		err := expr.EvalAll(args, values)
		for _, v := range values {
			if best.IsNull() || !v.IsNull() && value.Compare(v, best, t.Collation) == order {
				best = v
			}
		}
		return best, err
	}}
}

func (l *Library) nullIf(a, b expr.Expr) expr.Expr {
	t := l.compared("=", a, b)
	if a.Type.Kind != t.Kind || a.Type == datum.Unknown {
		a = l.Convert(a, t)
	}
	return expr.NullIf(a, b, t, l.Convert)
}

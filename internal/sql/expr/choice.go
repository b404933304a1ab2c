package expr

import (
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// Coalesce yields the first option that is not NULL, and evaluates none after it.
func Coalesce(options []Expr, t value.Type) Expr {
	return Expr{Type: t, NotNull: options[len(options)-1].NotNull, Eval: func() (v value.Value, err error) {
		for i := 0; i < len(options) && v.IsNull() && err == nil; i++ {
			v, err = options[i].Eval()
		}
		return v, err
	}}
}

// NullIf yields a, or NULL if it equals b when both are of type t.
func NullIf(a, b Expr, t value.Type, convert func(Expr, value.Type) Expr) Expr {
	return With(a, func(a Expr) Expr {
		same := Compare(ast.Equal, convert(a, t), convert(b, t), t.Collation)
		return Case([]Expr{same}, []Expr{Constant(value.Null, a.Type), a}, a.Type)
	})
}

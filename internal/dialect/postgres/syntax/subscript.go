package syntax

import (
	"cmp"
	"math"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

func (t *translator) subscripted(e *pg.A_Indirection) ast.Expr {
	result := t.expr(e.Arg)
	for _, n := range e.Indirection {
		t.descend()
		defer t.ascend()
		bound := func(n *pg.Node, missing int64) ast.Expr {
			return cmp.Or[ast.Expr](t.expr(n), &ast.Literal{Value: value.Int(missing)})
		}
		switch index := n.GetAIndices(); {
		case index == nil:
			without("a selection of all fields", n.GetString_() == nil)
			result = call(".", result, text(n.GetString_().Sval))
		case index.IsSlice:
			result = call("[:]", result, bound(index.Lidx, 0), bound(index.Uidx, math.MaxInt32))
		default:
			result = call("[]", result, t.expr(index.Uidx))
		}
	}
	return result
}

// assignPart returns the whole that a column becomes when a part of it is assigned.
func (t *translator) assignPart(whole, part ast.Expr, subscripts []*pg.Node) ast.Expr {
	return call("[]=", append([]ast.Expr{whole, part}, each(subscripts, func(n *pg.Node) ast.Expr {
		without("assignment to a field or a slice", n.GetAIndices() == nil || n.GetAIndices().IsSlice)
		return t.expr(n.GetAIndices().Uidx)
	})...)...)
}

// cast translates one. That of ARRAY[…] is also each element's, which need have no type in common.
func (t *translator) cast(e *pg.TypeCast) ast.Expr {
	to := typeOf(e.TypeName)
	if len(e.Arg.GetAArrayExpr().GetElements()) > 0 && datum.IsArray(to) {
		return &ast.Cast{Operand: call("array", t.elements(&pg.Node{Node: &pg.Node_TypeCast{TypeCast: e}})...), Type: to}
	}
	return &ast.Cast{Operand: t.expr(e.Arg), Type: to}
}

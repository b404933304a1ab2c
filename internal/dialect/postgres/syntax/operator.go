package syntax

import (
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/sql/ast"
)

var comparisons = map[string]ast.CompareOp{
	"=": ast.Equal, "<>": ast.NotEqual, "<": ast.Less, "<=": ast.LessOrEqual, ">": ast.Greater, ">=": ast.GreaterOrEqual,
}

// quantified returns the comparison before ANY or ALL. IN has no name.
func quantified(name []*pg.Node) ast.CompareOp {
	if len(name) == 0 {
		return ast.Equal
	}
	op, ok := comparisons[builtin(name)]
	without(builtin(name)+" with ANY or ALL", !ok)
	return op
}

func (t *translator) operation(e *pg.A_Expr) ast.Expr {
	name, left := builtin(e.Name), t.expr(e.Lexpr)
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE:
		if left == nil {
			return call(name, t.expr(e.Rexpr))
		} else if op, ok := comparisons[name]; ok {
			return &ast.Compare{Op: op, Left: left, Right: t.expr(e.Rexpr)}
		} else if strings.Contains(name, "~~") {
			return t.like(name, left, e.Rexpr)
		}
		return call(name, left, t.expr(e.Rexpr))
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return negated(e.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT, &ast.Compare{Op: ast.Equal | ast.NullSafe, Left: left, Right: t.expr(e.Rexpr)})
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return call("nullif", left, t.expr(e.Rexpr))
	case pg.A_Expr_Kind_AEXPR_IN:
		return negated(name == "<>", &ast.In{Operand: left, List: t.exprs(e.Rexpr.GetList().Items)})
	case pg.A_Expr_Kind_AEXPR_OP_ANY:
		return t.quantify("any", name, left, e.Rexpr)
	case pg.A_Expr_Kind_AEXPR_OP_ALL:
		return t.quantify("all", name, left, e.Rexpr)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		bounds := t.exprs(e.Rexpr.GetList().Items)
		return &ast.Between{Operand: left, Low: bounds[0], High: bounds[1], Not: e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN}
	case pg.A_Expr_Kind_AEXPR_SIMILAR:
		unsupported("SIMILAR TO")
	}
	unsupported(name)
	return nil
}

// like translates LIKE and ILIKE, which the grammar calls ~~ and ~~*.
func (t *translator) like(name string, operand ast.Expr, pattern *pg.Node) ast.Expr {
	like, fold := &ast.Like{Operand: operand, Escape: '\\'}, strings.HasSuffix(name, "*")
	if f := pattern.GetFuncCall(); len(f.GetArgs()) == 2 && builtin(f.Funcname) == "like_escape" {
		escape := f.Args[1].GetAConst().GetSval()
		without("an ESCAPE that is not one constant byte", escape == nil || len(escape.Sval) > 1)
		// No text holds a zero byte, so that stands for no escape.
		pattern, like.Escape = f.Args[0], (escape.Sval + "\x00")[0]
		without("a letter as ILIKE's ESCAPE", fold && isLetter(like.Escape))
	}
	if like.Pattern = t.expr(pattern); fold {
		like.Operand, like.Pattern = call("lower", like.Operand), call("lower", like.Pattern)
	}
	return negated(name[0] == '!', like)
}

// quantify translates "operand op ANY (array)", or the same with ALL. An array that is written out
// becomes a list where it can, for which an index may be used.
func (t *translator) quantify(quantifier, op string, operand ast.Expr, array *pg.Node) ast.Expr {
	if quantifier == "any" && op == "=" || quantifier == "all" && op == "<>" {
		if elements := t.elements(array); elements != nil {
			return negated(op == "<>", &ast.In{Operand: operand, List: elements})
		}
		return negated(op == "<>", &ast.Among{Operand: operand, List: t.expr(array)})
	}
	return call(quantifier, text(op), operand, t.expr(array))
}

// elements returns those of ARRAY[…], each with any cast of the whole, or nil.
func (t *translator) elements(array *pg.Node) []ast.Expr {
	cast := array.GetTypeCast()
	if len(cast.GetTypeName().GetArrayBounds()) == 0 {
		return t.exprs(array.GetAArrayExpr().GetElements())
	}
	return each(cast.Arg.GetAArrayExpr().GetElements(), func(n *pg.Node) ast.Expr {
		return &ast.Cast{Operand: t.expr(n), Type: typeOf(&pg.TypeName{Names: cast.TypeName.Names, Typmods: cast.TypeName.Typmods})}
	})
}

package syntax

import (
	"fmt"
	"slices"
	"strings"

	tree "github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/mysql"
	"github.com/sqlc-dev/marino/opcode"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

func (t *translator) optional(node tree.ExprNode) ast.Expr {
	if node == nil {
		return nil
	}
	return t.expr(node)
}

func (t *translator) exprs(nodes []tree.ExprNode) []ast.Expr {
	exprs := make([]ast.Expr, len(nodes))
	for i, node := range nodes {
		exprs[i] = t.expr(node)
	}
	return exprs
}

func column(n *tree.ColumnName) *ast.Column {
	if n == nil {
		return nil
	}
	return &ast.Column{Database: n.Schema.O, Table: n.Table.O, Name: n.Name.O}
}

func call(name string, args ...ast.Expr) ast.Expr { return &ast.Call{Name: name, Args: args} }

func negateIf(not bool, e ast.Expr) ast.Expr {
	if not {
		return &ast.Not{Operand: e}
	}
	return e
}

func (t *translator) expr(node tree.ExprNode) ast.Expr {
	switch n := node.(type) {
	case *tree.ParamMarkerExprBase:
		return t.param(n.Offset)
	case *tree.ValueExprBase:
		return literal(n)
	case *tree.ColumnNameExpr:
		return column(n.Name)
	}
	defer t.descend()()
	switch n := node.(type) {
	case *tree.ParenthesesExpr:
		return t.expr(n.Expr)
	case *tree.PositionExpr:
		return &ast.Literal{Value: value.Int(int64(n.N))}
	case *tree.BinaryOperationExpr:
		return t.binary(n)
	case *tree.UnaryOperationExpr:
		return t.unary(n)
	case *tree.FuncCallExpr:
		return t.function(n)
	case *tree.AggregateFuncExpr:
		return t.aggregate(n)
	case *tree.FuncCastExpr:
		return &ast.Cast{Operand: t.expr(n.Expr), Type: castType(n)}
	case *tree.SetCollationExpr:
		return &ast.Collate{Operand: t.expr(n.Expr), Collation: mustCollation(n.Collate)}
	case *tree.CaseExpr:
		e := &ast.Case{Operand: t.optional(n.Value), Else: t.optional(n.ElseClause)}
		for _, clause := range n.WhenClauses {
			e.When, e.Then = append(e.When, t.expr(clause.Expr)), append(e.Then, t.expr(clause.Result))
		}
		return e
	case *tree.RowExpr:
		return &ast.Row{Values: t.exprs(n.Values)}
	case *tree.SubqueryExpr:
		return &ast.Subquery{Query: t.query(n)}
	case *tree.VariableExpr:
		return t.variable(n)
	case *tree.DefaultExpr:
		return &ast.Default{Column: column(n.Name)}
	case *tree.ValuesExpr:
		return &ast.Proposed{Column: column(n.Column.Name)}
	case *tree.TimeUnitExpr:
		return stringLiteral(n.Unit.String())
	case *tree.TrimDirectionExpr:
		return stringLiteral(n.Direction.String())
	}
	return t.predicate(node)
}

func (t *translator) predicate(node tree.ExprNode) ast.Expr {
	switch n := node.(type) {
	case *tree.IsNullExpr:
		return &ast.IsNull{Operand: t.expr(n.Expr), Not: n.Not}
	case *tree.IsTruthExpr:
		return negateIf(n.Not, call("is true", negateIf(n.True == 0, t.expr(n.Expr))))
	case *tree.BetweenExpr:
		return &ast.Between{Operand: t.expr(n.Expr), Low: t.expr(n.Left), High: t.expr(n.Right), Not: n.Not}
	case *tree.PatternInExpr:
		if n.Sel != nil {
			return negateIf(n.Not, &ast.Any{Op: ast.Equal, Operand: t.expr(n.Expr), Query: t.query(n.Sel)})
		}
		return negateIf(n.Not, &ast.In{Operand: t.expr(n.Expr), List: t.exprs(n.List)})
	case *tree.PatternLikeOrIlikeExpr:
		refuseIf(!n.IsLike, "ILIKE")
		return negateIf(n.Not, &ast.Like{Operand: t.expr(n.Expr), Pattern: t.expr(n.Pattern), Escape: n.Escape})
	case *tree.ExistsSubqueryExpr:
		return negateIf(n.Not, &ast.Exists{Query: t.query(n.Sel)})
	case *tree.CompareSubqueryExpr:
		e := &ast.Any{Op: comparisons[n.Op], Operand: t.expr(n.L), Query: t.query(n.R)}
		if refuseIf(n.Op == opcode.NullEQ, "<=> with ANY or ALL"); n.All {
			e.Op = e.Op.Negate()
		}
		return negateIf(n.All, e)
	case *tree.PatternRegexpExpr:
		return negateIf(n.Not, call("regexp", t.expr(n.Expr), t.expr(n.Pattern)))
	case *tree.WindowFuncExpr:
		return t.over(n)
	case *tree.MatchAgainst:
		unsupported("full-text search")
	}
	unsupported(strings.TrimPrefix(fmt.Sprintf("%T", node), "*ast."))
	return nil
}

func literal(n *tree.ValueExprBase) ast.Expr {
	switch v := n.GetValue().(type) {
	case int64:
		if mysql.HasIsBooleanFlag(n.GetType().GetFlag()) {
			return &ast.Literal{Value: value.Int(v), Type: &value.TypeBool}
		}
		return &ast.Literal{Value: value.Int(v)}
	case uint64:
		return &ast.Literal{Value: value.Uint(v)}
	case float64:
		return &ast.Literal{Value: value.Float(v)}
	case *tree.MyDecimal:
		decimal, _ := number(v.String())
		return &ast.Literal{Value: decimal.Decimal()}
	case tree.BinaryLit:
		return introduced(n, string(v), true)
	case string:
		return introduced(n, v, false)
	}
	return &ast.Literal{}
}

// introduced reads a literal's bytes in the character set that is named before it, if any.
func introduced(n *tree.ValueExprBase, s string, bits bool) ast.Expr {
	named, charset := n.GetType().GetFlag()&mysql.UnderScoreCharsetFlag != 0, n.GetType().GetCharset()
	if charset == "" || !named && charset != "binary" {
		return stringLiteral(s)
	}
	switch collation := mustCharset(charset); collation {
	case value.Binary:
		return &ast.Literal{Value: value.String(s), Binary: true, Bits: bits && !named}
	case DefaultCollation:
		return stringLiteral(s)
	default:
		bytes := &ast.Literal{Value: value.String(s), Binary: true}
		return call("introduce", &ast.Cast{Operand: bytes, Type: value.Type{Kind: value.KindString, Length: -1, Collation: collation}})
	}
}

var comparisons = map[opcode.Op]ast.CompareOp{
	opcode.EQ: ast.Equal, opcode.NE: ast.NotEqual, opcode.NullEQ: ast.Equal | ast.NullSafe,
	opcode.LT: ast.Less, opcode.LE: ast.LessOrEqual, opcode.GT: ast.Greater, opcode.GE: ast.GreaterOrEqual,
}

var operators = map[opcode.Op]string{
	opcode.Plus: "+", opcode.Minus: "-", opcode.Mul: "*", opcode.Div: "/", opcode.IntDiv: "div", opcode.Mod: "mod",
	opcode.And: "&", opcode.Or: "|", opcode.Xor: "^", opcode.LeftShift: "<<", opcode.RightShift: ">>", opcode.LogicXor: "xor",
}

func (t *translator) binary(n *tree.BinaryOperationExpr) ast.Expr {
	if op, ok := comparisons[n.Op]; ok {
		return &ast.Compare{Op: op, Left: t.expr(n.L), Right: t.expr(n.R)}
	}
	if name, ok := operators[n.Op]; ok {
		return call(name, t.expr(n.L), t.expr(n.R))
	}
	// A chain of AND or OR leans left, and may be very long.
	terms := []tree.ExprNode{n.R}
	for left := n.L; left != nil; {
		if same, ok := left.(*tree.BinaryOperationExpr); ok && same.Op == n.Op {
			terms, left = append(terms, same.R), same.L
		} else {
			terms, left = append(terms, left), nil
		}
	}
	slices.Reverse(terms)
	return &ast.Logic{Or: n.Op == opcode.LogicOr, Terms: t.exprs(terms)}
}

func (t *translator) unary(n *tree.UnaryOperationExpr) ast.Expr {
	switch operand := t.expr(n.V); n.Op {
	case opcode.Minus:
		return call("negate", operand)
	case opcode.BitNeg:
		return call("~", operand)
	case opcode.Plus:
		return operand
	default:
		return &ast.Not{Operand: operand}
	}
}

var typedLiterals = map[string]value.Kind{tree.DateLiteral: value.KindDate, tree.TimeLiteral: value.KindTime, tree.TimestampLiteral: value.KindDateTime}

func (t *translator) function(n *tree.FuncCallExpr) ast.Expr {
	refuseIf(n.Schema.O != "", "stored routines")
	args := t.exprs(n.Args)
	switch name := n.FnName.L; {
	case typedLiterals[name] != 0:
		_, fraction, _ := strings.Cut(args[0].(*ast.Literal).Value.Str(), ".")
		return &ast.Cast{Operand: args[0], Type: value.Type{Kind: typedLiterals[name], Scale: min(len(fraction), value.MaxTimeScale)}}
	case name == tree.Convert:
		to := mustCharset(args[1].(*ast.Literal).Value.Str())
		return &ast.Cast{Operand: args[0], Type: value.Type{Kind: value.KindString, Length: -1, Collation: to}}
	case name == tree.CharFunc:
		if charset, ok := args[len(args)-1].(*ast.Literal); ok && !charset.Value.IsNull() {
			mustCharset(charset.Value.Str())
		}
		return call(name, args...)
	case name == "if" && len(args) == 3:
		return &ast.Case{When: args[:1], Then: args[1:2], Else: args[2]}
	case name == "isnull" && len(args) == 1:
		return &ast.IsNull{Operand: args[0]}
	default:
		return call(name, args...)
	}
}

func (t *translator) aggregate(n *tree.AggregateFuncExpr) ast.Expr {
	a := &ast.Aggregate{Name: strings.ToLower(n.F), Args: t.exprs(n.Args), Distinct: n.Distinct, OrderBy: t.orderBy(n.Order)}
	last := len(a.Args) - 1
	l, isLiteral := a.Args[last].(*ast.Literal)
	switch {
	case a.Name == tree.AggFuncGroupConcat:
		a.Args, a.Separator = a.Args[:last], l.Value.Str()
		if a.Args = slices.DeleteFunc(a.Args, isArrayMarker); len(a.Args) < last {
			a.Name = tree.AggFuncJsonArrayagg
		}
	case a.Name == tree.AggFuncCount && !a.Distinct && isLiteral && !l.Value.IsNull():
		a.Args = nil
	}
	return a
}

func isArrayMarker(e ast.Expr) bool {
	c, ok := e.(*ast.Column)
	return ok && c.Name == arrayMarker
}

func (t *translator) variable(n *tree.VariableExpr) ast.Expr {
	v := &ast.Variable{Name: strings.ToLower(n.Name), Assign: t.optional(n.Value)}
	switch {
	case !n.IsSystem:
		v.Scope = ast.ScopeUser
	case n.IsGlobal:
		v.Scope = ast.ScopeGlobal
	case n.ExplicitScope:
		v.Scope = ast.ScopeSession
	}
	return v
}

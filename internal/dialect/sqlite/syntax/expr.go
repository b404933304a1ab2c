package syntax

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"

	tree "github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/token"

	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

var comparisons = map[tree.Operator]ast.CompareOp{
	tree.OpEq: ast.Equal, tree.OpNe: ast.NotEqual, tree.OpLt: ast.Less, tree.OpLe: ast.LessOrEqual,
	tree.OpGt: ast.Greater, tree.OpGe: ast.GreaterOrEqual,
}

func call(name string, args ...ast.Expr) ast.Expr { return &ast.Call{Name: name, Args: args} }

func negated(not bool, e ast.Expr) ast.Expr {
	if not {
		return &ast.Not{Operand: e}
	}
	return e
}

func (t *translator) exprs(list []tree.Expr) (all []ast.Expr) {
	for _, e := range list {
		all = append(all, t.expr(e))
	}
	return all
}

func (t *translator) expr(e tree.Expr) ast.Expr {
	if e == nil {
		return nil
	}
	if t.depth == maxDepth {
		t.fail("Expression tree is too large (maximum depth %d)", maxDepth)
		return &ast.Literal{}
	}
	t.depth++
	defer func() { t.depth-- }()
	switch e := e.(type) {
	case *tree.Literal:
		return t.literal(e)
	case *tree.BindParam:
		return t.placeholder(e)
	case *tree.Ident:
		if truth, ok := truthOf(e); ok {
			return &ast.Literal{Value: value.Bool(truth)}
		}
		return &ast.Column{Name: e.Name}
	case *tree.QualifiedRef:
		last := len(e.Parts) - 1
		return &ast.Column{Table: fold(e.Parts[last-1].Name), Name: e.Parts[last].Name}
	case *tree.ParenExpr:
		return t.expr(e.X)
	case *tree.UnaryExpr:
		return t.unary(e)
	case *tree.BinaryExpr:
		return t.binary(e)
	case *tree.CaseExpr:
		c := &ast.Case{Operand: t.expr(e.Operand), Else: t.expr(e.Else)}
		for _, w := range e.Whens {
			c.When, c.Then = append(c.When, t.expr(w.When)), append(c.Then, t.expr(w.Then))
		}
		return c
	case *tree.CastExpr:
		return &ast.Cast{Operand: t.expr(e.X), Type: datum.Type(datum.AffinityOf(declared(e.Type)))}
	case *tree.CollateExpr:
		return &ast.Collate{Operand: t.expr(e.X), Collation: t.collation(e.Name)}
	case *tree.FuncCall:
		return t.over(e, t.function(e))
	case *tree.SubqueryExpr:
		return &ast.Subquery{Query: t.query(e.Select)}
	case *tree.VectorExpr:
		return &ast.Row{Values: t.exprs(e.List)}
	}
	return t.predicate(e)
}

func (t *translator) predicate(e tree.Expr) ast.Expr {
	switch e := e.(type) {
	case *tree.LikeExpr:
		args := []ast.Expr{t.expr(e.Y), t.expr(e.X)}
		if e.Escape != nil {
			args = append(args, t.expr(e.Escape))
		}
		return negated(e.Not, call(fold(e.Op.Name), args...))
	case *tree.IsExpr:
		return t.is(e)
	case *tree.NullCheckExpr:
		return &ast.IsNull{Operand: t.expr(e.X), Not: e.Test != tree.TestIsNull}
	case *tree.BetweenExpr:
		return &ast.Between{Operand: t.expr(e.X), Low: t.expr(e.Lo), High: t.expr(e.Hi), Not: e.Not}
	case *tree.InExpr:
		return negated(e.Not, t.in(e))
	case *tree.ExistsExpr:
		return &ast.Exists{Query: t.query(e.Select)}
	}
	t.refuse("the expression " + t.source(e))
	return &ast.Literal{}
}

func (t *translator) source(n tree.Node) string { return t.text[n.Pos():n.End()] }

func truthOf(e tree.Expr) (truth, ok bool) {
	name, ok := e.(*tree.Ident)
	if !ok || name.Quote != tree.QuoteNone {
		return false, false
	}
	truth = strings.EqualFold(name.Name, "true")
	return truth, truth || strings.EqualFold(name.Name, "false")
}

func (t *translator) is(e *tree.IsExpr) ast.Expr {
	left, not := t.expr(e.X), e.Not != e.Distinct
	if l, ok := e.Y.(*tree.Literal); ok && l.Kind == tree.LitNull {
		return &ast.IsNull{Operand: left, Not: not}
	}
	if truth, ok := truthOf(e.Y); ok { // any number but zero is true
		return &ast.Case{When: []ast.Expr{negated(!truth, left)}, Then: []ast.Expr{&ast.Literal{Value: value.Bool(!not)}}, Else: &ast.Literal{Value: value.Bool(not)}}
	}
	return negated(not, &ast.Compare{Op: ast.Equal | ast.NullSafe, Left: left, Right: t.expr(e.Y)})
}

func (t *translator) in(e *tree.InExpr) ast.Expr {
	switch operand := t.expr(e.X); {
	case e.Select != nil:
		return &ast.Any{Op: ast.Equal, Operand: operand, Query: t.query(e.Select)}
	case e.Table != nil:
		from := t.table(&tree.TableRef{Name: e.Table, HasArgs: e.HasArgs, Args: e.Args})
		return &ast.Any{Op: ast.Equal, Operand: operand, Query: &ast.Query{Select: &ast.Select{Items: []ast.Item{{Star: &ast.Column{}}}, From: from}}}
	case len(e.List) == 0:
		return &ast.Literal{Value: value.Int(0)}
	default:
		list := t.exprs(e.List)
		for i, item := range list {
			switch item.(type) {
			case *ast.Column, *ast.Cast, *ast.Subquery: // only the operand's affinity counts
				list[i] = call("unary +", item)
			}
		}
		return &ast.In{Operand: operand, List: list}
	}
}

func (t *translator) unary(e *tree.UnaryExpr) ast.Expr {
	if l, ok := e.X.(*tree.Literal); ok && e.Op == tree.OpMinus && l.Value == "9223372036854775808" {
		return &ast.Literal{Value: value.Int(math.MinInt64)}
	}
	if e.Op == tree.OpNot {
		return &ast.Not{Operand: t.expr(e.X)}
	}
	return call("unary "+e.Op.String(), t.expr(e.X))
}

func (t *translator) binary(e *tree.BinaryExpr) ast.Expr {
	left, right := t.expr(e.X), t.expr(e.Y)
	switch op, compares := comparisons[e.Op]; {
	case compares:
		return &ast.Compare{Op: op, Left: left, Right: right}
	case e.Op == tree.OpAnd || e.Op == tree.OpOr:
		if chain, ok := left.(*ast.Logic); ok && chain.Or == (e.Op == tree.OpOr) {
			chain.Terms = append(chain.Terms, right)
			return chain
		}
		return &ast.Logic{Or: e.Op == tree.OpOr, Terms: []ast.Expr{left, right}}
	}
	return call(e.Op.String(), left, right)
}

// plainLiteral reads a string, or a number that means the same under any sign.
func plainLiteral(kind token.Kind, text string) (value.Value, bool) {
	switch kind {
	case token.STRING:
		return value.String(strings.ReplaceAll(text[1:len(text)-1], "''", "'")), true
	case token.INTEGER:
		n, err := strconv.ParseInt(text, 10, 64)
		return value.Int(n), err == nil
	default:
		f, err := strconv.ParseFloat(text, 64)
		return value.Float(f), err == nil
	}
}

func (t *translator) literal(l *tree.Literal) ast.Expr {
	if i, found := slices.BinarySearch(t.lifted, l.Pos()); found {
		t.placed++
		return &ast.Param{Index: i}
	}
	var v value.Value
	switch l.Kind {
	case tree.LitNull:
	case tree.LitString:
		v = value.String(l.Value)
	case tree.LitBlob:
		bytes, _ := hex.DecodeString(l.Raw[2 : len(l.Raw)-1]) // the lexer has checked it
		v = value.Blob(string(bytes))
	case tree.LitInteger, tree.LitFloat:
		text := fold(strings.ReplaceAll(l.Raw, "_", ""))
		v = datum.Number(value.String(text))
		if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
			n, err := strconv.ParseUint(digits, 16, 64)
			if v = value.Int(int64(n)); err != nil {
				t.fail("hex literal too big: %s", l.Raw)
			}
		}
	default:
		return call(fold(l.Raw))
	}
	return &ast.Literal{Value: v}
}

func (t *translator) placeholder(p *tree.BindParam) ast.Expr {
	if p.Number < 1 || p.Number > maxPlaceholders {
		t.fail("variable number must be between ?1 and ?%d", maxPlaceholders)
		return &ast.Literal{}
	}
	if missing := p.Number - len(t.names); missing > 0 {
		t.names = append(t.names, make([]string, missing)...)
	}
	if p.Kind > tree.ParamNumber {
		t.names[p.Number-1] = p.Name
	}
	return &ast.Param{Index: p.Number - 1}
}

func (t *translator) collation(name *tree.Ident) value.Collation {
	i := slices.Index(datum.Collations, value.UpperASCII(name.Name))
	if i < 0 {
		t.fail("no such collation sequence: %s", name.Name)
	}
	return value.Mixed + value.Collation(max(i, 0))
}

func isAggregate(name string, args int) bool {
	switch name {
	case "count", "sum", "total", "avg", "group_concat", "string_agg", "json_group_array", "json_group_object":
		return true
	}
	return args == 1 && (name == "min" || name == "max")
}

func (t *translator) function(f *tree.FuncCall) ast.Expr {
	name, args := fold(f.Name.Name), t.exprs(f.Args)
	if !isAggregate(name, len(args)) {
		if f.Filter != nil || f.OrderBy != nil {
			t.fail("FILTER or ORDER BY may not be used with non-aggregate %s()", name)
		}
		return call(name, args...)
	}
	if f.Distinct && len(args) != 1 {
		t.fail("DISTINCT aggregates must have exactly one argument")
	}
	return &ast.Aggregate{Name: name, Args: args, Distinct: f.Distinct, OrderBy: t.order(f.OrderBy), Filter: t.expr(f.Filter)}
}

// columnsIn lists, in the order of the text, the names in an expression that stand for columns.
func columnsIn(e tree.Node) (names []*tree.Ident) {
	var other tree.Node // a name of another kind
	switch e := e.(type) {
	case *tree.Ident:
		return []*tree.Ident{e}
	case *tree.QualifiedRef:
		return e.Parts[len(e.Parts)-1:]
	case *tree.FuncCall:
		other = e.Name
	case *tree.LikeExpr:
		other = e.Op
	case *tree.CollateExpr:
		other = e.Name
	}
	for _, child := range e.Children() {
		if child != other {
			names = append(names, columnsIn(child)...)
		}
	}
	slices.SortFunc(names, func(a, b *tree.Ident) int { return a.Pos() - b.Pos() })
	return names
}

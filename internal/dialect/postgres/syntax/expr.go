package syntax

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

func (t *translator) exprs(nodes []*pg.Node) []ast.Expr { return each(nodes, t.expr) }

// expr translates an expression, or nil.
func (t *translator) expr(n *pg.Node) ast.Expr {
	t.descend()
	defer t.ascend()
	switch e := n.GetNode().(type) {
	case nil:
		return nil
	case *pg.Node_AConst:
		return t.constant(e.AConst)
	case *pg.Node_ParamRef:
		if number := e.ParamRef.Number; !t.placeholders || number < 1 || number > maxPlaceholders {
			fail("42P02", "there is no parameter $%d", number)
		}
		return &ast.Param{Index: int(e.ParamRef.Number) - 1}
	case *pg.Node_ColumnRef:
		if isStar(n) {
			return &ast.Column{Name: t.column(e.ColumnRef).Table}
		}
		return t.column(e.ColumnRef)
	case *pg.Node_AExpr:
		return t.operation(e.AExpr)
	case *pg.Node_BoolExpr:
		if e.BoolExpr.Boolop == pg.BoolExprType_NOT_EXPR {
			return negated(true, t.expr(e.BoolExpr.Args[0]))
		}
		return &ast.Logic{Or: e.BoolExpr.Boolop == pg.BoolExprType_OR_EXPR, Terms: t.exprs(e.BoolExpr.Args)}
	case *pg.Node_NullTest:
		return t.nullTest(e.NullTest)
	case *pg.Node_BooleanTest:
		return t.booleanTest(e.BooleanTest)
	case *pg.Node_CaseExpr:
		c := &ast.Case{Operand: t.expr(e.CaseExpr.Arg), Else: t.expr(e.CaseExpr.Defresult)}
		for _, arm := range e.CaseExpr.Args {
			c.When, c.Then = append(c.When, t.expr(arm.GetCaseWhen().Expr)), append(c.Then, t.expr(arm.GetCaseWhen().Result))
		}
		return c
	case *pg.Node_TypeCast:
		return t.cast(e.TypeCast)
	case *pg.Node_CollateClause:
		checkCollation(e.CollateClause.Collname)
		return t.expr(e.CollateClause.Arg)
	case *pg.Node_FuncCall:
		return t.over(e.FuncCall, t.function(e.FuncCall))
	case *pg.Node_GroupingFunc:
		return &ast.Grouping{Keys: t.exprs(e.GroupingFunc.Args)}
	case *pg.Node_CoalesceExpr:
		return keywordCall(n, t.exprs(e.CoalesceExpr.Args))
	case *pg.Node_MinMaxExpr:
		return keywordCall(n, t.exprs(e.MinMaxExpr.Args))
	case *pg.Node_AArrayExpr:
		return keywordCall(n, t.exprs(e.AArrayExpr.Elements))
	case *pg.Node_SqlvalueFunction:
		return valueFunction(n)
	case *pg.Node_RowExpr:
		without("a row of fewer than two values", len(e.RowExpr.Args) < 2)
		return &ast.Row{Values: t.exprs(e.RowExpr.Args)}
	case *pg.Node_SubLink:
		return t.subquery(e.SubLink)
	case *pg.Node_SetToDefault:
		fail("42601", "DEFAULT is not allowed in this context")
	case *pg.Node_AIndirection:
		return t.subscripted(e.AIndirection)
	}
	unsupported(nodeName(n))
	return nil
}

// newValue translates what a column is given, which may be DEFAULT.
func (t *translator) newValue(n *pg.Node) ast.Expr {
	if n.GetSetToDefault() != nil {
		return &ast.Default{}
	}
	return t.expr(n)
}

func call(name string, args ...ast.Expr) ast.Expr { return &ast.Call{Name: name, Args: args} }

// keywordCall applies a function that the grammar knows. Its name is the one that it gives a column.
func keywordCall(n *pg.Node, args []ast.Expr) ast.Expr {
	name, _ := outputName(n)
	return call(name, args...)
}

func valueFunction(n *pg.Node) ast.Expr {
	e, digits := keywordCall(n, nil), []int{int(n.GetSqlvalueFunction().Typmod)}
	switch n.GetSqlvalueFunction().Op {
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N:
		return &ast.Cast{Operand: e, Type: namedType("timestamptz", digits)}
	case pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:
		return &ast.Cast{Operand: e, Type: namedType("timestamp", digits)}
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N, pg.SQLValueFunctionOp_SVFOP_LOCALTIME_N:
		unsupported("the time of day with a precision")
	}
	return e
}

func negated(not bool, e ast.Expr) ast.Expr {
	if not {
		return &ast.Not{Operand: e}
	}
	return e
}

func text(s string) *ast.Literal { return &ast.Literal{Value: value.String(s)} }

func (t *translator) constant(c *pg.A_Const) ast.Expr {
	// The grammar folds a minus sign into the number after it.
	if i, found := slices.BinarySearch(t.lifted, c.Location); found && (c.GetIval() != nil || c.GetFval() != nil || c.GetSval() != nil) {
		t.used++
		if t.text[c.Location] == '-' {
			return call("-", &ast.Param{Index: i / 2})
		}
		return &ast.Param{Index: i / 2}
	}
	return literal(c)
}

func literal(c *pg.A_Const) ast.Expr {
	switch v := c.Val.(type) {
	case *pg.A_Const_Ival:
		return &ast.Literal{Value: value.Int(int64(v.Ival.Ival))}
	case *pg.A_Const_Fval:
		return &ast.Literal{Value: bigNumber(v.Fval.Fval)}
	case *pg.A_Const_Boolval:
		return &ast.Literal{Value: value.Bool(v.Boolval.Boolval), Type: &value.TypeBool}
	case *pg.A_Const_Sval:
		return text(v.Sval.Sval)
	case *pg.A_Const_Bsval:
		unsupported("a bit string")
	}
	return &ast.Literal{}
}

// bigNumber reads a number that is not a plain integer of four bytes.
func bigNumber(digits string) value.Value {
	digits, base := strings.ReplaceAll(digits, "_", ""), 10
	if strings.ContainsAny(digits, "xXoObB") {
		base = 0
	}
	if n, err := strconv.ParseInt(digits, base, 64); err == nil {
		return value.Int(n)
	}
	v, err := datum.ParseText(digits, namedType("numeric", nil), nil)
	if err != nil {
		refuse(err)
	}
	return v
}

func isStar(n *pg.Node) bool {
	fields := n.GetColumnRef().GetFields()
	return len(fields) > 0 && fields[len(fields)-1].GetAStar() != nil
}

// column translates a column's name or a star.
func (t *translator) column(ref *pg.ColumnRef) *ast.Column {
	parts := words(ref.Fields)
	if len(parts) > 4 {
		fail("42601", "improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	}
	if name := ref.Fields[len(parts)-1].GetString_(); name != nil {
		t.columns = append(t.columns, name)
	}
	parts = append(make([]string, 4-len(parts)), parts...)
	table := t.tableName(&pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2]})
	return &ast.Column{Database: table.Schema, Table: table.Table, Name: parts[3]}
}

func (t *translator) nullTest(e *pg.NullTest) ast.Expr {
	test := func(n *pg.Node) ast.Expr {
		return &ast.IsNull{Operand: t.expr(n), Not: e.Nulltesttype == pg.NullTestType_IS_NOT_NULL}
	}
	if fields := e.Arg.GetRowExpr().GetArgs(); len(fields) > 0 {
		return &ast.Logic{Terms: each(fields, test)}
	}
	return test(e.Arg)
}

func (t *translator) booleanTest(e *pg.BooleanTest) ast.Expr {
	operand, not := t.expr(e.Arg), strings.HasPrefix(e.Booltesttype.String(), "IS_NOT")
	switch e.Booltesttype {
	case pg.BoolTestType_IS_TRUE, pg.BoolTestType_IS_NOT_TRUE:
		return negated(not, call("is true", operand))
	case pg.BoolTestType_IS_FALSE, pg.BoolTestType_IS_NOT_FALSE:
		return negated(not, call("is false", operand))
	}
	return negated(not, call("is unknown", operand))
}

var aggregates = []string{"count", "sum", "avg", "min", "max", "bool_and", "bool_or", "every", "string_agg", "array_agg",
	"json_agg", "jsonb_agg", "json_object_agg", "jsonb_object_agg", "bit_and", "bit_or", "bit_xor", "any_value",
	"stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop",
}

func (t *translator) function(f *pg.FuncCall) ast.Expr {
	without("WITHIN GROUP", f.AggWithinGroup)
	without("VARIADIC", f.FuncVariadic)
	name, args := builtin(f.Funcname), t.exprs(f.Args)
	if !slices.Contains(aggregates, name) {
		if f.AggStar || f.AggDistinct || f.AggFilter != nil || len(f.AggOrder) > 0 {
			unsupported(name + " as an aggregate")
		}
		return call(name, args...)
	}
	if t.aggregates++; len(args) == 0 && name != "count" {
		fail("42883", "function %s() does not exist", name)
	} else if len(args) == 0 && !f.AggStar {
		fail("42809", "count(*) must be used to call a parameterless aggregate function")
	}
	return &ast.Aggregate{Name: name, Args: args, Distinct: f.AggDistinct, OrderBy: each(f.AggOrder, t.order), Filter: t.expr(f.AggFilter)}
}

func (t *translator) subquery(s *pg.SubLink) ast.Expr {
	t.subqueries++
	query := t.query(s.Subselect.GetSelectStmt())
	switch s.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return &ast.Exists{Query: query}
	case pg.SubLinkType_EXPR_SUBLINK:
		return &ast.Subquery{Query: query}
	case pg.SubLinkType_ANY_SUBLINK:
		return &ast.Any{Op: quantified(s.OperName), Operand: t.expr(s.Testexpr), Query: query}
	case pg.SubLinkType_ALL_SUBLINK:
		return negated(true, &ast.Any{Op: quantified(s.OperName).Negate(), Operand: t.expr(s.Testexpr), Query: query})
	}
	return arrayOf(query)
}

package definition

import (
	"strconv"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/syntax"
	"github.com/isola/isola/internal/value"
)

// Expression writes one that the catalog keeps for a table, with its conversions spelled out.
func (p Printer) Expression(t *catalog.Table, text string) string { return p.whole(p.read(t, text)) }

// Default writes a column's default, or the expression that generates it.
func (p Printer) Default(t *catalog.Table, c *catalog.Column) string {
	e := p.read(t, c.Default+c.Generated)
	if e.form == untyped {
		e = p.constant(e.text, datum.Base(c.Type))
	}
	return p.whole(e)
}

func (p Printer) read(t *catalog.Table, text string) term {
	n, err := syntax.ReadStored(text)
	if err != nil {
		return term{text: text, form: loose}
	}
	return reader{p, t}.term(n)
}

// A reader makes terms of the grammar's tree.
type reader struct {
	Printer
	table *catalog.Table
}

func (r reader) terms(nodes []*pg.Node) []term {
	terms := make([]term, len(nodes))
	for i, n := range nodes {
		terms[i] = r.term(n)
	}
	return terms
}

func (r reader) term(n *pg.Node) term {
	switch e := n.Node.(type) {
	case *pg.Node_AConst:
		return r.literal(e.AConst)
	case *pg.Node_ColumnRef:
		if i := r.table.Column(lastWord(e.ColumnRef.Fields)); i >= 0 {
			return term{Quote(r.table.Columns[i].Name), r.table.Columns[i].Type, atom}
		}
	case *pg.Node_TypeCast:
		if to, ok := r.typeOf(e.TypeCast.TypeName); ok {
			return r.cast(e.TypeCast.Arg, to)
		}
	case *pg.Node_AExpr:
		if operation, ok := r.operation(e.AExpr); ok {
			return operation
		}
	case *pg.Node_BoolExpr:
		switch terms := r.terms(e.BoolExpr.Args); e.BoolExpr.Boolop {
		case pg.BoolExprType_NOT_EXPR:
			return term{"NOT " + r.operand(terms[0], operation), datum.Bool, negation}
		case pg.BoolExprType_AND_EXPR:
			return r.logic(conjunction, terms...)
		default:
			return r.logic(disjunction, terms...)
		}
	case *pg.Node_NullTest:
		return r.test(e.NullTest.Arg, e.NullTest.Nulltesttype.String())
	case *pg.Node_BooleanTest:
		return r.test(e.BooleanTest.Arg, e.BooleanTest.Booltesttype.String())
	case *pg.Node_FuncCall:
		if f := e.FuncCall; f.Funcformat == pg.CoercionForm_COERCE_EXPLICIT_CALL && !f.FuncVariadic {
			return r.call(Quote(lastWord(f.Funcname)), lastWord(f.Funcname), f.Args)
		}
	case *pg.Node_CoalesceExpr:
		return r.call("COALESCE", "coalesce", e.CoalesceExpr.Args)
	case *pg.Node_AArrayExpr:
		return r.array(r.terms(e.AArrayExpr.Elements))
	case *pg.Node_SqlvalueFunction:
		keyword := syntax.WriteStored(n)
		return term{strings.ToUpper(keyword), r.apply(keyword, nil), call}
	case *pg.Node_CaseExpr, *pg.Node_MinMaxExpr:
		return term{text: syntax.WriteStored(n)}
	}
	return term{text: syntax.WriteStored(n), form: loose}
}

func lastWord(nodes []*pg.Node) string { return nodes[len(nodes)-1].GetString_().GetSval() }

func (r reader) literal(c *pg.A_Const) term {
	switch v := c.Val.(type) {
	case *pg.A_Const_Ival:
		return r.constant(strconv.Itoa(int(v.Ival.Ival)), datum.Int4)
	case *pg.A_Const_Fval:
		if _, err := strconv.ParseInt(v.Fval.Fval, 0, 64); err == nil {
			return r.constant(v.Fval.Fval, datum.Int8)
		}
		return r.constant(v.Fval.Fval, datum.Numeric)
	case *pg.A_Const_Boolval:
		return term{strconv.FormatBool(v.Boolval.Boolval), datum.Bool, atom}
	case *pg.A_Const_Sval:
		return term{v.Sval.Sval, datum.Unknown, untyped}
	}
	return term{"NULL", datum.Unknown, null}
}

func (r reader) typeOf(n *pg.TypeName) (value.Type, bool) {
	t, err := syntax.TypeOf(n)
	if err == nil {
		t, err = datum.Resolve(t, r.Database, r.Path)
	}
	if err != nil { // the text was written under another search path
		for _, c := range r.table.Columns {
			if c.Type.Definition != "" && datum.IsArray(c.Type) == (len(n.ArrayBounds) > 0) && c.Type.Enum().Name() == lastWord(n.Names) {
				return c.Type, true
			}
		}
	}
	return t, err == nil
}

// cast converts an array that is written out element by element.
func (r reader) cast(operand *pg.Node, to value.Type) term {
	elements := r.terms(operand.GetAArrayExpr().GetElements())
	if len(elements) == 0 || !datum.IsArray(to) {
		return r.convert(r.term(operand), to)
	}
	for i, e := range elements {
		elements[i] = r.convert(e, datum.Element(to))
	}
	return term{"ARRAY[" + r.list(elements) + "]", to, atom}
}

func (r reader) test(operand *pg.Node, kind string) term {
	return term{r.operand(r.term(operand), call) + " " + strings.ReplaceAll(kind, "_", " "), datum.Bool, operation}
}

func (r reader) call(shown, name string, nodes []*pg.Node) term {
	args := r.terms(nodes)
	t := r.apply(name, args)
	return term{shown + "(" + r.list(args) + ")", t, call}
}

func (r reader) operation(e *pg.A_Expr) (_ term, ok bool) {
	operator := lastWord(e.Name)
	if e.Lexpr == nil {
		operand := r.term(e.Rexpr)
		return term{operator + " " + r.operand(operand, call), value.Type{}, operation}, true
	}
	left := r.term(e.Lexpr)
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE:
		return r.binary(operator, left, r.term(e.Rexpr)), e.Rexpr.GetFuncCall() == nil // which may be an ESCAPE
	case pg.A_Expr_Kind_AEXPR_OP:
		return r.binary(operator, left, r.term(e.Rexpr)), true
	case pg.A_Expr_Kind_AEXPR_OP_ANY:
		return r.quantified(operator, "ANY", left, r.term(e.Rexpr)), true
	case pg.A_Expr_Kind_AEXPR_OP_ALL:
		return r.quantified(operator, "ALL", left, r.term(e.Rexpr)), true
	case pg.A_Expr_Kind_AEXPR_IN:
		items := r.terms(e.Rexpr.GetList().Items)
		if len(items) == 1 {
			return r.binary(operator, left, items[0]), true
		}
		array, quantifier := r.array(items, left), "ANY"
		if operator == "<>" {
			quantifier = "ALL"
		}
		return r.quantified(operator, quantifier, left, array), array.typ != value.Type{}
	case pg.A_Expr_Kind_AEXPR_BETWEEN:
		bounds := r.terms(e.Rexpr.GetList().Items)
		return r.logic(conjunction, r.binary(">=", left, bounds[0]), r.binary("<=", left, bounds[1])), true
	case pg.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		bounds := r.terms(e.Rexpr.GetList().Items)
		return r.logic(disjunction, r.binary("<", left, bounds[0]), r.binary(">", left, bounds[1])), true
	}
	return term{}, false
}

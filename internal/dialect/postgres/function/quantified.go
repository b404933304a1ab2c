package function

import (
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// array builds ARRAY[…].
func (l *Library) array(args []expr.Expr) (expr.Expr, error) {
	element := l.common("ARRAY", args)
	t, err := datum.ArrayOf(element)
	args, values := expr.ConvertAll(l.Convert, args, element), make([]value.Value, len(args))
	return expr.Expr{Type: t, NotNull: true, Eval: func() (value.Value, error) {
		if err := expr.EvalAll(args, values); err != nil {
			return value.Null, err
		}
		return array(values)
	}}, err
}

// operandArray gives the array after ANY or ALL a type, which is the operand's if it has none.
func (l *Library) operandArray(operand, array expr.Expr) (expr.Expr, error) {
	if datum.Base(array.Type) == datum.Unknown {
		t, err := datum.ArrayOf(datum.Base(operand.Type))
		if err != nil {
			return array, err
		}
		return l.Convert(array, t), nil
	} else if !datum.IsArray(array.Type) {
		return array, failure.New("42809", "op ANY/ALL (array) requires array on right side")
	}
	return array, nil
}

// Listed implements expr.Lister.
func (l *Library) Listed(operand, array expr.Expr) (expr.List, error) {
	array, err := l.operandArray(operand, array)
	return expr.List{Expr: array, Item: datum.Element(array.Type), Items: func(v value.Value) []value.Value { return datum.Elements(v, array.Type) }}, err
}

// quantified applies an operator to a value and some or all of an array's elements.
func (l *Library) quantified(symbol string, operand, array expr.Expr, some bool) (_ expr.Expr, err error) {
	if array, err = l.operandArray(operand, array); err != nil {
		return array, err
	}
	var sought, element, latest value.Value
	var elements []value.Value
	item := expr.Slot(&element, datum.Element(array.Type))
	if datum.Base(operand.Type) == datum.Unknown {
		operand = l.Convert(operand, item.Type)
	}
	test, err := l.test(symbol, expr.Slot(&sought, operand.Type), item)
	return expr.Map(array, datum.Bool, func(v value.Value) (_ value.Value, err error) {
		if v != latest {
			latest, elements = v, datum.Elements(v, array.Type)
		}
		if sought, err = operand.Eval(); err != nil {
			return value.Null, err
		}
		result := value.Bool(!some)
		for _, element = range elements {
			if holds, err := test.Eval(); err != nil || holds == value.Bool(some) {
				return holds, err
			} else if holds.IsNull() {
				result = value.Null
			}
		}
		return result, nil
	}), err
}

// test builds any operator that gives a boolean.
func (l *Library) test(symbol string, a, b expr.Expr) (expr.Expr, error) {
	for op := ast.Less; op <= ast.GreaterOrEqual; op++ {
		if op.Symbol() == symbol {
			t := l.compared(symbol, a, b)
			return expr.Compare(op, l.Convert(a, t), l.Convert(b, t), t.Collation), nil
		}
	}
	name, negated := strings.CutPrefix(symbol, "!")
	e, err := l.Call(name, []expr.Expr{a, b})
	if err != nil {
		return e, err
	} else if e.Type != datum.Bool {
		return e, failure.New("42809", "op ANY/ALL (array) requires operator to yield boolean")
	} else if negated {
		e = expr.Not(e)
	}
	return e, nil
}

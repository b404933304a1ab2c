package function

import (
	"slices"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const anyArray = "_int4|_int8|_text"

var arrayFunctions = []builtin{
	{"cardinality(" + anyArray + ") int4", func(c call) (value.Value, error) { return integer(len(c.elements(0))) }},
	{"array_length array_upper(" + anyArray + ",int4) int4", func(c call) (value.Value, error) {
		if n := len(c.elements(0)); n > 0 && c.int(1) == 1 {
			return integer(n)
		}
		return value.Null, nil
	}},
	{"array_to_string(" + anyArray + ",text) text", func(c call) (value.Value, error) { return join(c.elements(0), c.text(1)) }},
	{"|| array_cat(_int4,_int4) same", joinArrays},
	{"|| array_cat(_int8,_int8) same", joinArrays},
	{"|| array_cat(_text,_text) same", joinArrays},
	{"&&(_int4,_int4) bool", overlap},
	{"&&(_int8,_int8) bool", overlap},
	{"&&(_text,_text) bool", overlap},
}

// elements returns those of an array as strings. Its text is known to be well formed.
func (c call) elements(i int) []value.Value {
	elements, _ := datum.ParseArray(c.text(i), datum.TextArray)
	return elements
}

func joinArrays(c call) (value.Value, error) {
	return datum.Array(append(c.elements(0), c.elements(1)...)), checkSize(len(c.text(0)) + len(c.text(1)))
}

func overlap(c call) (value.Value, error) {
	others := c.elements(1)
	return value.Bool(slices.ContainsFunc(c.elements(0), func(v value.Value) bool { return !v.IsNull() && slices.Contains(others, v) })), nil
}

func arrayOf(element value.Type) (value.Type, error) {
	switch t := datum.Base(element); {
	case t == datum.Int2 || t == datum.Int4:
		return datum.Int4Array, nil
	case t == datum.Int8:
		return datum.Int8Array, nil
	case takesText(t):
		return datum.TextArray, nil
	}
	return value.Type{}, sqlerr.NotSupported.New("an array of " + datum.Name(element))
}

func (l *Library) array(args []expr.Expr) (expr.Expr, error) {
	element := l.common("ARRAY", args)
	t, err := arrayOf(element)
	args, values := l.convertAll(args, element), make([]value.Value, len(args))
	return expr.Expr{Type: t, NotNull: true, Eval: func() (value.Value, error) {
		err := expr.EvalAll(args, values)
		return datum.Array(values), err
	}}, err
}

// quantified compares a value with some or with all of an array's elements.
func (l *Library) quantified(symbol string, operand, array expr.Expr, some bool) (expr.Expr, error) {
	op := ast.Less
	for op <= ast.GreaterOrEqual && op.Symbol() != symbol {
		op++
	}
	if op > ast.GreaterOrEqual {
		return expr.Expr{}, sqlerr.NotSupported.New("ANY or ALL with the operator " + symbol)
	}
	if datum.Base(array.Type) == datum.Unknown {
		t, err := arrayOf(operand.Type)
		if err != nil {
			return expr.Expr{}, err
		}
		array = l.Convert(array, t)
	} else if !datum.IsArray(array.Type) {
		return expr.Expr{}, failure.New("42809", "op ANY/ALL (array) requires array on right side")
	}
	var (
		text     string // of the latest array, which is seldom another from row to row
		elements []value.Value
	)
	place := new(value.Value)
	element := expr.Slot(place, datum.Element(array.Type))
	t := l.compared(symbol, operand, element)
	return expr.With(l.Convert(operand, t), func(operand expr.Expr) expr.Expr {
		test := expr.Compare(op, operand, l.Convert(element, t), t.Collation).Eval
		return expr.Map(array, datum.Bool, func(v value.Value) (_ value.Value, err error) {
			if v.Str() != text {
				text = v.Str()
				elements, _ = datum.ParseArray(text, array.Type)
			}
			result := value.Bool(!some)
			for _, *place = range elements {
				if holds, err := test(); err != nil || holds == value.Bool(some) {
					return holds, err
				} else if holds.IsNull() {
					result = value.Null
				}
			}
			return result, nil
		})
	}), nil
}

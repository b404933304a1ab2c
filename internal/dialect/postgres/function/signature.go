package function

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Signature implements definition.Signature.
func Signature(name string, types []value.Type) (params []value.Type, result value.Type, ok bool) {
	args, bases := make([]expr.Expr, len(types)), make([]value.Type, len(types))
	for i, t := range types {
		args[i].Type, bases[i] = t, datum.Base(t)
	}
	common, _, related := meet(args)
	comparison := slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, name)
	switch {
	case name == "coalesce":
		return slices.Repeat([]value.Type{common}, len(args)), common, related
	case related && len(args) == 2 && (comparison || operators[name] != nil && slices.Contains(numbers, common)):
		result = new(Library).compared(name, args...)
		// Integers of any sizes have operators of their own, and so have floats, and dates with timestamps.
		if params = []value.Type{result, result}; bases[0].Kind == bases[1].Kind && result.Kind != value.KindString ||
			slices.Contains(moments, bases[0]) && slices.Contains(moments, bases[1]) {
			params = bases
		}
		if comparison {
			result = datum.Bool
		}
		return params, result, true
	case strings.Contains(name, "~~") && !slices.ContainsFunc(types, func(t value.Type) bool { return t.Fixed || !takesText(datum.Base(t)) }):
		return []value.Type{datum.Text, datum.Text}, datum.Bool, true
	}
	if o := choose(overloads()[name], args, isOperator(name)); o != nil && !slices.ContainsFunc(types, func(t value.Type) bool { return t.Fixed }) {
		return o.params, o.result, true
	}
	return nil, result, false
}

package function

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// Aggregate implements expr.Language.
func (l *Library) Aggregate(call *ast.Aggregate, args []expr.Expr) (expr.Aggregate, error) {
	if len(args) == 0 && call.Name == "count" {
		return expr.Count(nil), nil
	} else if len(args) == 0 {
		return expr.Aggregate{}, undefined(call.Name, args)
	}
	t := datum.Base(args[0].Type)
	ordered := t != datum.Bool && t != datum.UUID && !isJSON(t)
	switch name := call.Name; {
	case name == "string_agg" && len(args) == 2 && takesText(t):
		separator := expr.Coalesce([]expr.Expr{l.Convert(args[1], datum.Text), expr.Constant(value.String(""), datum.Text)}, datum.Text)
		return gather(datum.Text, []expr.Expr{l.Convert(args[0], datum.Text), separator}, func(values []value.Value) (value.Value, error) {
			for i := 0; i < len(values); i += 2 { // each separator goes before its string
				values[i], values[i+1] = values[i+1], values[i]
			}
			return join(values[1:], "")
		}), nil
	case strings.HasSuffix(name, "_object_agg") && len(args) == 2, (name == "json_agg" || name == "jsonb_agg") && len(args) == 1:
		return l.jsonAggregate(args, typeNamed(name[:strings.Index(name, "_")])), nil
	case len(args) != 1:
	case (strings.HasPrefix(name, "stddev") || strings.HasPrefix(name, "var")) && slices.Contains(numbers, t):
		return l.spread(name, args[0]), nil
	case strings.HasPrefix(name, "bit_") && slices.Contains(numbers[:3], t):
		op := operators[map[string]string{"bit_and": "&", "bit_or": "|", "bit_xor": "#"}[name]]
		return expr.Fold(args[0], t, func(a, b value.Value) value.Value {
			n, _ := op.ints(a.Int(), b.Int())
			return value.Int(n)
		}, nil), nil
	case name == "any_value":
		return expr.Fold(args[0], t, func(a, _ value.Value) value.Value { return a }, nil), nil
	case name == "count":
		return expr.Count(args), nil
	case name == "array_agg":
		return l.arrayAggregate(args[0])
	case name == "min" && ordered:
		return expr.Extreme(l.unmodified(args[0]), -1), nil
	case name == "max" && ordered:
		return expr.Extreme(l.unmodified(args[0]), 1), nil
	case (name == "bool_and" || name == "every") && contextOf(t, datum.Bool) == implicit:
		return expr.Extreme(l.Convert(args[0], datum.Bool), -1), nil
	case name == "bool_or" && contextOf(t, datum.Bool) == implicit:
		return expr.Extreme(l.Convert(args[0], datum.Bool), 1), nil
	case (name == "sum" || name == "avg") && slices.Contains(numbers, t):
		return sum(args[0], name == "avg"), nil
	}
	return expr.Aggregate{}, undefined(call.Name, args)
}

// unmodified drops a type's modifiers, as a function's result does. A character(n) needs its own for padding.
func (l *Library) unmodified(e expr.Expr) expr.Expr {
	if e = l.Convert(e, l.Common(e)); !e.Type.Fixed {
		e.Type = datum.Base(e.Type)
	}
	return e
}

func sum(arg expr.Expr, average bool) expr.Aggregate {
	t, add := datum.Numeric, func(a, b value.Value) value.Value { return value.AddDecimals(a.Decimal(), b.Decimal()) }
	switch {
	case arg.Type.Kind == value.KindFloat:
		if t = arg.Type; average {
			t = datum.Float8
		}
		add = func(a, b value.Value) value.Value { return datum.Float(a.Float()+b.Float(), t) }
	case arg.Type.Kind == value.KindInt && arg.Type.Size < 8 && !average:
		t = datum.Int8
	}
	return expr.Fold(arg, t, add, func(total value.Value, rows int64) (value.Value, error) {
		switch {
		case !average:
			return datum.Fit(total, t, true)
		case t == datum.Numeric:
			return quotient(total.Decimal(), value.Decimal(rows, 0)), nil
		}
		return datum.Float(total.Float()/float64(rows), t), nil
	})
}

// arrayAggregate wraps each value in an array of its own, since no NULL reaches an accumulator.
func (l *Library) arrayAggregate(arg expr.Expr) (expr.Aggregate, error) {
	wrapped, err := l.array([]expr.Expr{arg})
	return gather(wrapped.Type, []expr.Expr{wrapped}, func(values []value.Value) (value.Value, error) {
		joined, err := join(unwrapped(values), ",")
		return value.String("{" + joined.Str() + "}"), err
	}), err
}

// gather keeps the arguments of all rows, one after another, for finish to use up.
func gather(t value.Type, args []expr.Expr, finish func([]value.Value) (value.Value, error)) expr.Aggregate {
	return expr.Aggregate{Type: t, Args: args, New: func() expr.Accumulator { return &gathering{finish: finish} }}
}

type gathering struct {
	values []value.Value
	finish func([]value.Value) (value.Value, error)
}

func (g *gathering) Add(args []value.Value) { g.values = append(g.values, args...) }

func (g *gathering) Result() (value.Value, error) {
	if len(g.values) == 0 {
		return value.Null, nil
	}
	return g.finish(slices.Clone(g.values))
}

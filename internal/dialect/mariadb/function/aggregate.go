package function

import (
	"math"
	"strings"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Aggregate implements expr.Language.
func (l *Library) Aggregate(call *ast.Aggregate, args []expr.Expr) (expr.Aggregate, error) {
	switch {
	case call.Name == "count":
		return expr.Count(args), nil
	case call.Name == "group_concat":
		args = expr.ConvertAll(l.Convert, args, Text)
		return expr.Aggregate{Type: stringType(args...), Args: args, New: func() expr.Accumulator {
			return &concatenation{library: l, separator: call.Separator, limit: l.GroupConcatLimit()}
		}}, nil
	case call.Name == "json_arrayagg" && len(args) == 1, call.Name == "json_objectagg":
		return l.gatherJSON(args), nil
	case len(args) != 1:
		return expr.Aggregate{}, failure.ArgumentCount.New(strings.ToUpper(call.Name))
	case call.Name == "min":
		return expr.Extreme(asText(args[0]), -1), nil
	case call.Name == "max":
		return expr.Extreme(asText(args[0]), 1), nil
	case call.Name == "sum", call.Name == "avg":
		a := sum(unrounded(l.numeric(args[0])), call.Name == "avg")
		if t := args[0].Type; isFixedFloat(t) && call.Name == "avg" {
			a.Type = fixedFloat(t.Scale + divisionScale)
		} else if isFixedFloat(t) {
			a.Type = fixedFloat(t.Scale)
		}
		return a, nil
	}
	if s, ok := spreads[call.Name]; ok {
		return s.build(l, args[0]), nil
	} else if f, ok := bitFolds[call.Name]; ok {
		return expr.Aggregate{Type: value.TypeUint, NotNull: true, Args: expr.ConvertAll(l.Convert, args, value.TypeUint), New: func() expr.Accumulator { return new(f) }}, nil
	}
	return expr.Aggregate{}, sqlerr.NotSupported.New("the function " + strings.ToUpper(call.Name))
}

// asText makes an ENUM or a SET a string like any other.
func asText(e expr.Expr) expr.Expr {
	if e.Type.Members != "" {
		e.Type.Members, e.Type.Name = "", ""
	}
	return e
}

// sum adds floats as floats and all else exactly.
func sum(arg expr.Expr, average bool) expr.Aggregate {
	if arg.Type.Kind == value.KindFloat {
		add := func(a, b value.Value) value.Value { return value.Float(a.Float() + b.Float()) }
		return expr.Fold(arg, value.TypeFloat, add, func(total value.Value, rows int64) (value.Value, error) {
			if math.IsInf(total.Float(), 0) {
				return value.Null, failure.Overflow.New("DOUBLE", "sum")
			}
			if !average {
				rows = 1
			}
			return value.Float(total.Float() / float64(rows)), nil
		})
	}
	t := decimalType(arg.Type.Scale)
	if average && t.Scale != value.AnyScale {
		t = decimalType(t.Scale + divisionScale)
	}
	add := func(a, b value.Value) value.Value { return value.AddDecimals(a.Decimal(), b.Decimal()) }
	return expr.Fold(arg, t, add, func(total value.Value, rows int64) (value.Value, error) {
		scale := t.Scale
		if total = total.Decimal(); scale == value.AnyScale {
			scale = min(total.Scale()+divisionScale, value.MaxScale)
		}
		if average {
			return value.DivDecimals(total, value.Decimal(rows, 0), scale, value.HalfAway), nil
		} else if t.Scale == value.AnyScale {
			return total, nil
		}
		return total.Rescale(scale, value.HalfAway), nil
	})
}

type concatenation struct {
	library   *Library
	separator string
	limit     int
	text      strings.Builder
	rows      int
}

func (c *concatenation) Add(args []value.Value) {
	if c.text.Len() > c.limit {
		return
	}
	if c.rows++; c.rows > 1 {
		c.text.WriteString(c.separator)
	}
	for _, arg := range args {
		c.text.WriteString(arg.Str())
	}
}

func (c *concatenation) Result() (value.Value, error) {
	switch text := c.text.String(); {
	case c.rows == 0:
		return value.Null, nil
	case len(text) > c.limit:
		return value.String(strings.ToValidUTF8(text[:c.limit], "")), c.library.state.Warn(failure.GroupConcatCut.New(c.rows))
	default:
		return value.String(text), nil
	}
}

package function

import (
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Generator implements expr.Generating.
func (l *Library) Generator(name string, args []expr.Expr) (*expr.Generator, error) {
	if g := l.catalogGenerator(name, args); g != nil {
		return g, nil
	}
	if g := l.setOf(name, args); g != nil {
		return g, nil
	}
	switch {
	case name == "generate_series" && (len(args) == 2 || len(args) == 3):
		return l.integerSeries(args)
	case name == "unnest" && len(args) == 1 && datum.IsArray(args[0].Type):
		return unnest(args[0]), nil
	}
	return nil, nil
}

func (l *Library) integerSeries(args []expr.Expr) (*expr.Generator, error) {
	if len(args) == 2 {
		args = append(args, expr.Constant(value.Int(1), datum.Int4))
	}
	t := l.common("generate_series", args)
	if t.Kind != value.KindInt {
		return nil, sqlerr.NotSupported.New("a series of anything but integers")
	}
	rows := func(args []value.Value, yield func(...value.Value) error) error {
		n, stop, step := args[0].Int(), args[1].Int(), args[2].Int()
		if step == 0 {
			return sqlerr.ZeroStep
		}
		for row := make([]value.Value, 1); n == stop || n < stop == (step > 0); n += step {
			row[0] = value.Int(n)
			if err := yield(row...); err != nil || n+step > n != (step > 0) {
				return err
			}
		}
		return nil
	}
	return &expr.Generator{Columns: []expr.Column{{Type: t}}, Args: expr.ConvertAll(l.Convert, args, t), Rows: rows}, nil
}

func unnest(array expr.Expr) *expr.Generator {
	rows := func(args []value.Value, yield func(...value.Value) error) error {
		var err error
		elements := datum.Elements(args[0], array.Type)
		for i := 0; err == nil && i < len(elements); i++ {
			err = yield(elements[i : i+1]...)
		}
		return err
	}
	return &expr.Generator{Columns: []expr.Column{{Type: datum.Element(array.Type)}}, Args: []expr.Expr{array}, Rows: rows}
}

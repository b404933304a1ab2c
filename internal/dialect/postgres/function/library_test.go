package function

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

type clockHost struct{ dialect.Host }

func (clockHost) State() *expr.State          { return &expr.State{Settings: &expr.Settings{Zone: time.UTC}} }
func (clockHost) TransactionStart() time.Time { return time.Now() }

func extremes(t value.Type) (values []value.Value) {
	for _, s := range []string{
		"", "0", "-1", "2.5", "é", "day", "-2147483648", "2147483647", "-9223372036854775808", "1e300", "1e399", "1e-99", "NaN", "-Infinity",
		"0001-01-01", "9999-12-31 23:59:59", "24:00", "-290000 years", "{}", "{1,NULL}",
	} {
		if v, err := datum.ParseText(s, t, time.UTC); err == nil {
			values = append(values, v)
		}
	}
	return values
}

func TestFunctionsKeepToTheirTypesAtTheExtremes(t *testing.T) {
	l := New(clockHost{})
	for name, signatures := range overloads() {
		if strings.Contains(name, "advisory") || slices.ContainsFunc(slices.Concat(sessionFunctions, catalogFunctions), func(b builtin) bool {
			names, _, _ := strings.Cut(b.pattern, "(")
			return slices.Contains(strings.Fields(names), name)
		}) {
			continue
		}
		for _, o := range signatures {
			if slices.ContainsFunc(o.params, func(t value.Type) bool { return t.Kind == value.KindNull }) {
				args := make([]expr.Expr, len(o.params))
				for i, p := range o.params {
					args[i].Type = cmp.Or(map[value.Type]value.Type{anyType: datum.Float8, anyElement: datum.Int4, anyArray: datum.Int4Array}[p], p)
				}
				o, _ = o.settle(args, false)
			}
			var try func(args []value.Value)
			try = func(args []value.Value) {
				if len(args) < len(o.params) {
					for _, v := range extremes(o.params[len(args)]) {
						if try(append(args, v)); len(o.params) > 4 { // or there are too many combinations
							break
						}
					}
				} else if v, err := o.run(call{l, args, &site{types: o.params, result: o.result}}); err == nil && !v.IsNull() && v.Kind() != o.result.Kind {
					t.Errorf("%s%v = %v, which is no %s", name, args, v, datum.Name(o.result))
				}
			}
			try(nil)
		}
	}
}

func TestCastsKeepToTheirTypesAtTheExtremes(t *testing.T) {
	l := New(clockHost{})
	types := slices.DeleteFunc(slices.Clone(datum.Types), func(e datum.Entry) bool { return strings.Contains(e.Name, "reg") })
	for _, from := range types {
		for _, to := range types {
			for _, v := range extremes(from.Type) {
				if cast, err := l.Cast(expr.Slot(&v, from.Type), to.Type).Eval(); err == nil && !cast.IsNull() && cast.Kind() != to.Type.Kind {
					t.Errorf("%v::%s::%s = %v", v, from.Name, to.Name, cast)
				}
			}
		}
	}
}

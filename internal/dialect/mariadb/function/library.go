// Package function holds MariaDB's coercions, operators and built-in functions.
package function

import (
	"strings"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// The flags of sql_mode that values obey, as bits of dialect.Settings.Mode.
const (
	NoZeroDate uint64 = 1 << iota
	NoZeroInDate
	DivisionByZeroIsError
	// FirstFreeMode is the lowest bit left for others.
	FirstFreeMode
)

// A Library builds expressions for one session.
type Library struct {
	host  dialect.Host
	state *expr.State
	// Version is what VERSION() returns, and GroupConcatLimit the longest result of GROUP_CONCAT.
	Version          string
	GroupConcatLimit func() int
	// Collation returns the connection's, which literals have.
	Collation func() value.Collation
}

// New returns the library of a session.
func New(host dialect.Host) *Library { return &Library{host: host, state: host.State()} }

func (l *Library) mode(flag uint64) bool { return l.host.Values(false).Mode&flag != 0 }

// A builtin builds calls that have from least to most arguments.
type builtin struct {
	least, most int
	build       func(l *Library, args []expr.Expr) expr.Expr
}

const many = 1 << 30

var builtins = []map[string]builtin{
	operators, choices, numberFunctions, stringFunctions, timeFunctions, sessionFunctions,
	textFunctions, calendarFunctions, encodingFunctions, regexpFunctions, jsonFunctions, jsonEditFunctions,
}

// Call implements expr.Language.
func (l *Library) Call(name string, args []expr.Expr) (expr.Expr, error) {
	for _, table := range builtins {
		if f, ok := table[name]; ok {
			if lead, paired := pairedArguments[name]; len(args) < f.least || len(args) > f.most || paired && (len(args)-lead)%2 != 0 {
				return expr.Expr{}, failure.ArgumentCount.New(strings.ToUpper(name))
			}
			if err := checkUnit(name, args); err != nil {
				return expr.Expr{}, err
			}
			return f.build(l, args), nil
		}
	}
	return expr.Expr{}, sqlerr.NotSupported.New("the function " + strings.ToUpper(name))
}

// exact adapts a function that cannot fail.
func exact(f func(value.Value) value.Value) func(value.Value) (value.Value, error) {
	return func(v value.Value) (value.Value, error) { return f(v), nil }
}

// computed is a call whose value does not come from arguments.
func computed(t value.Type, f func() value.Value) expr.Expr {
	return expr.Expr{Type: t, Eval: func() (value.Value, error) { return f(), nil }}
}

func volatile(e expr.Expr) expr.Expr {
	e.Volatile = true
	return e
}

var choices = map[string]builtin{
	"coalesce": {1, many, coalesce},
	"ifnull":   {2, 2, coalesce},
	"nvl":      {2, 2, coalesce},
	"nvl2": {3, 3, func(l *Library, args []expr.Expr) expr.Expr {
		t := l.Common(args[1:]...)
		return expr.Case([]expr.Expr{expr.IsNull(args[0], true)}, expr.ConvertAll(l.Convert, args[1:], t), t)
	}},
	"nullif":   {2, 2, nullIf},
	"greatest": {2, many, extreme(1)},
	"least":    {2, many, extreme(-1)},
	"field":    {2, many, field},
}

func coalesce(l *Library, args []expr.Expr) expr.Expr {
	t := l.Common(args...)
	e := expr.Coalesce(expr.ConvertAll(l.Convert, args, t), t)
	e.Rank, e.NotNull = rankOf(args), args[len(args)-1].NotNull
	return e
}

func nullIf(l *Library, args []expr.Expr) expr.Expr {
	return expr.NullIf(args[0], args[1], l.Compared(args...), l.Convert)
}

func extreme(order int) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		t := l.Common(args...)
		if compared := l.Compared(args...); t.Kind == value.KindString && compared.Kind.IsNumber() {
			t = value.TypeFloat
		} else if t.Kind == value.KindString {
			t = compared
		}
		return expr.MapAll(expr.ConvertAll(l.Convert, args, t), t, func(values []value.Value) (value.Value, error) {
			best := values[0]
			for _, v := range values[1:] {
				if value.Compare(v, best, t.Collation) == order {
					best = v
				}
			}
			return best, nil
		})
	}
}

func field(l *Library, args []expr.Expr) expr.Expr {
	t := l.Compared(args...)
	args, values := expr.ConvertAll(l.Convert, args, t), make([]value.Value, len(args))
	return expr.Expr{Type: value.TypeInt, NotNull: true, Eval: func() (value.Value, error) {
		err := expr.EvalAll(args, values)
		for i := 1; i < len(values) && !values[0].IsNull() && err == nil; i++ {
			if value.Compare(values[0], values[i], t.Collation) == 0 {
				return value.Int(int64(i)), nil
			}
		}
		return value.Int(0), err
	}}
}

// Package function holds PostgreSQL's coercions, operators and built-in functions.
//
// A call is resolved when it is bound, by its arguments' types alone. A quoted literal or a
// parameter has none yet, and takes the one that its place needs.
package function

import (
	"slices"
	"strings"
	"sync"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Library builds expressions for one session.
type Library struct {
	host   dialect.Host
	state  *expr.State
	System system.Window
	// Version is what version() returns, and Setting gives a variable as SHOW does.
	Version string
	Setting func(name string) (string, error)
}

// New returns the library of a session.
func New(host dialect.Host) *Library {
	return &Library{host: host, state: host.State(), System: system.Window{Host: host, Signature: Signature}}
}

// Traits implements expr.Language.
func (*Library) Traits() expr.Traits {
	return expr.Traits{LateLocks: true, Standard: true, TransactionalSchema: true, ErrorsAbort: true, Roles: true}
}

// A call is the arguments of a function.
type call struct {
	*Library
	args []value.Value
	*site
}

func (c call) text(i int) string   { return c.args[i].Str() }
func (c call) int(i int) int       { return int(c.args[i].Int()) }
func (c call) float(i int) float64 { return c.args[i].Float() }

// optional returns an argument, or NULL if it was left out.
func (c call) optional(i int) value.Value {
	if i < len(c.args) {
		return c.args[i]
	}
	return value.Null
}

type body func(call) (value.Value, error)

// A builtin is a body for the signatures that match a pattern. In "a b(text,int4|int8,?bool) text"
// there are two names, a choice of types and a parameter that may be left out. A result of "same"
// is the first parameter's type, a "?" after it lets NULLs reach the body, and a final "!" makes the
// function volatile. A last parameter with "..." may be repeated.
type builtin struct {
	pattern string
	run     body
}

// overloads lists each name's signatures. Of those that fit a call equally well, the first wins.
var overloads = sync.OnceValue(func() map[string][]overload {
	all := map[string][]overload{}
	for _, b := range slices.Concat(numberFunctions, regexpFunctions, stringFunctions, timeFunctions, calendarFunctions, arrayFunctions,
		jsonFunctions, formatFunctions, sessionFunctions, catalogFunctions, advisoryFunctions()) {
		register(all, b)
	}
	return all
})

// Call implements expr.Language.
func (l *Library) Call(name string, args []expr.Expr) (expr.Expr, error) {
	if e, ok := l.arithmetic(name, args); ok {
		return e, nil
	}
	if e, ok, err := l.special(name, args); ok || err != nil {
		return e, err
	}
	o := choose(overloads()[name], args, isOperator(name))
	if o == nil {
		return expr.Expr{}, undefined(name, args)
	}
	return l.apply(o, args), nil
}

func isOperator(name string) bool { return strings.Trim(name, "+-*/<>=~!@#%^&|`?") == "" }

// lacking lists common functions of PostgreSQL's that Isola does not have.
const lacking = " to_char to_number pg_current_snapshot pg_export_snapshot pg_notify overlaps date_bin" +
	" jsonb_insert jsonb_path_query jsonb_path_exists jsonb_to_record jsonb_to_recordset json_to_recordset jsonb_populate_record" +
	" json_populate_record json_populate_recordset array_fill corr covar_pop covar_samp to_tsvector to_tsquery "

func undefined(name string, args []expr.Expr) error {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = datum.Name(arg.Type)
	}
	switch {
	case strings.Contains(lacking, " "+name+" "):
		return sqlerr.NotSupported.New("the function " + name)
	case isOperator(name) && len(args) > 0:
		report := failure.New("42883", "operator does not exist: %s", strings.Join(slices.Insert(types, len(types)-1, name), " "))
		report.Hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
		return report
	}
	report := failure.New("42883", "function %s(%s) does not exist", name, strings.Join(types, ", "))
	report.Hint = "No function matches the given name and argument types. You might need to add explicit type casts."
	return report
}

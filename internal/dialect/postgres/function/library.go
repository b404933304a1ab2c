// Package function holds PostgreSQL's coercions, operators and built-in functions.
//
// A call is resolved when it is bound, by its arguments' types alone. A quoted literal or a
// parameter has none yet, and takes the one that its place needs.
package function

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Library builds expressions for one session.
type Library struct {
	host    dialect.Host
	state   *expr.State
	pattern *regexp.Regexp // the latest compiled
	// Version is what version() returns, and Setting gives a variable as SHOW does.
	Version string
	Setting func(name string) (string, error)
}

// New returns the library of a session.
func New(host dialect.Host) *Library {
	return &Library{host: host, state: host.State()}
}

// Traits implements expr.Language.
func (*Library) Traits() expr.Traits {
	return expr.Traits{LateLocks: true, Standard: true, TransactionalSchema: true, ErrorsAbort: true}
}

// A call is the arguments of a function, none of them NULL.
type call struct {
	*Library
	args []value.Value
}

func (c call) text(i int) string   { return c.args[i].Str() }
func (c call) int(i int) int       { return int(c.args[i].Int()) }
func (c call) float(i int) float64 { return c.args[i].Float() }

type body func(call) (value.Value, error)

// A builtin is a body for the signatures that match a pattern. In "a b(text,int4|int8,?bool) text"
// there are two names, a choice of types and a parameter that may be left out. A result of "same"
// is the first parameter's type, and a final "!" makes the function volatile.
type builtin struct {
	pattern string
	run     body
}

// An overload is one signature of a function.
type overload struct {
	params   []value.Type
	result   value.Type
	volatile bool
	run      body
}

// overloads lists each name's signatures. Of those that fit a call equally well, the first wins.
var overloads = sync.OnceValue(func() map[string][]overload {
	all := map[string][]overload{}
	for _, b := range slices.Concat(numberFunctions, stringFunctions, timeFunctions, arrayFunctions, sessionFunctions, advisoryFunctions()) {
		names, rest, _ := strings.Cut(b.pattern, "(")
		params, result, _ := strings.Cut(rest, ") ")
		result, volatile := strings.CutSuffix(result, "!")
		for _, types := range signatures(nil, strings.FieldsFunc(params, func(r rune) bool { return r == ',' })) {
			o := overload{params: types, volatile: volatile, run: b.run}
			if result == "same" {
				o.result = types[0]
			} else {
				o.result = typeNamed(result)
			}
			for name := range strings.SplitSeq(names, " ") {
				all[name] = append(all[name], o)
			}
		}
	}
	return all
})

func signatures(start []value.Type, params []string) (all [][]value.Type) {
	if len(params) == 0 {
		return [][]value.Type{start}
	}
	choices, optional := strings.CutPrefix(params[0], "?")
	if optional {
		all = append(all, start)
	}
	for name := range strings.SplitSeq(choices, "|") {
		all = append(all, signatures(append(slices.Clip(start), typeNamed(name)), params[1:])...)
	}
	return all
}

func typeNamed(name string) value.Type {
	t, err := datum.Named(name, nil)
	if err != nil {
		panic(err)
	}
	return t
}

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
	converted := make([]expr.Expr, len(args))
	for i, arg := range args {
		converted[i] = l.Convert(arg, o.params[i])
	}
	e := expr.MapAll(converted, o.result, func(values []value.Value) (value.Value, error) { return o.run(call{l, values}) })
	e.Volatile = o.volatile
	return e, nil
}

// choose returns the signature that takes the most arguments as they are. An operand of no type
// is best taken to have the other's.
func choose(candidates []overload, args []expr.Expr, operator bool) (best *overload) {
	bestScore := -1
	for i := range candidates {
		o, score := &candidates[i], 0
		if len(o.params) != len(args) {
			continue
		}
		for j, arg := range args {
			switch t := datum.Base(arg.Type); {
			case t == o.params[j]:
				score += 2
			case t == datum.Unknown:
				if operator && len(args) == 2 && o.params[0] == o.params[1] {
					score++
				}
			case contextOf(t, o.params[j]) != implicit:
				score = math.MinInt32
			}
		}
		if score > bestScore {
			best, bestScore = o, score
		}
	}
	return best
}

func isOperator(name string) bool { return strings.Trim(name, "+-*/<>=~!@#%^&|`?") == "" }

// lacking lists common functions of PostgreSQL's that Isola does not have.
const lacking = " to_char to_date to_number age format regexp_replace regexp_match regexp_matches unnest generate_series row_number rank" +
	" dense_rank lag lead stddev variance txid_current pg_current_xact_id pg_current_snapshot pg_export_snapshot pg_notify" +
	" to_json to_jsonb json_agg jsonb_agg json_build_object jsonb_build_object row_to_json string_to_array make_interval "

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

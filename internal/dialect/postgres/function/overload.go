package function

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// These stand for other types in a signature. All of a call's elements and arrays agree in one type.
var (
	anyType    = value.Type{Name: "any"}
	anyElement = value.Type{Name: "element"}
	anyArray   = value.Type{Name: "array"}
)

// An overload is one signature of a function.
type overload struct {
	params                         []value.Type
	result                         value.Type
	volatile, takesNulls, variadic bool
	run                            body
}

func register(all map[string][]overload, b builtin) {
	names, rest, _ := strings.Cut(b.pattern, "(")
	params, result, _ := strings.Cut(rest, ") ")
	o := overload{run: b.run}
	result, o.volatile = strings.CutSuffix(result, "!")
	result, o.takesNulls = strings.CutSuffix(result, "?")
	params, o.variadic = strings.CutSuffix(params, "...")
	for _, o.params = range signatures(nil, strings.FieldsFunc(params, func(r rune) bool { return r == ',' })) {
		if result == "same" {
			o.result = o.params[0]
		} else {
			o.result = typeNamed(result)
		}
		for name := range strings.SplitSeq(names, " ") {
			all[name] = append(all[name], o)
		}
	}
}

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
	if t := (value.Type{Name: name}); t == anyType || t == anyElement || t == anyArray {
		return t
	}
	t, err := datum.Named(name, nil)
	if err != nil {
		panic(err)
	}
	return t
}

// choose returns the signature that takes the most arguments as they are, with real types in it.
func choose(candidates []overload, args []expr.Expr, operator bool) (best *overload) {
	bestScore := -1
	for _, o := range candidates {
		for o.variadic && len(o.params) > 0 && len(o.params) < len(args) {
			o.params = append(slices.Clip(o.params), o.params[len(o.params)-1])
		}
		if len(o.params) != len(args) {
			continue
		}
		if o, ok := o.settle(args, operator); ok {
			if score := o.score(args, operator); score > bestScore {
				best, bestScore = new(o), score
			}
		}
	}
	return best
}

// score is negative if the signature does not fit. An operand of no type is best taken to have the other's.
func (o *overload) score(args []expr.Expr, operator bool) (score int) {
	for j, arg := range args {
		switch t := datum.Base(arg.Type); {
		case t == datum.Base(o.params[j]):
			score += 2
		case t == datum.Unknown:
			if operator && len(args) == 2 && o.params[0] == o.params[1] {
				score++
			}
		case contextOf(t, o.params[j]) != implicit:
			return math.MinInt
		}
	}
	return score
}

// settle replaces the types that stand for others by those that the arguments give them.
func (o overload) settle(args []expr.Expr, operator bool) (_ overload, ok bool) {
	if !slices.ContainsFunc(o.params, func(t value.Type) bool { return t.Kind == value.KindNull }) {
		return o, true
	}
	var elements []expr.Expr
	var given value.Type // an argument that is an array
	o.params = slices.Clone(o.params)
	for i, arg := range args {
		switch p, unknown := o.params[i], datum.Base(arg.Type) == datum.Unknown; {
		case p == anyType && unknown:
			o.params[i] = datum.Text
		case p == anyType:
			o.params[i] = arg.Type
		case p == anyElement:
			elements = append(elements, arg)
		case p == anyArray && datum.IsArray(arg.Type):
			given, elements = arg.Type, append(elements, expr.Expr{Type: datum.Element(arg.Type)})
		case p == anyArray && !unknown:
			return o, false
		}
	}
	element, _, ok := meet(elements)
	array, err := datum.ArrayOf(element)
	meant := map[value.Type]value.Type{anyElement: element, anyArray: array}
	o.result = cmp.Or(meant[o.result], o.result)
	if datum.IsVector(given) && datum.Element(given) == element {
		meant[anyArray] = given
	}
	ok = ok && err == nil && (!operator || datum.IsArray(given) || !slices.Contains(o.params, anyArray))
	for i, p := range o.params {
		o.params[i] = cmp.Or(meant[p], p)
	}
	return o, ok
}

// A site is one call in a plan: the types of its arguments, and what was last made of each.
type site struct {
	types  []value.Type
	result value.Type
	memos  []memo
	yield  func(row ...value.Value) error // of a function that returns rows
}

type memo struct {
	of   value.Value
	made any
}

// remembered returns what parse makes of an argument, which is seldom another from row to row.
// The result must not be changed.
func remembered[T any](c call, i int, parse func() T) T {
	if c.memos == nil {
		c.memos = make([]memo, len(c.args))
	}
	made, ok := c.memos[i].made.(T)
	if !ok || c.memos[i].of != c.args[i] {
		made = parse()
		c.memos[i] = memo{c.args[i], made}
	}
	return made
}

// arguments converts those of a call to its signature's types.
func (l *Library) arguments(o *overload, args []expr.Expr) ([]expr.Expr, *site) {
	converted := make([]expr.Expr, len(args))
	for i, arg := range args {
		converted[i] = l.Convert(arg, o.params[i])
	}
	return converted, &site{types: o.params, result: o.result}
}

func (l *Library) apply(o *overload, args []expr.Expr) expr.Expr {
	args, at := l.arguments(o, args)
	e := expr.MapAll(args, o.result, func(values []value.Value) (value.Value, error) { return o.run(call{l, values, at}) })
	if e.Volatile = o.volatile; o.takesNulls {
		values := make([]value.Value, len(args))
		e.Eval = func() (value.Value, error) {
			if err := expr.EvalAll(args, values); err != nil {
				return value.Null, err
			}
			return o.run(call{l, values, at})
		}
	}
	return e
}

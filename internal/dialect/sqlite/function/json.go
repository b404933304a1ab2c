package function

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var jsonFunctions = map[string]builtin{
	"json":        {1, 1, onJSON(func(j *jsonCall) value.Value { return jsonText(j.root) }), makesJSON},
	"json_quote":  {1, 1, building(func(j *jsonCall) *jsondoc.Node { return j.node(0) }), makesJSON | seesNull},
	"json_array":  {0, many, building(func(j *jsonCall) *jsondoc.Node { return j.collect(jsondoc.NewArray()) }), makesJSON | seesNull},
	"json_object": {0, many, building(func(j *jsonCall) *jsondoc.Node { return j.collect(jsondoc.NewObject(nil, nil)) }), makesJSON | seesNull},
	"json_valid": {1, 1, func(c *call) (value.Value, error) {
		_, err := jsondoc.Parse(c.text(0))
		return value.Bool(err == nil), nil
	}, 0},

	"json_extract":      {2, many, onJSON(func(j *jsonCall) value.Value { return sqlValue(j.extracted()) }), 0},
	"->":                {2, 2, onJSON(func(j *jsonCall) value.Value { return jsonText(j.pointed()) }), makesJSON},
	"->>":               {2, 2, onJSON(func(j *jsonCall) value.Value { return sqlValue(j.pointed()) }), 0},
	"json_type":         {1, 2, atPath(jsonType), 0},
	"json_array_length": {1, 2, atPath(func(n *jsondoc.Node) value.Value { return value.Int(int64(len(n.Items) - len(n.Keys))) }), 0},

	"json_set":     {1, many, putting("set", true, true), makesJSON | seesNull},
	"json_insert":  {1, many, putting("insert", true, false), makesJSON | seesNull},
	"json_replace": {1, many, putting("replace", false, true), makesJSON | seesNull},
	"json_patch":   {2, 2, onJSON(func(j *jsonCall) value.Value { return jsonText(j.root.Patch(j.document(1))) }), makesJSON},
	"json_remove": {1, many, onJSON(func(j *jsonCall) value.Value {
		for i := 1; i < len(j.args) && j.root != nil; i++ {
			j.root = j.root.Remove(j.path(j.text(i)))
		}
		return jsonText(j.root)
	}), makesJSON},
}

// A jsonCall is a call of a JSON function, with the first fault that its arguments have shown.
type jsonCall struct {
	*call
	root *jsondoc.Node // the first argument
	err  error
}

func (j *jsonCall) fail(format string, args ...any) *jsondoc.Node {
	if j.err == nil {
		j.err = syntax.Mistake(format, args...)
	}
	return jsondoc.NewNull()
}

func (j *jsonCall) result(v value.Value) (value.Value, error) {
	if len(v.Str()) > maxLength {
		return value.Null, errTooBig
	}
	return v, j.err
}

func onJSON(f func(*jsonCall) value.Value) body {
	return func(c *call) (value.Value, error) {
		if c.args[0].IsNull() {
			return value.Null, nil
		}
		j := &jsonCall{call: c}
		j.root = j.document(0)
		return j.result(f(j))
	}
}

func building(f func(*jsonCall) *jsondoc.Node) body {
	return func(c *call) (value.Value, error) {
		j := &jsonCall{call: c}
		return j.result(jsonText(f(j)))
	}
}

func atPath(f func(*jsondoc.Node) value.Value) body {
	return onJSON(func(j *jsonCall) value.Value {
		if len(j.args) > 1 {
			j.root = j.extracted()
		}
		if j.root == nil {
			return value.Null
		}
		return f(j.root)
	})
}

func (j *jsonCall) document(i int) *jsondoc.Node {
	n, err := jsondoc.Parse(j.text(i))
	if err != nil {
		return j.fail("malformed JSON")
	}
	return n
}

// node returns an argument as JSON. Text is a string, unless a JSON function has made it.
func (j *jsonCall) node(i int) *jsondoc.Node {
	switch v := j.args[i]; {
	case v.IsNull():
		return jsondoc.NewNull()
	case v.IsBlob():
		return j.fail("JSON cannot hold BLOB values")
	case v.Kind() == value.KindFloat && math.IsInf(v.Float(), 0):
		return jsondoc.NewNumber(strings.Replace(j.text(i), "Inf", "9.0e+999", 1))
	case v.Kind().IsNumber():
		return jsondoc.NewNumber(j.text(i))
	case j.exprs[i].IsJSON != nil && j.exprs[i].IsJSON():
		return j.document(i)
	}
	return jsondoc.NewString(j.text(i))
}

// collect adds the arguments to an array, or in pairs to an object.
func (j *jsonCall) collect(into *jsondoc.Node) *jsondoc.Node {
	for i := 0; i < len(j.args); i++ {
		if into.Kind == jsondoc.Object {
			if len(j.args)%2 != 0 {
				return j.fail("json_object() requires an even number of arguments")
			} else if datum.KindName(j.args[i]) != "text" {
				return j.fail("json_object() labels must be TEXT")
			}
			into.Keys, i = append(into.Keys, j.text(i)), i+1
		}
		into.Items = append(into.Items, j.node(i))
	}
	return into
}

func (j *jsonCall) path(text string) []jsondoc.Step {
	legs, ok := jsondoc.ParseDollarPath(text)
	steps, single := jsondoc.Steps(legs)
	if !ok || !single {
		j.fail("bad JSON path: '%s'", text)
	}
	return steps
}

// extracted returns what one path leads to, or an array of what several do.
func (j *jsonCall) extracted() *jsondoc.Node {
	found := make([]*jsondoc.Node, len(j.args)-1)
	for i := range found {
		if found[i] = j.root.Find(j.path(j.text(i + 1))...); found[i] == nil && len(found) > 1 {
			found[i] = jsondoc.NewNull()
		}
	}
	n := found[0]
	if len(found) > 1 {
		n = jsondoc.NewArray(found...)
	}
	j.madeJSON = n != nil && !n.IsScalar()
	return n
}

// pointed returns what the right side of -> leads to: a path, an index or a member's name.
func (j *jsonCall) pointed() *jsondoc.Node {
	switch step := j.text(1); {
	case j.args[1].Kind() == value.KindInt:
		return j.root.Find(jsondoc.Index(int(j.int(1))))
	case strings.HasPrefix(step, "$"):
		return j.root.Find(j.path(step)...)
	case len(step) > 2 && step[0] == '[' && step[len(step)-1] == ']':
		return j.root.Find(j.path("$" + step)...)
	default:
		return j.root.Find(jsondoc.Key(step))
	}
}

func jsonText(n *jsondoc.Node) value.Value {
	if n == nil {
		return value.Null
	}
	return value.String(jsondoc.Compact.Verbatim(n))
}

func sqlValue(n *jsondoc.Node) value.Value {
	switch {
	case n == nil || n.Kind == jsondoc.Null:
		return value.Null
	case n.Kind == jsondoc.String:
		return value.String(n.Text)
	case n.Kind == jsondoc.Bool:
		return value.Bool(n.Text == "true")
	case n.Kind != jsondoc.Number:
		return jsonText(n)
	}
	if whole, err := strconv.ParseInt(n.Text, 10, 64); err == nil {
		return value.Int(whole)
	}
	f, _ := strconv.ParseFloat(n.Text, 64)
	return value.Float(f)
}

func jsonType(n *jsondoc.Node) value.Value {
	switch {
	case n.Kind == jsondoc.Bool:
		return value.String(n.Text)
	case n.Kind == jsondoc.String:
		return value.String("text")
	case n.Kind != jsondoc.Number:
		return value.String(n.Kind.String())
	case strings.ContainsAny(n.Text, ".eE"):
		return value.String("real")
	}
	return value.String("integer")
}

func putting(name string, adds, replaces bool) body {
	return onJSON(func(j *jsonCall) value.Value {
		if len(j.args)%2 == 0 {
			j.fail("json_%s() needs an odd number of arguments", name)
		}
		for i := 1; i < len(j.args) && j.err == nil; i += 2 {
			if !j.args[i].IsNull() {
				j.root = put(j.root, j.path(j.text(i)), j.node(i+1), adds, replaces)
			}
		}
		return jsonText(j.root)
	})
}

// put makes whatever a path lacks on the way, but adds to an array only just past its end.
func put(n *jsondoc.Node, path []jsondoc.Step, v *jsondoc.Node, adds, replaces bool) *jsondoc.Node {
	at, known := n, 0
	for ; known < len(path) && at.Find(path[known]) != nil; known++ {
		at = at.Find(path[known])
	}
	if known == len(path) {
		return n.Put(path, v, adds, replaces)
	}
	appends := func(s jsondoc.Step, length int) bool {
		return s.InObject || s.FromEnd && s.Index == 0 || !s.FromEnd && s.Index == length
	}
	for _, step := range slices.Backward(path[known+1:]) {
		if adds = adds && appends(step, 0); step.InObject {
			v = jsondoc.NewObject([]string{step.Key}, []*jsondoc.Node{v})
		} else {
			v = jsondoc.NewArray(v)
		}
	}
	return n.Put(path[:known+1], v, adds && appends(path[known], len(at.Items)), false)
}

func always() bool { return true }

// gatherJSON is json_group_array, or with two arguments json_group_object.
func gatherJSON(name string, args []expr.Expr) (expr.Aggregate, error) {
	if len(args) != map[string]int{"json_group_array": 1, "json_group_object": 2}[name] {
		return expr.Aggregate{}, wrongCount(name)
	}
	last := len(args) - 1
	quoted, err := Library{}.Call("json_quote", args[last:])
	return expr.Aggregate{Type: datum.Computed, Args: append(args[:last:last], quoted), KeepsNulls: true, IsJSON: always, New: func() expr.Accumulator {
		return &jsonGroup{brackets: [...]string{"[]", "{}"}[last]}
	}}, err
}

type jsonGroup struct {
	concatenation
	brackets string
}

func (g *jsonGroup) Add(args []value.Value) {
	if len(args) == 1 {
		g.concatenation.Add(args)
	} else if !args[0].IsNull() {
		g.concatenation.Add([]value.Value{value.String(string(jsondoc.AppendQuoted(nil, datum.Text(args[0]))) + ":" + args[1].Str())})
	}
}

func (g *jsonGroup) Result() (value.Value, error) {
	items, err := g.concatenation.Result()
	return value.String(g.brackets[:1] + items.Str() + g.brackets[1:]), err
}

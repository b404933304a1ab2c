package function

import (
	"slices"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

var jsonEditFunctions = map[string]builtin{
	"json_array":  {0, many, constructing(false)},
	"json_object": {0, many, constructing(true)},

	"json_set":     {3, many, editingJSON("json_set", putting(true, true))},
	"json_insert":  {3, many, editingJSON("json_insert", putting(true, false))},
	"json_replace": {3, many, editingJSON("json_replace", putting(false, true))},
	"json_array_append": {3, many, editingJSON("json_array_append", func(n *jsondoc.Node, path []jsondoc.Step, v *jsondoc.Node) *jsondoc.Node {
		if old := n.Find(path...); old != nil {
			return n.Set(path, jsondoc.NewArray(append(slices.Clip(asArray(old).Items), v)...))
		}
		return nil
	})},
	"json_array_insert": {3, many, editingJSON("json_array_insert", insertElement)},
	"json_remove": {2, many, onJSON("json_remove", jsonText, func(c *jsonCall) value.Value {
		for i := 1; i < len(c.args); i++ {
			if c.root = c.root.Remove(c.steps(i)); c.root == nil {
				return value.Null
			}
		}
		return shownJSON(c.root)
	})},
	"json_merge_patch":    {2, many, merging("json_merge_patch", (*jsondoc.Node).Patch)},
	"json_merge_preserve": {2, many, merging("json_merge_preserve", preserving)},
	"json_merge":          {2, many, merging("json_merge", preserving)},
}

// pairedArguments gives, for each function whose arguments come in pairs, how many lead those.
var pairedArguments = map[string]int{
	"json_object": 0, "json_set": 1, "json_insert": 1, "json_replace": 1, "json_array_append": 1, "json_array_insert": 1,
}

func asArray(n *jsondoc.Node) *jsondoc.Node {
	if n.Kind == jsondoc.Array {
		return n
	}
	return jsondoc.NewArray(n)
}

// appendJSON writes a SQL value as JSON. Text that is JSON already keeps its spacing.
func appendJSON(b []byte, v value.Value, t *value.Type) []byte {
	switch {
	case v.IsNull():
		return append(b, "null"...)
	case t.Name == value.NameBoolean:
		return append(b, jsondoc.NewBool(v.IsTrue()).Text...)
	case v.Kind().IsNumber(), t.Name == value.NameJSONText:
		return v.AppendText(b)
	}
	return jsondoc.AppendQuoted(b, v.String())
}

func appendMemberName(b []byte, key value.Value) []byte {
	if key.IsNull() {
		key = value.String("")
	}
	return jsondoc.AppendQuoted(b, key.String())
}

func constructing(object bool) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		values, t, brackets := make([]value.Value, len(args)), jsonText, "[]"
		if t.Collation = stringType(args...).Collation; object {
			brackets = "{}"
		}
		if t.IsBinary() {
			t.Collation = Text.Collation
		}
		return expr.Expr{Type: t, Rank: rankOf(args), Eval: func() (value.Value, error) {
			if err := expr.EvalAll(args, values); err != nil {
				return value.Null, err
			}
			b := []byte{brackets[0]}
			for i := 0; i < len(values); i++ {
				if i > 0 {
					b = append(b, ", "...)
				}
				if object {
					b, i = append(appendMemberName(b, values[i]), ": "...), i+1
				}
				b = appendJSON(b, values[i], &args[i].Type)
			}
			return l.bounded("json_array", len(b), func() string { return string(append(b, brackets[1])) })
		}}
	}
}

// editingJSON builds a function of a document and pairs of a path and a value. A nil edit gives NULL.
func editingJSON(name string, edit func(n *jsondoc.Node, path []jsondoc.Step, v *jsondoc.Node) *jsondoc.Node) func(*Library, []expr.Expr) expr.Expr {
	return onJSON(name, jsonText, func(c *jsonCall) value.Value {
		for i := 1; i < len(c.args); i += 2 {
			v := parseJSON(string(appendJSON(nil, c.args[i+1], &c.exprs[i+1].Type)))
			if v == nil {
				c.refuse(failure.JSONSyntax, i+1)
				return value.Null
			}
			if c.root = edit(c.root, c.steps(i), v); c.root == nil {
				return value.Null
			}
		}
		return shownJSON(c.root)
	})
}

// putting adds a value, replaces one or does either. What is no array is taken as one of one element.
func putting(adds, replaces bool) func(*jsondoc.Node, []jsondoc.Step, *jsondoc.Node) *jsondoc.Node {
	var put func(*jsondoc.Node, []jsondoc.Step, *jsondoc.Node) *jsondoc.Node
	put = func(n *jsondoc.Node, path []jsondoc.Step, v *jsondoc.Node) *jsondoc.Node {
		if last := len(path) - 1; last >= 0 && path[last].InArray {
			switch parent := n.Find(path[:last]...); {
			case parent == nil || parent.Kind == jsondoc.Array:
			case path[last].Index == 0:
				return put(n, path[:last], v)
			case adds:
				return n.Set(path[:last], jsondoc.NewArray(parent, v))
			}
		}
		return n.Put(path, v, adds, replaces)
	}
	return put
}

func insertElement(n *jsondoc.Node, path []jsondoc.Step, v *jsondoc.Node) *jsondoc.Node {
	last := len(path) - 1
	if last < 0 || !path[last].InArray {
		return nil
	}
	array, at := n.Find(path[:last]...), path[last].Index
	if array == nil || array.Kind != jsondoc.Array {
		return n
	} else if path[last].FromEnd {
		at += len(array.Items)
	}
	return n.Set(path[:last], jsondoc.NewArray(slices.Insert(slices.Clone(array.Items), max(0, min(at, len(array.Items))), v)...))
}

func merging(name string, merge func(a, b *jsondoc.Node) *jsondoc.Node) func(*Library, []expr.Expr) expr.Expr {
	return onJSON(name, jsonText, func(c *jsonCall) value.Value {
		for i := 1; i < len(c.args); i++ {
			c.root = merge(c.root, c.document(i))
		}
		return shownJSON(c.root)
	})
}

func preserving(a, b *jsondoc.Node) *jsondoc.Node {
	if a == nil {
		return b
	} else if a.Kind == jsondoc.Object && b.Kind == jsondoc.Object {
		return a.Merge(b, preserving)
	}
	return jsondoc.NewArray(slices.Concat(asArray(a).Items, asArray(b).Items)...)
}

// gatherJSON is JSON_ARRAYAGG of one argument, or JSON_OBJECTAGG of two.
func (l *Library) gatherJSON(args []expr.Expr) expr.Aggregate {
	return expr.Aggregate{Type: jsonText, Args: args, KeepsNulls: true, New: func() expr.Accumulator {
		return &jsonGathering{concatenation{library: l, separator: ", "[:len(args)], limit: l.GroupConcatLimit()}, args}
	}}
}

type jsonGathering struct {
	concatenation
	args []expr.Expr
}

func (g *jsonGathering) Add(args []value.Value) {
	var b []byte
	last := len(args) - 1
	if last > 0 && args[0].IsNull() {
		return
	} else if last > 0 {
		b = append(appendMemberName(b, args[0]), ':')
	}
	g.concatenation.Add([]value.Value{value.String(string(appendJSON(b, args[last], &g.args[last].Type)))})
}

func (g *jsonGathering) Result() (value.Value, error) {
	v, err := g.concatenation.Result()
	if brackets := [...]string{1: "[]", 2: "{}"}[len(g.args)]; !v.IsNull() {
		v = value.String(brackets[:1] + v.Str() + brackets[1:])
	}
	return v, err
}

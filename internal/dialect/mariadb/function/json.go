package function

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// maxJSONDepth is the deepest nesting that MariaDB takes for JSON.
const maxJSONDepth = 31

var (
	longText = value.Type{Kind: value.KindString, Length: 1<<31 - 1, Large: true, Collation: Text.Collation}
	jsonText = value.Type{Kind: value.KindString, Length: longText.Length, Large: true, Collation: Text.Collation, Name: value.NameJSONText}
	// extracted is the type of JSON_EXTRACT, whose strings compare without their quotes.
	extracted = value.Type{Kind: value.KindString, Length: longText.Length - 1, Large: true, Collation: Text.Collation, Name: value.NameJSONText}
)

var jsonFunctions = map[string]builtin{
	"json_valid": {1, 1, onBytes(value.TypeBool, func(s string) value.Value { return value.Bool(parseJSON(s) != nil) })},
	"json_quote": {1, 1, onStrings("s", &longText, func(c stringCall) (value.Value, error) {
		return value.String(string(jsondoc.AppendQuoted(nil, c.text(0)))), nil
	})},
	"json_unquote": {1, 1, unquoteJSON},
	"json_extract": {2, many, onJSON("json_extract", extracted, extractJSON)},
	"json_value":   {2, 2, onJSON("json_value", longText, firstFound(true, scalarText))},
	"json_query":   {2, 2, onJSON("json_query", jsonText, firstFound(false, func(n *jsondoc.Node) value.Value { return value.String(n.Source) }))},
	"json_exists":  {2, 2, onJSON("json_exists", value.TypeBool, func(c *jsonCall) value.Value { return value.Bool(len(c.found(1)) > 0) })},
	"json_type":    {1, 1, onJSON("json_type", Text, typeOfJSON)},
	"json_depth":   {1, 1, onJSON("json_depth", value.TypeInt, func(c *jsonCall) value.Value { return value.Int(int64(levels(c.root))) })},
	"json_compact": {1, 1, onJSON("json_compact", jsonText, func(c *jsonCall) value.Value { return value.String(jsondoc.Compact.Verbatim(c.root)) })},
	"json_loose":   {1, 1, onJSON("json_loose", jsonText, func(c *jsonCall) value.Value { return shownJSON(c.root) })},
	"json_length": {1, 2, onJSON("json_length", value.TypeInt, atPath(1, func(_ *jsonCall, n *jsondoc.Node) value.Value {
		if n.IsScalar() {
			return value.Int(1)
		}
		return value.Int(int64(len(n.Items)))
	}))},
	"json_keys": {1, 2, onJSON("json_keys", jsonText, atPath(1, keysOfJSON))},
	"json_contains": {2, 3, onJSON("json_contains", value.TypeBool, atPath(2, func(c *jsonCall, n *jsondoc.Node) value.Value {
		return value.Bool(containsJSON(n, c.document(1)))
	}))},
	"json_contains_path": {3, many, onJSON("json_contains_path", value.TypeBool, containsPath)},
	"json_equals":        {2, 2, onJSON("json_equals", value.TypeBool, func(c *jsonCall) value.Value { return value.Bool(jsondoc.Compare(c.root, c.document(1)) == 0) })},
	"json_overlaps":      {2, 2, onJSON("json_overlaps", value.TypeBool, overlapsJSON)},
}

func parseJSON(s string) *jsondoc.Node {
	if n, err := jsondoc.Parse(s); err == nil && n.Depth() <= maxJSONDepth {
		return n
	}
	return nil
}

// A jsonCall is the arguments of a JSON function. Once one proves NULL or wrong, the result is NULL.
type jsonCall struct {
	name  string
	exprs []expr.Expr
	args  []value.Value
	root  *jsondoc.Node // the first argument
	paths []parsedPath  // the latest of each argument
	void  bool
	fault error
}

type parsedPath struct {
	text string
	legs []jsondoc.Leg
	ok   bool
}

func onJSON(name string, t value.Type, f func(*jsonCall) value.Value) func(*Library, []expr.Expr) expr.Expr {
	return func(l *Library, args []expr.Expr) expr.Expr {
		c := &jsonCall{name: name, exprs: args, args: make([]value.Value, len(args)), paths: make([]parsedPath, len(args))}
		own := t
		if from := args[0].Type; t.Kind == value.KindString && from.Kind == value.KindString && !from.IsBinary() {
			own.Collation = from.Collation
		}
		return expr.Expr{Type: own, Rank: args[0].Rank, Eval: func() (result value.Value, _ error) {
			if err := expr.EvalAll(args, c.args); err != nil {
				return value.Null, err
			}
			c.void, c.fault = false, nil
			if c.root = c.document(0); !c.void {
				result = f(c)
			}
			switch {
			case c.fault != nil:
				return value.Null, l.state.Warn(c.fault)
			case c.void:
				return value.Null, nil
			case result.Kind() == value.KindString:
				return l.bounded(name, len(result.Str()), result.Str)
			}
			return result, nil
		}}
	}
}

func (c *jsonCall) refuse(form failure.Form, i int) {
	if !c.void && !c.args[i].IsNull() {
		c.fault = form.New(i+1, c.name)
	}
	c.void = true
}

func (c *jsonCall) document(i int) *jsondoc.Node {
	if n := parseJSON(c.args[i].String()); n != nil {
		return n
	}
	c.refuse(failure.JSONSyntax, i)
	return jsondoc.NewNull()
}

func (c *jsonCall) path(i int) []jsondoc.Leg {
	p := &c.paths[i]
	if text := c.args[i].String(); text != p.text {
		p.text = strings.Clone(text)
		p.legs, p.ok = jsondoc.ParseDollarPath(p.text)
	}
	if !p.ok {
		c.refuse(failure.JSONPath, i)
	}
	return p.legs
}

func (c *jsonCall) found(i int) []*jsondoc.Node { return c.root.Select(c.path(i)) }

func (c *jsonCall) steps(i int) []jsondoc.Step {
	steps, single := jsondoc.Steps(c.path(i))
	if !single {
		c.refuse(failure.JSONWildcard, i)
	}
	return steps
}

// atPath applies f where an optional argument leads.
func atPath(i int, f func(*jsonCall, *jsondoc.Node) value.Value) func(*jsonCall) value.Value {
	return func(c *jsonCall) value.Value {
		if i == len(c.args) {
			return f(c, c.root)
		}
		c.steps(i)
		if found := c.found(i); len(found) > 0 {
			return f(c, found[0])
		}
		return value.Null
	}
}

func firstFound(scalar bool, f func(*jsondoc.Node) value.Value) func(*jsonCall) value.Value {
	return func(c *jsonCall) value.Value {
		for _, n := range c.found(1) {
			if n.IsScalar() == scalar {
				return f(n)
			}
		}
		return value.Null
	}
}

func scalarText(n *jsondoc.Node) value.Value {
	switch n.Kind {
	case jsondoc.Null:
		return value.Null
	case jsondoc.Bool:
		return value.String(value.Bool(n.Text == "true").String())
	}
	return value.String(n.Text)
}

// shownJSON writes a document with a space after each comma and colon.
func shownJSON(n *jsondoc.Node) value.Value {
	return value.String(jsondoc.Spaced.Verbatim(n))
}

func extractJSON(c *jsonCall) value.Value {
	var found []*jsondoc.Node
	for i := 1; i < len(c.args); i++ {
		found = append(found, c.found(i)...)
	}
	if len(found) == 0 {
		return value.Null
	} else if _, single := jsondoc.Steps(c.path(1)); single && len(c.args) == 2 {
		return shownJSON(found[0])
	}
	return shownJSON(jsondoc.NewArray(found...))
}

func unquoted(v value.Value) value.Value {
	if strings.HasPrefix(strings.TrimLeft(v.Str(), blanks), `"`) {
		if n := parseJSON(v.Str()); n != nil {
			return value.String(n.Text)
		}
	}
	return v
}

func unquoteJSON(l *Library, args []expr.Expr) expr.Expr {
	t := longText
	t.Collation = value.PaddedCase
	e := expr.Map(l.Convert(args[0], Text), t, exact(unquoted))
	e.Rank = expr.RankLiteral
	return e
}

func isExtracted(t value.Type) bool { return t.Name == extracted.Name && t.Length == extracted.Length }

// extractedNumber gives what JSON_EXTRACT has found as text that reads as its number.
func extractedNumber(v value.Value) value.Value {
	if n := parseJSON(v.Str()); n != nil && n.IsScalar() && n.Kind != jsondoc.Null {
		return scalarText(n)
	}
	return value.String("0")
}

func typeOfJSON(c *jsonCall) value.Value {
	switch n := c.root; {
	case n.Kind != jsondoc.Number:
		return value.String(strings.ToUpper(n.Kind.String()))
	case strings.Contains(n.Text, "."):
		return value.String("DOUBLE")
	}
	return value.String("INTEGER")
}

func levels(n *jsondoc.Node) (deepest int) {
	for _, item := range n.Items {
		deepest = max(deepest, levels(item))
	}
	return deepest + 1
}

func keysOfJSON(_ *jsonCall, n *jsondoc.Node) value.Value {
	if n.Kind != jsondoc.Object {
		return value.Null
	}
	keys, seen := jsondoc.NewArray(), map[string]bool{}
	for _, key := range n.Keys {
		if !seen[key] {
			keys.Items, seen[key] = append(keys.Items, jsondoc.NewString(key)), true
		}
	}
	return shownJSON(keys)
}

// containsJSON differs from the usual containment in that an array has whatever its elements have.
func containsJSON(n, part *jsondoc.Node) bool {
	if n == nil || n.Contains(part) {
		return n != nil
	}
	if n.Kind == part.Kind && !n.IsScalar() {
		for i, item := range part.Items {
			if n.Kind == jsondoc.Array && !containsJSON(n, item) || n.Kind == jsondoc.Object && !containsJSON(n.Member(part.Keys[i]), item) {
				return false
			}
		}
		return true
	}
	return n.Kind == jsondoc.Array && slices.ContainsFunc(n.Items, func(item *jsondoc.Node) bool { return containsJSON(item, part) })
}

func containsPath(c *jsonCall) value.Value {
	mode, present := strings.ToLower(c.args[1].String()), 0
	if c.void = mode != "one" && mode != "all"; c.void && !c.args[1].IsNull() {
		c.fault = failure.JSONOneOrAll.New(c.name)
	}
	for i := 2; i < len(c.args); i++ {
		present += min(len(c.found(i)), 1)
	}
	return value.Bool(present == len(c.args)-2 || present > 0 && mode == "one")
}

func overlapsJSON(c *jsonCall) value.Value {
	a, b := c.root, c.document(1)
	parts := func(n *jsondoc.Node) (keys []string) {
		if a.Kind != jsondoc.Object || b.Kind != jsondoc.Object {
			n = asArray(n)
		}
		for i, item := range n.Items {
			if keys = append(keys, string(jsondoc.AppendKey(nil, item))); n.Kind == jsondoc.Object {
				keys[i] += n.Keys[i]
			}
		}
		return keys
	}
	held := slices.Sorted(slices.Values(parts(a)))
	return value.Bool(slices.ContainsFunc(parts(b), func(key string) bool {
		_, found := slices.BinarySearch(held, key)
		return found
	}))
}

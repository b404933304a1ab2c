package function

import (
	"slices"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/jsondoc"
	"github.com/isola/isola/internal/value"
)

var jsonFunctions = slices.Concat(documentFunctions("jsonb"), documentFunctions("json"), []builtin{
	{"row(any...) record?", buildRecord},
	{"row_to_json(record) json", convertToJSON},
	{"array_to_json(array) json", convertToJSON},
	{"[](jsonb,text|int4) same", func(c call) (value.Value, error) { return part(c.follow(c.args[1:]), c.result) }},
	{"@> jsonb_contains(jsonb,jsonb) bool", func(c call) (value.Value, error) { return contains(c.document(0), c.document(1)) }},
	{"<@(jsonb,jsonb) bool", func(c call) (value.Value, error) { return contains(c.document(1), c.document(0)) }},
	{"? jsonb_exists(jsonb,text) bool", func(c call) (value.Value, error) { return value.Bool(c.hasKey(c.args[1])), nil }},
	{"?| jsonb_exists_any(jsonb,_text) bool", func(c call) (value.Value, error) {
		return value.Bool(slices.ContainsFunc(c.elements(1), c.hasKey)), nil
	}},
	{"?& jsonb_exists_all(jsonb,_text) bool", func(c call) (value.Value, error) {
		return value.Bool(!slices.ContainsFunc(c.elements(1), func(key value.Value) bool { return !key.IsNull() && !c.hasKey(key) })), nil
	}},
	{"|| jsonb_concat(jsonb,jsonb) same", func(c call) (value.Value, error) {
		a, b := c.document(0), c.document(1)
		if a.Kind == jsondoc.Object && b.Kind == jsondoc.Object {
			return datum.Jsonb(jsondoc.NewObject(slices.Concat(a.Keys, b.Keys), slices.Concat(a.Items, b.Items)))
		}
		return datum.Jsonb(jsondoc.NewArray(slices.Concat(listed(a), listed(b))...))
	}},
	{"-(jsonb,text|_text|int4) same", deleteItems},
	{"#-(jsonb,_text) same", func(c call) (value.Value, error) { return c.editPath(func(*jsondoc.Node) *jsondoc.Node { return nil }) }},
	{"jsonb_set(jsonb,_text,jsonb,?bool) same", func(c call) (value.Value, error) {
		return c.editPath(func(old *jsondoc.Node) *jsondoc.Node {
			if old == nil && c.optional(3) == value.Bool(false) {
				return nil
			}
			return c.document(2)
		})
	}},
	{"[]=(jsonb,jsonb,any...) same?", assignMember},
	{"jsonb_pretty(jsonb) text", func(c call) (value.Value, error) { return text(jsondoc.Indent(c.document(0), "    ")) }},
})

func documentFunctions(name string) []builtin {
	step := func(c call) (value.Value, error) {
		if c.types[1] == datum.Text {
			return part(c.document(0).Member(c.text(1)), c.result)
		} else if n := c.document(0); n.IsScalar() && name == "jsonb" {
			return part(jsondoc.NewArray(n).Element(c.int(1)), c.result)
		}
		return part(c.document(0).Element(c.int(1)), c.result)
	}
	path := func(c call) (value.Value, error) { return part(c.follow(c.elements(1)), c.result) }
	steps := func(c call) (value.Value, error) { return part(c.follow(c.args[1:]), c.result) }
	return []builtin{
		{"->(" + name + ",text|int4) same", step},
		{"->>(" + name + ",text|int4) text", step},
		{"#>(" + name + ",_text) same", path},
		{"#>>(" + name + ",_text) text", path},
		{name + "_extract_path(" + name + ",text...) same", steps},
		{name + "_extract_path_text(" + name + ",text...) text", steps},
		{"to_" + name + "(any) " + name, convertToJSON},
		{name + "_build_array(?any...) " + name + "?", buildArray},
		{name + "_build_object(?any...) " + name + "?", buildObject},
		{name + "_typeof(" + name + ") text", func(c call) (value.Value, error) { return text(c.document(0).Kind.String()) }},
		{name + "_array_length(" + name + ") int4", func(c call) (value.Value, error) {
			n, err := c.container(jsondoc.Array, "get array length of")
			return value.Int(int64(len(n.Items))), err
		}},
		{name + "_strip_nulls(" + name + ") same", func(c call) (value.Value, error) {
			return written(c.document(0).Rewrite(func(n *jsondoc.Node) *jsondoc.Node {
				return n.Filter(func(_ string, item *jsondoc.Node) bool { return n.Kind == jsondoc.Array || item.Kind != jsondoc.Null })
			}), jsondoc.Compact, c.result)
		}},
	}
}

// document returns an argument that is a json or a jsonb. NULL is JSON's null.
func (c call) document(i int) *jsondoc.Node {
	return remembered(c, i, func() *jsondoc.Node {
		if n, err := jsondoc.Parse(c.text(i)); err == nil {
			return n
		}
		return jsondoc.NewNull()
	})
}

// container returns the first argument, and an error unless it is of a kind.
func (c call) container(kind jsondoc.Kind, verb string) (*jsondoc.Node, error) {
	n := c.document(0)
	if n.IsScalar() {
		return n, failure.New("22023", "cannot %s a scalar", verb)
	} else if n.Kind != kind {
		return n, failure.New("22023", "cannot %s a non-%s", verb, kind)
	}
	return n, nil
}

// part returns a piece of a parsed document as text, or as JSON of the document's type.
func part(n *jsondoc.Node, t value.Type) (value.Value, error) {
	switch {
	case n == nil, t == datum.Text && n.Kind == jsondoc.Null:
		return value.Null, nil
	case t == datum.Text && n.Kind == jsondoc.String:
		return value.String(n.Text), datum.CheckEncoding(n.Text)
	}
	return text(n.Source)
}

func (c call) follow(path []value.Value) *jsondoc.Node {
	n := c.document(0)
	for _, word := range path {
		if word.IsNull() {
			return nil
		} else if member := n.Member(word.String()); member != nil {
			n = member
		} else {
			n = n.Find(jsondoc.Either(word.String()))
		}
	}
	return n
}

// listed returns the elements of an array, and any other value as one.
func listed(n *jsondoc.Node) []*jsondoc.Node {
	if n.Kind == jsondoc.Array {
		return n.Items
	}
	return []*jsondoc.Node{n}
}

func contains(whole, part *jsondoc.Node) (value.Value, error) {
	if whole.Kind == jsondoc.Array && part.IsScalar() {
		part = jsondoc.NewArray(part)
	}
	return value.Bool(whole.Contains(part)), nil
}

func (c call) hasKey(key value.Value) bool {
	n := c.document(0)
	return !key.IsNull() && (n.Member(key.Str()) != nil || slices.ContainsFunc(listed(n), jsondoc.NewString(key.Str()).Contains))
}

func deleteItems(c call) (value.Value, error) {
	n, keys := c.document(0), c.args[1:]
	switch {
	case n.IsScalar():
		return value.Null, failure.New("22023", "cannot delete from scalar")
	case c.types[1] == datum.Int4 && n.Kind == jsondoc.Object:
		return value.Null, failure.New("22023", "cannot delete from object using integer index")
	case c.types[1] == datum.Int4:
		return datum.Jsonb(n.Remove([]jsondoc.Step{jsondoc.Index(c.int(1))}))
	case c.types[1] == datum.TextArray:
		keys = c.elements(1)
	}
	set := newKeySet(keys, chars)
	return datum.Jsonb(n.Filter(func(key string, item *jsondoc.Node) bool {
		if n.Kind == jsondoc.Array {
			return item.Kind != jsondoc.String || !set.has(value.String(item.Text), chars)
		}
		return !set.has(value.String(key), chars)
	}))
}

// steps reads a path that is to be changed in a document.
func steps(n *jsondoc.Node, words []value.Value) ([]jsondoc.Step, error) {
	if len(words) > jsondoc.MaxDepth {
		return nil, failure.New("54001", "a path has more than %d elements", jsondoc.MaxDepth)
	}
	path := make([]jsondoc.Step, len(words))
	for i, word := range words {
		if path[i] = jsondoc.Either(word.String()); word.IsNull() {
			return nil, failure.New("22004", "path element at position %d is null", i+1)
		} else if n != nil && n.Kind == jsondoc.Array && !path[i].InArray {
			return nil, failure.New("22P02", `path element at position %d is not an integer: "%s"`, i+1, word)
		}
		n = n.Find(path[i])
	}
	return path, nil
}

func (c call) editPath(change func(*jsondoc.Node) *jsondoc.Node) (value.Value, error) {
	n := c.document(0)
	path, err := steps(n, c.elements(1))
	if n.IsScalar() {
		return value.Null, failure.New("22023", "cannot set path in scalar")
	} else if err != nil || len(path) == 0 {
		return c.args[0], err
	}
	return datum.Jsonb(n.Edit(path, change))
}

// assignMember is SET doc[…] = value, which makes whatever the path lacks.
func assignMember(c call) (_ value.Value, err error) {
	var root *jsondoc.Node
	if !c.args[0].IsNull() {
		root = c.document(0)
	}
	path, err := steps(root, c.args[2:])
	var assign func(n *jsondoc.Node, path []jsondoc.Step) *jsondoc.Node
	assign = func(n *jsondoc.Node, path []jsondoc.Step) *jsondoc.Node {
		if len(path) == 0 {
			return c.document(1)
		} else if n == nil && path[0].InArray {
			n = jsondoc.NewArray()
		} else if n == nil {
			n = jsondoc.NewObject(nil, nil)
		}
		switch at := path[0].Index; {
		case n.IsScalar():
			err = failure.New("22023", "cannot replace existing key")
		case n.Kind == jsondoc.Array && (at < -len(n.Items) || at > len(n.Items)+maxGap):
			err = failure.New("22023", "path element is out of range: %d", at)
		case n.Kind == jsondoc.Array:
			n = jsondoc.NewArray(slices.Concat(n.Items, slices.Repeat(listed(jsondoc.NewNull()), max(at-len(n.Items), 0)))...)
		}
		return n.Set(path[:1], assign(n.Find(path[0]), path[1:]))
	}
	if root = assign(root, path); err != nil {
		return value.Null, err
	}
	return datum.Jsonb(root)
}

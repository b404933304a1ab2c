package function

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

var arrayFunctions = []builtin{
	{"cardinality(array) int4", func(c call) (value.Value, error) { return integer(len(c.elements(0))) }},
	{"array_length(array,int4) int4", measure(func(_, n int) value.Value { return value.Int(int64(n)) })},
	{"array_lower(array,int4) int4", measure(func(low, _ int) value.Value { return value.Int(int64(low)) })},
	{"array_upper(array,int4) int4", measure(func(low, n int) value.Value { return value.Int(int64(low + n - 1)) })},
	{"array_ndims(array) int4", measure(func(int, int) value.Value { return value.Int(1) })},
	{"array_dims(array) text", measure(func(low, n int) value.Value { return value.String(fmt.Sprintf("[%d:%d]", low, low+n-1)) })},

	{"[](array,int4) element", func(c call) (value.Value, error) {
		if all, i := c.elements(0), c.int(1)-c.lowerBound(); i >= 0 && i < len(all) {
			return all[i], nil
		}
		return value.Null, nil
	}},
	{"[:](array,int4,int4) array", func(c call) (value.Value, error) {
		all := c.elements(0)
		end := min(max(c.int(2)+1-c.lowerBound(), 0), len(all))
		return array(all[min(max(c.int(1)-c.lowerBound(), 0), end):end])
	}},
	{"[]=(array,element,int4) array?", assignElement},
	{"|| array_cat(array,array) array?", func(c call) (value.Value, error) {
		if c.args[0].IsNull() && c.args[1].IsNull() {
			return value.Null, nil
		}
		return array(c.elements(0), c.elements(1))
	}},
	{"|| array_append(array,element) array?", func(c call) (value.Value, error) { return array(c.elements(0), c.args[1:]) }},
	{"|| array_prepend(element,array) array?", func(c call) (value.Value, error) { return array(c.args[:1], c.elements(1)) }},
	{"array_remove(array,element) array?", rearranging(func(c call, all []value.Value) []value.Value { return slices.DeleteFunc(all, c.isSought) })},
	{"array_replace(array,element,element) array?", rearranging(func(c call, all []value.Value) []value.Value {
		for _, at := range c.positions() {
			all[at.Int()-1] = c.args[2]
		}
		return all
	})},
	{"array_reverse(array) array", rearranging(func(_ call, all []value.Value) []value.Value {
		slices.Reverse(all)
		return all
	})},
	{"array_sort(array) array", rearranging(func(c call, all []value.Value) []value.Value {
		order := datum.Element(c.types[0]).Collation
		slices.SortStableFunc(all, func(a, b value.Value) int {
			if a.IsNull() || b.IsNull() {
				a, b = b, a
			}
			return value.Compare(a, b, order)
		})
		return all
	})},
	{"array_positions(array,element) _int4?", rearranging(func(c call, _ []value.Value) []value.Value { return c.positions() })},
	{"array_position(array,element,?int4) int4?", func(c call) (value.Value, error) {
		for _, at := range c.positions() {
			if n := int(at.Int()) + c.lowerBound() - 1; len(c.args) < 3 || n >= c.int(2) {
				return integer(n)
			}
		}
		return value.Null, nil
	}},
	{"@>(array,array) bool", func(c call) (value.Value, error) { return value.Bool(c.shared(1, 0) == len(c.elements(1))), nil }},
	{"<@(array,array) bool", func(c call) (value.Value, error) { return value.Bool(c.shared(0, 1) == len(c.elements(0))), nil }},
	{"&&(array,array) bool", func(c call) (value.Value, error) { return value.Bool(c.shared(0, 1) > 0), nil }},

	{"array_to_string(array,text,?text) text?", func(c call) (value.Value, error) {
		if c.args[0].IsNull() || c.args[1].IsNull() {
			return value.Null, nil
		}
		texts, t := slices.Clone(c.elements(0)), datum.Element(c.types[0])
		for i, v := range texts {
			if texts[i] = c.optional(2); !v.IsNull() {
				texts[i] = value.String(c.show(v, t))
			}
		}
		return join(texts, c.text(1))
	}},
	{"string_to_array(text,text,?text) _text?", splitString},
}

func array(parts ...[]value.Value) (value.Value, error) {
	v := datum.Array(slices.Concat(parts...))
	return v, checkSize(len(v.Str()))
}

// elements returns those of an argument, of which NULL has none. They must not be changed.
func (c call) elements(i int) []value.Value {
	return remembered(c, i, func() []value.Value { return datum.Elements(c.args[i], c.types[i]) })
}

func (c call) lowerBound() int {
	if datum.IsVector(c.types[0]) {
		return 0
	}
	return 1
}

func measure(f func(low, n int) value.Value) body {
	return func(c call) (value.Value, error) {
		if n := len(c.elements(0)); n > 0 && (len(c.args) == 1 || c.int(1) == 1) {
			return f(c.lowerBound(), n), nil
		}
		return value.Null, nil
	}
}

func rearranging(f func(call, []value.Value) []value.Value) body {
	return func(c call) (value.Value, error) {
		if c.args[0].IsNull() {
			return value.Null, nil
		}
		return array(f(c, slices.Clone(c.elements(0))))
	}
}

func (c call) isSought(v value.Value) bool {
	return value.Compare(v, c.args[1], c.types[1].Collation) == 0
}

func (c call) positions() (found []value.Value) {
	for i, v := range c.elements(0) {
		if c.isSought(v) {
			found = append(found, value.Int(int64(i+1)))
		}
	}
	return found
}

// A keySet holds values by their keys.
type keySet map[string]bool

func newKeySet(values []value.Value, order value.Collation) keySet {
	set := make(keySet, len(values))
	for _, v := range values {
		set[string(value.AppendKey(nil, v, order))] = true
	}
	return set
}

func (s keySet) has(v value.Value, order value.Collation) bool {
	return s[string(value.AppendKey(make([]byte, 0, 64), v, order))]
}

// shared counts the elements of one argument that another has.
func (c call) shared(of, in int) (n int) {
	order := datum.Element(c.types[in]).Collation
	set := remembered(c, in, func() keySet { return newKeySet(datum.Elements(c.args[in], c.types[in]), order) })
	for _, v := range c.elements(of) {
		if !v.IsNull() && set.has(v, order) {
			n++
		}
	}
	return n
}

// maxGap bounds the NULLs that an assignment past an array's end may add.
const maxGap = 1 << 20

func assignElement(c call) (value.Value, error) {
	all, at := slices.Clone(c.elements(0)), c.int(2)
	switch {
	case c.args[2].IsNull():
		return value.Null, failure.New("22004", "array subscript in assignment must not be null")
	case at < 1 || at > 1 && len(all) == 0:
		return value.Null, sqlerr.NotSupported.New("an array that does not start at 1")
	case at > len(all)+maxGap:
		return value.Null, failure.New("54000", "array size exceeds the maximum allowed (%d)", len(all)+maxGap)
	}
	all = append(all, make([]value.Value, max(at-len(all), 0))...)
	all[at-1] = c.args[1]
	return array(all)
}

func splitString(c call) (value.Value, error) {
	parts := []string{c.text(0)}
	switch {
	case c.args[0].IsNull():
		return value.Null, nil
	case c.text(0) == "":
		parts = nil
	case c.args[1].IsNull() || c.text(1) != "":
		parts = strings.Split(c.text(0), c.text(1))
	}
	elements := make([]value.Value, len(parts))
	for i, s := range parts {
		if value.String(s) != c.optional(2) {
			elements[i] = value.String(s)
		}
	}
	return array(elements)
}

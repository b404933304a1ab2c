package jsondoc

import (
	"slices"
	"strconv"
)

// A Step leads into an object, an array or either. Each dialect has its own way to write one.
type Step struct {
	Key string
	// Index is the place in an array, to which FromEnd adds the array's length.
	Index   int
	FromEnd bool
	// InObject and InArray say which of Key and Index are given.
	InObject, InArray bool
}

// Key returns the step to a member.
func Key(key string) Step { return Step{Key: key, InObject: true} }

// Index returns the step to an element, counting from the end if i is negative.
func Index(i int) Step { return Step{Index: i, FromEnd: i < 0, InArray: true} }

// Either returns the step to a member or, if the word is an integer, to an element.
func Either(word string) Step {
	i, err := strconv.Atoi(word)
	return Step{Key: word, InObject: true, Index: i, FromEnd: i < 0, InArray: err == nil}
}

// place returns where among n's items a step leads, which may be outside them. It is not ok if the
// step is not for n's kind.
func (s Step) place(n *Node) (i int, ok bool) {
	switch {
	case n == nil:
	case n.Kind == Object && s.InObject:
		if i = slices.Index(n.Keys, s.Key); i < 0 {
			i = len(n.Keys)
		}
		return i, true
	case n.Kind == Array && s.InArray && s.FromEnd:
		return len(n.Items) + s.Index, true
	case n.Kind == Array && s.InArray:
		return s.Index, true
	}
	return 0, false
}

// Find returns the value at a path, or nil. Of repeated keys it follows the first.
func (n *Node) Find(path ...Step) *Node {
	for _, step := range path {
		i, ok := step.place(n)
		if !ok || i < 0 || i >= len(n.Items) {
			return nil
		}
		n = n.Items[i]
	}
	return n
}

// Edit gives change the value at a path, or nil if only the last step leads nowhere, and returns
// the document with the result in its place. A nil result removes the value. A new item goes at
// the nearer end. If an earlier step leads nowhere, nothing changes.
func (n *Node) Edit(path []Step, change func(old *Node) *Node) *Node {
	if len(path) == 0 {
		return change(n)
	}
	i, ok := path[0].place(n)
	if !ok {
		return n
	}
	old, dropped := n.Find(path[0]), 0
	if old != nil {
		dropped = 1
	}
	item := old.Edit(path[1:], change)
	if i = min(max(i, 0), len(n.Items)); item == old {
		return n
	}
	edited := &Node{Kind: n.Kind, Items: splice(n.Items, i, dropped, item, item != nil)}
	if n.Kind == Object {
		edited.Keys = splice(n.Keys, i, dropped, path[0].Key, item != nil)
	}
	return edited
}

func splice[T any](s []T, at, dropped int, item T, add bool) []T {
	if add {
		return slices.Concat(s[:at], []T{item}, s[at+dropped:])
	}
	return slices.Concat(s[:at], s[at+dropped:])
}

// Set replaces the value at a path, or adds it.
func (n *Node) Set(path []Step, v *Node) *Node { return n.Edit(path, func(*Node) *Node { return v }) }

// Remove drops the value at a path.
func (n *Node) Remove(path []Step) *Node { return n.Set(path, nil) }

// Filter returns an array or an object with the items that keep accepts. An element's key is empty.
func (n *Node) Filter(keep func(key string, item *Node) bool) *Node {
	kept := &Node{Kind: n.Kind, Text: n.Text}
	for i, item := range n.Items {
		if n.Kind == Array && keep("", item) {
			kept.Items = append(kept.Items, item)
		} else if n.Kind == Object && keep(n.Keys[i], item) {
			kept.Keys, kept.Items = append(kept.Keys, n.Keys[i]), append(kept.Items, item)
		}
	}
	return kept
}

// Rewrite returns the document that f makes of each value, given the innermost first.
func (n *Node) Rewrite(f func(*Node) *Node) *Node {
	if n.IsScalar() {
		return f(n)
	}
	items := make([]*Node, len(n.Items))
	for i, item := range n.Items {
		items[i] = item.Rewrite(f)
	}
	return f(&Node{Kind: n.Kind, Keys: n.Keys, Items: items})
}

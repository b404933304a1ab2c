package jsondoc

import (
	"regexp"
	"strconv"
	"strings"
)

// A Leg is one part of a path such as $.a[2], as MariaDB and SQLite write them.
type Leg struct {
	Step
	// Every takes all the members or elements, and Through, unless nil, the elements up to that one.
	Every   bool
	Through *Step
	// Descends takes the value itself and all that lie within it.
	Descends bool
}

const indexPattern = `(-?\d{1,9}|(?:last|#)(?: *- *\d{1,9})?)`

var legPattern = regexp.MustCompile(`^(?:(\*\*)|\.("(?:[^"\\]|\\.)*"|[^.\["*][^.\[*]*|\*)|\[ *(?:(\*)|` +
	indexPattern + `(?: +to +` + indexPattern + `)?) *\])`)

// ParseDollarPath reads a path. An index counts from the end as -1, last or #-1.
func ParseDollarPath(text string) (legs []Leg, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimLeft(text, " "), "$")
	for ok && text != "" {
		m := legPattern.FindStringSubmatch(text)
		if m == nil {
			return nil, false
		}
		leg := Leg{Descends: m[1] != "", Every: m[2] == "*" || m[3] != ""}
		switch text = text[len(m[0]):]; {
		case leg.Descends:
			ok = text != ""
		case m[2] == "":
			if leg.Step = indexStep(m[4]); m[5] != "" {
				leg.Through = new(indexStep(m[5]))
			}
		case m[2][0] == '"':
			leg.InObject = true
			leg.Key, ok = unescape(m[2])
		default:
			leg.Step = Key(m[2])
		}
		legs = append(legs, leg)
	}
	return legs, ok
}

func indexStep(text string) Step {
	i, _ := strconv.Atoi(strings.ReplaceAll(strings.TrimLeft(text, "last#"), " ", ""))
	if strings.HasPrefix(text, "last") {
		i--
	}
	return Step{Index: i, FromEnd: i < 0 || strings.HasPrefix(text, "#"), InArray: true}
}

// Steps returns the steps of a path, if it can lead to one value only.
func Steps(legs []Leg) (steps []Step, single bool) {
	for _, leg := range legs {
		if leg.Every || leg.Descends || leg.Through != nil {
			return nil, false
		}
		steps = append(steps, leg.Step)
	}
	return steps, true
}

// Select returns the values that a path leads to. Anything but an array is its own first element.
func (n *Node) Select(legs []Leg) []*Node {
	found := []*Node{n}
	for _, leg := range legs {
		var next []*Node
		var seen map[*Node]bool // keeps each further ** from multiplying the values
		if leg.Descends {
			seen = map[*Node]bool{}
		}
		for _, at := range found {
			next = leg.follow(next, at, seen)
		}
		found = next
	}
	return found
}

func (leg Leg) follow(found []*Node, n *Node, seen map[*Node]bool) []*Node {
	from, fits := leg.place(n)
	switch to := from; {
	case leg.Descends && !seen[n]:
		found, seen[n] = append(found, n), true
		for _, item := range n.Items {
			found = leg.follow(found, item, seen)
		}
	case fits && leg.Every:
		return append(found, n.Items...)
	case fits:
		if leg.Through != nil {
			to, _ = leg.Through.place(n)
		}
		if from, to = max(from, 0), min(to+1, len(n.Items)); from < to {
			return append(found, n.Items[from:to]...)
		}
	case leg.InArray && !leg.Every && leg.Index == 0 && !leg.FromEnd:
		return append(found, n)
	}
	return found
}

// Patch applies a merge patch, as RFC 7396 defines it. n may be nil.
func (n *Node) Patch(patch *Node) *Node {
	if patch.Kind != Object {
		return patch
	} else if n == nil || n.Kind != Object {
		n = NewObject(nil, nil)
	}
	return n.Merge(patch, func(old, given *Node) *Node {
		if given.Kind == Null {
			return nil
		}
		return old.Patch(given)
	})
}

// Merge returns an object with what combine makes of each member of another and its namesake, which
// may be nil. A nil result leaves the member out.
func (n *Node) Merge(other *Node, combine func(old, given *Node) *Node) *Node {
	merged, places := NewObject(nil, nil), map[string]int{}
	for i, key := range n.Keys {
		if _, seen := places[key]; !seen {
			places[key] = i
		}
	}
	merged.Keys, merged.Items = append(merged.Keys, n.Keys...), append(merged.Items, n.Items...)
	for i, key := range other.Keys {
		at, seen := places[key]
		if !seen {
			at, places[key] = len(merged.Keys), len(merged.Keys)
			merged.Keys, merged.Items = append(merged.Keys, key), append(merged.Items, nil)
		}
		merged.Items[at] = combine(merged.Items[at], other.Items[i])
	}
	return merged.Filter(func(_ string, item *Node) bool { return item != nil })
}

// Put adds a value where a path leads to none, replaces one that is there, or does either.
func (n *Node) Put(path []Step, v *Node, adds, replaces bool) *Node {
	return n.Edit(path, func(old *Node) *Node {
		if old == nil && adds || old != nil && replaces {
			return v
		}
		return old
	})
}

// Verbatim is Format, but for keeping the escapes with which string values were written.
func (s Style) Verbatim(n *Node) string {
	return s.Format(n.Rewrite(func(n *Node) *Node {
		if n.Kind == String && n.Source != "" {
			return &Node{Text: n.Source}
		}
		return n
	}))
}

package jsondoc

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
)

// Sorted returns an object with its shorter keys first, and only the last of each that is
// repeated. It leaves the values within, and any other kind, as they are.
func (n *Node) Sorted() *Node {
	if n.Kind != Object {
		return n
	}
	order := make([]int, len(n.Keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(len(n.Keys[i])-len(n.Keys[j]), strings.Compare(n.Keys[i], n.Keys[j]), j-i)
	})
	order = slices.CompactFunc(order, func(i, j int) bool { return n.Keys[i] == n.Keys[j] })
	sorted := NewObject(make([]string, len(order)), make([]*Node, len(order)))
	for at, i := range order {
		sorted.Keys[at], sorted.Items[at] = n.Keys[i], n.Items[i]
	}
	return sorted
}

// Compare orders documents by kind, then by their number of items, then item by item. Neither the
// order of members nor the spelling of numbers counts.
func Compare(a, b *Node) int { return bytes.Compare(AppendKey(nil, a), AppendKey(nil, b)) }

// AppendKey appends bytes that sort as Compare does, and mark their own end.
func AppendKey(b []byte, n *Node) []byte {
	b = append(b, byte(n.Kind))
	switch n.Kind {
	case Number:
		return AppendNumberKey(b, n.Text)
	case Null, String, Bool:
		return appendTextKey(b, n.Text)
	}
	n = n.Sorted()
	b = binary.BigEndian.AppendUint32(b, uint32(len(n.Items)))
	for i, item := range n.Items {
		if n.Kind == Object {
			b = appendTextKey(b, n.Keys[i])
		}
		b = AppendKey(b, item)
	}
	return b
}

func appendTextKey(b []byte, s string) []byte {
	return append(append(b, strings.ReplaceAll(s, "\x00", "\x00\xff")...), 0, 0)
}

// AppendNumberKey appends bytes that sort as numbers written in decimal do. The first is 1, 2 or 3.
func AppendNumberKey(b []byte, number string) []byte {
	number, negative := strings.CutPrefix(number, "-")
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return append(b, 2)
	}
	exponent, _ := strconv.ParseInt(cmp.Or(power, "0"), 10, 31) // the nearest, if out of range
	start := len(b)
	b = binary.BigEndian.AppendUint32(append(b, 3), uint32(1<<31+exponent+int64(len(digits)-len(fraction))))
	if b = append(append(b, strings.TrimRight(digits, "0")...), 0); negative {
		for i := start; i < len(b); i++ {
			b[i] = ^b[i]
		}
		b[start] = 1
	}
	return b
}

// Contains reports whether part is n with any members and elements left out, at any depth. The
// order and the repeats of elements do not count.
func (n *Node) Contains(part *Node) bool {
	switch {
	case n == nil || n.Kind != part.Kind:
		return false
	case n.IsScalar():
		return n.Text == part.Text || n.Kind == Number && Compare(n, part) == 0
	}
	const few = 8 // items that are cheaper to search for than to hash
	var hashed map[string]*Node
	name := func(in *Node, i int) string {
		if in.Kind == Object {
			return in.Keys[i]
		}
		return string(AppendKey(nil, in.Items[i]))
	}
	if len(part.Items) > few {
		hashed = make(map[string]*Node, len(n.Items))
		for i, item := range n.Items {
			hashed[name(n, i)] = item
		}
	}
	for i, wanted := range part.Items {
		switch {
		case hashed != nil && hashed[name(part, i)].Contains(wanted):
		case n.Kind == Object && n.Member(part.Keys[i]).Contains(wanted):
		case n.Kind == Array && slices.ContainsFunc(n.Items, func(item *Node) bool { return item.Contains(wanted) }):
		default:
			return false
		}
	}
	return true
}

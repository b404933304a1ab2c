// Package jsondoc reads, searches, edits, compares and writes JSON documents, for all dialects.
//
// A tree keeps what the text had: the order of members, repeated keys and the spelling of numbers.
// Trees never change. An edit returns a new one that shares the untouched parts, so a parsed
// document can be kept and used again.
package jsondoc

import "strconv"

// Kind is the type of a JSON value.
type Kind uint8

// The kinds, in the order in which they sort.
const (
	Null Kind = iota
	String
	Number
	Bool
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// A Node is one JSON value. A nil *Node is a value that is not there.
type Node struct {
	Kind Kind
	// Text is a string's content, or how any other scalar is spelled.
	Text string
	// Items are an array's elements or an object's values, and Keys the names of the latter.
	Items []*Node
	Keys  []string
	// Source is the text that the node was parsed from. It is empty for one that was built or edited.
	Source string
}

// NewNull returns JSON's null.
func NewNull() *Node { return &Node{Text: "null"} }

// NewString returns a string.
func NewString(s string) *Node { return &Node{Kind: String, Text: s} }

// NewNumber returns a number, given its spelling in JSON.
func NewNumber(digits string) *Node { return &Node{Kind: Number, Text: digits} }

// NewBool returns true or false.
func NewBool(b bool) *Node { return &Node{Kind: Bool, Text: strconv.FormatBool(b)} }

// NewArray returns an array.
func NewArray(items ...*Node) *Node { return &Node{Kind: Array, Items: items} }

// NewObject returns an object with a value for each key.
func NewObject(keys []string, values []*Node) *Node {
	return &Node{Kind: Object, Keys: keys, Items: values}
}

// IsScalar reports whether n is neither an array nor an object.
func (n *Node) IsScalar() bool { return n.Kind < Array }

// Member returns the value of an object's last member of that name, or nil.
func (n *Node) Member(key string) *Node {
	if n != nil {
		for i := len(n.Keys) - 1; i >= 0; i-- {
			if n.Keys[i] == key {
				return n.Items[i]
			}
		}
	}
	return nil
}

// Element returns one of an array's, counting from the end if i is negative, or nil.
func (n *Node) Element(i int) *Node {
	if n == nil || n.Kind != Array || i >= len(n.Items) || i < -len(n.Items) {
		return nil
	}
	return n.Items[(i+len(n.Items))%len(n.Items)]
}

// Depth returns how many arrays and objects lie within one another, n included.
func (n *Node) Depth() (depth int) {
	if n.IsScalar() {
		return 0
	}
	for _, item := range n.Items {
		depth = max(depth, item.Depth())
	}
	return depth + 1
}

// A Style is what follows each item but the last, and each key.
type Style struct{ Comma, Colon string }

// The usual styles.
var (
	Compact = Style{",", ":"}
	Spaced  = Style{", ", ": "}
)

// Format returns a document's text.
func (s Style) Format(n *Node) string { return string(s.Append(nil, n)) }

// Append appends a document's text.
func (s Style) Append(b []byte, n *Node) []byte { return s.append(b, n, "", "") }

// Indent returns a document's text with each item on a line of its own.
func Indent(n *Node, unit string) string { return string(Style{",", ": "}.append(nil, n, "\n", unit)) }

func (s Style) append(b []byte, n *Node, margin, unit string) []byte {
	if n.Kind == String {
		return AppendQuoted(b, n.Text)
	} else if n.IsScalar() {
		return append(b, n.Text...)
	}
	b = append(b, "[{"[n.Kind-Array])
	inner := margin + unit
	for i, item := range n.Items {
		if i > 0 {
			b = append(b, s.Comma...)
		}
		if b = append(b, inner...); n.Kind == Object {
			b = append(AppendQuoted(b, n.Keys[i]), s.Colon...)
		}
		b = s.append(b, item, inner, unit)
	}
	return append(append(b, margin...), "]}"[n.Kind-Array])
}

// AppendQuoted appends a string as JSON, escaping no more than it must.
func AppendQuoted(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	for _, c := range []byte(s) {
		switch {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c >= ' ':
			b = append(b, c)
		case c >= '\b' && c <= '\r' && c != '\v':
			b = append(b, '\\', "btn fr"[c-'\b'])
		default:
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(b, '"')
}

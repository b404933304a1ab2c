package value

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// The names of MariaDB's types that are held as others are. An ENUM or a SET is held as its text.
const (
	NameEnum = "enum"
	NameSet  = "set"
	NameBit  = "bit"
	NameYear = "year"
	// NameJSONText is text that JSON functions take as a document, and not as a string.
	NameJSONText = "json text"
)

const zeroUUID = "00000000-0000-0000-0000-000000000000"

// Members are the labels of an ENUM or a SET, each followed by a zero byte so that types stay comparable.
type Members string

// MembersOf joins labels, which must not hold a zero byte.
func MembersOf(labels []string) Members { return Members(strings.Join(labels, "\x00") + "\x00") }

// Labels returns the members in their order.
func (m Members) Labels() []string { return strings.Split(string(m[:len(m)-1]), "\x00") }

// Position returns the place, from 1, of the member that equals a text, or 0.
func (m Members) Position(text string, c Collation) int {
	for rest, n := string(m), 1; rest != ""; n++ {
		var label string
		if label, rest, _ = strings.Cut(rest, "\x00"); label == text || c.Compare(label, text) == 0 {
			return n
		}
	}
	return 0
}

// Ordinal returns what a value is sorted and indexed by: an ENUM's position, a SET's bits, and
// otherwise itself. Text that equals no value of the type stays text, and so has no value's key.
func (t *Type) Ordinal(v Value) Value {
	if t.Members == "" || v.kind != KindString {
		return v
	}
	if t.Name == NameEnum {
		if n := t.Members.Position(v.s, t.Collation); n > 0 || t.Collation.Compare(v.s, "") == 0 {
			return Uint(uint64(n))
		}
		return v
	}
	var bits uint64
	if t.Collation.Compare(v.s, "") == 0 {
		return Uint(0)
	}
	for label := range strings.SplitSeq(v.s, ",") {
		n := t.Members.Position(label, t.Collation)
		if n == 0 || bits>>(n-1) != 0 || strings.Contains(v.s, " ,") {
			return v
		}
		bits |= 1 << (n - 1)
	}
	return Uint(bits)
}

// Styled reports whether Shown changes the values of t.
func (t *Type) Styled() bool {
	return t.Width > 0 && (t.ZeroFill || t.Name == NameBit || t.Kind == KindFloat)
}

// Shown returns a number as the string that its declaration asks for: the bytes of a BIT, the
// fixed digits of a FLOAT(M,D), the leading zeros of ZEROFILL. Other values are left as they are.
func (t *Type) Shown(v Value) Value {
	if !t.Styled() || !v.kind.IsNumber() {
		return v
	}
	if t.Name == NameBit {
		return String(string(binary.BigEndian.AppendUint64(nil, v.Uint())[8-(t.Width+7)/8:]))
	}
	text := v.String()
	if t.Kind == KindFloat {
		text = strconv.FormatFloat(v.Float(), 'f', t.Scale, 64)
	}
	if t.ZeroFill {
		text = strings.Repeat("0", max(0, t.Width-len(text))) + text
	}
	return String(text)
}

// Unstyled returns t without what only changes how its values are shown.
func (t Type) Unstyled() Type {
	if t.Name != NameBit && t.Kind != KindFloat {
		t.Width = 0
	}
	t.ZeroFill = false
	return t
}

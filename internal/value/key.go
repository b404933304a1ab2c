package value

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// Every encoded value starts with a tag strictly between 0x00 and 0xFF, inverted or not.
const (
	tagNull     = 0x01
	tagNegative = 0x10 // of a decimal; an integer's tag is tagZero minus or plus its length
	tagZero     = 0x20
	tagPositive = 0x30
	tagOther    = 0x40
	tagBlob     = 0x50
)

// KeyEnd sorts after every key, and prefix+KeyEnd after every key that starts with whole values.
const KeyEnd = "\xff"

// AppendKey appends a form of v whose bytes sort as Compare sorts values of v's kind, with NULL
// first. It marks its own end, so that the forms of several columns can be joined.
func AppendKey(b []byte, v Value, c Collation) []byte {
	if c.mixed() && v.kind != KindNull {
		return c.appendMixedKey(b, v)
	}
	switch v.kind {
	case KindNull:
		return append(b, tagNull)
	case KindString:
		return c.appendKey(append(b, tagOther), v.s)
	case KindDecimal:
		return appendDecimalKey(b, v)
	case KindFloat:
		ordered := math.Float64bits(v.Float() + 0) // adding zero turns -0 into 0
		if ordered>>63 == 1 {
			ordered = ^ordered
		} else {
			ordered |= 1 << 63
		}
		return binary.BigEndian.AppendUint64(append(b, tagOther), ordered)
	}
	n := uint64(v.n)
	size := (bits.Len64(n) + 7) / 8
	tag := tagZero + size
	if v.n < 0 && v.kind != KindUint {
		size = max(1, (bits.Len64(^n)+7)/8)
		tag = tagZero - size
	}
	b = append(b, byte(tag))
	for size--; size >= 0; size-- {
		b = append(b, byte(n>>(8*size)))
	}
	return b
}

// Lead returns a number that never contradicts the order of two values of one kind: if theirs
// differ, Compare agrees, and if not, it must decide.
func Lead(v Value, c Collation) (lead uint64) {
	if c.mixed() {
		v.s = c.significant(v)
		v.s, c = v.s[:min(len(v.s), 7)], Mixed
	}
	if v.kind != KindString || c.Rules() >= Unicode400 {
		var key [16]byte
		copy(key[:8], AppendKey(key[:0], v, c))
		return binary.BigEndian.Uint64(key[:])
	}
	if len(v.s) >= 8 { // seven ASCII characters with no case to fold are their own weights
		const eachByte = 0x0101010101010101
		head, special := binary.BigEndian.Uint64([]byte(v.s[:8]))>>8, uint64(utf8.RuneSelf*eachByte)
		if c.Rules() == PaddedFold {
			special |= 0x40 * eachByte
		}
		if head&special == 0 {
			return tagOther<<56 | head
		}
	}
	lead = tagOther
	for left, s := 7, v.s; left > 0; left-- {
		weight, size := rune(0), 0
		if s != "" {
			weight, size = c.Next(s)
		} else if c.padded() {
			weight = ' '
		}
		if weight >= utf8.RuneSelf && c != Binary { // it sorts above all ASCII, and no more can be told
			return (lead+1)<<(8*left) - 1
		}
		lead, s = lead<<8|uint64(weight), s[size:]
	}
	return lead
}

// AppendKeyPrefix appends bytes with which the key of every string that starts with s starts.
func AppendKeyPrefix(b []byte, s string, c Collation) []byte {
	if c.padded() {
		s = strings.TrimRight(s, " ")
	}
	return c.appendWeights(append(b, tagOther), s)
}

// appendDecimalKey writes the sign, the exponent and the digits, so that the scale does not matter.
func appendDecimalKey(b []byte, v Value) []byte {
	if v.Sign() == 0 {
		return append(b, tagZero)
	} else if v.IsNaN() {
		return append(b, tagOther)
	}
	digits, start := v.digits(), len(b)
	b = binary.BigEndian.AppendUint16(append(b, tagPositive), uint16(1<<15+len(digits)-v.Scale()))
	b = append(append(b, strings.TrimRight(digits, "0")...), 0)
	if v.Sign() < 0 {
		Invert(b[start:])
		b[start] = tagNegative
	}
	return b
}

// Invert reverses the order of an encoded value, for a descending key part.
func Invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

// KeyInt decodes a key that holds one integer.
func KeyInt(key string) (n int64) {
	if key[0] < tagZero {
		n = -1
	}
	for i := 1; i < len(key); i++ {
		n = n<<8 | int64(key[i])
	}
	return n
}

// NextKeyInteger returns the NULL or the integer, of the given kind, that a key starts with, and the rest.
func NextKeyInteger(key string, kind Kind) (v Value, rest string) {
	if key[0] == tagNull {
		return Null, key[1:]
	}
	size := int(key[0]) - tagZero
	size = 1 + max(size, -size)
	return Value{kind: kind, n: KeyInt(key[:size])}, key[size:]
}

// Nearest returns the value of type t next to v, which is of a comparable kind, and how it
// compares with v. No value of t lies strictly between the two, so a bound on v can be moved to it.
func Nearest(v Value, t Type) (nearest Value, order int) {
	switch {
	case !t.Kind.IsNumber() || v.kind == t.Kind:
		return v, 0
	case t.Kind == KindFloat:
		return Float(v.Float()), 0
	case t.Kind == KindDecimal:
		return v.Decimal(), 0
	}
	if nearest, ok := v.Integer(); ok {
		return nearest, Compare(nearest, v, Binary)
	}
	if v.Sign() < 0 {
		return Int(math.MinInt64), 1
	}
	return Uint(math.MaxUint64), -1
}

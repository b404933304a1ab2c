package value

import (
	"cmp"
	"math"
	"strings"
)

// An Affinity is the kind that a column or a comparison prefers. The catalog stores the numbers.
type Affinity uint8

// The affinities. A computed value has none, and so yields to any other.
const (
	NoAffinity Affinity = iota
	AnyAffinity
	BlobAffinity
	TextAffinity
	NumericAffinity
	IntegerAffinity
	RealAffinity
)

// IsNumeric reports whether text that spells a number becomes one.
func (a Affinity) IsNumeric() bool { return a >= NumericAffinity }

const blobScale = 1

// Blob returns bytes that say so themselves, for a type of KindAny.
func Blob(s string) Value { return Value{kind: KindString, s: s, scale: blobScale} }

// IsBlob reports whether v is from Blob.
func (v Value) IsBlob() bool { return v.kind == KindString && v.scale == blobScale }

// LowerASCII changes the case of no other letters.
func LowerASCII(s string) string { return shiftLetters(s, 'A') }

// UpperASCII changes the case of no other letters.
func UpperASCII(s string) string { return shiftLetters(s, 'a') }

func shiftLetters(s string, first byte) string {
	var changed []byte
	for i := range len(s) {
		if s[i]-first < 26 {
			if changed == nil {
				changed = []byte(s)
			}
			changed[i] ^= 'a' ^ 'A'
		}
	}
	if changed == nil {
		return s
	}
	return string(changed)
}

func (c Collation) mixed() bool { return c.Rules() >= Mixed }

// significant returns the bytes by which a string is ordered.
func (c Collation) significant(v Value) string {
	switch {
	case c == Mixed || v.IsBlob():
		return v.s
	case c == MixedNoCase:
		return LowerASCII(v.s)
	case c.Structured():
		return c.meaning(v.s)
	}
	return strings.TrimRight(v.s, " ")
}

func (c Collation) compareMixed(a, b Value) int {
	switch {
	case a.kind == KindString && b.kind == KindString:
		return cmp.Or(cmp.Compare(a.scale, b.scale), strings.Compare(c.significant(a), c.significant(b)))
	case a.kind == KindString || b.kind == KindString:
		return cmp.Compare(a.kind, b.kind)
	case a.kind == KindInt:
		return -c.compareMixed(b, a)
	}
	// A float can stand for several integers, so a tie is decided among those.
	order := cmp.Compare(a.Float(), b.Float())
	if order != 0 || b.kind != KindInt {
		return order
	}
	if a.Float() >= 1<<63 {
		return 1
	}
	return cmp.Compare(int64(a.Float()), b.n)
}

// appendMixedKey writes a number as the integer below it and then, if it has a fraction, as a float.
func (c Collation) appendMixedKey(b []byte, v Value) []byte {
	switch {
	case v.IsBlob():
		return Binary.appendKey(append(b, tagBlob), v.s)
	case v.kind == KindString:
		return Binary.appendKey(append(b, tagOther), c.significant(v))
	case v.kind != KindFloat:
		return append(AppendKey(b, v, Binary), 0)
	}
	switch whole := math.Floor(v.Float()); {
	case whole < -1<<63:
		b = append(b, tagNegative)
	case whole >= 1<<63:
		b = append(b, tagPositive)
	case whole == v.Float():
		return c.appendMixedKey(b, Int(int64(whole)))
	default:
		b = AppendKey(b, Int(int64(whole)), Binary)
	}
	return AppendKey(b, v, Binary)
}

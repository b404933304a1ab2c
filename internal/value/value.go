// Package value holds SQL values and types, their order, and their two stored forms: keys, whose
// bytes sort as the values do, and rows, which decode without copying.
//
// It has no implicit conversions. Which kind meets which, and what a lossy conversion means, is
// for a dialect to say.
package value

import (
	"cmp"
	"math"
	"strings"
)

// Kind is how a value is represented. Rows store it, so the numbers are part of the data format.
type Kind uint8

// The kinds. Numbers come first and in the order in which they widen.
const (
	KindNull Kind = iota
	KindInt
	KindUint
	KindDecimal
	KindFloat
	KindString
	KindDate
	KindDateTime
	KindTime
	// KindAny is only ever a type's: each value has a kind of its own, and the collation is mixed.
	KindAny
)

// IsInteger reports whether k is a signed or an unsigned integer.
func (k Kind) IsInteger() bool { return k == KindInt || k == KindUint }

// IsNumber reports whether k is an integer, a decimal or a float.
func (k Kind) IsNumber() bool { return k >= KindInt && k <= KindFloat }

// IsTemporal reports whether k is a date, a time or both.
func (k Kind) IsTemporal() bool { return k >= KindDate && k <= KindTime }

// A Value is one immutable SQL value; the zero Value is NULL. Two values are == exactly when they
// are stored alike. With no more than four fields and 32 bytes, the compiler keeps it in registers.
type Value struct {
	s     string // a string, or the coefficient of a decimal too large for n
	n     int64
	kind  Kind
	scale uint8 // fraction digits of a decimal or a time; singlePrecision for a 4-byte float
}

const singlePrecision = 1

// Null is the SQL NULL.
var Null Value

// Int returns a signed integer.
func Int(n int64) Value { return Value{kind: KindInt, n: n} }

// Uint returns an unsigned integer.
func Uint(n uint64) Value { return Value{kind: KindUint, n: int64(n)} }

// Bool returns the integer 1 or 0.
func Bool(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

// Float returns a double-precision number.
func Float(f float64) Value { return Value{kind: KindFloat, n: int64(math.Float64bits(f))} }

// Float32 returns a single-precision number.
func Float32(f float32) Value {
	return Value{kind: KindFloat, n: int64(math.Float64bits(float64(f))), scale: singlePrecision}
}

// String returns text or bytes; the collation of its type tells which.
func String(s string) Value { return Value{kind: KindString, s: s} }

// Kind returns the representation.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.kind == KindNull }

// IsTrue reports whether v, a truth value, is neither false nor NULL.
func (v Value) IsTrue() bool { return v.n != 0 }

// Int returns the content of an integer.
func (v Value) Int() int64 { return v.n }

// Uint returns the content of an integer, as unsigned.
func (v Value) Uint() uint64 { return uint64(v.n) }

// Str returns the content of a string.
func (v Value) Str() string { return v.s }

// Scale returns the fraction digits of a decimal or a time.
func (v Value) Scale() int { return int(v.scale) }

// Float returns any number as the nearest float.
func (v Value) Float() float64 {
	switch v.kind {
	case KindFloat:
		return math.Float64frombits(uint64(v.n))
	case KindUint:
		return float64(uint64(v.n))
	case KindDecimal:
		return v.decimalFloat()
	}
	return float64(v.n)
}

// Sign returns -1, 0 or 1 for any number.
func (v Value) Sign() int {
	switch {
	case v.kind == KindFloat:
		return cmp.Compare(v.Float(), 0)
	case v.kind == KindUint:
		return cmp.Compare(uint64(v.n), 0)
	case v.s == "":
		return cmp.Compare(v.n, 0)
	case v.s[0] == '-':
		return -1
	}
	return 1
}

// Compare orders two numbers, two strings, two dates or two times. NULL comes first.
func Compare(a, b Value, c Collation) int {
	switch {
	case a.kind == KindInt && b.kind == KindInt:
		return cmp.Compare(a.n, b.n)
	case a.kind == KindNull || b.kind == KindNull:
		return cmp.Compare(a.kind, b.kind)
	case c.mixed():
		return c.compareMixed(a, b)
	case a.kind == KindString:
		return c.Compare(a.s, b.s)
	case a.kind.IsTemporal():
		return cmp.Compare(a.n, b.n)
	case a.kind == KindFloat || b.kind == KindFloat:
		return cmp.Compare(-b.Float(), -a.Float()) // so that NaN is the greatest
	}
	return compareDecimals(a.Decimal(), b.Decimal())
}

// Clone returns the value with no memory in common, for keeping beyond the buffer that it is from.
func (v Value) Clone() Value {
	v.s = strings.Clone(v.s)
	return v
}

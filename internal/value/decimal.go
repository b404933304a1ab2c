package value

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// A decimal is a coefficient and a scale: 19.99 is 1999 at scale 2. A coefficient that fits an
// int64 is always held as one, so ordinary amounts never allocate and equal forms are ==.

// The most digits, and fraction digits, of a decimal column.
const (
	MaxDigits = 65
	MaxScale  = 38
)

// Rounding says what happens to the digits that a smaller scale drops.
type Rounding uint8

// The ways to round.
const (
	HalfAway Rounding = iota
	TowardZero
	Floor
	Ceiling
)

var powersOfTen = func() (p [19]int64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 10 * p[i-1]
	}
	return p
}()

// Decimal returns coefficient / 10^scale.
func Decimal(coefficient int64, scale int) Value {
	return Value{kind: KindDecimal, n: coefficient, scale: uint8(scale)}
}

// NaN is the decimal that is not a number. It is greater than any other, and arithmetic passes it on.
var NaN = Value{kind: KindDecimal, s: "NaN"}

// IsNaN reports whether v is the decimal NaN.
func (v Value) IsNaN() bool { return v == NaN }

func bigDecimal(coefficient *big.Int, scale int) Value {
	if coefficient.IsInt64() {
		return Decimal(coefficient.Int64(), scale)
	}
	return Value{kind: KindDecimal, s: coefficient.String(), scale: uint8(scale)}
}

func bigPowerOfTen(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Bounds on what ParseDecimal keeps, far past any column's, so that work stays small.
const (
	maxParsedScale  = 100
	maxParsedDigits = 400
)

// ParseDecimal reads [sign] digits [. digits] [e [sign] digits]. Digits far past any column's
// scale are dropped, and a number larger than any float is not ok.
func ParseDecimal(s string) (v Value, ok bool) {
	exponent := 0
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		e, err := strconv.ParseInt(s[i+1:], 10, 32)
		if err != nil {
			return Null, false
		}
		s, exponent = s[:i], int(e)
	}
	sign := ""
	if s != "" && (s[0] == '-' || s[0] == '+') {
		sign, s = s[:1], s[1:]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	digits, scale := whole+fraction, len(fraction)-exponent
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return Null, false
	}
	digits = strings.TrimLeft(digits, "0")
	switch {
	case scale > maxParsedScale:
		digits, scale = digits[:max(0, len(digits)-scale+maxParsedScale)], maxParsedScale
	case digits == "":
		scale = max(scale, 0)
	}
	if len(digits)-scale > maxParsedDigits {
		return Null, false
	}
	if scale < 0 {
		digits, scale = digits+strings.Repeat("0", -scale), 0
	}
	if n, err := strconv.ParseInt(sign+"0"+digits, 10, 64); err == nil {
		return Decimal(n, scale), true
	}
	coefficient, ok := new(big.Int).SetString(sign+digits, 10)
	return bigDecimal(coefficient, scale), ok
}

// Decimal returns any finite number as a decimal; a float gives its shortest digits.
func (v Value) Decimal() Value {
	switch {
	case v.kind == KindDecimal:
		return v
	case v.kind == KindFloat:
		d, _ := ParseDecimal(strconv.FormatFloat(v.Float(), 'e', -1, 64))
		return d
	case v.kind == KindUint && v.n < 0:
		return Value{kind: KindDecimal, s: strconv.FormatUint(uint64(v.n), 10)}
	}
	return Decimal(v.n, 0)
}

// Integer returns a number with no fraction as an Int or, if too large for that, as a Uint.
func (v Value) Integer() (n Value, ok bool) {
	d := v.Decimal().Rescale(0, HalfAway)
	if d.s == "" {
		return Int(d.n), true
	}
	u, err := strconv.ParseUint(d.s, 10, 64)
	return Uint(u), err == nil
}

// coefficientAt returns the coefficient for a scale that is no less than v's.
func (v Value) coefficientAt(scale int) *big.Int {
	c := big.NewInt(v.n)
	if v.s != "" {
		c.SetString(v.s, 10)
	}
	if scale > v.Scale() {
		c.Mul(c, bigPowerOfTen(scale-v.Scale()))
	}
	return c
}

func (v Value) smallAt(scale int) (int64, bool) {
	if v.s != "" || scale-v.Scale() >= len(powersOfTen) {
		return 0, false
	}
	return MulInt(v.n, powersOfTen[scale-v.Scale()])
}

// digits returns the coefficient without its sign.
func (v Value) digits() string {
	if v.s == "" {
		return strconv.FormatUint(magnitude(v.n), 10)
	}
	return strings.TrimPrefix(v.s, "-")
}

// HasWholeDigits reports whether a decimal needs no more than n digits before its point.
func (v Value) HasWholeDigits(n int) bool {
	if n += v.Scale(); v.s == "" {
		return n >= len(powersOfTen) || magnitude(v.n) < uint64(powersOfTen[n])
	}
	return len(v.digits()) <= n || v.IsNaN()
}

func (v Value) appendDecimal(b []byte) []byte {
	if v.Sign() < 0 {
		b = append(b, '-')
	}
	digits := v.digits()
	if short := v.Scale() + 1 - len(digits); short > 0 {
		digits = strings.Repeat("0", short) + digits
	}
	point := len(digits) - v.Scale()
	if b = append(b, digits[:point]...); v.scale > 0 {
		b = append(append(b, '.'), digits[point:]...)
	}
	return b
}

func (v Value) decimalFloat() float64 {
	if v.s == "" && magnitude(v.n) < 1<<53 && v.Scale() < len(powersOfTen) {
		return float64(v.n) / float64(powersOfTen[v.scale]) // both exact, so rounded once
	}
	f, _ := strconv.ParseFloat(string(v.appendDecimal(nil)), 64)
	return f
}

// Rescale returns a decimal with the given fraction digits; a negative scale rounds to tens,
// hundreds and so on.
func (v Value) Rescale(scale int, r Rounding) Value {
	if scale == v.Scale() || v.IsNaN() {
		return v
	}
	if scale > v.Scale() {
		if n, ok := v.smallAt(scale); ok {
			return Decimal(n, scale)
		}
		return bigDecimal(v.coefficientAt(scale), scale)
	}
	c := divide(v.coefficientAt(0), bigPowerOfTen(v.Scale()-scale), r)
	if scale < 0 {
		return bigDecimal(c.Mul(c, bigPowerOfTen(-scale)), 0)
	}
	return bigDecimal(c, scale)
}

func divide(a, b *big.Int, r Rounding) *big.Int {
	sign := a.Sign() * b.Sign()
	quotient, rest := new(big.Int).QuoRem(a, b, new(big.Int))
	away := r == HalfAway && rest.Lsh(rest, 1).CmpAbs(b) >= 0 || r == Floor && sign < 0 || r == Ceiling && sign > 0
	if away && rest.Sign() != 0 {
		quotient.Add(quotient, big.NewInt(int64(sign)))
	}
	return quotient
}

func alignSmall(a, b Value) (x, y int64, scale int, ok bool) {
	scale = max(a.Scale(), b.Scale())
	x, okX := a.smallAt(scale)
	y, okY := b.smallAt(scale)
	return x, y, scale, okX && okY
}

func compareDecimals(a, b Value) int {
	x, y, scale, ok := alignSmall(a, b)
	if ok {
		return cmp.Compare(x, y)
	} else if a.IsNaN() || b.IsNaN() {
		return cmp.Compare(Bool(a.IsNaN()).n, Bool(b.IsNaN()).n)
	}
	return a.coefficientAt(scale).Cmp(b.coefficientAt(scale))
}

// AddDecimals returns a + b.
func AddDecimals(a, b Value) Value {
	if sum, fits := AddInt(a.n, b.n); fits && a.scale == b.scale && a.s == "" && b.s == "" {
		return Decimal(sum, a.Scale())
	}
	x, y, scale, ok := alignSmall(a, b)
	if sum, fits := AddInt(x, y); ok && fits {
		return Decimal(sum, scale)
	}
	if a.IsNaN() || b.IsNaN() {
		return NaN
	}
	sum := a.coefficientAt(scale)
	return bigDecimal(sum.Add(sum, b.coefficientAt(scale)), scale)
}

// SubDecimals returns a - b.
func SubDecimals(a, b Value) Value { return AddDecimals(a, NegateDecimal(b)) }

// NegateDecimal returns -v.
func NegateDecimal(v Value) Value { return MulDecimals(v, Decimal(-1, 0)) }

// MulDecimals returns a * b at the sum of their scales.
func MulDecimals(a, b Value) Value {
	scale := a.Scale() + b.Scale()
	if product, fits := MulInt(a.n, b.n); fits && a.s == "" && b.s == "" {
		return Decimal(product, scale)
	}
	if a.IsNaN() || b.IsNaN() {
		return NaN
	}
	product := a.coefficientAt(0)
	return bigDecimal(product.Mul(product, b.coefficientAt(0)), scale)
}

// DivDecimals returns a / b at the given scale. The divisor must not be zero.
func DivDecimals(a, b Value, scale int, r Rounding) Value {
	if a.IsNaN() || b.IsNaN() {
		return NaN
	}
	common := max(a.Scale(), b.Scale())
	return bigDecimal(divide(a.coefficientAt(common+scale), b.coefficientAt(common), r), scale)
}

// ModDecimals returns the remainder of a / b, with the sign of a. The divisor must not be zero.
func ModDecimals(a, b Value) Value {
	x, y, scale, ok := alignSmall(a, b)
	if ok {
		return Decimal(x%y, scale)
	}
	if a.IsNaN() || b.IsNaN() {
		return NaN
	}
	rest := a.coefficientAt(scale)
	return bigDecimal(rest.Rem(rest, b.coefficientAt(scale)), scale)
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// AddInt returns a + b and whether it fits.
func AddInt(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (sum > a) == (b > 0)
}

// SubInt returns a - b and whether it fits.
func SubInt(a, b int64) (int64, bool) {
	difference := a - b
	return difference, (difference < a) == (b > 0)
}

// MulInt returns a * b and whether it fits.
func MulInt(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(a), magnitude(b))
	return a * b, high == 0 && (low <= math.MaxInt64 || low == 1<<63 && (a < 0) != (b < 0))
}

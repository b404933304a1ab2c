// Package datum has SQLite's types and conversions. A value is NULL, an integer, a float, text or a
// blob, whatever its expression's type; a type only says which of those it prefers.
package datum

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/value"
)

// Collations names the collations, from value.Mixed on.
var Collations = []string{"BINARY", "NOCASE", "RTRIM"}

// Computed is the type of every expression but a column or a cast.
var Computed = Type(value.NoAffinity)

// Type returns the type that has an affinity.
func Type(a value.Affinity) value.Type {
	return value.Type{Kind: value.KindAny, Collation: value.Mixed, Affinity: a}
}

// ColumnType returns the type of a column that is declared so.
func ColumnType(declared string) value.Type {
	t := Type(AffinityOf(declared))
	if t.Name = value.UpperASCII(declared); t.Name == "" || t.Name == "ANY" {
		t.Affinity = value.AnyAffinity
	}
	return t
}

// AffinityOf goes by the first of these fragments that a type's name holds.
func AffinityOf(declared string) value.Affinity {
	name := value.UpperASCII(declared)
	has := func(fragment string) bool { return strings.Contains(name, fragment) }
	switch {
	case has("INT"):
		return value.IntegerAffinity
	case has("CHAR") || has("CLOB") || has("TEXT"):
		return value.TextAffinity
	case has("BLOB"):
		return value.BlobAffinity
	case has("REAL") || has("FLOA") || has("DOUB"): //nolint:misspell // a fragment of DOUBLE
		return value.RealAffinity
	}
	return value.NumericAffinity
}

// KindName is what typeof says.
func KindName(v value.Value) string {
	switch {
	case v.IsNull():
		return "null"
	case v.Kind() == value.KindInt:
		return "integer"
	case v.Kind() == value.KindFloat:
		return "real"
	case v.IsBlob():
		return "blob"
	}
	return "text"
}

// Float returns a number, or NULL for what is not one.
func Float(f float64) value.Value {
	if math.IsNaN(f) {
		return value.Null
	}
	return value.Float(f)
}

const spaces = " \t\n\v\f\r"

// leading returns the number that a text starts with, or zero, and whether that is all of the text.
func leading(s string) (_ value.Value, whole bool) {
	s = strings.Trim(s, spaces)
	at := 0
	skip := func(set string, most int) (n int) {
		for ; n < most && at < len(s) && strings.IndexByte(set, s[at]) >= 0; n++ {
			at++
		}
		return n
	}
	const digits = "0123456789"
	skip("+-", 1)
	count := skip(digits, len(s))
	if skip(".", 1) > 0 {
		count += skip(digits, len(s))
	}
	if count == 0 {
		return value.Int(0), false
	}
	end := at
	if skip("eE", 1) > 0 {
		if skip("+-", 1); skip(digits, len(s)) > 0 {
			end = at
		}
	}
	if n, err := strconv.ParseInt(s[:end], 10, 64); err == nil {
		return value.Int(n), end == len(s)
	}
	f, _ := strconv.ParseFloat(s[:end], 64) // one that is out of range is infinite
	return value.Float(f), end == len(s)
}

// Number returns what arithmetic makes of a value.
func Number(v value.Value) value.Value {
	if v.Kind() == value.KindString {
		v, _ = leading(v.Str())
	}
	return v
}

// Real returns a value as a float.
func Real(v value.Value) float64 { return Number(v).Float() }

// Integer returns a value without its fraction, or the nearest integer if it is out of range.
func Integer(v value.Value) int64 {
	if v.Kind() == value.KindString {
		digits, _, _ := strings.Cut(strings.ReplaceAll(v.Str(), "E", "e"), "e")
		v, _ = leading(digits)
	}
	switch {
	case v.Kind() != value.KindFloat:
		return v.Int()
	case v.Float() >= 1<<63:
		return math.MaxInt64
	case v.Float() <= -1<<63:
		return math.MinInt64
	}
	return int64(v.Float())
}

// Text returns a value as text, which for NULL is empty.
func Text(v value.Value) string {
	switch {
	case v.Kind() == value.KindInt:
		return strconv.FormatInt(v.Int(), 10)
	case v.Kind() != value.KindFloat:
		return v.Str()
	case math.IsInf(v.Float(), 0):
		return strings.TrimPrefix(strconv.FormatFloat(v.Float(), 'g', -1, 64), "+")
	}
	format := byte('f')
	if size := math.Abs(v.Float()); size != 0 && (size < 1e-4 || size >= 1e17) {
		format = 'e'
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(v.Float()+0, format, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scientific {
		return digits + "e" + exponent
	}
	return digits
}

// Quote writes a value as a literal.
func Quote(v value.Value) string {
	switch {
	case v.IsNull():
		return "NULL"
	case v.IsBlob():
		return "X'" + strings.ToUpper(hex.EncodeToString([]byte(v.Str()))) + "'"
	case v.Kind() == value.KindString:
		return "'" + strings.ReplaceAll(v.Str(), "'", "''") + "'"
	}
	return Text(v)
}

// Spelled returns the number that a text spells in full, or else the value itself.
func Spelled(v value.Value) value.Value {
	if v.Kind() == value.KindString && !v.IsBlob() {
		if n, whole := leading(v.Str()); whole {
			return n
		}
	}
	return v
}

func narrowed(v value.Value) value.Value {
	if v.Kind() == value.KindFloat && v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) < 1<<63 {
		return value.Int(int64(v.Float()))
	}
	return v
}

// Prefer converts a value as far as an affinity can without loss.
func Prefer(v value.Value, a value.Affinity) value.Value {
	switch {
	case a == value.TextAffinity && v.Kind().IsNumber():
		return value.String(Text(v))
	case !a.IsNumeric():
		return v
	}
	if v = Spelled(v); a == value.RealAffinity && v.Kind().IsNumber() {
		return value.Float(v.Float())
	}
	return narrowed(v)
}

// Cast converts a value that is not NULL, with whatever loss.
func Cast(v value.Value, a value.Affinity) value.Value {
	switch {
	case a == value.IntegerAffinity:
		return value.Int(Integer(v))
	case a == value.RealAffinity:
		return value.Float(Real(v))
	case a == value.TextAffinity:
		return value.String(Text(v))
	case a == value.BlobAffinity:
		return value.Blob(Text(v))
	case v.Kind() == value.KindString:
		return narrowed(Number(v))
	}
	return v
}

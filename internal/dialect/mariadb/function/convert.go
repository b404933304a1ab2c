package function

import (
	"math"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

const blanks = " \t\n\v\f\r"

// leadingNumber returns the number with which a string starts, or "", and whether that is all of it.
func leadingNumber(s string) (number string, whole bool) {
	s = strings.Trim(s, blanks)
	skipDigits := func(at int) int { return len(s) - len(strings.TrimLeft(s[at:], "0123456789")) }
	skipSign := func(at int) int {
		if at < len(s) && (s[at] == '-' || s[at] == '+') {
			return at + 1
		}
		return at
	}
	start := skipSign(0)
	end := skipDigits(start)
	if end < len(s) && s[end] == '.' {
		end, start = skipDigits(end+1), start+1
	}
	if end == start {
		return "", false
	}
	if end < len(s) && s[end]|0x20 == 'e' {
		if digits := skipSign(end + 1); skipDigits(digits) > digits {
			end = skipDigits(digits)
		}
	}
	return s[:end], end == len(s)
}

var largestDecimal, _ = value.ParseDecimal(strings.Repeat("9", value.MaxDigits))

// parseNumber reads what leadingNumber returned as a float or a decimal, clamped to what those hold.
func parseNumber(number string, kind value.Kind) value.Value {
	if kind == value.KindFloat {
		f, _ := strconv.ParseFloat(number, 64)
		return value.Float(max(min(f, math.MaxFloat64), -math.MaxFloat64))
	}
	switch d, ok := value.ParseDecimal(number); {
	case ok:
		return d
	case number == "" || strings.Contains(strings.ToLower(number), "e-"):
		return value.Decimal(0, 0)
	case number[0] == '-':
		return value.NegateDecimal(largestDecimal)
	}
	return largestDecimal
}

// temporalNumber returns a date or a time as its digits, such as 20240229.
func temporalNumber(v value.Value) value.Value {
	text := v.String()
	number, _ := value.ParseDecimal(text[:1] + strings.NewReplacer("-", "", ":", "", " ", "").Replace(text[1:]))
	return number
}

func bitsNumber(s string) value.Value {
	var n uint64
	for i := range len(s) {
		n = n<<8 | uint64(s[i])
	}
	return value.Uint(n)
}

var kindNames = map[value.Kind]string{
	value.KindInt: "INTEGER", value.KindUint: "INTEGER", value.KindDecimal: "DECIMAL", value.KindFloat: "DOUBLE",
	value.KindDate: "date", value.KindDateTime: "datetime", value.KindTime: "time",
}

// toNumber gives any value as a number of some kind, warning if a string holds anything else.
func (l *Library) toNumber(v value.Value, want value.Kind) (value.Value, error) {
	switch {
	case v.Kind().IsTemporal():
		return temporalNumber(v), nil
	case v.Kind() != value.KindString:
		return v, nil
	}
	number, whole := leadingNumber(v.Str())
	if i := strings.IndexAny(number, ".eE"); i >= 0 && want.IsInteger() {
		number, whole = strings.TrimRight(number[:i], "+-"), false
	}
	if !whole {
		return parseNumber(number, want), l.state.Warn(failure.Truncated.New(kindNames[want], v.Str()))
	}
	return parseNumber(number, want), nil
}

// roundToInteger rounds a decimal half away from zero and a float half to even.
func roundToInteger(v value.Value) (n value.Value, fits bool) {
	if v.Kind().IsInteger() {
		return v, true
	}
	if v.Kind() == value.KindFloat {
		v = value.Float(math.RoundToEven(v.Float()))
	}
	if n, fits = v.Integer(); fits {
		return n, true
	}
	if v.Sign() < 0 {
		return value.Int(math.MinInt64), false
	}
	return value.Uint(math.MaxUint64), false
}

// coerce is the implicit conversion of a value that is not NULL.
func (l *Library) coerce(v value.Value, to value.Type) (_ value.Value, err error) {
	switch {
	case to.Kind == value.KindString:
		return value.String(v.String()), nil
	case to.Kind.IsTemporal():
		if converted, ok := l.toTemporal(v, to); ok {
			return converted, nil
		}
		if converted, ok := l.toTemporal(leadingTemporal(v, to.Kind), to); ok {
			return converted, l.state.Warn(failure.Truncated.New(kindNames[to.Kind], v.String()))
		}
		return value.Null, l.state.Warn(failure.NotATime.New(kindNames[to.Kind], v.String()))
	}
	switch v, err = l.toNumber(v, to.Kind); {
	case to.Kind == value.KindFloat:
		v = value.Float(v.Float())
	case to.Kind != value.KindDecimal:
		v, _ = roundToInteger(v)
	case to.Scale == value.AnyScale:
		v = v.Decimal()
	default:
		v = v.Decimal().Rescale(to.Scale, value.HalfAway)
	}
	return v, err
}

// Convert implements expr.Language. Signed and unsigned integers are left as they are.
func (l *Library) Convert(e expr.Expr, to value.Type) expr.Expr {
	from := e.Type
	sameKind := from.Kind == to.Kind || from.Kind.IsInteger() && to.Kind.IsInteger()
	switch {
	case from.Kind == value.KindNull:
	case to.Collation == value.ByUUID && from.Collation != value.ByUUID:
		return l.toUUID(recoded(e, to), to)
	case from.Members != "" && to.Kind.IsNumber():
		return l.Convert(expr.Map(e, value.TypeUint, exact(from.Ordinal)), to)
	case from.Styled() && to.Kind == value.KindString:
		if from.Name == value.NameBit {
			to = bytesType
		}
		shown := expr.Map(e, to, exact(from.Shown))
		shown.Rank = expr.RankLiteral
		return shown
	case isExtracted(from) && to.Kind.IsNumber():
		return l.Convert(expr.Map(e, Text, exact(extractedNumber)), to)
	case to.IsBinary():
		e = recoded(e, to)
	case from.Collation == value.ByUUID && to.Collation != value.ByUUID:
		e.Type.Collation, e.Rank = Text.Collation, expr.RankLiteral
	}
	if from.Kind == value.KindNull || sameKind && (from.Scale == to.Scale || to.Scale == value.AnyScale) {
		return e
	}
	if e.Bits && to.Kind.IsNumber() {
		return l.Convert(expr.Constant(bitsNumber(e.Literal.Str()), value.TypeUint), to)
	}
	converted := expr.Map(e, to, func(v value.Value) (value.Value, error) { return l.coerce(v, to) })
	converted.Rank, converted.NotNull = expr.RankLiteral, e.NotNull && !to.Kind.IsTemporal()
	return converted
}

func (l *Library) toUUID(e expr.Expr, to value.Type) expr.Expr {
	return expr.Map(e, to, func(v value.Value) (value.Value, error) {
		if id, ok := parseUUID(v.String()); ok {
			return id, nil
		}
		return value.Null, l.state.Warn(failure.NotATime.New("uuid", v.String()))
	})
}

// Comparand implements expr.Language. Beside a date or a time, anything counts as one: a day that
// its month lacks sorts after the last, and nonsense is zero.
func (l *Library) Comparand(e expr.Expr, to value.Type) expr.Expr {
	if isExtracted(e.Type) && to.Kind == value.KindString {
		e = expr.Map(e, to, exact(unquoted))
	}
	if from := e.Type.Kind; !to.Kind.IsTemporal() || from.IsTemporal() || from == value.KindNull {
		return l.Convert(e, to)
	}
	return expr.Map(e, to, func(v value.Value) (value.Value, error) {
		if converted, ok := l.toTemporal(v, to); ok {
			return converted, nil
		}
		l.state.Record(expr.Caution, failure.Truncated.New(kindNames[to.Kind], v.String()))
		v = leadingTemporal(v, to.Kind)
		if converted, ok := l.toTemporal(v, to); ok {
			return converted, nil
		}
		if c, _, ok := parseCivil(v.String()); ok && to.Kind != value.KindTime && c.Day <= 31 && withoutDay(c).Valid() {
			return value.DateTime(c, to.Scale), nil
		}
		return to.Zero(), nil
	})
}

// Cast implements expr.Language.
func (l *Library) Cast(e expr.Expr, to value.Type) expr.Expr {
	if to.Name == value.NameUnknown { // CHAR with no character set
		to.Name, to.Collation = "", l.Collation()
	}
	e = recoded(e, to)
	unsigned := e.Type.Kind == value.KindUint
	if to.Kind == value.KindDecimal && e.Unrounded != nil {
		e.Eval, e.Type.Scale = e.Unrounded, value.AnyScale
	}
	result := expr.Map(l.Convert(e, to), to, func(v value.Value) (value.Value, error) {
		switch to.Kind {
		case value.KindInt:
			if v.Kind() == value.KindUint && !unsigned && e.Type.Kind.IsNumber() {
				return value.Int(math.MaxInt64), nil
			}
			return value.Int(v.Int()), nil
		case value.KindUint:
			return value.Uint(v.Uint()), nil
		case value.KindDecimal:
			if clamped, fits := fitDecimal(v, to); !fits {
				return clamped, l.state.Warn(failure.OutOfRange.New("", l.state.Row))
			}
		case value.KindFloat:
			if to.Size == 4 {
				return value.Float32(float32(max(min(v.Float(), math.MaxFloat32), -math.MaxFloat32))), nil
			}
		case value.KindString:
			return l.castString(v.Str(), to)
		}
		return v, nil
	})
	if result.Rank = expr.RankColumn; to.Length < 0 {
		result.Type.Length, result.Type.Fixed = max(e.Type.Length, textLength), false
	}
	return result
}

func (l *Library) castString(s string, to value.Type) (value.Value, error) {
	if !to.IsBinary() {
		s, _ = confined(s, to.Collation)
	}
	if to.Length < 0 {
		return value.String(s), nil
	}
	if cut := to.Collation.Prefix(s, to.Length); len(cut) < len(s) {
		return value.String(cut), l.state.Warn(failure.Truncated.New("CHAR("+strconv.Itoa(to.Length)+")", s))
	}
	if to.Fixed {
		return l.bounded("cast_as_binary", to.Length, func() string { return s + strings.Repeat("\x00", to.Length-len(s)) })
	}
	return value.String(s), nil
}

// fitDecimal rounds a number to a decimal type, or returns the nearest value that the type holds.
func fitDecimal(v value.Value, t value.Type) (_ value.Value, fits bool) {
	if v = v.Decimal().Rescale(t.Scale, value.HalfAway); v.HasWholeDigits(t.Length - t.Scale) {
		return v, true
	}
	largest, _ := value.ParseDecimal(strings.Repeat("9", t.Length-t.Scale) + "." + strings.Repeat("9", t.Scale))
	if v.Sign() < 0 {
		return value.NegateDecimal(largest), false
	}
	return largest, false
}

// numeric returns an operand of arithmetic as a number.
func (l *Library) numeric(e expr.Expr) expr.Expr {
	switch kind := e.Type.Kind; {
	case kind.IsNumber():
		if e.Type.Width, e.Type.ZeroFill, e.Type.Unsigned, e.Type.Name = 0, false, false, ""; kind == value.KindFloat {
			e.Type.Scale = 0
		}
		return e
	case e.Bits:
		return l.Convert(e, value.TypeUint)
	case kind.IsTemporal() && e.Type.Scale == 0:
		return l.Convert(e, value.TypeInt)
	case kind.IsTemporal():
		return l.Convert(e, decimalType(e.Type.Scale))
	}
	e = l.Convert(e, value.TypeFloat)
	e.Type = value.TypeFloat
	return e
}

// Condition implements expr.Language.
func (l *Library) Condition(e expr.Expr) expr.Expr {
	if e.Type.Kind.IsInteger() {
		return e
	}
	return expr.Map(l.numeric(e), value.TypeBool, exact(func(v value.Value) value.Value { return value.Bool(v.Sign() != 0) }))
}

package datum

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

// ErrNumericOverflow is a numeric with too many digits to be held.
var ErrNumericOverflow error = failure.New("22003", "value overflows numeric format")

// IntFits reports whether an integer of so many bytes can hold n.
func IntFits(n int64, size int) bool {
	unused := uint(64-8*size) & 63
	return n<<unused>>unused == n
}

// OutOfRange is the error of an integer that its type cannot hold.
func OutOfRange(t value.Type) error { return failure.New("22003", "%s out of range", Name(t)) }

// Float returns f in a type's precision.
func Float(f float64, t value.Type) value.Value {
	if math.IsNaN(f) {
		f = math.NaN() // one pattern of bits, for keys
	}
	if t.Size == 4 {
		return value.Float32(float32(f))
	}
	return value.Float(f)
}

// Fit makes a value of a type's kind, or any number for a numeric type, obey the type's size and
// modifiers. Only an explicit cast may cut a string.
func Fit(v value.Value, t value.Type, explicit bool) (value.Value, error) {
	switch t.Kind {
	case value.KindInt:
		return fitInt(v, t)
	case value.KindDecimal:
		return fitNumeric(v, t)
	case value.KindFloat:
		fitted := Float(v.Float(), t)
		return fitted, CheckFloat(fitted.Float(), math.IsInf(v.Float(), 0), v.Float() == 0)
	case value.KindString:
		if IsArray(t) {
			return fitArray(v, t, explicit)
		}
		s := v.Str()
		if t.Length > 0 && len(s) > t.Length {
			if s = t.Collation.Prefix(s, t.Length); !explicit && strings.TrimRight(v.Str()[len(s):], " ") != "" {
				return value.Null, failure.New("22001", "value too long for type %s", FullName(t))
			}
		}
		if t.Fixed {
			s = strings.TrimRight(s, " ")
		}
		return value.String(s), nil
	case value.KindDateTime, value.KindTime:
		if t.Name == Interval.Name {
			return fitInterval(v, t)
		} else if t.Scale < value.MaxTimeScale && Infinite(v) == 0 {
			unit := time.Duration(math.Pow10(9 - t.Scale))
			if t.Kind == value.KindTime {
				return value.Time(v.Duration().Round(unit), value.MaxTimeScale), nil
			}
			return Moment(v.Civil().In(time.UTC).Round(unit))
		}
	}
	return v, nil
}

// CheckFloat refuses a result that is infinite or zero, unless its operands explain that.
func CheckFloat(f float64, mayBeInfinite, mayBeZero bool) error {
	switch {
	case math.IsInf(f, 0) && !mayBeInfinite:
		return failure.New("22003", "value out of range: overflow")
	case f == 0 && !mayBeZero:
		return failure.New("22003", "value out of range: underflow")
	}
	return nil
}

func fitInt(v value.Value, t value.Type) (value.Value, error) {
	fits := true
	switch v.Kind() {
	case value.KindInt:
	case value.KindFloat:
		f := math.RoundToEven(v.Float())
		v, fits = value.Int(int64(f)), f >= math.MinInt64 && f < -math.MinInt64
	default:
		if v.IsNaN() {
			return value.Null, failure.New("0A000", "cannot convert NaN to %s", Name(t))
		}
		v, _ = v.Integer()
		fits = v.Kind() == value.KindInt
	}
	if !fits || !IntFits(v.Int(), t.Size) {
		return value.Null, OutOfRange(t)
	}
	return v, nil
}

func fitNumeric(v value.Value, t value.Type) (_ value.Value, err error) {
	if v.Kind() == value.KindFloat {
		digits := 15
		if v.Scale() != 0 { // single precision
			digits = 6
		}
		if v, err = parseNumeric(fmt.Sprintf("%.*g", digits, v.Float())); err != nil {
			return v, err
		}
	}
	if v = v.Decimal(); t.Length == 0 {
		return v, nil
	}
	whole := t.Length - t.Scale
	if v = v.Rescale(t.Scale, value.HalfAway); v.HasWholeDigits(whole) {
		return v, nil
	}
	report, bound := failure.New("22003", "numeric field overflow"), fmt.Sprint("10^", whole)
	if whole == 0 {
		bound = "1"
	}
	report.Detail = fmt.Sprintf("A field with precision %d, scale %d must round to an absolute value less than %s.", t.Length, t.Scale, bound)
	return value.Null, report
}

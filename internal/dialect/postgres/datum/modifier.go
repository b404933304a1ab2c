package datum

import (
	"fmt"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// An interval's Length is the set of its fields, in the grammar's bits, or 0 for all.
const allFields = 0x7FFF

var intervalFields = []struct {
	bit  uint
	name string
}{{2, "year"}, {1, "month"}, {3, "day"}, {10, "hour"}, {11, "minute"}, {12, "second"}}

// fieldRange returns the first and the last field that an interval type keeps.
func fieldRange(t value.Type) (first, last string) {
	for _, f := range intervalFields {
		if t.Length>>f.bit&1 != 0 {
			if last = f.name; first == "" {
				first = last
			}
		}
	}
	return first, last
}

// Modifier packs a type's length, precision, scale and fields as the catalog does, or is -1.
func Modifier(t value.Type) int {
	const header = 4
	switch {
	case IsArray(t):
		return Modifier(Element(t))
	case t.Name == Interval.Name && t.Scale == value.MaxTimeScale && t.Length > 0:
		return t.Length<<16 | 0xFFFF
	case t.Name == Interval.Name && t.Scale < value.MaxTimeScale:
		return ((t.Length+allFields-1)%allFields+1)<<16 | t.Scale
	case t.Kind.IsTemporal() && t != Date && t.Scale < value.MaxTimeScale:
		return t.Scale
	case t.Length <= 0:
		return -1
	case t.Kind == value.KindDecimal:
		return (t.Length<<16 | t.Scale) + header
	}
	return t.Length + header
}

// FullName is Name with the type's modifiers.
func FullName(t value.Type) string {
	name := Name(t)
	switch {
	case Modifier(t) < 0:
		return name
	case IsArray(t):
		return FullName(Element(t)) + "[]"
	case t.Kind == value.KindDecimal:
		return fmt.Sprintf("%s(%d,%d)", name, t.Length, t.Scale)
	case t.Kind == value.KindString:
		return fmt.Sprintf("%s(%d)", name, t.Length)
	case t.Name != Interval.Name:
		return strings.Replace(name, " ", fmt.Sprintf("(%d) ", t.Scale), 1)
	}
	if first, last := fieldRange(t); first != last {
		name += " " + first + " to " + last
	} else if first != "" {
		name += " " + first
	}
	if t.Scale < value.MaxTimeScale {
		name += fmt.Sprintf("(%d)", t.Scale)
	}
	return name
}

// The limits of modifiers.
const (
	maxLength = 10 << 20
	// MaxPrecision and MaxScale are the most whole and fraction digits that a numeric keeps.
	MaxPrecision = 1000
	MaxScale     = 100
)

func modified(e Entry, modifiers []int) (value.Type, error) {
	t := e.Type
	if len(modifiers) == 0 {
		return t, nil
	}
	switch n := modifiers[0]; {
	case t == Numeric && len(modifiers) <= 2:
		if t.Length, t.Scale = n, 0; len(modifiers) == 2 {
			t.Scale = modifiers[1]
		}
		if n < 1 || n > MaxPrecision {
			return t, failure.New("22023", "NUMERIC precision %d must be between 1 and %d", n, MaxPrecision)
		} else if t.Scale < 0 || t.Scale > min(n, MaxScale) {
			return t, sqlerr.NotSupported.New("the type " + FullName(t))
		}
	case t == Interval:
		if t.Length = n % allFields; len(modifiers) > 1 {
			t.Scale = min(max(modifiers[1], 0), value.MaxTimeScale)
		}
	case len(modifiers) > 1 || n < 0:
		return t, failure.New("22023", "invalid type modifier")
	case t == Varchar || t == Bpchar:
		if t.Length, t.Name = n, ""; n < 1 {
			return t, failure.New("22023", "length for type %s must be at least 1", strings.TrimPrefix(e.Name, "bp"))
		} else if n > maxLength {
			return t, failure.New("22023", "length for type %s cannot exceed %d", strings.TrimPrefix(e.Name, "bp"), maxLength)
		}
	case t == Timestamp || t == Timestamptz || t == Time:
		t.Scale = min(n, value.MaxTimeScale)
	case t == Timetz:
		if n < value.MaxTimeScale {
			return t, sqlerr.NotSupported.New("a time with time zone with a precision")
		}
	default:
		return t, failure.New("42601", `type modifier is not allowed for type "%s"`, e.Name)
	}
	return t, nil
}

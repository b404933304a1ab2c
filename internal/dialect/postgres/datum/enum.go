package datum

import (
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/value"
)

// An Enum is the definition that an enum type, or an array of one, carries.
type Enum struct{ value.Enum }

// EnumOf returns the definition of a type that has one.
func EnumOf(t value.Type) Enum { return Enum{t.Enum()} }

// IsEnum reports whether t is an enum type.
func IsEnum(t value.Type) bool { return t.Name == value.NameRanked }

// arrayOIDs is added to the OID of an enum type for that of its array.
const arrayOIDs = 1 << 30

func (e Enum) entry(t value.Type) Entry {
	if IsArray(t) {
		return Entry{t, e.Number() + arrayOIDs, 0, "_" + e.Name(), e.Name() + "[]"}
	}
	return Entry{t, e.Number(), e.Number() + arrayOIDs, e.Name(), e.Name()}
}

func (e Enum) parse(label string) (value.Value, error) {
	v, ok := e.Value(label)
	if !ok {
		return v, failure.New("22P02", `invalid input value for enum %s: "%s"`, e.Name(), label)
	}
	return v, nil
}

// UnknownType is the error for a name that no type has.
func UnknownType(name string) error { return failure.New("42704", `type "%s" does not exist`, name) }

const unresolved = "unresolved"

// Unresolved returns a type that is only a name, for Resolve to look up.
func Unresolved(name string) value.Type {
	return value.Type{Kind: value.KindString, Collation: value.Exact, Name: unresolved, Definition: name}
}

// Resolve returns the enum type, or the array of it, that an Unresolved one names. Others stay as they are.
func Resolve(t value.Type, d *catalog.Database, path []string) (value.Type, error) {
	if !strings.HasPrefix(t.Name, unresolved) {
		return t, nil
	}
	i := d.FindEnum(t.Definition, path)
	if i < 0 {
		return Text, UnknownType(t.Definition)
	} else if IsArray(t) {
		return ArrayOf(d.Enums[i].Type())
	}
	return d.Enums[i].Type(), nil
}

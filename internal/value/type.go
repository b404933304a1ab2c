package value

import "math"

// A Type describes a column or an expression. The catalog stores it as JSON.
type Type struct {
	Kind      Kind      `json:"kind"`
	Size      int       `json:"size,omitempty"`   // bytes of an integer or a float
	Length    int       `json:"length,omitempty"` // characters of a string, digits of a decimal
	Scale     int       `json:"scale,omitempty"`  // fraction digits of a decimal or a time
	Collation Collation `json:"collation,omitempty"`
	Fixed     bool      `json:"fixed,omitempty"` // CHAR or BINARY
	Large     bool      `json:"large,omitempty"` // TEXT or BLOB; Length counts bytes
	Zoned     bool      `json:"zoned,omitempty"` // stored in UTC, shown in the session's zone
	// Width is a number's declared width: characters shown, or the bits of a BIT. Zero is the usual one.
	Width    int     `json:"width,omitempty"`
	ZeroFill bool    `json:"zerofill,omitempty"`
	Unsigned bool    `json:"unsigned,omitempty"` // of a decimal or a float
	Members  Members `json:"members,omitempty"`
	// Affinity is what a type of KindAny makes of the values that meet it.
	Affinity Affinity `json:"affinity,omitempty"`
	// Name tells apart the types that are held alike, such as a boolean and an integer.
	Name string `json:"name,omitempty"`
	// Definition is the name and the content of a type that a user has created.
	Definition string `json:"definition,omitempty"`
}

// The names of types that more than one package knows.
const (
	NameBoolean = "boolean"
	// NameInstant is a datetime that is in UTC wherever it is held.
	NameInstant = "timestamptz"
	// NameUnknown is a string literal or a parameter that takes the type of its context.
	NameUnknown = "unknown"
)

// AnyScale is the Scale of a decimal type whose values each keep their own.
const AnyScale = -1

// The types of computed numbers and dates.
var (
	TypeBool     = Type{Kind: KindInt, Size: 4, Name: NameBoolean}
	TypeInt      = Type{Kind: KindInt, Size: 8}
	TypeUint     = Type{Kind: KindUint, Size: 8}
	TypeFloat    = Type{Kind: KindFloat, Size: 8}
	TypeDate     = Type{Kind: KindDate}
	TypeDateTime = Type{Kind: KindDateTime}
)

// IsBinary reports whether t is a string of bytes rather than of characters.
func (t Type) IsBinary() bool { return t.Kind == KindString && t.Collation == Binary }

// IntRange returns the least and the greatest value of an integer type.
func (t Type) IntRange() (least, greatest Value) {
	unused := 64 - 8*t.Size
	if t.Kind == KindUint {
		return Uint(0), Uint(math.MaxUint64 >> unused)
	}
	return Int(math.MinInt64 >> unused), Int(math.MaxInt64 >> unused)
}

// Zero returns the value of t that stands in where there is no other: 0, empty, or the zero date.
func (t Type) Zero() Value {
	switch {
	case t.IsBinary() && t.Fixed:
		return String(string(make([]byte, t.Length)))
	case t.Kind == KindFloat && t.Size == 4:
		return Float32(0)
	case t.Kind == KindFloat:
		return Float(0)
	case t.Name == NameEnum && t.Members != "":
		return String(t.Members.Labels()[0])
	case t.Collation == ByUUID:
		return String(zeroUUID)
	}
	return Value{kind: t.Kind, scale: uint8(t.Scale)}
}

// Package datum holds PostgreSQL's types: their names, their OIDs and the text of their values.
//
// A character(n) is held without its padding, which only its text shows, so that it compares and
// converts as any other string. A uuid and an array are held as their text, and a regclass as its
// table's name.
package datum

import (
	"strconv"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func namedString(name string) value.Type {
	return value.Type{Kind: value.KindString, Collation: value.Exact, Name: name}
}

// The types, without modifiers.
var (
	Bool        = value.TypeBool
	Int2        = value.Type{Kind: value.KindInt, Size: 2}
	Int4        = value.Type{Kind: value.KindInt, Size: 4}
	Int8        = value.TypeInt
	Oid         = value.Type{Kind: value.KindInt, Size: 8, Name: "oid"}
	Numeric     = value.Type{Kind: value.KindDecimal, Scale: value.AnyScale}
	Float4      = value.Type{Kind: value.KindFloat, Size: 4}
	Float8      = value.TypeFloat
	Text        = namedString("")
	Varchar     = namedString("varchar")
	Bpchar      = value.Type{Kind: value.KindString, Collation: value.Exact, Fixed: true}
	Char        = namedString("char")
	Identifier  = namedString("name")
	Bytea       = value.Type{Kind: value.KindString, Collation: value.Binary}
	UUID        = namedString("uuid")
	Regclass    = namedString("regclass")
	Regtype     = namedString("regtype")
	Unknown     = namedString(value.NameUnknown)
	Void        = namedString("void")
	Date        = value.TypeDate
	Time        = value.Type{Kind: value.KindTime, Scale: value.MaxTimeScale}
	Interval    = value.Type{Kind: value.KindTime, Scale: value.MaxTimeScale, Name: "interval"}
	Timestamp   = value.Type{Kind: value.KindDateTime, Scale: value.MaxTimeScale}
	Timestamptz = value.Type{Kind: value.KindDateTime, Scale: value.MaxTimeScale, Name: value.NameInstant}
	Int4Array   = namedString("integer[]")
	Int8Array   = namedString("bigint[]")
	TextArray   = namedString("text[]")
)

// An Entry is a type with its OID, its name in the catalog and its name in messages.
type Entry struct {
	Type        value.Type
	OID         uint32
	Name, Shown string
}

// Types lists all the types, the commonest first.
var Types = []Entry{
	{Int4, 23, "int4", "integer"},
	{Int8, 20, "int8", "bigint"},
	{Text, 25, "text", "text"},
	{Bool, 16, "bool", "boolean"},
	{Numeric, 1700, "numeric", "numeric"},
	{Varchar, 1043, "varchar", "character varying"},
	{Bpchar, 1042, "bpchar", "character"},
	{Int2, 21, "int2", "smallint"},
	{Float8, 701, "float8", "double precision"},
	{Float4, 700, "float4", "real"},
	{Timestamptz, 1184, "timestamptz", "timestamp with time zone"},
	{Timestamp, 1114, "timestamp", "timestamp without time zone"},
	{Date, 1082, "date", "date"},
	{Time, 1083, "time", "time without time zone"},
	{Interval, 1186, "interval", "interval"},
	{Bytea, 17, "bytea", "bytea"},
	{UUID, 2950, "uuid", "uuid"},
	{Unknown, 705, "unknown", "unknown"},
	{Void, 2278, "void", "void"},
	{Oid, 26, "oid", "oid"},
	{Char, 18, "char", `"char"`},
	{Identifier, 19, "name", "name"},
	{Regclass, 2205, "regclass", "regclass"},
	{Regtype, 2206, "regtype", "regtype"},
	{Int4Array, 1007, "_int4", "integer[]"},
	{Int8Array, 1016, "_int8", "bigint[]"},
	{TextArray, 1009, "_text", "text[]"},
}

// Base returns a type without its modifiers. That of a bare NULL is Unknown.
func Base(t value.Type) value.Type {
	switch t.Kind {
	case value.KindNull:
		return Unknown
	case value.KindUint:
		return Int8
	case value.KindDecimal:
		return Numeric
	case value.KindTime, value.KindDateTime:
		t.Scale = value.MaxTimeScale
	case value.KindString:
		if t.Length > 0 && !t.Fixed {
			return Varchar
		}
		t.Length = 0
	}
	return t
}

func entryOf(t value.Type) Entry {
	t = Base(t)
	for i := range Types {
		if Types[i].Type == t {
			return Types[i]
		}
	}
	return entryOf(Text)
}

// OID returns the number by which clients know a type.
func OID(t value.Type) uint32 { return entryOf(t).OID }

// ByOID is the inverse of OID.
func ByOID(oid uint32) (value.Type, bool) {
	for i := range Types {
		if Types[i].OID == oid {
			return Types[i].Type, true
		}
	}
	return value.Type{}, false
}

// Name returns what messages call a type, without its modifiers.
func Name(t value.Type) string { return entryOf(t).Shown }

// FullName is Name with a string's length or a numeric's precision and scale.
func FullName(t value.Type) string {
	switch {
	case t.Length <= 0:
		return Name(t)
	case t.Kind == value.KindDecimal:
		return Name(t) + "(" + strconv.Itoa(t.Length) + "," + strconv.Itoa(t.Scale) + ")"
	}
	return Name(t) + "(" + strconv.Itoa(t.Length) + ")"
}

// missing lists PostgreSQL's types that Isola lacks.
const missing = " json jsonb jsonpath xml money inet cidr macaddr macaddr8 bit varbit timetz point line lseg box path polygon circle" +
	" tsvector tsquery int4range int8range numrange daterange tsrange tstzrange tid xid xid8 cid pg_lsn record regproc regnamespace regrole "

// Named returns the type of a name in the catalog. An array's is its element's after "_" or before "[]".
func Named(name string, modifiers []int) (value.Type, error) {
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		name = "_" + element
	}
	for _, e := range Types {
		if e.Name == name {
			return modified(e, modifiers)
		}
	}
	if element, ok := strings.CutPrefix(name, "_"); ok {
		return value.Type{}, sqlerr.NotSupported.New("the type " + element + "[]")
	} else if strings.Contains(missing, " "+name+" ") {
		return value.Type{}, sqlerr.NotSupported.New("the type " + name)
	}
	return value.Type{}, failure.New("42704", `type "%s" does not exist`, name)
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
	case t == Interval:
		return t, sqlerr.NotSupported.New("an interval with fields or a precision")
	default:
		return t, failure.New("42601", `type modifier is not allowed for type "%s"`, e.Name)
	}
	return t, nil
}

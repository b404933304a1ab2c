// Package datum holds PostgreSQL's types: their names, their OIDs and the text of their values.
//
// A character(n) is held without its padding, which only its text shows, so that it compares and
// converts as any other string. A uuid, an array, JSON and an address are held as text, under a
// collation that orders them, and a regclass and its kin as the name that they stand for.
package datum

import (
	"strings"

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
	Timetz      = structured("timetz", value.ZonedClock)

	JSON  = namedString("json")
	JSONB = structured("jsonb", value.Document)
	Inet  = structured("inet", value.Address)
	Cidr  = structured("cidr", value.Address)
	// A Record is held as its text, its JSON and its key, parted by zero bytes, so that no type need
	// describe its fields.
	Record = structured("record", value.Keyed)

	Xid          = value.Type{Kind: value.KindInt, Size: 8, Name: "xid"}
	Xid8         = value.Type{Kind: value.KindInt, Size: 8, Name: "xid8"}
	Regproc      = namedString("regproc")
	Regnamespace = namedString("regnamespace")
	Regrole      = namedString("regrole")
	NodeTree     = namedString("pg_node_tree")
	ACLItem      = namedString("aclitem")

	Int4Array = structured("int4[]", value.NumberList)
	Int8Array = structured("int8[]", value.NumberList)
	TextArray = structured("text[]", value.TextList)
	// The vectors are arrays that start at 0 and are shown with spaces.
	Int2Vector = structured("int2vector", value.NumberList)
	OidVector  = structured("oidvector", value.NumberList)
)

func structured(name string, c value.Collation) value.Type {
	return value.Type{Kind: value.KindString, Collation: c, Name: name}
}

// An Entry is a type with its OID, its name in the catalog and its name in messages.
type Entry struct {
	Type        value.Type
	OID         uint32
	ArrayOID    uint32 // 0 if it has no array type
	Name, Shown string
}

// Types lists all the types, the commonest first.
var Types = withArrays([]Entry{
	{Int4, 23, 1007, "int4", "integer"},
	{Int8, 20, 1016, "int8", "bigint"},
	{Text, 25, 1009, "text", "text"},
	{Bool, 16, 1000, "bool", "boolean"},
	{Numeric, 1700, 1231, "numeric", "numeric"},
	{Varchar, 1043, 1015, "varchar", "character varying"},
	{Bpchar, 1042, 1014, "bpchar", "character"},
	{Int2, 21, 1005, "int2", "smallint"},
	{Float8, 701, 1022, "float8", "double precision"},
	{Float4, 700, 1021, "float4", "real"},
	{Timestamptz, 1184, 1185, "timestamptz", "timestamp with time zone"},
	{Timestamp, 1114, 1115, "timestamp", "timestamp without time zone"},
	{Date, 1082, 1182, "date", "date"},
	{Time, 1083, 1183, "time", "time without time zone"},
	{Interval, 1186, 1187, "interval", "interval"},
	{Bytea, 17, 1001, "bytea", "bytea"},
	{UUID, 2950, 2951, "uuid", "uuid"},
	{Unknown, 705, 0, "unknown", "unknown"},
	{Void, 2278, 0, "void", "void"},
	{Oid, 26, 1028, "oid", "oid"},
	{Char, 18, 1002, "char", `"char"`},
	{Identifier, 19, 1003, "name", "name"},
	{Regclass, 2205, 2210, "regclass", "regclass"},
	{Regtype, 2206, 2211, "regtype", "regtype"},
	{JSONB, 3802, 3807, "jsonb", "jsonb"},
	{JSON, 114, 199, "json", "json"},
	{Timetz, 1266, 1270, "timetz", "time with time zone"},
	{Inet, 869, 1041, "inet", "inet"},
	{Cidr, 650, 651, "cidr", "cidr"},
	{Record, 2249, 2287, "record", "record"},
	{Xid, 28, 1011, "xid", "xid"},
	{Xid8, 5069, 271, "xid8", "xid8"},
	{Regproc, 24, 1008, "regproc", "regproc"},
	{Regnamespace, 4089, 4090, "regnamespace", "regnamespace"},
	{Regrole, 4096, 4097, "regrole", "regrole"},
	{NodeTree, 194, 0, "pg_node_tree", "pg_node_tree"},
	{ACLItem, 1033, 1034, "aclitem", "aclitem"},
	{Int2Vector, 22, 0, "int2vector", "int2vector"},
	{OidVector, 30, 0, "oidvector", "oidvector"},
})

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
		t.Length, t.Scale = 0, value.MaxTimeScale
	case value.KindString:
		if IsArray(t) {
			t.Size, t.Scale = 0, 0
		} else if t.Length > 0 && !t.Fixed {
			return Varchar
		}
		t.Length = 0
	}
	return t
}

// EntryOf describes a type, without its modifiers.
func EntryOf(t value.Type) Entry {
	if t = Base(t); t.Definition != "" {
		return EnumOf(t).entry(t)
	}
	for i := range Types {
		if Types[i].Type == t {
			return Types[i]
		}
	}
	return EntryOf(Text)
}

// OID returns the number by which clients know a type.
func OID(t value.Type) uint32 { return EntryOf(t).OID }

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
func Name(t value.Type) string { return EntryOf(t).Shown }

// missing lists PostgreSQL's types that Isola lacks.
const missing = " jsonpath xml money macaddr macaddr8 bit varbit point line lseg box path polygon circle hstore citext" +
	" tsvector tsquery int4range int8range numrange daterange tsrange tstzrange tid cid pg_lsn pg_snapshot "

// Named returns the type of a name in the catalog. An array's is its element's after "_" or before "[]".
func Named(name string, modifiers []int) (value.Type, error) {
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		t, err := Named(element, modifiers)
		if err != nil {
			return t, err
		}
		return ArrayOf(t)
	}
	for _, e := range Types {
		if e.Name == name {
			return modified(e, modifiers)
		}
	}
	if strings.Contains(missing, " "+name+" ") {
		return value.Type{}, sqlerr.NotSupported.New("the type " + name)
	}
	return value.Type{}, UnknownType(name)
}

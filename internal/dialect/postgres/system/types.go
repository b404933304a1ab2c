package system

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/value"
)

// A layout is how PostgreSQL stores a type. Clients read it, though it says nothing of Isola's rows.
type layout struct {
	length                   int
	category, align, storage string
	collation                int
}

func (l layout) byValue() bool { return slices.Contains([]int{1, 2, 4, 8}, l.length) }

const (
	defaultCollationOID = 100
	cCollationOID       = 950
)

var layouts = func() map[uint32]layout {
	all := map[uint32]layout{}
	for names, l := range map[string]layout{
		"bool": {1, "B", "c", "p", 0}, "char": {1, "Z", "c", "p", 0}, "name": {64, "S", "c", "p", cCollationOID},
		"int2": {2, "N", "s", "p", 0}, "int8 float8": {8, "N", "d", "p", 0}, "numeric": {-1, "N", "i", "m", 0},
		"int4 float4 oid regproc regclass regtype regnamespace regrole": {4, "N", "i", "p", 0},

		"text varchar bpchar": {-1, "S", "i", "x", defaultCollationOID}, "int2vector oidvector": {-1, "A", "i", "p", 0},
		"date": {4, "D", "i", "p", 0}, "time timestamp timestamptz": {8, "D", "d", "p", 0}, "timetz": {12, "D", "d", "p", 0},
		"interval": {16, "T", "d", "p", 0}, "uuid": {16, "U", "c", "p", 0}, "inet cidr": {-1, "I", "i", "m", 0},
		"xid": {4, "U", "i", "p", 0}, "xid8": {8, "U", "d", "p", 0}, "aclitem": {16, "U", "d", "p", 0},
		"unknown": {-2, "X", "c", "p", 0}, "void": {4, "P", "i", "p", 0}, "record": {-1, "P", "d", "x", 0},
	} {
		for name := range strings.FieldsSeq(names) {
			all[datum.OID(must(datum.Named(name, nil)))] = l
		}
	}
	return all
}()

func layoutOf(t value.Type) layout {
	switch l, listed := layouts[datum.OID(t)]; {
	case listed:
		return l
	case datum.IsArray(t):
		element := layoutOf(datum.Element(t))
		return layout{-1, "A", pick(element.align == "d", "d", "i"), "x", element.collation}
	case datum.IsEnum(t):
		return layout{4, "E", "i", "p", 0}
	}
	return layout{-1, "U", "i", "x", 0}
}

var typeSources = map[string]source{
	"pg_type": {rows: listTypes, columns: `oid typname typnamespace typlen typbyval typtype typcategory typelem typarray typinput typoutput
		typreceive typsend typalign typstorage typcollation typowner=10 typisdefined=t typdelim=, typtypmod=-1
		typsubscript=- typmodin=- typmodout=- typanalyze=-`},
	"pg_enum": {columns: "oid enumtypid enumsortorder enumlabel", rows: func(d *Directory, add func(...any)) {
		for _, e := range d.Database.Enums {
			// The OIDs rise with the order, by which some clients sort.
			for i, m := range e.Type().Enum().Members() {
				add(derivedOID("labels", e.Number)+i, int(e.Number), value.Float(float64(i+1)), m.Label)
			}
		}
	}},
	"pg_collation": {columns: "oid collname collprovider collcollate collctype collnamespace=11 collowner=10 collisdeterministic=t collencoding=-1",
		rows: func(_ *Directory, add func(...any)) {
			add(defaultCollationOID, "default", "d", nil, nil)
			add(cCollationOID, "C", "c", "C", "C")
			add(cCollationOID+1, "POSIX", "c", "POSIX", "POSIX")
		}},
}

// A schemaType is a row of pg_type.
type schemaType struct {
	datum.Entry
	schema string
}

func (d *Directory) allTypes() []schemaType {
	if d.types != nil {
		return d.types
	}
	for _, e := range datum.Types {
		d.types = append(d.types, schemaType{e, Schema})
	}
	for _, e := range d.Database.Enums {
		t, array := e.Type(), must(datum.ArrayOf(e.Type()))
		d.types = append(d.types,
			schemaType{datum.Entry{Type: t, OID: datum.OID(t), ArrayOID: datum.OID(array), Name: e.Name}, e.Schema},
			schemaType{datum.Entry{Type: array, OID: datum.OID(array), Name: "_" + e.Name}, e.Schema})
	}
	for _, t := range d.types {
		d.objects[int(t.OID)] = t
	}
	return d.types
}

// TypeOf returns the type of an OID, and whether the search path has its schema.
func (d *Directory) TypeOf(oid int) (_ value.Type, visible, ok bool) {
	t, ok := d.typeEntry(oid)
	return t.Type, t.schema == Schema || slices.Contains(d.Path, t.schema), ok
}

func (d *Directory) typeEntry(oid int) (schemaType, bool) {
	d.allTypes()
	t, ok := d.objects[oid].(schemaType)
	return t, ok
}

// underscored lists the types whose input and output functions have an underscore after their names.
const underscored = " json jsonb date time timetz timestamp timestamptz interval numeric uuid inet cidr record void pg_node_tree "

func listTypes(d *Directory, add func(...any)) {
	for _, t := range d.allTypes() {
		l, element, kind, stem := layoutOf(t.Type), 0, "b", t.Name+pick(strings.Contains(underscored, " "+t.Name+" "), "_", "")
		switch l.category {
		case "A":
			element, stem = int(datum.OID(datum.Element(t.Type))), pick(t.Name[0] == '_', "array_", stem)
		case "E":
			kind, stem = "e", "enum_"
		case "P", "X":
			kind = "p"
		}
		add(int(t.OID), t.Name, d.schemas[t.schema], l.length, l.byValue(), kind, l.category, element, int(t.ArrayOID),
			stem+"in", stem+"out", stem+"recv", stem+"send", l.align, l.storage, l.collation)
	}
}

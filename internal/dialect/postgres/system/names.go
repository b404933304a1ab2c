package system

import (
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/syntax"
	"github.com/isola/isola/internal/value"
)

// Aliases are regclass and its kin, whose values are held as the names that their OIDs stand for.
var Aliases = []value.Type{datum.Regclass, datum.Regtype, datum.Regnamespace, datum.Regrole, datum.Regproc}

// IsAlias reports whether a type is one of the Aliases.
func IsAlias(t value.Type) bool { return slices.Contains(Aliases, t) }

// none is the name of the OID 0.
const none = "-"

// NameOf writes an OID as an alias type shows it.
func (w *Window) NameOf(alias value.Type, oid int) string {
	if oid == 0 {
		return none
	}
	d := w.Directory()
	if t, _, ok := d.TypeOf(oid); ok && alias == datum.Regtype {
		return d.TypeName(t)
	}
	switch object := d.objects[oid].(type) {
	case *Relation:
		if alias == datum.Regclass {
			return pick(d.IsVisible(object), definition.Quote(object.Name.Table), definition.Qualified(object.Name))
		}
	case schemaName:
		if alias == datum.Regnamespace {
			return definition.Quote(string(object))
		}
	case roleName:
		if alias == datum.Regrole {
			return definition.Quote(string(object))
		}
	}
	return strconv.Itoa(oid)
}

// TypeName writes a type that is given no modifier.
func (d *Directory) TypeName(t value.Type) string {
	if name := d.ModifiedType(t, -1); !strings.HasPrefix(name, "bpchar") || t.Definition != "" {
		return name
	}
	return datum.Name(t)
}

// RoleName returns the name of a role, or nothing.
func (d *Directory) RoleName(oid int) string {
	name, _ := d.objects[oid].(roleName)
	return string(name)
}

// Canonical reads an alias type's text, and writes it as that type shows it.
func (w *Window) Canonical(alias value.Type, text string) (string, error) {
	switch alias {
	case datum.Regclass:
		// A sequence's name is read for each row inserted, so tables are found without a Directory.
		if name, err := w.Resolve(text); err == nil {
			if t, err := w.Host.Table(name); err == nil {
				return pick(t.Temporary, definition.Quote(name.Table), w.Printer().Relation(name)), nil
			}
		}
	case datum.Regproc:
		return strings.TrimPrefix(text, Schema+"."), nil
	}
	oid, err := w.OIDOf(alias, text)
	return w.NameOf(alias, oid), err
}

// Resolve reads a relation's name, which need not exist.
func (w *Window) Resolve(text string) (catalog.Name, error) {
	parts := datum.SplitNames(text)
	if len(parts) == 0 || len(parts) > 3 {
		return catalog.Name{}, failure.New("42602", "invalid name syntax")
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	switch {
	case parts[0] != "" && parts[0] != w.Host.Info().Database:
		return catalog.Name{}, failure.New("0A000", `cross-database references are not implemented: "%s"`, text)
	case IsSchema(parts[1]):
		return catalog.Name{Database: parts[1], Table: parts[2]}, nil
	case parts[1] == "" && strings.HasPrefix(parts[2], "pg_"):
		return catalog.Name{Database: Schema, Table: parts[2]}, nil
	}
	return w.Host.Resolve(catalog.Name{Schema: parts[1], Table: parts[2]})
}

// OIDOf reads an alias type's text, which is a name or a number.
func (w *Window) OIDOf(alias value.Type, text string) (int, error) {
	if n, err := strconv.ParseUint(text, 10, 32); err == nil || text == none {
		return int(n), nil
	}
	switch alias {
	case datum.Regclass:
		return w.relationOID(text)
	case datum.Regtype:
		t, err := syntax.ParseType(text)
		if p := w.Printer(); err == nil {
			t, err = datum.Resolve(t, p.Database, p.Path)
		}
		return int(datum.OID(t)), err
	case datum.Regproc:
		return derivedOID("function", text), nil
	}
	parts := datum.SplitNames(text)
	if len(parts) != 1 {
		return 0, failure.New("42602", "invalid name syntax")
	}
	if alias == datum.Regrole {
		return w.RoleOID(parts[0])
	}
	return w.SchemaOID(parts[0])
}

// RoleOID finds a role by its exact name.
func (w *Window) RoleOID(name string) (int, error) {
	if oid, ok := w.Directory().roles[name]; ok {
		return oid, nil
	}
	return 0, undefinedObject("role", name)
}

// SchemaOID finds a schema by its exact name.
func (w *Window) SchemaOID(name string) (int, error) {
	if oid, ok := w.Directory().schemas[name]; ok {
		return oid, nil
	}
	return 0, failure.New("3F000", `schema "%s" does not exist`, name)
}

func (w *Window) relationOID(text string) (int, error) {
	name, err := w.Resolve(text)
	if err != nil {
		return 0, err
	}
	if b := findBuiltin(name.Database, name.Table); b != nil {
		return b.oid, nil
	} else if t, err := w.Host.Table(name); err == nil {
		return int(t.Number()), nil
	} else if _, ix := w.Host.Catalog().IndexNamed(name); ix != nil {
		return int(ix.Number), nil
	}
	return 0, failure.New("42P01", `relation "%s" does not exist`, strings.Join(datum.SplitNames(text), "."))
}

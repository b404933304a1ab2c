package system

import (
	"cmp"
	"maps"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/value"
)

var serverSources = map[string]source{
	"pg_namespace": {columns: "oid nspname nspowner nspacl", rows: func(d *Directory, add func(...any)) {
		for _, name := range slices.Sorted(maps.Keys(d.schemas)) {
			access := cmp.Or(d.Database.Schema(name), &catalog.Schema{}).Access
			add(d.schemas[name], name, d.ownerOID(access), accessList(access))
		}
	}},
	"pg_database": {
		columns: "oid datname datdba datacl encoding=6 datlocprovider=c datallowconn=t datconnlimit=-1 dattablespace=1663 datcollate=C datctype=C",
		rows: func(d *Directory, add func(...any)) {
			for _, database := range d.Catalog.Databases() {
				add(derivedOID("database", database.Name), database.Name, d.ownerOID(database.Access), accessList(database.Access))
			}
		}},
	"pg_tablespace": {columns: "oid spcname spcowner=10", rows: func(_ *Directory, add func(...any)) { add(1663, "pg_default") }},
	"pg_am": {columns: "oid amname amtype amhandler=-", rows: func(_ *Directory, add func(...any)) {
		for _, name := range slices.Sorted(maps.Keys(methods)) {
			add(methods[name], name, pick(name == "heap", "t", "i"))
		}
	}},
	"pg_extension": {columns: "oid extname extnamespace extversion extowner=10 extrelocatable=t", rows: func(d *Directory, add func(...any)) {
		for _, e := range d.Database.Extensions {
			add(derivedOID("extension", e.Name), e.Name, d.schemas[e.Schema], cmp.Or(extensionVersions[e.Name], "1.0"))
		}
	}},
	"pg_roles": {
		columns: "oid rolname rolsuper rolcreaterole rolcreatedb rolreplication rolbypassrls rolcanlogin rolinherit rolconnlimit=-1 rolpassword=********",
		rows: func(d *Directory, add func(...any)) {
			d.eachRole(func(oid int, a *catalog.Account) {
				super := a.IsSuper()
				add(oid, a.User, super, super, super || a.CreatesDatabases, super, super, !a.NoLogin, !a.NoInherit)
			})
			add(databaseOwnerOID, databaseOwner, false, false, false, false, false, false, true)
		}},
	"pg_user": {columns: "usesysid usename usesuper usecreatedb userepl usebypassrls passwd=********", rows: func(d *Directory, add func(...any)) {
		d.eachRole(func(oid int, a *catalog.Account) {
			if super := a.IsSuper(); !a.NoLogin {
				add(oid, a.User, super, super || a.CreatesDatabases, super, super)
			}
		})
	}},
	"pg_auth_members": {columns: "oid roleid member inherit_option grantor=10 admin_option=f set_option=t", rows: func(d *Directory, add func(...any)) {
		d.eachRole(func(oid int, a *catalog.Account) {
			for _, m := range a.MemberOf {
				add(derivedOID("member", m.Role, a.User), d.roles[m.Role], oid, m.Inherit)
			}
		})
	}},
	"pg_description":   {columns: "objoid classoid description objsubid", rows: listComments(false)},
	"pg_shdescription": {columns: "objoid classoid description", rows: listComments(true)},
	"pg_settings": {live: true, columns: "name setting sourceline=null", rows: func(d *Directory, add func(...any)) {
		d.window.Settings(add)
	}},
}

var extensionVersions = map[string]string{"uuid-ossp": "1.1", "pgcrypto": "1.4"}

func listComments(shared bool) func(*Directory, func(...any)) {
	return func(d *Directory, add func(...any)) {
		databases := ClassOID("pg_database")
		for _, key := range slices.SortedFunc(maps.Keys(d.comments), func(a, b commentKey) int { return cmp.Or(a.oid-b.oid, a.column-b.column) }) {
			if key.class == databases == shared {
				add(key.oid, key.class, d.comments[key], key.column)
			}
		}
	}
}

// DefaultAccess is acldefault.
func DefaultAccess(kind, owner string) value.Value {
	list := []value.Value{value.String(ownerAccess(kind, owner))}
	if everyone := map[string]string{"d": "Tc", "f": "X", "l": "U", "T": "U"}[kind]; everyone != "" {
		list = slices.Insert(list, 0, value.String("="+everyone+"/"+owner))
	}
	return datum.Array(list)
}

func ownerAccess(kind, owner string) string {
	letters := map[string]string{"r": "arwdDxtm", "s": "rwU", "d": "CTc", "f": "X", "n": "UC", "t": "C", "L": "rw"}
	return owner + "=" + cmp.Or(letters[kind], "U") + "/" + owner
}

// AvailableExtensions yields the name, the version and the comment of each that can be created.
func AvailableExtensions(_ []value.Value, yield func(...value.Value) error) error {
	for _, name := range slices.Sorted(maps.Keys(extensionVersions)) {
		if err := yield(value.String(name), value.String(extensionVersions[name]), value.Null); err != nil {
			return err
		}
	}
	return nil
}

package system

import (
	"cmp"
	"maps"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/value"
)

var serverSources = map[string]source{
	"pg_namespace": {columns: "oid nspname nspowner nspacl", rows: func(d *Directory, add func(...any)) {
		for _, name := range slices.Sorted(maps.Keys(d.schemas)) {
			if oid := d.schemas[name]; oid == publicSchemaOID {
				add(oid, name, databaseOwnerOID, datum.Array([]value.Value{value.String(ownerAccess("n", databaseOwner)), value.String("=U/" + databaseOwner)}))
			} else {
				add(oid, name, superuserOID, nil)
			}
		}
	}},
	"pg_database": {
		columns: "oid datname datdba=10 encoding=6 datlocprovider=c datallowconn=t datconnlimit=-1 dattablespace=1663 datcollate=C datctype=C",
		rows: func(d *Directory, add func(...any)) {
			for _, database := range d.Catalog.Databases() {
				add(derivedOID("database", database.Name), database.Name)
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
		columns: "oid rolname rolsuper rolcreaterole rolcreatedb rolreplication rolbypassrls rolcanlogin rolinherit=t rolconnlimit=-1 rolpassword=********",
		rows: func(d *Directory, add func(...any)) {
			d.eachRole(func(oid int, name string, super bool) { add(oid, name, super, super, super, super, super, true) })
			add(databaseOwnerOID, databaseOwner, false, false, false, false, false, false)
		}},
	"pg_user": {columns: "usesysid usename usesuper usecreatedb userepl usebypassrls passwd=********", rows: func(d *Directory, add func(...any)) {
		d.eachRole(func(oid int, name string, super bool) { add(oid, name, super, super, super, super) })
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

func (d *Directory) eachRole(f func(oid int, name string, super bool)) {
	for _, name := range slices.Sorted(maps.Keys(d.roles)) {
		f(d.roles[name], name, d.Privileges(name, catalog.Name{})&catalog.Super != 0)
	}
}

// Privileges returns a role's on a relation, a database or the server.
func (d *Directory) Privileges(role string, on catalog.Name) catalog.Privileges {
	host := d.window.Host
	if role == host.Info().Account.User {
		return host.Account().On(on)
	}
	return d.Catalog.Account(catalog.AccountID{User: role, Host: "%"}).On(on)
}

// MayUse reports whether the session has any privilege on a relation.
func (d *Directory) MayUse(r *Relation) bool {
	return r.Table == nil || r.Table.Temporary || d.window.Host.Account().On(r.Table.Name)&catalog.TablePrivileges != 0
}

// accessLists returns the ACL of each relation on which anything has been granted.
func (d *Directory) accessLists() map[*Relation][]value.Value {
	lists := map[*Relation][]value.Value{}
	for _, a := range d.Catalog.Accounts() {
		for _, g := range a.Grants {
			r := d.named(g.On)
			if r == nil || a.User == d.owner(r) {
				continue
			}
			owner, letters := definition.Quote(d.owner(r)), ""
			if lists[r] == nil {
				lists[r] = []value.Value{value.String(ownerAccess(pick(r.kind == "S", "s", "r"), owner))}
			}
			for i, p := range []catalog.Privileges{catalog.Insert, catalog.Select, catalog.Update, catalog.Delete, catalog.Drop, catalog.References} {
				letters += pick(g.Privileges&p != 0, "arwdDx"[i:i+1], "")
			}
			lists[r] = append(lists[r], value.String(definition.Quote(a.User)+"="+letters+"/"+owner))
		}
	}
	return lists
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

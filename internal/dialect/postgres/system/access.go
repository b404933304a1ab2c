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

// Account returns a role's, or nil. The superuser has one even where the catalog does not.
func (d *Directory) Account(role string) *catalog.Account {
	if a := d.Catalog.Account(catalog.RoleID(role)); a != nil || role != Superuser {
		return a
	}
	return &catalog.Account{AccountID: catalog.RoleID(role), Grants: []catalog.Grant{{Privileges: catalog.AllPrivileges}}}
}

// Role returns what a role can do in the session's database.
func (d *Directory) Role(name string) catalog.Role {
	return d.Catalog.Role(d.Account(name), d.Database.Name)
}

func (d *Directory) eachRole(f func(oid int, a *catalog.Account)) {
	for _, name := range slices.Sorted(maps.Keys(d.roles)) {
		f(d.roles[name], d.Account(name))
	}
}

func (d *Directory) ownerOID(a catalog.Access) int {
	return pick(a.Owner == catalog.DatabaseOwner, databaseOwnerOID, cmp.Or(d.roles[a.Owner], superuserOID))
}

// MayUse reports whether the session owns a relation or has any privilege on it.
func (d *Directory) MayUse(r *Relation) bool {
	return d.Holds(r, ^catalog.Privileges(0)) || d.ownRole().Owns(r.Table.Access)
}

// Holds reports whether the session has any of some privileges on a relation.
func (d *Directory) Holds(r *Relation, oneOf catalog.Privileges) bool {
	return r.Table == nil || r.Table.Temporary || d.ownRole().On(r.Table.Securable(), r.Table.Access)&oneOf != 0
}

func (d *Directory) ownRole() catalog.Role {
	return d.Catalog.Role(d.window.Host.Account(), d.Database.Name)
}

// SchemaAccess returns a schema's. Everyone may use those of the system.
func (d *Directory) SchemaAccess(oid int) catalog.Access {
	name, _ := d.objects[oid].(schemaName)
	if s := d.Database.Schema(string(name)); s != nil {
		return s.Access
	}
	return catalog.Access{}.Changed(catalog.OfSchema, catalog.Public, catalog.Usage, 0)
}

// lettered has the privileges in the order of their letters in an aclitem.
var lettered = []catalog.Privileges{
	catalog.Insert, catalog.Select, catalog.Update, catalog.Delete, catalog.Truncate, catalog.References, catalog.Trigger,
	catalog.Usage, catalog.Create, catalog.CreateTemporary, catalog.Connect, catalog.Maintain,
}

// accessList returns an object's ACL, or nil while it has the default one.
func accessList(a catalog.Access) any {
	if a.Permits == nil {
		return nil
	}
	var items []value.Value
	for _, p := range a.Permits {
		item := pick(p.Role == catalog.Public, "", definition.Quote(cmp.Or(p.Role, Superuser))) + "="
		for i, privilege := range lettered {
			item += pick(p.Privileges&privilege != 0, "arwdDxtUCTcm"[i:i+1], "")
		}
		items = append(items, value.String(item+"/"+definition.Quote(cmp.Or(a.Owner, Superuser))))
	}
	return datum.Array(items)
}

func (r *Relation) accessList() any {
	if r.Table == nil || r.kind == "i" {
		return nil
	}
	return accessList(r.Table.Access)
}

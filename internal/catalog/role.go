package catalog

import (
	"slices"

	"github.com/isola/isola/internal/sqlerr"
)

// RoleID returns the account that a role is. It may connect from anywhere.
func RoleID(name string) AccountID { return AccountID{User: name, Host: "%"} }

// A Membership lets a role become another and, with Inherit, use its privileges as it is.
type Membership struct {
	Role    string `json:"role"`
	Inherit bool   `json:"inherit,omitempty"`
}

// A Role is an account as it acts within one database, where privileges are kept with the objects.
type Role struct {
	Name  string
	Super bool

	database *Database
	inherits []string // its own name too
}

// Role returns what an account can do in a database. A nil account can do nothing.
func (c *Catalog) Role(a *Account, database string) Role {
	r := Role{database: c.Database(database)}
	if a == nil {
		return r
	}
	if r.Name, r.Super = a.User, a.IsSuper(); !r.Super {
		r.inherits = append(c.Memberships(a, true), Public)
		if r.database != nil && r.Owns(r.database.Access) {
			r.inherits = append(r.inherits, DatabaseOwner)
		}
	}
	return r
}

// IsSuper reports whether no check of a role's privileges applies to the account.
func (a *Account) IsSuper() bool { return a.On(Name{})&Super != 0 }

// Memberships lists an account's role and those that it is in, however indirectly: all, or only
// those whose privileges it inherits.
func (c *Catalog) Memberships(a *Account, inherited bool) []string {
	found := []string{a.User}
	for queue := []*Account{a}; len(queue) > 0; queue = queue[1:] {
		for _, m := range queue[0].MemberOf {
			if group := c.Account(RoleID(m.Role)); group != nil && (m.Inherit || !inherited) && !slices.Contains(found, m.Role) {
				found, queue = append(found, m.Role), append(queue, group)
			}
		}
	}
	return found
}

// MayBecome reports whether an account may act as a role.
func (c *Catalog) MayBecome(a *Account, role string) bool {
	return a != nil && (a.IsSuper() || slices.Contains(c.Memberships(a, false), role))
}

// Owns reports whether the role has the rights of an object's owner.
func (r Role) Owns(a Access) bool { return r.Super || slices.Contains(r.inherits, a.Owner) }

// On returns the role's privileges on an object.
func (r Role) On(kind Securable, a Access) (held Privileges) {
	if r.Super {
		return kind.Grantable
	}
	for _, p := range a.permits(kind) {
		if slices.Contains(r.inherits, p.Role) {
			held |= p.Privileges
		}
	}
	return held
}

// RequireOwner checks that the role owns the named object.
func (r Role) RequireOwner(kind Securable, a Access, name string) error {
	if !r.Owns(a) {
		return sqlerr.NotOwner.New(kind.Noun, name)
	}
	return nil
}

// RequireOne checks for any of some privileges on the named object.
func (r Role) RequireOne(kind Securable, a Access, name string, oneOf Privileges) error {
	if !r.Super && r.On(kind, a)&oneOf == 0 {
		return sqlerr.AccessDenied.New(kind.Noun, name)
	}
	return nil
}

// RequireOnSchema checks a privilege on a schema of the role's database, if there is such a schema.
func (r Role) RequireOnSchema(name string, needs Privileges) error {
	if s := r.database.Schema(name); s != nil {
		return r.RequireOne(OfSchema, s.Access, name, needs)
	}
	return nil
}

// RequireOnTable checks all of some privileges on a relation. Those that cannot be granted, such as
// Alter, are its owner's; the owner of its schema may drop it too.
func (r Role) RequireOnTable(t *Table, needs Privileges) error {
	kind, schema := t.Securable(), r.database.Schema(t.Name.SchemaName())
	switch {
	case r.Super, needs == Drop && schema != nil && r.Owns(schema.Access):
	case needs&^OfTable.Grantable != 0:
		return r.RequireOwner(kind, t.Access, t.Name.Table)
	case needs&^r.On(kind, t.Access) != 0:
		return sqlerr.AccessDenied.New(kind.Noun, t.Name.Table)
	}
	return nil
}

package catalog

import "slices"

// The privileges that only roles have. Their bits lie apart from those that accounts have.
const (
	Usage Privileges = 1 << (iota + 48)
	Truncate
	Maintain
	Connect
)

// Public stands for every role, and DatabaseOwner for the one that owns the database at hand.
const (
	Public        = "public"
	DatabaseOwner = "pg_database_owner"
)

// A Securable is a kind of object that a role can own.
type Securable struct {
	Noun string
	// Grantable is what its owner holds at first, and Everyone what Public does.
	Grantable, Everyone Privileges
}

// The kinds.
var (
	OfTable    = Securable{"table", Select | Insert | Update | Delete | Truncate | References | Trigger | Maintain, 0}
	OfView     = Securable{"view", OfTable.Grantable, 0}
	OfSequence = Securable{"sequence", Select | Update | Usage, 0}
	OfSchema   = Securable{"schema", Usage | Create, 0}
	OfDatabase = Securable{"database", Create | CreateTemporary | Connect, CreateTemporary | Connect}
	OfType     = Securable{"type", Usage, Usage}
)

// Securable returns the kind of relation that it is.
func (t *Table) Securable() Securable {
	switch {
	case t.View != nil:
		return OfView
	case t.Sequence != nil:
		return OfSequence
	}
	return OfTable
}

// Access is who owns an object and who may use it, in a dialect that has roles.
type Access struct {
	// Owner is empty for the superuser that the data began with.
	Owner string `json:"owner,omitempty"`
	// Permits is nil until the first GRANT or REVOKE. It is replaced, never changed in place.
	Permits []Permit `json:"permits,omitzero"`
}

// A Permit is one role's privileges on an object.
type Permit struct {
	Role       string     `json:"role"`
	Privileges Privileges `json:"privileges"`
}

func (a Access) permits(kind Securable) []Permit {
	if a.Permits != nil {
		return slices.Clone(a.Permits)
	}
	return []Permit{{Public, kind.Everyone}, {a.Owner, kind.Grantable}}
}

// Changed returns the access with privileges given to a role and taken from it.
func (a Access) Changed(kind Securable, role string, add, remove Privileges) Access {
	permits := a.permits(kind)
	if i := slices.IndexFunc(permits, func(p Permit) bool { return p.Role == role }); i >= 0 {
		permits[i].Privileges = permits[i].Privileges&^remove | add
	} else {
		permits = append(permits, Permit{role, add})
	}
	return Access{a.Owner, slices.DeleteFunc(permits, func(p Permit) bool { return p.Privileges == 0 })}
}

// GivenTo returns the access under a new owner, to whom the old one's privileges pass.
func (a Access) GivenTo(kind Securable, owner string) Access {
	if i := slices.IndexFunc(a.Permits, func(p Permit) bool { return p.Role == a.Owner }); i >= 0 && owner != a.Owner {
		held := a.Permits[i].Privileges
		a = a.Changed(kind, owner, held, 0).Changed(kind, a.Owner, 0, held)
	}
	return Access{owner, a.Permits}
}

func (a Access) names(role string) bool {
	return a.Owner == role || slices.ContainsFunc(a.Permits, func(p Permit) bool { return p.Role == role })
}

// DependsOn reports whether a role owns any object or has a privilege on one.
func (c *Catalog) DependsOn(role string) bool {
	return slices.ContainsFunc(c.AllTables(), func(t *Table) bool { return t.names(role) }) ||
		slices.ContainsFunc(c.Databases(), func(d *Database) bool {
			return d.names(role) ||
				slices.ContainsFunc(d.Schemas, func(s Schema) bool { return s.names(role) }) ||
				slices.ContainsFunc(d.Enums, func(e Enum) bool { return e.names(role) })
		})
}

package ast

import "github.com/isola/isola/internal/catalog"

// A role's name is empty where the session's current role is meant.

// A CreateRole makes a role that cannot log in, and then applies the Change.
type CreateRole struct {
	isDefinition
	Change AlterRole
	Groups []string // that it joins
}

// An AlterRole changes what is not nil.
type AlterRole struct {
	isDefinition
	Name                                   string
	Verifier                               *[]byte
	Login, Super, Inherit, CreateDatabases *bool
}

// A DropRoles removes roles that nothing depends on.
type DropRoles struct {
	isDefinition
	Names    []string
	IfExists bool
}

// A GrantRoles puts roles in others, or takes them out.
type GrantRoles struct {
	isDefinition
	Revoke          bool
	Groups, Members []string
	// Inherit, unless nil, replaces each member's own attribute.
	Inherit *bool
}

// A GrantAccess gives roles privileges on objects, or takes them away.
type GrantAccess struct {
	isDefinition
	Revoke bool
	Kind   catalog.Securable
	// Names have a Database alone for a database, and a Schema alone for a schema or, with another
	// Kind, for all of that kind in it.
	Names      []catalog.Name
	Privileges catalog.Privileges // none is all
	Roles      []string
}

// A GiveAway changes the owner of a database, a schema or a type, named as in GrantAccess.
type GiveAway struct {
	isDefinition
	Kind  catalog.Securable
	Name  catalog.Name
	Owner string
}

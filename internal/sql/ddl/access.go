package ddl

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// ownerName is how an Access names a role.
func (c *change) ownerName(role string) string { return choose(role == c.Session.Founder(), "", role) }

// newAccess returns that of an object that the session makes.
func (c *change) newAccess() catalog.Access {
	if !c.roles {
		return catalog.Access{}
	}
	return catalog.Access{Owner: c.ownerName(c.Session.Role().Name)}
}

// grantee returns an existing role as an Access names it, and keeps it from being dropped.
func (c *change) grantee(role string) (string, error) {
	if role == catalog.Public || role == catalog.DatabaseOwner {
		return role, nil
	}
	a, err := c.openRole(role, isolation.UseToWrite)
	if err != nil {
		return "", err
	}
	return c.ownerName(a.User), nil
}

// heir is grantee for a new owner, which must be one that the session may become.
func (c *change) heir(role string) (string, error) {
	if role == catalog.Public {
		return "", sqlerr.UnknownRole.New(role)
	}
	name, err := c.grantee(role)
	if err == nil && role != "" {
		_, err = c.Session.Become(catalog.RoleID(role))
	}
	return name, err
}

func (c *change) grantAccess(s *ast.GrantAccess) (err error) {
	roles := slices.Clone(s.Roles)
	for i := range roles {
		if roles[i], err = c.grantee(roles[i]); err != nil {
			return err
		}
	}
	change := func(kind catalog.Securable, a catalog.Access, name string) (catalog.Access, error) {
		if own := c.Session.Role(); !own.Owns(a) {
			c.State.Record(expr.Caution, sqlerr.NothingGranted.New(choose(s.Revoke, "could be revoked", "were granted"), name))
			return a, own.RequireOne(kind, a, name, kind.Grantable)
		}
		named := cmp.Or(s.Privileges, kind.Grantable)
		if named&kind.Grantable == 0 || named&^kind.Grantable != 0 && kind != catalog.OfSequence {
			return a, sqlerr.BadPrivilege.New(kind.Noun)
		}
		for _, role := range roles {
			a = a.Changed(kind, role, choose(s.Revoke, 0, named&kind.Grantable), named)
		}
		return a, nil
	}
	for _, name := range s.Names {
		if s.Kind == catalog.OfTable || s.Kind == catalog.OfSequence {
			err = c.changeRelations(s.Kind, name, change)
		} else {
			err = c.changeInDatabase(s.Kind, name, change)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// An accessChange returns what the access to the named object becomes.
type accessChange func(kind catalog.Securable, a catalog.Access, name string) (catalog.Access, error)

// changeRelations changes a relation, or all of a kind in a schema. Its locks keep out only other
// changes of a definition, which would write back the old access.
func (c *change) changeRelations(kind catalog.Securable, name catalog.Name, change accessChange) error {
	names := []catalog.Name{name}
	if name.Table == "" {
		if !c.catalog().Database(c.Session.Database()).HasSchema(name.Schema) {
			return sqlerr.UnknownSchema.New(name.Schema)
		}
		names = nil
		for _, t := range c.catalog().TablesIn(catalog.Name{Database: c.Session.Database()}.In(name.Schema)) {
			if t.Sequence != nil == (kind == catalog.OfSequence) {
				names = append(names, t.Name)
			}
		}
	}
	for _, name := range names {
		t, err := c.openRelation(name, choose(kind == catalog.OfSequence, kindSequence, anyKind), 0, isolation.Maintain)
		if err != nil {
			return err
		}
		if t.Name.Table != name.Table {
			return sqlerr.NotATable.New(name.Table)
		}
		t = t.Clone()
		if t.Access, err = change(t.Securable(), t.Access, t.Name.Table); err != nil {
			return err
		}
		c.put(t)
	}
	return nil
}

// changeInDatabase changes a database, a schema or a type.
func (c *change) changeInDatabase(kind catalog.Securable, name catalog.Name, change accessChange) error {
	database := cmp.Or(name.Database, c.Session.Database())
	if err := cmp.Or(c.Session.LockDatabase(database, isolation.UseToWrite), c.Session.LockName(catalog.Name{Database: database})); err != nil {
		return err
	}
	if c.catalog().Database(database) == nil {
		return sqlerr.UnknownDatabase.New(database)
	}
	d := c.catalog().Database(database).Clone()
	access := &d.Access
	switch kind {
	case catalog.OfSchema:
		if d.Schemas = d.AllSchemas(); !d.HasSchema(name.Schema) {
			return sqlerr.UnknownSchema.New(name.Schema)
		}
		access = &d.Schema(name.Schema).Access
	case catalog.OfType:
		i := slices.IndexFunc(d.Enums, func(e catalog.Enum) bool {
			return e.Name == name.Table && e.Schema == cmp.Or(name.Schema, c.Session.Schema())
		})
		if i < 0 {
			return sqlerr.UnknownOwnedType.New(name.Table)
		}
		access = &d.Enums[i].Access
	}
	var err error
	if *access, err = change(kind, *access, cmp.Or(name.Table, name.Schema, database)); err == nil {
		c.edit = func(draft *catalog.Draft) { draft.PutDatabase(d) }
		c.stage()
	}
	return err
}

func (c *change) giveAway(s *ast.GiveAway) error {
	return c.changeInDatabase(s.Kind, s.Name, func(kind catalog.Securable, a catalog.Access, name string) (catalog.Access, error) {
		owner, err := c.heir(s.Owner)
		return a.GivenTo(kind, owner), cmp.Or(err, c.Session.Role().RequireOwner(kind, a, name))
	})
}

// giveRelation changes the owner of a private copy, and of its sequences. A view reads with the
// rights of its owner.
func (c *change) giveRelation(t *catalog.Table, role string) error {
	owner, err := c.heir(role)
	if err == nil && !c.Session.Role().Super && owner != t.Owner {
		err = c.catalog().Role(c.Session.FindRole(role), t.Name.Database).RequireOnSchema(t.Name.SchemaName(), catalog.Create)
	}
	if err != nil {
		return err
	}
	if t.Access = t.GivenTo(t.Securable(), owner); t.View != nil {
		definer, err := c.Session.Become(catalog.RoleID(role))
		t.View.Definer, t.View.Trusted = definer.Definer, definer.Trusted
		return err
	}
	return c.eachSequence(t, t.Columns, func(sequence *catalog.Table) error {
		sequence = sequence.Clone()
		sequence.Access = sequence.GivenTo(catalog.OfSequence, owner)
		c.put(sequence)
		return nil
	})
}

package ddl

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// lockRole returns a role, or nil, which nobody else can change or, with an exclusive mode, name.
func (c *change) lockRole(name string, mode lock.Mode) (*catalog.Account, error) {
	name = cmp.Or(name, c.Session.Role().Name)
	err := c.Session.LockDatabase("\x00"+name, mode) // no database has a zero byte in its name
	return c.Session.FindRole(name), err
}

// openRole is lockRole for one that must exist. It returns a copy.
func (c *change) openRole(name string, mode lock.Mode) (*catalog.Account, error) {
	a, err := c.lockRole(name, mode)
	if a == nil || err != nil {
		return nil, cmp.Or(err, sqlerr.UnknownRole.New(name))
	}
	return new(*a), nil
}

func (c *change) requireSuper(action string) error {
	if !c.Session.Role().Super {
		return sqlerr.ActionDenied.New(action)
	}
	return nil
}

func (c *change) putRole(a *catalog.Account) {
	c.edit = func(d *catalog.Draft) { d.PutAccount(a) }
	c.stage()
}

func (c *change) createRole(s *ast.CreateRole) error {
	name := s.Change.Name
	if err := c.requireSuper("create role"); err != nil {
		return err
	}
	if taken, err := c.lockRole(name, isolation.Exclusive); taken != nil || err != nil {
		return cmp.Or(err, sqlerr.RoleExists.New(name))
	}
	a := catalog.NewAccount(catalog.RoleID(name))
	a.NoLogin = true
	c.putRole(altered(a, &s.Change))
	return c.grantRoles(&ast.GrantRoles{Groups: s.Groups, Members: []string{name}})
}

func (c *change) alterRole(s *ast.AlterRole) error {
	own := c.Session.Role().Name
	if ownPassword := cmp.Or(s.Name, own) == own && cmp.Or(s.Login, s.Super, s.Inherit, s.CreateDatabases) == nil; !ownPassword {
		if err := c.requireSuper("alter role"); err != nil {
			return err
		}
	}
	a, err := c.openRole(s.Name, isolation.Exclusive)
	if err == nil {
		c.putRole(altered(a, s))
	}
	return err
}

func altered(a *catalog.Account, s *ast.AlterRole) *catalog.Account {
	a.Verifier, a.CreatesDatabases = *cmp.Or(s.Verifier, &a.Verifier), *cmp.Or(s.CreateDatabases, &a.CreatesDatabases)
	a.NoLogin, a.NoInherit = !*cmp.Or(s.Login, new(!a.NoLogin)), !*cmp.Or(s.Inherit, new(!a.NoInherit))
	if s.Super != nil {
		a.Grants = choose(*s.Super, []catalog.Grant{{Privileges: catalog.AllPrivileges}}, nil)
	}
	return a
}

func (c *change) dropRoles(s *ast.DropRoles) error {
	if err := c.requireSuper("drop role"); err != nil {
		return err
	}
	for _, name := range s.Names {
		switch a, err := c.lockRole(name, isolation.Exclusive); {
		case err != nil:
			return err
		case a == nil && s.IfExists:
			c.State.Note(sqlerr.SkippedMissing.New("role", name))
		case a == nil:
			return sqlerr.UnknownRole.New(name)
		case a.User == c.Session.Role().Name || a.User == c.Session.User():
			return sqlerr.RoleIsOwn
		case a.User == c.Session.Founder() || c.catalog().DependsOn(name):
			return sqlerr.RoleHasDependents.New(name)
		default:
			if err := c.dropRole(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *change) dropRole(a *catalog.Account) error {
	leave := &ast.GrantRoles{Revoke: true, Groups: []string{a.User}}
	for _, other := range c.catalog().Accounts() {
		if slices.ContainsFunc(other.MemberOf, func(m catalog.Membership) bool { return m.Role == a.User }) {
			leave.Members = append(leave.Members, other.User)
		}
	}
	err := c.grantRoles(leave)
	c.edit = func(d *catalog.Draft) { d.DropAccount(a.AccountID) }
	c.stage()
	return err
}

func (c *change) grantRoles(s *ast.GrantRoles) error {
	for _, name := range s.Groups {
		if err := c.requireSuper(choose(s.Revoke, "revoke", "grant") + ` role "` + name + `"`); err != nil {
			return err
		}
		group, err := c.openRole(name, isolation.UseToWrite)
		if err != nil {
			return err
		}
		for _, name := range s.Members {
			member, err := c.openRole(name, isolation.Exclusive)
			if err != nil {
				return err
			}
			member.MemberOf = slices.DeleteFunc(slices.Clone(member.MemberOf), func(m catalog.Membership) bool { return m.Role == group.User })
			if !s.Revoke {
				if slices.Contains(c.catalog().Memberships(group, false), member.User) {
					return sqlerr.CircularRoles.New(group.User, member.User)
				}
				member.MemberOf = append(member.MemberOf, catalog.Membership{Role: group.User, Inherit: *cmp.Or(s.Inherit, new(!member.NoInherit))})
			}
			c.putRole(member)
		}
	}
	return nil
}

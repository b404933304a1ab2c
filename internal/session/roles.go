package session

import (
	"cmp"
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
)

// account returns what the session acts as, or nil if that is gone or no longer open to it. It is
// looked up afresh each time, so that GRANT and REVOKE reach open sessions at once.
func (s *Session) account() *catalog.Account {
	own, role := s.ownAccount(), s.values.Role
	if role == "" {
		return own
	} else if !s.catalog().MayBecome(own, role) {
		return nil
	}
	return s.findRole(role)
}

// ownAccount returns the account that logged in, as it is now.
func (s *Session) ownAccount() *catalog.Account {
	if s.login.Owner {
		return s.loggedIn
	}
	return s.catalog().Current(s.loggedIn)
}

// findRole returns a role, or nil. The program that opened the data is the superuser even if that
// has no account.
func (s *Session) findRole(name string) *catalog.Account {
	if a := s.catalog().Account(catalog.RoleID(name)); a != nil || !s.login.Owner || name != s.loggedIn.User {
		return a
	}
	return s.loggedIn
}

func (s *Session) roleName() string   { return cmp.Or(s.values.Role, s.info.Account.User) }
func (s *Session) role() catalog.Role { return s.catalog().Role(s.account(), s.info.Database) }

// checkRole is for SET ROLE.
func (s *Session) checkRole(name string) error {
	switch {
	case name == "":
	case s.findRole(name) == nil:
		return sqlerr.UnknownRoleToSet.New(name)
	case !s.catalog().MayBecome(s.ownAccount(), name):
		return sqlerr.ActionDenied.New(`set role "` + name + `"`)
	}
	return nil
}

// lacksPassword reports whether an account is a role that nobody may log in as for want of a
// password. Only where the superuser has none may other roles do without.
func (in *Instance) lacksPassword(a *catalog.Account) bool {
	superuser := in.keeper.Latest().Account(catalog.RoleID(in.Engine.Superuser))
	return in.Engine.RolesNeedPasswords && len(a.Verifier) == 0 && superuser != nil && len(superuser.Verifier) > 0
}

// requireOfRole is require where there are roles. What does not exist is for the caller to report.
func (s *Session) requireOfRole(on catalog.Name, needs catalog.Privileges) error {
	role := s.role()
	if role.Super {
		return nil
	}
	if on.Table == "" {
		switch d := s.catalog().Database(on.Database); {
		case d == nil:
			return nil
		case needs == catalog.Drop:
			return role.RequireOwner(catalog.OfDatabase, d.Access, d.Name)
		default:
			return role.RequireOne(catalog.OfDatabase, d.Access, d.Name, needs)
		}
	}
	if needs == catalog.Create || needs == catalog.CreateView {
		return role.RequireOnSchema(on.SchemaName(), catalog.Create)
	}
	err := role.RequireOnSchema(on.SchemaName(), catalog.Usage)
	if t := s.catalog().Table(on); t != nil && err == nil {
		return role.RequireOnTable(t, needs)
	}
	return err
}

// requireOneOfRole checks for any of some privileges on a relation, if it exists.
func (s *Session) requireOneOfRole(on catalog.Name, oneOf catalog.Privileges) error {
	if s.account().IsSuper() {
		return nil
	}
	err := s.requireOfRole(on, 0)
	if t := s.catalog().Table(on); t != nil && err == nil {
		return s.role().RequireOne(t.Securable(), t.Access, on.Table, oneOf)
	}
	return err
}

// checkUseByRole comes once the table is locked, since its name may mean another after a wait. A
// view has resolved its names already, so their schemas ask nothing of it.
func (s *Session) checkUseByRole(u plan.Use, t *catalog.Table) error {
	needs, role := u.Needs, s.role()
	if u.Locks {
		needs |= catalog.Update
	}
	switch {
	case u.Indirect, t.Temporary, u.Rights != nil && u.Rights.Trusted:
		return nil
	case u.Rights != nil:
		role = s.catalog().Role(s.findRole(u.Rights.Definer.User), s.info.Database)
	case !u.InView:
		return s.requireOfRole(t.Name, needs)
	}
	return role.RequireOnTable(t, needs)
}

// showingValues are the conditions whose detail has a row's values, each with the place of the
// argument that names the row's table.
var showingValues = map[sqlerr.Condition]int{
	sqlerr.NullViolation: 1, sqlerr.CheckViolation: 2, sqlerr.KeyExists: 1,
	sqlerr.KeyNotPresent: 1, sqlerr.KeyStillReferenced: 2, sqlerr.KeyRestricted: 2,
}

// withhold drops an error's detail if it shows a table that the role may not read. The error names
// no schema, so the role must be able to read every table of that name.
func (s *Session) withhold(err error) error {
	if err == nil || !s.traits.Roles {
		return err
	}
	condition, args, _ := sqlerr.Split(err)
	at, shows := showingValues[condition]
	if !shows || at >= len(args) {
		return err
	}
	table, _ := args[at].(string)
	name, role, database := catalog.Name{Database: s.info.Database, Table: table}, s.role(), s.catalog().Database(s.info.Database)
	if database != nil && !slices.ContainsFunc(database.AllSchemas(), func(schema catalog.Schema) bool {
		t := s.catalog().Table(name.In(schema.Name))
		return t != nil && role.RequireOnTable(t, catalog.Select) != nil
	}) {
		return err
	}
	report := *s.instance.Engine.Dialect.Describe(err)
	report.Detail = ""
	return errors.Join(&report, err)
}

func (d definer) Role() catalog.Role                    { return d.role() }
func (d definer) FindRole(name string) *catalog.Account { return d.findRole(name) }
func (d definer) User() string                          { return d.info.Account.User }
func (d definer) Founder() string                       { return d.instance.Engine.Superuser }

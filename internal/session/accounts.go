package session

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

func (s *Session) databaseDenied(database string) error {
	return sqlerr.DatabaseDenied.New(s.info.Account.User, s.info.Account.Host, database)
}

// require checks all of some privileges on a table, a database or the server; none means any.
func (s *Session) require(on catalog.Name, needs catalog.Privileges) error {
	if s.traits.Roles {
		return s.requireOfRole(on, needs)
	}
	held := s.account().On(on)
	missing := needs &^ held
	if needs == 0 && held&catalog.TablePrivileges&^catalog.GrantOption == 0 {
		missing = catalog.Select
	}
	switch first := catalog.Privileges(1) << bits.TrailingZeros64(uint64(missing)); {
	case missing == 0:
		return nil
	case on.Table != "":
		return sqlerr.TableDenied.New(first, s.info.Account.User, s.info.Host, on.Database, on.Table)
	case on.Database != "":
		return s.databaseDenied(on.Database)
	}
	return sqlerr.LoginDenied.New(s.info.Account.User, s.info.Account.Host, s.login.passwordAnswer())
}

// requireAny checks for one of some privileges on the server.
func (s *Session) requireAny(oneOf catalog.Privileges) error {
	if s.account().On(catalog.Name{})&oneOf == 0 {
		return sqlerr.PrivilegeNeeded.New(oneOf)
	}
	return nil
}

func (s *Session) administer(st *Statement) error {
	nothing, _ := st.tree.(*ast.Nothing)
	if nothing != nil && !nothing.Commits {
		return nil
	}
	if err := s.commitImplicitly(); err != nil {
		return err
	}
	if nothing != nil {
		return s.requireAny(nothing.Needs)
	}
	if err := s.checkWritable(); err != nil {
		return err
	}
	return s.instance.keeper.Commit(s.instance.data.Begin(nil), func(d *catalog.Draft) error {
		if grant, ok := st.tree.(*ast.Grant); ok {
			return s.grant(d, *grant, st.database)
		}
		return s.changeAccounts(d, st.tree.(*ast.Accounts))
	})
}

func (s *Session) changeAccounts(d *catalog.Draft, t *ast.Accounts) error {
	var failed []string
	for _, login := range t.Logins {
		id := cmp.Or(login.AccountID, s.info.Account)
		if ownPassword := t.Op == ast.SetPassword && id == s.info.Account && s.account() != nil; !ownPassword {
			if err := s.requireAny(catalog.CreateUser); err != nil {
				return err
			}
		}
		switch existing := d.Account(id); {
		case existing == nil && t.Op == ast.SetPassword:
			return sqlerr.UnknownAccount
		case (existing != nil) == (t.Op == ast.CreateUser) && !t.Replace:
			failed = append(failed, id.String())
		case t.Op == ast.DropUser:
			d.DropAccount(id)
		case t.Op == ast.CreateUser:
			d.PutAccount(withPassword(*catalog.NewAccount(id), login))
		default:
			d.PutAccount(withPassword(*existing, login))
		}
	}
	if failed == nil {
		return nil
	}
	err := sqlerr.AccountOperation.New(t.Op, strings.Join(failed, ","))
	if t.Optional {
		s.state.Note(err)
		return nil
	}
	return err
}

func withPassword(a catalog.Account, login ast.Login) *catalog.Account {
	if login.Verifier != nil {
		a.Verifier = *login.Verifier
	}
	return &a
}

// checkGrant settles a GRANT's or REVOKE's level and privileges, all of which the session must have.
func (s *Session) checkGrant(d *catalog.Draft, g *ast.Grant, database string) (err error) {
	if g.Everywhere {
		return s.requireAny(catalog.CreateUser)
	}
	if !g.Global {
		if g.On, err = s.qualify(g.On, database); err != nil {
			return err
		}
	}
	possible := catalog.PrivilegesAt(g.On)
	if g.All {
		g.Privileges |= possible &^ catalog.GrantOption
	}
	if g.Privileges&^possible != 0 && g.On.Table != "" {
		return sqlerr.BadTableGrant
	} else if g.Privileges&^possible != 0 {
		return sqlerr.BadGrantLevel
	}
	if err := s.require(g.On, g.Privileges|catalog.GrantOption); err != nil {
		return err
	}
	// A pattern can match databases that its own text does not stand for.
	if g.On.Table == "" && !s.account().HasOnPattern(g.On.Database, g.Privileges|catalog.GrantOption) {
		return s.databaseDenied(g.On.Database)
	}
	if g.On.Table != "" && !g.Revoke && g.Privileges&catalog.Create == 0 && d.Table(g.On) == nil {
		return sqlerr.UnknownTable.New(g.On.Database, g.On.Table)
	}
	return nil
}

func (s *Session) grant(d *catalog.Draft, g ast.Grant, database string) error {
	if err := s.checkGrant(d, &g, database); err != nil {
		return err
	}
	for _, login := range g.Logins {
		id := cmp.Or(login.AccountID, s.info.Account)
		if login.Verifier != nil {
			if err := s.requireAny(catalog.CreateUser); err != nil {
				return err
			}
		} else if d.Account(id) == nil && !g.Revoke {
			return sqlerr.UnknownAccount
		}
		account := withPassword(*cmp.Or(d.Account(id), catalog.NewAccount(id)), login)
		if g.Revoke && (d.Account(id) == nil || !g.Everywhere && !g.Global && !account.HasGrant(g.On)) {
			if g.On.Table != "" {
				return sqlerr.NoTableGrant.New(id.User, id.Host, g.On.Table)
			}
			return sqlerr.NoSuchGrant.New(id.User, id.Host)
		}
		account.Grants = slices.Clone(account.Grants)
		switch {
		case g.Everywhere:
			account.Grants = nil
		case g.Revoke:
			account.Change(g.On, 0, g.Privileges)
		default:
			account.Change(g.On, g.Privileges, 0)
		}
		d.PutAccount(account)
	}
	return nil
}

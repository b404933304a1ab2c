package ddl

import (
	"cmp"
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"slices"
)

func (c *change) claimDatabase(name string, needs catalog.Privileges) (exists bool, err error) {
	if err = c.checkName("database", name); err == nil {
		err = c.Session.Require(catalog.Name{Database: name}, needs)
	}
	if err == nil {
		err = c.Session.LockDatabase(name, isolation.Exclusive)
	}
	return c.catalog().Database(name) != nil, err
}

func (c *change) createDatabase(s *ast.CreateDatabase) error {
	database := s.Database
	if c.roles {
		role := c.Session.Role()
		if a := c.Session.FindRole(role.Name); !role.Super && (a == nil || !a.CreatesDatabases) {
			return sqlerr.ActionDenied.New("create database")
		}
		var err error
		if database.Owner, err = c.heir(database.Owner); err != nil {
			return err
		}
	}
	exists, err := c.claimDatabase(database.Name, catalog.Create)
	if err != nil {
		return err
	}
	if exists {
		return c.excuse(s.IfNotExists, sqlerr.DatabaseExists.New(s.Database.Name))
	}
	c.edit = func(d *catalog.Draft) { d.PutDatabase(&database) }
	return nil
}

func (c *change) dropDatabase(s *ast.DropDatabase) error {
	if c.standard && c.catalog().Database(s.Name) != nil {
		err := c.Session.Require(catalog.Name{Database: s.Name}, catalog.Drop)
		if err == nil {
			err = c.Session.Vacate(s.Name, s.Force)
		}
		if err != nil {
			return err
		}
	}
	exists, err := c.claimDatabase(s.Name, catalog.Drop)
	if err != nil {
		return err
	}
	if !exists && s.IfExists && c.standard {
		return c.excuse(true, sqlerr.SkippedMissing.New("database", s.Name))
	} else if !exists {
		return c.excuse(s.IfExists, sqlerr.DropNoDatabase.New(s.Name))
	}
	tables := c.catalog().Tables(s.Name)
	for _, t := range tables {
		if err := c.Session.LockTable(t.Name, isolation.Exclusive, nil); err != nil {
			return err
		}
	}
	c.edit = func(d *catalog.Draft) { d.DropDatabase(s.Name) }
	return c.drop(c.catalog().Tables(s.Name))
}

func (c *change) editDatabase(s *ast.EditDatabase) error {
	name := c.Session.Database()
	if !c.rowIDs { // where one lock covers the database, it is already held
		if err := c.Session.Require(catalog.Name{Database: name}, catalog.Create); err != nil && !s.Permitted {
			return err
		}
		if err := c.Session.LockDatabase(name, isolation.UseToWrite); err != nil {
			return err
		}
		if err := c.Session.LockName(catalog.Name{Database: name}); err != nil {
			return err
		}
	}
	if s.Check != nil {
		if err := s.Check(c.catalog(), c.catalog().Database(name)); err != nil {
			return err
		}
	}
	if s.Number != nil {
		ix, err := c.createData(nil, false)
		if err != nil {
			return err
		}
		*s.Number, c.dropped = catalog.NumberOf(ix.ID()), append(c.dropped, ix)
	}
	c.edit = func(d *catalog.Draft) {
		old := d.Database(name)
		edited := old.Clone()
		s.Edit(edited)
		d.PutDatabase(edited)
		if follower, ok := c.Language.(expr.EnumFollower); ok {
			followEnums(d, follower, old, edited)
		}
	}
	return nil
}

// followEnums brings tables and views up to date with the enum types that have changed.
func followEnums(d *catalog.Draft, follower expr.EnumFollower, old, edited *catalog.Database) {
	for _, was := range old.Enums {
		i := slices.IndexFunc(edited.Enums, func(e catalog.Enum) bool { return e.Number == was.Number })
		if i < 0 || was.Name == edited.Enums[i].Name && slices.Equal(was.Labels, edited.Enums[i].Labels) {
			continue
		}
		for _, t := range d.Tables(old.Name) {
			if now := edited.WithCurrentEnums(cmp.Or(follower.FollowEnum(d.Catalog, t, was, edited.Enums[i]), t)); now != t {
				d.PutTable(now)
			}
		}
	}
}

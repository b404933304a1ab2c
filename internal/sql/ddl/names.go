package ddl

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sqlerr"
)

// permit checks the privileges on a name and keeps its database from going away.
func (c *change) permit(name catalog.Name, needs catalog.Privileges) error {
	if err := c.Session.Require(name, needs); err != nil {
		return err
	}
	return c.Session.LockDatabase(name.Database, isolation.UseToWrite)
}

// open returns the existing table that a name means, locked unless it is temporary.
func (c *change) open(name catalog.Name, needs catalog.Privileges, wait *time.Duration) (*catalog.Table, error) {
	if c.standard {
		return c.openRelation(name, kindTable, needs, isolation.Exclusive)
	}
	name, err := c.Session.Qualify(name)
	if err != nil {
		return nil, err
	}
	if t := c.table(name, true); t != nil {
		return t, nil
	}
	if err := c.permit(name, needs); err != nil {
		return nil, err
	}
	if err := c.Session.LockTable(name, isolation.Exclusive, wait); err != nil {
		return nil, err
	}
	if t := c.table(name, false); t != nil {
		return t, nil
	}
	return nil, sqlerr.UnknownTable.New(name.Database, name.Table)
}

// lockToCreate locks a name unless a table has it, whose users there is no need to wait for.
func (c *change) lockToCreate(name catalog.Name) error {
	if err := c.Session.AwaitTable(name); err != nil {
		return err
	}
	if c.table(name, false) != nil {
		return sqlerr.TableExists.New(name.Table)
	}
	return c.Session.LockTable(name, isolation.Exclusive, nil)
}

func (c *change) lockRelated(name catalog.Name) error {
	return c.Session.LockRelated(name, isolation.Exclusive)
}

// reserve claims a name for a table, which must be free.
func (c *change) reserve(needs catalog.Privileges, name catalog.Name, temporary bool, lockName func(catalog.Name) error) (_ catalog.Name, err error) {
	if name, err = c.placed(name, temporary); err != nil {
		return name, err
	}
	if err := c.checkName("table", name.Table); err != nil {
		return name, err
	}
	if temporary {
		err = c.Session.Require(catalog.Name{Database: name.Database}, catalog.CreateTemporary)
	} else if err = c.permit(name, needs); err == nil && !c.standard {
		err = lockName(name)
	}
	switch {
	case err != nil:
	case c.catalog().Database(name.Database) == nil:
		err = sqlerr.UnknownDatabase.New(name.Database)
	case c.standard:
		err = c.claim(name, temporary, kindTable)
	case c.table(name, temporary) != nil:
		err = sqlerr.TableExists.New(name.Table)
	}
	return name, err
}

// excuse turns an error into a note if IF EXISTS or IF NOT EXISTS was given.
func (c *change) excuse(given bool, err error) error {
	if given {
		c.State.Note(err)
		return nil
	}
	return err
}

const maxNameLength = 64

func (c *change) checkName(kind, name string) error {
	switch {
	case c.standard: // whatever can be quoted will do
	case name == "" || strings.HasSuffix(name, " ") || strings.Contains(name, "\x00") || !utf8.ValidString(name):
		return sqlerr.BadName.New(kind, name)
	case utf8.RuneCountInString(name) > maxNameLength:
		return sqlerr.NameTooLong.New(name)
	}
	return nil
}

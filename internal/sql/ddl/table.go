package ddl

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
)

func (c *change) createTable(s *ast.CreateTable) error {
	name, err := c.reserve(catalog.Create, s.Name, s.Temporary, c.lockToCreate)
	if err != nil {
		return c.excuseExisting(s.IfNotExists, name.Table, err)
	}
	t := &catalog.Table{Collation: c.catalog().Database(name.Database).Collation}
	if s.Like != nil {
		model, _, err := c.Tables.Open(plan.Use{Name: *s.Like, Alias: s.Like.Table, Needs: catalog.Select})
		if err != nil {
			return err
		}
		if model != nil && model.View != nil {
			return sqlerr.WrongKind.New(model.Name.String(), "of type 'BASE TABLE'")
		}
		if model == nil {
			return sqlerr.NotSupported.New("CREATE TABLE … LIKE a system view")
		}
		t = model.Clone()
		t.ForeignKeys = nil
	}
	t.Name, t.Temporary, t.ExactNames = name, s.Temporary, c.standard && !c.rowIDs
	t.Access = c.newAccess()
	changes, err := c.expandLikes(s.Changes)
	if err != nil {
		return err
	}
	return c.newEditor(nil, t).run(changes)
}

func (c *change) alterTable(s *ast.AlterTable) error {
	needs := catalog.Alter
	if s.IndexOnly {
		needs = catalog.IndexPrivilege
	}
	t, err := c.open(s.Name, needs, s.Wait)
	if err != nil {
		return err
	}
	if t.View != nil {
		return sqlerr.WrongKind.New(t.Name.String(), "of type 'BASE TABLE'")
	}
	e := c.newEditor(t, t.Clone())
	e.ignore, e.algorithm, e.rewrite = s.Ignore, s.Algorithm, s.Algorithm == ast.Rewrite
	return e.run(s.Changes)
}

func (c *change) dropTables(s *ast.DropTables) error {
	var tables []*catalog.Table
	var missing []string
	// Locking in one order keeps two such statements from deadlocking.
	for _, name := range slices.SortedFunc(slices.Values(s.Names), compareNames) {
		name, err := c.Session.Qualify(name)
		if err != nil {
			return err
		}
		t := c.table(name, true)
		if t == nil && !s.Temporary {
			if t, err = c.open(name, catalog.Drop, s.Wait); err != nil && !errors.Is(err, sqlerr.UnknownTable) {
				return err
			}
		}
		if t == nil {
			missing = append(missing, name.String())
		} else if t.View != nil {
			c.late = c.excuse(s.IfExists, sqlerr.IsAView.New(name.Database, name.Table))
		} else {
			tables = append(tables, t)
		}
	}
	if err := c.drop(tables); err != nil || missing == nil {
		return err
	}
	// The tables that do exist are dropped even so.
	c.late = c.excuse(s.IfExists, sqlerr.DropNoTable.New(strings.Join(missing, ",")))
	return nil
}

func (c *change) discard(t *catalog.Table) {
	c.changed(t.Temporary)[t.Name] = nil
	for _, ix := range t.Indexes {
		c.dropped = append(c.dropped, ix.Data)
	}
}

func (c *change) drop(tables []*catalog.Table) error {
	for _, t := range tables {
		c.discard(t)
	}
	if c.State.ForeignKeyChecks && slices.ContainsFunc(tables, func(t *catalog.Table) bool { return len(c.children(t)) > 0 }) {
		return sqlerr.TableIsReferenced
	}
	return nil
}

func (c *change) truncate(s *ast.Truncate) error {
	t, err := c.open(s.Name, catalog.Drop, s.Wait)
	if err != nil {
		return err
	}
	if t.View != nil {
		return sqlerr.UnknownTable.New(t.Name.Database, t.Name.Table)
	}
	if children := c.children(t); len(children) > 0 && c.State.ForeignKeyChecks {
		return sqlerr.TruncateParent.New(c.Language.DescribeForeignKey(children[0], keysTo(children[0], t.Name)[0]))
	}
	return c.empty(t)
}

// empty gives a table new indexes with nothing in them. A sequence starts again.
func (c *change) empty(t *catalog.Table) (err error) {
	c.discard(t)
	t = t.Clone()
	for _, ix := range t.Indexes {
		if ix.Data, err = c.createData(nil, t.Temporary); err != nil {
			return err
		}
	}
	c.put(t)
	return nil
}

func (c *change) renameTables(s *ast.RenameTables) error {
	for i, from := range s.From {
		t, err := c.open(from, catalog.Alter, nil)
		if err == nil {
			err = c.rename(t, s.To[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *change) rename(t *catalog.Table, to catalog.Name) (err error) {
	if !t.Temporary {
		if to, err = c.Session.Qualify(to); err == nil {
			err = errors.Join(c.Session.Require(t.Name, catalog.Drop), c.Session.Require(to, catalog.Insert))
		}
	}
	if err == nil {
		to, err = c.reserve(catalog.Create, to, t.Temporary, c.lockRelated)
	}
	if err != nil {
		return err
	}
	from, renamed := t.Name, t.Clone()
	if err := c.editKeysTo(renamed, func(fk *catalog.ForeignKey) { fk.Parent = to }); err != nil {
		return err
	}
	if err := c.editReaders(t, func(s *catalog.Source) { s.Name = to }); err != nil {
		return err
	}
	for i, fk := range renamed.ForeignKeys {
		if number, generated := strings.CutPrefix(fk.Name, from.Table+keyInfix); generated && !c.standard {
			renamed.ForeignKeys[i].Name = to.Table + keyInfix + number
		}
	}
	renamed.Name, c.changed(t.Temporary)[from] = to, nil
	c.put(renamed)
	return nil
}

// editKeysTo changes every foreign key that refers to a table, which must be a private copy.
func (c *change) editKeysTo(parent *catalog.Table, edit func(*catalog.ForeignKey)) error {
	editAll := func(child *catalog.Table) {
		for i := range child.ForeignKeys {
			if child.ForeignKeys[i].Parent == parent.Name {
				edit(&child.ForeignKeys[i])
			}
		}
	}
	for _, child := range c.children(parent) {
		if err := c.lockRelated(child.Name); err != nil {
			return err
		}
		if child = c.table(child.Name, false); child != nil {
			child = child.Clone()
			editAll(child)
			c.put(child)
		}
	}
	editAll(parent)
	return nil
}

// freeName returns prefix and the least number from first on with which it is not taken.
func freeName(prefix string, first int, taken func(string) bool) string {
	for n := first; ; n++ {
		if name := prefix + strconv.Itoa(n); !taken(name) {
			return name
		}
	}
}

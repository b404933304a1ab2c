package ddl

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// Under expr.Traits.Standard tables, indexes and sequences are relations, with one set of names in
// each database, and an object that another depends on cannot be dropped alone.
const (
	kindTable    = "table"
	kindIndex    = "index"
	kindSequence = "sequence"
	kindView     = "view"
	anyKind      = ""
)

const maxNameBytes = 63

// all lists a database's temporary or lasting tables and sequences, as the change has them so far.
func (c *change) all(database string, temporary bool) []*catalog.Table {
	return c.overlaid(temporary, func() []*catalog.Table { return c.catalog().Tables(database) })
}

// overlaid applies the change so far to the temporary tables, or else to some lasting ones.
func (c *change) overlaid(temporary bool, lasting func() []*catalog.Table) []*catalog.Table {
	tables := map[catalog.Name]*catalog.Table{}
	if temporary {
		maps.Copy(tables, c.Temporary)
	} else {
		for _, t := range lasting() {
			tables[t.Name] = t
		}
	}
	overlay(tables, c.changed(temporary))
	return slices.SortedFunc(maps.Values(tables), func(a, b *catalog.Table) int { return compareNames(a.Name, b.Name) })
}

// withPart lists, as the change has them so far, at least those tables of a name's schema that have
// an index or a constraint of that name.
func (c *change) withPart(name catalog.Name, temporary bool) []*catalog.Table {
	tables := c.overlaid(temporary, func() []*catalog.Table { return c.catalog().WithPart(name) })
	return slices.DeleteFunc(tables, func(t *catalog.Table) bool { return t.Name.Schema != name.Schema })
}

// relation returns what has a name, and its kind. For an index it returns the table.
func (c *change) relation(name catalog.Name, temporary bool) (_ *catalog.Table, kind string) {
	if t := c.table(name, temporary); t != nil {
		return t, kindOf(t)
	}
	for _, t := range c.withPart(name, temporary) {
		if t.Index(name.Table) != nil {
			return t, kindIndex
		}
	}
	return nil, ""
}

// openRelation returns a table or a sequence, or the table of an index, locked unless it is temporary.
func (c *change) openRelation(name catalog.Name, kind string, needs catalog.Privileges, mode lock.Mode) (*catalog.Table, error) {
	name, err := c.Session.Qualify(name)
	if err != nil {
		return nil, err
	}
	// The name may mean something else after a wait, and the lock is then of no use.
	unlock := func() {}
	for locked := (catalog.Name{}); ; {
		t, found := c.relation(name, true)
		if t == nil {
			t, found = c.relation(name, false)
		}
		if t == nil || t.Name != locked {
			unlock()
		}
		switch {
		case t == nil:
			return nil, sqlerr.UnknownTable.New(name.Database, name.Table)
		case found != kind && kind == kindIndex:
			return nil, sqlerr.WrongKind.New(name.Table, "an "+kind)
		case found != kind && kind != anyKind:
			return nil, sqlerr.WrongKind.New(name.Table, "a "+kind)
		case t.Temporary:
			return t, nil
		case t.Name == locked:
			if err := c.Session.Require(t.Name, needs); err != nil {
				return nil, err
			}
			return t, nil
		}
		unlock = c.Session.MarkLocks()
		if err := c.permit(t.Name, needs); err != nil {
			return nil, err
		}
		if err := c.Session.LockTable(t.Name, mode, nil); err != nil {
			return nil, err
		}
		locked = t.Name
	}
}

// claim takes a free name for a new relation. It waits for another transaction that has claimed
// the name. The lock is not the table's, since to others there is as yet no table to wait for.
func (c *change) claim(name catalog.Name, temporary bool, kind string) error {
	if t, _ := c.relation(name, temporary); t != nil {
		return sqlerr.TableExists.New(name.Table)
	}
	if temporary {
		return nil
	}
	if !c.rowIDs {
		if exists, err := c.lockSchema(name.SchemaName(), isolation.UseToWrite); err != nil || !exists {
			return cmp.Or(err, sqlerr.UnknownSchema.New(name.Schema))
		}
	}
	if err := c.Session.LockName(name); err != nil {
		return err
	}
	switch t, _ := c.relation(name, false); {
	case t == nil:
		return nil
	case kind == kindTable:
		return sqlerr.TableNameRace.New(name.Table)
	}
	return sqlerr.NameRace.New(name.Table)
}

// excuseExisting is excuse for IF NOT EXISTS on a relation.
func (c *change) excuseExisting(given bool, name string, err error) error {
	if given = given && errors.Is(err, sqlerr.TableExists); given && c.standard {
		err = sqlerr.SkippedRelation.New(name)
	}
	return c.excuse(given, err)
}

// GenerateName joins a table's name, some columns' and a label, and numbers the label until the
// result is free. To fit, it shortens whichever of the first two is the longer.
func GenerateName(table string, columns []string, label string, taken func(string) bool) string {
	for n, suffix := 1, label; ; n, suffix = n+1, label+strconv.Itoa(n) {
		first, second, joint := table, strings.Join(columns, "_"), strings.Repeat("_", min(len(columns), 1))
		for len(first)+len(joint)+len(second)+1+len(suffix) > maxNameBytes {
			if len(first) > len(second) {
				first = first[:len(first)-1]
			} else {
				second = second[:len(second)-1]
			}
		}
		if name := strings.ToValidUTF8(first+joint+second, "") + "_" + suffix; !taken(name) {
			return name
		}
	}
}

func (c *change) alterRelation(s *ast.AlterTable) error {
	needs, mode, statement := catalog.Alter, isolation.BarWritersAlone, "ALTER TABLE"
	if s.IndexOnly {
		needs, mode, statement = catalog.IndexPrivilege, isolation.BarWriters, "CREATE INDEX"
	} else if slices.ContainsFunc(s.Changes, func(c ast.Change) bool { return phase(c) != referring }) {
		mode = isolation.Exclusive
	}
	adds := slices.ContainsFunc(s.Changes, hasExpressions)
	if adds {
		mode = isolation.Exclusive
	} else if !slices.ContainsFunc(s.Changes, func(c ast.Change) bool { _, validates := c.(*ast.Validate); return !validates }) {
		mode = isolation.Maintain
	}
	t, err := c.openRelation(s.Name, kindTable, needs, mode)
	if s.IfExists && errors.Is(err, sqlerr.UnknownTable) {
		return c.excuse(true, sqlerr.SkippedMissing.New("relation", s.Name.Table))
	}
	if err == nil {
		err = c.checkIdle(t, statement)
	}
	if err != nil {
		return err
	}
	e := c.newEditor(t, t.Clone())
	e.indexOnly = s.IndexOnly
	if err := e.run(s.Changes); err != nil || !s.IndexOnly || t.Temporary || adds {
		return err
	}
	// Its lock lets others add indexes too, so it must add to whatever definition they leave.
	delete(c.tables, t.Name)
	added := e.t.Indexes[len(t.Indexes):]
	c.edit = func(d *catalog.Draft) {
		extended := d.Table(t.Name).Clone()
		for _, ix := range added {
			extended.Indexes = append(extended.Indexes, new(*ix))
		}
		extended.Link()
		d.PutTable(extended)
	}
	return nil
}

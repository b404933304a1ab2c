package ddl

import (
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// openToDrop returns what openRelation does, or nil for a missing relation that IF EXISTS excuses.
func (c *change) openToDrop(name catalog.Name, kind string, ifExists bool) (*catalog.Table, error) {
	t, err := c.openRelation(name, kind, catalog.Drop, isolation.Exclusive)
	switch {
	case !errors.Is(err, sqlerr.UnknownTable):
		return t, err
	case !ifExists:
		return nil, dropMissing[kind].New(name.Table)
	}
	c.State.Note(sqlerr.SkippedMissing.New(kind, name.Table))
	return nil, nil
}

var dropMissing = map[string]sqlerr.Condition{kindTable: sqlerr.DropNoTable, kindIndex: sqlerr.DropNoIndex, kindSequence: sqlerr.DropNoSequence}

// checkIdle refuses to change a table that deferred checks may have yet to read.
func (c *change) checkIdle(t *catalog.Table, statement string) error {
	keys := slices.Clone(t.ForeignKeys)
	for _, child := range c.children(t) {
		keys = append(keys, keysTo(child, t.Name)...)
	}
	if !c.rowIDs && slices.ContainsFunc(keys, func(fk catalog.ForeignKey) bool { return c.State.Constraints.WaitingFor(fk.Name) }) {
		return sqlerr.ChecksWaiting.New(statement, t.Name.Table)
	}
	return nil
}

func (c *change) dropRelations(s *ast.DropTables) error {
	var tables []*catalog.Table
	for _, name := range s.Names {
		t, err := c.openToDrop(name, kindTable, s.IfExists)
		if t != nil {
			tables, err = append(tables, t), c.checkIdle(t, "DROP TABLE")
		}
		if err != nil {
			return err
		}
	}
	for _, t := range tables {
		c.discard(t)
	}
	if c.rowIDs { // the children keep their foreign keys
		return nil
	}
	for _, t := range tables {
		if err := c.dropDependents(t, s.Cascade); err != nil {
			return err
		}
	}
	return nil
}

// dropDependents follows the dropping of a table.
func (c *change) dropDependents(t *catalog.Table, cascade bool) error {
	if err := c.dropReaders(t, "", cascade); err != nil {
		return err
	}
	for _, fk := range t.ForeignKeys {
		if err := c.lockRelated(fk.Parent); err != nil {
			return err
		}
	}
	for _, child := range c.children(t) {
		if err := c.lockRelated(child.Name); err != nil {
			return err
		}
	}
	for _, child := range c.children(t) {
		for _, fk := range keysTo(child, t.Name) {
			if !cascade {
				return sqlerr.HasDependents.New("table "+t.Name.Table, describeKey(child, fk), "table "+t.Name.Table)
			}
			c.State.Note(sqlerr.DropCascaded.New(describeKey(child, fk)))
		}
		child = child.Clone()
		without(&child.ForeignKeys, func(fk catalog.ForeignKey) bool { return fk.Parent == t.Name })
		c.put(child)
	}
	return c.eachSequence(t, t.Columns, func(sequence *catalog.Table) error { return c.dropSequence(sequence, cascade) })
}

func describeKey(child *catalog.Table, fk catalog.ForeignKey) string {
	return "constraint " + fk.Name + " on table " + child.Name.Table
}

func (c *change) dropIndexes(s *ast.DropIndexes) error {
	for _, name := range s.Names {
		t, err := c.openToDrop(name, kindIndex, s.IfExists)
		if t != nil {
			err = c.newEditor(t, t.Clone()).run([]ast.Change{&ast.Remove{Object: ast.ObjectIndex, Name: name.Table}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *change) truncateRelations(s *ast.Truncate) error {
	var tables []*catalog.Table
	add := func(name catalog.Name) error {
		t, err := c.openRelation(name, kindTable, catalog.Truncate, isolation.Exclusive)
		if err != nil || slices.ContainsFunc(tables, isNamed(t.Name)) {
			return err
		}
		tables = append(tables, t)
		return c.checkIdle(t, "TRUNCATE")
	}
	for _, name := range append([]catalog.Name{s.Name}, s.Others...) {
		if err := add(name); err != nil {
			return err
		}
	}
	for i := 0; i < len(tables); i++ { //nolint:intrange // CASCADE lengthens the list
		for _, child := range c.children(tables[i]) {
			if slices.ContainsFunc(tables, isNamed(child.Name)) {
				continue
			}
			if !s.Cascade {
				return sqlerr.TruncateReferenced.New(child.Name.Table, tables[i].Name.Table)
			}
			c.State.Note(sqlerr.TruncateCascaded.New(child.Name.Table))
			if err := add(child.Name); err != nil {
				return err
			}
		}
	}
	for _, t := range tables {
		err := c.empty(t)
		if err == nil && s.Restart {
			err = c.eachSequence(t, t.Columns, c.empty)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isNamed(name catalog.Name) func(*catalog.Table) bool {
	return func(t *catalog.Table) bool { return t.Name == name }
}

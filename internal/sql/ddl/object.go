package ddl

import (
	"errors"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

func kindOf(t *catalog.Table) string { return t.Securable().Noun }

func describe(t *catalog.Table) string { return kindOf(t) + " " + t.Name.Local() }

// openToAlter returns what openRelation does, or nil for a missing relation that IF EXISTS excuses.
func (c *change) openToAlter(name catalog.Name, kind string, mode lock.Mode, ifExists bool) (*catalog.Table, error) {
	t, err := c.openRelation(name, kind, catalog.Alter, mode)
	if ifExists && errors.Is(err, sqlerr.UnknownTable) {
		return nil, c.excuse(true, sqlerr.SkippedMissing.New("relation", name.Table))
	}
	return t, err
}

func (c *change) alterObject(s *ast.AlterRelation) error {
	t, err := c.openToAlter(s.Name, anyKind, choose(s.Comment != nil, isolation.Maintain, isolation.Exclusive), s.IfExists)
	if t == nil {
		return err
	}
	t = t.Clone()
	ix := t.Index(s.Name.Table)
	switch {
	case s.Comment != nil:
		err = setComment(t, ix, s)
	case ix != nil && s.Rename != "":
		err = c.claim(t.Name.Sibling(s.Rename), t.Temporary, kindIndex)
		ix.Name = s.Rename
	case ix != nil:
		return sqlerr.NotATable.New(ix.Name)
	case s.Owner != "":
		err = c.giveRelation(t, s.Owner)
	case s.Rename != "":
		return c.move(t, t.Name.Sibling(s.Rename))
	case s.Schema != t.Name.SchemaName():
		return c.moveToSchema(t, s.Schema)
	}
	c.put(t)
	return err
}

func setComment(t *catalog.Table, ix *catalog.Index, s *ast.AlterRelation) error {
	check := slices.IndexFunc(t.Checks, func(c catalog.Check) bool { return c.Name == s.Part })
	reference := slices.IndexFunc(t.ForeignKeys, func(fk catalog.ForeignKey) bool { return fk.Name == s.Part })
	switch {
	case s.Object == ast.ObjectColumn && t.Column(s.Part) < 0:
		return sqlerr.NoSuchColumn.New(s.Part, t.Name.Table)
	case s.Object == ast.ObjectColumn:
		t.Columns[t.Column(s.Part)].Comment = *s.Comment
	case ix != nil:
		ix.Comment = *s.Comment
	case s.Part == "":
		t.Comment = *s.Comment
	case check >= 0:
		t.Checks[check].Comment = *s.Comment
	case reference >= 0:
		t.ForeignKeys[reference].Comment = *s.Comment
	case t.Index(s.Part) != nil:
		t.Index(s.Part).Comment = *s.Comment
	default:
		return sqlerr.NoSuchConstraint.New(s.Part, t.Name.Table)
	}
	return nil
}

func (c *change) moveToSchema(t *catalog.Table, schema string) error {
	if t.Temporary {
		return sqlerr.NotSupported.New("moving a temporary table to a schema")
	}
	for _, ix := range t.Indexes[1:] {
		if err := c.claim(t.Name.In(schema).Sibling(ix.Name), false, kindIndex); err != nil {
			return err
		}
	}
	if err := c.move(t, t.Name.In(schema)); err != nil {
		return err
	}
	return c.eachSequence(t, t.Columns, func(sequence *catalog.Table) error { return c.move(sequence, sequence.Name.In(schema)) })
}

// move renames a relation, also in the defaults that draw from it.
func (c *change) move(t *catalog.Table, to catalog.Name) error {
	if err := c.rename(t, to); err != nil || t.Sequence == nil {
		return err
	}
	return c.editDrawers(t, func(owner catalog.Name, column *catalog.Column) error {
		column.Default = strings.ReplaceAll(column.Default, catalog.NextValueOf(t.Name), catalog.NextValueOf(to))
		if owner.Sibling(column.Sequence) == t.Name {
			column.Sequence = choose(owner.Schema == to.Schema, to.Table, "")
		}
		return nil
	})
}

package ddl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

func (c *change) createSequence(s *ast.CreateSequence) error {
	name, err := c.placed(s.Name, false)
	if err == nil {
		err = c.permit(name, catalog.Create)
	}
	if err == nil {
		err = c.addSequence(name, c.newAccess().Owner, false, s.Options)
	}
	if err == nil {
		err = c.ownedBy(c.table(name, false), s.Options.OwnedBy)
	}
	return c.excuseExisting(s.IfNotExists, name.Table, err)
}

func (c *change) addSequence(name catalog.Name, owner string, temporary bool, options ast.SequenceOptions) (err error) {
	t := &catalog.Table{Name: name, Access: catalog.Access{Owner: owner}, Temporary: temporary, ExactNames: true, Indexes: []*catalog.Index{{}}}
	if err = c.claim(name, temporary, kindSequence); err != nil {
		return err
	}
	if t.Sequence, err = newSequence(options); err != nil {
		return err
	}
	if t.Indexes[0].Data, err = c.createData(nil, temporary); err != nil {
		return err
	}
	c.put(t)
	c.stage() // a default that names it is about to be bound
	return nil
}

func newSequence(o ast.SequenceOptions) (*catalog.Sequence, error) {
	top := int64(math.MaxInt64) >> (64 - 8*cmp.Or(o.Size, 8))
	s := &catalog.Sequence{Increment: *cmp.Or(o.Increment, new(int64(1))), Least: 1, Greatest: top, Cycle: o.Cycle != nil && *o.Cycle, Size: cmp.Or(o.Size, 8)}
	first := &s.Least
	if s.Increment < 0 {
		s.Least, s.Greatest, first = -top-1, -1, &s.Greatest
	}
	s.Least, s.Greatest = *cmp.Or(o.Least, &s.Least), *cmp.Or(o.Greatest, &s.Greatest)
	s.Start = *cmp.Or(o.Start, first)
	bad := func(format string, args ...any) (*catalog.Sequence, error) {
		return nil, sqlerr.BadSequence.New(fmt.Sprintf(format, args...))
	}
	typeName := map[int]string{2: "smallint", 4: "integer"}[o.Size]
	switch {
	case s.Increment == 0:
		return bad("INCREMENT must not be zero")
	case s.Greatest > top || s.Greatest < -top-1:
		return bad("MAXVALUE (%d) is out of range for sequence data type %s", s.Greatest, typeName)
	case s.Least > top || s.Least < -top-1:
		return bad("MINVALUE (%d) is out of range for sequence data type %s", s.Least, typeName)
	case s.Least >= s.Greatest:
		return bad("MINVALUE (%d) must be less than MAXVALUE (%d)", s.Least, s.Greatest)
	case s.Start < s.Least:
		return bad("START value (%d) cannot be less than MINVALUE (%d)", s.Start, s.Least)
	case s.Start > s.Greatest:
		return bad("START value (%d) cannot be greater than MAXVALUE (%d)", s.Start, s.Greatest)
	case s.Least == math.MinInt64 && s.Greatest == math.MaxInt64: // one number must stay outside
		if s.Increment > 0 {
			s.Greatest--
		} else {
			s.Least++
		}
	}
	return s, nil
}

// ownSequence makes the sequence of a serial or identity column.
func (e *editor) ownSequence(column *catalog.Column, options ast.SequenceOptions) error {
	if !column.Type.Kind.IsInteger() || column.Type.Name != "" {
		return sqlerr.BadSequence.New("identity column type must be smallint, integer, or bigint")
	}
	name := e.t.Name.Sibling(cmp.Or(options.Name, GenerateName(e.t.Name.Table, []string{column.Name}, "seq", e.relationTaken)))
	column.Sequence, column.Default, column.NotNull = name.Table, catalog.NextValueOf(name), true
	options.Size = column.Type.Size
	return e.addSequence(name, e.t.Owner, e.t.Temporary, options)
}

// eachSequence locks and visits the sequences that some of a table's columns own.
func (c *change) eachSequence(t *catalog.Table, columns []*catalog.Column, visit func(*catalog.Table) error) error {
	for _, column := range columns {
		name := t.Name.Sibling(column.Sequence)
		if column.Sequence != "" && !t.Temporary {
			if err := c.lockRelated(name); err != nil {
				return err
			}
		}
		if sequence := c.table(name, t.Temporary); sequence != nil {
			if err := visit(sequence); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *change) dropSequences(s *ast.DropSequences) error {
	for _, name := range s.Names {
		t, err := c.openToDrop(name, kindSequence, s.IfExists)
		if t != nil {
			err = c.dropSequence(t, s.Cascade)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *change) dropSequence(sequence *catalog.Table, cascade bool) error {
	c.discard(sequence)
	return c.editDrawers(sequence, func(table catalog.Name, column *catalog.Column) error {
		if strings.Contains(column.Default, catalog.NextValueOf(sequence.Name)) {
			dependent := "default value for column " + column.Name + " of table " + table.Local()
			if !cascade || column.Identity {
				return sqlerr.HasDependents.New(describe(sequence), dependent, describe(sequence))
			}
			c.State.Note(sqlerr.DropCascaded.New(dependent))
			column.Default = ""
		}
		if table.Sibling(column.Sequence) == sequence.Name {
			column.Sequence = ""
		}
		return nil
	})
}

// settleSequences lets go of the sequences of dropped columns, once the table no longer names them.
func (e *editor) settleSequences() error {
	if e.old == nil {
		return nil
	}
	gone := slices.DeleteFunc(slices.Clone(e.old.Columns), func(old *catalog.Column) bool {
		return slices.ContainsFunc(e.t.Columns, func(c *catalog.Column) bool { return e.origin[c] == old })
	})
	return e.eachSequence(e.old, gone, func(sequence *catalog.Table) error { return e.dropSequence(sequence, false) })
}

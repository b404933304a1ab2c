package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// editDrawers changes each column that owns a sequence or draws from it.
func (c *change) editDrawers(sequence *catalog.Table, edit func(table catalog.Name, column *catalog.Column) error) error {
	for _, t := range c.all(sequence.Name.Database, sequence.Temporary) {
		concerned := func(column *catalog.Column) bool {
			return t.Name.Sibling(column.Sequence) == sequence.Name || strings.Contains(column.Default, catalog.NextValueOf(sequence.Name))
		}
		if !slices.ContainsFunc(t.Columns, concerned) {
			continue
		}
		t, err := c.openRelation(t.Name, kindTable, catalog.Alter, isolation.Exclusive)
		if err != nil {
			return err
		}
		t = t.Clone()
		for _, column := range t.Columns {
			if concerned(column) {
				err = cmp.Or(err, edit(t.Name, column))
			}
		}
		if c.put(t); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) alterSequence(s *ast.AlterSequence) error {
	t, err := c.openToAlter(s.Name, kindSequence, isolation.BarWritersAlone, s.IfExists)
	if t == nil {
		return err
	}
	return cmp.Or(c.retune(t, s.Options), c.ownedBy(t, s.Options.OwnedBy))
}

// retune gives a sequence new options. It gets a new counter, so that a rollback brings back the old one.
func (c *change) retune(t *catalog.Table, o ast.SequenceOptions) error {
	if o == (ast.SequenceOptions{OwnedBy: o.OwnedBy}) {
		return nil
	}
	old := t.Sequence
	counter, err := t.Indexes[0].Data.Counter()
	if err != nil {
		return err
	}
	usual, _ := newSequence(ast.SequenceOptions{Size: old.Size, Increment: &old.Increment})
	if o.Least == nil && !o.NoLeast && old.Least != usual.Least {
		o.Least = &old.Least
	}
	if o.Greatest == nil && !o.NoGreatest && old.Greatest != usual.Greatest {
		o.Greatest = &old.Greatest
	}
	o.Size, o.Start, o.Increment, o.Cycle = cmp.Or(o.Size, old.Size), cmp.Or(o.Start, &old.Start), cmp.Or(o.Increment, &old.Increment), cmp.Or(o.Cycle, &old.Cycle)
	q, err := newSequence(o)
	if err != nil {
		return err
	}
	next, _ := old.At(counter.Last())
	position := q.Position(next)
	if o.Restart {
		if next = *cmp.Or(o.RestartAt, &q.Start); !q.Holds(next) {
			return sqlerr.BadSequence.New(fmt.Sprintf("RESTART value (%d) is out of bounds (%d..%d)", next, q.Least, q.Greatest))
		}
		position = q.Position(next)
	} else if counter.Last() != 0 && old.Holds(next-old.Increment) {
		position = q.After(next - old.Increment)
	}
	if err := c.empty(t); err != nil {
		return err
	}
	t = c.table(t.Name, t.Temporary)
	t.Sequence = q
	if counter, err = t.Indexes[0].Data.Counter(); err == nil {
		counter.Move(func(uint64) uint64 { return position })
	}
	return err
}

func (c *change) ownedBy(sequence *catalog.Table, owner *ast.SequenceOwner) error {
	if owner == nil {
		return nil
	}
	err := c.editDrawers(sequence, func(table catalog.Name, column *catalog.Column) error {
		if column.Identity {
			return sqlerr.NotSupported.New("changing the owner of an identity's sequence")
		} else if table.Sibling(column.Sequence) == sequence.Name {
			column.Sequence = ""
		}
		return nil
	})
	if err != nil || owner.Column == "" {
		return err
	}
	t, err := c.openRelation(owner.Table, kindTable, catalog.Alter, isolation.Exclusive)
	switch {
	case err != nil:
		return err
	case t.Name.Schema != sequence.Name.Schema:
		return sqlerr.WrongState.New("sequence must be in same schema as table it is linked to")
	case t.Column(owner.Column) < 0:
		return sqlerr.NoSuchColumn.New(owner.Column, t.Name.Table)
	}
	t = t.Clone()
	t.Columns[t.Column(owner.Column)].Sequence = sequence.Name.Table
	c.put(t)
	return nil
}

func (e *editor) setIdentity(s *ast.SetIdentity) error {
	at := e.t.Column(s.Column)
	if at < 0 {
		return sqlerr.NoSuchColumn.New(s.Column, e.t.Name.Table)
	}
	column := e.t.Columns[at]
	refusal := func(reason string) error {
		return sqlerr.WrongState.New(fmt.Sprintf(`column "%s" of relation "%s" %s`, s.Column, e.t.Name.Table, reason))
	}
	switch {
	case s.Add && !column.NotNull:
		return refusal("must be declared NOT NULL before identity can be added")
	case s.Add && column.Default != "":
		return refusal(choose(column.Identity, "is already an identity column", "already has a default value"))
	case s.Add:
		column.Identity, column.Always = true, *s.Always
		return e.ownSequence(column, s.Options)
	case !column.Identity:
		return e.excuse(s.IfExists, refusal("is not an identity column"))
	case s.Drop:
		owner := *column
		column.Identity, column.Always, column.Default, column.Sequence = false, false, "", ""
		return e.eachSequence(e.t, []*catalog.Column{&owner}, func(t *catalog.Table) error { e.discard(t); return nil })
	}
	column.Always = *cmp.Or(s.Always, &column.Always)
	return e.eachSequence(e.t, []*catalog.Column{column}, func(t *catalog.Table) error { return e.retune(t, s.Options) })
}

package exec

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A Mark is a table whose current row is to be locked.
type Mark struct {
	isolation.RowLock
	Table *catalog.Table
	// Row and Slots are where the table's scan has left the row.
	Row   *isolation.Row
	Slots []value.Value
}

// A Choice is a row of a join, as the snapshot has it, whose tables' rows are yet to be locked.
// If one has changed meanwhile, its new version takes its place beside the same rows of the other
// tables, and the choice stands only if the conditions still hold.
type Choice struct {
	State *expr.State
	Marks []Mark
	// Places are the slots of all the join's tables.
	Places []*value.Value
	// Recheck yields the current row if it satisfies the join.
	Recheck Source

	// saved holds the snapshot's values while newer ones are in Places: an enclosing loop of the
	// join has to go on with the row that it read.
	saved []value.Value
}

// lock locks the marked rows, and puts any newer versions in their slots.
func (c *Choice) lock() (isolation.Found, error) {
	txn, outcome := c.State.Txn.(isolation.LateLocker), isolation.Same
	for i := range c.Marks {
		m := &c.Marks[i]
		row, found, err := txn.LockRow(&m.Table.Indexes[0].Index, m.Row.Key, m.RowLock)
		switch {
		case err != nil || found == isolation.Gone || found == isolation.ChangedHere:
			return isolation.Gone, err
		case found == isolation.Newer:
			if outcome = found; len(c.saved) == 0 {
				for _, place := range c.Places {
					c.saved = append(c.saved, *place)
				}
			}
			m.Table.Decode(row.Value, m.Slots, m.Table.Fields)
		}
	}
	return outcome, nil
}

// Unchanged returns the test, for Recheck, that a place holds what it did in the snapshot.
func (c *Choice) Unchanged(place *value.Value) expr.Eval {
	return func() (value.Value, error) {
		i := slices.Index(c.Places, place)
		return value.Bool(i < 0 || value.Compare(c.saved[i], *place, value.Binary) == 0), nil
	}
}

// Lock yields the current row once it is locked. prepare computes what the statement makes of a
// row: before the lock, whose strength it may decide, and again for a newer version.
func (c *Choice) Lock(prepare Step) Source {
	return func(next Step) Step {
		again := c.Recheck(func() error {
			if err := prepare(); err != nil {
				return err
			}
			return next()
		})
		return func() error {
			if err := prepare(); err != nil {
				return err
			}
			found, err := c.lock()
			switch found {
			case isolation.Same:
				return next()
			case isolation.Newer:
				err = again()
			}
			for i, v := range c.saved {
				*c.Places[i] = v
			}
			c.saved = c.saved[:0]
			return err
		}
	}
}

// Sort orders the rows of src by keys, which it leaves in keyRow, and yields each back in its tables' slots.
func (c *Choice) Sort(src Source, keys []expr.Expr, by Sorting) (_ Source, keyRow []value.Value) {
	row := make([]value.Value, len(keys)+len(c.Places)+len(c.Marks))
	places, marks := row[len(keys):], row[len(keys)+len(c.Places):]
	pack := Do(func() error {
		for i, place := range c.Places {
			places[i] = *place
		}
		for i, m := range c.Marks {
			marks[i] = value.String(m.Row.Key)
		}
		return expr.EvalAll(keys, row)
	})
	unpack := Do(func() error {
		for i, place := range c.Places {
			*place = places[i]
		}
		for i, m := range c.Marks {
			m.Row.Key = marks[i].Str()
		}
		return nil
	})
	return Nest(Sort(c.State, Nest(src, pack), row, by), unpack), row[:len(keys)]
}

// propose builds the successor of the row in Old.
func (u *Updater) propose() error {
	u.announce()
	copy(u.Values, u.Old)
	if err := u.Assign(u.Set); err != nil {
		return err
	}
	return u.Validate(-1)
}

// Update locks and updates the row of the one mark, and yields it. It writes a version even if no
// value changes, since others' snapshots conflict with that too.
func (c *Choice) Update(u *Updater, changes *Changes) Source {
	if u.Resolver != nil {
		return c.updateResolving(u, changes)
	}
	m, keys := &c.Marks[0], u.KeyColumns()
	prepare := func() error {
		err := u.propose()
		m.Strength = isolation.NoKeyUpdate
		for _, column := range keys {
			if u.Old[column] != u.Values[column] {
				m.Strength = isolation.ForUpdate
			}
		}
		return err
	}
	return Nest(c.Lock(prepare), Do(func() error {
		if len(c.saved) > 0 && m.Strength == isolation.ForUpdate { // it may be only the newer version whose key changes
			if _, _, err := c.State.Txn.(isolation.LateLocker).LockRow(&m.Table.Indexes[0].Index, m.Row.Key, m.RowLock); err != nil {
				return err
			}
		}
		changes.count(1)
		return u.write(m.Row.Key, isolation.Share)
	}))
}

// KeyColumns lists the assigned columns that are part of a unique key.
func (u *Updater) KeyColumns() (columns []int) {
	for _, a := range u.Set {
		if slices.ContainsFunc(u.Table.Indexes, func(ix *catalog.Index) bool {
			return ix.Unique && slices.ContainsFunc(ix.Parts, func(p catalog.Part) bool { return p.Column == a.Column })
		}) {
			columns = append(columns, a.Column)
		}
	}
	return columns
}

// Delete locks and deletes the row of the one mark, and yields it.
func (c *Choice) Delete(w *Writer, changes *Changes) Source {
	m := &c.Marks[0]
	m.Strength = isolation.ForUpdate
	return Nest(c.Lock(Nothing), Do(func() error {
		changes.count(1)
		return w.Delete(m.Row.Key, m.Slots)
	}))
}

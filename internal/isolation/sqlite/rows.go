package sqlite

import (
	"cmp"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

// CanUse is always true, because definitions follow the snapshot.
func (*connection) CanUse(*isolation.Index) bool { return true }

func (*connection) Traces(isolation.Intent) bool { return false }

func (c *connection) Scan(s *isolation.Scan, span isolation.Span) error {
	if c.passing != nil && c.snapshot != nil && !s.Index.Data.Temporary() { // a dirty read
		return s.ReadView(c.client, span, c.passing.View, true)
	}
	return s.ReadView(c.client, span, c.view(), false)
}

// view returns what the running statement reads, which holds none of its own changes.
func (c *connection) view() mvcc.View {
	if c.snapshot == nil {
		return c.passing.Before(c.statement.Changes)
	}
	return c.snapshot.Before(c.statement.Changes)
}

// latest is for the writer, for whom nothing else changes.
func (c *connection) latest() mvcc.View { return mvcc.Latest(c.data) }

// CheckKey looks at each row again just before it is emitted, since a cascade from an earlier one
// may have changed it.
func (c *connection) CheckKey(s *isolation.Scan, span isolation.Span) error {
	check := *s
	if s.Intent >= isolation.Update {
		check.Match = func(row isolation.Row) (found bool, err error) {
			if row.Value, found, err = s.Index.Rows.Data.Get(row.Key, c.latest()); !found {
				return false, err
			}
			return s.Match(row)
		}
	}
	check.Batch = make([]mvcc.Entry, 0, 4)
	return check.ReadView(c.client, span, c.latest(), false)
}

// LockRow has nothing to lock. It only tells a write from meeting a row twice.
func (c *connection) LockRow(ix *isolation.Index, key string, how isolation.RowLock) (row isolation.Row, _ isolation.Found, err error) {
	if row.Key = key; how.ToWrite && c.data.Mark() == c.statement.Changes {
		return row, isolation.Same, nil
	}
	var found bool
	if row.Value, found, err = ix.Data.Get(key, c.latest()); !found {
		return row, isolation.Gone, err
	}
	if how.ToWrite {
		if read, _, err := ix.Data.Get(key, c.view()); err != nil || read != row.Value {
			return row, isolation.ChangedHere, err
		}
	}
	return row, isolation.Same, nil
}

func (c *connection) FindConflict(ix *isolation.Index, unique string, _ isolation.Strength) (e mvcc.Entry, found bool, err error) {
	if ix.Clustered() {
		e.Key = unique
		e.Value, found, err = ix.Data.Get(unique, c.latest())
		return e, found, err
	}
	e, err = c.first(ix, isolation.Equal(unique, true).Range, false)
	return e, e.Key != "", err
}

// first returns the first live entry of a range, or one with no key.
func (c *connection) first(ix *isolation.Index, r mvcc.Range, reverse bool) (_ mvcc.Entry, err error) {
	var one [1]mvcc.Entry
	for batch := one[:0]; len(batch) == 0 && err == nil && !r.Empty(); {
		batch, r, err = ix.Data.Read(batch, r, reverse, c.latest())
	}
	return one[0], err
}

func (c *connection) LastRow(ix *isolation.Index) (isolation.Row, error) {
	row, err := c.first(ix, mvcc.Range{High: cmp.Or(c.ceilings[ix.Data], mvcc.End)}, true)
	if err == nil && c.data.Mark() > 0 { // a lone INSERT has no use for it
		if c.ceilings == nil {
			c.ceilings = map[*mvcc.Index]string{}
		}
		c.ceilings[ix.Data] = mvcc.After(row.Key)
	}
	return row, err
}

func (c *connection) UseCounter(ix *isolation.Index, _ bool) error {
	counter, err := ix.Data.Counter()
	if err == nil {
		c.counters = append(c.counters, counterUse{counter, counter.Last()})
	}
	return err
}

func (c *connection) Insert(ix *isolation.Index, e isolation.Entry, _ isolation.Intent) error {
	if e.Unique != "" {
		if _, taken, err := c.FindConflict(ix, e.Unique, 0); err != nil {
			return err
		} else if taken {
			return isolation.ErrDuplicate
		}
	}
	if ceiling, ok := c.ceilings[ix.Data]; ok && e.Key >= ceiling {
		c.ceilings[ix.Data] = mvcc.After(e.Key)
	}
	return c.Update(ix, e.Entry)
}

func (c *connection) Update(ix *isolation.Index, row isolation.Row) error {
	c.dirty = c.dirty || !ix.Data.Temporary()
	ix.Data.LatchAt(row.Key)
	defer ix.Data.Unlatch()
	return c.data.Put(ix.Data, row.Key, row.Value)
}

func (c *connection) Delete(ix *isolation.Index, key string) error {
	c.dirty = c.dirty || !ix.Data.Temporary()
	ix.Data.LatchAt(key)
	defer ix.Data.Unlatch()
	r, err := ix.Data.Seek(key)
	if err != nil {
		return err
	}
	return c.data.Delete(ix.Data, key, r.Value)
}

func (c *connection) Sight(*isolation.Scan) (isolation.Sight, mvcc.View) {
	if c.passing != nil && c.snapshot != nil {
		return isolation.OfUncommitted, mvcc.View{}
	}
	return isolation.OfSnapshot, c.view()
}

func (c *connection) NextView() mvcc.View {
	if c.snapshot == nil {
		return c.latest()
	}
	return c.snapshot.View
}

package innodb

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

func (t *txn) CanUse(ix *isolation.Index) bool {
	return t.snapshot == nil || ix.Data.ExistsIn(t.snapshot.View)
}

func (t *txn) Scan(s *isolation.Scan, span isolation.Span) error {
	strength, locking := t.strengthFor(s.Intent)
	if !locking {
		view := t.view()
		if !s.Index.Data.ExistsIn(view) || s.Narrower != nil && !s.Narrower.Data.ExistsIn(view) {
			return sqlerr.DefinitionChanged
		}
		return s.ReadView(t.client, span, view, t.level == isolation.ReadUncommitted || t.rows > 0)
	}
	if s.Narrower != nil { // InnoDB would read that index, so its records are the ones to lock
		narrow := *s
		narrow.Index, narrow.Covering = s.Narrower, true
		s = &narrow
	}
	if !t.CanUse(s.Index) {
		return sqlerr.DefinitionChanged
	}
	t.intend(s.Index, strength == exclusive)
	c := cursor{txn: t, scan: s, span: span, strength: strength, patience: t.patience(), position: span.Low, first: true}
	if s.SkipLocked {
		c.patience = 0
	} else if s.Timeout != nil {
		c.patience = policy(*s.Timeout)
	}
	if c.reverse = s.Reverse && !span.Unique; c.reverse {
		c.position = span.High
	}
	return c.run()
}

func (t *txn) Traces(intent isolation.Intent) bool {
	_, locking := t.strengthFor(intent)
	return locking
}

func (t *txn) strengthFor(intent isolation.Intent) (strength lock.Mode, locking bool) {
	switch intent {
	case isolation.Read:
		return shared, t.level == isolation.Serializable && !t.lone
	case isolation.Feed:
		return shared, t.gaps
	case isolation.Consult, isolation.Share:
		return shared, true
	}
	return exclusive, true
}

// A cursor is a locking scan of one span. It holds no latch between records, only a position.
type cursor struct {
	*txn
	scan     *isolation.Scan
	span     isolation.Span
	strength lock.Mode
	patience policy
	reverse  bool

	position string // the next record is the first from here or, in reverse, the last below it
	first    bool   // no row has been offered yet
	started  bool
	done     bool
	// insist is set when a locked row matched as it stood, so the row is worth a wait.
	insist bool
}

func (c *cursor) run() error {
	for !c.done {
		if err := c.client.Interrupted(); err != nil {
			return err
		}
		var r mvcc.Record
		a := latched(c.scan.Index, c.position, func() (a attempt) {
			r, a = c.lockNext()
			return a
		})
		var again bool
		var err error
		switch c.insist = c.insist && a.failed(); {
		case a.failed():
			again, err = c.blocked(r, a)
		case c.done:
		case r.Deleted:
			c.done = c.span.Unique && c.scan.Index.Clustered()
		case c.scan.Index.Clustered():
			err = c.visitRow(r, a.outcome == lock.Acquired)
		default:
			again, err = c.visitEntry(r)
		}
		if err != nil {
			return err
		}
		// After a wait the cursor stands on the same record, or its neighbour if that has gone.
		if c.position = r.Key; again == c.reverse && !c.done {
			c.position = mvcc.After(r.Key)
		}
	}
	return nil
}

func (c *cursor) inSpan(key string) bool { return key >= c.span.Low && key < c.span.High }

// lockNext finds the next record and asks for the lock that InnoDB takes on it.
func (c *cursor) lockNext() (r mvcc.Record, a attempt) {
	ix := c.scan.Index
	if c.reverse && !c.started && c.gaps {
		if r, a.err = ix.Data.Seek(c.span.High); a.err == nil {
			a = c.lockRecord(ix, r, c.strength|gap, c.patience)
		}
	}
	if c.started = true; a.err != nil {
		return r, a
	}
	switch {
	case c.reverse:
		r, a.err = ix.Data.Before(c.position)
	case !c.gaps && !c.span.Exact && !c.span.Unique:
		r, a.err = ix.Data.SeekUndeleted(c.position)
	default:
		r, a.err = ix.Data.Seek(c.position)
	}
	mode := nextKey
	switch {
	case a.err != nil || r.Key == "":
		c.done = true
		return r, a
	case r.Key == mvcc.End || c.span.Exact && !c.inSpan(r.Key) && (!c.reverse || c.first):
		// An equality search can tell that it is past its matches without locking a record.
		if c.done = true; !c.gaps {
			return r, attempt{}
		}
		mode = gap
	case !c.gaps && r.Deleted && !r.Writer.Active():
		return r, attempt{}
	case !c.gaps || ix.Clustered() && !c.reverse && r.Key == c.span.Low:
		mode = record // nothing in the gap before the lower bound itself could match
	}
	patience := c.patience
	if c.semiConsistent() {
		patience = 0
	}
	return r, c.takeRelay(c.lockRecord(ix, r, c.strength|mode, patience))
}

// semiConsistent reports whether an UPDATE may pass a locked row that does not match as it stands.
func (c *cursor) semiConsistent() bool {
	allowed := c.level == isolation.ReadUncommitted || !c.gaps && !c.client.Settings.SnapshotCheck
	return allowed && c.scan.Intent == isolation.Update && c.scan.Index.Clustered() && !c.span.Unique && !c.insist
}

// blocked deals with a lock that was not granted, and reports whether to look at the record again.
func (c *cursor) blocked(r mvcc.Record, a attempt) (again bool, err error) {
	switch {
	case a.err != nil:
		return false, a.err
	case a.relay != nil:
		return true, c.await(a, c.patience)
	case c.scan.SkipLocked:
		return false, nil
	case !c.semiConsistent():
		return true, c.await(a, c.patience)
	}
	judged := mvcc.Latest(nil)
	if c.client.Settings.SnapshotCheck { // so this is READ UNCOMMITTED
		judged = mvcc.Dirty
	}
	row, found, err := c.scan.Index.RowOf(mvcc.Entry{Key: r.Key}, judged)
	if !found {
		return false, err
	}
	if c.done = !c.inSpan(r.Key); c.done {
		return false, nil
	}
	c.insist, err = c.scan.Match(row)
	return c.insist, err
}

// visitRow offers a locked record of the clustered index. A range ends only at a live record
// beyond it, which is therefore locked too.
func (c *cursor) visitRow(r mvcc.Record, newlyLocked bool) (err error) {
	matched := false
	if c.done = !c.inSpan(r.Key); !c.done {
		matched, err = c.offer(isolation.Row{Key: r.Key, Value: r.Value})
	}
	if !matched && newlyLocked && !c.gaps && !c.scan.Lookup && r.Writer != c.data && err == nil {
		c.locks.Release(&c.holder, resource(c.scan.Index.Data, r.Key))
	}
	return err
}

func (c *cursor) offer(row isolation.Row) (matched bool, err error) {
	c.first, c.done = false, c.span.Unique
	return c.scan.Offer(row)
}

// visitEntry goes from a locked entry of a secondary index to its row. Neither is unlocked again.
func (c *cursor) visitEntry(r mvcc.Record) (again bool, err error) {
	s, beyond := c.scan, !c.inSpan(r.Key)
	indexOnly := s.Covering && c.strength == shared
	// A query tests the range and what else it can on the entry alone, before locking the row.
	pushedDown := s.Intent < isolation.Update && !s.Covering && !c.reverse && !c.span.Unique
	if beyond && (indexOnly || pushedDown) {
		c.done = true
		return false, nil
	}
	if indexOnly || pushedDown && s.MatchIndexed != nil {
		// With the entry locked, the committed row agrees with it in the indexed columns.
		row, found, err := s.Index.RowOf(mvcc.Entry{Key: r.Key, Value: r.Value}, mvcc.Latest(c.data))
		if !found {
			return false, err
		}
		if indexOnly {
			_, err = c.offer(row)
			return false, err
		}
		if matched, err := s.MatchIndexed(row); !matched {
			return false, err
		}
	}
	row, a := c.lockRow(s.Index, r, c.strength, c.patience)
	switch {
	case a.failed():
		return c.blocked(r, a)
	case beyond:
		c.done = true
	default:
		_, err = c.offer(row)
	}
	return false, err
}

// lockRow locks the row of a live entry that the transaction has locked.
func (t *txn) lockRow(ix *isolation.Index, entry mvcc.Record, strength lock.Mode, p policy) (row isolation.Row, a attempt) {
	key := ix.RowKey(entry.Key, entry.Value)
	a = latched(ix.Rows, key, func() attempt {
		r, err := ix.Rows.Data.Seek(key)
		if err != nil {
			return attempt{err: err}
		}
		row = isolation.Row{Key: r.Key, Value: r.Value}
		return t.lockRecord(ix.Rows, r, strength|record, p)
	})
	return row, a
}

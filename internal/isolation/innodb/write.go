package innodb

import (
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

func (t *txn) Insert(ix *isolation.Index, e isolation.Entry, onDuplicate isolation.Intent) error {
	strength := shared
	if onDuplicate >= isolation.Lock {
		strength = exclusive
		t.replacing.Store(true)
	}
	t.intend(ix, true)
	return t.retry(ix, e.Key, func() attempt {
		if e.Unique != "" && !ix.Clustered() {
			if a := t.checkUnique(ix, e.Unique, strength); a.failed() {
				return a
			}
		}
		r, err := ix.Data.Seek(e.Key)
		switch {
		case err != nil:
			return attempt{err: err}
		case r.Key != e.Key:
			return t.insertBefore(ix, e, r.Key)
		case ix.Clustered():
			if a := t.lockRecord(ix, r, strength|record, t.patience()); a.failed() {
				return a
			}
		}
		if !r.Deleted {
			return attempt{err: isolation.ErrDuplicate}
		}
		return t.overwrite(ix, r, func() error { return t.data.Put(ix.Data, e.Key, e.Value) })
	})
}

// counterKey, which no record has, is what InnoDB's AUTO-INC lock on a table is held on.
const counterKey = ""

// UseCounter has a statement of unknown length keep the counter to itself, so that its keys are
// consecutive. Others only queue for it while such a statement is about.
func (t *txn) UseCounter(ix *isolation.Index, bulk bool) error {
	counter := resource(ix.Data, counterKey)
	if !bulk && !t.locks.InUse(counter) {
		return nil
	}
	t.intend(ix, true)
	t.counter = &counter
	if a := t.acquire(ix, counterKey, exclusive|record, t.patience(), 0); a.failed() {
		return t.await(a, t.patience())
	}
	return nil
}

// checkUnique looks for a live entry with the given start. If there is any entry with it, deleted
// or not, it locks those and the next one with their gaps, at every isolation level.
func (t *txn) checkUnique(ix *isolation.Index, unique string, strength lock.Mode) attempt {
	for position := unique; ; {
		r, err := ix.Data.Seek(position)
		same := strings.HasPrefix(r.Key, unique)
		if err != nil || !same && position == unique {
			return attempt{err: err}
		}
		if a := t.lockRecord(ix, r, strength|nextKey, t.patience()); a.failed() || !same {
			return a
		}
		if !r.Deleted {
			return attempt{err: isolation.ErrDuplicate}
		}
		position = mvcc.After(r.Key)
	}
}

func (t *txn) insertBefore(ix *isolation.Index, e isolation.Entry, next string) attempt {
	a := t.acquire(ix, next, exclusive|insertion, t.patience(), lock.Implicit)
	if a.failed() {
		return a
	}
	if a.err = t.changed(ix, t.data.Put(ix.Data, e.Key, e.Value)); a.err == nil {
		t.splitGap(ix.Data, e.Key, next)
	}
	return a
}

// overwrite changes a record once no other transaction has a lock on it. None can have an
// uncommitted version of it, since this one has the row.
func (t *txn) overwrite(ix *isolation.Index, r mvcc.Record, write func() error) (a attempt) {
	if r.Writer != t.data || !ix.Clustered() {
		a = t.acquire(ix, r.Key, exclusive|record, t.patience(), lock.Implicit)
	}
	if !a.failed() {
		a.err = t.changed(ix, write())
	}
	return a
}

func (t *txn) changed(ix *isolation.Index, err error) error {
	if err == nil && ix.Clustered() {
		t.rows++
		t.weigh()
	}
	return err
}

func (t *txn) Update(ix *isolation.Index, row isolation.Row) error {
	ix.Data.LatchAt(row.Key)
	defer ix.Data.Unlatch()
	t.updated = true
	return t.changed(ix, t.data.Put(ix.Data, row.Key, row.Value))
}

func (t *txn) Delete(ix *isolation.Index, key string) error {
	return t.retry(ix, key, func() attempt {
		if ix.Clustered() { // the scan has locked it
			return attempt{err: t.changed(ix, t.data.Delete(ix.Data, key, ""))}
		}
		r, err := ix.Data.Seek(key)
		if err != nil {
			return attempt{err: err}
		}
		return t.overwrite(ix, r, func() error { return t.data.Delete(ix.Data, key, r.Value) })
	})
}

// CheckKey share-locks the entries that match, without their gaps, and the gap where it finds no
// more. To cascade, it also locks their rows exclusively.
func (t *txn) CheckKey(s *isolation.Scan, span isolation.Span) error {
	ix := s.Index
	t.intend(ix, false)
	for position := span.Low; ; {
		var r mvcc.Record
		err := t.retry(ix, position, func() (a attempt) {
			if r, a.err = ix.Data.Seek(position); a.err != nil {
				return a
			}
			switch {
			case r.Key >= span.High && t.gaps:
				return t.lockRecord(ix, r, shared|gap, t.patience())
			case r.Key >= span.High:
				return a
			case r.Deleted && t.gaps:
				return t.lockRecord(ix, r, shared|nextKey, t.patience())
			}
			return t.lockRecord(ix, r, shared|record, t.patience())
		})
		if err != nil || r.Key >= span.High {
			return err
		}
		if position = mvcc.After(r.Key); !r.Deleted {
			if err := t.offerReferenced(s, r); err != nil {
				return err
			}
		}
	}
}

func (t *txn) offerReferenced(s *isolation.Scan, entry mvcc.Record) error {
	if s.Intent < isolation.Lock {
		return s.Emit()
	}
	t.intend(s.Index, true)
	for {
		row, a := t.lockRow(s.Index, entry, exclusive, t.patience())
		if a.failed() {
			if err := t.await(a, t.patience()); err != nil {
				return err
			}
			continue
		}
		// A cascade can come back to a row whose deletion, by this statement, is under way.
		_, live, err := s.Index.Rows.Data.Get(row.Key, mvcc.Dirty)
		if live {
			_, err = s.Offer(row)
		}
		return err
	}
}

package postgres

import (
	"cmp"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

func (*txn) UseCounter(*isolation.Index, bool) error { return nil }

// Insert counts a duplicate as a write too, so that a SERIALIZABLE transaction that looked for the
// key first is told to retry. With an intent from Lock on, the caller will resolve it instead.
func (t *txn) Insert(ix *isolation.Index, e isolation.Entry, onDuplicate isolation.Intent) error {
	t.enlist()
	_, taken, err := t.probe(ix, e.Unique, &e.Entry)
	switch {
	case err != nil:
		return err
	case taken && (t.serial == nil || onDuplicate >= isolation.Lock):
		return isolation.ErrDuplicate
	case taken:
		return cmp.Or(t.serial.Inserted(ix, e.Key), isolation.ErrDuplicate)
	case t.serial == nil:
		return nil
	}
	if err = t.serial.Inserted(ix, e.Key); err != nil || e.Unique == "" {
		return err
	}
	return t.trackLatest(ix, isolation.Equal(e.Unique, true).Range, nil)
}

func (t *txn) FindConflict(ix *isolation.Index, unique string, then isolation.Strength) (mvcc.Entry, bool, error) {
	e, found, err := t.probe(ix, unique, nil)
	if !found || err != nil {
		return e, false, err
	}
	key := ix.RowKey(e.Key, e.Value)
	if err = t.checkVisible(ix.Rows, key); err != nil && then != 0 {
		latest := t.data.Snapshot()
		defer latest.Release()
		_, _, failure := t.lockRow(ix.Rows, key, isolation.RowLock{Strength: then}, latest.View)
		err = cmp.Or(failure, err)
	} else if err == nil && t.serial != nil {
		// What the statement does next depends on the row, as if it had been read.
		noRow := func(isolation.Row) (bool, error) { return false, nil }
		read := &isolation.Scan{Index: ix, Match: noRow, Batch: make([]mvcc.Entry, 0, 2)}
		err = t.scan(read, isolation.Equal(unique, true), t.snapshot.View)
	}
	return e, err == nil, err
}

// occupy returns the occupant and, if there is none, adds the given entry in the same step.
func (t *txn) occupy(ix *mvcc.Index, unique string, add *mvcc.Entry) (mvcc.Record, lock.Resource, bool, error) {
	ix.LatchAt(unique)
	defer ix.Unlatch()
	r, what, busy, err := t.occupant(ix, unique)
	if err == nil && r.Key == "" && add != nil {
		err = t.data.Put(ix, add.Key, add.Value)
	}
	return r, what, busy, err
}

// probe finds the live entry that starts with unique, or else adds the given one, if any. It waits
// for whoever is changing such an entry or its row.
func (t *txn) probe(ix *isolation.Index, unique string, add *mvcc.Entry) (e mvcc.Entry, found bool, err error) {
	for settled := ""; ; {
		r, what, busy, err := t.occupy(ix.Data, unique, add)
		if err != nil || !busy && (r.Key == "" || r.Key == settled) {
			return mvcc.Entry{Key: r.Key, Value: r.Value}, r.Key != "", err
		}
		if !busy {
			// The row is under another latch, so the entry is looked at once more afterwards.
			settled = r.Key
			what, busy, err = t.rowBusy(ix.Rows.Data, ix.RowKey(r.Key, r.Value))
		}
		if busy {
			settled, err = "", t.awaitWriter(what)
		}
		if err != nil {
			return e, false, err
		}
	}
}

// occupant returns the first record that starts with unique and is live or busy, or one with no key.
func (t *txn) occupant(ix *mvcc.Index, unique string) (r mvcc.Record, what lock.Resource, busy bool, err error) {
	for position := unique; unique != ""; position = mvcc.After(r.Key) {
		if r, err = ix.Seek(position); err != nil || !strings.HasPrefix(r.Key, unique) {
			break
		}
		if what, busy = t.busy(ix, r); busy || !r.Deleted {
			return r, what, busy, nil
		}
	}
	return mvcc.Record{}, what, false, err
}

func (t *txn) rowBusy(rows *mvcc.Index, key string) (what lock.Resource, busy bool, err error) {
	rows.LatchAt(key)
	defer rows.Unlatch()
	r, err := rows.Seek(key)
	if r.Key == key {
		what, busy = t.busy(rows, r)
	}
	return what, busy, err
}

// Update counts as a change of the row's key if the row is locked FOR UPDATE, for whatever reason.
func (t *txn) Update(ix *isolation.Index, row isolation.Row) error {
	put := (*mvcc.Txn).Put
	if t.lockedKeys {
		if _, own := t.holders(resource(ix.Data, row.Key), 0); own == isolation.ForUpdate {
			put = (*mvcc.Txn).PutMajor
		}
	}
	return t.replaceRow(ix, row, put)
}

func (t *txn) Delete(ix *isolation.Index, key string) error {
	if ix.Clustered() {
		return t.replaceRow(ix, isolation.Row{Key: key}, (*mvcc.Txn).Delete)
	}
	ix.Data.LatchAt(key)
	defer ix.Data.Unlatch()
	r, err := ix.Data.Seek(key)
	if err != nil {
		return err
	}
	return t.data.Delete(ix.Data, key, r.Value)
}

func (t *txn) replaceRow(ix *isolation.Index, row isolation.Row, write func(*mvcc.Txn, *mvcc.Index, string, string) error) (err error) {
	var old mvcc.Record
	ix.Data.Latched(row.Key, func() {
		if t.serial != nil {
			old, err = ix.Data.Seek(row.Key)
		}
		if err == nil {
			err = write(t.data, ix.Data, row.Key, row.Value)
		}
	})
	if err != nil || t.serial == nil {
		return err
	}
	return t.serial.Replaced(ix, old)
}

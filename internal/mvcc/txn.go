package mvcc

import (
	"slices"
	"sync/atomic"

	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/sqlerr"
)

// MaxTxnSize bounds the keys and values that one transaction writes, which commit as one batch.
const MaxTxnSize = 2 << 30

// A Txn is a group of changes that become visible and durable together. One goroutine at a time
// may call it; Owner and Active are for anyone.
type Txn struct {
	db *DB
	// Owner is whatever the caller keeps about the transaction, for those who meet its versions.
	Owner any
	// Journal, unless nil, is set before its first change.
	Journal *journal.Journal
	number  atomic.Uint64 // its place in the commit order; zero until it is durable
	expired atomic.Int32  // how many of its snapshots have

	changes []change
	size    int
	slab    *slab

	meta               []metaWrite
	created            []ID
	dropped, discarded []ID // with and without data in the store
	keepsDropped       bool
}

type change struct {
	index   *Index
	version *version
}

type metaWrite struct {
	name   string
	record []byte
}

// Begin starts a transaction.
func (db *DB) Begin(owner any) *Txn { return &Txn{db: db, Owner: owner} }

// Active reports whether a transaction whose version the caller has met is yet to commit.
func (t *Txn) Active() bool { return t != nil && t.number.Load() == 0 }

// Put sets the value of a key. It needs the index's latch.
func (t *Txn) Put(ix *Index, key, value string) error {
	return t.write(ix, version{key: key, value: value})
}

// PutMajor is Put for a change that History is to tell from others.
func (t *Txn) PutMajor(ix *Index, key, value string) error {
	return t.write(ix, version{key: key, value: value, major: true})
}

// Delete marks a record as deleted; value is what AnyRecord will show for it. It needs the
// index's latch.
func (t *Txn) Delete(ix *Index, key, value string) error {
	return t.write(ix, version{key: key, value: value, deleted: true})
}

func (v *version) size() int { return len(v.key) + len(v.value) + 16 }

func (t *Txn) write(ix *Index, written version) error {
	v := t.newVersion()
	*v = written
	if len(v.key) > MaxKeySize {
		return sqlerr.KeyTooLong.New(MaxKeySize)
	}
	if t.size+v.size() > MaxTxnSize {
		return sqlerr.TxnTooLarge
	}
	if t.Expired() {
		return sqlerr.SnapshotTooOld
	}
	v.writer, v.step = t, uint32(len(t.changes)+1)
	if err := ix.push(v); err != nil {
		return err
	}
	if len(t.changes) == cap(t.changes) {
		t.changes = slices.Grow(t.changes, max(8, len(t.changes)))
	}
	t.changes, t.size = append(t.changes, change{ix, v}), t.size+v.size()
	return nil
}

// SetMeta writes a named record when the transaction commits; nil deletes it.
func (t *Txn) SetMeta(name string, record []byte) { t.meta = append(t.meta, metaWrite{name, record}) }

// A Change is one write of a transaction.
type Change struct {
	Index ID
	Entry
	Deleted bool
}

// DurableChanges returns, in order, the writes that a commit would put in the store.
func (t *Txn) DurableChanges() []Change {
	var all []Change
	for _, c := range t.changes {
		if v := c.version; c.index.durable {
			all = append(all, Change{c.index.id, Entry{v.key, v.value}, v.deleted})
		}
	}
	return all
}

// Wrote reports whether the transaction has changes to any index that is not temporary.
func (t *Txn) Wrote() bool {
	return slices.ContainsFunc(t.changes, func(c change) bool { return !c.index.temporary })
}

// Mark returns the number of changes so far, for UndoTo.
func (t *Txn) Mark() int { return len(t.changes) }

// UndoTo undoes the changes made since Mark returned mark.
func (t *Txn) UndoTo(mark int) {
	for _, c := range slices.Backward(t.changes[mark:]) {
		c.undo()
		t.size -= c.version.size()
	}
	t.changes = slices.Delete(t.changes, mark, len(t.changes))
}

func (c change) undo() {
	c.index.Latch()
	defer c.index.Unlatch()
	c.index.pop(c.version)
}

// Rollback undoes everything.
func (t *Txn) Rollback() {
	t.UndoTo(0)
	if len(t.created) > 0 {
		// If this fails, the next start finds the indexes as orphans.
		_ = (&Txn{db: t.db, dropped: t.created}).Commit()
	}
}

// Commit makes the changes durable, then visible. If it fails they are undone in memory, but
// may be found after a restart.
func (t *Txn) Commit() error { return t.CommitThen(func() {}) }

// CommitThen is Commit, which calls queued if it has to wait for the store. From then on others may
// write over the changes, since any later commit comes after this one, and fails if this one does.
func (t *Txn) CommitThen(queued func()) error {
	switch db := t.db; {
	case db.store != nil && (t.Wrote() || len(t.meta)+len(t.dropped) > 0):
		if err := db.committer.commit(db, t, queued); err != nil {
			t.UndoTo(0)
			return sqlerr.CommitUnknown.New(err)
		}
	case len(t.changes)+len(t.created)+len(t.dropped)+len(t.discarded) > 0:
		db.publish([]*Txn{t})
	}
	return nil
}

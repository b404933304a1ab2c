package innodb

import (
	"time"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

func resource(ix *mvcc.Index, key string) lock.Resource {
	return lock.Resource{Space: uint64(ix.ID()), Key: key}
}

// onKey gives the end of an index one mode per strength, whatever was asked for.
func onKey(key string, mode lock.Mode) lock.Mode {
	if key == mvcc.End && mode&insertion == 0 {
		return mode | nextKey
	}
	return mode
}

// An attempt is the answer to a request for a record lock.
type attempt struct {
	outcome lock.Outcome
	request *lock.Request // to wait for; nil if the attempt was not to wait
	relay   *relay        // to wait for, though the lock is held
	err     error
}

func (a attempt) failed() bool { return a.err != nil || a.outcome == lock.Blocked || a.relay != nil }

// A policy says how long to wait for each lock; zero is not at all.
type policy time.Duration

func (t *txn) patience() policy { return policy(t.client.Settings.RowLockTimeout) }

func (t *txn) acquire(ix *isolation.Index, key string, mode lock.Mode, p policy, o lock.Options) attempt {
	if p <= 0 {
		o |= lock.NoWait
	}
	outcome, request := t.locks.Acquire(&t.holder, resource(ix.Data, key), onKey(key, mode), o)
	return attempt{outcome: outcome, request: request}
}

// lockRecord asks for a lock on a record that the caller has just found, still under the latch.
func (t *txn) lockRecord(ix *isolation.Index, r mvcc.Record, mode lock.Mode, p policy) attempt {
	switch {
	case r.Writer == t.data && mode&nextKey == record:
		return attempt{outcome: lock.Held}
	case r.Writer != t.data && r.Writer.Active():
		t.locks.Grant(&r.Writer.Owner.(*txn).holder, resource(ix.Data, r.Key), exclusive|record)
	}
	checked := mode&record != 0 && ix.Clustered()
	if checked && t.client.Settings.SnapshotCheck && t.data.Expired() {
		return attempt{err: sqlerr.SnapshotTooOld}
	}
	if checked && t.tooNew(r) {
		return attempt{err: ix.Outdated(r.Key, sqlerr.StaleSnapshot.New(ix.Table))}
	}
	a := t.acquire(ix, r.Key, mode, p, 0)
	if checked && !a.failed() {
		a.relay = t.relayOf(r)
	}
	// Commit takes no latch, so the writer may have committed and unlocked since the first look.
	if checked && !a.failed() && t.tooNew(r) {
		a.err = ix.Outdated(r.Key, sqlerr.StaleSnapshot.New(ix.Table))
	}
	return a
}

// tooNew is innodb_snapshot_isolation: the record was committed after the transaction's snapshot.
func (t *txn) tooNew(r mvcc.Record) bool {
	return t.snapshot != nil && t.level >= isolation.RepeatableRead && t.client.Settings.SnapshotCheck &&
		!r.Writer.Active() && !t.snapshot.Sees(r.Writer)
}

// await returns nil when it is worth trying a failed attempt again. The latch must be free.
func (t *txn) await(a attempt, p policy) error {
	switch {
	case a.err != nil:
		return a.err
	case a.relay != nil:
		<-a.relay.done
		return nil
	case a.request == nil:
		return sqlerr.LockTimeout
	}
	return t.client.Await(t.locks, a.request, time.Duration(p))
}

// retry runs step, which looks near key, under the index's latch until it needs no more waits.
func (t *txn) retry(ix *isolation.Index, key string, step func() attempt) error {
	for {
		a := latched(ix, key, step)
		if !a.failed() {
			return nil
		}
		if err := t.await(a, t.patience()); err != nil {
			return err
		}
	}
}

func latched(ix *isolation.Index, key string, step func() attempt) attempt {
	ix.Data.LatchAt(key)
	defer ix.Data.Unlatch()
	return step()
}

// splitGap keeps both halves of a gap locked when a key has been inserted before next.
func (r *rules) splitGap(ix *mvcc.Index, key, next string) {
	r.locks.Inherit(resource(ix, next), resource(ix, key), func(held *lock.Request) lock.Mode {
		if held.Mode&gap == 0 {
			return 0
		}
		return held.Mode &^ record
	})
}

// mergeGaps turns the locks on a record that has left its index into locks on the wider gap.
func (r *rules) mergeGaps(ix *mvcc.Index, key string) {
	gone := resource(ix, key)
	if !r.locks.InUse(gone) {
		return
	}
	// If the next record cannot be read, nothing can be inserted before it either.
	if next, err := ix.Seek(key); err == nil {
		r.locks.Inherit(gone, resource(ix, next.Key), func(held *lock.Request) lock.Mode {
			// Without gap locking, only a lock that may come from a key check lives on.
			t := held.Holder.Owner.(*txn)
			if held.Mode&insertion != 0 || !t.gaps && (held.Mode&exclusive != 0) != t.replacing.Load() {
				return 0
			}
			return onKey(next.Key, held.Mode&exclusive|gap)
		})
	}
	r.locks.Discard(gone)
}

package postgres

import (
	"fmt"
	"math"
	"time"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

func resource(ix *mvcc.Index, key string) lock.Resource {
	return lock.Resource{Space: uint64(ix.ID()), Key: key}
}

// A waiter holds the locks that last only while a transaction is trying to get something.
type waiter struct {
	holder lock.Holder
	// watched is whom a request in mode watching waits for. It is fixed while that is queued.
	watched *lock.Holder
	kept    int // one while it has its turn for a row
}

func (t *txn) waiting() *waiter {
	if t.waiter == nil {
		t.waiter = &waiter{}
		t.waiter.holder.Init(family, &t.client.Client, t.waiter)
	}
	return t.waiter
}

func (t *txn) acquire(what lock.Resource, mode lock.Mode, o lock.Options, timeout time.Duration) error {
	if _, r := t.locks.Acquire(&t.waiting().holder, what, mode, o); r != nil {
		return t.client.Await(t.locks, r, timeout)
	}
	return nil
}

// outwait waits until a mode could be granted, and keeps nothing.
func (t *txn) outwait(what lock.Resource, mode lock.Mode, timeout time.Duration) error {
	err := t.acquire(what, mode, lock.Implicit, timeout)
	t.locks.ReleaseTo(&t.waiter.holder, t.waiter.kept)
	return err
}

// busy reports whether a record has another transaction's uncommitted change. If so, it returns
// what to give awaitWriter. It needs the index's latch, so that the change is not undone meanwhile.
func (t *txn) busy(ix *mvcc.Index, r mvcc.Record) (what lock.Resource, busy bool) {
	if r.Writer == t.data || !r.Writer.Active() {
		return what, false
	}
	what = resource(ix, r.Key)
	t.locks.Grant(&r.Writer.Owner.(*txn).holder, what, working)
	return what, true
}

func (t *txn) awaitWriter(what lock.Resource) error {
	return t.outwait(what, awaiting, t.client.Settings.RowLockTimeout)
}

func (t *txn) safeSnapshot() lock.Resource {
	return lock.Resource{Space: isolation.SpaceSnapshot, Key: fmt.Sprint(t.holder.Client())}
}

// awaitSafeSnapshot waits for the writers that overlap the snapshot, and starts again if one of
// them turns out to spoil it.
func (t *txn) awaitSafeSnapshot() error {
	what := t.safeSnapshot()
	defer t.locks.Discard(what)
	for t.serial != nil {
		writers, spoilt := t.serial.Threats()
		if len(writers) == 0 {
			t.serial.End(false)
			if t.serial = nil; spoilt {
				t.releaseSnapshot()
				t.takeSnapshot()
			}
			continue
		}
		for _, w := range writers {
			t.locks.Grant(&w.Owner.(*txn).holder, what, working)
		}
		if err := t.outwait(what, awaiting, math.MaxInt64); err != nil {
			return err
		}
	}
	return nil
}

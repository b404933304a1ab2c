package postgres

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

func (t *txn) LockRow(ix *isolation.Index, key string, how isolation.RowLock) (isolation.Row, isolation.Found, error) {
	return t.lockRow(ix, key, how, t.view())
}

// lockRow locks a row that was read in view. It looks at the row again after each wait, because a
// committed change may settle the matter whoever has the lock by then.
func (t *txn) lockRow(ix *isolation.Index, key string, how isolation.RowLock, view mvcc.View) (isolation.Row, isolation.Found, error) {
	t.enlist()
	t.lockedKeys = t.lockedKeys || how.Strength == isolation.ForUpdate
	what := resource(ix.Data, key)
	defer t.leaveLine()
	for {
		outcome, _ := t.locks.Acquire(&t.holder, what, rowMode(holding, how.Strength), lock.NoWait)
		value, found, err := t.examine(ix, key, how, view)
		row := isolation.Row{Key: key, Value: value}
		switch {
		case err != nil || found == isolation.Gone || found == isolation.ChangedHere:
			if outcome == lock.Acquired {
				t.locks.Release(&t.holder, what)
			}
			return row, found, err
		case outcome != lock.Blocked:
			return row, found, nil
		case how.SkipLocked:
			return row, isolation.Gone, nil
		case how.NoWait:
			return row, isolation.Gone, sqlerr.RowLocked.New(ix.Table)
		}
		if err := t.awaitRow(what, how.Strength); err != nil {
			return row, isolation.Gone, err
		}
	}
}

func (t *txn) examine(ix *isolation.Index, key string, how isolation.RowLock, view mvcc.View) (string, isolation.Found, error) {
	h, err := ix.Data.History(key, view)
	switch {
	case err != nil:
		return "", isolation.Gone, err
	case h.Own:
		return h.Current, isolation.ChangedHere, nil
	case h.Live && (!h.Changed || how.Strength == isolation.KeyShare && !h.Major):
		return h.Seen, isolation.Same, nil
	case h.Changed && t.repeatable() && h.DeletedNext && how.ToWrite:
		return "", isolation.Gone, ix.Outdated(key, sqlerr.DeletedMeanwhile)
	case h.Changed && t.repeatable():
		return "", isolation.Gone, ix.Outdated(key, sqlerr.StaleSnapshot.New(ix.Table))
	case !h.Live:
		return "", isolation.Gone, nil
	}
	return h.Current, isolation.Newer, nil
}

// holders returns the others whose locks on a row clash with a strength, and this transaction's own.
func (t *txn) holders(what lock.Resource, wanted isolation.Strength) (others []*txn, own isolation.Strength) {
	t.locks.EachGranted(what, func(r *lock.Request) {
		switch kind, strength := split(r.Mode); {
		case kind != holding:
		case r.Holder == &t.holder:
			own = max(own, strength)
		case clash(wanted, strength):
			others = append(others, r.Holder.Owner.(*txn))
		}
	})
	return others, own
}

// awaitRow waits for its turn or, once it has that, for the row's present holders. One that holds
// the row already needs no turn, since those in line may be waiting for it. The holders are waited
// for one by one, which decides when a deadlock arises and so who loses it.
func (t *txn) awaitRow(what lock.Resource, strength isolation.Strength) error {
	w, timeout := t.waiting(), t.client.Settings.RowLockTimeout
	others, own := t.holders(what, strength)
	if own == 0 && w.kept == 0 {
		w.kept = 1
		return t.acquire(what, rowMode(inLine, strength), 0, timeout)
	}
	slices.SortFunc(others, func(a, b *txn) int { return cmp.Compare(a.seniority, b.seniority) })
	for _, other := range others {
		w.watched = &other.holder
		if err := t.outwait(what, rowMode(watching, strength), timeout); err != nil {
			return err
		}
	}
	return nil
}

func (t *txn) leaveLine() {
	if w := t.waiter; w != nil && w.kept > 0 {
		w.kept = 0
		t.locks.ReleaseTo(&w.holder, 0)
	}
}

package innodb

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

// A relay lets updates of one hot row share a sync. A lone statement that has changed one row, for
// which another waits, unlocks it once it has its place in the commit order.
//
// Invariant: no client learns of a change before it is durable. So only another lone write may
// build on the row at once, and it ends no sooner than the first. Anyone else who gets the lock
// waits for the outcome before using the row.
type relay struct {
	done chan struct{}
	err  error // set before done is closed
}

func (t *txn) commitData() error {
	if !t.lone || t.data.Mark() != 1 || !t.updated || !t.locks.SoleAndAwaited(&t.holder) {
		return t.data.Commit()
	}
	t.relay = &relay{done: make(chan struct{})}
	defer close(t.relay.done)
	t.relay.err = t.data.CommitThen(func() { t.locks.Close(&t.holder) })
	return t.relay.err
}

// relayOf returns the relay, if any, through which a record that t has just locked came to it.
func (t *txn) relayOf(r mvcc.Record) *relay {
	if r.Writer == t.data || !r.Writer.Active() {
		return nil
	}
	return r.Writer.Owner.(*txn).relay
}

// takeRelay lets a search for one row to write go on with a change that is not yet durable.
func (c *cursor) takeRelay(a attempt) attempt {
	if a.relay != nil && c.lone && c.snapshot == nil && c.follows == nil &&
		c.scan.Intent == isolation.Update && c.span.Unique && c.scan.Index.Clustered() {
		c.follows, a.relay = a.relay, nil
	}
	return a
}

// catchUp waits for the outcome of the commit that the transaction has built on, if any.
func (t *txn) catchUp() error {
	if t.follows == nil {
		return nil
	}
	<-t.follows.done
	return t.follows.err
}

package mvcc

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync"

	"github.com/isola/isola/internal/store"
)

// maxGroupSize stops a group from growing, so that a batch stays below the store's 4 GiB.
const maxGroupSize = 64 << 20

// A committer writes one group of transactions at a time, as one batch with one sync. The first
// to arrive leads; those who arrive during its sync form the next group. So the order of the
// queue is the order in the store and the order of publication.
type committer struct {
	mu      sync.Mutex
	queue   []*Txn
	replies []chan reply // replies[i] is for queue[i]
	leading bool
	crowded bool // the last group had company

	writer batchWriter // the leader's
}

type reply struct {
	lead bool
	err  error
}

func (c *committer) commit(db *DB, t *Txn, queued func()) error {
	answer := make(chan reply, 1)
	c.mu.Lock()
	c.queue, c.replies = append(c.queue, t), append(c.replies, answer)
	follows := c.leading
	c.leading = true
	c.mu.Unlock()
	_ = db.halt.Guard(func() error { queued(); return nil }) // the group's write reports a stop
	if follows {
		if r := <-answer; !r.lead {
			return r.err
		}
	}
	if c.mu.Lock(); c.crowded {
		// A sync costs as much as several statements, so sessions that are ready to run may join first.
		c.mu.Unlock()
		runtime.Gosched()
		c.mu.Lock()
	}
	n, size := 0, 0
	for ; n < len(c.queue) && size < maxGroupSize; n++ {
		size += c.queue[n].size
	}
	group, followers := c.queue[:n], c.replies[1:n]
	c.queue, c.replies = slices.Clone(c.queue[n:]), slices.Clone(c.replies[n:])
	c.mu.Unlock()

	err := db.halt.Guard(func() error {
		err := c.writer.write(db, group, size)
		if err == nil {
			db.publish(group)
		}
		return err
	})
	if err != nil {
		db.cache.fail(err)
	}

	for _, follower := range followers {
		follower <- reply{err: err}
	}
	c.mu.Lock()
	c.crowded = n > 1 || len(c.queue) > 0
	if c.leading = len(c.queue) > 0; c.leading {
		c.replies[0] <- reply{lead: true}
	}
	c.mu.Unlock()
	return err
}

// A batchWriter turns entries into the store's keys, in buffers that it reuses.
type batchWriter struct {
	store.Batch
	key, value []byte
}

func (w *batchWriter) put(id ID, key, value string, deleted bool) {
	w.key = append(binary.AppendUvarint(append(w.key[:0], spaceIndex), uint64(id)), key...)
	if deleted {
		w.Delete(w.key)
		return
	}
	w.value = append(w.value[:0], value...)
	w.Set(w.key, w.value)
}

// putChanges writes many changes index by index, because the store is quickest with ascending keys.
func (w *batchWriter) putChanges(changes []change) {
	const manyChanges, fewIndexes = 256, 16
	var indexes []ID
	for i := 0; len(changes) >= manyChanges && i < len(changes) && len(indexes) <= fewIndexes; i++ {
		if id := changes[i].index.id; !slices.Contains(indexes, id) {
			indexes = append(indexes, id)
		}
	}
	putOf := func(only ID) {
		for _, c := range changes {
			if v := c.version; (only == 0 || only == c.index.id) && c.index.durable && !v.superseded {
				w.put(c.index.id, v.key, v.value, v.deleted)
			}
		}
	}
	if len(indexes) == 0 || len(indexes) > fewIndexes {
		putOf(0)
		return
	}
	slices.Sort(indexes)
	for _, id := range indexes {
		putOf(id)
	}
}

func (w *batchWriter) write(db *DB, group []*Txn, size int) error {
	w.Batch = db.store.NewBatch(size)
	db.saveCounters(w) // first, so that a drop in this batch deletes them
	for _, t := range group {
		w.putChanges(t.changes)
		for _, m := range t.meta {
			if key := []byte(string(spaceMeta) + m.name); m.record == nil {
				w.Delete(key)
			} else {
				w.Set(key, m.record)
			}
		}
		for _, id := range t.dropped {
			if !t.keepsDropped {
				w.drop(id)
			}
		}
	}
	db.dropLate(w)
	defer func() { w.Batch = nil }() // which may be large
	return w.Commit()
}

// publish numbers the transactions and shows them to new snapshots.
func (db *DB) publish(group []*Txn) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, t := range group {
		t.noteCommit()
		db.clock++
		t.number.Store(db.clock)
		db.forgetDropped(t)
		if len(t.changes) > 0 {
			db.spendBudget(t)
			db.awaitPurge(t.changes)
		}
		// Versions and indexes keep the transaction reachable, but only for its number.
		t.changes, t.meta, t.slab = nil, nil, nil
	}
}

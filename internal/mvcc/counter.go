package mvcc

import (
	"encoding/binary"
	"sync"

	"github.com/isola/isola/internal/value"
)

// A Counter hands out numbers outside any transaction: a rollback does not return them.
//
// Every batch carries the counters that have moved, and batches are written one at a time, so a
// number that was handed out before any durable commit is never handed out again.
type Counter struct {
	index *Index

	mu    sync.Mutex
	last  uint64
	dirty bool // listed in DB.dirty
}

// Counter returns the counter that lives and dies with the index.
func (ix *Index) Counter() (*Counter, error) {
	db := ix.db
	db.mu.Lock()
	c := db.counters[ix.id]
	db.mu.Unlock()
	if c != nil {
		return c, nil
	}
	c = &Counter{index: ix}
	if ix.durable {
		key := storeKey(spaceCounter, ix.id)
		err := db.store.Scan(key, append(key[:len(key):len(key)], End...), false, func(_, stored []byte) bool {
			c.last, _ = binary.Uvarint(stored)
			return false
		})
		if err != nil {
			return nil, err
		}
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.counters[ix.id] == nil {
		db.counters[ix.id] = c
	}
	return db.counters[ix.id], nil
}

// Last returns the greatest number used so far.
func (c *Counter) Last() uint64 {
	c.index.noteCounter()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last
}

// Move replaces the greatest number used with what move makes of it.
func (c *Counter) Move(move func(last uint64) uint64) {
	c.index.noteCounter()
	c.mu.Lock()
	defer c.mu.Unlock()
	last := move(c.last)
	if last != c.last && !c.dirty && c.index.durable {
		db := c.index.db
		db.mu.Lock()
		db.dirty = append(db.dirty, c)
		db.mu.Unlock()
		c.dirty = true
	}
	c.last = last
}

// Raise marks every number up to n as used.
func (c *Counter) Raise(n uint64) { c.Move(func(last uint64) uint64 { return max(last, n) }) }

// SaveCounters makes every move so far durable, for a caller that has no commit to do it.
func (db *DB) SaveCounters() error {
	if db.store == nil {
		return nil
	}
	return db.committer.commit(db, &Txn{db: db}, func() {})
}

func (db *DB) saveCounters(w *batchWriter) {
	db.mu.Lock()
	dirty := db.dirty
	db.dirty = nil
	db.mu.Unlock()
	for _, c := range dirty {
		c.mu.Lock()
		w.Set(storeKey(spaceCounter, c.index.id), binary.AppendUvarint(nil, c.last))
		c.dirty = false
		c.mu.Unlock()
	}
}

// NextRowNumber returns a number above that of every key, for an index whose keys are integers.
func (ix *Index) NextRowNumber() (uint64, error) {
	ix.noteCounter()
	ix.Latch()
	defer ix.Unlatch()
	if ix.lastRowNumber == 0 {
		last, err := ix.Before(End)
		if err != nil {
			return 0, err
		}
		if last.Key != "" {
			ix.lastRowNumber = uint64(value.KeyInt(last.Key))
		}
	}
	ix.lastRowNumber++
	return ix.lastRowNumber, nil
}

package mvcc

import (
	"slices"
	"strings"
)

// buildBatchSize bounds the memory that writing a new index takes in the store.
const buildBatchSize = 8 << 20

// CreateIndex builds an index from entries in key order. It lasts if the transaction commits, and
// the caller must then keep its ID in a meta record. A temporary index never reaches the store.
func (t *Txn) CreateIndex(entries []Entry, temporary bool) (*Index, error) {
	db := t.db
	db.mu.Lock()
	db.lastID++
	ix := newIndex(db, db.lastID, db.store != nil && !temporary, true)
	ix.temporary, ix.builtAt, db.indexes[ix.id] = temporary, db.clock, ix
	db.mu.Unlock()
	if t.created = append(t.created, ix.id); !temporary {
		ix.creator = t
	}
	if ix.durable {
		if err := ix.write(entries); err != nil {
			return nil, err
		}
	}
	for s := ix.segmentOf("", false); len(entries) > 0; s = s.next {
		n := countFitting(entries, maxSegmentEntries*7/8, maxSegmentBytes*7/8)
		if s.fill(entries[:n]); n < len(entries) {
			ix.link(&segment{low: strings.Clone(entries[n].Key)}, s)
		}
		entries = entries[n:]
	}
	return ix, nil
}

// write needs no single batch: until a commit publishes the ID, a crash leaves only an orphan.
func (ix *Index) write(entries []Entry) error {
	var w batchWriter
	for len(entries) > 0 {
		n := countFitting(entries, len(entries), buildBatchSize)
		w.Batch = ix.db.store.NewBatch()
		for _, e := range entries[:n] {
			w.put(ix.id, e.Key, e.Value, false)
		}
		if err := w.Commit(); err != nil {
			return err
		}
		entries = entries[n:]
	}
	return nil
}

// countFitting returns how many entries, at least one, stay within a count and a size.
func countFitting(entries []Entry, maxCount, maxSize int) (n int) {
	for size := 0; n < min(maxCount, len(entries)) && size < maxSize; n++ {
		size += entryHeader + len(entries[n].Key) + len(entries[n].Value)
	}
	return n
}

// Dropped returns the indexes that the transaction has dropped.
func (t *Txn) Dropped() []ID { return slices.Concat(t.dropped, t.discarded) }

// DropIndex deletes an index and its counter when the transaction commits.
func (t *Txn) DropIndex(ix *Index) {
	if ix.durable {
		t.dropped = append(t.dropped, ix.id)
	} else {
		t.discarded = append(t.discarded, ix.id)
	}
}

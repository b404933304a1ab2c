package mvcc

import (
	"slices"
	"strings"
	"sync"
)

// buildBatchSize is the most of a new index that goes to the store as a batch. Loading costs more
// syncs, and less for each entry.
const buildBatchSize = 1 << 20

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
	if !ix.durable || len(entries) == 0 {
		ix.pack(entries)
		return ix, nil
	}
	var packing sync.WaitGroup
	packing.Go(func() { ix.pack(entries) })
	defer packing.Wait()
	if err := ix.write(entries); err != nil {
		return nil, err
	}
	return ix, nil
}

// pack fills a new index's segments, leaving each some room.
func (ix *Index) pack(entries []Entry) {
	for s := ix.segmentOf("", false); len(entries) > 0; s = s.next {
		n := countFitting(entries, maxSegmentEntries*7/8, maxSegmentBytes*7/8)
		if s.fill(entries[:n]); n < len(entries) {
			ix.link(&segment{low: strings.Clone(entries[n].Key)}, s)
		}
		entries = entries[n:]
	}
}

// write need not be part of a commit: until one publishes the ID, a crash leaves only an orphan.
func (ix *Index) write(entries []Entry) error {
	if countFitting(entries, len(entries), buildBatchSize) == len(entries) {
		w := batchWriter{Batch: ix.db.store.NewBatch()}
		for _, e := range entries {
			w.put(ix.id, e.Key, e.Value, false)
		}
		return w.Commit()
	}
	return ix.db.store.Load(func(yield func(key, value []byte) bool) {
		key, value := storeKey(spaceIndex, ix.id), []byte(nil)
		prefix := len(key)
		for _, e := range entries {
			if key, value = append(key[:prefix], e.Key...), append(value[:0], e.Value...); !yield(key, value) {
				return
			}
		}
	})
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

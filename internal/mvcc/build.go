package mvcc

import (
	"cmp"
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
	if err := ix.Extend(entries); err != nil {
		return nil, err
	}
	return ix, nil
}

// Extend adds entries, in key order and beyond its last, to a new index that nobody has used yet.
func (ix *Index) Extend(entries []Entry) (err error) {
	if len(entries) == 0 {
		return nil
	}
	var writing sync.WaitGroup
	if ix.durable {
		writing.Go(func() { err = ix.write(entries) })
	}
	segments := pack(entries)
	if writing.Wait(); err != nil { // only what the store has may be evicted
		return err
	}
	ix.Latch()
	defer ix.Unlatch()
	last := ix.segmentOf(End, false)
	if last.loaded && len(last.slots) == 0 {
		last.slots, last.arena, last.live = segments[0].slots, segments[0].arena, segments[0].live
		ix.account(last)
		segments = segments[1:]
	}
	for _, s := range segments {
		ix.link(s, last)
		ix.account(s)
		last = s
	}
	return nil
}

// pack makes segments of entries, leaving each some room.
func pack(entries []Entry) (segments []*segment) {
	for len(entries) > 0 {
		n := countFitting(entries, maxSegmentEntries*7/8, maxSegmentBytes*7/8)
		s := &segment{low: strings.Clone(entries[0].Key)}
		s.fill(entries[:n])
		segments, entries = append(segments, s), entries[n:]
	}
	return segments
}

// write need not be part of a commit: until one publishes the ID, a crash leaves only an orphan.
func (ix *Index) write(entries []Entry) error {
	limit := min(buildBatchSize, cmp.Or(int(ix.CacheSize()/64), buildBatchSize)) // a small cache has small memtables
	if countFitting(entries, len(entries), limit) == len(entries) {
		w := batchWriter{Batch: ix.db.store.NewBatch(0)}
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

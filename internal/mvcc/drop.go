package mvcc

import "slices"

// A lateDrop is of an index that has been dropped, and that older snapshots may yet read.
type lateDrop struct {
	number uint64 // of the commit that dropped it
	index  *Index
	stored bool // it has yet to leave the store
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

// KeepDropped lets older snapshots go on reading the indexes that the transaction drops. The first
// batch after the last such snapshot deletes them; after a crash they are orphans.
func (t *Txn) KeepDropped() { t.keepsDropped = true }

func (w *batchWriter) drop(id ID) {
	w.DeleteRange(storeKey(spaceIndex, id), append(storeKey(spaceIndex, id), End...))
	w.Delete(storeKey(spaceCounter, id))
}

// forgetDropped follows t's publication. It needs db.mu.
func (db *DB) forgetDropped(t *Txn) {
	for _, id := range t.Dropped() {
		if ix := db.indexes[id]; ix != nil && ix.durable {
			db.lateDrops = append(db.lateDrops, lateDrop{db.clock, ix, t.keepsDropped})
		}
		delete(db.indexes, id)
		delete(db.counters, id)
	}
}

// dropLate frees the dropped indexes that no snapshot can read, and adds any deletions to a batch.
func (db *DB) dropLate(w *batchWriter) {
	var due []lateDrop
	db.mu.Lock()
	for len(db.lateDrops) > 0 && db.lateDrops[0].number <= db.horizon() {
		due, db.lateDrops = append(due, db.lateDrops[0]), slices.Delete(db.lateDrops, 0, 1)
	}
	db.mu.Unlock()
	for _, d := range due {
		if d.index.leaveCache(); d.stored {
			w.drop(d.index.id)
		}
	}
}

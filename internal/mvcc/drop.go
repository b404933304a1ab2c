package mvcc

import "slices"

// A lateDrop is of an index that has been dropped, and stays in the store for older snapshots.
type lateDrop struct {
	number uint64 // of the commit that dropped it
	index  *Index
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

// forgetDropped follows t's publication, and returns the indexes that have left the store. It needs db.mu.
func (db *DB) forgetDropped(t *Txn) (gone []*Index) {
	for _, id := range t.Dropped() {
		switch ix := db.indexes[id]; {
		case ix == nil || !ix.durable:
		case t.keepsDropped:
			db.lateDrops = append(db.lateDrops, lateDrop{db.clock, ix})
		default:
			gone = append(gone, ix)
		}
		delete(db.indexes, id)
		delete(db.counters, id)
	}
	return gone
}

// dropLate adds to a batch the deletion of the dropped indexes that no snapshot can read.
func (db *DB) dropLate(w *batchWriter) {
	var due []*Index
	db.mu.Lock()
	for len(db.lateDrops) > 0 && db.lateDrops[0].number <= db.horizon() {
		due, db.lateDrops = append(due, db.lateDrops[0].index), slices.Delete(db.lateDrops, 0, 1)
	}
	db.mu.Unlock()
	for _, ix := range due {
		ix.leaveCache()
		w.drop(ix.id)
	}
}

package mvcc

import "github.com/isola/isola/internal/footprint"

// Footprints returns the recorder of what steps touch, which may be nil.
func (db *DB) Footprints() *footprint.Recorder { return db.footprints }

// noteRead records a look at the entries from low to high, both included. Every read needs one.
func (ix *Index) noteRead(low, high string) {
	ix.db.footprints.Touch(footprint.Entries, footprint.Read, uint64(ix.id), low, high)
}

// noteWrite records that a version of an entry came, went or was committed.
func (ix *Index) noteWrite(key string) {
	ix.db.footprints.Touch(footprint.Entries, footprint.Write, uint64(ix.id), key, key)
}

func (ix *Index) noteCounter() {
	ix.db.footprints.Touch(footprint.Counter, footprint.Write, uint64(ix.id), "", "")
}

func (t *Txn) noteCommit() {
	if r := t.db.footprints; r != nil {
		r.Touch(footprint.Commits, footprint.Add, 0, "", "")
		for _, c := range t.changes {
			c.index.noteWrite(c.version.key)
		}
	}
}

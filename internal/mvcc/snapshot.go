package mvcc

import "math"

// A View chooses one version of each entry.
type View struct {
	own    *Txn
	upTo   uint64 // the latest commit that it sees
	dirty  bool
	ghosts bool // deleted entries are visible

	hiddenFrom uint32 // unless zero, the first of own's changes that it does not see
	unsettled  bool   // settled entries are invisible
	missed     *[]Miss
}

// Before returns the view without the changes that its transaction made after Mark returned mark.
func (v View) Before(mark int) View {
	v.hiddenFrom = uint32(mark + 1)
	return v
}

// Others returns the view without any of its transaction's changes.
func (v View) Others() View { return View{upTo: v.upTo} }

// Unsettled returns the view without settled entries. In an index that is newer than a snapshot,
// those are the ones that it was built with.
func (v View) Unsettled() View {
	v.unsettled = true
	return v
}

// A Miss is another transaction's change that a read passed over.
type Miss struct {
	Index   *Index
	Key     string
	Writer  *Txn
	Deleted bool
	// Next is set if it replaced the version that the view has.
	Next bool
}

// Noting returns a view whose reads append to missed what they pass over.
func (v View) Noting(missed *[]Miss) View {
	v.missed = missed
	return v
}

// IsNoting reports whether the view is from Noting.
func (v View) IsNoting() bool { return v.missed != nil }

func (v View) shows(change *version) bool {
	if v.hiddenFrom != 0 && change.writer == v.own {
		return change.step < v.hiddenFrom
	}
	return v.Sees(change.writer)
}

// Dirty sees every change, committed or not.
var Dirty = View{dirty: true}

// AnyRecord sees every key that some view may see, even if its newest version is a deletion.
var AnyRecord = View{dirty: true, ghosts: true}

// Latest sees every committed change and those of own, which may be nil.
func Latest(own *Txn) View { return View{own: own, upTo: math.MaxUint64} }

// Sees reports whether the view holds the changes of writer; nil stands for settled data.
func (v View) Sees(writer *Txn) bool {
	if writer == nil || writer == v.own || v.dirty {
		return true
	}
	number := writer.number.Load()
	return number != 0 && number <= v.upTo
}

// A Snapshot is a view of one moment. It holds back purge until it is released or expires.
type Snapshot struct {
	View
	older, newer *Snapshot // in DB.snapshots
	written      int64     // DB.written at its moment
	expired      bool
}

// A snapshotList links snapshots through themselves, since every statement may add one.
type snapshotList struct{ oldest, newest *Snapshot }

func (l *snapshotList) add(s *Snapshot) {
	if s.older, l.newest = l.newest, s; s.older == nil {
		l.oldest = s
	} else {
		s.older.newer = s
	}
}

// remove does nothing to one that has left.
func (l *snapshotList) remove(s *Snapshot) {
	if s.older != nil {
		s.older.newer = s.newer
	} else if l.oldest == s {
		l.oldest = s.newer
	}
	if s.newer != nil {
		s.newer.older = s.older
	} else if l.newest == s {
		l.newest = s.older
	}
	s.older, s.newer = nil, nil
}

// Snapshot returns a view of what is committed now, plus the transaction's own changes.
func (t *Txn) Snapshot() *Snapshot {
	s := &Snapshot{View: View{own: t}}
	t.db.mu.Lock()
	s.upTo, s.written = t.db.clock, t.db.written
	t.db.snapshots.add(s)
	t.db.mu.Unlock()
	t.db.footprints.Hold(s)
	return s
}

// Release ends the snapshot.
func (s *Snapshot) Release() {
	db := s.own.db
	db.footprints.Release(s)
	db.mu.Lock()
	if db.snapshots.remove(s); s.expired {
		s.expired = false
		s.own.expired.Add(-1)
	}
	db.mu.Unlock()
}

// versionOverhead is what a change costs in memory beside its key and value.
const versionOverhead = 128

// spendBudget counts a commit's changes against the open snapshots, and expires those that hold back
// too much. One commit counts for half the budget at most, so that a bulk load does not fail the
// short statements beside it. It needs db.mu.
func (db *DB) spendBudget(t *Txn) {
	db.written += min(int64(t.size+versionOverhead*len(t.changes)), db.versionBudget/2)
	for s := db.snapshots.oldest; s != nil && db.written-s.written > db.versionBudget; s = db.snapshots.oldest {
		db.snapshots.remove(s)
		s.expired = true
		s.own.expired.Add(1)
		db.expiredBelow.Store(s.upTo + 1)
	}
}

// expired reports whether purge may have taken versions that a view needs. It must be asked after
// the read, or under the same hold of the latch.
func (db *DB) expired(v *View) bool { return v.upTo < db.expiredBelow.Load() && !v.dirty }

// Expired reports whether a snapshot that the transaction holds has expired. It can then no longer
// tell which records have changed since.
func (t *Txn) Expired() bool { return t.expired.Load() > 0 }

// horizon returns the latest commit that every snapshot, present or future, sees. It needs db.mu.
func (db *DB) horizon() uint64 {
	if oldest := db.snapshots.oldest; oldest != nil {
		return oldest.upTo
	}
	return db.clock
}

package mvcc

import "github.com/isola/isola/internal/sqlerr"

// A History is what has happened to an entry since a view's moment. It leaves out the uncommitted
// changes of other transactions.
type History struct {
	// Seen is the value in the view. Current is the newest, if the entry is Live.
	Seen, Current string
	Live          bool
	// Own is set if the newest change is one of the view's own transaction that it does not see.
	Own bool
	// Changed is set if others have committed changes. Major is set if any of them is a deletion or
	// came from PutMajor, and DeletedNext if the first is a deletion.
	Changed, Major, DeletedNext bool
}

// History returns the history of a key.
func (ix *Index) History(key string, view View) (h History, err error) {
	ix.noteRead(key, key)
	s, err := ix.share(key)
	if err != nil {
		return h, err
	}
	defer ix.latch.RUnlock()
	if ix.db.expired(&view) {
		return h, sqlerr.SnapshotTooOld
	}
	i := s.search(key)
	if i == len(s.slots) || s.entry(i).key != key {
		return h, nil
	}
	seen, _ := ix.entryIn(view, s, i)
	current, live := ix.entryIn(Latest(view.own), s, i)
	h.Seen, h.Current, h.Live = seen.Value, current.Value, live
	for v := ix.chains[s.slots[i].chain]; v != nil && !view.shows(v); v = v.older {
		if v.writer == view.own {
			h.Own = true
		} else if !v.writer.Active() {
			h.Changed, h.Major, h.DeletedNext = true, h.Major || v.major || v.deleted, v.deleted
		}
	}
	return h, nil
}

package mvcc

import "github.com/isola/isola/internal/sqlerr"

// A Cursor reads an index by key, and stays in the segment that it was last in, since the keys that
// one scan or one join asks for tend to be close. The zero Cursor is ready for any index.
type Cursor struct {
	index   *Index
	segment *segment
}

// covers needs the index's latch. A segment that has been unlinked has no entries, and gets none.
func (c *Cursor) covers(key string) bool {
	s := c.segment
	return s != nil && s.loaded && len(s.slots) > 0 && key >= s.low && key < s.high()
}

// Fetch gives the entries the values that their keys have in a view, under one hold of the latch. It
// empties the key of each that has none.
func (c *Cursor) Fetch(ix *Index, entries []Entry, view View) (err error) {
	if c.index != ix {
		*c = Cursor{index: ix}
	}
	ix.latch.RLock()
	at := -1
	for i := range entries {
		key, s := entries[i].Key, c.segment
		ix.noteRead(key, key)
		if at++; at > 0 && at < len(s.slots) && s.slots[at].chain == 0 && s.slots[at].head == headOf(key) && !view.unsettled {
			if p := s.entry(at); p.key == key {
				entries[i].Value = p.value
				continue
			}
		}
		if !c.covers(key) {
			if c.segment = ix.segmentOf(key, false); c.segment.loaded {
				c.segment.touch()
			} else if c.segment, err = ix.shareLoaded(c.segment, key, false); err != nil {
				return err
			}
		}
		s = c.segment
		if at = s.search(key); at == len(s.slots) || s.entry(at).key != key {
			entries[i] = Entry{}
			continue
		}
		var visible bool
		if entries[i], visible = ix.entryIn(view, s, at); !visible {
			entries[i] = Entry{}
		}
	}
	if ix.latch.RUnlock(); ix.db.expired(&view) {
		return sqlerr.SnapshotTooOld
	}
	return nil
}

package mvcc

import "github.com/isola/isola/internal/journal"

// An Authorship ties a version to the statement that wrote it.
type Authorship struct {
	Key     string
	Journal *journal.Journal
	// Change is its place among its writer's changes, from one.
	Change    int
	Committed bool
}

func (v *version) authorship() Authorship {
	return Authorship{v.key, v.writer.Journal, int(v.step), !v.writer.Active()}
}

// Uncommitted returns the newest version of each entry whose writer is still open, in no order.
func (ix *Index) Uncommitted() (all []Authorship) {
	ix.latch.RLock()
	defer ix.latch.RUnlock()
	for _, v := range ix.chains {
		if v != nil && v.writer.Active() {
			all = append(all, v.authorship())
		}
	}
	return all
}

// Author returns the newest of a key's versions that matches, among those whose writer is known.
func (ix *Index) Author(key string, match func(Authorship) bool) (_ Authorship, found bool) {
	s, err := ix.share(key)
	if err != nil {
		return Authorship{}, false
	}
	defer ix.latch.RUnlock()
	if i := s.search(key); i < len(s.slots) && s.entry(i).key == key {
		for v := ix.chains[s.slots[i].chain]; v != nil && v.writer != nil; v = v.older {
			if a := v.authorship(); match(a) {
				return a, true
			}
		}
	}
	return Authorship{}, false
}

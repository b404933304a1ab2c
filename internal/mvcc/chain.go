package mvcc

import "slices"

// A chainID is a position in Index.chains; zero means that an entry is settled.
type chainID uint32

// maxIdleChains is how much of the room that a large transaction took is kept after it.
const maxIdleChains = 4096

// A version is one change to an entry. Its index's latch guards writer and older.
type version struct {
	key, value string
	writer     *Txn // nil once every snapshot sees it
	older      *version
	chain      chainID
	step       uint32 // its place among its writer's changes, from one
	// home and slot are where its entry was when it was made, and mostly still is.
	home    *segment
	slot    uint16
	deleted bool
	major   bool
	// superseded is set while its own writer has a newer version, which alone need be stored.
	superseded bool
}

// push makes v the newest version of its key.
func (ix *Index) push(v *version) error {
	ix.noteWrite(v.key)
	s, err := ix.loadedSegment(v.key, false)
	if err != nil {
		return err
	}
	i := ix.searchAgain(s, v.key)
	fresh := i == len(s.slots) || s.entry(i).key != v.key
	if v.writer.ownBytes(v, fresh); fresh {
		s.insert(i, v.key, v.value, false)
	}
	if s.slots[i].chain == 0 {
		s.slots[i].chain = ix.newChain()
	}
	v.home, v.slot, v.chain = s, uint16(i), s.slots[i].chain
	if v.older, ix.chains[v.chain] = ix.chains[v.chain], v; v.older != nil && v.older.writer == v.writer {
		v.older.superseded = true
	}
	ix.balance(s, i)
	return nil
}

func (ix *Index) newChain() chainID {
	if last := len(ix.unused) - 1; last >= 0 {
		id := ix.unused[last]
		ix.unused = ix.unused[:last]
		return id
	}
	if len(ix.chains) == cap(ix.chains) { // doubling, since each copy of pointers is also work for the collector
		ix.chains = slices.Grow(ix.chains, len(ix.chains))
	}
	ix.chains = append(ix.chains, nil)
	return chainID(len(ix.chains) - 1)
}

// pop undoes v, which is the newest version of its key unless it has failed in CommitThen.
func (ix *Index) pop(v *version) {
	ix.noteWrite(v.key)
	switch older, newer := v.older, ix.chains[v.chain]; {
	case newer != v:
		for newer.older != v {
			newer = newer.older
		}
		newer.older = older
	case older == nil:
		if s, i := ix.unchain(v); !s.entry(i).exists {
			ix.remove(s, i, v.key)
		} else if !s.loaded {
			ix.forget(s, i)
		}
	case older.writer == nil: // purge has been here and will not come back
		ix.settle(older)
	default:
		ix.chains[v.chain], older.superseded = older, false
	}
}

// retire drops what lies behind v, which every snapshot now sees.
func (ix *Index) retire(v *version) {
	if v.writer, v.older = nil, nil; int(v.chain) < len(ix.chains) && ix.chains[v.chain] == v {
		ix.settle(v)
	}
}

func (ix *Index) settle(v *version) {
	s, i := ix.unchain(v)
	switch {
	case v.deleted:
		ix.remove(s, i, v.key)
	case s.loaded:
		s.replace(i, v.value)
		ix.balance(s, i)
	default:
		ix.forget(s, i)
	}
}

// forget leaves a stub's entry to the store, now that it has no versions.
func (ix *Index) forget(s *segment, i int) {
	if s.remove(i); len(s.slots) == 0 {
		s.slots = nil
	}
	s.epoch++
	if failure := ix.db.cache.failure.Load(); failure != nil {
		ix.doubt = *failure
	}
}

func (ix *Index) unchain(v *version) (*segment, int) {
	s, i := v.home, int(v.slot)
	if i >= len(s.slots) || s.slots[i].chain != v.chain {
		s = ix.segmentAgain(v.key, false)
		i = ix.searchAgain(s, v.key)
	}
	s.slots[i].chain, ix.chains[v.chain] = 0, nil
	if ix.unused = append(ix.unused, v.chain); len(ix.unused) == len(ix.chains)-1 && len(ix.unused) > maxIdleChains {
		ix.chains, ix.unused = make([]*version, 1), nil
	}
	return s, i
}

func (ix *Index) remove(s *segment, i int, key string) {
	if !s.loaded {
		if ix.forget(s, i); s.count != uncounted {
			s.count--
		}
	} else if s.remove(i); len(s.slots) == 0 && s.prev != nil && s.prev.loaded {
		ix.unlink(s)
	} else {
		ix.account(s)
	}
	if ix.db.Removed != nil {
		ix.db.Removed(ix, key)
	}
}

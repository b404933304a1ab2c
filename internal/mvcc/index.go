package mvcc

import (
	"slices"
	"sync"

	"github.com/tidwall/btree"

	"github.com/isola/isola/internal/value"
)

// End sorts after every key. As a record's key it stands for the place after the last entry.
const End = value.KeyEnd

// An Index is an ordered map with versions.
type Index struct {
	db        *DB
	id        ID
	durable   bool
	temporary bool
	creator   *Txn   // nil if an earlier run made it
	builtAt   uint64 // the latest commit when it was made

	latch    sync.RWMutex
	segments *btree.BTreeG[boundary] // they cover every key, and the first starts at ""
	chains   []*version              // the newest version of each chainID
	unused   []chainID
	recent   *segment // the last that a holder of the latch looked for, or nil

	lastRowNumber uint64
	// image, unless nil, takes the place of the store for the ranges that are not loaded.
	image []Entry
	// cutFromImage counts the segments that loads have added, whose entries the image has counted.
	cutFromImage int
}

// A boundary is where a segment starts.
type boundary struct {
	head    uint64 // as in a slot
	low     string
	segment *segment
}

func boundaryOf(s *segment) boundary { return boundary{headOf(s.low), s.low, s} }

func (a boundary) less(b boundary) bool { return a.head < b.head || a.head == b.head && a.low < b.low }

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
	deleted    bool
	major      bool
	// superseded is set while its own writer has a newer version, which alone need be stored.
	superseded bool
}

func newIndex(db *DB, id ID, durable, empty bool) *Index {
	ix := &Index{db: db, id: id, durable: durable, chains: make([]*version, 1)}
	ix.segments = btree.NewBTreeGOptions(boundary.less, btree.Options{NoLocks: true})
	ix.segments.Set(boundaryOf(&segment{loaded: empty}))
	return ix
}

// ID returns the index's identity.
func (ix *Index) ID() ID { return ix.id }

// ExistsIn reports whether the index was complete at the view's moment. If not, it lacks versions
// that the view would need.
func (ix *Index) ExistsIn(v View) bool { return v.Sees(ix.creator) }

// BuiltFor reports whether, beyond that, nothing that it was built from is newer than the view. The
// two differ in its creator's own snapshot.
func (ix *Index) BuiltFor(v View) bool { return ix.ExistsIn(v) && ix.builtAt <= v.upTo }

// Latch freezes the index, so that the caller can look at records, lock them and write as one
// step. It must not wait for a lock before Unlatch.
func (ix *Index) Latch() { ix.latch.Lock() }

// Unlatch ends Latch.
func (ix *Index) Unlatch() { ix.latch.Unlock() }

// A Record is an entry's newest version, whoever wrote it.
type Record struct {
	Key, Value string
	Deleted    bool
	Writer     *Txn // nil if every snapshot sees it
}

// Seek returns the first record at or after key, or one whose key is End. It needs the latch.
func (ix *Index) Seek(key string) (Record, error) {
	s, i, err := ix.locate(key, false)
	if err != nil || s == nil {
		ix.noteRead(key, End)
		return Record{Key: End}, err
	}
	found := ix.record(s, i)
	ix.noteRead(key, found.Key)
	return found, nil
}

// SeekUndeleted is Seek, but passes over deletions that have been committed.
func (ix *Index) SeekUndeleted(key string) (Record, error) {
	for {
		r, err := ix.Seek(key)
		if err != nil || !r.Deleted || r.Writer.Active() {
			return r, err
		}
		// A queue leaves thousands in a row, so pass the rest of the segment's without searching.
		s := ix.segmentAgain(r.Key, false)
		i := s.search(r.Key)
		for ; i+1 < len(s.slots) && ix.db.Footprints() == nil; i++ {
			if v := ix.chains[s.slots[i+1].chain]; v == nil || !v.deleted || v.writer.Active() {
				break
			}
		}
		key = After(s.entry(i).key)
	}
}

// Before returns the last record below key, or one whose key is empty. It needs the latch.
func (ix *Index) Before(key string) (Record, error) {
	s, i, err := ix.locate(key, true)
	if err != nil || s == nil {
		ix.noteRead("", key)
		return Record{}, err
	}
	found := ix.record(s, i)
	ix.noteRead(found.Key, key)
	return found, nil
}

func (ix *Index) record(s *segment, i int) Record {
	if v := ix.chains[s.slots[i].chain]; v != nil {
		return Record{v.key, v.value, v.deleted, v.writer}
	}
	e := s.entry(i)
	return Record{Key: e.key, Value: e.value}
}

// locate finds the first entry at or after key, or the last one below it, loading as it goes.
func (ix *Index) locate(key string, below bool) (*segment, int, error) {
	for {
		s, err := ix.loadedSegment(key, below)
		if err != nil {
			return nil, 0, err
		}
		switch i := s.search(key); {
		case below && i > 0:
			return s, i - 1, nil
		case !below && i < len(s.slots):
			return s, i, nil
		case below && s.prev != nil:
			key = s.low
		case !below && s.next != nil:
			key = s.next.low
		default:
			return nil, 0, nil
		}
	}
}

// segmentOf returns the segment that covers key or, with below, the keys just under it.
func (ix *Index) segmentOf(key string, below bool) (found *segment) {
	ix.segments.Descend(boundary{headOf(key), key, nil}, func(b boundary) bool {
		found = b.segment
		return false
	})
	if below && found.low == key && found.prev != nil {
		return found.prev
	}
	return found
}

// segmentAgain is segmentOf for a caller that holds the latch, which mostly wants the last one again.
func (ix *Index) segmentAgain(key string, below bool) *segment {
	if s := ix.recent; below || s == nil || key < s.low || key >= s.high() {
		ix.recent = ix.segmentOf(key, below)
	}
	return ix.recent
}

func (ix *Index) link(s, after *segment) {
	s.prev, s.next, after.next = after, after.next, s
	if s.next != nil {
		s.next.prev = s
	}
	ix.segments.Set(boundaryOf(s))
}

// balance splits s if the entry at i made it too large. Growth at the very end of the index
// leaves the old entries together, so that ascending keys fill their segments.
func (ix *Index) balance(s *segment, i int) {
	if !s.overfull() {
		return
	}
	if s.next != nil || i < len(s.slots)-1 {
		i = len(s.slots) / 2
	}
	ix.link(s.splitAt(i), s)
}

// push makes v the newest version of its key.
func (ix *Index) push(v *version) error {
	ix.noteWrite(v.key)
	s, err := ix.loadedSegment(v.key, false)
	if err != nil {
		return err
	}
	i := s.search(v.key)
	if i == len(s.slots) || s.entry(i).key != v.key {
		s.insert(i, v.key, "", false)
	}
	if s.slots[i].chain == 0 {
		s.slots[i].chain = ix.newChain()
	}
	v.chain = s.slots[i].chain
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
	if v.deleted {
		ix.remove(s, i, v.key)
		return
	}
	s.replace(i, v.value)
	ix.balance(s, i)
}

func (ix *Index) unchain(v *version) (*segment, int) {
	s := ix.segmentAgain(v.key, false)
	i := s.search(v.key)
	s.slots[i].chain, ix.chains[v.chain] = 0, nil
	if ix.unused = append(ix.unused, v.chain); len(ix.unused) == len(ix.chains)-1 && len(ix.unused) > maxIdleChains {
		ix.chains, ix.unused = make([]*version, 1), nil
	}
	return s, i
}

func (ix *Index) remove(s *segment, i int, key string) {
	s.remove(i)
	if len(s.slots) == 0 && s.prev != nil && s.prev.loaded {
		if s.prev.next = s.next; s.next != nil {
			s.next.prev = s.prev
		}
		ix.segments.Delete(boundaryOf(s))
		ix.recent = nil
	}
	if ix.db.Removed != nil {
		ix.db.Removed(ix, key)
	}
}

package mvcc

import (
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
	recentAt int      // the last position that it found there, or -1

	lastRowNumber uint64
	// image, unless nil, takes the place of the store for the ranges that are not loaded.
	image []Entry
	// merged corrects the number of segments for Estimate: up for stubs that were joined, and down for
	// those cut from an image, which has counted their entries.
	merged int

	cache *cache // nil if its segments must stay
	stubs int    // its part of cache.stubs
	// doubt is set once a stub has lost an entry for which the store may hold a failed commit's value.
	doubt error
}

// A boundary is where a segment starts.
type boundary struct {
	head    uint64 // as in a slot
	low     string
	segment *segment
}

func boundaryOf(s *segment) boundary { return boundary{headOf(s.low), s.low, s} }

func (a boundary) less(b boundary) bool { return a.head < b.head || a.head == b.head && a.low < b.low }

func newIndex(db *DB, id ID, durable, empty bool) *Index {
	ix := &Index{db: db, id: id, durable: durable, chains: make([]*version, 1)}
	ix.segments = btree.NewBTreeGOptions(boundary.less, btree.Options{NoLocks: true})
	ix.segments.Set(boundaryOf(&segment{loaded: empty, count: uncounted}))
	if durable && db.cache.limit != 0 {
		ix.cache = &db.cache
	}
	if !empty {
		ix.countStubs(1)
	}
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

// Unlatch ends Latch. It is to be deferred, so that a panic under the latch stops the database.
func (ix *Index) Unlatch() {
	if cause := recover(); cause != nil {
		ix.db.halt.Trip(cause)
		ix.latch.Unlock()
		panic(cause)
	}
	ix.latch.Unlock()
	ix.db.cache.makeRoom()
}

// Latched runs a step under the latch, as LatchAt takes it.
func (ix *Index) Latched(key string, step func()) {
	ix.LatchAt(key)
	defer ix.Unlatch()
	step()
}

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
		switch i := ix.searchAgain(s, key); {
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
		ix.recent, ix.recentAt = ix.segmentOf(key, below), -1
		ix.recent.touch()
	}
	return ix.recent
}

// searchAgain is search for a caller that holds the latch, which mostly wants the last position or the next.
func (ix *Index) searchAgain(s *segment, key string) int {
	i, head := ix.recentAt, headOf(key)
	if i >= 0 && i < len(s.slots) && s.below(i, head, key) {
		i++
	}
	if i < 0 || i > len(s.slots) || i < len(s.slots) && s.below(i, head, key) || i > 0 && !s.below(i-1, head, key) {
		i = s.search(key)
	}
	ix.recentAt = i
	return i
}

func (ix *Index) link(s, after *segment) {
	s.prev, s.next, after.next = after, after.next, s
	if s.next != nil {
		s.next.prev = s
	}
	ix.segments.Set(boundaryOf(s))
}

func (ix *Index) unlink(s *segment) {
	if s.prev.next = s.next; s.next != nil {
		s.next.prev = s.prev
	}
	s.epoch++
	ix.segments.Delete(boundaryOf(s))
	ix.discharge(s)
	ix.recent = nil
}

// balance follows a write, and splits s if the entry at i made it too large. Growth at the very end of the index
// leaves the old entries together, so that ascending keys fill their segments.
func (ix *Index) balance(s *segment, i int) {
	if s.overfull() {
		ascending := s.next == nil && i == len(s.slots)-1
		if !ascending {
			i = len(s.slots) / 2
		}
		if ix.link(s.splitAt(i), s); ascending {
			s.next.growLike(s)
		}
		ix.account(s.next)
	}
	ix.account(s)
}

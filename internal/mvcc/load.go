package mvcc

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// A load from a long range reads at most this much on each side of its key.
const (
	fetchEntries = maxSegmentEntries * 3 / 8
	fetchBytes   = maxSegmentBytes * 3 / 8
)

// A load is what has been read for a stub: all the entries of a part of its range.
type load struct {
	Range
	entries []Entry
	bytes   []byte // which entries from the store point into
}

var loads = sync.Pool{New: func() any { return new(load) }}

func (l *load) release() {
	clear(l.entries)
	if l.entries, l.bytes = l.entries[:0], l.bytes[:0]; cap(l.bytes) <= 4*maxSegmentBytes {
		loads.Put(l)
	}
}

// loadedSegment is segmentOf for a caller that holds the latch and needs the entries.
func (ix *Index) loadedSegment(key string, below bool) (*segment, error) {
	for {
		s := ix.segmentAgain(key, below)
		if s.loaded {
			return s, nil
		}
		l, err := ix.fetchAround(key, Range{s.low, s.high()}, s.small())
		if err == nil {
			err = ix.install(s, l)
		}
		if err != nil {
			return nil, err
		}
	}
}

// share returns the loaded segment for key with the latch held for reading, unless it fails. It
// counts as a use of the segment, unless that had to be loaded.
func (ix *Index) share(key string) (*segment, error) {
	ix.latch.RLock()
	s := ix.segmentOf(key, false)
	if s.loaded {
		s.touch()
		return s, nil
	}
	return ix.shareLoaded(s, key, false)
}

// shareLoaded goes on from s, which was found for key under the latch that is still held for
// reading. It lets go of the latch while it reads the store.
func (ix *Index) shareLoaded(s *segment, key string, below bool) (*segment, error) {
	for ; !s.loaded; s = ix.segmentOf(key, below) {
		span, small, epoch := Range{s.low, s.high()}, s.small(), s.epoch
		ix.latch.RUnlock()
		ix.db.cache.makeRoom()
		l, err := ix.fetchAround(key, span, small)
		if err != nil {
			return nil, err
		}
		ix.latch.Lock()
		err = ix.db.halt.Guard(func() error {
			if s.epoch == epoch {
				return ix.install(s, l)
			}
			// What was read may be stale; reading under the latch cannot lose the race again.
			_, err := ix.loadedSegment(key, below)
			return err
		})
		if ix.latch.Unlock(); err != nil {
			return nil, err
		}
		ix.latch.RLock()
	}
	return s, nil
}

// LatchAt is Latch for a caller that is about to look at key. If that needs the store, it is read
// first, while others can still use the index.
func (ix *Index) LatchAt(key string) {
	if ix.latch.Lock(); ix.cache == nil || key == End || ix.segmentAgain(key, false).loaded {
		return
	}
	ix.latch.Unlock()
	if _, err := ix.share(key); err == nil { // or else the caller meets the error itself
		ix.latch.RUnlock()
	}
	ix.latch.Lock()
}

// fetchAround reads a small range whole, and of any other the entries on both sides of key.
// Nothing records where segments lay in an earlier run, so opening a database reads no index.
func (ix *Index) fetchAround(key string, r Range, small bool) (_ *load, err error) {
	l := loads.Get().(*load)
	if l.Range = r; small {
		_, err = ix.fetch(l, r, false, true)
		return l, err
	}
	below, err := ix.fetch(l, Range{r.Low, key}, true, false)
	if err != nil {
		return nil, err
	}
	if slices.Reverse(l.entries); below != "" {
		l.Low = strings.Clone(l.entries[0].Key)
	}
	above, err := ix.fetch(l, Range{key, r.High}, false, false)
	if above != "" {
		l.High = above
	}
	return l, err
}

// fetch adds to l the whole of r, or up to half a segment from one end. It returns the key that it
// stopped at, if any.
func (ix *Index) fetch(l *load, r Range, reverse, whole bool) (stop string, err error) {
	if r.Empty() {
		return "", nil
	}
	if ix.image != nil {
		entries, stop := ix.fetchImage(r, reverse)
		l.entries = append(l.entries, entries...)
		return stop, nil
	}
	prefix, count, size := storeKey(spaceIndex, ix.id), 0, 0
	low, high := slices.Concat(prefix, []byte(r.Low)), slices.Concat(prefix, []byte(r.High))
	err = ix.db.store.Scan(low, high, reverse, func(key, value []byte) bool {
		if key = key[len(prefix):]; !whole && (count >= fetchEntries || size >= fetchBytes) {
			stop = string(key)
			return false
		}
		start := len(l.bytes)
		l.bytes = append(append(l.bytes, key...), value...)
		text := unsafe.String(unsafe.SliceData(l.bytes), len(l.bytes))[start:]
		l.entries = append(l.entries, Entry{text[:len(key)], text[len(key):]})
		count, size = count+1, size+entryHeader+len(text)
		return true
	})
	if err != nil {
		return "", fmt.Errorf("reading index %d: %w", ix.id, err)
	}
	return stop, nil
}

// install cuts a loaded segment out of the stub s. It needs the latch.
func (ix *Index) install(s *segment, l *load) error {
	defer l.release()
	if ix.doubt != nil {
		return fmt.Errorf("reading index %d after a failed commit: %w", ix.id, ix.doubt)
	}
	if s.epoch++; l.High != s.high() {
		ix.cutStub(s, l.High)
	}
	if l.Low != s.low {
		s = ix.cutStub(s, l.Low)
	}
	s.fill(l.entries)
	s.used.Store(false)
	ix.countStubs(-1)
	ix.account(s)
	return nil
}

// cutStub makes a stub of its own of the keys from low on.
func (ix *Index) cutStub(s *segment, low string) *segment {
	upper := s.moveFrom(s.search(low), low)
	s.count, upper.count = uncounted, uncounted
	ix.link(upper, s)
	if ix.countStubs(1); ix.image != nil || ix.merged > 0 {
		ix.merged--
	}
	return upper
}

// fill loads a stub with sorted entries. Its own entries have versions, so the store may be ahead
// of what they have settled, and they take the place of the store's.
func (s *segment) fill(entries []Entry) {
	stub, size := segment{slots: s.slots, arena: s.arena}, s.live
	for _, e := range entries {
		size += entryHeader + len(e.Key) + len(e.Value)
	}
	s.loaded, s.live, s.slots = true, 0, make([]slot, 0, len(entries)+len(stub.slots))
	s.compact(size)
	for i, slot := range stub.slots {
		own := stub.entry(i)
		for ; len(entries) > 0 && entries[0].Key <= own.key; entries = entries[1:] {
			if e := entries[0]; e.Key != own.key {
				s.insert(len(s.slots), e.Key, e.Value, true)
			}
		}
		slot.start = s.pack(own.key, own.value, own.exists)
		s.slots = append(s.slots, slot)
	}
	for _, e := range entries {
		s.slots = append(s.slots, slot{head: headOf(e.Key), start: s.pack(e.Key, e.Value, true)})
	}
}

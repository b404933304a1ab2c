package mvcc

import (
	"encoding/binary"
	"unsafe"

	"github.com/isola/isola/internal/sqlerr"
)

// An Entry is a key and its value in some view. The strings stay valid for ever.
type Entry struct{ Key, Value string }

// A Range is the keys from Low up to, and not including, High.
type Range struct{ Low, High string }

// Everything is the range of all keys.
var Everything = Range{"", End}

// After returns the least key above key.
func After(key string) string { return key + "\x00" }

// Get returns the value of key in a view.
func (ix *Index) Get(key string, view View) (value string, found bool, err error) {
	ix.noteRead(key, key)
	s, err := ix.share(key)
	if err != nil {
		return "", false, err
	}
	defer ix.latch.RUnlock()
	if ix.db.expired(&view) {
		return "", false, sqlerr.SnapshotTooOld
	}
	if i := s.search(key); i < len(s.slots) {
		if e, visible := ix.entryIn(view, s, i); e.Key == key {
			return e.Value, visible, nil
		}
	}
	return "", false, nil
}

// Versions returns the values that a key has in any view, from the newest.
func (ix *Index) Versions(key string) (values []string) {
	for _, v := range ix.Chain(key) {
		if !v.Deleted {
			values = append(values, v.Value)
		}
	}
	return values
}

// A Version is one state of an entry.
type Version struct {
	Value   string
	Deleted bool
	Writer  *Txn // nil if every snapshot sees it
}

// Chain returns the versions of a key, from the newest.
func (ix *Index) Chain(key string) (chain []Version) {
	ix.noteRead(key, key)
	s, err := ix.share(key)
	if err != nil {
		return nil
	}
	defer ix.latch.RUnlock()
	i := s.search(key)
	if i == len(s.slots) || s.entry(i).key != key {
		return nil
	}
	for v := ix.chains[s.slots[i].chain]; v != nil; v = v.older {
		chain = append(chain, Version{v.value, v.deleted, v.writer})
	}
	if e := s.entry(i); e.exists {
		chain = append(chain, Version{Value: e.value})
	}
	return chain
}

// Read appends the next few entries of r in a view to batch, at most to its capacity, and returns
// the part of r that is left. It may append none; the scan is over when the rest is empty.
func (ix *Index) Read(batch []Entry, r Range, reverse bool, view View) (_ []Entry, rest Range, err error) {
	from := r.Low
	if reverse {
		from = r.High
	}
	ix.noteRead(r.Low, r.High)
	ix.latch.RLock()
	s := ix.segmentOf(from, reverse)
	resident := s.loaded
	if !resident {
		if s, err = ix.shareLoaded(s, from, reverse); err != nil {
			return batch, r, err
		}
	}
	defer ix.latch.RUnlock()
	if ix.db.expired(&view) {
		return batch, r, sqlerr.SnapshotTooOld
	}
	first, end := s.within(r)
	if resident && (reverse && first > 0 || !reverse && end < len(s.slots)) { // a scan that passes through is no use
		s.touch()
	}
	if !reverse && !view.unsettled {
		n := s.settled(batch[len(batch):min(cap(batch), len(batch)+max(0, end-first))], first)
		batch, first = batch[:len(batch)+n], first+n
	}
	for first < end && len(batch) < cap(batch) {
		i := first
		if reverse {
			end--
			i = end
		} else {
			first++
		}
		if s.slots[i].chain == 0 && !view.unsettled {
			p := s.entry(i)
			batch = append(batch, Entry{p.key, p.value})
		} else if e, visible := ix.entryIn(view, s, i); visible {
			batch = append(batch, e)
		}
	}
	switch {
	case first < end && reverse:
		r.High = s.entry(end).key
	case first < end:
		r.Low = s.entry(first).key
	case reverse:
		r.High = s.low
	default:
		r.Low = s.high()
	}
	return batch, r, nil
}

// settled fills entries from position first on, up to one that has versions, and returns how many.
func (s *segment) settled(entries []Entry, first int) int {
	arena := unsafe.String(unsafe.SliceData(s.arena), len(s.arena))
	for i, slot := range s.slots[first : first+len(entries)] {
		if slot.chain != 0 {
			return i
		}
		key := int(slot.start) + entryHeader
		header := []byte(arena[key-entryHeader : key])
		value := key + int(binary.LittleEndian.Uint16(header))
		entries[i] = Entry{arena[key:value], arena[value : value+int(binary.LittleEndian.Uint32(header[2:])&^existsBit)]}
	}
	return len(entries)
}

// Each visits the entries of r in a view, in order.
func (ix *Index) Each(r Range, view View, visit func(Entry) error) (err error) {
	for batch := make([]Entry, 0, maxSegmentEntries); !r.Empty(); {
		if batch, r, err = ix.Read(batch[:0], r, false, view); err != nil {
			return err
		}
		for _, e := range batch {
			if err := visit(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// Any reports whether r has an entry in a view.
func (ix *Index) Any(r Range, view View) (found bool, err error) {
	for batch := make([]Entry, 0, 1); !found && err == nil && !r.Empty(); found = len(batch) > 0 {
		batch, r, err = ix.Read(batch, r, false, view)
	}
	return found, err
}

// Count returns the number of records in r, deleted or not, or limit if there are more.
// What has been evicted is not read again, so a plan does not depend on the cache.
func (ix *Index) Count(r Range, limit int) (n int, err error) {
	ix.noteRead(r.Low, r.High)
	ix.latch.RLock()
	for s := ix.segmentOf(r.Low, false); n < limit && !r.Empty(); s = s.next {
		if !s.loaded && s.count != uncounted && r.Low == s.low && r.High >= s.high() {
			n, r.Low = n+s.count, s.high()
			continue
		}
		if s, err = ix.shareLoaded(s, r.Low, false); err != nil {
			return 0, err
		}
		first, end := s.within(r)
		n, r.Low = n+end-first, s.high()
	}
	ix.latch.RUnlock()
	return min(n, limit), nil
}

// Estimate returns roughly how many records have been in memory, at no cost.
func (ix *Index) Estimate() int {
	ix.noteRead("", End)
	ix.latch.RLock()
	defer ix.latch.RUnlock()
	return len(ix.image) + max(ix.segments.Len()+ix.merged, 1)*maxSegmentEntries/2
}

// Empty reports whether the range holds no key.
func (r Range) Empty() bool { return r.Low >= r.High }

func (ix *Index) entryIn(view View, s *segment, i int) (e Entry, visible bool) {
	for v := ix.chains[s.slots[i].chain]; v != nil; v = v.older {
		if view.shows(v) {
			return Entry{v.key, v.value}, !v.deleted || view.ghosts
		}
		if view.missed != nil && v.writer != view.own {
			next := v.older == nil || view.shows(v.older)
			*view.missed = append(*view.missed, Miss{ix, v.key, v.writer, v.deleted, next})
		}
	}
	p := s.entry(i)
	if !p.exists {
		return Entry{Key: p.key}, false
	}
	return Entry{p.key, p.value}, !view.unsettled
}

package mvcc

import (
	"fmt"
	"slices"
)

// A load reads at most this much on each side of its key.
const (
	fetchEntries = maxSegmentEntries * 3 / 8
	fetchBytes   = maxSegmentBytes * 3 / 8
)

// loadedSegment is segmentOf for a caller that holds the latch and needs the entries.
func (ix *Index) loadedSegment(key string, below bool) (*segment, error) {
	for {
		s := ix.segmentAgain(key, below)
		if s.loaded {
			return s, nil
		}
		if err := ix.load(s, key); err != nil {
			return nil, fmt.Errorf("reading index %d: %w", ix.id, err)
		}
	}
}

// load reads the entries on both sides of key and cuts a loaded segment for them out of s.
// Nothing records where segments lay in an earlier run, so opening a database reads no index.
func (ix *Index) load(s *segment, key string) error {
	entries, below, err := ix.fetch(Range{s.low, key}, true)
	if err != nil {
		return err
	}
	upper, above, err := ix.fetch(Range{key, s.high()}, false)
	if err != nil {
		return err
	}
	slices.Reverse(entries)
	if below != "" {
		ix.link(&segment{low: entries[0].Key}, s)
		s = s.next
	}
	if above != "" {
		ix.link(&segment{low: above}, s)
	}
	s.fill(append(entries, upper...))
	return nil
}

// fetch reads up to half a segment from one end of r, and the key that it stopped at, if any.
func (ix *Index) fetch(r Range, reverse bool) (entries []Entry, stop string, err error) {
	if r.Empty() {
		return nil, "", nil
	}
	if ix.image != nil {
		entries, stop = ix.fetchImage(r, reverse)
		return entries, stop, nil
	}
	prefix, size := storeKey(spaceIndex, ix.id), 0
	low, high := slices.Concat(prefix, []byte(r.Low)), slices.Concat(prefix, []byte(r.High))
	err = ix.db.store.Scan(low, high, reverse, func(key, value []byte) bool {
		if key = key[len(prefix):]; len(entries) >= fetchEntries || size >= fetchBytes {
			stop = string(key)
			return false
		}
		entries = append(entries, Entry{string(key), string(value)})
		size += entryHeader + len(key) + len(value)
		return true
	})
	return entries, stop, err
}

// fill settles sorted entries into an empty segment.
func (s *segment) fill(entries []Entry) {
	size := 0
	for _, e := range entries {
		size += entryHeader + len(e.Key) + len(e.Value)
	}
	s.loaded, s.slots = true, make([]slot, 0, len(entries))
	s.compact(size)
	for i, e := range entries {
		s.insert(i, e.Key, e.Value, true)
	}
}

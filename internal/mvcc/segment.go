package mvcc

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"
)

// A segment splits when it passes either bound. Together they cap the copying that one write causes.
const (
	maxSegmentEntries = 256
	maxSegmentBytes   = 32 << 10
)

// A segment holds an index's entries from low up to the next segment's low. Its index's latch
// guards it.
type segment struct {
	low        string
	prev, next *segment
	// loaded is false for a stub, which holds just the entries of its range that have versions.
	// Writes load first, so the store is the whole truth about all the others.
	loaded bool
	slots  []slot // in key order
	// arena holds each entry's sizes, key and settled value. Keys and values are never
	// overwritten, because the strings handed to readers point into it and outlive the latch.
	arena []byte
	live  int // bytes of the arena that slots refer to

	residence
	count  int  // of a stub: the records in its range, or uncounted
	joined bool // it is a stub made of several
	// epoch moves whenever what was read from the store for a stub may have gone stale.
	epoch uint64
}

const uncounted = -1

// small reports whether a stub is known to fit in one segment.
func (s *segment) small() bool { return s.count != uncounted && !s.joined }

// A slot has no pointer, so the garbage collector never looks inside a segment.
type slot struct {
	head  uint64 // the key's first bytes, which spare most searches a visit to the arena
	start uint32
	chain chainID
}

// A packed entry is what a slot refers to.
type packed struct {
	key, value string
	exists     bool // false if the key is only known through its chain; the value is then its first version's
	size       int
}

func headOf(key string) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64([]byte(key[:8]))
	}
	var head uint64
	for i := range len(key) {
		head = head<<8 | uint64(key[i])
	}
	return head << (64 - 8*len(key))
}

func (s *segment) high() string {
	if s.next == nil {
		return End
	}
	return s.next.low
}

// An entry starts with the sizes of its key and value; the top bit of the second is "exists".
const (
	entryHeader = 6
	existsBit   = 1 << 31
	// MaxKeySize is the longest key that an index takes.
	MaxKeySize = 1<<16 - 1
)

func (s *segment) entry(i int) packed {
	b := s.arena[s.slots[i].start:]
	keySize, word := int(binary.LittleEndian.Uint16(b)), binary.LittleEndian.Uint32(b[2:])
	size := entryHeader + keySize + int(word&^existsBit)
	text := unsafe.String(&b[0], size)[entryHeader:]
	return packed{text[:keySize], text[keySize:], word&existsBit != 0, size}
}

// search returns the position of the first key that is not below key.
func (s *segment) search(key string) int {
	head, low, high := headOf(key), 0, len(s.slots)
	if high > 2 && s.slots[0].head < head && head <= s.slots[high-1].head {
		low, high = s.bracket(head, key)
	}
	for low < high {
		middle := int(uint(low+high) >> 1)
		if h := s.slots[middle].head; h < head || h == head && s.entry(middle).key < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// bracket narrows a search for a head that is above the first and not above the last. Keys tend to be
// evenly spread, so it starts at the head's share of the way, which spares most of a bisection's
// cache misses, and goes on in doubling steps.
func (s *segment) bracket(head uint64, key string) (low, high int) {
	last, first := len(s.slots)-1, s.slots[0].head
	at := int(float64(head-first)/float64(s.slots[last].head-first)*float64(last) + 0.5)
	step := 1
	if s.below(at, head, key) {
		for ; at+step <= last && s.below(at+step, head, key); step *= 2 {
			at += step
		}
		return at + 1, min(at+step, last+1)
	}
	for ; at >= step && !s.below(at-step, head, key); step *= 2 {
		at -= step
	}
	return max(at-step+1, 0), at
}

// below reports whether the key at a position is below one with the given head.
func (s *segment) below(i int, head uint64, key string) bool {
	h := s.slots[i].head
	return h < head || h == head && s.entry(i).key < key
}

// within returns the positions of the entries in r.
func (s *segment) within(r Range) (first, end int) {
	if end = len(s.slots); r.Low > s.low {
		first = s.search(r.Low)
	}
	if r.High < s.high() {
		end = s.search(r.High)
	}
	return first, end
}

// pack appends an entry to the arena and returns where it starts.
func (s *segment) pack(key, value string, exists bool) uint32 {
	size := entryHeader + len(key) + len(value)
	if len(s.arena)+size > cap(s.arena) {
		s.compact(size + s.live/4)
	}
	start, word := len(s.arena), uint32(len(value))
	if exists {
		word |= existsBit
	}
	s.arena = binary.LittleEndian.AppendUint16(s.arena, uint16(len(key)))
	s.arena = binary.LittleEndian.AppendUint32(s.arena, word)
	s.arena = append(append(s.arena, key...), value...)
	s.live += size
	return uint32(start)
}

// compact moves the live entries to a new arena with room for spare more bytes.
func (s *segment) compact(spare int) {
	arena := slices.Grow([]byte(nil), s.live+spare)
	for i := range s.slots {
		start, size := int(s.slots[i].start), s.entry(i).size
		s.slots[i].start = uint32(len(arena))
		arena = append(arena, s.arena[start:start+size]...)
	}
	s.arena = arena
}

func (s *segment) insert(i int, key, value string, exists bool) {
	start := s.pack(key, value, exists)
	s.slots = slices.Insert(s.slots, i, slot{head: headOf(key), start: start})
}

func (s *segment) replace(i int, value string) {
	switch old := s.entry(i); {
	case old.value != value:
		start := s.pack(old.key, value, true)
		s.slots[i].start = start
		s.live -= old.size
	case !old.exists: // no reader's string covers the header
		binary.LittleEndian.PutUint32(s.arena[s.slots[i].start+2:], uint32(len(value))|existsBit)
	}
}

func (s *segment) remove(i int) {
	s.live -= s.entry(i).size
	if s.slots = slices.Delete(s.slots, i, i+1); s.live < cap(s.arena)/4 {
		s.compact(0)
	}
}

func (s *segment) overfull() bool {
	return len(s.slots) > maxSegmentEntries || s.live > maxSegmentBytes && len(s.slots) > 1
}

// splitAt moves the entries from position i on to a new segment.
func (s *segment) splitAt(i int) *segment {
	return s.moveFrom(i, strings.Clone(s.entry(i).key))
}

// growLike makes room for as much as a full segment holds, and for the entry that will split it.
func (s *segment) growLike(full *segment) {
	s.compact(min(full.live+full.live/32, maxSegmentBytes))
	s.slots = slices.Grow(s.slots, len(full.slots))
}

func (s *segment) moveFrom(i int, low string) *segment {
	upper := &segment{low: low, loaded: s.loaded, slots: slices.Clone(s.slots[i:]), arena: s.arena}
	for j := range upper.slots {
		upper.live += upper.entry(j).size
	}
	upper.compact(0)
	s.slots, s.live = s.slots[:i], s.live-upper.live
	if s.live < cap(s.arena)*7/8 {
		s.compact(0)
	}
	if len(s.slots) < cap(s.slots)*7/8 {
		s.slots = slices.Clone(s.slots)
	}
	return upper
}

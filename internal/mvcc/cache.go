package mvcc

import (
	"container/list"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// segmentOverhead is what a segment costs beside its entries: itself, its boundary and its place in a queue.
	segmentOverhead = int(unsafe.Sizeof(segment{})) + 128
	// One segment in trialShare may be on trial before those that have proved useful must leave.
	trialShare = 10
	// Stubs are merged once they take a stubShare of the cache.
	stubShare = 8
)

// A cache bounds the segments of the indexes that the store can give back. It follows S3-FIFO (Yang
// and others, 2023): a new segment is on trial, and is kept only if it is used again, or is wanted
// back soon after it left. So a long scan passes through without pushing out the rows in daily use.
type cache struct {
	limit int64
	size  atomic.Int64
	stubs atomic.Int64
	// failure is that of a commit. The store may hold what memory has undone, so nothing more is evicted.
	failure atomic.Pointer[error]

	sweeping sync.Mutex

	mu          sync.Mutex
	trial, kept list.List // of *segment, oldest first
	evictions   atomic.Int64
}

// A residence is a segment's standing in the cache.
type residence struct {
	index   *Index
	used    atomic.Bool // since the sweep last passed
	charged int         // its part of cache.size; guarded by the latch
	// Guarded by cache.mu.
	queue  *list.List
	place  *list.Element
	leftAt int64 // cache.evictions when it was evicted
}

// touch writes only once in a round of the sweep, so that readers share the processor's cache line.
func (r *residence) touch() {
	if !r.used.Load() {
		r.used.Store(true)
	}
}

// Resident returns the bytes that the cache holds, and how many segments it has evicted.
func (db *DB) Resident() (bytes, evictions int64) {
	return db.cache.size.Load(), db.cache.evictions.Load()
}

// CacheSize returns the option of that name, or zero if the index is never evicted.
func (ix *Index) CacheSize() int64 {
	if !ix.durable {
		return 0
	}
	return ix.db.cache.limit
}

// account brings the cache up to date with a segment that has changed. It needs the latch.
func (ix *Index) account(s *segment) {
	c, size := ix.cache, segmentOverhead+cap(s.arena)+cap(s.slots)*int(unsafe.Sizeof(slot{}))
	if !s.loaded { // what is left belongs to versions, which have limits of their own
		size = 0
	}
	if c == nil || size == s.charged {
		return
	}
	switch {
	case s.charged == 0:
		s.index = ix
		c.admit(s)
	case size == 0:
		c.move(s, nil)
	}
	c.size.Add(int64(size - s.charged))
	s.charged = size
}

func (c *cache) admit(s *segment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.queue = &c.trial; s.leftAt != 0 && c.evictions.Load()-s.leftAt < int64(c.trial.Len()+c.kept.Len())/2 {
		s.queue = &c.kept
	}
	s.place = s.queue.PushBack(s)
}

// move puts a segment that is in a queue at the end of another, or of none.
func (c *cache) move(s *segment, to *list.List) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.queue == nil {
		return
	}
	s.queue.Remove(s.place)
	if s.queue, s.place = to, nil; to != nil {
		s.place = to.PushBack(s)
	} else {
		s.leftAt = c.evictions.Load() + 1
	}
}

func (c *cache) oldest() (s *segment, queued int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	from, queued := &c.kept, c.trial.Len()+c.kept.Len()
	if c.trial.Len()*trialShare >= queued {
		from = &c.trial
	}
	if queued == 0 {
		return nil, 0
	}
	return from.Front().Value.(*segment), queued
}

func (c *cache) fail(err error) { c.failure.CompareAndSwap(nil, &err) }

func (c *cache) overfull() bool {
	return c.limit != 0 && c.size.Load()+min(c.stubs.Load()*int64(segmentOverhead), c.limit/stubShare) > c.limit
}

// makeRoom is called by whoever may have filled the cache, with no latch held. So nobody can outrun it.
func (c *cache) makeRoom() {
	if c.overfull() {
		c.sweep()
	}
}

func (c *cache) sweep() {
	c.sweeping.Lock()
	defer c.sweeping.Unlock()
	for spared := 0; c.overfull(); {
		s, queued := c.oldest()
		if s == nil || c.failure.Load() != nil || s.index.db.halt.Err() != nil {
			return
		}
		if s.used.Swap(false) && spared < queued {
			c.move(s, &c.kept)
			spared++
			continue
		}
		s.index.latch.Lock()
		if s.charged != 0 && c.failure.Load() == nil {
			_ = s.index.db.halt.Guard(func() error { s.index.evict(s); return nil })
		}
		s.index.latch.Unlock()
	}
}

// unload turns a segment into a stub, which keeps only the entries that have versions.
func (s *segment) unload() {
	var versioned []slot
	s.count, s.live = len(s.slots), 0
	for i, slot := range s.slots {
		if slot.chain != 0 {
			versioned, s.live = append(versioned, slot), s.live+s.entry(i).size
		}
	}
	s.loaded, s.joined, s.slots = false, false, versioned
	s.compact(0)
	s.epoch++
}

func (ix *Index) evict(s *segment) {
	s.unload()
	ix.account(s)
	c := ix.cache
	c.evictions.Add(1)
	if ix.countStubs(1); c.stubs.Load()*int64(segmentOverhead) > c.limit/stubShare {
		ix.mergeStubs(s, s.next)
		ix.mergeStubs(s.prev, s)
	}
}

// mergeStubs joins two neighbours if they are stubs without entries.
func (ix *Index) mergeStubs(low, high *segment) {
	if low == nil || high == nil || low.loaded || high.loaded || len(low.slots)+len(high.slots) > 0 {
		return
	}
	if low.count == uncounted || high.count == uncounted {
		low.count = uncounted
	} else {
		low.count += high.count
	}
	low.joined = true
	low.epoch++
	ix.unlink(high)
	ix.countStubs(-1)
	ix.merged++
}

func (ix *Index) countStubs(change int) {
	if ix.cache != nil {
		ix.stubs += change
		ix.cache.stubs.Add(int64(change))
	}
}

// leaveCache gives back the room of an index that nobody will read, though stale plans may refer to it.
func (ix *Index) leaveCache() {
	ix.latch.Lock()
	defer ix.latch.Unlock()
	for s := ix.segmentOf("", false); s != nil; s = s.next {
		ix.discharge(s)
		s.unload()
	}
	ix.countStubs(-ix.stubs)
	ix.cache = nil
}

func (ix *Index) discharge(s *segment) {
	if s.charged != 0 {
		ix.cache.move(s, nil)
		ix.cache.size.Add(-int64(s.charged))
		s.charged = 0
	}
}

package mvcc

import (
	"slices"
	"sync"
	"time"
)

// The removal of deleted entries lags on purpose. InnoDB purges about once a second, and until then
// a deleted entry bounds the gaps beside it; removing it at commit would make statements block
// where InnoDB's do not. Other changes are settled soon, while they are in the processor's cache.
const (
	purgeDelay = time.Second
	maxLagging = 2048 // past this many deleted entries, committers remove the oldest
	purgeChunk = 256  // changes taken from the queue at a time
)

// A purger settles committed changes, in commit order, once every snapshot sees them.
type purger struct {
	manual bool

	running sync.Mutex
	due     []change // scratch space; guarded by running
	lagging []change // deletions that every snapshot sees; guarded by running

	// Guarded by DB.mu.
	queue   []committed
	timer   *time.Timer // set while a purge is due
	stopped bool
}

type committed struct {
	number  uint64
	changes []change
}

// awaitPurge queues the changes of the latest commit. It needs db.mu.
func (db *DB) awaitPurge(changes []change) {
	db.purger.queue = append(db.purger.queue, committed{db.clock, changes})
	db.schedulePurge()
}

// schedulePurge needs db.mu.
func (db *DB) schedulePurge() {
	p := &db.purger
	if p.manual || p.stopped || p.timer != nil || len(p.queue) == 0 {
		return
	}
	p.timer = time.AfterFunc(purgeDelay, func() {
		p.running.Lock()
		defer p.running.Unlock()
		db.purgeAll()
		db.mu.Lock()
		defer db.mu.Unlock()
		p.timer = nil
		db.schedulePurge()
	})
}

func (db *DB) stopPurge() {
	db.mu.Lock()
	if db.purger.stopped = true; db.purger.timer != nil {
		db.purger.timer.Stop()
	}
	db.mu.Unlock()
	db.Purge() // takes nothing from the queue now, but waits for one that is running
}

// Purge settles all that it can.
func (db *DB) Purge() {
	db.purger.running.Lock()
	defer db.purger.running.Unlock()
	db.purgeAll()
}

func (db *DB) purgeAll() {
	_ = db.halt.Guard(func() error { // a timer's panic would end the process
		for more := true; more; {
			more = db.purgeSome(0) == purgeChunk
		}
		return nil
	})
}

// Tidy does a share of the purge, so that writes cannot outrun it. A writer calls it after it has
// released its locks, with the number of changes that it made. Most of a large transaction is
// left to the background, so that its client need not wait.
func (db *DB) Tidy(changes int) {
	if db.purger.manual || !db.purger.running.TryLock() {
		return
	}
	defer db.purger.running.Unlock()
	for chunks := min(1+2*changes/purgeChunk, 64); chunks > 0 && db.purgeSome(maxLagging) == purgeChunk; {
		chunks--
	}
}

// purgeSome deals with up to a chunk of changes, leaves at most lag deleted entries, and returns
// how many changes there were.
func (db *DB) purgeSome(lag int) int {
	p := &db.purger
	p.due = db.takeDue(p.due[:0])
	defer clear(p.due)
	for _, c := range p.due {
		if c.version.deleted {
			p.lagging = append(p.lagging, c)
		} else {
			c.retire()
		}
	}
	if excess := len(p.lagging) - lag; excess > 0 {
		for _, c := range p.lagging[:excess] {
			c.retire()
		}
		clear(p.lagging[:excess])
		p.lagging = p.lagging[excess:]
	}
	return len(p.due)
}

func (db *DB) takeDue(due []change) []change {
	p := &db.purger
	db.mu.Lock()
	defer db.mu.Unlock()
	for horizon := db.horizon(); !p.stopped && len(p.queue) > 0 && p.queue[0].number <= horizon && len(due) < purgeChunk; {
		first := &p.queue[0]
		n := min(len(first.changes), purgeChunk-len(due))
		if due, first.changes = append(due, first.changes[:n]...), first.changes[n:]; len(first.changes) == 0 {
			p.queue = dropFirst(p.queue)
		}
	}
	return due
}

// dropFirst keeps a short queue's array in use, and does not move a long one.
func dropFirst(queue []committed) []committed {
	if len(queue) <= 64 {
		return slices.Delete(queue, 0, 1)
	}
	queue[0] = committed{}
	return queue[1:]
}

func (c change) retire() {
	c.index.Latch()
	defer c.index.Unlatch()
	c.index.retire(c.version)
}

package mvcc

import (
	"sync"
	"time"
)

// Purge lags on purpose. InnoDB purges about once a second, and until then a deleted entry bounds
// the gaps beside it; removing it at commit would make statements block where InnoDB's do not.
const (
	purgeDelay   = time.Second
	purgeBacklog = 4096 // changes; past this, committers purge, so that writes cannot outrun it
)

// A purger settles committed changes, in commit order, once every snapshot sees them.
type purger struct {
	manual  bool
	running sync.Mutex

	// Guarded by DB.mu.
	queue   []committed
	backlog int
	timer   *time.Timer // set while a purge is due
	stopped bool
}

type committed struct {
	number  uint64
	changes []change
}

// awaitPurge queues the changes of the latest commit. It needs db.mu.
func (db *DB) awaitPurge(changes []change) {
	p := &db.purger
	p.queue, p.backlog = append(p.queue, committed{db.clock, changes}), p.backlog+len(changes)
	db.schedulePurge()
}

// schedulePurge needs db.mu.
func (db *DB) schedulePurge() {
	p := &db.purger
	if p.manual || p.stopped || p.timer != nil || len(p.queue) == 0 {
		return
	}
	p.timer = time.AfterFunc(purgeDelay, func() {
		db.Purge()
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
	db.Purge() // settles nothing now, but waits for one that is running
}

// Purge settles all that it can.
func (db *DB) Purge() {
	db.purger.running.Lock()
	defer db.purger.running.Unlock()
	for more := true; more; {
		more = db.purgeOldest(0) > 0
	}
}

// Tidy does a share of the purge if it has fallen behind. A writer calls it after it has released
// its locks, with the number of changes that it made.
func (db *DB) Tidy(changes int) {
	if db.purger.manual || !db.purger.running.TryLock() {
		return
	}
	defer db.purger.running.Unlock()
	for budget := 4*changes + 64; budget > 0; {
		done := db.purgeOldest(purgeBacklog)
		if done == 0 {
			return
		}
		budget -= done
	}
}

// purgeOldest settles one transaction, if more than keep changes are queued, and returns its size.
func (db *DB) purgeOldest(keep int) int {
	p := &db.purger
	db.mu.Lock()
	if p.stopped || p.backlog <= keep || p.queue[0].number > db.horizon() {
		db.mu.Unlock()
		return 0
	}
	changes := p.queue[0].changes
	p.queue[0] = committed{}
	p.queue, p.backlog = p.queue[1:], p.backlog-len(changes)
	db.mu.Unlock()
	for _, c := range changes {
		c.index.Latch()
		c.index.retire(c.version)
		c.index.Unlatch()
	}
	return len(changes)
}

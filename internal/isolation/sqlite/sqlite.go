// Package sqlite gives transactions the concurrency rules of SQLite: many readers and one writer.
//
// Every transaction reads a snapshot, and the writer's is always the latest, so no row is locked.
// With a rollback journal, a commit must wait until nobody else is reading. With a write-ahead log
// it need not, and a reader whose snapshot it has outdated can no longer become the writer.
//
// Sessions that share a cache count as one towards the rest, and lock tables against each other.
package sqlite

import (
	"sync"
	"sync/atomic"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

type rules struct {
	db    *mvcc.DB
	locks *lock.Table

	// version counts the commits that changed something. It moves after the changes are published
	// and is read before a snapshot is taken, so a snapshot with the current version is the latest.
	version atomic.Uint64
	// lastWriter is the journal of the commit that last moved version.
	lastWriter atomic.Pointer[journal.Journal]
	// outside is the version of the latest commit from outside the shared cache.
	outside atomic.Uint64
	// barred is set while a PENDING lock is held for longer than it takes to commit.
	barred atomic.Bool
	// cacheWriter holds the changes of the writer, if that is in the shared cache.
	cacheWriter atomic.Pointer[mvcc.Txn]
	snapshots   atomic.Int64

	// logUsers counts the connections that have used the write-ahead log, which stays while any other has.
	logUsers int
	// leavingLog keeps others from joining them while the last one commits the change.
	leavingLog bool
	logMu      sync.Mutex
}

// New returns SQLite's rules for a database.
func New(db *mvcc.DB, locks *lock.Table) isolation.Rules { return &rules{db: db, locks: locks} }

func (*rules) ObjectLocks() *lock.Family { return family }

type connection struct {
	*rules
	client *isolation.Client
	holder lock.Holder
	wal    func() bool
	// usesLog is set once it counts among logUsers.
	usesLog bool
	// inCache is the client's SharedCache as of its first lock, for others to read in the lock table.
	inCache bool
	// locked is set from its first request to the lock table until Unlock.
	locked bool
	// leaving is set while leavingLog is its doing.
	leaving bool
	data    *mvcc.Txn
	transaction
}

// transaction is what ends with one.
type transaction struct {
	access                      isolation.Access
	pending, exclusive, barring bool
	// dirty is set once it has changed the database, even if that was undone since: SQLite would
	// still write the pages.
	dirty bool

	snapshot *mvcc.Snapshot
	seen     uint64 // the version of snapshot
	// passing, unless nil, is what the running statement reads instead.
	passing   *mvcc.Snapshot
	statement isolation.Savepoint
	counters  []counterUse
	// ceilings holds, for some indexes, a key above every live one. It spares LastRow from passing
	// again over what the transaction has deleted.
	ceilings map[*mvcc.Index]string
}

// A counterUse is where a counter stood before a statement. With one writer it can be put back.
type counterUse struct {
	counter *mvcc.Counter
	last    uint64
}

func (r *rules) Connect(client *isolation.Client, wal func() bool) isolation.Connection {
	c := &connection{rules: r, client: client, wal: wal, data: r.db.Begin(nil)}
	c.holder.Init(family, &client.Client, c)
	return c
}

func (r *rules) Begin(client *isolation.Client, _ isolation.Level, _ bool) isolation.Txn {
	return r.Connect(client, func() bool { return false })
}

func (c *connection) Pin() error {
	if c.snapshot == nil {
		c.snapshots.Add(1)
		c.seen = c.version.Load()
		c.snapshot = c.data.Snapshot()
	}
	return nil
}

func (c *connection) unpin() {
	if c.snapshot != nil {
		c.snapshot.Release()
		c.snapshot = nil
		c.snapshots.Add(-1)
	}
}

// followCache moves the snapshot past commits that were all the shared cache's own. The table
// locks have kept those away from whatever the transaction has read.
func (c *connection) followCache() {
	if !c.inCache || c.snapshot == nil {
		return
	}
	now := c.version.Load()
	if now == c.seen {
		return
	}
	latest := c.data.Snapshot()
	if c.outside.Load() <= c.seen {
		c.snapshot, latest, c.seen = latest, c.snapshot, now
	}
	latest.Release()
}

func (c *connection) StartStatement() {
	c.statement = c.Savepoint()
	if c.followCache(); c.snapshot == nil { // it uses only temporary tables
		c.passing = c.data.Snapshot()
	} else if writer := c.cacheWriter.Load(); c.readsDirty() && writer != nil && writer != c.data {
		c.passing = writer.Snapshot()
	}
}

func (c *connection) readsDirty() bool { return c.inCache && c.client.Settings.ReadUncommitted }

func (c *connection) EndStatement(err error) (abort bool) {
	if err != nil {
		c.RollbackTo(c.statement)
	}
	if c.passing != nil {
		c.passing.Release()
		c.passing = nil
	}
	return false
}

func (c *connection) Savepoint() isolation.Savepoint {
	return isolation.Savepoint{Changes: c.data.Mark(), Rows: len(c.counters)}
}

func (c *connection) RollbackTo(s isolation.Savepoint) {
	if s.Changes < c.data.Mark() {
		c.ceilings = nil
	}
	c.data.UndoTo(s.Changes)
	for ; len(c.counters) > s.Rows; c.counters = c.counters[:len(c.counters)-1] {
		use := c.counters[len(c.counters)-1]
		use.counter.Move(func(uint64) uint64 { return use.last })
	}
}

func (c *connection) HasLocks() bool  { return c.access >= isolation.WriteAccess }
func (c *connection) Wrote() bool     { return c.data.Wrote() }
func (c *connection) Data() *mvcc.Txn { return c.data }

func (c *connection) Commit() error {
	c.unpin()
	if c.snapshots.Load() > 0 && len(c.data.Dropped()) > 0 {
		c.data.KeepDropped()
	}
	changes := c.data.Mark()
	if c.dirty && !c.inCache { // first, so that the cache never takes this commit for its own
		c.outside.Store(c.version.Load() + 1)
	}
	err := c.data.Commit()
	if c.dirty {
		c.lastWriter.Store(c.data.Journal)
		c.version.Add(1)
	}
	if c.end(); changes > 0 {
		c.db.Tidy(changes)
	}
	return err
}

func (c *connection) Rollback() {
	c.unpin()
	c.RollbackTo(isolation.Savepoint{})
	c.data.Rollback()
	c.end()
}

func (c *connection) end() {
	if c.barring {
		c.barred.Store(false)
	}
	if c.inCache {
		c.cacheWriter.CompareAndSwap(c.data, nil)
	}
	if c.access != isolation.Glance { // which leaves nothing in it
		c.data = c.db.Begin(nil)
	}
	c.transaction = transaction{}
}

var errTwoPhase = sqlerr.NotSupported.New("two-phase commit")

func (*rules) Restore(*isolation.Client, []byte) (isolation.Txn, error) { return nil, errTwoPhase }
func (*connection) Prepare() ([]byte, error)                            { return nil, errTwoPhase }

func (c *connection) Detach(client *isolation.Client) {
	c.client = client
	c.locks.Reassign(&c.holder, &client.Client)
}

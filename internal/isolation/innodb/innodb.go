// Package innodb gives transactions the concurrency rules of MariaDB's InnoDB.
//
// A plain read sees a snapshot and locks nothing. A locking read or a write sees the newest
// version and locks each index record that it visits, and from REPEATABLE READ up the gap before
// it too. With keys 10, 20 and 30, "WHERE id > 15 AND id < 25 FOR UPDATE" locks (10, 20] and
// (20, 30], so an insert of 12 waits and one of 35 does not.
//
// An uncommitted version stands for its writer's exclusive lock on that record; the lock is only
// recorded when someone else comes to the record. Looking at a record and locking it, or checking
// a gap and inserting into it, happen under one hold of the index's latch.
package innodb

import (
	"cmp"
	"errors"
	"sync/atomic"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

// Options are fixed when the database starts.
type Options struct {
	// NoGapLocks applies READ COMMITTED's locking at REPEATABLE READ (innodb_locks_unsafe_for_binlog).
	NoGapLocks bool
}

type rules struct {
	Options
	db    *mvcc.DB
	locks *lock.Table
}

// New returns InnoDB's rules for a database.
func New(db *mvcc.DB, locks *lock.Table, o Options) isolation.Rules {
	r := &rules{o, db, locks}
	db.Removed = r.mergeGaps
	return r
}

func (*rules) ObjectLocks() *lock.Family { return metadataLocks }

type txn struct {
	*rules
	client *isolation.Client
	data   *mvcc.Txn
	holder lock.Holder
	level  isolation.Level
	lone   bool
	gaps   bool // whether searches lock gaps
	// replacing is set while duplicates are locked exclusively. Others read it when they merge gaps.
	replacing atomic.Bool

	snapshot       *mvcc.Snapshot // the transaction's, or at READ COMMITTED the statement's
	statement      isolation.Savepoint
	counter        *lock.Resource // locked until the statement ends
	rows           int            // changes to clustered indexes
	updated        bool           // it has changed a row in place
	relay, follows *relay         // its own, and the one that it has built on
	tables         []intention    // they block nobody, but they weigh in the choice of a deadlock's victim
}

type intention struct {
	table     *isolation.Index
	exclusive bool
}

func (r *rules) Begin(c *isolation.Client, level isolation.Level, lone bool) isolation.Txn {
	return r.begin(c, level, lone)
}

func (r *rules) begin(c *isolation.Client, level isolation.Level, lone bool) *txn {
	t := &txn{rules: r, client: c, level: level, lone: lone}
	t.gaps = level == isolation.Serializable || level == isolation.RepeatableRead && !r.NoGapLocks
	t.data = r.db.Begin(t)
	t.holder.Init(recordLocks, &c.Client, t)
	return t
}

func (t *txn) Pin() error {
	if t.level == isolation.RepeatableRead {
		t.view()
	}
	return nil
}

// view returns what a plain read sees, taking the snapshot if there is none yet.
func (t *txn) view() mvcc.View {
	if t.level == isolation.ReadUncommitted {
		return mvcc.Dirty
	}
	if t.snapshot == nil {
		_ = t.catchUp() // the snapshot must hold what was built on; Commit reports a failure
		t.snapshot = t.data.Snapshot()
	}
	return t.snapshot.View
}

func (t *txn) releaseSnapshot() {
	if t.snapshot != nil {
		t.snapshot.Release()
		t.snapshot = nil
	}
}

func (t *txn) StartStatement() {
	t.statement = t.Savepoint()
	if t.level == isolation.Serializable && t.client.Settings.SnapshotCheck {
		t.view()
	}
}

func (t *txn) EndStatement(err error) (abort bool) {
	if err != nil {
		t.RollbackTo(t.statement)
	}
	if t.level == isolation.ReadCommitted {
		t.releaseSnapshot()
	}
	if t.counter != nil {
		t.locks.Release(&t.holder, *t.counter)
		t.counter = nil
	}
	t.replacing.Store(false)
	return err != nil && (errors.Is(err, sqlerr.Deadlock) || errors.Is(err, sqlerr.StaleSnapshot))
}

func (t *txn) Savepoint() isolation.Savepoint {
	return isolation.Savepoint{Changes: t.data.Mark(), Rows: t.rows}
}

// RollbackTo keeps every recorded lock, as InnoDB does.
func (t *txn) RollbackTo(s isolation.Savepoint) {
	t.data.UndoTo(s.Changes)
	t.rows = s.Rows
	t.weigh()
}

func (t *txn) weigh() { t.holder.Work.Store(int64(t.rows + len(t.tables))) }

// intend notes that the transaction locks rows of the index's table.
func (t *txn) intend(ix *isolation.Index, exclusive bool) {
	for _, held := range t.tables {
		if held.table == ix.Rows && (held.exclusive || !exclusive) {
			return
		}
	}
	t.tables = append(t.tables, intention{ix.Rows, exclusive})
	t.weigh()
}

func (t *txn) HasLocks() bool  { return len(t.tables) > 0 }
func (t *txn) Wrote() bool     { return t.data.Wrote() }
func (t *txn) Data() *mvcc.Txn { return t.data }

func (t *txn) Commit() error {
	changes := t.data.Mark()
	t.releaseSnapshot()
	err := t.commitData()
	if t.unlock(); changes > 0 {
		t.db.Tidy(changes)
	}
	return cmp.Or(err, t.catchUp())
}

func (t *txn) Rollback() {
	t.releaseSnapshot()
	t.data.Rollback()
	t.unlock()
	_ = t.catchUp() // the statement has an error already
}

func (t *txn) unlock() {
	if t.HasLocks() {
		t.locks.Close(&t.holder)
	}
	t.client, t.tables = nil, nil // versions keep the transaction reachable until purge
}

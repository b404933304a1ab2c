// Package postgres gives transactions the concurrency rules of PostgreSQL.
//
// Every scan reads a snapshot and locks nothing: the statement's at READ COMMITTED, and otherwise
// the transaction's. A statement then locks the rows that it has chosen. If one has changed since
// the snapshot, READ COMMITTED hands back the new version to be tested again, and the higher levels
// fail. SERIALIZABLE also tells package ssi what it reads and writes.
//
// A new row or entry needs no lock, because no other snapshot has it. Only a check of a unique key
// can meet one, and that records a lock on its writer's behalf and waits for it.
package postgres

import (
	"sync/atomic"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/isolation/ssi"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

type rules struct {
	db      *mvcc.DB
	locks   *lock.Table
	tracker ssi.Tracker
	lockers atomic.Uint64 // transactions that have locked or written
}

// New returns PostgreSQL's rules for a database.
func New(db *mvcc.DB, locks *lock.Table) isolation.Rules {
	r := &rules{db: db, locks: locks}
	r.tracker.HaltWith(db.Halt())
	return r
}

func (*rules) ObjectLocks() *lock.Family { return family }

type txn struct {
	*rules
	client *isolation.Client
	data   *mvcc.Txn
	level  isolation.Level

	holder lock.Holder
	// seniority orders transactions by their first lock or write, and is zero before that.
	seniority uint64
	// lockedKeys is set once it has asked for any row FOR UPDATE.
	lockedKeys bool
	waiter     *waiter // made at its first wait

	snapshot  *mvcc.Snapshot // the transaction's, or at READ COMMITTED the statement's
	statement int            // the changes made before the running statement
	// serial is set at SERIALIZABLE with the snapshot, unless that is safe. Whoever meets the
	// transaction's versions reads it.
	serial *ssi.Txn
}

var _ isolation.LateLocker = (*txn)(nil)

func (r *rules) Begin(c *isolation.Client, level isolation.Level, _ bool) isolation.Txn {
	t := &txn{rules: r, client: c, level: max(level, isolation.ReadCommitted)}
	t.data = r.db.Begin(t)
	t.holder.Init(family, &c.Client, t)
	return t
}

func (t *txn) repeatable() bool { return t.level >= isolation.RepeatableRead }

func (t *txn) Pin() error {
	if !t.repeatable() || t.snapshot != nil {
		return nil
	}
	if t.takeSnapshot(); t.client.ReadOnly && t.client.Deferrable {
		return t.awaitSafeSnapshot()
	}
	return nil
}

func (t *txn) takeSnapshot() {
	if t.level != isolation.Serializable {
		t.snapshot = t.data.Snapshot()
		return
	}
	t.db.Footprints().TouchAllData()
	t.serial = t.tracker.Begin(t, t.client.ReadOnly, func() mvcc.View {
		t.snapshot = t.data.Snapshot()
		return t.snapshot.View
	})
	if t.serial != nil {
		t.serial.Journal = t.client.Journal.Keep()
	}
}

// noteTracked is for the tracker, through which steps that share no row still affect each other.
func (t *txn) noteTracked() {
	if t.serial != nil {
		t.db.Footprints().TouchAllData()
	}
}

func (t *txn) releaseSnapshot() {
	if t.snapshot != nil {
		t.snapshot.Release()
		t.snapshot = nil
	}
}

// view returns what the running statement reads.
func (t *txn) view() mvcc.View { return t.snapshot.Before(t.statement) }

func (t *txn) NextView() mvcc.View {
	if t.snapshot == nil {
		return mvcc.Latest(t.data)
	}
	return t.snapshot.View
}

func (t *txn) StartStatement() {
	t.noteTracked()
	if !t.repeatable() {
		t.releaseSnapshot()
	}
	if t.statement = t.data.Mark(); t.snapshot == nil {
		t.takeSnapshot()
	}
}

func (t *txn) EndStatement(err error) (abort bool) {
	if err != nil {
		t.data.UndoTo(t.statement)
	}
	if !t.repeatable() {
		t.releaseSnapshot()
	}
	return false
}

func (t *txn) Savepoint() isolation.Savepoint {
	s := isolation.Savepoint{Changes: t.data.Mark()}
	if t.HasLocks() {
		s.Locks = t.locks.Mark(&t.holder)
	}
	return s
}

// RollbackTo may also free a lock that another recorded for an earlier change. That one then looks
// again, and records it again.
func (t *txn) RollbackTo(s isolation.Savepoint) {
	t.data.UndoTo(s.Changes)
	t.statement = min(t.statement, s.Changes)
	t.locks.ReleaseTo(&t.holder, s.Locks)
}

// enlist comes before any lock or write.
func (t *txn) enlist() {
	if t.seniority == 0 {
		t.db.Footprints().Queue()
		t.seniority = t.lockers.Add(1)
	}
}

func (t *txn) HasLocks() bool  { return t.seniority != 0 }
func (t *txn) Wrote() bool     { return t.data.Wrote() }
func (t *txn) Data() *mvcc.Txn { return t.data }

func (t *txn) Commit() error {
	if t.serial != nil {
		if err := t.serial.Prepare(t.data.Dropped()); err != nil {
			defer t.Rollback()
			return t.client.Explain(err)
		}
	}
	changes := t.data.Mark()
	t.releaseSnapshot()
	err := t.data.Commit()
	if t.end(err == nil); changes > 0 {
		t.db.Tidy(changes)
	}
	return err
}

func (t *txn) Rollback() {
	t.releaseSnapshot()
	t.data.Rollback()
	t.end(false)
}

func (t *txn) end(committed bool) {
	t.noteTracked()
	if t.serial != nil {
		for _, reader := range t.serial.End(committed) {
			t.locks.Discard(reader.Owner.(*txn).safeSnapshot())
		}
	}
	if t.HasLocks() || t.serial != nil {
		t.locks.Close(&t.holder)
	}
	t.client, t.waiter = nil, nil // versions keep the transaction reachable until purge
}

var errTwoPhase = sqlerr.NotSupported.New("PREPARE TRANSACTION")

func (*rules) Restore(*isolation.Client, []byte) (isolation.Txn, error) { return nil, errTwoPhase }
func (*txn) Prepare() ([]byte, error)                                   { return nil, errTwoPhase }

func (t *txn) Detach(c *isolation.Client) {
	t.client, t.waiter = c, nil
	t.locks.Reassign(&t.holder, &c.Client)
}

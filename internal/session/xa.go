package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// branchState is spelled as error messages show it.
type branchState string

const (
	nonExisting  branchState = "NON-EXISTING"
	active       branchState = "ACTIVE"
	idle         branchState = "IDLE"
	prepared     branchState = "PREPARED"
	rollbackOnly branchState = "ROLLBACK ONLY"
)

// A branchKey leaves out the format, which does not tell two XIDs apart.
type branchKey struct{ global, branch string }

func keyOf(xid ast.XID) branchKey { return branchKey{xid.Global, xid.Branch} }

// A branch is a session's part in a global transaction. From XA PREPARE on it holds the
// transaction and its table locks itself, and can outlive the session and the process.
type branch struct {
	xid ast.XID
	// state and attached are written under Instance.mu. While attached, the rest is one session's.
	state    branchState
	attached bool

	cause  error // of rollbackOnly
	txn    isolation.Txn
	tables *isolation.LockSet
}

const metaBranch = "xa/"

func (b *branch) metaName() string {
	return fmt.Sprintf("%s%x,%x", metaBranch, b.xid.Global, b.xid.Branch)
}

// storedBranch is the durable record of a prepared branch.
type storedBranch struct {
	Global []byte          `json:"global"`
	Branch []byte          `json:"branch"`
	Format int64           `json:"format"`
	Tables []storedLock    `json:"tables"`
	Txn    json.RawMessage `json:"txn"`
}

type storedLock struct {
	Table string    `json:"table"`
	Mode  lock.Mode `json:"mode"`
}

func (in *Instance) setState(b *branch, state branchState) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if b.state = state; state == nonExisting {
		delete(in.branches, keyOf(b.xid))
	}
}

func (in *Instance) preparedXIDs() (xids []ast.XID) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, b := range in.branches {
		if b.state == prepared {
			xids = append(xids, b.xid)
		}
	}
	slices.SortFunc(xids, func(a, b ast.XID) int {
		return cmp.Or(cmp.Compare(a.Global, b.Global), cmp.Compare(a.Branch, b.Branch))
	})
	return xids
}

func (s *Session) xa(x *ast.XA) error {
	b, state := s.branch, nonExisting
	if b != nil {
		state = b.state
	}
	own := b != nil && keyOf(b.xid) == keyOf(x.XID)
	switch {
	case x.Op == ast.XAStart && b == nil:
		return s.startBranch(x.XID)
	case x.Op >= ast.XACommit && !own:
		return s.finishDetached(x)
	case x.Op == ast.XAEnd && state == active, x.Op == ast.XAPrepare && state == idle:
		if !own {
			return sqlerr.XAUnknown
		}
		if x.Op == ast.XAPrepare {
			return s.prepareBranch()
		}
		s.instance.setState(b, idle)
		return nil
	case x.Op == ast.XACommitOnePhase && state == idle:
		defer s.endBranch()
		return s.commit()
	case x.Op == ast.XARollback && state == idle, x.Op >= ast.XACommit && state == rollbackOnly:
		s.rollback()
		if s.endBranch(); x.Op == ast.XARollback {
			return nil
		} else if errors.Is(b.cause, sqlerr.Deadlock) {
			return sqlerr.XADeadlock
		}
		return sqlerr.XARolledBack
	case x.Op == ast.XACommitOnePhase && state == prepared:
		return sqlerr.XAInvalid
	case x.Op >= ast.XACommit && state == prepared:
		return s.finishPrepared(b, x.Op == ast.XACommit)
	}
	return sqlerr.XAState.New(state)
}

func (s *Session) startBranch(xid ast.XID) error {
	if s.InTransaction() || s.lockedTables != nil {
		return sqlerr.XAOutside
	}
	in := s.instance
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.branches[keyOf(xid)] != nil {
		return sqlerr.XADuplicate
	}
	s.branch, s.explicit = &branch{xid: xid, state: active, attached: true}, true
	in.branches[keyOf(xid)] = s.branch
	return nil
}

func (s *Session) endBranch() {
	s.instance.setState(s.branch, nonExisting)
	s.branch, s.explicit = nil, false
	s.resetCharacteristics()
}

// storeBranch makes a branch durable, unless it has only read: that one ends with its session.
func (s *Session) storeBranch(b *branch, txn isolation.Txn) (err error) {
	if !txn.Wrote() {
		return nil
	}
	if err := s.checkServerWritable(); err != nil {
		return err
	}
	stored := storedBranch{Global: []byte(b.xid.Global), Branch: []byte(b.xid.Branch), Format: b.xid.Format}
	for _, l := range s.used.Locks() {
		stored.Tables = append(stored.Tables, storedLock{l.Key, l.Mode})
	}
	if stored.Txn, err = txn.Prepare(); err != nil {
		return err
	}
	record, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return s.instance.saveBranch(b, record)
}

func (s *Session) prepareBranch() error {
	b, txn := s.branch, s.engage()
	if err := s.storeBranch(b, txn); err != nil {
		s.rollback()
		s.endBranch()
		return err
	}
	s.sign(txn.Data())
	s.client.Journal.Amend(0, uint8(s.current.Level))
	s.journalOpen = false
	nobody := &isolation.Client{}
	b.txn, b.tables, s.txn, s.used = txn, s.used, nil, s.newLockSet()
	s.dropSavepoints(0, len(s.savepoints))
	b.txn.Detach(nobody)
	b.tables.Detach(nobody)
	s.instance.setState(b, prepared)
	return nil
}

// saveBranch writes a branch's record, or with nil deletes it.
func (in *Instance) saveBranch(b *branch, record []byte) error {
	txn := in.data.Begin(nil)
	txn.SetMeta(b.metaName(), record)
	return txn.Commit()
}

// finishPrepared deletes the record in the very batch that commits the changes. If that write
// fails, the store takes no other, and the next start finds the branch either prepared or finished.
func (s *Session) finishPrepared(b *branch, commit bool) (err error) {
	if err := s.checkServerWritable(); err != nil && b.txn.Wrote() {
		return err
	}
	if commit {
		b.txn.Data().SetMeta(b.metaName(), nil)
		if err = b.txn.Commit(); err == nil {
			s.instance.noteCommit()
		}
	} else {
		err = s.instance.saveBranch(b, nil)
		b.txn.Rollback()
	}
	b.tables.ReleaseTo(0)
	s.endBranch()
	return err
}

// finishDetached commits or rolls back a prepared branch that its session has left.
func (s *Session) finishDetached(x *ast.XA) error {
	if s.InTransaction() || s.branch != nil {
		return sqlerr.XAOutside
	}
	in := s.instance
	in.mu.Lock()
	b := in.branches[keyOf(x.XID)]
	if b != nil && !b.attached && x.Op != ast.XACommitOnePhase {
		b.attached, s.branch = true, b
	}
	in.mu.Unlock()
	switch {
	case x.Op == ast.XACommitOnePhase:
		return sqlerr.XAInvalid
	case s.branch == nil:
		return sqlerr.XAUnknown
	}
	defer s.leaveBranch()
	if !b.txn.Wrote() { // as in MariaDB, such a branch counts as rolled back when its session left
		return cmp.Or[error](s.finishPrepared(b, false), sqlerr.XARolledBack)
	}
	return s.finishPrepared(b, x.Op == ast.XACommit)
}

// leaveBranch lets others finish the session's branch if it is prepared, and otherwise forgets it.
func (s *Session) leaveBranch() {
	b := s.branch
	switch {
	case b == nil:
	case b.state != prepared:
		s.endBranch()
	default:
		if s.branch = nil; !b.txn.Wrote() {
			b.txn.Rollback()
			b.tables.ReleaseTo(0)
		}
		s.instance.mu.Lock()
		defer s.instance.mu.Unlock()
		b.attached = false
	}
}

func (in *Instance) restoreBranches() error {
	return in.data.ScanMeta(metaBranch, func(record []byte) (err error) {
		var stored storedBranch
		if err := json.Unmarshal(record, &stored); err != nil {
			return fmt.Errorf("reading a prepared transaction: %w", err)
		}
		nobody := &isolation.Client{}
		b := &branch{xid: ast.XID{Global: string(stored.Global), Branch: string(stored.Branch), Format: stored.Format}, state: prepared}
		in.branches[keyOf(b.xid)], b.tables = b, isolation.NewLockSet(in.locks, in.rules, nobody)
		b.txn, err = in.rules.Restore(nobody, stored.Txn)
		for _, l := range stored.Tables {
			err = errors.Join(err, b.tables.Lock(lock.Resource{Space: isolation.SpaceTable, Key: l.Table}, l.Mode, 0))
		}
		return err
	})
}

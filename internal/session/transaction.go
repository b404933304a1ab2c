package session

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

// transaction is the state of a session's transaction.
type transaction struct {
	// current holds the characteristics of the open transaction or, if there is none, of the next.
	// It goes back to the session's when a transaction ends in the ordinary way.
	current dialect.Characteristics
	// explicit is set from BEGIN or XA START. With autocommit off, using a table is enough.
	explicit bool
	// txn is nil until a table is used: only then do the rules know of the transaction.
	txn        isolation.Txn
	used       *isolation.LockSet // its locks on tables
	savepoints []savepoint
	// savepointNames holds their folded names, so that setting a new one takes no search.
	savepointNames map[string]bool
	branch         *branch // if it is part of a global transaction
}

// maxSavepoints bounds those that one transaction has at a time.
const maxSavepoints = 100_000

type savepoint struct {
	name    string
	engaged bool // whether txn existed
	changes isolation.Savepoint
	tables  int
}

// InTransaction reports whether a transaction of several statements is open.
func (s *Session) InTransaction() bool { return s.control.inTransaction() }

// InReadOnlyTransaction reports whether one is open and is READ ONLY.
func (s *Session) InReadOnlyTransaction() bool { return s.InTransaction() && s.current.ReadOnly }

// lone reports whether each statement is a transaction of its own.
func (s *Session) lone() bool { return !s.explicit && s.values.Autocommit }

func (s *Session) engage() isolation.Txn {
	if s.txn == nil {
		s.txn = s.watched(s.instance.rules.Begin(s.client, s.current.Level, s.lone()), s.current.Level)
	}
	return s.txn
}

// endStatement ends the transaction if the statement was all of it, or if its error aborts it.
func (s *Session) endStatement(err error, abort bool) error {
	s.state.Txn = nil
	if s.lone() && s.txn != nil {
		defer s.resetCharacteristics()
	}
	switch {
	case abort && s.branch != nil:
		s.rollback()
		s.branch.cause = err
		s.instance.setState(s.branch, rollbackOnly)
	case abort || s.lone() && err != nil:
		s.rollback()
	case s.lone():
		return s.commit()
	}
	return err
}

func (s *Session) resetCharacteristics() { s.current = s.values.Characteristics }

func (s *Session) commit() (err error) {
	if s.txn != nil {
		// The server may have become read-only since the transaction wrote.
		if err = s.checkServerWritable(); err != nil && s.txn.Wrote() {
			s.rollback()
			return err
		}
		txn := s.txn
		s.txn = nil
		err = s.commitSchema(txn)
	}
	s.forgetTransaction()
	return err
}

func (s *Session) rollback() {
	s.disengage()
	s.forgetTransaction()
}

func (s *Session) disengage() {
	if txn := s.txn; txn != nil {
		s.txn = nil
		txn.Rollback()
		s.rollbackSchema()
	}
}

func (s *Session) forgetTransaction() {
	s.explicit, s.savepoints, s.savepointNames, s.journalOpen = false, nil, nil, false
	s.used.ReleaseTo(0)
}

func (s *Session) checkNotGlobal() error {
	if s.branch != nil {
		return sqlerr.XAState.New(s.branch.state)
	}
	return nil
}

// commitImplicitly is what DDL and its like do first.
func (s *Session) commitImplicitly() error {
	if err := s.checkNotGlobal(); err != nil {
		return err
	}
	defer s.resetCharacteristics()
	return s.commit()
}

func (s *Session) beginExplicit(b *ast.Begin) error {
	if s.InTransaction() || s.branch != nil {
		if err := s.commitImplicitly(); err != nil {
			return err
		}
	}
	if s.unlockTables(); b.ReadOnly != nil {
		if err := s.checkServerWritable(); err != nil && !*b.ReadOnly {
			return err
		}
		s.current.ReadOnly = *b.ReadOnly
	}
	if s.explicit = true; b.Snapshot {
		return s.engage().Pin()
	}
	return nil
}

func (s *Session) endExplicit(e *ast.End) error {
	err := s.checkNotGlobal()
	if err != nil {
		return err
	}
	if e.Commit {
		err = s.commit()
	} else {
		s.rollback()
	}
	chosen := func(given *bool, otherwise bool) bool { return given == nil && otherwise || given != nil && *given }
	if err == nil && chosen(e.Chain, s.values.Chain) {
		return s.beginExplicit(&ast.Begin{})
	}
	if s.resetCharacteristics(); err == nil && chosen(e.Release, s.values.Release) {
		s.killed.Store(true)
	}
	return err
}

func (s *Session) savepoint(t *ast.Savepoint) error {
	if s.branch != nil && s.branch.state != active {
		return s.checkNotGlobal()
	}
	name, i := strings.ToLower(t.Name), -1
	if s.savepointNames[name] {
		for i = len(s.savepoints) - 1; s.savepoints[i].name != name; {
			i--
		}
	}
	switch {
	case t.Op == ast.SetSavepoint && i < 0 && len(s.savepoints) >= maxSavepoints:
		return sqlerr.TooManySavepoints.New(maxSavepoints)
	case t.Op == ast.SetSavepoint:
		if i >= 0 {
			s.dropSavepoints(i, i+1)
		}
		s.setSavepoint(name)
	case i < 0:
		return sqlerr.NoSavepoint.New(t.Name)
	case t.Op == ast.ReleaseSavepoint:
		s.dropSavepoints(i, len(s.savepoints))
	default:
		s.dropSavepoints(i+1, len(s.savepoints))
		s.rollbackTo(s.savepoints[i])
	}
	return nil
}

func (s *Session) dropSavepoints(from, to int) {
	for _, p := range s.savepoints[from:to] {
		delete(s.savepointNames, p.name)
	}
	s.savepoints = slices.Delete(s.savepoints, from, to)
}

func (s *Session) setSavepoint(name string) {
	if s.lone() {
		return
	}
	if s.savepointNames == nil {
		s.savepointNames = map[string]bool{}
	}
	s.savepointNames[name] = true
	p := savepoint{name: name, engaged: s.txn != nil, tables: s.used.Mark()}
	if p.engaged {
		p.changes = s.txn.Savepoint()
	}
	s.savepoints = append(s.savepoints, p)
}

// rollbackTo keeps row locks and the snapshot, unless the savepoint came before the first table.
func (s *Session) rollbackTo(p savepoint) {
	if p.engaged {
		s.txn.RollbackTo(p.changes)
	} else {
		s.explicit = s.InTransaction()
		s.disengage()
	}
	// A table must stay locked for as long as any of its rows may be.
	if s.txn == nil || !s.txn.HasLocks() {
		s.used.ReleaseTo(p.tables)
	}
}

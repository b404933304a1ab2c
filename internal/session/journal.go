package session

import (
	"errors"
	"slices"
	"strings"

	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/ast"
)

// journaling is what a session keeps so that its transaction can be explained.
type journaling struct {
	// journalOpen is set from a transaction's first statement to its end. The journal itself is the
	// client's, and is replaced under Session.mu.
	journalOpen bool
	// conflict is the latest that the running statement has met, and explained is that as it is shown.
	conflict  *isolation.Conflict
	explained inspect.Conflict
}

func (s *Session) openJournal() {
	if s.journalOpen {
		return
	}
	next := s.client.Journal.Next(journal.Header{
		Session: s.info.ID, User: s.info.Account.User, Host: s.info.Account.Host, Database: s.info.Database,
		Level: uint8(s.level()), Started: s.activity.Since,
	})
	if s.journalOpen = true; next != s.client.Journal {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.client.Journal = next
	}
}

// note enters a statement that has started in its transaction's journal.
func (s *Session) note(st *Statement, text string) {
	s.openJournal()
	switch t := st.tree.(type) {
	case *ast.Set: // a string in these may be a statement with a password
		text = "SET …"
	case *ast.Prepare:
		text = "PREPARE " + t.Name + " …"
	case *ast.Execute:
		if text = "EXECUTE " + t.Name; s.named[t.Name] != nil {
			text = s.named[t.Name].shown
		}
	}
	if s.more { // the journal must not keep a whole script alive
		text = strings.Clone(text)
	}
	s.client.Journal.Add(s.client.Statement.Add(1), text)
}

func (s *Session) level() isolation.Level {
	if s.traits.DatabaseLocks {
		return isolation.Serializable
	}
	return s.current.Level
}

// sign leads the changes that the running statement is about to make to the journal.
func (s *Session) sign(data *mvcc.Txn) {
	if j := s.client.Journal; j != nil {
		if j.Writing(data.Mark()); data.Journal == nil {
			data.Journal = j.Keep()
		}
	}
}

// beforePlan comes before a plan runs in a transaction. It fails only to inject a fault.
func (s *Session) beforePlan(st *Statement) error {
	if s.state.Txn == nil || len(st.uses) == 0 || s.client.Journal == nil {
		return nil
	}
	writes := slices.ContainsFunc(st.uses, func(u use) bool { return u.Write })
	if writes {
		s.sign(s.state.Txn.Data())
	}
	if s.faults == nil || !s.InTransaction() {
		return nil
	}
	if slices.ContainsFunc(st.uses, func(u use) bool { return (u.Write || u.Locks) && !u.temporary }) {
		return s.inject(AtLock)
	}
	return s.inject(AtRead)
}

// closeJournal ends a call, and adds to its error the conflict behind it.
func (s *Session) closeJournal(err *error) {
	if *err != nil && !isExplained(*err) {
		if s.explain(*err); s.conflict != nil && errors.Is(*err, s.conflict) {
			*err = &inspect.Error{Err: *err, Conflict: s.viewer().Conflict(s.explained)}
		}
	}
	if s.conflict != nil {
		s.conflict, s.explained = nil, inspect.Conflict{}
	}
	switch {
	case s.txn == nil && !s.explicit && s.block.started.IsZero():
		s.journalOpen = false
	case !s.block.failed && (s.journalOpen || s.branch == nil):
		s.openJournal() // the statement may have ended one transaction and begun another
		s.client.Journal.Amend(s.info.ID, uint8(s.level()))
	}
}

// isExplained reports whether a call within this one has already recorded the error's conflict.
func isExplained(err error) bool {
	_, explained := errors.AsType[*inspect.Error](err)
	return explained
}

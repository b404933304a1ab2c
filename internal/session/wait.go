package session

import (
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Wait is a session's need to be suspended: the one place where a statement meets the clock and
// other goroutines. A caller that supplies Login.Wait can run sessions one at a time on virtual time.
type Wait struct {
	// Request is the lock waited for, or nil for a plain sleep.
	Request *lock.Request
	Timeout time.Duration
	// Interrupt has something to receive if the statement is to stop.
	Interrupt <-chan struct{}
	Cancel    Cancel
}

// A Cancel holds the Done channels, or nil, of a statement's context and of its transaction's.
type Cancel struct{ Statement, Transaction <-chan struct{} }

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Watch makes statements fail as interrupted once either channel is closed. The session looks at
// them itself, so a context costs neither a goroutine nor an allocation.
func (s *Session) Watch(c Cancel) { s.cancel = c }

// Block waits in real time until the request is answered, the statement is interrupted, or time is up.
func (w Wait) Block() (timedOut bool) {
	var answered <-chan struct{}
	if w.Request != nil {
		answered = w.Request.Done()
	}
	timer := time.NewTimer(w.Timeout)
	defer timer.Stop()
	select {
	case <-answered:
	case <-w.Interrupt:
	case <-w.Cancel.Statement:
	case <-w.Cancel.Transaction:
	case <-timer.C:
		return true
	}
	return false
}

// park waits for a lock or, if r is nil, only for the time to pass.
func (s *Session) park(r *lock.Request, timeout time.Duration) error {
	s.instance.data.Footprints().TouchAllData()
	if r != nil {
		s.showWait(r)
		defer s.showWait(nil)
	}
	var timedOut error
	if limit := s.values.StatementTimeout; limit > 0 && limit-s.slept < timeout {
		timeout, timedOut = limit-s.slept, sqlerr.StatementTimeout // its own timer knows nothing of virtual time
	} else if r != nil {
		timedOut = sqlerr.LockTimeout
	}
	if s.interrupted() == nil && s.wait(Wait{r, timeout, s.wake, s.cancel}) {
		s.instance.data.Footprints().TouchEverything() // time has passed for every session
		s.slept += timeout
		return timedOut
	}
	return s.interrupted()
}

func (s *Session) showWait(r *lock.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.awaited, s.activity.Waiting, s.activity.WaitingFor = r, r != nil, 0; r != nil {
		s.activity.WaitingFor, s.awaitedSince = r.Space, time.Now()
	} else if s.instance.meter != nil {
		s.instance.meter.Waited(time.Since(s.awaitedSince))
	}
}

func (s *Session) interrupted() error {
	if cause := s.stop.Load(); cause != nil {
		return *cause
	}
	if s.cancel != (Cancel{}) && (isClosed(s.cancel.Statement) || isClosed(s.cancel.Transaction)) {
		return sqlerr.Interrupted
	}
	return nil
}

// Interrupt makes the running statement, if there is one, fail with cause.
func (s *Session) Interrupt(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.activity.Statement != "" && s.stop.CompareAndSwap(nil, &cause) {
		s.wake <- struct{}{} // there is room: finish empties it whenever it clears stop
	}
}

// Kill interrupts the session and has its owner close it.
func (s *Session) Kill() {
	s.killed.Store(true)
	s.Interrupt(sqlerr.SessionKilled)
	if s.login.Killed != nil {
		s.login.Killed()
	}
}

// start shows a statement as running, so that it can be interrupted.
func (s *Session) start(shown string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.activity.Statement, s.activity.Since = shown, time.Now(); s.killed.Load() {
		return sqlerr.SessionKilled
	}
	return s.instance.halt.Err()
}

func (s *Session) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.activity.InTransaction, s.activity.Failed, s.activity.TransactionStart = s.InTransaction(), s.block.failed, s.block.started
	if s.activity.Statement, s.slept = "", 0; s.stop.Swap(nil) != nil {
		select {
		case <-s.wake:
		default:
		}
	}
}

func (s *Session) kill(k *ast.Kill, id value.Value) error {
	mayKillAny := s.account().On(catalog.Name{})&(catalog.Super|catalog.ConnectionAdmin) != 0
	for _, other := range s.instance.allSessions() {
		account := other.info.Account
		switch {
		case k.User == nil && other.ID() != id.Uint():
			continue
		case k.User != nil && (other == s || k.User.User != account.User || k.User.Host != "" && k.User.Host != account.Host):
			continue
		case !mayKillAny && account.User != s.info.Account.User:
			return sqlerr.NotSessionOwner.New(other.ID())
		case k.QueryOnly:
			other.Interrupt(sqlerr.Interrupted)
		case other == s:
			s.killed.Store(true)
			return sqlerr.SessionKilled
		default:
			other.Kill()
		}
		if k.User == nil {
			return s.interrupted()
		}
	}
	if k.User == nil {
		return sqlerr.UnknownSession.New(id.Uint())
	}
	return nil
}

// Package halt stops a database whose shared state a panic has left in doubt.
//
// The process lives on, and so does what is on disk: nothing is committed after a stop.
package halt

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
)

// ErrStopped is in the error of every call after a stop.
var ErrStopped = errors.New("the database has stopped after an internal error, and must be opened again")

// A Switch stops one database. A nil one never does, and lets panics pass.
type Switch struct {
	log     *slog.Logger
	stopped context.Context
	stop    context.CancelCauseFunc
}

// New returns a switch that logs what trips it.
func New(log *slog.Logger) *Switch {
	s := &Switch{log: log}
	s.stopped, s.stop = context.WithCancelCause(context.Background())
	return s
}

// Trip stops the database for a panic that has just been recovered.
func (s *Switch) Trip(cause any) {
	if s != nil && s.Err() == nil {
		s.stop(fmt.Errorf("%w: %v", ErrStopped, cause))
		s.log.Error("internal error; stopping the database", "panic", cause, "stack", string(debug.Stack()))
	}
}

// Err returns why the database has stopped, if it has.
func (s *Switch) Err() error {
	if s == nil || s.stopped.Err() == nil {
		return nil
	}
	return context.Cause(s.stopped)
}

// AfterStop has f called in a goroutine of its own at the stop, unless cancel comes first.
func (s *Switch) AfterStop(f func()) (cancel func() bool) { return context.AfterFunc(s.stopped, f) }

// Guard runs work that must not end halfway, unless the database has stopped. A panic stops it.
func (s *Switch) Guard(work func() error) (err error) {
	if s == nil {
		return work()
	}
	if err := s.Err(); err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil {
			s.Trip(cause)
			err = s.Err()
		}
	}()
	return work()
}

// A Mutex guards state that all sessions share.
type Mutex struct {
	sync.Mutex
	Switch *Switch
}

// Unlock trips the switch before anyone else gets in, if it is deferred and run by a panic.
func (m *Mutex) Unlock() {
	if cause := recover(); cause != nil {
		m.Switch.Trip(cause)
		m.Mutex.Unlock()
		panic(cause)
	}
	m.Mutex.Unlock()
}

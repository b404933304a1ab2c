package session

import (
	"cmp"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/isola/isola/internal/halt"
)

// watchForPanics makes the switch that stops the instance, and with it every running statement.
func (in *Instance) watchForPanics() *halt.Switch {
	in.halt = halt.New(in.Log)
	in.locks.HaltWith(in.halt)
	in.halt.AfterStop(func() {
		in.mu.Lock()
		sessions := slices.Collect(maps.Values(in.sessions))
		in.mu.Unlock()
		for _, s := range sessions {
			s.Interrupt(in.halt.Err())
		}
	})
	return in.halt
}

// Halt returns what tells whether a panic has stopped the instance.
func (in *Instance) Halt() *halt.Switch { return in.halt }

// panicked ends the session. Its owner closes it, which rolls back its transaction.
func (s *Session) panicked(cause any) error {
	if s.instance.halt.Err() == nil {
		s.instance.Log.Error("internal error; ending the session", "session", s.ID(), "panic", cause, "stack", string(debug.Stack()))
		s.killed.Store(true)
	}
	return fmt.Errorf("internal error: %v", cause)
}

// settle does what a statement's end means for its transaction. After a stop it does nothing, and
// the statement fails, since it may have read what is in doubt.
func (s *Session) settle(err *error) {
	defer func() {
		if cause := recover(); cause != nil {
			*err = s.panicked(cause)
		}
		*err = cmp.Or(s.instance.halt.Err(), *err)
	}()
	if s.instance.halt.Err() == nil {
		*err = s.withhold(s.control.settle(s.withhold(*err))) // settling can change the role, and can commit
	}
}

package lab

import (
	"math"
	"time"

	"github.com/isola/isola/internal/sqlerr"
)

// never is the deadline of what has no time limit.
const never = time.Duration(math.MaxInt64)

func (l *Local) after(timeout time.Duration) time.Duration { return l.now + min(timeout, never-l.now) }

func (a *actor) hasDeadline() bool {
	return a.deadline != never || a.wait != nil && a.wait.Request == nil
}

// nextDue returns the session whose deadline comes first, or nil.
func (l *Local) nextDue() (next *actor) {
	for _, a := range l.actors {
		if a.hasDeadline() && (next == nil || a.deadline < next.deadline) {
			next = a
		}
	}
	return next
}

// tick moves the clock to the next deadline, and ends that wait or that idle session. It reports
// whether there was any.
func (l *Local) tick() bool {
	next := l.nextDue()
	if next == nil {
		return false
	}
	if next.deadline-l.now >= time.Second {
		if l.instance.Purge(); l.runnable() != nil {
			return true
		}
	}
	if l.now = next.deadline; next.wait == nil {
		l.end(next, sqlerr.IdleInTransaction)
	} else {
		l.wake(next, true)
	}
	return true
}

func (l *Local) passTime(until *actor) error {
	for ; until.wait != nil; l.settle() {
		if !l.tick() {
			return &StepError{until.name + " would wait for ever, since no timeout is set"}
		}
	}
	return nil
}

package isolatest

import (
	"cmp"
	"errors"

	"github.com/isola/isola"
	"github.com/isola/isola/internal/callsite"
	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/embedded"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

// A gate is a stage as its database's sessions see it.
//
// Only one function runs at a time, so whatever arrives is that function's, through whichever pool,
// connection or context it comes.
type gate struct{ *stage }

// Admit parks the running function until it is given a step. A step lasts to the end of one
// statement, so it is the same whether or not that connection has to prepare the statement first.
func (g gate) Admit(s *session.Session, call session.Call) {
	caller := callsite.Caller() // a server's goroutine has none
	g.mu.Lock()
	defer g.mu.Unlock()
	s.SetSource(detect.Source{Origin: caller})
	if call.Private && g.running == nil {
		return
	}
	a := g.owner(call.Text)
	if a == nil {
		return
	}
	if call.Private {
		s.SetSource(detect.Source{Name: a.name, Unit: a.name, Origin: caller})
		a.prelude = append(a.prelude, newLine(a, call, caller))
		return
	}
	if !a.hasTurn {
		a.announce(call, len(g.choices))
		if _, scheduled := g.park(a); !scheduled {
			return
		}
	}
	a.place = cmp.Or(caller, a.place)
	s.SetSource(detect.Source{Name: a.name, Unit: a.name, Origin: a.place})
	if a.hasTurn = call.Preparing; !call.Preparing {
		a.latest = newLine(a, call, a.place)
		g.lines, a.prelude = append(append(g.lines, a.prelude...), a.latest), nil
		g.ran, a.begun[withValues(call)] = shapeOf(call.Text), true
	}
}

// Wait parks the running function until the stage ends its wait. A sleep takes no time.
func (g gate) Wait(w session.Wait, own func(session.Wait) bool) (timedOut bool) {
	if timedOut, scheduled := g.await(w); scheduled {
		return timedOut
	}
	return own(w)
}

func (g gate) await(w session.Wait) (timedOut, scheduled bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	a := g.owner("a wait for a lock")
	if a == nil || w.Request == nil {
		return true, a != nil
	}
	a.wait = &w
	g.statementOf(a).note = "waits"
	return g.park(a)
}

// Failed notes the error in the schedule, and whether a retry may follow.
func (g gate) Failed(_ *session.Session, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	a := g.running
	if a == nil || !g.scheduling {
		return
	}
	described := embedded.Describe(g.instance.Engine, err)
	g.statementOf(a).note = described.Error()
	a.conflicted = a.conflicted || isola.IsRetryable(described) || errors.Is(err, sqlerr.LockTimeout) || errors.Is(err, sqlerr.RowLocked)
}

// owner returns the function that a call is from, or nil if the call is to go ahead unscheduled.
func (g gate) owner(what string) *actor {
	if !g.scheduling {
		return nil
	}
	if g.running == nil {
		g.spoil(strayError(what))
	}
	return g.running
}

// park hands control to the stage, and lets go of the mutex until it comes back.
func (g gate) park(a *actor) (timedOut, scheduled bool) {
	g.yield()
	g.mu.Unlock()
	defer g.mu.Lock()
	select {
	case timedOut = <-a.resume:
		return timedOut, true
	case <-g.opened:
		return false, false
	}
}

// statementOf returns the line of a function's statement, which is new if that is only being prepared.
func (g gate) statementOf(a *actor) *line {
	if a.latest == nil {
		a.latest = newLine(a, a.next, a.place)
		g.lines = append(g.lines, a.latest)
	}
	return a.latest
}

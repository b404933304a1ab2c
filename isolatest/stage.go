package isolatest

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/isola/isola/internal/session"
)

const (
	// maxStatements ends a function that polls, and so would never let the search end.
	maxStatements = 1000
	// The first time that a function gets to a place, any other goroutine of it is given a moment to
	// show itself: a longer one unless the function's own goroutine is waiting for the statement.
	briefSettling, longSettling = time.Millisecond, 25 * time.Millisecond
	// watchedStatements bounds the places in one function at which that is done.
	watchedStatements = 50
	// forever is any timeout that stands for none.
	forever = 365 * 24 * time.Hour
)

// A stage runs the functions of one interleaving, a step at a time.
type stage struct {
	instance *session.Instance
	patience time.Duration
	// places is shared by the stages of a search.
	places map[stop]string
	// yielded has a value when no function is running, and opened is closed when scheduling is over.
	yielded, opened chan struct{}

	mu         sync.Mutex
	actors     []*actor
	scheduling bool
	running    *actor
	// spoiled is why the interleaving proves nothing.
	spoiled error

	choices []int
	lines   []*line
	// ran is the shape of the statement that the latest step began, if it began one.
	ran string
}

// A stop is a point in a function's course at which it hands control back.
type stop struct {
	actor      string
	statements int
	shape      string
}

func (s *stage) yield() {
	s.running = nil
	select {
	case s.yielded <- struct{}{}:
	default:
	}
}

func (s *stage) spoil(why error) {
	s.spoiled = cmp.Or(s.spoiled, why)
	s.yield()
}

func strayError(what string) error {
	return fmt.Errorf("a function has goroutines that use the database at the same time, or after it has returned; "+
		"give each to Race.Go instead. It showed at: %s", what)
}

// begin runs each function up to its first statement.
func (s *stage) begin(actors []*actor) error {
	for _, a := range actors {
		s.mu.Lock()
		s.actors, s.scheduling, s.running = append(s.actors, a), true, a
		a.resume = make(chan bool, 1)
		a.task = start(a.run, func() { s.finish(a) })
		s.mu.Unlock()
		if err := s.follow(a); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) finish(a *actor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.scheduling {
		return
	}
	if s.running != a {
		s.spoil(strayError("the return of " + a.name))
		return
	}
	a.done, s.lines = true, append(s.lines, a.prelude...)
	s.yield()
}

// enabled returns the functions that may take the next step. It is empty only when all are done.
func (s *stage) enabled() (free []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held, waiting := -1, -1
	for i, a := range s.actors {
		switch {
		case a.done:
		case a.wait != nil && !s.isAnswered(a.wait):
			if waiting < 0 || a.wait.Timeout < s.actors[waiting].wait.Timeout {
				waiting = i
			}
		case a.heldSince == 0:
			free = append(free, i)
		case held < 0 || a.heldSince < s.actors[held].heldSince:
			held = i
		}
	}
	switch {
	case free != nil:
	case held >= 0:
		return []int{held}
	case waiting >= 0: // only time can move it
		return []int{waiting}
	}
	return free
}

func (s *stage) isAnswered(w *session.Wait) bool {
	return s.instance.Locks().Answered(w.Request) != 0 || len(w.Interrupt) > 0
}

// step runs a function's statement, or goes on with one that has waited, and then its Go code up
// to its next statement. It returns the shape of the statement that it began.
func (s *stage) step(choice int) (shape string, err error) {
	a := s.actors[choice]
	if err := s.release(choice); err != nil {
		return "", err
	}
	err = s.follow(a)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ran, err
}

func (s *stage) release(choice int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.actors[choice]
	timedOut := a.wait != nil && !s.isAnswered(a.wait)
	switch {
	case s.spoiled != nil:
		return s.spoiled
	case timedOut && a.wait.Timeout >= forever:
		return fmt.Errorf("%s waits for a lock that nobody will release: a transaction was left open, or it is the function's own on another connection", a.name)
	case len(a.shapes) > maxStatements:
		return fmt.Errorf("%s has run %d statements; if it polls or retries until another function acts, its interleavings have no end", a.name, maxStatements)
	case a.wait == nil:
		a.hasTurn = true
	default:
		a.latest = newLine(a, session.Call{Text: "(goes on)"}, "")
		s.lines = append(s.lines, a.latest)
	}
	s.choices, s.ran, s.running, a.wait, a.heldSince = append(s.choices, choice), "", a, nil, 0
	a.resume <- timedOut
	return nil
}

// follow waits until the running function hands control back.
func (s *stage) follow(a *actor) error {
	if err := a.await(s.yielded, s.patience); err != nil {
		return fmt.Errorf("%s %w. The other functions are paused at their statements, so it cannot get a mutex, a message or "+
			"the last connection of a pool from them. If it is only slow, raise isolatest.Patience", a.name, err)
	}
	s.mu.Lock()
	at := stop{a.name, len(a.shapes), ""}
	if !a.done && len(a.shapes) > 0 {
		at.shape = a.shapes[len(a.shapes)-1]
	}
	s.mu.Unlock()
	place, known := s.places[at]
	if !known && at.statements <= watchedStatements {
		position, settling := a.goroutine.Locate(), briefSettling
		if !position.InDriver {
			settling = longSettling
		}
		time.Sleep(settling)
		place, s.places[at] = position.Line, position.Line
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	a.place = place
	return s.spoiled
}

// open ends the scheduling: whatever is parked goes on in real time.
func (s *stage) open() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scheduling {
		s.scheduling = false
		close(s.opened)
	}
}

package isolatest

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/isola/isola/internal/callsite"
	"github.com/isola/isola/internal/session"
)

// An actor is one function in one interleaving. The stage's mutex guards it.
type actor struct {
	name string
	run  func() error
	*task
	// resume gives it a step, and says whether its wait has timed out.
	resume chan bool

	// next is the statement at which it is parked, unless it has a wait or is done.
	next  session.Call
	place string // of next, in the program
	wait  *session.Wait
	done  bool
	// hasTurn is set from when it is given a step until that step's statement starts.
	hasTurn bool

	// prelude holds its private statements since the last step, and latest that step's own.
	prelude []*line
	latest  *line

	// shapes are those of its statements so far, and begun holds the statements with their values.
	shapes []string
	begun  map[string]bool
	// conflicted is set from a conflict until it repeats a shape, and repeats counts those times.
	conflicted bool
	repeats    int
	// heldSince, unless zero, is the step after which it began a retry.
	heldSince int
}

// freeRepeats is how often a function may follow a conflict with the same statement for other
// values, as a loop over rows does, before that is taken for a retry with new random values.
const freeRepeats = 2

// announce records the statement that the function wants to run next.
//
// One that it repeats after a conflict begins a retry, which is held back until the others have
// gone as far as they can. Otherwise it could lose the same conflict for ever. A retry that comes
// sooner does what a first attempt would at that moment, and another interleaving has that.
func (a *actor) announce(call session.Call, step int) {
	a.next, a.latest = session.Call{Text: call.Text}, nil
	shape := shapeOf(call.Text)
	if a.conflicted && !call.Ends && slices.Contains(a.shapes, shape) {
		a.conflicted = false
		if a.repeats++; a.repeats > freeRepeats || a.begun[withValues(call)] {
			a.heldSince = step
		}
	}
	a.shapes = append(a.shapes, shape)
}

func withValues(call session.Call) string { return fmt.Sprint(call.Text, call.Params) }

// A task is a call to the caller's code, on a goroutine of its own so that it may block, panic or
// call t.Fatal.
type task struct {
	goroutine callsite.Goroutine
	ended     chan struct{}
	err       error // valid once it has ended
}

var errExited = errors.New("stopped the test, as t.Fatal does")

// A panicError is a panic's value and stack.
type panicError string

func (p panicError) Error() string { return string(p) }

// start runs f and then, however that ends, last.
func start(f func() error, last func()) *task {
	t, started := &task{ended: make(chan struct{}), err: errExited}, make(chan struct{})
	go func() {
		defer close(t.ended)
		defer func() {
			if cause := recover(); cause != nil {
				t.err = panicError(fmt.Sprintf("panicked: %v\n\n%s", cause, debug.Stack()))
			}
			last()
		}()
		t.goroutine = callsite.Current()
		close(started)
		t.err = f()
	}()
	<-started
	return t
}

// busyFactor is how many times more patience a function gets while it computes or sleeps.
const busyFactor = 10

func isBusy(state string) bool {
	return slices.Contains([]string{"running", "runnable", "sleep"}, state)
}

// await waits for an event that the task is to bring about, or else says where the task is stuck.
func (t *task) await(event <-chan struct{}, patience time.Duration) error {
	for round := 1; ; round++ {
		select {
		case <-event:
			return nil
		case <-time.After(patience):
		}
		at := t.goroutine.Locate()
		select {
		case <-event: // the whole process may have been held up
			return nil
		default:
		}
		if !isBusy(at.State) && at.State != "" || round == busyFactor {
			return blockedError(at, time.Duration(round)*patience)
		}
	}
}

func blockedError(at callsite.Position, waited time.Duration) error {
	where := at.State
	if at.Callee != "" {
		where += " in " + at.Callee
	}
	if at.Line != "" {
		where += " at " + at.Line
	}
	return fmt.Errorf("is blocked outside the database, after %v (%s)", waited, where)
}

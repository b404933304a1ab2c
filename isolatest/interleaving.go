package isolatest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola"
	"github.com/isola/isola/internal/explore"
)

// An interleaving is one run of a search, from its copy of the database to its verdict.
type interleaving struct {
	*stage
	search   *search
	database *database
	race     *Race
	cancel   context.CancelFunc
	// hadFailed is whether the test had failed before it began.
	hadFailed bool
}

func (s *search) start() (run *interleaving, err error) {
	run = &interleaving{search: s, hadFailed: s.t.Failed()}
	run.stage = &stage{patience: s.patience, places: s.places, yielded: make(chan struct{}, 1), opened: make(chan struct{})}
	if run.database, err = open(s.t, s.config, s.template, gate{run.stage}); err != nil {
		return nil, err
	}
	run.instance, run.race = run.database.instance, &Race{DB: run.database.DB}
	run.race.ctx, run.cancel = context.WithCancel(context.Background())
	s.runs, s.latest = s.runs+1, run
	begun := false
	defer func() { // setUp may also panic or call t.Fatal
		if !begun {
			err = errors.Join(err, run.End(false))
		}
	}()
	s.setUp(run.race)
	actors, err := cast(run.race.actors)
	if err == nil {
		err = run.explain(run.begin(actors))
	}
	begun = err == nil
	return run, err
}

// cast gives a lone function a rival, and each function a name of its own.
func cast(given []*actor) (actors []*actor, err error) {
	switch len(given) {
	case 0:
		return nil, errors.New("there is nothing to explore; add functions with Race.Go")
	case 1:
		given = append(given, given[0])
	}
	for i, a := range given {
		name, namesake := a.name, func(other *actor) bool { return other.name == a.name }
		if name == "" || slices.ContainsFunc(given[:i], namesake) || slices.ContainsFunc(given[i+1:], namesake) {
			name = fmt.Sprintf("%s#%d", name, i+1)
		}
		actors = append(actors, &actor{name: name, run: a.run, begun: map[string]bool{}})
	}
	return actors, nil
}

// Runnable implements explore.Run.
func (r *interleaving) Runnable() []int { return r.enabled() }

// Step implements explore.Run.
func (r *interleaving) Step(actor int) (explore.Step, error) {
	r.search.tookPart[actor] = true
	shape, err := r.step(actor)
	return explore.Step{Label: shape}, r.explain(err)
}

// explain adds the schedule so far to an error. A function that has failed comes first, since it
// may be the cause: one that panics can leave a lock held.
func (r *interleaving) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\n\n%s", errors.Join(r.functionFailures(), err), r.schedule())
}

// End implements explore.Run.
func (r *interleaving) End(complete bool) error {
	r.open()
	var failures, doubts error
	if complete {
		if failures = r.functionFailures(); failures == nil {
			failures, doubts = r.checkInvariants()
		}
	}
	disposal := r.dispose()
	if !complete {
		return nil // the reason for that says more
	}
	if failures == nil && !r.hadFailed && r.search.t.Failed() {
		failures = errors.New("the test was marked as failed")
	}
	if failures = errors.Join(failures, r.database.anomalies()); failures != nil {
		r.search.failure = fmt.Sprintf("interleaving %d fails\n\n%s\n\nto run it alone, add the option %s\n\n%v",
			r.search.runs, r.schedule(), r.replayOption(), failures)
		return explore.ErrStop
	}
	return r.explain(errors.Join(r.spoiled, doubts, disposal, r.database.unwatched()))
}

func (r *interleaving) functionFailures() (all error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.actors {
		if !a.done || a.err == nil || slices.ContainsFunc(r.search.expected, func(e error) bool { return errors.Is(a.err, e) }) {
			continue
		}
		advice := " (if it may, name the error in isolatest.Expect)"
		if isola.IsRetryable(a.err) {
			advice = " (it lost a conflict and did not try again, as isola.RunTx would)"
		}
		all = errors.Join(all, blame(a.name, "returned an error", a.err, advice))
	}
	return all
}

func blame(who, verb string, err error, advice string) error {
	if _, panicked := errors.AsType[panicError](err); panicked || errors.Is(err, errExited) {
		return fmt.Errorf("%s %w", who, err)
	}
	return fmt.Errorf("%s %s: %w%s", who, verb, err, advice)
}

func (r *interleaving) checkInvariants() (failure, doubt error) {
	for _, check := range r.race.invariants {
		t := start(check, func() {})
		if err := t.await(t.ended, r.patience); err != nil {
			return nil, fmt.Errorf("the invariant %w; a function may have left a transaction or its rows open", err)
		}
		if t.err != nil {
			return blame("the invariant", "does not hold", t.err, ""), nil
		}
	}
	return nil, nil
}

// dispose lets any unfinished functions run on freely, since stopping them would add errors of its
// own making. Those that still do not end lose their context and database, and are then abandoned.
func (r *interleaving) dispose() (err error) {
	ended := r.awaitFunctions()
	r.cancel()
	if !ended {
		r.instance.StopSessions()
	}
	for _, cleanup := range slices.Backward(r.race.cleanups) {
		t := start(func() error { cleanup(); return nil }, func() {})
		if stuck := t.await(t.ended, r.patience); stuck != nil {
			err = errors.Join(err, fmt.Errorf("a cleanup %w; a function may have kept a connection", stuck))
		} else if t.err != nil {
			err = errors.Join(err, fmt.Errorf("a cleanup %w", t.err))
		}
	}
	if err = errors.Join(err, r.database.close()); !ended {
		r.awaitFunctions()
	}
	return err
}

func (r *interleaving) awaitFunctions() (ended bool) {
	ctx, cancel := context.WithTimeout(context.Background(), r.patience)
	defer cancel()
	for _, a := range r.actors {
		select {
		case <-a.ended:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func (r *interleaving) replayOption() string {
	numbers := make([]string, len(r.choices))
	for i, choice := range r.choices {
		numbers[i] = fmt.Sprint(choice + 1)
	}
	return "isolatest.Replay(" + strings.Join(numbers, ", ") + ")"
}

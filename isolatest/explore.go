package isolatest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/isola/isola/internal/explore"
	"github.com/isola/isola/internal/session"
)

// Explore runs some functions under every interleaving of their statements, and fails the test
// with the first schedule that commits an anomaly, breaks an invariant or makes a function fail.
//
// For each interleaving it copies db as it is now, and calls setUp to build the program on that
// copy and name the functions. They run one at a time, and must do the same whenever they are given
// the same results; values may differ, such as times and random IDs.
//
// It also fails the test, and says why, if it cannot try them all: a function is blocked outside
// the database, takes another path, or has concurrent goroutines, or the [Budget] is spent.
func Explore(tb testing.TB, db *sql.DB, setUp func(*Race), options ...Option) {
	tb.Helper()
	if failure := Find(tb, db, setUp, options...); failure != "" {
		tb.Errorf("isolatest: %s", failure)
	}
}

// Find is [Explore] for a test that expects a race: it returns the failure, or "" if there is none.
// A search that can prove neither stops the test.
func Find(tb testing.TB, db *sql.DB, setUp func(*Race), options ...Option) (failure string) {
	tb.Helper()
	s, err := newSearch(tb, db, setUp, options)
	if err == nil && s.replay != nil {
		err = s.runOne()
	} else if err == nil {
		err = s.runAll()
	}
	switch {
	case s != nil && s.failure != "":
		return s.failure
	case err != nil:
		tb.Fatalf("isolatest: no verdict: %v", err)
	case s.replay != nil:
		tb.Log("isolatest: the replayed interleaving passes; no other was tried")
	default:
		tb.Logf("isolatest: safe in all %d interleavings", s.runs)
	}
	return ""
}

// A search is one call of Explore.
type search struct {
	config
	t        testing.TB
	template *session.Template
	setUp    func(*Race)
	places   map[stop]string

	// tookPart holds the functions that have taken a step in any interleaving.
	tookPart map[int]bool

	runs    int
	latest  *interleaving
	failure string
}

func newSearch(tb testing.TB, db *sql.DB, setUp func(*Race), options []Option) (*search, error) {
	tb.Helper()
	d, err := find(db)
	if err != nil {
		return nil, err
	}
	s := &search{config: d.with(options), t: tb, setUp: setUp, places: map[stop]string{}, tookPart: map[int]bool{}}
	if s.migration != d.migration {
		return nil, errMisplaced
	}
	s.template, err = d.instance.Template()
	return s, err
}

// runAll skips no interleaving: statements that are independent in the database may not be in the
// Go code between them.
func (s *search) runAll() error {
	ctx, cancel := s.untilDeadline()
	defer cancel()
	result, err := explore.Search(ctx, func() (explore.Run, error) { return s.start() }, explore.Options{Full: true, MaxRuns: s.budget})
	if diverged, ok := errors.AsType[*explore.Divergence](err); ok {
		return fmt.Errorf("the functions took another path on replay: %w. Their statements must not depend on time, "+
			"chance, map order or what an earlier interleaving left in memory\n\n%s", diverged, s.latest.schedule())
	}
	if err != nil {
		return err
	}
	if result.Exhausted {
		return s.checkAllTookPart()
	}
	limit := "isolatest.Budget"
	if ctx.Err() != nil {
		limit = "go test's -timeout"
	}
	return fmt.Errorf("the search was cut short after %d interleavings, none of which failed; raise %s, or race fewer statements", result.Runs, limit)
}

// checkAllTookPart catches a function that uses the test's database in place of the interleaving's.
func (s *search) checkAllTookPart() error {
	for i, a := range s.latest.actors {
		if !s.tookPart[i] {
			return fmt.Errorf("%s ran no statement on the interleaving's database; it must use Race.DB, or isolatest.DSN of that", a.name)
		}
	}
	return nil
}

// untilDeadline leaves a tenth of the test's remaining time to say that it has run out.
func (s *search) untilDeadline() (context.Context, context.CancelFunc) {
	if t, ok := s.t.(*testing.T); ok {
		if deadline, ok := t.Deadline(); ok {
			return context.WithTimeout(context.Background(), time.Until(deadline)/10*9)
		}
	}
	return context.WithCancel(context.Background())
}

func (s *search) runOne() error {
	run, err := s.start()
	if err != nil {
		return err
	}
	misfit := func() error {
		return fmt.Errorf("the schedule to replay does not fit these functions after step %d\n\n%s", len(run.choices), run.schedule())
	}
	for i := 0; i < len(s.replay) && err == nil; i++ {
		if choice := s.replay[i] - 1; slices.Contains(run.Runnable(), choice) {
			_, err = run.Step(choice)
		} else {
			err = misfit()
		}
	}
	if err == nil && len(run.Runnable()) > 0 {
		err = misfit()
	}
	return errors.Join(err, run.End(err == nil))
}

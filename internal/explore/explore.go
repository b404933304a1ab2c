// Package explore runs every distinct interleaving of some actors' steps. It knows nothing of what
// the actors are: it chooses who goes next, and starts afresh for each interleaving.
//
// The search is depth-first, with sleep sets (Godefroid, 1996). Once all that follows actor A's step
// has been tried and B goes first instead, A sleeps until a step conflicts with its own: any run
// that woke it sooner would only swap independent steps of a run that has been seen.
package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/isola/isola/internal/footprint"
)

// A Run is one execution of the actors, from their common start.
type Run interface {
	// Runnable returns, in ascending order, the actors that can take a step. None ends the run.
	// The search does not keep the slice.
	Runnable() []int
	// Step lets an actor take one step, and returns when every actor has stopped or is waiting.
	Step(actor int) (Step, error)
	// End is called once for each run. Unless it is complete, the run is only to be disposed of.
	End(complete bool) error
}

// A Step is what an actor did.
type Step struct {
	// Label says which step it was. It must be the same whenever the same schedule leads to it.
	Label     string
	Footprint footprint.Footprint
}

// Options bound a search. So does its context.
type Options struct {
	// Full runs every interleaving, whatever the footprints.
	Full bool
	// MaxRuns, unless zero, cuts the search short after that many interleavings.
	MaxRuns int
	// Progress, unless nil, is called after each run.
	Progress func(Result)
}

// A Result says how far a search got.
type Result struct {
	// Runs counts the complete interleavings.
	Runs int
	// Covered estimates the share of the search that is done, from 0 to 1.
	Covered float64
	// Exhausted is set if no interleaving is left. Without it, finding nothing proves nothing.
	Exhausted bool
}

// ErrStop is what a Run may return to end the search, without an error and not exhausted.
var ErrStop = errors.New("search stopped")

// A Divergence is the error of a search whose actors did not repeat themselves.
type Divergence struct {
	// Schedule lists the actors of the steps that were repeated.
	Schedule  []int
	Was, Then string
}

func (d *Divergence) Error() string {
	return fmt.Sprintf("after the same %d steps, one run had %s and another had %s", len(d.Schedule), d.Was, d.Then)
}

// A move is a step that has been tried.
type move struct {
	actor int
	Step
}

// A choice is a point in the current run.
type choice struct {
	runnable []int
	// asleep holds the moves that need no trying from here: inherited ones, and then those tried.
	asleep         []move
	tried, options int
	move           // the one being tried
	made           bool
}

type search struct {
	Options
	path []choice
	// ranked is set once the order of lockers is known to matter.
	ranked bool
	actors int // the most that have been runnable at once
}

// errRestart says that the search has found its idea of independence too bold, and has changed it.
var errRestart = errors.New("restart")

// Search calls start for each interleaving. If the context ends, so does the search, with no error.
func Search(ctx context.Context, start func() (Run, error), o Options) (result Result, err error) {
	s := &search{Options: o}
	for ctx.Err() == nil && !result.Exhausted && (o.MaxRuns == 0 || result.Runs < o.MaxRuns) {
		run, err := start()
		if err != nil {
			return result, err
		}
		complete, err := s.play(run)
		if ended := run.End(complete); ended != nil && (err == nil || errors.Is(err, errRestart)) {
			err = ended
		}
		if complete {
			result.Runs++
		}
		switch {
		case errors.Is(err, errRestart):
			s.path, result = nil, Result{}
			continue
		case errors.Is(err, ErrStop):
			return result, nil
		case err != nil:
			return result, err
		}
		result.Exhausted = !s.backtrack()
		if result.Covered = s.covered(); o.Progress != nil {
			o.Progress(result)
		}
	}
	return result, nil
}

// play follows the path and then extends it. The run is not complete if all who could go on are asleep.
func (s *search) play(run Run) (complete bool, err error) {
	for depth := 0; ; depth++ {
		runnable := run.Runnable()
		s.actors = max(s.actors, len(runnable))
		switch {
		case depth < len(s.path):
			if was := s.path[depth].runnable; !slices.Equal(was, runnable) {
				return false, s.diverged(depth, fmt.Sprintf("actors %v ready", was), fmt.Sprintf("actors %v ready", runnable))
			}
		case len(runnable) == 0:
			return true, nil
		case !s.extend(runnable):
			return false, nil
		}
		step, err := run.Step(s.path[depth].actor)
		if err == nil {
			err = s.learn(depth, step)
		}
		if err != nil {
			return false, err
		}
	}
}

func (s *search) learn(depth int, step Step) error {
	switch c := &s.path[depth]; {
	case c.made && c.Label != step.Label:
		return s.diverged(depth, fmt.Sprintf("%q", c.Label), fmt.Sprintf("%q", step.Label))
	case s.Full:
		c.Label, c.made = step.Label, true
	case c.made && !c.Footprint.Equal(step.Footprint):
		// Keys come from a clock or from chance, so one run's footprints say nothing of another's.
		s.Full = true
		return errRestart
	case step.Footprint.Waited && s.actors > 2 && !s.ranked:
		// Up to the first wait the order of lockers has no effect, so the search cannot miss that wait.
		s.ranked = true
		return errRestart
	default:
		c.Step, c.made = step, true
	}
	return nil
}

func (s *search) diverged(depth int, was, then string) error {
	d := &Divergence{Was: was, Then: then}
	for _, c := range s.path[:depth] {
		d.Schedule = append(d.Schedule, c.actor)
	}
	return d
}

func (s *search) independent(a, b footprint.Footprint) bool {
	return !a.Conflicts(b) && (!s.ranked || !a.Queued || !b.Queued)
}

// extend adds a choice to the path, unless nobody is awake. It prefers the actor that went last, so
// that schedules with few switches come first.
func (s *search) extend(runnable []int) bool {
	c := choice{runnable: slices.Clone(runnable)}
	if len(s.path) > 0 {
		last := &s.path[len(s.path)-1]
		c.actor = last.actor
		for _, m := range last.asleep {
			if !s.Full && s.independent(m.Footprint, last.Footprint) {
				c.asleep = append(c.asleep, m)
			}
		}
	}
	if c.options = len(runnable) - len(c.asleep); !c.choose() {
		return false
	}
	s.path = append(s.path, c)
	return true
}

// choose picks an actor that is awake, and reports whether there is one.
func (c *choice) choose() bool {
	awake := func(actor int) bool {
		return !slices.ContainsFunc(c.asleep, func(m move) bool { return m.actor == actor })
	}
	if slices.Contains(c.runnable, c.actor) && awake(c.actor) {
		return true
	}
	i := slices.IndexFunc(c.runnable, awake)
	if i >= 0 {
		c.move, c.made = move{actor: c.runnable[i]}, false
	}
	return i >= 0
}

// backtrack changes the last choice that has another option, and reports whether there is one.
func (s *search) backtrack() bool {
	for ; len(s.path) > 0; s.path = s.path[:len(s.path)-1] {
		if c := &s.path[len(s.path)-1]; c.tried+1 < c.options {
			if c.asleep, c.tried = append(c.asleep, c.move), c.tried+1; c.choose() {
				return true
			}
		}
	}
	return false
}

// covered takes the options of each choice to be of equal size.
func (s *search) covered() float64 {
	if len(s.path) == 0 {
		return 1
	}
	done, share := 0.0, 1.0
	for _, c := range s.path {
		share /= float64(c.options)
		done += share * float64(c.tried)
	}
	return done
}

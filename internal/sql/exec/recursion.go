package exec

import (
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Recursion is a recursive entry of WITH. It runs a round only when a reader has had all the rows
// so far, so a LIMIT can end one that has no end of its own.
type Recursion struct {
	State *expr.State
	// Row is where both parts leave their rows, which are of these Columns.
	Row      []value.Value
	Columns  []expr.Expr
	Distinct bool

	seed, round Step
	current     *Rounds
	latest      *Rounds // of this execution's runs, the one that counts against its memory
}

// Rounds holds what one run of a Recursion has found.
type Rounds struct {
	rows       *expr.Rows
	seen       *expr.Set
	start, end int // of the rows of the latest round
	count      uint64
}

// Wire gives it its parts: the one that runs once, and the one that reads Working.
func (r *Recursion) Wire(seed, round Source) {
	keep := func() error {
		if r.Distinct {
			r.current.seen.Insert(r.Row)
		} else {
			r.current.rows.Add(r.Row)
		}
		return r.State.Interrupted()
	}
	r.seed, r.round = seed(keep), round(keep)
}

// Start begins a run.
func (r *Recursion) Start() (*Rounds, error) {
	if r.latest == nil {
		r.State.AtEnd(func() { r.latest = nil })
	} else {
		r.latest.rows.Disown()
	}
	rows := r.State.Rows(len(r.Row))
	run := &Rounds{rows: &rows}
	r.latest = run
	if r.Distinct {
		run.seen = expr.NewSet(r.State, r.Columns)
		run.rows = run.seen.Rows()
	}
	return run, r.advance(run, r.seed)
}

func (r *Recursion) advance(run *Rounds, part Step) error {
	r.current = run
	err := part()
	r.current, run.start, run.end = nil, run.end, run.rows.Len()
	return err
}

// Working yields the rows of the previous round.
func (r *Recursion) Working(slots []value.Value) Source {
	return func(next Step) Step {
		return func() (err error) {
			for i := r.current.start; err == nil && i < r.current.end; i++ {
				err = r.yield(r.current, i, slots, next)
			}
			return err
		}
	}
}

func (r *Recursion) yield(run *Rounds, i int, slots []value.Value, next Step) error {
	if err := r.State.Interrupted(); err != nil {
		return err
	}
	copy(slots, run.rows.At(i))
	return next()
}

// Read yields all the rows of a run.
func (r *Recursion) Read(start func() (*Rounds, error), slots []value.Value) Source {
	return func(next Step) Step {
		return func() error {
			run, err := start()
			for i := 0; err == nil; i++ {
				if i == run.end && run.start < run.end {
					err = r.nextRound(run)
				}
				if err != nil || i == run.end {
					break
				}
				err = r.yield(run, i, slots, next)
			}
			return err
		}
	}
}

func (r *Recursion) nextRound(run *Rounds) error {
	if run.count++; r.State.MaxRounds != nil && run.count > *r.State.MaxRounds {
		run.start = run.end
		return r.State.Warn(sqlerr.TooManyRounds.New(*r.State.MaxRounds))
	}
	return r.advance(run, r.round)
}

package session

import (
	"errors"
	"math/rand/v2"

	"github.com/isola/isola/internal/isolation"
)

// Injection asks for errors that a retry cures, so that the code which retries can be tested.
type Injection struct {
	// Rate is the chance, from 0 to 1, of an error at each point of a transaction where one can arise.
	Rate float64
	// Seed, with a session's ID, fixes which of its statements fail.
	Seed uint64
}

// Check refuses a rate that is no chance.
func (i Injection) Check() error {
	if i.Rate >= 0 && i.Rate <= 1 {
		return nil
	}
	return errors.New("the rate must be from 0 to 1, such as 0.05")
}

// A Point is a place in a transaction at which an engine may fail it.
type Point uint8

// The points.
const (
	AtRead   Point = iota
	AtLock         // a statement writes or locks rows
	AtCommit       // under rules whose errors abort
	// Where the whole database is locked, a transaction becomes the writer. At an upgrade it has
	// a snapshot that others can outdate.
	AtClaim
	AtUpgrade
)

type faults struct {
	rate   float64
	chance *rand.Rand
}

func (i Injection) start(session uint64) *faults {
	if i.Rate == 0 {
		return nil
	}
	return &faults{i.Rate, rand.New(rand.NewPCG(i.Seed, session))} //nolint:gosec // it must be repeatable
}

// inject now and then returns one of the errors that the engine could raise at a point.
func (s *Session) inject(at Point) error {
	if s.faults == nil {
		return nil
	}
	possible := s.instance.Engine.Faults(at, s.current.Level, &s.values.Locking)
	if len(possible) == 0 || s.faults.chance.Float64() >= s.faults.rate {
		return nil
	}
	return &isolation.Conflict{Err: injected{possible[s.faults.chance.IntN(len(possible))]}}
}

type injected struct{ error }

func (i injected) Unwrap() error { return i.error }

// injectAtClaim comes before a claim of the database.
func (f *file) injectAtClaim(access isolation.Access) error {
	switch {
	case f.faults == nil || access < isolation.WriteAccess || f.conn.HasLocks() || f.values.ReadOnly:
		return nil
	case f.schema.pending.Frozen != nil && f.hasLog():
		return f.inject(AtUpgrade)
	}
	return f.inject(AtClaim)
}

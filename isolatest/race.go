package isolatest

import (
	"context"
	"database/sql"
)

// A Race is one interleaving, as it is being set up. Its methods are only for that time.
type Race struct {
	// DB is this interleaving's own copy of the database. [DSN] gives its address.
	DB *sql.DB

	ctx        context.Context
	actors     []*actor
	invariants []func() error
	cleanups   []func()
}

// Go adds a function to the race, as one unit of work. If it is the only one, it races against itself.
//
// It fails the test by returning an error that [Expect] does not name, by panicking, or through t.
func (r *Race) Go(name string, f func() error) {
	r.actors = append(r.actors, &actor{name: name, run: f})
}

// Invariant adds a check that runs when all functions have returned.
func (r *Race) Invariant(check func() error) { r.invariants = append(r.invariants, check) }

// Cleanup adds a function, such as a pool's Close, to call when the interleaving is over, last added first.
func (r *Race) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

// Context returns a context that ends just before the cleanups. Functions need not use it.
func (r *Race) Context() context.Context { return r.ctx }

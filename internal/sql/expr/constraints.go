package expr

import "slices"

// Constraints is a transaction's queue of foreign-key checks and actions that are yet to run.
type Constraints struct {
	pending []Pending
	// fresh is where those of the running statement start.
	fresh int
	// timing holds what SET CONSTRAINTS has said, latest last.
	timing []timing
}

// A Pending is one check or action.
type Pending struct {
	Name                 string
	Deferrable, Deferred bool
	Run                  func() error
}

type timing struct {
	name     string // empty for all
	deferred bool
}

// Add queues a check or an action.
func (c *Constraints) Add(p Pending) { c.pending = append(c.pending, p) }

func (c *Constraints) isDeferred(p Pending) bool {
	for _, t := range slices.Backward(c.timing) {
		if t.name == "" || t.name == p.Name {
			return p.Deferrable && t.deferred
		}
	}
	return p.Deferred
}

// runFrom runs what is due from a place in the queue on, and what that adds in turn.
func (c *Constraints) runFrom(start int) error {
	kept := start
	for i := start; i < len(c.pending); i++ {
		if p := c.pending[i]; c.isDeferred(p) {
			c.pending[kept], kept = p, kept+1
		} else if err := p.Run(); err != nil {
			c.pending = c.pending[:min(kept, c.fresh)]
			return err
		}
	}
	c.pending, c.fresh = slices.Delete(c.pending, kept, len(c.pending)), kept
	return nil
}

// EndStatement runs what the statement has queued, unless it is deferred.
func (c *Constraints) EndStatement() error { return c.runFrom(c.fresh) }

// Set defers the named constraints, or all if there are no names, or makes them immediate and so
// runs their checks. A commit makes all immediate. State.Txn must be within a statement.
func (c *Constraints) Set(names []string, deferred bool) error {
	if names == nil {
		names = []string{""}
	}
	for _, name := range names {
		c.timing = append(c.timing, timing{name, deferred})
	}
	c.pending = slices.Clone(c.pending) // a savepoint's copy must keep what is about to run
	return c.runFrom(0)
}

// Waiting reports whether any check is queued.
func (c *Constraints) Waiting() bool { return len(c.pending) > 0 }

// WaitingFor reports whether a check is queued for a constraint of some name.
func (c *Constraints) WaitingFor(name string) bool {
	return slices.ContainsFunc(c.pending, func(p Pending) bool { return p.Name == name })
}

// Saved returns the queue as it is, for a savepoint to put back by assignment.
func (c *Constraints) Saved() Constraints {
	return Constraints{slices.Clip(c.pending), c.fresh, slices.Clip(c.timing)}
}

package isolation

import (
	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/lock"
)

// A Conflict is the error of a deadlock or a serialization failure, with what the rules know of its
// cause: the waits of a cycle, dependencies, or else what has changed since the snapshot.
type Conflict struct {
	Err          error
	Cycle        []lock.Wait
	Dependencies []Dependency
	Changed      lock.Resource
	// Changer is who changed it, if it is no record and so has no versions to tell.
	Changer *journal.Journal
}

func (c *Conflict) Error() string { return c.Err.Error() }
func (c *Conflict) Unwrap() error { return c.Err }

// A Dependency is a read that did not see a concurrent write to a record.
type Dependency struct {
	lock.Resource
	Reader, Writer *journal.Journal
	// Read and Written are the numbers of their statements, or zero.
	Read, Written uint32
}

// Outdated returns err as the conflict of a record that has changed since the snapshot.
func (ix *Index) Outdated(key string, err error) error {
	return &Conflict{Err: err, Changed: lock.Resource{Space: uint64(ix.Data.ID()), Key: key}}
}

// Explain lets the session look at a conflict before a rollback removes its traces, and returns
// err. The caller must hold no latch.
func (c *Client) Explain(err error) error {
	if c.Conflicted != nil {
		c.Conflicted(err)
	}
	return err
}

// A GapLocker is Rules whose locks on records can be about the gaps between them.
type GapLocker interface {
	// Covers reports whether a lock is about the gap before its record, and whether it allows
	// changing the record.
	Covers(lock.Lock) (gap, change bool)
	// ImplicitMode is the lock that an uncommitted version stands for.
	ImplicitMode() lock.Mode
}

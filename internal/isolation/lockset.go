package isolation

import (
	"math"
	"slices"
	"time"

	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sqlerr"
)

// The spaces of locks on objects. Every other space is an index's ID.
const (
	SpaceTable    = math.MaxUint64 - iota // the key is the database, a zero byte and the table
	SpaceDatabase                         // the key is the database
	SpaceName                             // the key is a name of the user's choosing
	SpaceSnapshot                         // the key names a session that is waiting for a safe one
)

// The modes of locks on objects. Prepared transactions store the numbers.
const (
	Refer      lock.Mode = 1 + iota // a foreign key looks up rows in it
	UseToRead                       // a statement reads the object
	UseToWrite                      // a statement changes what it holds
	BarWriters                      // LOCK TABLES … READ
	BarOthers                       // LOCK TABLES … WRITE
	Exclusive                       // its definition changes

	UseToLock       // a statement locks its rows
	Maintain        // keeps out other maintenance, and all that bars writers
	BarWritersAlone // as BarWriters, for one holder at a time
	BarLockers      // leaves others nothing but reading
)

// IsUse reports whether a mode is one in which ordinary statements use a table.
func IsUse(m lock.Mode) bool { return m <= UseToWrite || m == UseToLock }

// TableResource returns what is locked to use a table. It goes by name, so that it also guards a
// table that does not exist yet.
func TableResource(database, table string) lock.Resource {
	return lock.Resource{Space: SpaceTable, Key: database + "\x00" + table}
}

// A LockSet is a session's locks on objects, of one lifetime.
type LockSet struct {
	table  *lock.Table
	client *Client
	holder lock.Holder
	count  int // of the holder's requests
	// recent spares the statements of a transaction the lock table when they use the same tables.
	recent []lock.Lock
}

const maxRecent = 16

// NewLockSet returns an empty set.
func NewLockSet(table *lock.Table, rules Rules, c *Client) *LockSet {
	s := &LockSet{table: table, client: c}
	s.holder.Init(rules.ObjectLocks(), &c.Client, nil)
	return s
}

// Lock adds a lock, waiting at most timeout for it.
func (s *LockSet) Lock(resource lock.Resource, mode lock.Mode, timeout time.Duration) error {
	want := lock.Lock{Resource: resource, Mode: mode}
	if slices.Contains(s.recent, want) {
		return nil
	}
	var options lock.Options
	if timeout <= 0 {
		options = lock.NoWait
	}
	outcome, r := s.table.Acquire(&s.holder, resource, mode, options)
	if outcome == lock.Acquired || r != nil {
		s.count++
	}
	switch {
	case r != nil:
		if err := s.client.Await(s.table, r, timeout); err != nil {
			return err
		}
	case outcome == lock.Blocked:
		return sqlerr.LockTimeout
	}
	if len(s.recent) < maxRecent {
		s.recent = append(s.recent, want)
	}
	return nil
}

// Release frees the set's locks on a resource.
func (s *LockSet) Release(resource lock.Resource) {
	for s.table.Release(&s.holder, resource) {
		s.recent, s.count = s.recent[:0], s.count-1
	}
}

// Mark returns a moment for ReleaseTo.
func (s *LockSet) Mark() int { return s.count }

// ReleaseTo frees the locks taken since the mark; zero frees all.
func (s *LockSet) ReleaseTo(mark int) {
	if mark < s.count {
		s.recent, s.count = s.recent[:0], mark
		s.table.ReleaseTo(&s.holder, mark)
	}
}

// Locks lists the set.
func (s *LockSet) Locks() []lock.Lock { return s.table.Locks(&s.holder) }

// Detach hands the set to another client.
func (s *LockSet) Detach(c *Client) {
	s.client = c
	s.table.Reassign(&s.holder, &c.Client)
}

package isolation

import (
	"time"

	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sqlerr"
)

// Settings are the session variables that rules obey. They may change between statements.
type Settings struct {
	RowLockTimeout    time.Duration
	ObjectLockTimeout time.Duration
	// SnapshotCheck refuses to lock a row that changed after the transaction's snapshot.
	SnapshotCheck bool
	// SharedCache puts the session in the one group whose members lock tables against each other,
	// and the database only against the rest. ReadUncommitted then shows it their changes.
	SharedCache, ReadUncommitted bool
}

// A Client is a session as the rules see it.
type Client struct {
	lock.Client
	Settings *Settings
	// ReadOnly and Deferrable are what its transaction has declared by the time of Begin.
	ReadOnly, Deferrable bool
	// Park suspends the session until the request is answered, or returns why it gave up.
	Park func(r *lock.Request, timeout time.Duration) error
	// Interrupted returns an error if the statement is to stop.
	Interrupted func() error
	// Journal holds its transaction's statements, and Conflicted is for Explain. Both may be nil.
	Journal    *journal.Journal
	Conflicted func(error)
}

// Await waits for a queued request. It returns nil if the lock was granted or its resource is
// gone; either way the caller looks again. The caller must hold no latch.
func (c *Client) Await(locks *lock.Table, r *lock.Request, timeout time.Duration) error {
	var gaveUp error
	if locks.Answered(r) == 0 {
		gaveUp = c.Park(r, timeout)
	}
	switch locks.EndWait(r) {
	case lock.Deadlocked:
		return c.Explain(&Conflict{Err: sqlerr.Deadlock, Cycle: c.Cycle()})
	case lock.Withdrawn:
		return gaveUp
	}
	return c.Interrupted()
}

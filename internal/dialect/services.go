package dialect

import (
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/value"
)

// Services are what a session does for the functions that have effects.
type Services interface {
	// Temporaries lists the session's temporary tables by number.
	Temporaries() []*catalog.Table
	// TransactionStart is when the open transaction, or else the statement, began.
	TransactionStart() time.Time
	// TransactionID numbers the open transaction, above all that were numbered before it.
	TransactionID() int64
	// Show returns a variable as it holds now, the transaction's characteristics included. Assign
	// sets one as SET or, with local, SET LOCAL does.
	Show(name string) (value.Value, error)
	Assign(name string, v value.Value, local bool) error

	// Advise takes an advisory lock, and reports whether it has it. Unadvise gives up one hold of
	// a session's lock, and UnadviseAll all of those.
	Advise(AdvisoryLock) (bool, error)
	Unadvise(AdvisoryLock) bool
	UnadviseAll()
	// Blockers lists the sessions that one is waiting for.
	Blockers(session uint64) []uint64
	// Signal stops another session's statement, or with terminate ends the session.
	Signal(session uint64, terminate bool) (found bool, err error)

	// NextValue, CurrentValue and SetValue use a sequence. LastValue is the latest NextValue of any.
	NextValue(sequence catalog.Name) (int64, error)
	CurrentValue(sequence catalog.Name) (int64, error)
	SetValue(sequence catalog.Name, n int64, called bool) error
	LastValue() (int64, error)
}

// An AdvisoryLock is a request for a lock whose meaning is the application's.
type AdvisoryLock struct {
	Key string
	// Transaction makes it last until the transaction ends. Try gives up rather than waits.
	Shared, Transaction, Try bool
}

package isolation

import "github.com/isola/isola/internal/mvcc"

// A LateLocker is a Txn under rules that lock no row while scanning. A statement reads its
// snapshot, which holds none of its own changes, and then locks each row that it has chosen.
type LateLocker interface {
	Txn
	// LockRow locks a row of a clustered index, given its key. If it is Newer, the caller must test
	// the returned version again. Update and Delete may follow a lock of NoKeyUpdate or more, and
	// strengthen it if they have to.
	LockRow(ix *Index, key string, how RowLock) (Row, Found, error)
	// FindConflict looks, past the snapshot, for the live entry that starts with a unique prefix,
	// and waits until that is certain. It fails if the level forbids acting on what it finds, but
	// only once it has the lock that the caller would go on to take, if any.
	FindConflict(ix *Index, unique string, then Strength) (e mvcc.Entry, found bool, err error)
}

// Strength is how much a row's lock keeps others from doing.
type Strength uint8

// The strengths, from the weakest.
const (
	KeyShare Strength = 1 + iota
	ForShare
	NoKeyUpdate
	ForUpdate
)

// A RowLock is a request to lock one row.
type RowLock struct {
	Strength           Strength
	NoWait, SkipLocked bool
	// ToWrite is set if UPDATE or DELETE asks, rather than a locking clause.
	ToWrite bool
}

// Found is the state in which LockRow found a row.
type Found uint8

// The states. Only a row that is Same or Newer is sure to have been locked.
const (
	Same        Found = iota // the version that the statement read
	Newer                    // another transaction has changed it since, and committed
	Gone                     // another has deleted it, or it was skipped
	ChangedHere              // this very statement has written it
)

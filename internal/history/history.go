// Package history checks an isolation level's promise against what clients saw, in the manner of
// Elle (Kingsbury and Alvaro, 2020). It imports nothing of the database.
//
// Transactions append unique numbers to lists and read whole lists. The lists at the end give the
// order of the writes, and the length of a read tells which writes it saw. Each fact orders two
// moments, such as a snapshot and a commit, and the levels differ in which moments they make one.
// A history keeps the promise if the moments have no cycle.
//
// The package's tests run such loads, and a bank's, on every engine and level.
package history

import "fmt"

// A Promise is what a level guarantees. Each includes those before it.
type Promise int

// The promises. Under all of them, a transaction comes after those acknowledged before it began.
const (
	// OrderedWrites keeps exactly the committed writes, and forbids G0.
	OrderedWrites Promise = iota
	// StatementSnapshots forbids G1a, G1b and G1c. Each plain read sees one moment, and a locking
	// read holds until the commit.
	StatementSnapshots
	// OneSnapshot has all plain reads see the same moment, though writes may build on later ones.
	OneSnapshot
	// SnapshotIsolation forbids lost updates, G-single, and any cycle without two adjacent anti-dependencies.
	SnapshotIsolation
	// Serializable forbids G2, and so every cycle.
	Serializable
)

// An Outcome is what a client was told of its transaction.
type Outcome int

// The outcomes.
const (
	Refused Outcome = iota
	Acknowledged
	Unknown
)

// A Txn is one client's record of a transaction.
type Txn struct {
	Steps   []Step
	Outcome Outcome
	// Began and Ended are ticks of a clock that all clients share, and that never repeats.
	Began, Ended int64
}

// A Step is one statement: an append of Value, unless that is zero, or else reads.
type Step struct {
	Key, Value int
	// Undone is set if the append was rolled back to a savepoint.
	Undone bool
	Reads  []Read
}

// A Read is the list under a key. A missing row is an empty list.
type Read struct {
	Key  int
	List []int
	// Locked is set if nobody else could change it until the transaction ended.
	Locked bool
}

// An Anomaly is a broken promise.
type Anomaly struct{ Name, Evidence string }

func (a *Anomaly) String() string { return a.Name + ": " + a.Evidence }

func anomaly(name, format string, args ...any) *Anomaly {
	return &Anomaly{name, fmt.Sprintf(format, args...)}
}

// Package inspect describes a database's transactions, locks, waits and recent conflicts as plain
// values, and says how much of them an account may see.
//
// Package session fills them in. The schema isola, each engine's own views and errors, and the lab
// all show the same values.
package inspect

import (
	"time"

	"github.com/isola/isola/internal/catalog"
)

// A Source gives a picture of the present, and the latest conflicts, oldest first. It stops nobody
// to take one, so two calls may disagree.
type Source interface {
	Transactions() []Transaction
	AllLocks() []Lock
	LockWaits() []Wait
	Conflicts() []Conflict
}

// A Party is a transaction, past or present.
type Party struct {
	// Session is zero for a prepared transaction, and for one that is no longer known.
	Session  uint64
	Account  catalog.AccountID
	Database string
	Level    string
	Started  time.Time
	// Statements are its last few, oldest first.
	Statements []string
}

// State is what an open transaction is doing.
type State string

// The states.
const (
	Running  State = "running"
	Waiting  State = "waiting"
	Idle     State = "idle"
	Failed   State = "failed"
	Prepared State = "prepared"
)

// A Transaction is one that is open.
type Transaction struct {
	Party
	State State
	// Statement is the one that it is running, if any.
	Statement string
	// Locks counts those that it holds, leaving out the implicit.
	Locks, RowsChanged int
}

// Scope is the kind of thing that is locked.
type Scope string

// The scopes.
const (
	OfDatabase Scope = "database"
	OfTable    Scope = "table"
	OfRecord   Scope = "record"
	OfName     Scope = "name"
	OfSnapshot Scope = "snapshot"
)

// A Target is what is locked, or read and written.
type Target struct {
	Scope           Scope
	Database, Table string
	// Index is empty for a row of a table that is not stored in the order of a key.
	Index string
	// Key is a record's, such as "1", "id = 1" or "end", or else the name of a named lock.
	Key string
	// Gap, such as "(10) .. (20)", is set if the lock is about the gap before the record.
	Gap string
}

// String names the target, such as "item.PRIMARY (1)".
func (t Target) String() string {
	switch {
	case t.Scope == OfDatabase:
		return "database " + t.Database
	case t.Scope == OfSnapshot:
		return "a safe snapshot"
	case t.Scope == OfName:
		return "'" + t.Key + "'"
	case t.Table == "":
		return "a table"
	case t.Scope == OfTable:
		return "table " + t.Table
	case t.Key == "":
		return "a row of " + t.Table
	case t.Index == "":
		return t.Table + " (" + t.Key + ")"
	}
	return t.Table + "." + t.Index + " (" + t.Key + ")"
}

// A Claim is a transaction's lock on a target, its request for one, or its read or write of it.
type Claim struct {
	Party
	// Mode is the engine's name for a lock, or else Read or Write.
	Mode    string
	Granted bool
	// Statement is the one that made the claim, if that is still known.
	Statement string
}

// The modes of claims that are not locks.
const (
	Read  = "read"
	Write = "write"
)

// A Lock is held or waited for. Its party has no Statements.
type Lock struct {
	Target
	Claim
	// Implicit is set if an uncommitted change stands for it, with no entry in the lock table.
	Implicit bool
}

// State is "held", "implicit" or "waiting".
func (l Lock) State() string {
	switch {
	case !l.Granted:
		return "waiting"
	case l.Implicit:
		return "implicit"
	}
	return "held"
}

// An Edge is two transactions' claims on one target. Own waits for Other, or has missed its write.
type Edge struct {
	Target
	Own, Other Claim
}

// A Wait is a request and one of the locks that it waits for.
type Wait struct {
	Edge
	Since time.Time
}

// Kind is a way to conflict.
type Kind string

// The kinds.
const (
	Deadlock Kind = "deadlock"
	// StaleSnapshot is a write or a lock that came after another's change to what was read.
	StaleSnapshot Kind = "stale snapshot"
	// Dependencies is a pair of reads and writes that could close a cycle.
	Dependencies Kind = "read/write dependencies"
	Injected     Kind = "injected"
)

// A Conflict is a deadlock or a serialization failure.
type Conflict struct {
	ID   uint64
	At   time.Time
	Kind Kind
	// Code is the engine's own for the error, such as "1213" or "40P01".
	Code string
	// Victim is the transaction that got the error.
	Victim Party
	// Edges start at the victim for a deadlock, and otherwise are in the order of the dependencies.
	Edges []Edge
}

// An Error is a statement's error with the conflict behind it, as its session may see that.
type Error struct {
	Err      error
	Conflict Conflict
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

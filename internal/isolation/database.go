package isolation

import "github.com/isola/isola/internal/lock"

// Access is how much of the database a transaction has claimed.
type Access uint8

// The accesses. Each includes those before it.
const (
	NoAccess Access = iota
	// Glance is ReadAccess for a lone statement, which may be treated as taking no time.
	Glance
	ReadAccess
	WriteAccess
	SoleAccess
)

// A Connector is Rules under which transactions lock the whole database.
type Connector interface {
	// Connect returns what serves for each of a client's transactions in turn. wal reports whether
	// readers may now stay beside the writer; it changes only in a commit that follows Monopolize.
	Connect(c *Client, wal func() bool) Connection
}

// A Connection is a Txn that can be used again after Commit or Rollback.
type Connection interface {
	LateLocker
	// Claim raises the transaction's access, or leaves it as it was. Pin must follow.
	Claim(Access) error
	// ClaimTable comes after Claim for each table that a statement uses, and ClaimSchema for a
	// change of definitions. CheckSchema fails if definitions cannot now be read.
	ClaimTable(table lock.Resource, write bool) error
	ClaimSchema() error
	CheckSchema() error
	// LastRow returns the writer's greatest row of a clustered index, or one with no key.
	LastRow(*Index) (Row, error)
	// ClaimCommit comes before Commit. If it fails, the transaction may go on.
	ClaimCommit() error
	// Monopolize claims SoleAccess and keeps out every reader, whatever the journal.
	Monopolize() error
	// Unlock follows Commit or Rollback, once any new definitions are there for the next writer.
	Unlock()
	// Close tells that the client has left, with no transaction open.
	Close()
}

// Package isolation is the seam between the executor and an engine's concurrency rules.
//
// The executor says what it wants: scan this range to read, to lock or to write; insert, change or
// delete this entry; check this key. The rules choose the version, the locks, the wait and the
// error. Rows are opaque bytes here. A scan carries the row filter, so that the rules can test a
// row before locking it, test it again after a wait, or unlock it.
package isolation

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

// Level is an isolation level.
type Level uint8

// The levels, from the weakest.
const (
	ReadUncommitted Level = iota
	ReadCommitted
	RepeatableRead
	Serializable
)

// LevelNames spells each level as options and variables do.
var LevelNames = []string{"READ-UNCOMMITTED", "READ-COMMITTED", "REPEATABLE-READ", "SERIALIZABLE"}

func (l Level) String() string { return LevelNames[l] }

// SQL spells the level as statements do.
func (l Level) SQL() string { return strings.ReplaceAll(l.String(), "-", " ") }

// Rules are one engine's concurrency control over one database.
type Rules interface {
	// Begin starts a transaction. A lone one is a single statement in autocommit.
	Begin(c *Client, level Level, lone bool) Txn
	// Restore brings back, with its changes and locks, a transaction from what Prepare returned.
	Restore(c *Client, prepared []byte) (Txn, error)
	// ObjectLocks gives the meaning of the modes of a LockSet.
	ObjectLocks() *lock.Family
	// DescribeMode names the way in which a lock is held, in the engine's terms.
	DescribeMode(lock.Lock) string
}

// A Txn is a transaction under some rules. Any method that takes a lock may wait, and fail as a wait can.
type Txn interface {
	// Pin takes the transaction's snapshot now, if its level has one. It may wait for a safe one.
	Pin() error
	// StartStatement and EndStatement bracket each statement that uses a table. Given the
	// statement's error, EndStatement undoes the statement and reports whether the rules want
	// the whole transaction undone as well.
	StartStatement()
	EndStatement(err error) (abort bool)

	// CanUse reports whether an index is old enough for the transaction's snapshot.
	CanUse(ix *Index) bool
	// Traces reports whether a scan with an intent leaves locks or marks on what it reads.
	Traces(Intent) bool
	// NextView returns what a plain read would see between statements. It takes no snapshot.
	NextView() mvcc.View
	// Scan emits the rows of a span that match.
	Scan(s *Scan, span Span) error
	// CheckKey is Scan for a foreign key: it finds the current rows in a span, whatever the
	// snapshot, and keeps that answer true until the transaction ends.
	CheckKey(s *Scan, span Span) error

	// Insert adds an entry, or returns ErrDuplicate. Entries of one row go in index by index,
	// the clustered one first.
	Insert(ix *Index, e Entry, onDuplicate Intent) error
	// UseCounter comes before a statement's first row for a table with generated keys. A bulk
	// statement does not know how many rows it has.
	UseCounter(ix *Index, bulk bool) error
	// Update replaces a row in its clustered index, and Delete removes one of a row's entries. A
	// scan must have emitted the row for that purpose.
	Update(ix *Index, row Row) error
	Delete(ix *Index, key string) error

	// Savepoint marks the changes so far, and RollbackTo undoes later ones.
	Savepoint() Savepoint
	RollbackTo(Savepoint)
	// HasLocks reports whether the transaction has locked or changed any row.
	HasLocks() bool
	// Wrote reports whether it has changes to data that other sessions share.
	Wrote() bool

	// Prepare returns what Restore needs. Only Detach, Commit and Rollback may follow.
	Prepare() ([]byte, error)
	// Detach hands the transaction to another client.
	Detach(c *Client)
	// Data is for changes that need no concurrency control, such as the catalog's.
	Data() *mvcc.Txn
	Commit() error
	Rollback()
}

// A Savepoint is a moment in a transaction.
type Savepoint struct{ Changes, Rows, Locks, Observed int }

// An Index is what the rules know of one.
type Index struct {
	Data *mvcc.Index
	// Rows is the table's clustered index, whose values are the rows; it may be this one.
	Rows  *Index
	Table string
	// KeyOf returns the key that a row has in a secondary index.
	KeyOf func(Row) string
	// Lineage names the table through all its schema changes, and Peers are its indexes in this definition.
	Lineage uint64
	Peers   []*mvcc.Index
	// Owner is its table's definition, which the rules do not look at.
	Owner any
}

// Clustered reports whether the index holds its table's rows.
func (ix *Index) Clustered() bool { return ix.Rows == ix }

// Succeeds reports whether old was an index of the same table, and has since been dropped or rebuilt.
func (ix *Index) Succeeds(old *Index) bool {
	return old.Data != ix.Data && old.Lineage == ix.Lineage && !slices.Contains(ix.Peers, old.Data)
}

// A Row is an entry of a clustered index.
type Row = mvcc.Entry

// An Entry is a row's place in one index.
type Entry struct {
	mvcc.Entry
	// Unique is the start of the key that no other live entry may share, or empty.
	Unique string
}

// SecondaryEntry returns the entry of a secondary index: the key of the indexed columns and then
// the row's, with the length of the first as its value.
func SecondaryEntry(columns []byte, rowKey string) mvcc.Entry {
	size := len(columns)
	text := string(binary.AppendUvarint(append(columns, rowKey...), uint64(size)))
	return mvcc.Entry{Key: text[:size+len(rowKey)], Value: text[size+len(rowKey):]}
}

// RowKey returns the key of the row that an entry of the index belongs to.
func (ix *Index) RowKey(key, value string) string {
	if ix.Clustered() {
		return key
	}
	size, _ := binary.Uvarint([]byte(value))
	return key[size:]
}

// ErrDuplicate is Insert's error for an entry whose unique part is taken.
var ErrDuplicate = errors.New("duplicate key")

// Intent is why a scan reads.
type Intent uint8

// The intents. From Lock on, the rows are about to change or may be.
const (
	Read    Intent = iota // for a query
	Feed                  // as the source of INSERT … SELECT or of an UPDATE
	Consult               // in a subquery of any other statement that is not a query
	Share                 // FOR SHARE
	Lock                  // FOR UPDATE
	Update
	Delete
)

// A Span is a range of an index's keys.
type Span struct {
	mvcc.Range
	Exact  bool // every key in it starts with Low: the search is for equality
	Unique bool // and at most one live entry can
}

// Equal returns the span of the keys that start with prefix.
func Equal(prefix string, unique bool) Span {
	high := prefix + mvcc.End
	return Span{mvcc.Range{Low: high[:len(prefix)], High: high}, true, unique}
}

// A Scan is how a statement reads one index. It is reused from one execution to the next.
type Scan struct {
	Index   *Index
	Intent  Intent
	Reverse bool
	// Covering is set if the index holds every column that the statement uses.
	Covering bool
	// Lookup is set if a query names one row by constants for a whole unique key.
	Lookup bool
	// Narrower, in a scan of a whole table in any order, is a secondary index that would cover it.
	Narrower   *Index
	SkipLocked bool
	// Timeout, unless nil, replaces the session's limit on each wait.
	Timeout *time.Duration

	// Rebuild, unless nil, makes of a secondary entry's key a stored row with every column that the
	// statement uses, and NULL in the others. A read that neither locks nor tracks may offer that.
	Rebuild func(key string) string
	// MatchIndexed, unless nil, is the part of the filter that needs only the index's columns.
	MatchIndexed func(Row) (bool, error)
	// Match makes a row the current one and tests it; Emit passes the current row on.
	Match func(Row) (bool, error)
	Emit  func() error

	// Reading is set only while transactions are observed.
	Reading *Reading

	// Batch is scratch space for the rules.
	Batch  []mvcc.Entry
	cursor mvcc.Cursor
}

// ErrStop is what Emit returns to end a scan that has given enough. The scan returns it in turn.
var ErrStop = errors.New("scan stopped")

// Offer emits the row if it matches.
func (s *Scan) Offer(row Row) (matched bool, err error) {
	if matched, err = s.Match(row); err != nil || !matched {
		return false, err
	}
	return true, s.Emit()
}

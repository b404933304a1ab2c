// Package sqlerr names the conditions that a statement can fail with, apart from any engine's
// codes and wording.
//
// The core returns DuplicateKey.New("20", "PRIMARY"); a dialect turns that into a [Report] such
// as 1062 (23000) "Duplicate entry '20' for key 'PRIMARY'". Each condition's comment lists its
// arguments.
package sqlerr

import (
	"errors"
	"fmt"
)

// A Condition is one way to fail. It is an error itself, so errors.Is(err, Deadlock) works.
type Condition string

// Concurrency and transaction control.
const (
	Deadlock          Condition = "deadlock"
	NamedLockDeadlock Condition = "deadlock on a named lock"
	LockTimeout       Condition = "lock wait timeout"
	StaleSnapshot     Condition = "row changed after the snapshot" // table
	DefinitionChanged Condition = "table is newer than the snapshot"
	Interrupted       Condition = "statement interrupted"
	StatementTimeout  Condition = "statement timeout"
	SessionKilled     Condition = "session killed"
	InTransaction     Condition = "transaction in progress"
	ReadOnlyTxn       Condition = "read-only transaction"
	ReadOnlyServer    Condition = "read-only server"
	NoSavepoint       Condition = "unknown savepoint" // name
	SnapshotTooOld    Condition = "snapshot too old"
	QueryTooLarge     Condition = "statement needs too much memory" // limit
	TxnTooLarge       Condition = "transaction too large"
	CommitUnknown     Condition = "outcome of the commit is unknown" // cause
	TableNotLocked    Condition = "table not locked"                 // table
	TableReadLocked   Condition = "table locked for reading"         // table
	TablesLocked      Condition = "not allowed while tables are locked"
	XAUnknown         Condition = "unknown XID"
	XADuplicate       Condition = "XID in use"
	XAOutside         Condition = "work outside the global transaction"
	XAState           Condition = "wrong XA state" // state
	XADeadlock        Condition = "XA branch rolled back"
	XARolledBack      Condition = "XA branch had nothing to keep"
	XAInvalid         Condition = "invalid XA arguments"
)

// Constraints.
const (
	DuplicateKey      Condition = "duplicate key"               // value, index
	NullViolation     Condition = "null in a NOT NULL column"   // column
	NoDefault         Condition = "column has no default"       // column
	CheckViolation    Condition = "check constraint failed"     // constraint, database, table
	NoParentRow       Condition = "no parent row"               // constraint's definition
	RowIsReferenced   Condition = "row is referenced"           // constraint's definition
	CascadeTooDeep    Condition = "cascade too deep"            // limit
	CounterExhausted  Condition = "generated keys have run out" // column, row
	DataTruncated     Condition = "data truncated"              // column, row
	TableIsReferenced Condition = "table is referenced"
	TruncateParent    Condition = "cannot truncate a parent table" // constraint's definition
)

// Names and the shape of statements.
const (
	NotSupported       Condition = "not supported" // feature
	NoDatabase         Condition = "no database selected"
	UnknownDatabase    Condition = "unknown database"       // database
	UnknownTable       Condition = "unknown table"          // database, table
	UnknownQualifier   Condition = "unknown table in query" // table
	UnknownColumn      Condition = "unknown column"         // column, clause
	UnknownIndex       Condition = "unknown index"          // index, table
	AmbiguousColumn    Condition = "ambiguous column"       // column, clause
	DuplicateAlias     Condition = "duplicate table alias"  // alias
	ColumnTwice        Condition = "column named twice"     // column
	ValueCount         Condition = "wrong number of values" // row
	OperandColumns     Condition = "wrong operand width"    // columns wanted
	SetColumns         Condition = "set operands differ in width"
	IntoRows           Condition = "SELECT INTO found several rows"
	IntoNoRow          Condition = "SELECT INTO found no row"
	SubqueryRows       Condition = "subquery returned several rows"
	MisplacedAggregate Condition = "misplaced aggregate"
	BadGroupKey        Condition = "cannot group on an aggregate" // column
	NotGrouped         Condition = "column is not grouped"        // column
	NoTables           Condition = "no tables used"
	TooManyTables      Condition = "too many tables in a join"    // limit
	BadArguments       Condition = "wrong arguments"              // statement
	UnknownStatement   Condition = "unknown prepared statement"   // name, statement
	TooManySavepoints  Condition = "too many savepoints"          // limit
	TooManyCursors     Condition = "too many cursors"             // limit
	TooManyStatements  Condition = "too many prepared statements" // limit
	NotPreparable      Condition = "statement cannot be prepared"
)

// Schema changes.
const (
	DatabaseExists     Condition = "database exists"           // database
	DropNoDatabase     Condition = "no such database to drop"  // database
	TableExists        Condition = "table exists"              // table
	DropNoTable        Condition = "no such table to drop"     // tables
	DropNoObject       Condition = "no such object to drop"    // kind, name
	DuplicateColumn    Condition = "duplicate column"          // column
	DuplicateIndex     Condition = "duplicate index"           // index
	DuplicateName      Condition = "duplicate constraint name" // kind, name
	MultiplePrimary    Condition = "several primary keys"
	UnknownKeyColumn   Condition = "unknown key column" // column
	KeyTooLong         Condition = "key too long"       // limit
	TooManyKeys        Condition = "too many keys"      // keys or key parts, limit
	KeyNeedsLength     Condition = "key needs a length" // column
	BadKeyPrefix       Condition = "bad key prefix"
	BadAutoColumn      Condition = "bad auto-increment definition"
	BadColumnSpec      Condition = "bad column specifier" // column
	BadDefault         Condition = "bad default"          // column
	BadForeignKey      Condition = "bad foreign key"      // database, table
	BadName            Condition = "bad name"             // kind, name
	NameTooLong        Condition = "name too long"        // name
	NoColumns          Condition = "table has no columns"
	DropAllColumns     Condition = "cannot drop every column"
	TooManyColumns     Condition = "too many columns"
	IndexInForeignKey  Condition = "index needed by a foreign key"                // constraint
	ColumnInForeignKey Condition = "column needed by a foreign key"               // column, constraint
	ColumnIsReferenced Condition = "column needed by another table's foreign key" // column, constraint, table
	DropKeyColumn      Condition = "cannot drop a column of a foreign key"        // column, constraint
	DropParentColumn   Condition = "cannot drop a referenced column"              // column, constraint, database, table
	ForeignKeyNameUsed Condition = "foreign key name in use"                      // database, table
	CheckOnAutoColumn  Condition = "check on an auto-increment column"            // column
	RowTooWide         Condition = "row too wide"                                 // limit
	NeedsAlgorithm     Condition = "algorithm cannot make the change"             // asked, needed
	NeedsAlgorithmFor  Condition = "algorithm cannot make one change"             // asked, reason, needed
	NotInDefinition    Condition = "expression not allowed in a definition"       // expression, clause
)

// Accounts and sessions.
const (
	LoginDenied        Condition = "login denied"             // user, host, whether a password was given
	DatabaseDenied     Condition = "database access denied"   // user, host, database
	ColumnDenied       Condition = "column access denied"     // privilege, user, host, column, table
	TableDenied        Condition = "table access denied"      // privilege, user, host, database, table
	PrivilegeNeeded    Condition = "privilege needed"         // privileges
	AccountOperation   Condition = "account operation failed" // statement, accounts
	UnknownAccount     Condition = "unknown account"
	NoSuchGrant        Condition = "no such grant"            // user, host
	NoTableGrant       Condition = "no such grant on a table" // user, host, table
	BadTableGrant      Condition = "privilege that a table cannot have"
	BadGrantLevel      Condition = "privilege at the wrong level"
	UnknownSession     Condition = "unknown session"                     // id
	NotSessionOwner    Condition = "session of another user"             // id
	VariableReadOnly   Condition = "read-only variable"                  // variable
	VariableNotGlobal  Condition = "session variable set globally"       // variable
	VariableOnlyGlobal Condition = "global variable set for the session" // variable
	TooManySessions    Condition = "too many sessions"
)

func (c Condition) Error() string { return string(c) }

// New returns the condition with its arguments.
func (c Condition) New(args ...any) error { return &Error{c, args} }

// An Error is a condition with the names and values that describe it.
type Error struct {
	Condition Condition
	Args      []any
}

func (e *Error) Error() string { return fmt.Sprintf("%s %v", string(e.Condition), e.Args) }
func (e *Error) Unwrap() error { return e.Condition }

// Split returns the condition in err and its arguments; ok is false if there is none.
func Split(err error) (c Condition, args []any, ok bool) {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Condition, e.Args, true
	}
	c, ok = errors.AsType[Condition](err)
	return c, nil, ok
}

// A Report is an error in one engine's terms, as a client sees it.
type Report struct {
	Code    int
	State   string
	Message string
	// The rest are for protocols that have a place for them.
	Detail, Hint, Table, Column, Constraint string
	Position                                int
}

func (r *Report) Error() string { return fmt.Sprintf("error %d (%s): %s", r.Code, r.State, r.Message) }

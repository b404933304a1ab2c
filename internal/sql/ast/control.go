package ast

import (
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/value"
)

// A Begin starts a transaction. Its pointers are nil unless the statement says.
type Begin struct {
	isStatement
	Level                *isolation.Level
	ReadOnly, Deferrable *bool
	Snapshot             bool
	// Lock is what it takes at once, where the whole database is locked.
	Lock isolation.Access
}

// An End is COMMIT or ROLLBACK. Chain and Release are nil unless the statement says.
type End struct {
	isStatement
	Commit         bool
	Chain, Release *bool
}

// SavepointOp is what to do with a savepoint.
type SavepointOp uint8

// The operations.
const (
	SetSavepoint SavepointOp = iota
	RollbackToSavepoint
	ReleaseSavepoint
)

// A Savepoint sets, returns to or forgets a savepoint.
type Savepoint struct {
	isStatement
	Op   SavepointOp
	Name string
}

// An XID names a branch of a global transaction.
type XID struct {
	Global, Branch string
	Format         int64
}

// XAOp is a step of a global transaction.
type XAOp uint8

// The steps.
const (
	XAStart XAOp = iota
	XAEnd
	XAPrepare
	XACommit
	XACommitOnePhase
	XARollback
)

// An XA is one XA statement.
type XA struct {
	isStatement
	Op  XAOp
	XID XID
}

// A Set assigns variables. SET TRANSACTION and SET NAMES are written with it.
type Set struct {
	isStatement
	Assignments []Setting
}

// A WithSettings runs a statement with other values of the session's variables.
type WithSettings struct {
	Set
	Statement Statement
}

// A Setting is one assignment of SET; a nil Value is DEFAULT.
type Setting struct {
	Scope Scope
	Name  string
	Value Expr
}

// A Pragma does whichever of these it has, in this order.
type Pragma struct {
	isStatement
	// Variable is set To a value for the session.
	Variable string
	To       value.Value
	// WAL changes the database's journal.
	WAL  *bool
	Edit *EditDatabase
	// Report gives its result, which Reads the database or only the session.
	Report *Report
	Reads  bool
}

// A Reset puts all the session's variables back to their defaults. Everything also gives up its
// locks, prepared statements and temporary tables.
type Reset struct {
	isStatement
	Everything bool
}

// A SetConstraints defers the named constraints, or all if there are no names, or makes them immediate.
type SetConstraints struct {
	isStatement
	Names    []string
	Deferred bool
}

// A HoldTables locks tables until the transaction ends.
type HoldTables struct {
	isStatement
	Names  []catalog.Name
	Mode   lock.Mode
	NoWait bool
}

// A LockTables replaces the session's table locks; with no tables it is UNLOCK TABLES.
type LockTables struct {
	isStatement
	Tables []TableLock
	Wait   *time.Duration
}

// A TableLock is one entry of LOCK TABLES.
type TableLock struct {
	Name  catalog.Name
	Alias string
	Write bool
}

// A Use selects the session's database.
type Use struct {
	isStatement
	Database string
}

// A Kill ends the session with an ID, or those of a user, or only their statements.
type Kill struct {
	isStatement
	ID        Expr
	User      *catalog.AccountID // an empty Host is any
	QueryOnly bool
}

// A Prepare names a statement given as text.
type Prepare struct {
	isStatement
	Name  string
	Text  Expr
	Types []value.Type // of its first parameters
}

// An Execute runs a named statement.
type Execute struct {
	isStatement
	Name string
	Args []Expr
}

// A Deallocate forgets a named statement, or all if the name is empty.
type Deallocate struct {
	isStatement
	Name string
}

// A Nothing has no effect in Isola, such as FLUSH PRIVILEGES, beyond a commit if the engine's has one.
type Nothing struct {
	isStatement
	Commits bool
	Needs   catalog.Privileges
	// Tables must exist. Alone is set if it cannot be part of a longer transaction.
	Tables []catalog.Name
	Alone  bool
	// Exclusive is set if it waits for every user of a table, and SkipLocked if for none.
	Exclusive, SkipLocked bool
}

// A Login is an account, with a new password's verifier unless Verifier is nil. An empty user is
// the session's own account.
type Login struct {
	catalog.AccountID
	Verifier *[]byte
}

// AccountOp is what to do with accounts, spelled as in SQL.
type AccountOp string

// The operations.
const (
	CreateUser AccountOp = "CREATE USER"
	AlterUser  AccountOp = "ALTER USER"
	DropUser   AccountOp = "DROP USER"
	// SetPassword is the one that users may apply to their own accounts.
	SetPassword AccountOp = "SET PASSWORD"
)

// An Accounts creates, alters or drops accounts.
type Accounts struct {
	isStatement
	Op       AccountOp
	Logins   []Login
	Optional bool // IF EXISTS or IF NOT EXISTS
	Replace  bool
}

// A Grant gives or revokes privileges.
type Grant struct {
	isStatement
	Revoke     bool
	Privileges catalog.Privileges
	All        bool // besides Privileges, all that its level has but GRANT OPTION
	// On is a table, a database or, if Global, the server. Everywhere revokes at every level.
	On                 catalog.Name
	Global, Everywhere bool
	Logins             []Login
}

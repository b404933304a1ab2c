// Package dialect is the seam between a session and an engine's SQL: its grammar, coercions,
// functions, variables, system views and error codes. Each subpackage is one dialect, and no other
// package imports a parser.
package dialect

import (
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// OwnSchema is the schema of Isola's own views. A dialect in which a schema is not a database leads
// its names to OwnViews, which no statement can spell.
const (
	OwnSchema = "isola"
	OwnViews  = "\x00" + OwnSchema
)

// A Dialect is one engine's SQL.
type Dialect interface {
	// Attach returns the dialect's side of a session.
	Attach(Host) Front
	// Variables lists the system variables.
	Variables() []*Variable
	// Variable returns the system variable of a name, or an error.
	Variable(name string) (*Variable, error)
	// Describe words an error or a warning as the engine would.
	Describe(error) *sqlerr.Report
	// Verifier hashes a password for an account.
	Verifier(password string) []byte
	// Collation is the default for text.
	Collation() value.Collation
}

// An Opener is a Dialect whose sessions are configured by statements.
type Opener interface {
	// Opening returns the statements that put a login's settings into effect.
	Opening(settings [][2]string) ([]string, error)
}

// A Speller is a Front that folds names, as one with Traits.DatabaseLocks does.
type Speller interface {
	// Respell gives the names in the latest statement's error their case back.
	Respell(error)
}

// DeferForeignKeys names the variable behind expr.Settings.DeferForeignKeys, which ends with the transaction.
const DeferForeignKeys = "defer_foreign_keys"

// A Front is a dialect at work in one session.
type Front interface {
	expr.Language
	Parser

	// IsSystemDatabase reports whether a database holds system views, and View returns one.
	IsSystemDatabase(name string) bool
	View(catalog.Name) (*expr.View, error)
	// ViewTypes returns the types of the columns of the schema isola.
	ViewTypes() (text, integer value.Type)
	Report(*ast.Report) (*expr.View, error)
	Explain([]plan.Access) *expr.View
}

// A Parser reads statements in two steps, so that the second can be skipped for one seen before.
type Parser interface {
	// Scan reads the first statement of a text. If it is to run directly, it may have no
	// placeholders, and its literals are taken out as parameters. Unless several are allowed, it
	// must be the only one. The result is valid until the next call.
	Scan(text string, direct, several bool) (*Scanned, error)
	// Parse builds the tree of the latest statement scanned. It may change that result, if the
	// literals turn out to belong in the tree.
	Parse() (ast.Statement, error)
}

// Scanned is a statement cut from a text.
type Scanned struct {
	// Key is equal for statements with the same tree; it is empty if this one is not worth keeping.
	Key []byte
	// Lifted holds the literals taken out, and Placeholders counts those that the text had.
	Lifted       []value.Value
	Placeholders int
	// Names, unless nil, holds each placeholder's name without its sigil, or "" if it has none.
	Names []string
	// Shown is the statement's text as others may see it: without any password.
	Shown string
	// Tag is what the protocol calls the statement, such as "CREATE TABLE". Parse sets it.
	Tag string
	// Rest is the text after it, or empty if that holds no statement.
	Rest string
}

// A Host is the session, as its dialect sees it.
type Host interface {
	Services

	State() *expr.State
	Info() *Info
	Catalog() *catalog.Catalog
	// Account is the session's account as it stands now, or nil if it has been dropped.
	Account() *catalog.Account
	// Resolve completes a name as a statement's is, whether or not anything has it.
	Resolve(catalog.Name) (catalog.Name, error)
	// Schemas lists those of the search path that exist.
	Schemas() []string
	// Table returns a definition that the session may know of, temporary or not.
	Table(catalog.Name) (*catalog.Table, error)
	// Values returns the session's or the server's system variables, which the caller must not change.
	Values(global bool) *Values
	InTransaction() bool

	// Sessions lists those that the account may see; Prepared lists the prepared transactions.
	Sessions() []Activity
	Prepared() []ast.XID
	// Inspect shows the transactions, locks and conflicts that the account may see.
	Inspect() inspect.Source
	// Sleep waits, unless the statement is interrupted.
	Sleep(time.Duration) error

	// LockName takes an advisory lock, which the session may hold several times over.
	LockName(name string, timeout time.Duration) error
	// UnlockName gives up one hold and reports whether there was any; UnlockNames gives up all.
	UnlockName(name string) bool
	UnlockNames() int
	// NameHolder returns the ID of the session that holds an advisory lock.
	NameHolder(name string) (id uint64, held bool)
}

// Info is what a session knows of itself and of its earlier statements.
type Info struct {
	ID       uint64
	Account  catalog.AccountID
	Host     string
	Database string
	Started  time.Time // of the server

	UserVariables map[string]UserVariable
	LastInsertID  uint64
	// InsertIDSet is set when the running statement has called LAST_INSERT_ID(n).
	InsertIDSet bool
	RowCount    int64
	FoundRows   uint64
	// Changes counts the rows of the latest statement that wrote, and TotalChanges those of all.
	Changes, TotalChanges uint64
}

// A UserVariable is the value of an @name, with its type.
type UserVariable struct {
	Value value.Value
	Type  value.Type
}

// An Activity is what a session is doing at one moment.
type Activity struct {
	ID                   uint64
	User, Host, Database string
	// Statement is empty while the session is idle.
	Statement string
	Since     time.Time
	// WaitingFor is the space of the lock that it is waiting for, if Waiting.
	Waiting    bool
	WaitingFor uint64
	// These describe the transaction that its latest statement left open.
	InTransaction, Failed bool
	TransactionStart      time.Time
}

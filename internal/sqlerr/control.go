package sqlerr

// Transaction blocks.
const (
	TransactionFailed     Condition = "transaction has failed"
	AlreadyInTransaction  Condition = "a transaction is already open"
	NoTransaction         Condition = "no transaction is open"
	OnlyInTransaction     Condition = "statement needs a transaction"        // statement
	NotInTransaction      Condition = "statement cannot share a transaction" // statement
	IdleInTransaction     Condition = "idle for too long in a transaction"
	ReadOnlyCommand       Condition = "command in a read-only transaction" // command
	LevelAfterQuery       Condition = "level set after a query"
	LevelInSavepoint      Condition = "level set under a savepoint"
	WritableAfterQuery    Condition = "READ WRITE set after a query"
	WritableInSavepoint   Condition = "READ WRITE set under a savepoint"
	DeferrableAfterQuery  Condition = "DEFERRABLE set after a query"
	DeferrableInSavepoint Condition = "DEFERRABLE set under a savepoint"
	CannotReset           Condition = "variable cannot be reset"       // variable
	TableBusy             Condition = "table cannot be locked at once" // table
	NoConstraintToSet     Condition = "no such constraint to defer"    // constraint
	NotDeferrable         Condition = "constraint is not deferrable"   // constraint
)

// Statements with typed parameters.
const (
	CursorExists    Condition = "cursor exists"              // name
	UnknownCursor   Condition = "unknown cursor"             // name
	StatementExists Condition = "prepared statement exists"  // name
	ParameterCount  Condition = "wrong number of parameters" // name, wanted, given
	ResultChanged   Condition = "prepared statement's result has changed type"
)

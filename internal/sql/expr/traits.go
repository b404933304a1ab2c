package expr

// Traits are the points on which dialects' statements mean different things. Each is false in MariaDB.
type Traits struct {
	// LateLocks has a statement choose rows from its snapshot and then lock them. Its Txn is an
	// isolation.LateLocker, and its rows are clustered by a hidden number.
	LateLocks bool
	// Standard follows the SQL standard where MariaDB does not: the assignments of an UPDATE all
	// see the old row, an UPDATE counts the rows that it finds, foreign keys are checked when the
	// statement ends, and neither WHERE nor HAVING sees the select list's names.
	Standard bool
	// TransactionalSchema makes a schema change part of the transaction.
	TransactionalSchema bool
	// ErrorsAbort makes any error fail the transaction until it is rolled back. The statements of
	// one message share a transaction, and settings follow transactions.
	ErrorsAbort bool
	// Roles keeps an owner and privileges with each object, as catalog.Role reads them.
	Roles bool
	// Permissive relaxes Standard as SQLite does: names have no case, every clause sees the select
	// list's, a column need not be grouped, and a subquery's first row stands for it.
	Permissive bool
	// RowIDs clusters rows by a column, as a table's first key says, and resolves broken constraints
	// row by row. A foreign key is checked against its parent's definition only when it is used.
	RowIDs bool
	// DatabaseLocks has transactions lock the whole database. The rules are an isolation.Connector.
	DatabaseLocks bool
}

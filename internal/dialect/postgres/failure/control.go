package failure

import "github.com/isola/isola/internal/sqlerr"

var control = forms{
	sqlerr.TransactionFailed:     {state: "25P02", message: "current transaction is aborted, commands ignored until end of transaction block"},
	sqlerr.AlreadyInTransaction:  {state: "25001", message: "there is already a transaction in progress"},
	sqlerr.NoTransaction:         {state: "25P01", message: "there is no transaction in progress"},
	sqlerr.OnlyInTransaction:     {state: "25P01", message: "%[1]v can only be used in transaction blocks"},
	sqlerr.NotInTransaction:      {state: "25001", message: "%[1]v cannot run inside a transaction block"},
	sqlerr.ReadOnlyCommand:       {state: "25006", message: "cannot execute %[1]v in a read-only transaction"},
	sqlerr.ReadOnlyTxn:           {state: "25006", message: "transaction is read-only"},
	sqlerr.LevelAfterQuery:       {state: "25001", message: "SET TRANSACTION ISOLATION LEVEL must be called before any query"},
	sqlerr.LevelInSavepoint:      {state: "25001", message: "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction"},
	sqlerr.WritableAfterQuery:    {state: "25001", message: "transaction read-write mode must be set before any query"},
	sqlerr.WritableInSavepoint:   {state: "25001", message: "cannot set transaction read-write mode inside a read-only transaction"},
	sqlerr.DeferrableAfterQuery:  {state: "25001", message: "SET TRANSACTION [NOT] DEFERRABLE must be called before any query"},
	sqlerr.DeferrableInSavepoint: {state: "25001", message: "SET TRANSACTION [NOT] DEFERRABLE cannot be called within a subtransaction"},
	sqlerr.NoSavepoint:           {state: "3B001", message: `savepoint "%[1]v" does not exist`},
	sqlerr.TableBusy:             {state: "55P03", message: `could not obtain lock on relation "%[1]v"`},
	sqlerr.NoConstraintToSet:     {state: "42704", message: `constraint "%[1]v" does not exist`},
	sqlerr.NotDeferrable:         {state: "42809", message: `constraint "%[1]v" is not deferrable`},

	sqlerr.Interrupted:       {state: "57014", message: "canceling statement due to user request"},
	sqlerr.StatementTimeout:  {state: "57014", message: "canceling statement due to statement timeout"},
	sqlerr.SessionKilled:     {state: "57P01", message: "terminating connection due to administrator command"},
	sqlerr.IdleInTransaction: {state: "25P03", message: "terminating connection due to idle-in-transaction timeout"},

	sqlerr.CannotReset:        {state: "0A000", message: `parameter "%[1]v" cannot be reset`},
	sqlerr.VariableReadOnly:   {state: "55P02", message: `parameter "%[1]v" cannot be changed`},
	sqlerr.VariableOnlyGlobal: {state: "55P02", message: `parameter "%[1]v" cannot be changed now`},

	sqlerr.UnknownStatement:  {state: "26000", message: `prepared statement "%[1]v" does not exist`},
	sqlerr.CursorExists:      {state: "42P03", message: `cursor "%[1]v" already exists`},
	sqlerr.UnknownCursor:     {state: "34000", message: `cursor "%[1]v" does not exist`},
	sqlerr.StatementExists:   {state: "42P05", message: `prepared statement "%[1]v" already exists`},
	sqlerr.TooManySavepoints: {state: "54000", message: "a transaction can have at most %[1]v savepoints"},
	sqlerr.TooManyCursors:    {state: "54000", message: "a session can have at most %[1]v open cursors"},
	sqlerr.TooManyStatements: {state: "54000", message: "a session can have at most %[1]v prepared statements"},
	sqlerr.ResultChanged:     {state: "0A000", message: "cached plan must not change result type"},
	sqlerr.ParameterCount: {
		state: "42601", message: `wrong number of parameters for prepared statement "%[1]v"`,
		detail: "Expected %[2]v parameters but got %[3]v.",
	},

	sqlerr.LoginDenied:     {state: "28P01", message: `password authentication failed for user "%[1]v"`},
	sqlerr.UnknownDatabase: {state: "3D000", message: `database "%[1]v" does not exist`},
	sqlerr.TooManySessions: {state: "53300", message: "sorry, too many clients already"},
	sqlerr.DatabaseDenied:  {state: "42501", message: "permission denied for database %[3]v"},
	sqlerr.TableDenied:     {state: "42501", message: "permission denied for table %[5]v"},
	sqlerr.ColumnDenied:    {state: "42501", message: "permission denied for table %[5]v"},
	sqlerr.PrivilegeNeeded: {state: "42501", message: "permission denied"},
	sqlerr.NotSessionOwner: {state: "42501", message: "permission denied to signal process %[1]v"},
}

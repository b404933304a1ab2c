package failure

import (
	"cmp"
	"strings"

	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/sqlerr"
)

var concurrency = forms{
	sqlerr.Deadlock:         {state: "40P01", message: "deadlock detected"},
	sqlerr.LockTimeout:      {state: "55P03", message: "canceling statement due to lock timeout"},
	sqlerr.RowLocked:        {state: "55P03", message: `could not obtain lock on row in relation "%[1]v"`},
	sqlerr.StaleSnapshot:    {state: "40001", message: "could not serialize access due to concurrent update"},
	sqlerr.DeletedMeanwhile: {state: "40001", message: "could not serialize access due to concurrent delete"},
	sqlerr.NotSerializable: {
		state: "40001", message: "could not serialize access due to read/write dependencies among transactions",
		detail: "Reason code: Canceled on %[1]v.", hint: "The transaction might succeed if retried.",
	},
	sqlerr.SnapshotTooOld: {
		state: "72000", message: "snapshot too old", hint: "Start the transaction again, or raise the server's version memory.",
	},
	sqlerr.QueryTooLarge: {
		state: "53200", message: "out of memory", detail: "The statement needs more than the query memory of %[1]v.",
	},
	sqlerr.TxnTooLarge:   {state: "54000", message: "transaction is too large"},
	sqlerr.CommitUnknown: {state: "40003", message: "the outcome of the commit is unknown: %[1]v"},
}

// describeConflict adds both sides of a conflict to what PostgreSQL says of it.
func describeConflict(e *inspect.Error) *sqlerr.Report {
	r := Describe(e.Err)
	// A key may hold any byte, and a message is text that ends at a zero.
	sides := strings.ReplaceAll(strings.ToValidUTF8(inspect.Numbered("process").Conflict(e.Conflict), "\uFFFD"), "\x00", "\uFFFD")
	r.Detail = strings.TrimSpace(r.Detail + "\n" + sides)
	r.Hint = cmp.Or(r.Hint, "See isola.conflicts for the statements of each transaction.")
	return r
}

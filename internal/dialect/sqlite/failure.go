package sqlite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/isola/isola/internal/sqlerr"
)

// A wording is an extended result code, the nearest SQLSTATE, and a message over a condition's arguments.
type wording struct {
	code          int
	state, format string
}

var foreignKeyFailed = wording{787, "23503", "FOREIGN KEY constraint failed"}

var wordings = map[sqlerr.Condition]wording{
	sqlerr.LockTimeout:       {5, "55P03", "database is locked"},
	sqlerr.StaleSnapshot:     {517, "40001", "database is locked"},
	sqlerr.TableLocked:       {262, "55P03", "database table is locked"},
	sqlerr.ReadOnlyTxn:       {8, "25006", "attempt to write a readonly database"},
	sqlerr.Interrupted:       {9, "57014", "interrupted"},
	sqlerr.SessionKilled:     {9, "57014", "interrupted"},
	sqlerr.CommitUnknown:     {1034, "08007", "disk I/O error; the outcome of the commit is unknown: %[1]v"},
	sqlerr.SnapshotTooOld:    {4, "72000", "the snapshot is too old; start the transaction again, or raise version_memory"},
	sqlerr.TooManySavepoints: {1, "54000", "a transaction can have at most %[1]v savepoints"},
	sqlerr.QueryTooLarge:     {7, "53200", "out of memory: the statement needs more than the query_memory of %[1]v"},
	sqlerr.TxnTooLarge:       {13, "54000", "the transaction is too large"},
	sqlerr.CounterExhausted:  {13, "54000", "database or disk is full"},
	sqlerr.KeyTooLong:        {18, "54000", "key is longer than %[1]v bytes"},
	sqlerr.DataTruncated:     {20, "22000", "datatype mismatch"},

	sqlerr.NullViolation:      {1299, "23502", "NOT NULL constraint failed: %[2]v.%[1]v"},
	sqlerr.CheckViolation:     {275, "23514", "CHECK constraint failed: %[1]v"},
	sqlerr.KeyNotPresent:      foreignKeyFailed,
	sqlerr.KeyStillReferenced: foreignKeyFailed,
	sqlerr.KeyRestricted:      {1811, "23503", foreignKeyFailed.format},
}

// mistakes all have SQLite's general code.
var mistakes = map[sqlerr.Condition]string{
	sqlerr.NotSupported:         "Isola does not support %[1]v",
	sqlerr.AlreadyInTransaction: "cannot start a transaction within a transaction",
	sqlerr.NothingToEnd:         "cannot %[1]v - no transaction is active",
	sqlerr.NoSavepoint:          "no such savepoint: %[1]v",
	sqlerr.NotInTransaction:     "cannot %[1]v from within a transaction",
	sqlerr.JournalInTransaction: "cannot change %[1]v wal mode from within a transaction",

	sqlerr.UnknownTable:           "no such table: %[2]v",
	sqlerr.UnknownQualifier:       "no such table: %[1]v",
	sqlerr.HiddenTable:            "no such table: %[1]v",
	sqlerr.UnknownColumn:          "no such column: %[1]v",
	sqlerr.UnknownQualifiedColumn: "no such column: %[1]v.%[2]v",
	sqlerr.UnknownTargetColumn:    "table %[2]v has no column named %[1]v",
	sqlerr.UnknownIndex:           "no such index: %[1]v",
	sqlerr.AmbiguousColumn:        "ambiguous column name: %[1]v",
	sqlerr.DuplicateAlias:         "ambiguous table name: %[1]v",
	sqlerr.UnknownPosition:        "%[1]v term %[2]v is out of range",
	sqlerr.UnevenInsert:           "INSERT has more %[1]v than %[2]v",
	sqlerr.ValueCount:             "all VALUES must have the same number of terms",
	sqlerr.UnevenValues:           "all VALUES must have the same number of terms",
	sqlerr.UnevenSets:             "SELECTs to the left and right of %[1]v do not have the same number of result columns",
	sqlerr.UnevenRows:             "row value misused",
	sqlerr.OperandColumns:         "row value misused",
	sqlerr.SubqueryWidth:          "sub-select returns too %[1]v columns",
	sqlerr.MisplacedAggregate:     "misuse of aggregate",
	sqlerr.AggregateInClause:      "misuse of aggregate in %[1]v",
	sqlerr.BadGroupKey:            "aggregate functions are not allowed in the GROUP BY clause",
	sqlerr.NoTables:               "no tables specified",
	sqlerr.NoArbiter:              "ON CONFLICT clause does not match any PRIMARY KEY or UNIQUE constraint",
	sqlerr.DatabaseDenied:         "a system table may not be modified",
	sqlerr.ReferenceMismatch:      "foreign key mismatch - %[1]q referencing %[2]q",

	sqlerr.NotImmutable:      "non-deterministic functions prohibited in %[1]v",
	sqlerr.GeneratedFrom:     "generated column %[2]v cannot read the later generated column %[1]v",
	sqlerr.InsertGenerated:   "cannot INSERT into generated column %[1]q",
	sqlerr.UpdateGenerated:   "cannot UPDATE generated column %[1]q",
	sqlerr.DropNoView:        "no such view: %[1]v",
	sqlerr.ViewInvalid:       "view %[2]v no longer fits what it reads",
	sqlerr.ViewRecursion:     "view %[2]v is circularly defined",
	sqlerr.ViewColumnCount:   "the view's column names do not fit its query",
	sqlerr.ViewNotUpdatable:  "cannot modify %[1]v because it is a view",
	sqlerr.ViewNotInsertable: "cannot modify %[1]v because it is a view",
	sqlerr.TableExists:       "there is already a table or an index named %[1]v",
	sqlerr.IndexExists:       "index %[1]v already exists",
	sqlerr.WrongKind:         "%[1]v is not %[2]v",
	sqlerr.DropNoTable:       "no such table: %[1]v",
	sqlerr.DropNoIndex:       "no such index: %[1]v",
	sqlerr.NoColumnNamed:     "no such column: %[1]v",
	sqlerr.NoSuchColumn:      "no such column: %[1]v",
	sqlerr.NoSuchConstraint:  "no such constraint: %[1]v",
	sqlerr.DuplicateColumn:   "duplicate column name: %[1]v",
	sqlerr.ColumnExists:      "duplicate column name: %[1]v",
	sqlerr.ColumnIsNeeded:    "cannot drop column %[1]q: %[2]v needs it",
	sqlerr.IndexOfConstraint: "index associated with UNIQUE or PRIMARY KEY constraint cannot be dropped",
	sqlerr.NoReferenceColumn: "unknown column %[1]q in foreign key definition",
	sqlerr.HoldsNulls:        "column %[1]v would hold NULL, and is NOT NULL",
	sqlerr.HoldsViolation:    "CHECK constraint failed: %[1]v",
}

// Describe implements dialect.Dialect.
func (Dialect) Describe(err error) *sqlerr.Report {
	if report, ok := errors.AsType[*sqlerr.Report](err); ok {
		return report
	}
	condition, args, known := sqlerr.Split(err)
	w, worded := wordings[condition]
	switch {
	case !known:
		return &sqlerr.Report{Code: 1, State: "HY000", Message: err.Error()}
	case condition == sqlerr.UniqueFailed:
		return uniqueFailed(args[0].(string), args[1].([]string), args[2].(bool), args[3].(bool))
	case !worded:
		if w = (wording{1, "42000", mistakes[condition]}); w.format == "" {
			w.format = strings.TrimSuffix(string(condition)+": "+strings.TrimSpace(fmt.Sprintln(args...)), ": ")
			args = nil
		}
	}
	if len(args) > 0 && strings.Contains(w.format, "%[") {
		w.format = fmt.Sprintf(w.format, args...)
	}
	return &sqlerr.Report{Code: w.code, State: w.state, Message: w.format}
}

func uniqueFailed(table string, columns []string, primary, hidden bool) *sqlerr.Report {
	r := &sqlerr.Report{Code: 2067, State: "23505", Message: "UNIQUE constraint failed: " + table + "." + strings.Join(columns, ", "+table+".")}
	if primary {
		r.Code = 1555
	} else if hidden {
		r.Code = 2579
	}
	return r
}

package isola

import (
	"reflect"
	"slices"
	"strings"
)

// IsRetryable reports whether err, or an error that it wraps, says that the transaction lost a
// conflict and may succeed if run again from its start: a deadlock, a serialization failure, a
// stale snapshot, or SQLite's "database is locked". A lock wait's timeout in MariaDB or PostgreSQL
// is not such an error, nor is a commit whose outcome is unknown.
//
// Besides Isola's own, it knows the errors of go-sql-driver/mysql, pgx, lib/pq, mattn/go-sqlite3
// and modernc.org/sqlite.
func IsRetryable(err error) bool {
	if err == nil {
		return false
	}
	if isConflict(err) {
		return true
	}
	switch wrapper := err.(type) { //nolint:errorlint // this is the walk over the tree
	case interface{ Unwrap() error }:
		return IsRetryable(wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(wrapper.Unwrap(), IsRetryable)
	}
	return false
}

// isConflict knows other drivers' errors by their shape, so that none of them is linked.
func isConflict(err error) bool {
	v := reflect.Indirect(reflect.ValueOf(err))
	if v.Kind() != reflect.Struct {
		return false
	}
	isSQLite := strings.Contains(v.Type().PkgPath(), "sqlite")
	switch e := err.(type) { //nolint:errorlint // the caller unwraps
	case *Error: // MariaDB's and SQLite's codes for a conflict mean nothing to the other
		return isPostgresConflict(e.SQLState()) || isMariaDBConflict(e.Code()) || e.Code() < leastMariaDBCode && isSQLiteConflict(e.Code())
	case interface{ SQLState() string }:
		return isPostgresConflict(e.SQLState())
	case interface{ Code() int }:
		return isSQLite && isSQLiteConflict(e.Code())
	}
	if isSQLite {
		return isSQLiteConflict(max(numberIn(v, "Code"), numberIn(v, "ExtendedCode")))
	}
	return v.Type().Name() == "MySQLError" && isMariaDBConflict(numberIn(v, "Number"))
}

// numberIn returns a struct's integer field, or zero.
func numberIn(v reflect.Value, name string) int {
	switch field := v.FieldByName(name); {
	case field.CanInt():
		return int(field.Int())
	case field.CanUint():
		return int(field.Uint())
	}
	return 0
}

func isPostgresConflict(state string) bool {
	const serializationFailure, deadlock = "40001", "40P01"
	return state == serializationFailure || state == deadlock
}

const leastMariaDBCode = 1000

func isMariaDBConflict(code int) bool {
	const recordChanged, deadlock, definitionChanged = 1020, 1213, 1412
	return code == recordChanged || code == deadlock || code == definitionChanged
}

// isSQLiteConflict takes an extended code, whose low byte is the primary one.
func isSQLiteConflict(code int) bool {
	const busy, lockedSharedCache = 5, 262
	return code&0xFF == busy || code == lockedSharedCache
}

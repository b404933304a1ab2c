package session

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/value"
)

// A control is a way to gather statements into transactions: lenient, a block or a file.
type control interface {
	// dispatch runs a statement.
	dispatch(st *Statement, params []value.Value, sink Sink) (Result, error)
	// settle ends every call on the session, given its error, and returns the one to report.
	settle(err error) error
	// tableMode returns how to lock a table, if at all, or why the session may not use it so.
	tableMode(u use) (lock.Mode, error)
	inTransaction() bool
	// abandon rolls back whatever is open.
	abandon()
}

// lenient is the control under which an error undoes only its statement, unless the rules want more.
type lenient struct{ *Session }

func (s lenient) settle(err error) error { return err }
func (s lenient) inTransaction() bool    { return s.explicit || s.txn != nil && !s.values.Autocommit }
func (s lenient) abandon()               { s.rollback() }

func (s lenient) tableMode(u use) (lock.Mode, error) {
	switch {
	case u.Parent:
		return isolation.Refer, nil
	case u.Write:
		return isolation.UseToWrite, s.checkWritable()
	}
	return isolation.UseToRead, nil
}

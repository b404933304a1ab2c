package embedded

import (
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

// An Error is a statement's failure, in its engine's terms.
type Error struct {
	Message string
	// The rest are set where PostgreSQL sets them.
	Detail, Hint, Table, Column, Constraint string

	report *sqlerr.Report
	manner *manner
}

// Describe returns a session's error in its engine's terms.
func Describe(e *session.Engine, err error) error {
	r := e.Dialect.Describe(err)
	return &Error{r.Message, r.Detail, r.Hint, r.Table, r.Column, r.Constraint, r, manners[e.Name]}
}

// Error words it as the engine's usual driver does.
func (e *Error) Error() string { return e.manner.word(e.report) }

// Code returns MariaDB's error number or SQLite's extended result code. PostgreSQL has none.
func (e *Error) Code() int { return e.report.Code }

// SQLState returns the five characters of the SQLSTATE.
func (e *Error) SQLState() string { return e.report.State }

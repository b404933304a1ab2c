// Package failure holds PostgreSQL's SQLSTATEs and messages for the core's conditions.
package failure

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/sqlerr"
)

// New returns an error that only this dialect raises.
func New(state, format string, args ...any) *sqlerr.Report {
	return &sqlerr.Report{State: state, Message: fmt.Sprintf(format, args...)}
}

// A form words a condition. Its texts pick the condition's arguments by number, as in %[2]v.
type form struct{ state, message, detail, hint, table, column, constraint string }

type forms map[sqlerr.Condition]form

var (
	// systemColumns are in every table of PostgreSQL's, so a statement that names one is not mistaken.
	systemColumns = []any{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}
	// missingColumn tells which argument is the name.
	missingColumn = map[sqlerr.Condition]int{sqlerr.UnknownColumn: 0, sqlerr.UnknownQualifiedColumn: 1}
)

// Describe words any error as PostgreSQL would.
func Describe(err error) *sqlerr.Report {
	if report, ok := errors.AsType[*sqlerr.Report](err); ok {
		return report
	}
	if explained, ok := errors.AsType[*inspect.Error](err); ok {
		return describeConflict(explained)
	}
	condition, args, _ := sqlerr.Split(err)
	if i, ok := missingColumn[condition]; ok && slices.Contains(systemColumns, args[i]) {
		return Describe(sqlerr.NotSupported.New(fmt.Sprint("the system column ", args[i])))
	}
	fill := func(text string) string {
		if !strings.Contains(text, "%") {
			return text
		}
		return fmt.Sprintf(text, args...)
	}
	for _, topic := range []forms{concurrency, control, schema, statement, query, references, roles} {
		if f, ok := topic[condition]; ok {
			return &sqlerr.Report{
				State: f.state, Message: fill(f.message), Detail: fill(f.detail), Hint: fill(f.hint),
				Table: fill(f.table), Column: fill(f.column), Constraint: fill(f.constraint),
			}
		}
	}
	return New("XX000", "%v", err)
}

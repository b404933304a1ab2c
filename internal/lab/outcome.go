package lab

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isola/isola/internal/sqlerr"
)

// An Outcome is where one session's statement stands.
type Outcome struct {
	Session, Statement string
	// Waiting is set if it has not finished. WaitsFor then says for whom and what, if that is known.
	Waiting  bool
	WaitsFor string

	Err *sqlerr.Report
	// Columns is nil unless it returned a result.
	Columns  []string
	Rows     [][]string
	Affected uint64
}

const (
	waits   = "waits"
	resumes = " resumes: "
)

var (
	outcomePattern = regexp.MustCompile(`^(ok|waits|no rows|rolled back|affected \d+|rows \(.*|error [^:]*:.*|error \d.*|\S+ resumes: .*)$`)
	errorMessage   = regexp.MustCompile(`^((?:\S+ resumes: )?error [^:]*):.*`)
	returnsRows    = regexp.MustCompile(`(?i)^[(\s]*(SELECT|SHOW|WITH|VALUES|XA\s+RECOVER|EXPLAIN|DESC|DESCRIBE)\b`)
	changesRows    = regexp.MustCompile(`(?i)^(INSERT|UPDATE|DELETE|REPLACE)\b`)
	ordersRows     = regexp.MustCompile(`(?i)\bORDER\s+BY\b`)
)

// String returns the outcome as a scenario records it. Rows are sorted unless the statement orders them.
func (o Outcome) String() string {
	switch {
	case o.Waiting:
		return waits
	case o.Err != nil:
		return fmt.Sprintf("error %d (%s): %s", o.Err.Code, o.Err.State, strings.Join(strings.Fields(o.Err.Message), " "))
	case len(o.Rows) > 0:
		rows := make([]string, len(o.Rows))
		for i, row := range o.Rows {
			rows[i] = "(" + strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(strings.Join(row, ", ")) + ")"
		}
		if !ordersRows.MatchString(o.Statement) {
			slices.Sort(rows)
		}
		return "rows " + strings.Join(rows, " ")
	case o.Columns != nil || returnsRows.MatchString(o.Statement):
		return "no rows"
	case changesRows.MatchString(o.Statement):
		return fmt.Sprint("affected ", o.Affected)
	}
	return "ok"
}

// A Turn is what one step led to.
type Turn struct {
	Own Outcome
	// Resumed holds the other sessions' statements that it let finish.
	Resumed []Outcome
}

// Record returns the turn as a scenario records it.
func (t Turn) Record() []string {
	lines := []string{t.Own.String()}
	for _, o := range slices.SortedFunc(slices.Values(t.Resumed), func(a, b Outcome) int { return cmp.Compare(a.Session, b.Session) }) {
		lines = append(lines, o.Session+resumes+o.String())
	}
	return lines
}

// Matches reports whether the turn is the recorded one. Errors are compared by their codes alone.
func (t Turn) Matches(recorded []string) bool {
	return slices.EqualFunc(t.Record(), recorded, func(a, b string) bool {
		return errorMessage.ReplaceAllString(a, "$1") == errorMessage.ReplaceAllString(b, "$1")
	})
}

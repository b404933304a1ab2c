package lab

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isola/isola/internal/detect"
)

// An Outcome is where one session's statement stands.
type Outcome struct {
	Session, Statement string
	// Waiting is set if it has not finished. WaitsFor then says for whom and what, if that is known.
	Waiting  bool
	WaitsFor string

	Err *Failure
	// Columns is nil unless it returned a result.
	Columns  []string
	Rows     [][]string
	Affected uint64
	// RolledBack is set for a COMMIT that could only roll back.
	RolledBack bool
	// Skipped is set for a step in a branch that was not taken.
	Skipped bool

	// firstNulls tells the NULLs of the first row from text that reads so.
	firstNulls []bool
	captured   bool // by \gset
}

// AddRow adds a row to the result, given the number of its cells and each of them.
func (o *Outcome) AddRow(width int, cell func(i int) (text string, null bool)) {
	row, first := make([]string, width), len(o.Rows) == 0
	if first {
		o.firstNulls = make([]bool, width)
	}
	for i := range row {
		var null bool
		if row[i], null = cell(i); null {
			row[i] = "NULL"
		}
		if first {
			o.firstNulls[i] = null
		}
	}
	o.Rows = append(o.Rows, row)
}

// changed reports whether a statement that succeeded has written rows.
func (o Outcome) changed() bool {
	return o.Columns == nil && o.Affected > 0 || len(o.Rows) > 0 && strings.Contains(strings.ToUpper(o.Statement), "RETURNING")
}

// A Failure is an error as a server reports it.
type Failure struct{ Code, Message string }

// ConnectionLost is the failure of a statement whose session has been killed.
func ConnectionLost() *Failure { return &Failure{"without a code", "the connection was closed"} }

// ReturnsRows reports whether a statement is of a kind whose outcome is rows.
func ReturnsRows(statement string) bool { return returnsRows.MatchString(statement) }

// RolledBack reports whether a statement asked to commit, and was answered with a rollback's tag.
func RolledBack(statement, tag string) bool {
	return tag == "ROLLBACK" && commits.MatchString(statement)
}

const (
	waits      = "waits"
	rolledBack = "rolled back"
	skipped    = "skipped"
	resumes    = " resumes: "
)

var (
	outcomePattern = regexp.MustCompile(`^(ok|waits|skipped|no rows|rolled back|affected \d+|rows \(.*|error [^:]*:.*|error \d.*|\S+ resumes: .*)$`)
	errorMessage   = regexp.MustCompile(`^((?:\S+ resumes: )?error [^:]*):.*`)
	returnsRows    = regexp.MustCompile(`(?is)^(/\*.*?\*/|[(\s])*(SELECT|SHOW|WITH|VALUES|TABLE|PRAGMA|XA\s+RECOVER|EXPLAIN|DESC|DESCRIBE)\b|\bRETURNING\b`)
	changesRows    = regexp.MustCompile(`(?is)^(/\*.*?\*/|\s)*(INSERT|UPDATE|DELETE|REPLACE)\b`)
	commits        = regexp.MustCompile(`(?i)^\s*(COMMIT|END)\b`)
	ordersRows     = regexp.MustCompile(`(?i)\bORDER\s+BY\b`)
)

// String returns the outcome as a scenario records it. Rows are sorted unless the statement orders them.
func (o Outcome) String() string {
	switch {
	case o.Waiting:
		return waits
	case o.Skipped:
		return skipped
	case o.Err != nil:
		return "error " + o.Err.Code + ": " + strings.Join(strings.Fields(o.Err.Message), " ")
	case o.RolledBack && o.Statement == "COMMIT": // scenarios record its other spellings as "ok"
		return rolledBack
	case len(o.Rows) > 0:
		rows := formatRows(o.Rows)
		if !ordersRows.MatchString(o.Statement) {
			slices.Sort(rows)
		}
		return "rows " + strings.Join(rows, " ")
	case ReturnsRows(o.Statement):
		return "no rows"
	case changesRows.MatchString(o.Statement):
		return fmt.Sprint("affected ", o.Affected)
	}
	return "ok"
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func formatRows(rows [][]string) []string {
	formatted := make([]string, len(rows))
	for i, row := range rows {
		formatted[i] = "(" + lineBreaks.Replace(strings.Join(row, ", ")) + ")"
	}
	return formatted
}

// A Turn is what one step led to.
type Turn struct {
	Typed string // the step's statement or command
	Own   Outcome
	// Resumed holds the other sessions' statements that it let finish.
	Resumed []Outcome
	// Anomalies holds those of a new pattern that it completed. They are no part of its record.
	Anomalies []detect.Report
}

// NewTurn makes the turn of a step from the statements that finished during it. own stands for the
// step, unless its session's statement is among those.
func NewTurn(own Outcome, finished []Outcome, command string) Turn {
	turn := Turn{Typed: own.Statement, Own: own}
	for _, o := range finished {
		if o.Session != own.Session {
			turn.Resumed = append(turn.Resumed, o)
		} else if command != Disconnect {
			turn.Own = o
		}
	}
	return turn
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

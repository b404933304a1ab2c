package expr

import (
	"slices"
	"time"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/value"
)

// MaxWarnings is how many warnings of a statement are kept; the rest are only counted.
const MaxWarnings = 64

// Settings are the session variables that statements obey.
type Settings struct {
	// StrictWrites makes an error of each warning in a statement that writes.
	StrictWrites bool
	// ZeroIsValue stores 0 in an AUTO_INCREMENT column instead of generating a value.
	ZeroIsValue bool
	// FullGroupBy refuses columns that are neither grouped nor aggregated.
	FullGroupBy      bool
	ForeignKeyChecks bool
	// DeferForeignKeys has every check wait for the commit, and takes RESTRICT for NO ACTION.
	DeferForeignKeys bool
	Zone             *time.Location
	// MaxRounds, unless nil, cuts a recursive query short with a warning.
	MaxRounds *uint64
	// SelectLimit, unless NULL, is the LIMIT of a query that has none and is not part of another statement.
	SelectLimit value.Value
}

// State is what the closures of a session's plans share about the statement that is running.
type State struct {
	// DrawsIdentity is set while an identity column gets its value, which takes no privilege on the sequence.
	DrawsIdentity bool
	*Settings
	Txn         isolation.Txn
	Interrupted func() error
	Memory      Budget
	// Apart is set while transactions are observed. It returns a language and a state for
	// expressions that are evaluated away from the session.
	Apart func() (Language, *State)

	// Row numbers, from 1, the row being written.
	Row int
	// Strict makes warnings errors.
	Strict bool
	// Altering is set while a schema change converts the rows that a table already has.
	Altering bool

	// Mistake is the first error that a Language has found, while a statement is being bound, in
	// a method that returns none.
	Mistake error
	// Construct is the operator or the keyword that such a method is being called for.
	Construct string
	// Constraints holds the checks that have been put off.
	Constraints Constraints

	Warnings     []Warning
	WarningCount int
	// Inherited is set while the warnings are still an earlier statement's. They stay until a
	// statement uses a table or has one of its own.
	Inherited bool

	now    time.Time
	cached []func() // each forgets a result of Once, or was given to AtEnd
}

// Reset ends an execution and readies the state for the next.
func (s *State) Reset() {
	for _, forget := range s.cached {
		forget()
	}
	s.cached = slices.Delete(s.cached, 0, len(s.cached))
	s.Memory.reset()
	s.Row, s.Strict, s.Altering, s.now = 1, false, false, time.Time{}
}

// AtEnd has forget called when the execution ends.
func (s *State) AtEnd(forget func()) { s.cached = append(s.cached, forget) }

// Now returns the time of the statement, which stands still while it runs.
func (s *State) Now() time.Time {
	if s.now.IsZero() {
		s.now = time.Now()
	}
	return s.now.In(s.Zone)
}

// SetNow gives the statement a time other than that of its first call of Now.
func (s *State) SetNow(t time.Time) { s.now = t }

// Severity is how bad a Warning is, as SHOW WARNINGS spells it.
type Severity string

// The severities.
const (
	Notice  Severity = "Note"
	Caution Severity = "Warning"
	Failure Severity = "Error"
)

// A Warning is something that a statement had to say.
type Warning struct {
	Level Severity
	Err   error
}

// Warn returns err if warnings are errors now, and otherwise records it.
func (s *State) Warn(err error) error {
	if s.Strict {
		return err
	}
	s.Record(Caution, err)
	return nil
}

// Note records a remark that is never an error.
func (s *State) Note(err error) { s.Record(Notice, err) }

// DropInherited forgets an earlier statement's warnings.
func (s *State) DropInherited() {
	if s.Inherited {
		s.Warnings, s.WarningCount, s.Inherited = nil, 0, false
	}
}

// Record adds to the statement's warnings.
func (s *State) Record(level Severity, err error) {
	s.DropInherited()
	if s.WarningCount++; len(s.Warnings) < MaxWarnings {
		s.Warnings = append(s.Warnings, Warning{level, err})
	}
}

// Once returns a function that calls compute only the first time in each execution.
func Once[T any](s *State, compute func() (T, error)) func() (T, error) {
	var result, none T
	known := false
	forget := func() { result, known = none, false }
	return func() (_ T, err error) {
		if !known {
			if result, err = compute(); err == nil {
				known, s.cached = true, append(s.cached, forget)
			}
		}
		return result, err
	}
}

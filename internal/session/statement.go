package session

import (
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// maxPrepared bounds the statements that one session has prepared at a time.
const maxPrepared = 16382

// A Statement is a parsed statement of one session, with its plan once it has run.
type Statement struct {
	// Params counts its placeholders. Columns describes its result as Prepare found it.
	Params  int
	Columns []expr.Column
	// Names, unless nil, names its placeholders.
	Names []string
	// Types holds its parameters' types, if it is from PrepareTyped.
	Types []value.Type
	// Tag is what the protocol calls it.
	Tag string

	tree     ast.Statement
	shown    string
	trace    string // the unit of work that its comments name
	database string // in which its names are looked up
	// PrepareTyped found Types from these.
	declared    []value.Type
	described   *catalog.Catalog
	describedAt uint64 // the session's epoch

	plan *plan.Plan
	// The plan holds while the catalog and the session's epoch are these, and needs these tables.
	catalog *catalog.Catalog
	epoch   uint64
	uses    []use
	// system is set once it has read a system view.
	system bool
	// inspects is set if it reads the schema isola.
	inspects bool
	// staged makes its schema change part of the transaction under any engine.
	staged bool
}

// A Sink takes a result. A row is valid only during the call.
type Sink interface {
	Columns([]expr.Column) error
	Row([]value.Value) error
}

// A Result is how a statement ended.
type Result struct {
	exec.Changes
	// HasRows is set if a result went to the sink.
	HasRows bool
	// Tree is the statement that ran.
	Tree ast.Statement
	// Tag is what the protocol calls that, without any count of rows.
	Tag      string
	InsertID uint64
	Warnings int
}

// Query runs the first statement of a text and returns the text after it. Unless several are
// allowed, a second statement is an error and nothing runs.
func (s *Session) Query(text string, several bool, sink Sink) (r Result, rest string, err error) {
	defer s.conclude(&r, &err)
	scanned, err := s.front.Scan(text, true, several)
	if err != nil {
		return r, "", err
	}
	st := s.plans.get(scanned.Key)
	if st == nil {
		st = &Statement{database: s.info.Database}
		if st.tree, st.Tag, err = s.parseScanned(scanned); err != nil {
			return r, "", err
		}
		s.plans.put(scanned.Key, st)
	}
	st.trace = s.traceOf(text[:len(text)-len(scanned.Rest)])
	rest, s.more = scanned.Rest, scanned.Rest != ""
	r, err = s.run(st, scanned.Shown, scanned.Lifted, sink)
	return r, rest, err
}

// Execute runs a prepared statement.
func (s *Session) Execute(st *Statement, params []value.Value, sink Sink) (r Result, err error) {
	defer s.conclude(&r, &err)
	return s.run(st, st.shown, params, sink)
}

func (s *Session) run(st *Statement, shown string, params []value.Value, sink Sink) (Result, error) {
	if s.instance.Gate != nil {
		s.passGate(st, shown, params)
	}
	s.state.Inherited = true
	if err := s.start(shown); err != nil {
		return Result{}, err
	}
	if s.instance.data.Footprints() != nil {
		defer s.noteStatement(st, s.markSchema() > 0)
	}
	s.note(st, shown)
	s.watch(st, shown, params)
	if _, setsOwn := st.tree.(*ast.WithSettings); !setsOwn {
		defer s.limitTime()()
	}
	return s.control.dispatch(st, params, sink)
}

// limitTime starts the statement's timeout, if it has one.
func (s *Session) limitTime() (stop func() bool) {
	if limit := s.values.StatementTimeout; limit > 0 {
		return time.AfterFunc(limit, func() { s.Interrupt(sqlerr.StatementTimeout) }).Stop
	}
	return func() bool { return false }
}

// Notices returns the warnings and remarks of the latest call.
func (s *Session) Notices() []expr.Warning { return s.notices }

// call runs what is no statement but ends like one.
func (s *Session) call(f func() error) (err error) {
	defer s.conclude(&Result{}, &err)
	return f()
}

// conclude ends a call that may have run a statement. A panic ends the session, whose state is
// then in doubt, and nobody else's.
func (s *Session) conclude(r *Result, err *error) {
	if cause := recover(); cause != nil {
		*err = s.panicked(cause)
	}
	s.settle(err)
	s.closeJournal(err)
	if s.more, s.notices = false, nil; !s.state.Inherited {
		s.notices = s.state.Warnings
	}
	if s.info.RowCount = int64(r.Affected); *err != nil || r.HasRows {
		s.info.RowCount = -1
	}
	if *err != nil {
		if s.instance.meter != nil && s.activity.Statement != "" { // Fail may bring a statement's error again
			s.instance.meter.Failed(*err)
		}
		if s.state.Record(expr.Failure, *err); s.instance.Gate != nil {
			s.instance.Gate.Failed(s, *err)
		}
	}
	if !s.state.Inherited {
		r.Warnings = s.state.WarningCount
	}
	s.state.Inherited = true
	s.state.Reset()
	s.finish()
}

// Prepare parses a statement with placeholders and checks its names. Release must follow.
func (s *Session) Prepare(text string) (_ *Statement, err error) {
	defer s.conclude(&Result{}, &err)
	if err := s.start("PREPARE"); err != nil {
		return nil, err
	}
	return s.prepare(text)
}

func (s *Session) prepare(text string) (*Statement, error) {
	if s.prepared >= maxPrepared {
		return nil, sqlerr.TooManyStatements.New(maxPrepared)
	}
	st, err := s.parse(text)
	if err != nil {
		return nil, err
	}
	tree := st.tree
	if wrapper, ok := tree.(*ast.WithSettings); ok {
		tree = wrapper.Statement
	}
	switch tree.(type) {
	case *ast.Prepare, *ast.Execute, *ast.Deallocate, *ast.Load:
		return nil, sqlerr.NotPreparable
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.Explain, *ast.Report:
		described, err := plan.Build(s.environment(&opener{Session: s, statement: st, describing: true}), tree, make([]value.Value, st.Params))
		if err != nil {
			return nil, err
		}
		st.Columns = described.Columns
	}
	s.prepared++
	return st, nil
}

// parse reads one statement with placeholders.
func (s *Session) parse(text string) (*Statement, error) {
	scanned, err := s.front.Scan(text, false, false)
	if err != nil {
		return nil, err
	}
	st := &Statement{shown: strings.Clone(scanned.Shown), trace: s.traceOf(text), database: s.info.Database, describedAt: s.epoch}
	st.tree, err = s.front.Parse()
	st.Params, st.Names, st.Tag = scanned.Placeholders, slices.Clone(scanned.Names), scanned.Tag
	return st, err
}

// Outdated reports whether preparing a statement's text again could give it another meaning.
func (s *Session) Outdated(st *Statement) bool {
	return st.database != s.info.Database || st.describedAt != s.epoch || st.described != nil && st.described != s.catalog()
}

// Release gives up a prepared statement.
func (s *Session) Release(*Statement) { s.prepared-- }

func (s *Session) prepareNamed(name string, text value.Value) error {
	s.SetNamed(name, nil)
	st, err := s.prepare(text.String())
	if err == nil {
		s.named[name] = st
	}
	return err
}

func (s *Session) executeNamed(name string, params []value.Value, sink Sink) (Result, error) {
	switch st := s.named[name]; {
	case st == nil:
		return Result{}, sqlerr.UnknownStatement.New(name, "EXECUTE")
	case len(params) != st.Params:
		return Result{}, sqlerr.BadArguments.New("EXECUTE")
	default:
		return s.control.dispatch(st, params, sink)
	}
}

func (s *Session) deallocate(name string) error {
	switch {
	case name == "":
		for name := range s.named {
			s.SetNamed(name, nil)
		}
	case s.named[name] == nil:
		return sqlerr.UnknownStatement.New(name, "DEALLOCATE PREPARE")
	default:
		s.SetNamed(name, nil)
	}
	return nil
}

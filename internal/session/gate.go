package session

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// A Gate decides when the statements of an instance run, whoever owns their sessions. Its methods
// are called on the session's goroutine.
type Gate interface {
	// Admit returns when the call may go ahead.
	Admit(*Session, Call)
	// Wait stands in for the session's own way to wait.
	Wait(w Wait, own func(Wait) bool) (timedOut bool)
	// Failed is told of each call's error.
	Failed(*Session, error)
}

// A Call is a statement that is about to run.
type Call struct {
	Text   string
	Params []value.Value // valid only during Admit
	// Preparing is set if it is only to be prepared, which may take a snapshot and lock tables.
	Preparing bool
	// Private is set if no other session can tell when it ran, and Ends if it commits or rolls back.
	Private, Ends bool
}

func (s *Session) passGate(st *Statement, shown string, params []value.Value) {
	call := Call{Text: shown, Params: params[:min(st.Params, len(params))]}
	switch t := st.tree.(type) {
	case *ast.Begin:
		call.Private = !t.Snapshot && t.Lock == isolation.NoAccess && !s.InTransaction()
	case *ast.Set:
		call.Private = !s.InTransaction() && !slices.ContainsFunc(t.Assignments, mayBeShared)
	case *ast.Nothing:
		call.Private = !t.Commits && t.Tables == nil
	case *ast.End:
		call.Ends = true
	case *ast.Pragma: // a connection that is still opening only brings itself in line with its parameters
		call.Private = t.WAL == nil && t.Edit == nil && !t.Reads || s.instance.session(s.ID()) == nil
	}
	s.instance.Gate.Admit(s, call)
}

func mayBeShared(a ast.Setting) bool {
	switch a.Value.(type) {
	case nil, *ast.Literal, *ast.Param:
		return a.Scope == ast.ScopeGlobal
	}
	return true
}

func (s *Session) wait(w Wait) (timedOut bool) {
	if gate := s.instance.Gate; gate != nil {
		return gate.Wait(w, s.login.Wait)
	}
	return s.login.Wait(w)
}

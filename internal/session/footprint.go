package session

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
)

// noteStatement completes the footprint of a statement that has run. The storage and the lock table
// record what it did to them; any statement that may have done more counts as touching everything.
func (s *Session) noteStatement(st *Statement, changedSchema bool) {
	described := false
	switch t := st.tree.(type) {
	case *ast.Begin:
		described = !s.traits.DatabaseLocks || t.Lock == isolation.NoAccess
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.SelectInto, *ast.End, *ast.Savepoint:
		// Under one lock on the database, the rules keep state of their own.
		described = !s.traits.DatabaseLocks && !st.system && !st.inspects
	case *ast.Set:
		described = !s.traits.DatabaseLocks && !slices.ContainsFunc(t.Assignments, mayBeShared)
	}
	if !described || changedSchema || s.killed.Load() {
		s.instance.data.Footprints().TouchEverything()
	}
}

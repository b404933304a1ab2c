package session

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
)

// noteStatement completes the footprint of a statement that has run. The storage and the lock table
// record what it did to them; any statement that may have done more counts as touching everything.
func (s *Session) noteStatement(st *Statement, changedSchema bool) {
	footprints, described, reachesData := s.instance.data.Footprints(), false, true
	switch t := st.tree.(type) {
	case *ast.Begin:
		described, reachesData = true, t.Lock != isolation.NoAccess
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.SelectInto, *ast.End, *ast.Savepoint:
		described = !st.system && !st.inspects
	case *ast.Set:
		described = !slices.ContainsFunc(t.Assignments, mayBeShared)
	}
	if !described || changedSchema || s.killed.Load() {
		footprints.TouchEverything()
	} else if reachesData && s.traits.DatabaseLocks { // these rules keep state of their own
		footprints.TouchAllData()
	}
}

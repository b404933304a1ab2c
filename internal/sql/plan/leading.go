package plan

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
)

// limitedTable returns the one table of a plain query with a LIMIT, if it is large. An index can
// then spare reading all but the leading rows.
func (s *selection) limitedTable() *source {
	if s.text.Limit == nil || len(s.from.units) != 1 || s.volatile > 0 || s.text.Select.Distinct || s.reshaped() {
		return nil
	}
	if only := s.from.units[0].source; only != nil && only.table != nil && only.request.Intent == isolation.Read && !s.marked(only) && s.isLarge(only) {
		return only
	}
	return nil
}

// planRows plans a block that is not grouped, and reports whether its rows need no sorting.
func (s *selection) planRows() (rows exec.Source, ordered bool) {
	if s.reshaped() {
		return s.planJoin(s.from, 0, nil)
	}
	keys := s.keyTerms()
	wanted := orderOf(keys, s.orderBy(), s.window != nil)
	if len(keys) == 0 || len(s.having) > 0 || s.limitedTable() == nil {
		return s.planJoin(s.from, 0, wanted)
	}
	table, limit := s.limitedTable(), limitOf(s.from.conditions)
	if p := table.choosePath(limit, 0, wanted); p.inOrder != nil {
		s.leading = s.window
	} else if first := orderOf(keys[:1], s.orderBy(), true); table.choosePath(limit, 0, first).ordered {
		rows, s.presorted = s.planJoin(s.from, 0, first)
		return rows, false
	}
	return s.planJoin(s.from, 0, wanted)
}

// groupOrder returns the order that both the groups and the result have, if an index gives it.
func (s *selection) groupOrder() *order {
	if len(s.groupKeys) == 0 || s.limitedTable() == nil {
		return nil
	}
	keys, by := s.keyTerms(), s.orderBy()
	if len(keys) == 0 {
		keys, by = s.groupKeys, make([]ast.Order, len(s.groupKeys))
	}
	wanted := orderOf(keys, by, true)
	if wanted == nil || slices.ContainsFunc(keys, func(key term) bool { return !s.isGroupKey(key.column) }) ||
		slices.ContainsFunc(s.groupKeys, func(key term) bool { return !slices.Contains(wanted.columns, key.column) }) ||
		!s.limitedTable().choosePath(limitOf(s.from.conditions), 0, wanted).ordered {
		return nil
	}
	return wanted
}

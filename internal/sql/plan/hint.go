package plan

import "github.com/isola/isola/internal/sql/expr"

// hint tells a system view what the query wants of it. The conditions are still tested on its rows.
func (s *source) hint(conditions []term) {
	if s.listed == nil {
		return
	}
	s.listed.Pinned, s.listed.Unused = map[string]expr.Eval{}, map[string]bool{}
	limit := limitOf(conditions)
	for i, c := range s.columns {
		name := s.listed.Columns[i].Name
		if r := limit.on(c, 0); r != nil {
			s.listed.Pinned[name] = r.equals
		}
		s.listed.Unused[name] = !c.used
	}
}

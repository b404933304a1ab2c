package plan

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
)

// An equality is two terms, in the type of their comparison, that a true condition makes equal.
type equality [2]*term

// as returns the term with a conversion of it in its place.
func (t term) as(converted expr.Expr) *term {
	converted.Volatile = t.Volatile
	return &term{Expr: converted, refs: t.refs, correlated: t.correlated}
}

// local reports whether a term's value follows from the source's row alone.
func (s *source) local(t term) bool { return !t.Volatile && !t.correlated && t.sources()&^s.bit == 0 }

// joinKeys returns what the conditions equate: terms of the source's row, and of rows already read.
func (s *source) joinKeys(conditions []term, available sourceSet) (keys, probe []term) {
	for _, t := range conditions {
		for _, e := range t.equalities {
			for i := range e {
				own, other := *e[i], *e[1-i]
				if len(own.refs) > 0 && s.local(own) && !s.local(other) && !other.Volatile && other.sources()&^available == 0 {
					keys, probe = append(keys, own), append(probe, other)
				}
			}
		}
	}
	return keys, probe
}

// hashJoin looks up by key the rows that the source's own conditions leave, and tests the other
// conditions. It returns nil if there is no key.
func (b *block) hashJoin(s *source, conditions []term, available sourceSet, rows func(own []term) exec.Source) exec.Source {
	keys, probe := s.joinKeys(conditions, available)
	if keys == nil {
		return nil
	}
	own, rest := partition(conditions, s.local)
	j := &exec.HashJoin{State: b.State, Rows: rows(own), Keys: exprsOf(keys), Probe: exprsOf(probe), Places: s.usedSlots()}
	if b.marked(s) {
		j.Row = &s.row
	}
	return filtered(j.Source, rest)
}

// joinTable reads a table along a path, and later from a hash table if it is asked for many keys.
func (b *block) joinTable(s *source, p path, conditions []term, available sourceSet) exec.Source {
	direct, scan := b.scanTable(s, p, conditions, available)
	if keys, _ := s.joinKeys(conditions, available); keys == nil || s.request.Intent > isolation.Feed {
		return direct
	}
	own, _ := partition(conditions, s.local)
	whole := s.choosePath(limitOf(own), 0, nil)
	if whole.method == KeyUnique || p.ordered && (p.index != whole.index || !p.index.Clustered()) {
		return direct
	}
	whole.reverse, whole.ordered = p.reverse, p.ordered
	hashed := b.hashJoin(s, conditions, available, func(own []term) exec.Source { return b.newScan(s, whole, own).Source })
	choice := &exec.Switch{State: b.State, Direct: direct, Hashed: hashed, Scan: scan, Searches: p.rows < whole.rows}
	b.accesses[len(b.accesses)-1].Hashed = !choice.Searches && b.isLarge(s)
	return choice.Source
}

// joinRows reads a source that is not a table.
func (b *block) joinRows(s *source, conditions []term, available sourceSet) (rows exec.Source) {
	s.hint(conditions)
	all := func(conditions []term) exec.Source { return filtered(s.rows, conditions) }
	if s.fixed {
		rows = b.hashJoin(s, conditions, available, all)
	}
	if b.explain(s, Access{Hashed: rows != nil}, conditions); rows == nil {
		return all(conditions)
	}
	return rows
}

// joinInner reads a transparent derived table: by a search if the join gives one, or else hashed.
func (b *block) joinInner(s *source, conditions []term, available sourceSet) exec.Source {
	inner, within := s.inner, s.inner.from.units[0].source
	if inner.outerRefs == 0 && len(inner.rowLocks) == 0 && within.table != nil && b.isLarge(within) &&
		within.choosePath(limitOf(conditions).within(s, available), 0, nil).method == WholeTable {
		if rows := b.hashJoin(s, conditions, available, func(own []term) exec.Source { return s.planInner(own, 0) }); rows != nil {
			b.accesses[len(b.accesses)-1].Hashed = true
			return rows
		}
	}
	return s.planInner(conditions, available)
}

// arms returns a search for each alternative of an OR among the conditions, or nil unless all have one.
func (s *source) arms(limit *restriction, available sourceSet) (arms []path) {
	if limit == nil || limit.over != nil {
		return nil
	}
	for _, t := range limit.terms {
		if !limit.union {
			if arms = s.arms(t, available); arms != nil {
				return arms
			}
		} else if p := s.choosePath(t, available, nil); len(p.limits) > 0 {
			arms = append(arms, p)
		} else if more := s.arms(t, available); more != nil {
			arms = slices.Concat(arms, more)
		} else {
			return nil
		}
	}
	return arms
}

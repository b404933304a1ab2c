package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// bindFull makes one unit of a full join. Its own source holds the columns that USING merges,
// each of which is the first of a pair that is not NULL.
func (b *block) bindFull(left, right *join, on []term, pairs [][2]*column) (*join, error) {
	for _, side := range []*join{left, right} {
		if err := b.makeOptional(side); err != nil {
			return nil, err
		}
	}
	var columns []expr.Column
	var merged []expr.Expr
	for _, pair := range pairs {
		both := []expr.Expr{b.use(pair[0]).Expr, b.use(pair[1]).Expr}
		t := b.unify(both, "JOIN/USING")
		columns, merged = append(columns, expr.Column{Name: pair[0].Name, Type: t}), append(merged, expr.Coalesce(both, t))
	}
	s := b.newSource("", columns, make([]value.Value, len(columns)))
	s.leads, s.plan = true, func(available sourceSet) exec.Source {
		full := &exec.FullJoin{State: b.State, Left: b.planSide(left, available), Right: b.planSide(right, available), On: allOf(on)}
		full.Left.Keys, full.Right.Keys = keysBetween(left.sourceSet(), right.sourceSet(), on)
		return exec.Nest(full.Source, exec.Project(merged, s.slots))
	}
	j, err := b.addSource(s)
	if err != nil {
		return nil, err
	}
	j.scope = scope{append(slices.Clip(b.sources), s), slices.Concat(s.columns, b.visible[len(pairs):])}
	j.units[0].sources, j.units[0].needs = j.sourceSet(), left.needs()|right.needs()
	return j, nil
}

func (b *block) planSide(j *join, available sourceSet) (side exec.JoinSide) {
	side.Rows, _ = b.planJoin(j, available, nil)
	for _, s := range j.sources {
		side.Places = append(side.Places, s.usedSlots()...)
	}
	return side
}

func (s *source) usedSlots() (slots []*value.Value) {
	for _, c := range s.columns {
		if c.used {
			slots = append(slots, c.slot())
		}
	}
	return slots
}

// turnsRound reports whether a join starts with a left join that is best made by holding the kept
// table and reading the optional one past it: that one is far larger, and has no index for the join.
func (b *block) turnsRound(j *join, units []*unit, wanted *order) bool {
	if len(units) < 2 || units[0].source == nil || units[1].optional == nil || len(units[1].optional.sources) != 1 ||
		b.outer != nil || b.stopsEarly || wanted != nil && wanted.limited {
		return false
	}
	kept, other, on := units[0].source, units[1].optional.units[0].source, units[1].optional.conditions
	if kept.table == nil || other == nil || other.table == nil || !b.isLarge(other) || b.measure(kept)*buildCost > b.measure(other) ||
		slices.ContainsFunc(slices.Concat(on, j.conditions), func(t term) bool { return t.Volatile }) {
		return false
	}
	own, rest := partition(on, other.local)
	keys, _ := other.joinKeys(rest, kept.bit)
	return keys != nil && other.choosePath(limitOf(on), kept.bit, nil).rows >= other.choosePath(limitOf(own), 0, nil).rows && b.mayHurry(j)
}

// planTurned is the left join of the kept table's rows for which turnsRound holds.
func (b *block) planTurned(rows exec.Source, kept *source, optional *join) exec.Source {
	other := optional.units[0].source
	own, rest := partition(optional.conditions, other.local)
	scan, _ := b.scanTable(other, other.choosePath(limitOf(own), 0, nil), own, 0)
	b.accesses[len(b.accesses)-1].Hashed = true
	keys, probe := other.joinKeys(rest, kept.bit)
	return (&exec.FullJoin{
		State: b.State, On: allOf(rest), OnlyRight: true,
		Left:  exec.JoinSide{Rows: optional.matching(scan), Places: append(other.usedSlots(), &optional.matched[0]), Keys: exprsOf(keys)},
		Right: exec.JoinSide{Rows: rows, Places: kept.usedSlots(), Keys: exprsOf(probe)},
	}).Source
}

// keysBetween returns the terms of two sides that the conditions equate.
func keysBetween(left, right sourceSet, on []term) (leftKeys, rightKeys []expr.Expr) {
	within := func(t *term, side sourceSet) bool { return !t.Volatile && t.sources()&^side == 0 }
	for _, t := range on {
		for _, e := range t.equalities {
			for i := range e {
				if within(e[i], left) && within(e[1-i], right) {
					leftKeys, rightKeys = append(leftKeys, e[i].Expr), append(rightKeys, e[1-i].Expr)
				}
			}
		}
	}
	return leftKeys, rightKeys
}

package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/value"
)

func limitOf(conditions []term) *restriction { return logic(false, conditions).limit }

// planJoin nests the scans of a join's units, given the sources that already have a row. It tests
// each condition as early as it can, and reports whether the rows come in the wanted order.
func (b *block) planJoin(j *join, available sourceSet, wanted *order) (rows exec.Source, ordered bool) {
	if wanted != nil && slices.Contains(wanted.nullsHigh, true) && !b.isLarge(wanted.columns[0].source) {
		wanted = nil
	}
	units := b.chooseOrder(j, available, wanted)
	var held *source // the first table, if the second is to be read past it
	if available == 0 && b.turnsRound(j, units, wanted) {
		held, wanted = units[0].source, nil
	}
	testable := func(t term) bool { return t.sources()&^available == 0 && (!t.Volatile || len(units) == 0) }
	now, pending := partition(j.conditions, testable)
	rows = filtered(exec.One, now)
	for first := true; len(units) > 0; first = false {
		u, before := units[0], available
		units, available = units[1:], available|u.sources
		now, pending = partition(pending, testable)
		if held != nil && !first {
			rows, held = filtered(b.planTurned(rows, held, u.optional), now), nil
			continue
		}
		var inner exec.Source
		switch {
		case u.optional != nil:
			inner = filtered(b.planOptional(u.optional, before), now)
		case u.source.inner != nil:
			inner = b.joinInner(u.source, now, before)
		case u.source.plan != nil:
			inner = filtered(u.source.plan(before), now)
		case u.source.table == nil:
			inner = b.joinRows(u.source, now, before)
		default:
			p := u.source.choosePath(limitOf(slices.Concat(now, pending)), before, wanted)
			inner, ordered = b.joinTable(u.source, p, now, before), ordered || first && p.ordered
		}
		rows, wanted = exec.Nest(rows, inner), nil
	}
	return rows, ordered
}

func (b *block) planOptional(j *join, available sourceSet) exec.Source {
	rows, _ := b.planJoin(j, available, nil)
	return j.optional(j.matching(rows))
}

func (j *join) matching(rows exec.Source) exec.Source {
	return exec.Nest(rows, exec.Do(func() error {
		j.matched[0] = value.Bool(true)
		return nil
	}))
}

// optional yields the rows or, if there are none, one in which the join's tables are all NULL.
func (j *join) optional(rows exec.Source) exec.Source {
	slots := [][]value.Value{j.matched[:]}
	for _, s := range j.sources {
		slots = append(slots, s.slots)
	}
	return exec.Optional(rows, slots)
}

func filtered(rows exec.Source, conditions []term) exec.Source {
	if len(conditions) == 0 {
		return rows
	}
	return exec.Nest(rows, exec.Filter(allOf(conditions)))
}

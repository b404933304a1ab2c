package plan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/value"
)

func limitOf(conditions []term) *restriction { return logic(false, conditions).limit }

// planJoin nests the scans of a join's units, given the sources that already have a row. It tests
// each condition as early as it can, and reports whether the rows come in the wanted order.
func (b *block) planJoin(j *join, available sourceSet, wanted *order) (rows exec.Source, ordered bool) {
	units := b.chooseOrder(j, available)
	testable := func(t term) bool { return t.sources()&^available == 0 && (!t.Volatile || len(units) == 0) }
	now, pending := partition(j.conditions, testable)
	rows = filtered(exec.One, now)
	for first := true; len(units) > 0; first = false {
		u, before := units[0], available
		units, available = units[1:], available|u.sources
		now, pending = partition(pending, testable)
		var inner exec.Source
		switch {
		case u.optional != nil:
			inner = filtered(b.planOptional(u.optional, before), now)
		case u.source.inner != nil:
			inner = u.source.planInner(now, before)
		case u.source.table == nil:
			b.explain(u.source, Access{}, now)
			inner = filtered(u.source.rows, now)
		default:
			p := u.source.choosePath(limitOf(slices.Concat(now, pending)), before, wanted)
			inner, ordered = b.scanTable(u.source, p, now), ordered || first && p.ordered
		}
		rows, wanted = exec.Nest(rows, inner), nil
	}
	return rows, ordered
}

func (b *block) planOptional(j *join, available sourceSet) exec.Source {
	rows, _ := b.planJoin(j, available, nil)
	return j.optional(exec.Nest(rows, exec.Do(func() error {
		j.matched[0] = value.Bool(true)
		return nil
	})))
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

// chooseOrder tries each unit as the first, goes on greedily, and keeps the order that reads the
// fewest rows. A tie goes to the order written.
func (p *planner) chooseOrder(j *join, available sourceSet) (best []*unit) {
	if len(j.units) < 2 {
		return j.units
	}
	for _, s := range j.sources {
		if p.LateLocks { // a search is then always better than a scan, which depends on every row
			s.size = assumedRows
		} else if s.table != nil && s.size == 0 {
			if s.size = sizeOf(s.table); s.size < assumedRows {
				p.plan.small = append(p.plan.small, s)
			}
		}
	}
	limit, least := limitOf(j.conditions), math.Inf(1)
	for _, next := range j.units {
		if next.needs&^available != 0 {
			continue
		}
		var units []*unit
		have, rows, cost := available, 1.0, 0.0
		for next != nil && cost < least {
			rows *= next.rows(limit, have)
			units, have, cost = append(units, next), have|next.sources, cost+rows
			if slices.ContainsFunc(j.conditions, func(t term) bool { return t.sources() == next.sources }) {
				rows /= 2
			}
			next = cheapest(j.units, limit, have)
		}
		if cost < least {
			best, least = units, cost
		}
	}
	return best
}

func cheapest(units []*unit, limit *restriction, have sourceSet) (best *unit) {
	least := math.Inf(1)
	for _, u := range units {
		if u.sources&have == 0 && u.needs&^have == 0 {
			if rows := u.rows(limit, have); rows < least {
				best, least = u, rows
			}
		}
	}
	return best
}

func (u *unit) rows(limit *restriction, have sourceSet) float64 {
	switch {
	case u.optional != nil:
		return u.optional.units[0].rows(limitOf(u.optional.conditions), have)
	case u.source.table == nil:
		return assumedRows / 10
	}
	return max(1, u.source.choosePath(limit, have, nil).rows*u.source.size/assumedRows)
}

// smallTable is the number of rows from which a table is taken to have assumedRows.
const smallTable = 1024

// sizeOf estimates a table's rows, coarsely, so that a plan holds until the table has doubled.
func sizeOf(t *catalog.Table) float64 {
	n, err := t.Indexes[0].Data.Count(mvcc.Everything, smallTable)
	if err != nil || n == smallTable { // the scan will report the error
		return assumedRows
	}
	return float64(int(1) << bits.Len(uint(max(n, 1))))
}

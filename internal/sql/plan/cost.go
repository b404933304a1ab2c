package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/exec"
)

// sizeOf estimates a table's rows, coarsely, so that a plan holds until the table has doubled.
func sizeOf(t *catalog.Table) float64 {
	data := t.Indexes[0].Data
	n, err := data.Count(mvcc.Everything, exec.ManyRows)
	if err != nil || n == exec.ManyRows { // the scan will report the error
		if n = data.Estimate(); n < assumedRows {
			return assumedRows
		}
	}
	return float64(int(1) << bits.Len(uint(max(n, 1))))
}

// measure returns a source's size, on which the plan then depends.
func (p *planner) measure(s *source) float64 {
	switch {
	case s.inner != nil:
		return p.measure(s.inner.from.units[0].source)
	case s.table == nil:
		return assumedRows / 10
	case s.size == 0:
		s.size, p.plan.measured = sizeOf(s.table), append(p.plan.measured, s)
	}
	return s.size
}

func (p *planner) isLarge(s *source) bool { return p.measure(s) >= assumedRows }

// An estimate is of the work done by the first units of a join, and of the rows that they yield.
type estimate struct{ cost, rows float64 }

// An estimator adds a unit to those that have been read.
type estimator func(u *unit, have sourceSet, before estimate) estimate

// chooseOrder tries each unit as the first, goes on greedily, and keeps the order that costs least.
// A tie goes to the order written.
func (b *block) chooseOrder(j *join, available sourceSet, wanted *order) (best []*unit) {
	if len(j.units) < 2 {
		return j.units
	}
	limit, least := limitOf(j.conditions), math.Inf(1)
	add, free := b.byRowsRead(j, limit), false
	if len(j.units) > fewUnits || b.mayHurry(j) {
		add, free = func(u *unit, have sourceSet, before estimate) estimate { return b.byTime(j, u, have, before) }, true
	}
	for _, first := range starts(j, available, add) {
		units, have := []*unit{first}, available|first.sources
		total := add(first, available, estimate{rows: 1})
		for len(units) < len(j.units) {
			var next *unit
			var after estimate
			for _, u := range j.units {
				if u.sources&have == 0 && u.needs&^have == 0 {
					if e := add(u, have, total); next == nil || e.cost < after.cost {
						next, after = u, e
					}
				}
			}
			units, have, total = append(units, next), have|next.sources, after
		}
		if s := first.source; free && wanted != nil && wanted.limited && s != nil && s.table != nil && s.choosePath(limit, available, wanted).ordered {
			total.cost *= min(1, assumedLimit/total.rows)
		}
		if best == nil || total.cost < least {
			best, least = units, total.cost
		}
	}
	return best
}

// A join of more than fewUnits is always ordered for time, and from its manyStarts smallest units alone.
const (
	fewUnits   = 4
	manyStarts = 2
)

// mayHurry reports whether a join has a large table, and its order decides nothing but the time.
func (b *block) mayHurry(j *join) bool {
	if len(b.marks) > 0 || slices.ContainsFunc(j.sources, func(s *source) bool { return s.request.Intent > isolation.Read }) || !slices.ContainsFunc(j.sources, b.isLarge) {
		return false
	}
	b.plan.traced = &b.Traced
	return !b.Traced
}

// starts returns the units that are worth trying as the first.
func starts(j *join, available sourceSet, add estimator) []*unit {
	ready := slices.DeleteFunc(slices.Clone(j.units), func(u *unit) bool { return u.needs&^available != 0 })
	if i := slices.IndexFunc(ready, func(u *unit) bool { return u.source != nil && u.source.leads }); i >= 0 {
		return ready[i : i+1]
	}
	if len(ready) <= 2*fewUnits {
		return ready
	}
	rows := map[*unit]float64{}
	for _, u := range ready {
		rows[u] = add(u, available, estimate{rows: 1}).rows
	}
	slices.SortStableFunc(ready, func(a, b *unit) int { return cmp.Compare(rows[a], rows[b]) })
	return ready[:manyStarts]
}

// assumedLimit is the number of rows that a LIMIT is taken to ask for.
const assumedLimit = 100

// byRowsRead is for small tables and for locking reads, where the order decides what is locked.
func (b *block) byRowsRead(j *join, limit *restriction) estimator {
	return func(u *unit, have sourceSet, before estimate) estimate {
		rows := before.rows * b.rowsRead(u, limit, have)
		after := estimate{before.cost + rows, rows}
		if slices.ContainsFunc(j.conditions, func(t term) bool { return t.sources() == u.sources }) {
			after.rows /= 2
		}
		return after
	}
}

func (b *block) rowsRead(u *unit, limit *restriction, have sourceSet) float64 {
	switch {
	case u.optional != nil:
		return b.rowsRead(u.optional.units[0], limitOf(u.optional.conditions), have)
	case u.source.table == nil:
		return assumedRows / 10
	}
	rows := u.source.choosePath(limit, have, nil).rows
	if !b.LateLocks { // with those, a search is always better than a scan, which depends on every row
		rows *= min(1, b.measure(u.source)/assumedRows)
	}
	return max(1, rows)
}

// The costs of a search of an index, and of adding to and probing a hash table, in rows scanned.
const (
	searchCost = 15
	buildCost  = 4
	probeCost  = 2
)

// byTime is for queries of large tables. It takes an equality to be along a foreign key.
func (b *block) byTime(j *join, u *unit, have sourceSet, before estimate) estimate {
	if u.optional != nil {
		after := b.byTime(u.optional, u.optional.units[0], have, before)
		return estimate{after.cost, max(after.rows, before.rows)}
	}
	s, size := u.source, b.measure(u.source)
	about := j.about(s)
	own, _ := partition(about, func(t term) bool { return len(t.refs) > 0 && s.local(t) })
	read, kept, alone, joined := size, size, path{}, path{}
	if s.table != nil {
		alone, joined = s.choosePath(limitOf(own), 0, nil), s.choosePath(limitOf(about), have, nil)
		if read = alone.rows; !alone.unique {
			read = max(1, read*size/assumedRows)
		}
	}
	for range own {
		kept /= 4
	}
	kept = max(1, min(kept, read))
	cost, fanOut := before.rows*read, kept
	if _, probe := s.joinKeys(about, have); probe != nil {
		parents := size
		if !joined.unique && len(probe[0].refs) > 0 {
			parents = min(size, b.measure(probe[0].refs[0].source))
		}
		cost, fanOut = min(cost, read+buildCost*kept+probeCost*before.rows), kept/parents
		if joined.rows < alone.rows {
			cost = min(cost, before.rows*(searchCost+searchCost/2*(size/parents-1)))
		}
	}
	rows := max(1, before.rows*fanOut)
	return estimate{before.cost + cost + rows, rows}
}

// about returns the conditions that read a source.
func (j *join) about(s *source) (conditions []term) {
	for i := range j.conditions {
		if slices.ContainsFunc(j.conditions[i].refs, func(c *column) bool { return c.source == s }) {
			conditions = append(conditions, j.conditions[i])
		}
	}
	return conditions
}

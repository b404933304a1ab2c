package detect

import "slices"

const (
	// maxCycles bounds the cycles of two that are reported for one commit.
	maxCycles = 8
	// maxShortened is the longest cycle in which a shortcut is sought between every two parties.
	maxShortened = 4
)

// findCycles reports the cycles that a transaction closes: among transactions, or else among units.
func (d *Detector) findCycles(t *txn) {
	cycles := d.cyclesThrough(t, false)
	if len(cycles) == 0 && len(d.units) > 0 {
		cycles = d.cyclesThrough(t, true)
	}
	var patterns []string
	for _, cycle := range cycles {
		cycle, links := shorten(cycle)
		if links == nil || !isNews(cycle) {
			continue
		}
		f := classify(cycle, links)
		if pattern := f.pattern(); !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
			d.publish(f, pattern)
		}
	}
}

// cyclesThrough searches breadth first. It returns the cycles of two or, if there are none, a shortest one.
func (d *Detector) cyclesThrough(t *txn, byUnit bool) (cycles [][]party) {
	if len(t.later) == 0 && (!byUnit || t.unit == nil) {
		return nil
	}
	type step struct {
		party party
		from  int
	}
	var steps []step
	d.visit++
	reach := func(u *txn, from int) {
		steps = append(steps, step{u.party(byUnit), from})
		for _, member := range u.party(byUnit) {
			member.visited = d.visit
		}
	}
	isStart := func(u *txn) bool { return u == t || byUnit && t.unit != nil && u.unit == t.unit }
	reach(t, -1)
	for i := 0; i < len(steps) && len(cycles) < maxCycles && (cycles == nil || steps[i].from == 0); i++ {
		if i > 0 && slices.ContainsFunc(steps[i].party, func(u *txn) bool { return slices.ContainsFunc(u.later, isStart) }) {
			var cycle []party
			for at := i; at >= 0; at = steps[at].from {
				cycle = append(cycle, steps[at].party)
			}
			slices.Reverse(cycle)
			cycles = append(cycles, cycle)
			continue
		}
		for _, member := range steps[i].party {
			for _, u := range member.later {
				if u.visited != d.visit {
					reach(u, i)
				}
			}
		}
	}
	return cycles
}

// shorten takes the direct edges that link left out. It returns, with the parties that remain, the
// dependencies of each on the way to the next, or none if a limit has dropped one.
func shorten(cycle []party) (short []party, links [][]dependency) {
	n := len(cycle)
	for i := 0; i < n; {
		var found []dependency
		next := n
		if i == 0 {
			next--
		}
		for ; next > i; next-- {
			if n <= maxShortened || next == i+1 || next == n {
				if found = between(cycle[i], cycle[next%n]); found != nil {
					break
				}
			}
		}
		if found == nil {
			return nil, nil
		}
		short, links, i = append(short, cycle[i]), append(links, found), next
	}
	return short, links
}

// isNews is false if an earlier transaction of a unit has already closed a cycle with these parties.
func isNews(cycle []party) bool {
	for _, p := range cycle {
		if u := p[0].unit; len(p) > 1 && !slices.ContainsFunc(cycle, func(other party) bool { return !u.reported[other[0].id] }) {
			return false
		}
	}
	for _, p := range cycle {
		if u := p[0].unit; u != nil {
			if u.reported == nil {
				u.reported = map[uint64]bool{}
			}
			for _, other := range cycle {
				u.reported[other[0].id] = true
			}
		}
	}
	return true
}

// A dependency is one reason for an edge.
type dependency struct {
	kind Dependency
	// change is the write or, of two, the later. The other side is read, or else earlier.
	change, earlier *change
	read            *read
	effect          effect
}

// maxReasons bounds the dependencies of one kind that are kept for an edge.
const maxReasons = 64

// between returns the reasons why one party must come before another.
func between(from, to party) (reasons []dependency) {
	first, second, ofKind := from.searcher(), to.searcher(), 0
	add := func(reason dependency) {
		if len(reasons) > 0 && reasons[len(reasons)-1].kind != reason.kind {
			ofKind = 0
		}
		if ofKind++; ofKind <= maxReasons {
			reasons = append(reasons, reason)
		}
	}
	searches := func(readers party, changesIn searcher, kind Dependency) {
		var r *read
		compare := func(changes []*change) {
			for _, c := range changes {
				if saw, missed := r.sees(c); kind == WriteRead && !saw || kind == ReadWrite && !missed {
					continue
				}
				if e := r.effectOf(c); e != noEffect {
					add(dependency{kind: kind, change: c, read: r, effect: e})
				}
			}
		}
		for _, t := range readers {
			for _, r = range t.reads {
				changesIn(r.index.Data, r.span, compare)
			}
		}
	}
	searches(to, first, WriteRead)
	for _, t := range to {
		for _, c := range t.changes {
			for _, u := range from {
				if earlier := u.changed[c.row]; earlier != nil && earlier.at < c.at && earlier.assigned&c.assigned != 0 {
					add(dependency{kind: WriteWrite, change: c, earlier: earlier})
				}
			}
		}
	}
	searches(from, second, ReadWrite)
	return reasons
}

// statements returns the statement on the side that comes first, and the one on the other.
func (p dependency) statements() (cause, effect *statement) {
	switch p.kind {
	case WriteWrite:
		return p.earlier.statement, p.change.statement
	case WriteRead:
		return p.change.statement, p.read.statement
	}
	return p.read.statement, p.change.statement
}

package detect

import (
	"maps"
	"slices"
	"time"
)

const (
	firstSweep = 256
	// recent is how many committed transactions are kept for Graph, whether or not they are needed.
	recent = 16
	// unitLife is how long after its latest commit a unit of work is taken to be over.
	unitLife = 10 * time.Second
)

// sweep drops the transactions that can be on no future cycle.
//
// A new edge into a committed transaction can only come from one that was open while it ran, or
// lead into its unit. So a future cycle must enter the graph at such a one, and stay among those
// that it reaches.
func (d *Detector) sweep() {
	horizon := never
	for t := range d.open {
		horizon = min(horizon, t.began)
	}
	var reached []*txn
	d.visit++
	reach := func(t *txn) {
		if t.visited != d.visit {
			for _, member := range t.party(true) {
				member.visited, reached = d.visit, append(reached, member)
			}
		}
	}
	now := time.Now()
	for i, t := range d.kept {
		if t.ended > horizon || i >= len(d.kept)-recent || t.unit != nil && now.Sub(t.unit.used) < unitLife {
			reach(t)
		}
	}
	for len(reached) > 0 {
		t := reached[0]
		reached = reached[1:]
		for _, u := range t.later {
			reach(u)
		}
	}
	count := 0
	d.weight = 0
	for _, t := range slices.Backward(d.kept) {
		if t.visited != d.visit {
			continue
		}
		if count >= maxTransactions || d.weight+t.weight > maxWeight {
			t.visited = 0
			d.forget("too much has happened while a transaction or a unit of work stayed open")
			continue
		}
		count, d.weight = count+1, d.weight+t.weight
	}
	d.dropUnvisited()
	d.sweepAt = max(firstSweep, 2*len(d.kept))
}

func (d *Detector) dropUnvisited() {
	dropped := func(t *txn) bool { return t.visited != d.visit }
	d.kept, d.ledger = slices.DeleteFunc(d.kept, dropped), ledger{}
	for _, t := range d.kept {
		t.later = slices.DeleteFunc(t.later, dropped)
		for _, r := range t.reads {
			if r.overtaken != nil && dropped(r.overtaken.txn) {
				r.overtaken = nil
			}
		}
		d.ledger.addChanges(t)
		d.ledger.addReads(t)
	}
	maps.DeleteFunc(d.units, func(_ string, u *unit) bool {
		u.members = slices.DeleteFunc(u.members, dropped)
		return len(u.members) == 0
	})
}

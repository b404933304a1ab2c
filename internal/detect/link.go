package detect

import (
	"slices"
	"time"

	"github.com/isola/isola/internal/isolation"
)

// A unit is a unit of work: transactions that count as one.
type unit struct {
	members []*txn
	used    time.Time
	// reported holds the transactions that have been on a reported cycle with it.
	reported map[uint64]bool
}

// admit adds a transaction that has ended to the graph, and reports what it completes.
func (d *Detector) admit(t *txn) {
	if t.weight > maxWeight {
		d.forget("a transaction read or wrote over a million rows")
		return
	}
	if t.state == RolledBack && t.source.Unit != "" { // its unit may have learnt from the failure
		d.excuse(t)
	}
	if t.state == RolledBack && (len(t.writes) == 0 || !d.dirtyReads.Load()) || len(t.statements) == 0 {
		return
	}
	if d.ledger == nil {
		d.ledger, d.units = ledger{}, map[string]*unit{}
	}
	if t.state == RolledBack {
		t.reads, t.dirty = nil, false
	} else {
		t.settle()
		d.join(t)
		d.excuse(t)
		if d.link(t) {
			d.findCycles(t)
		}
		d.ledger.addChanges(t)
		d.ledger.addReads(t)
	}
	if d.dirtyReads.Load() {
		d.findDirtyReads(t)
	}
	d.kept, d.weight = append(d.kept, t), d.weight+t.weight
	if len(d.kept) >= d.sweepAt || d.weight > 2*maxWeight {
		d.sweep()
	}
}

func (d *Detector) join(t *txn) {
	if t.source.Unit == "" {
		return
	}
	if t.unit = d.units[t.source.Unit]; t.unit == nil {
		t.unit = &unit{}
		d.units[t.source.Unit] = t.unit
	}
	t.unit.members, t.unit.used = append(t.unit.members, t), time.Now()
}

// A party is a transaction, or all those of a unit.
type party []*txn

func (t *txn) party(byUnit bool) party {
	if byUnit && t.unit != nil {
		return t.unit.members
	}
	return party{t}
}

// link adds the edges between a transaction and those before it, and reports whether it has any.
//
// The writers of a column are chained by their own edges. So a read needs one only from the last
// that it saw and to the first that it missed, and a write only from the last before it.
func (d *Detector) link(t *txn) (linked bool) {
	after := func(u *txn) {
		if u.precedes != t.id {
			u.precedes, u.later, linked = t.id, append(u.later, t), true
		}
	}
	before := func(u *txn) {
		if u.follows != t.id {
			u.follows, t.later, linked = t.id, append(t.later, u), true
		}
	}
	for _, r := range t.reads {
		d.ledger.changesIn(r.index.Data, r.span, func(changes []*change) {
			var chained isolation.Columns
			for _, c := range slices.Backward(changes) {
				if c.assigned&chained != 0 {
					chained |= c.assigned
				} else if r.effectOf(c) != noEffect {
					saw, missed := r.sees(c)
					if saw {
						chained |= c.assigned
						after(c.txn)
					}
					if missed {
						r.overtaken = c
						before(c.txn)
					}
				}
			}
		})
	}
	for _, c := range t.changes {
		var chained isolation.Columns
		for _, earlier := range slices.Backward(d.ledger.changesOf(c.row)) {
			if earlier.assigned&c.assigned&^chained != 0 {
				after(earlier.txn)
				if chained |= earlier.assigned; c.assigned&^chained == 0 {
					break
				}
			}
		}
		d.ledger.readsOf(c, func(r *read) {
			if o := r.overtaken; o != nil && o.row == c.row && o.assigned&c.assigned != 0 || r.effectOf(c) == noEffect {
				return
			}
			saw, missed := r.sees(c)
			if saw {
				before(r.txn)
			}
			if missed {
				r.overtaken = c
				after(r.txn)
			}
		})
	}
	return linked
}

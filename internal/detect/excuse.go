package detect

import "slices"

// excuse honours optimistic checks. A statement that tries its luck, and loses to another's change,
// tells its party that what it had read of that row is stale. Those reads then no longer count,
// unless the transaction goes on as if it had won.
func (d *Detector) excuse(t *txn) {
	for i, guard := range t.reads {
		if !guard.collided && (!guard.Writes || !guard.unique || guard.filter == nil || guard.statement.wrote || t.state == RolledBack) {
			continue
		}
		d.ledger.changesIn(guard.index.Data, guard.span, func(changes []*change) {
			for _, c := range slices.Backward(changes) {
				if saw, _ := guard.sees(c); saw && t.givesWay(c, guard, t.reads[i+1:]) {
					t.excuse(c, t.reads[:i])
					if u := d.units[t.source.Unit]; u != nil {
						u.excuse(c, t, guard.start)
					}
					return
				}
			}
		})
	}
}

// givesWay reports whether a change foiled a guard, and the transaction took notice.
func (t *txn) givesWay(c *change, guard *read, later []*read) bool {
	if !guard.collided { // an UPDATE or DELETE of one row by its key, with a further condition
		return guard.effectOf(c) == removes && (len(t.changes) == 0 || t.changed[c.row] != nil)
	}
	overwrites := func(w write) bool { return w.statement == guard.statement && w.row == c.row && w.undone == never }
	fetches := func(r *read) bool {
		if r.index.Rows.Data != c.row.table || r.Writes || r.Reading == keyCheck.Reading {
			return false
		}
		saw, _ := r.sees(c)
		return saw && r.effectOf(c) == adds
	}
	return !guard.spans(c.row.key, c.before) && guard.spans(c.row.key, c.after) && !slices.ContainsFunc(t.writes, overwrites) &&
		(len(t.changes) == 0 || slices.ContainsFunc(later, fetches))
}

// excuse is for the reads that the unit's other transactions had begun by some time.
func (u *unit) excuse(c *change, except *txn, upTo tick) {
	for _, t := range u.members {
		if t != except {
			t.excuse(c, slices.DeleteFunc(slices.Clone(t.reads), func(r *read) bool { return r.start > upTo }))
		}
	}
}

func (t *txn) excuse(c *change, reads []*read) {
	excused := false
	for _, r := range reads {
		if r.index.Rows.Data != c.row.table || r.excused[c.row.key] || r.statement.wrote {
			continue
		}
		if _, missed := r.sees(c); missed {
			if r.excused == nil {
				r.excused = map[string]bool{}
			}
			r.excused[c.row.key], excused = true, true
		}
	}
	if excused {
		t.later = slices.DeleteFunc(t.later, func(u *txn) bool { return between(party{t}, party{u}) == nil })
	}
}

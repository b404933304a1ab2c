package history

import (
	"cmp"
	"maps"
	"slices"
)

// A write is an append, with its place in its key's final list or -1.
type write struct {
	txn, key, place int
	undone          bool
}

type checker struct {
	promise   Promise
	txns      []Txn
	final     map[int][]int
	writes    map[int]*write // by value
	committed []bool
	order     order
}

// Check returns the first anomaly that the promise forbids, or nil. The final lists must have been
// read after every transaction had ended. But for sorting, time is linear in the history's size.
func Check(p Promise, txns []Txn, final map[int][]int) *Anomaly {
	c := &checker{promise: p, txns: txns, final: final, writes: map[int]*write{}, committed: make([]bool, len(txns))}
	c.order.moments = 2 * len(txns)
	for _, phase := range []func() *Anomaly{c.placeWrites, c.settleOutcomes, c.orderSteps} {
		if a := phase(); a != nil {
			return a
		}
	}
	if cycle := c.order.cycle(); cycle != nil {
		return c.describe(cycle)
	}
	c.orderByClock()
	if cycle := c.order.cycle(); cycle != nil {
		a := c.describe(cycle)
		a.Name += " in real time"
		return a
	}
	return nil
}

func (c *checker) commit(txn int) moment { return moment(2 * txn) }

func (c *checker) start(txn int) moment {
	if c.promise == Serializable {
		return c.commit(txn)
	}
	return c.commit(txn) + 1
}

func (c *checker) placeWrites() *Anomaly {
	for i, t := range c.txns {
		for _, s := range t.Steps {
			if s.Value != 0 {
				c.writes[s.Value] = &write{txn: i, key: s.Key, place: -1, undone: s.Undone}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.final)) {
		for place, v := range c.final[key] {
			w := c.writes[v]
			switch {
			case w == nil || w.key != key || w.place >= 0:
				return anomaly("garbage", "key %d ends as %v, with a %d that nobody put there", key, c.final[key], v)
			case w.undone || c.txns[w.txn].Outcome == Refused:
				return anomaly("refused write kept", "key %d ends with %d of %+v", key, v, c.txns[w.txn])
			}
			w.place, c.committed[w.txn] = place, true
		}
	}
	return nil
}

// settleOutcomes takes a transaction of unknown outcome to have committed if any of it is there.
func (c *checker) settleOutcomes() *Anomaly {
	for i, t := range c.txns {
		c.committed[i] = c.committed[i] || t.Outcome == Acknowledged
		for _, s := range t.Steps {
			if c.committed[i] && s.Value != 0 && !s.Undone && c.writes[s.Value].place < 0 {
				return anomaly("lost write", "key %d ends as %v, without %d of %+v", s.Key, c.final[s.Key], s.Value, t)
			}
		}
	}
	return nil
}

func (c *checker) orderSteps() *Anomaly {
	for i, t := range c.txns {
		view, own := c.start(i), map[int][]int{}
		for _, s := range t.Steps {
			if s.Value != 0 && !s.Undone {
				own[s.Key] = append(own[s.Key], s.Value)
				if a := c.orderAppend(i, s, own[s.Key]); a != nil {
					return a
				}
			}
			if c.promise == StatementSnapshots && len(s.Reads) > 0 {
				view = c.order.after(view)
			}
			for _, r := range s.Reads {
				if a := c.orderRead(i, view, r, own[r.Key]); a != nil {
					return a
				}
			}
		}
		if view != c.commit(i) {
			c.order.add(edge{from: view, to: c.commit(i)})
		}
	}
	return nil
}

// orderAppend is given the transaction's appends to the key so far, this one included.
func (c *checker) orderAppend(txn int, s Step, own []int) *Anomaly {
	place, list := c.writes[s.Value].place, c.final[s.Key]
	switch {
	case place < 0:
	case len(own) > 1 && place != c.writes[own[len(own)-2]].place+1:
		return anomaly("G0", "key %d ends as %v, which splits one transaction's %v", s.Key, list, own)
	case len(own) == 1 && place > 0:
		earlier, to := c.writes[list[place-1]].txn, c.commit(txn)
		if c.promise >= SnapshotIsolation {
			to = c.start(txn)
		}
		c.order.add(edge{c.commit(earlier), to, overwrote, s.Key, earlier, txn})
	}
	return nil
}

// orderRead is given the transaction's appends to the key before the read.
func (c *checker) orderRead(txn int, view moment, r Read, own []int) *Anomaly {
	n, list := len(r.List)-len(own), c.final[r.Key]
	if n < 0 || !slices.Equal(r.List[n:], own) {
		return anomaly("own write missed", "key %d read as %v by %+v", r.Key, r.List, c.txns[txn])
	}
	dirty := c.promise == OrderedWrites && !r.Locked
	for place, v := range r.List[:n] {
		switch w := c.writes[v]; {
		case w == nil || w.key != r.Key || w.txn == txn:
			return anomaly("garbage", "key %d read with %d by %+v", r.Key, v, c.txns[txn])
		case dirty:
		case w.place < 0:
			return anomaly("G1a", "%+v read %d of %+v", c.txns[txn], v, c.txns[w.txn])
		case w.place != place:
			return anomaly("incompatible order", "key %d ends as %v but was read as %v", r.Key, list, r.List)
		case place == n-1 && n < len(list) && c.writes[list[n]].txn == w.txn:
			return anomaly("G1b", "%+v read %d without the rest of %+v", c.txns[txn], v, c.txns[w.txn])
		}
	}
	if dirty || len(own) > 0 || !c.committed[txn] {
		return nil
	}
	if r.Locked {
		c.readAt(c.commit(txn), txn, r)
	}
	if !r.Locked || c.promise == SnapshotIsolation {
		c.readAt(view, txn, r)
	}
	return nil
}

// readAt puts a moment between the last write that a read saw and the first that it missed.
func (c *checker) readAt(m moment, reader int, r Read) {
	n, list := len(r.List), c.final[r.Key]
	if n > 0 {
		writer := c.writes[list[n-1]].txn
		c.order.add(edge{c.commit(writer), m, saw, r.Key, writer, reader})
	}
	if n < len(list) {
		if writer := c.writes[list[n]].txn; writer != reader {
			c.order.add(edge{m, c.commit(writer), missed, r.Key, reader, writer})
		}
	}
}

// orderByClock links commits to later starts through a chain of moments, so as not to link each pair.
func (c *checker) orderByClock() {
	type event struct {
		tick  int64
		txn   int
		ended bool
	}
	var events []event
	for i, t := range c.txns {
		if c.committed[i] {
			events = append(events, event{t.Began, i, false})
		}
		if t.Outcome == Acknowledged {
			events = append(events, event{t.Ended, i, true})
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.tick, b.tick) })
	now := c.order.newMoment()
	for _, e := range events {
		if e.ended {
			now = c.order.after(now)
			c.order.add(edge{from: c.commit(e.txn), to: now})
		} else {
			c.order.add(edge{from: now, to: c.start(e.txn)})
		}
	}
}

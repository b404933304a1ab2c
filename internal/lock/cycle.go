package lock

import "slices"

// A Wait is a request and one lock that is in its way.
type Wait struct{ Wanted, Blocker Lock }

// Waits returns what a request waits for, or nothing once it has been answered.
func (t *Table) Waits(r *Request) (waits []Wait) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.state == Waiting {
		r.blockers(t.queues[r.Resource], func(other *Request) bool {
			waits = append(waits, Wait{r.describe(), other.describe()})
			return true
		})
	}
	return waits
}

// Cycle returns the waits of the deadlock that the client has just lost, starting with its own.
func (c *Client) Cycle() (cycle []Wait) {
	cycle, c.cycle = c.cycle, nil
	return cycle
}

// sacrifice ends the wait of a deadlock's victim, and leaves it the reason.
func (t *Table) sacrifice(r *Request) {
	r.Holder.client.cycle = t.shortestCycle(r)
	t.cancel(r, Deadlocked)
}

// shortestCycle searches breadth first, so that it leaves out those who merely queue alongside.
func (t *Table) shortestCycle(victim *Request) (cycle []Wait) {
	type step struct {
		wanted, blocker *Request
		before          *step
	}
	var closing *step
	search, queue := t.tick(), []*step{nil}
	for ; len(queue) > 0 && closing == nil; queue = queue[1:] {
		r := victim
		if queue[0] != nil {
			r = queue[0].blocker.Holder.client.waiting
		}
		r.blockers(t.queues[r.Resource], func(blocker *Request) bool {
			switch c := blocker.Holder.client; {
			case c == victim.Holder.client:
				closing = &step{r, blocker, queue[0]}
			case c.visited != search && c.waiting != nil && c.waiting.Holder.family == r.Holder.family:
				c.visited, queue = search, append(queue, &step{r, blocker, queue[0]})
			}
			return closing == nil
		})
	}
	for s := closing; s != nil; s = s.before {
		cycle = append(cycle, Wait{s.wanted.describe(), s.blocker.describe()})
	}
	slices.Reverse(cycle)
	return cycle
}

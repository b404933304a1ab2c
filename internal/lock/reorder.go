package lock

import "slices"

// maxArrangements bounds the search for an order of the queues, which is exponential at worst.
const maxArrangements = 1000

// overtaken returns the first waiter that r's client already blocks, or nil. Queueing behind that
// one would be a deadlock.
func (r *Request) overtaken(first *Request) *Request {
	if !r.Holder.client.holdsAny(first) {
		return nil
	}
	for waiter := first; waiter != nil; waiter = waiter.next {
		for held := first; held != nil && waiter.state == Waiting; held = held.next {
			if held.Holder.client == r.Holder.client && r.Holder.family.Blocks(waiter, held, true) {
				return waiter
			}
		}
	}
	return nil
}

func (c *Client) holdsAny(first *Request) bool {
	for r := first; r != nil; r = r.next {
		if r.Holder.client == c && r.state == Granted {
			return true
		}
	}
	return false
}

func (t *Table) linkBeforeNext(r, first *Request) {
	if first == r.next {
		t.queues[r.Resource] = r
		return
	}
	for first.next != r.next {
		first = first.next
	}
	first.next = r
}

// A softWait is one that comes only from the order of a queue: both requests are waiting.
type softWait struct{ behind, ahead *Request }

// A rearrangement is a search for soft waits whose reversal leaves no cycle.
type rearrangement struct {
	*Table
	start    *Client
	original [][]*Request // the queues that it has touched, as they were
	tried    int
}

// untangle deals with the cycles that a new wait of c has closed.
func (t *Table) untangle(c *Client) {
	a := rearrangement{Table: t, start: c}
	if !a.solve(nil) {
		a.arrange(nil)
		t.sacrifice(c.waiting)
		return
	}
	for _, queue := range a.original {
		t.admit(t.queues[queue[0].Resource])
	}
}

// solve reports whether reversing these waits, and perhaps more, is enough. If so, it is done.
func (a *rearrangement) solve(reversed []softWait) bool {
	if a.tried++; a.tried > maxArrangements || !a.arrange(reversed) {
		return false
	}
	var candidates []softWait
	curable := func(c *Client) bool {
		soft, found := a.cycle(c, c, a.tick())
		if found {
			candidates = soft
		}
		return !found || len(soft) > 0
	}
	for _, w := range reversed {
		if !curable(w.behind.Holder.client) || !curable(w.ahead.Holder.client) {
			return false
		}
	}
	return curable(a.start) && (candidates == nil || slices.ContainsFunc(candidates, func(w softWait) bool {
		return a.solve(append(slices.Clip(reversed), w))
	}))
}

// cycle looks for a path of waits from c to the goal, and returns its soft ones from the last.
func (t *Table) cycle(goal, c *Client, search uint64) (soft []softWait, found bool) {
	r := c.waiting
	if r == nil || c.visited == search {
		return nil, false
	}
	c.visited = search
	first := t.queues[r.Resource]
	// An earlier request for the same mode waits for nobody that r does not, unless for c itself.
	// Passing over those keeps the search of a long queue linear.
	holds := c.holdsAny(first)
	for _, state := range [...]State{Granted, Waiting} {
		r.blockers(first, func(blocker *Request) bool {
			redundant := state == Waiting && blocker.Mode == r.Mode && !holds && blocker.Holder.client != goal
			if blocker.state != state || redundant {
				return true
			}
			if found = blocker.Holder.client == goal; !found {
				soft, found = t.cycle(goal, blocker.Holder.client, search)
			}
			if found && state == Waiting {
				soft = append(soft, softWait{r, blocker})
			}
			return !found
		})
		if found {
			break
		}
	}
	return soft, found
}

// arrange puts the queues as near to their original order as the reversals allow, or reports that
// those contradict each other.
func (a *rearrangement) arrange(reversed []softWait) bool {
	for _, w := range reversed {
		a.remember(w.behind.Resource)
	}
	for _, queue := range a.original {
		var first *Request
		order := slices.Clone(queue)
		for n := len(order); n > 0; n-- {
			last := lastFree(order[:n], reversed)
			if last < 0 {
				return false
			}
			r := order[last]
			copy(order[last:n], order[last+1:n])
			r.next, first = first, r
		}
		a.queues[first.Resource] = first
	}
	return true
}

// lastFree returns the position of the last request that need not precede another of them, or -1.
func lastFree(requests []*Request, reversed []softWait) int {
	for i, r := range slices.Backward(requests) {
		if !slices.ContainsFunc(reversed, func(w softWait) bool { return w.behind == r && slices.Contains(requests, w.ahead) }) {
			return i
		}
	}
	return -1
}

func (a *rearrangement) remember(resource Resource) {
	if slices.ContainsFunc(a.original, func(queue []*Request) bool { return queue[0].Resource == resource }) {
		return
	}
	var queue []*Request
	for r := a.queues[resource]; r != nil; r = r.next {
		queue = append(queue, r)
	}
	a.original = append(a.original, queue)
}

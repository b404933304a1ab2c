package lock

// breakDeadlocks ends one wait on each cycle through c.
func (t *Table) breakDeadlocks(c *Client) {
	for c.waiting != nil {
		cycle := t.pathTo(c, c.waiting, t.tick())
		if cycle == nil {
			return
		}
		t.sacrifice(lightest(cycle))
	}
}

// pathTo returns the waits that lead from r to the goal, from the last back to r, or nil.
func (t *Table) pathTo(goal *Client, r *Request, search uint64) (path []*Request) {
	family := r.Holder.family
	r.blockers(t.queues[r.Resource], func(blocker *Request) bool {
		switch c := blocker.Holder.client; {
		case c == goal:
			path = []*Request{r}
		case c.visited != search && c.waiting != nil && c.waiting.Holder.family == family:
			c.visited = search
			if rest := t.pathTo(goal, c.waiting, search); rest != nil {
				path = append(rest, r)
			}
		}
		return path == nil && !family.FirstBlockerOnly
	})
	return path
}

// lightest picks the victim. A tie goes against the request that closed the cycle, and then
// against the nearest one that it waits for.
func lightest(cycle []*Request) *Request {
	victim := cycle[0]
	weight := victim.Holder.family.Weight
	for _, r := range cycle[1:] {
		if weight(r) <= weight(victim) {
			victim = r
		}
	}
	return victim
}

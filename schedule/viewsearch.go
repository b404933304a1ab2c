package schedule

import "slices"

// A viewSearch builds a serial order from the front, and backtracks.
//
// A transaction may go next if its forced predecessors have gone and it overwrites no version that
// another has yet to read. Then every read finds its source, and the final writers come last.
type viewSearch struct {
	*forcedGraph
	waiting  []int32 // by transaction: forced predecessors not yet placed
	current  []int32 // by item: its version after the placed transactions
	writers  []int32 // by item: those not yet placed
	replaced []int32 // by access: the version that it overwrote
	budget   int
}

func (v *view) search(f *forcedGraph, nodes []int32, budget int) Serializability {
	s := &viewSearch{
		forcedGraph: f, budget: budget,
		waiting: make([]int32, len(v.txns)), replaced: make([]int32, len(v.accesses)),
		current: make([]int32, len(v.items)), writers: make([]int32, len(v.items)),
	}
	for item := range int32(len(v.items)) {
		s.current[item] = v.initial(item)
	}
	for _, a := range v.accesses {
		if a.writes() && !v.txns[a.txn].aborted {
			s.writers[a.item]++
		}
	}
	var candidates, order []int32
	for _, node := range nodes {
		if t := f.txnOf(node); t != none && !v.txns[t].aborted {
			candidates = append(candidates, t)
			s.budget += s.cost(t) // an order found with no wrong turn is free
			s.addWaits(t, 1)
		}
	}
	for _, group := range s.independentGroups(candidates) {
		found := s.arrange(group)
		switch {
		case found != nil:
			order = append(order, found...)
		case s.budget < 0:
			return Serializability{Finding: v.explain(Undecided, "the search has spent its budget of %d steps", budget)}
		default:
			slices.Sort(group)
			return Serializability{Finding: v.explain(No, "a search of all orders of %s finds none with the same reads and final writes", list(v.numbers(group), ", ", Txn.String))}
		}
	}
	return Serializability{
		Finding: Finding{Verdict: Yes, Reason: "a serial order has the same reads and final writes"},
		Orders:  [][]Txn{v.numbers(order)},
	}
}

// independentGroups splits transactions into groups that share no written item, so that a dead end
// in one is not met again for each order of another. Small groups come first, as the budget is shared.
func (s *viewSearch) independentGroups(txns []int32) (groups [][]int32) {
	leader := upTo(len(s.txns))
	find := func(t int32) int32 {
		for ; leader[t] != t; t = leader[t] {
			leader[t] = leader[leader[t]]
		}
		return t
	}
	anchor := slices.Repeat([]int32{none}, len(s.items))
	for _, a := range s.accesses {
		if s.writers[a.item] > 0 && !s.txns[a.txn].aborted {
			if anchor[a.item] == none {
				anchor[a.item] = a.txn
			}
			leader[find(a.txn)] = find(anchor[a.item])
		}
	}
	groupOf := slices.Repeat([]int{none}, len(s.txns))
	for _, t := range txns {
		g := &groupOf[find(t)]
		if *g == none {
			*g, groups = len(groups), append(groups, nil)
		}
		groups[*g] = append(groups[*g], t)
	}
	slices.SortStableFunc(groups, func(a, b []int32) int { return len(a) - len(b) })
	return groups
}

// arrange returns an order of a group, or nil if there is none or the budget is spent.
func (s *viewSearch) arrange(group []int32) []int32 {
	type move struct {
		member, previous int32
		safe             bool
	}
	var (
		end   = int32(len(group))
		moves []move
		// The members not yet placed are a list, which starts and stops at end.
		next     = append(upTo(len(group) + 1)[1:], 0)
		previous = end // the member before the one to try

		// What may follow depends on which members are placed and not on their order. So in a
		// group that fits a word, no set of them is explored twice.
		placed   uint64
		deadEnds = map[uint64]bool{}
	)
	for len(moves) < len(group) {
		if s.budget--; s.budget < 0 {
			return nil
		}
		if member := next[previous]; member != end {
			t := group[member]
			if s.waiting[t] == 0 && !deadEnds[placed|1<<member] {
				s.budget -= s.cost(t) - 1
				if allowed, safe := s.judge(t); allowed {
					s.place(t)
					moves = append(moves, move{member, previous, safe})
					next[previous], previous, placed = next[member], end, placed|1<<member
					continue
				}
			}
			previous = member
			continue
		}
		// If a safe move led nowhere, no other move in its place would do better.
		for safe := true; safe; moves = moves[:len(moves)-1] {
			if len(moves) == 0 {
				return nil
			}
			if len(group) <= 64 {
				deadEnds[placed] = true
			}
			m := moves[len(moves)-1]
			s.unplace(group[m.member])
			next[m.previous], previous, placed, safe = m.member, m.member, placed&^(1<<m.member), m.safe
		}
	}
	order := make([]int32, len(moves))
	for i, m := range moves {
		order[i] = group[m.member]
	}
	return order
}

func (s *viewSearch) cost(t int32) int {
	return 1 + len(s.accessesOfTxn.Of(t)) + len(s.Out(s.node[t]))
}

// judge reports whether t may go next, and whether that is safe: it is unless t's readers would
// then hold up another writer.
func (s *viewSearch) judge(t int32) (allowed, safe bool) {
	safe = true
	for _, i := range s.accessesOfTxn.Of(t) {
		if a := &s.accesses[i]; a.writes() {
			others := s.readers[s.current[a.item]]
			if s.source[i] != none {
				others--
			}
			if others > 0 {
				return false, false
			}
			safe = safe && (s.readers[i] == 0 || s.writers[a.item] == 1)
		}
	}
	return true, safe
}

// place appends t to the order. From here on, readers counts only those not yet placed.
func (s *viewSearch) place(t int32) {
	s.addWaits(t, -1)
	for _, i := range s.accessesOfTxn.Of(t) {
		if s.source[i] != none {
			s.readers[s.source[i]]--
		}
		if a := &s.accesses[i]; a.writes() {
			s.replaced[i], s.current[a.item] = s.current[a.item], i
			s.writers[a.item]--
		}
	}
}

func (s *viewSearch) unplace(t int32) {
	s.addWaits(t, 1)
	for _, i := range s.accessesOfTxn.Of(t) {
		if s.source[i] != none {
			s.readers[s.source[i]]++
		}
		if a := &s.accesses[i]; a.writes() {
			s.current[a.item] = s.replaced[i]
			s.writers[a.item]++
		}
	}
}

// addWaits skips junctions: judge already keeps writers behind the readers of an initial value.
func (s *viewSearch) addWaits(t, delta int32) {
	s.Successors(s.node[t], func(node int32) {
		if successor := s.txnOf(node); successor != none {
			s.waiting[successor] += delta
		}
	})
}

package schedule

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/graph"
)

// A crossing is a conflict from T to U on an item x, and one from U to T on another item y.
type crossing struct{ x, y link }

// A side says which steps may form one of a crossing's conflicts. For an access that has no such
// step, first gives never and second gives none.
type side struct{ first, second func(*access) int32 }

// A finder looks for a crossing among the paths between two nodes.
type finder func(paths []path, x, y side) (crossing, bool)

var (
	lastWrite = func(a *access) int32 { return a.lastWrite }

	missesWrite = side{(*access).firstInput, lastWrite}
	seesWrite   = side{func(a *access) int32 { return a.firstWrite }, func(a *access) int32 { return a.lastInput }}
	// A reader that writes the item too collides with the writer, which is not skew.
	onlyMissesWrite = side{func(a *access) int32 {
		if a.writes() {
			return never
		}
		return a.first
	}, lastWrite}
)

// skews looks for read skew and write skew.
//
// Either is a cycle T, x, U, y in the graph that joins transactions to their items. Each such cycle
// is sought from its node of highest degree (Chiba and Nishizeki's method), so neither a hot item
// nor a long transaction makes the work quadratic. Many long transactions that share many items
// can still cost n√n, hence the budget.
func (s *Schedule) skews(components graph.Components, budget int) (readSkew, writeSkew Finding) {
	k := s.newSkewSearch(components, budget)
	readSkew, writeSkew = Finding{Verdict: No}, Finding{Verdict: No}
	for paths, find := range k.eachBundle {
		if readSkew.Verdict == No {
			c, found := find(paths, missesWrite, seesWrite)
			if !found {
				c, found = find(paths, seesWrite, missesWrite)
				c.x, c.y = c.y, c.x
			}
			if found {
				readSkew = s.explain(Yes, "%v sees only part of %v: %v comes before %v, but %v after %v",
					s.who(c.x.first), s.who(c.x.second), cite(c.x.first), cite(c.x.second), cite(c.y.second), cite(c.y.first))
			}
		}
		if writeSkew.Verdict == No {
			if c, found := find(paths, onlyMissesWrite, onlyMissesWrite); found {
				if c.y.first < c.x.first {
					c.x, c.y = c.y, c.x
				}
				writeSkew = s.explain(Yes, "each writes what the other has read: %v misses %v, and %v misses %v",
					cite(c.x.first), cite(c.x.second), cite(c.y.first), cite(c.y.second))
			}
		}
		if readSkew.Verdict == Yes && writeSkew.Verdict == Yes {
			break
		}
	}
	for _, f := range []*Finding{&readSkew, &writeSkew} {
		if f.Verdict == No && k.budget < 0 {
			*f = s.explain(Undecided, "the search has spent its budget of %d steps", budget)
		}
	}
	return readSkew, writeSkew
}

// A skewSearch walks a graph whose nodes are the transactions and then the items, and whose edges
// are accesses.
type skewSearch struct {
	*Schedule
	ofTxn, ofItem graph.Buckets
	degree        []int32
	budget        int
}

// A path is two accesses, which share a transaction or an item.
type path struct{ near, far *access }

// newSkewSearch keeps the accesses that could take part: by a transaction on a precedence cycle,
// to an item that several use and some write.
func (s *Schedule) newSkewSearch(c graph.Components, budget int) *skewSearch {
	written, kept := make([]bool, len(s.items)), make([]bool, len(s.accesses))
	for _, a := range s.accesses {
		written[a.item] = written[a.item] || a.writes()
	}
	k := &skewSearch{Schedule: s, budget: budget, degree: make([]int32, len(s.txns)+len(s.items))}
	for i, a := range s.accesses {
		if kept[i] = written[a.item] && len(s.accessesOfItem.Of(a.item)) > 1 && c.OnCycle(a.txn); kept[i] {
			k.degree[a.txn]++
			k.degree[len(s.txns)+int(a.item)]++
		}
	}
	group := func(n int, key func(*access) int32) graph.Buckets {
		return graph.Group(n, len(s.accesses), func(a int32) int32 {
			if !kept[a] {
				return none
			}
			return key(&s.accesses[a])
		})
	}
	k.ofTxn = group(len(s.txns), func(a *access) int32 { return a.txn })
	k.ofItem = group(len(s.items), func(a *access) int32 { return a.item })
	return k
}

func (k *skewSearch) isTxn(node int32) bool { return int(node) < len(k.txns) }

func (k *skewSearch) edges(node int32) []int32 {
	if k.isTxn(node) {
		return k.ofTxn.Of(node)
	}
	return k.ofItem.Of(node - int32(len(k.txns)))
}

// across returns the node at the other end of an access.
func (k *skewSearch) across(node int32, a *access) int32 {
	if k.isTxn(node) {
		return int32(len(k.txns)) + a.item
	}
	return a.txn
}

func (k *skewSearch) below(v, w int32) bool {
	return k.degree[v] < k.degree[w] || k.degree[v] == k.degree[w] && v > w
}

// eachBundle yields the paths between two nodes, if there are several, with the way to find a
// crossing among them.
func (k *skewSearch) eachBundle(yield func([]path, finder) bool) {
	var (
		bundles  [][]path // reused from one start to the next
		ends     []int32
		bundleOf = slices.Repeat([]int32{none}, len(k.degree))
	)
	for start := range int32(len(k.degree)) {
		for _, i := range k.edges(start) {
			near := &k.accesses[i]
			middle := k.across(start, near)
			if !k.below(middle, start) {
				continue
			}
			if k.budget -= int(k.degree[middle]); k.budget < 0 {
				return
			}
			for _, j := range k.edges(middle) {
				far := &k.accesses[j]
				end := k.across(middle, far)
				if !k.below(end, start) {
					continue
				}
				if bundleOf[end] == none {
					bundleOf[end], ends = int32(len(ends)), append(ends, end)
					if len(bundles) < len(ends) {
						bundles = append(bundles, nil)
					}
				}
				bundles[bundleOf[end]] = append(bundles[bundleOf[end]], path{near, far})
			}
		}
		find := crossingOfItems
		if k.isTxn(start) {
			find = crossingOfTxns
		}
		for i, end := range ends {
			if len(bundles[i]) > 1 && !yield(bundles[i], find) {
				return
			}
			bundles[i], bundleOf[end] = bundles[i][:0], none
		}
		ends = ends[:0]
	}
}

// crossingOfTxns is given T's and U's accesses to each item that they share.
func crossingOfTxns(paths []path, x, y side) (crossing, bool) {
	var earlier crossing // conflicts on the items before, so that x and y differ
	for _, p := range paths {
		c := crossing{link{x.first(p.near), x.second(p.far)}, link{y.first(p.far), y.second(p.near)}}
		switch {
		case c.x.inOrder() && earlier.y.inOrder():
			return crossing{c.x, earlier.y}, true
		case c.y.inOrder() && earlier.x.inOrder():
			return crossing{earlier.x, c.y}, true
		}
		if c.x.inOrder() {
			earlier.x = c.x
		}
		if c.y.inOrder() {
			earlier.y = c.y
		}
	}
	return crossing{}, false
}

// crossingOfItems is given the accesses to x and to y of each transaction that has both. It goes
// through x in time, keeping the candidate for T that comes latest to y. No transaction can cross
// itself, as the reads that count come before its own writes.
func crossingOfItems(paths []path, x, y side) (crossing, bool) {
	type event struct {
		onX, onY int32
		asT      bool
	}
	events := make([]event, 0, 16)
	for _, p := range paths {
		if t := (event{x.first(p.near), y.second(p.far), true}); t.onX != never && t.onY != none {
			events = append(events, t)
		}
		if u := (event{x.second(p.near), y.first(p.far), false}); u.onX != none && u.onY != never {
			events = append(events, u)
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.onX, b.onX) })
	t := event{onY: none}
	for _, e := range events {
		if e.asT && e.onY > t.onY {
			t = e
		} else if !e.asT && e.onY < t.onY {
			return crossing{link{t.onX, e.onX}, link{e.onY, t.onY}}, true
		}
	}
	return crossing{}, false
}

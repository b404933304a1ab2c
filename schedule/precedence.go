package schedule

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/graph"
)

// A Conflict is two steps of different transactions on one item, at least one of them a write.
type Conflict struct{ First, Second int }

// An Edge says that From precedes To in any conflict-equivalent serial order.
type Edge struct {
	From, To  Txn
	Conflicts []Conflict // the operations that force it
}

// Precedence is the precedence graph of the transactions that do not abort.
type Precedence struct {
	Edges     []Edge // one for each ordered pair, ascending
	Conflicts int64  // how many pairs of operations conflict

	// Above 100 transactions the graph is Reduced: Edges is a subset, of a size linear in the
	// schedule's length, in which each transaction reaches the same others.
	Reduced bool
	// AllConflicts holds unless the graph is reduced or has over 10,000 conflicts. Without it, each
	// edge lists one.
	AllConflicts bool
}

// A link is a conflict in half the space.
type link struct{ first, second int32 }

func (l link) inOrder() bool { return l.first < l.second }

// A conflictGraph has a node for each transaction, and a link behind each edge.
type conflictGraph struct {
	*graph.Graph
	links []link
	steps graph.Buckets // the steps on each item that were considered
}

func (s *Schedule) graphOf(links []link, steps graph.Buckets) *conflictGraph {
	edges := make([]graph.Edge, len(links))
	for i, l := range links {
		edges[i] = graph.Edge{From: s.ops[l.first].txn, To: s.ops[l.second].txn}
	}
	return &conflictGraph{graph.New(len(s.txns), edges), links, steps}
}

// conflictsAmong links each step to the write before it, and each read to the write after it.
// Every other conflict spans a chain of these, so reachability is that of the full graph.
func (s *Schedule) conflictsAmong(steps graph.Buckets) *conflictGraph {
	links := make([]link, 0, 2*len(s.ops)) // a step adds at most two
	add := func(first, second int32) {
		if s.ops[first].txn != s.ops[second].txn {
			links = append(links, link{first, second})
		}
	}
	for item := range int32(len(s.items)) {
		history, lastWrite := steps.Of(item), none
		for i, step := range history {
			if lastWrite != none {
				add(history[lastWrite], step)
			}
			if s.ops[step].kind == Write {
				for _, read := range history[lastWrite+1 : i] {
					add(read, step)
				}
				lastWrite = i
			}
		}
	}
	return s.graphOf(links, steps)
}

// precedence lists as much of the graph as the limits allow, and returns what it listed.
func (s *Schedule) precedence(g *conflictGraph, l limits) (Precedence, *conflictGraph) {
	p := Precedence{Conflicts: s.countConflicts(g.steps), Reduced: len(s.txns) > l.fullGraph}
	p.AllConflicts = !p.Reduced && p.Conflicts <= int64(l.conflicts)
	switch {
	case p.AllConflicts:
		g = s.graphOf(s.everyConflict(g.steps), g.steps)
	case !p.Reduced:
		g = s.graphOf(s.conflictPerPair(), g.steps)
	}
	p.Edges = make([]Edge, 0, len(g.links))
	conflicts := make([]Conflict, 0, len(g.links)) // shared by the edges; it never grows
	type arc struct {
		to int32
		link
	}
	var out []arc
	for from := range int32(len(s.txns)) {
		out = out[:0]
		for _, e := range g.Out(from) {
			out = append(out, arc{g.Edge(e).To, g.links[e]})
		}
		slices.SortFunc(out, func(a, b arc) int {
			return cmp.Or(cmp.Compare(a.to, b.to), cmp.Compare(a.first, b.first), cmp.Compare(a.second, b.second))
		})
		start := 0
		for i, a := range out {
			if i == 0 || a.to != out[i-1].to {
				p.Edges, start = append(p.Edges, Edge{From: s.txns[from].number, To: s.txns[a.to].number}), len(conflicts)
			} else if !p.AllConflicts {
				continue
			}
			conflicts = append(conflicts, Conflict{int(a.first), int(a.second)})
			p.Edges[len(p.Edges)-1].Conflicts = slices.Clip(conflicts[start:])
		}
	}
	return p, g
}

func (s *Schedule) countConflicts(steps graph.Buckets) (conflicts int64) {
	type tally struct{ steps, writes int32 }
	byAccess := make([]tally, len(s.accesses))
	for item := range int32(len(s.items)) {
		var all tally
		for _, step := range steps.Of(item) {
			own := &byAccess[s.ops[step].access]
			if s.ops[step].kind == Write {
				conflicts += int64(all.steps - own.steps)
				all.writes++
				own.writes++
			} else {
				conflicts += int64(all.writes - own.writes)
			}
			all.steps++
			own.steps++
		}
	}
	return conflicts
}

// everyConflict pairs each write with the steps of the item's other accesses, so its time follows
// the number of conflicts even if one transaction repeats itself at length.
func (s *Schedule) everyConflict(steps graph.Buckets) (links []link) {
	stepsOfAccess := graph.Group(len(s.accesses), len(s.ops), func(step int32) int32 { return s.ops[step].access })
	for item := range int32(len(s.items)) {
		accesses := s.survivingAccesses(item)
		for _, write := range steps.Of(item) {
			if s.ops[write].kind != Write {
				continue
			}
			for _, other := range accesses {
				if other == s.ops[write].access {
					continue
				}
				for _, step := range stepsOfAccess.Of(other) {
					if s.ops[step].kind == Read || write < step {
						links = append(links, link{min(write, step), max(write, step)})
					}
				}
			}
		}
	}
	return links
}

// conflictPerPair returns one conflict for each edge. It is for few transactions only.
func (s *Schedule) conflictPerPair() (links []link) {
	n := int32(len(s.txns))
	found := make([]bool, n*n)
	for item := range int32(len(s.items)) {
		accesses := s.survivingAccesses(item)
		for _, i := range accesses {
			a := &s.accesses[i]
			for _, j := range accesses {
				b := &s.accesses[j]
				if l, ok := a.precedes(b); ok && i != j && !found[a.txn*n+b.txn] {
					links, found[a.txn*n+b.txn] = append(links, l), true
				}
			}
		}
	}
	return links
}

func (s *Schedule) survivingAccesses(item int32) []int32 {
	return slices.DeleteFunc(slices.Clone(s.accessesOfItem.Of(item)), func(a int32) bool { return s.txns[s.accesses[a].txn].aborted })
}

// earliest returns, among the links that match, one whose second step comes first.
func (g *conflictGraph) earliest(match func(link) bool) (link, bool) {
	best := link{none, never}
	for _, l := range g.links {
		if l.second < best.second && match(l) {
			best = l
		}
	}
	return best, best.first != none
}

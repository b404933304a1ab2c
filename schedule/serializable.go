package schedule

import (
	"fmt"
	"slices"

	"github.com/isola/isola/internal/graph"
)

func (s *Schedule) serial() Finding {
	for step := range int32(len(s.ops) - 1) {
		t := s.ops[step].txn
		if own := s.stepsOfTxn.Of(t); s.ops[step+1].txn != t && own[len(own)-1] > step {
			i, _ := slices.BinarySearch(own, step)
			return s.explain(No, "%v comes between %v and %v", cite(step+1), cite(step), cite(own[i+1]))
		}
	}
	return Finding{Verdict: Yes, Reason: "no transaction's operations are split by another's"}
}

func (s *Schedule) conflictSerializable(g *conflictGraph, c graph.Components, reduced bool, l limits) Serializability {
	if !slices.ContainsFunc(c.Nodes, c.OnCycle) {
		return s.serialOrders(g, reduced, l.orders)
	}
	var walker graph.Walker = g
	if reduced { // its cycles may take the long way round
		walker = &conflictWalker{Schedule: s, steps: g.steps, visited: make([]visitedTail, len(s.items))}
	}
	cycle, shortest := graph.ShortestCycle(walker, c, l.cycleWork)
	r := Serializability{Finding: Finding{Verdict: No}, Cycle: s.numbers(cycle), Shortest: shortest}
	r.Reason = "the precedence graph has the cycle " + cycleText(r.Cycle)
	if !shortest {
		r.Reason += "; the search for a shorter one has spent its budget"
	}
	latest := make([]int32, len(s.items))
	for i, from := range cycle {
		l := s.conflictBetween(from, cycle[(i+1)%len(cycle)], latest)
		r.Steps = append(r.Steps, int(l.first), int(l.second))
	}
	return r
}

// conflictBetween returns a conflict behind an edge. It uses scratch, an access for each item.
func (s *Schedule) conflictBetween(from, to int32, scratch []int32) link {
	for _, a := range s.accessesOfTxn.Of(from) {
		scratch[s.accesses[a].item] = a
	}
	for _, i := range s.accessesOfTxn.Of(to) {
		b := &s.accesses[i]
		if a := &s.accesses[scratch[b.item]]; a.txn == from && a.item == b.item {
			if l, ok := a.precedes(b); ok {
				return l
			}
		}
	}
	panic(fmt.Sprint("schedule: no edge from ", s.txns[from].number, " to ", s.txns[to].number))
}

func (s *Schedule) serialOrders(g *conflictGraph, reduced bool, limit int) Serializability {
	r := Serializability{Finding: Finding{Verdict: Yes, Reason: "the precedence graph has no cycle"}}
	// An aborted transaction has no edges, so it could stand anywhere and multiply the orders.
	survivors := slices.DeleteFunc(upTo(len(s.txns)), func(t int32) bool { return s.txns[t].aborted })
	among := g.Graph
	if len(survivors) < len(s.txns) {
		among = g.Among(survivors)
	}
	for order := range among.Orders() {
		if r.MoreOrders = len(r.Orders) == limit; r.MoreOrders {
			break
		}
		numbers := make([]Txn, len(order))
		for i, v := range order {
			numbers[i] = s.txns[survivors[v]].number
		}
		if r.Orders = append(r.Orders, numbers); reduced {
			r.MoreOrders = !among.OnlyOrder(order)
			break
		}
	}
	return r
}

// A conflictWalker walks the full precedence graph without building it. A transaction precedes
// every step after its first write of an item, and every write after its first step on it. Both
// are tails of the item's history, so one search need pass over each step only twice.
type conflictWalker struct {
	*Schedule
	steps   graph.Buckets
	visited []visitedTail // by item
	search  int32
}

// A visitedTail gives the lengths of the tails whose steps, and whose writes, a search has visited.
type visitedTail struct{ search, steps, writes int32 }

func (w *conflictWalker) Restart() { w.search++ }

func (w *conflictWalker) Successors(t int32, visit func(int32)) (work int) {
	for _, i := range w.accessesOfTxn.Of(t) {
		a := &w.accesses[i]
		history, tail := w.steps.Of(a.item), &w.visited[a.item]
		if tail.search != w.search {
			*tail = visitedTail{search: w.search}
		}
		last := int32(len(history)) - 1
		for work++; tail.steps <= last && history[last-tail.steps] > a.firstWrite; tail.steps++ {
			visit(w.ops[history[last-tail.steps]].txn)
			work++
		}
		for tail.writes = max(tail.writes, tail.steps); tail.writes <= last && history[last-tail.writes] > a.first; tail.writes++ {
			if o := w.ops[history[last-tail.writes]]; o.kind == Write {
				visit(o.txn)
			}
			work++
		}
	}
	return work
}

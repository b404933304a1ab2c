package schedule

import (
	"fmt"
	"slices"

	"github.com/isola/isola/internal/graph"
)

// viewSerializable judges a schedule that is not conflict-serializable. The question is
// NP-complete, so two linear tests come before the search: for a read that no serial order could
// repeat, and for a cycle among the precedences that every view-equivalent order shares.
//
// The search tries transactions in the order of hint.
func (s *Schedule) viewSerializable(steps graph.Buckets, hint []int32, l limits) Serializability {
	v := &view{Schedule: s, source: slices.Repeat([]int32{none}, len(s.accesses)), readers: make([]int32, len(s.accesses)+len(s.items))}
	for item := range int32(len(s.items)) {
		if f, ok := v.traceReads(steps.Of(item)); !ok {
			return Serializability{Finding: f}
		}
	}
	forced := v.forcedOrder(hint)
	order := forced.Order()
	if len(order) < forced.Len() {
		return forced.refute(l.cycleWork)
	}
	return v.search(forced, order, l.viewWork)
}

// A view says which version of its item each access starts from. In a serial order a transaction
// shows others only its last write, so a version is the writer's access, or an initial value.
type view struct {
	*Schedule
	source  []int32 // by access; none if it writes before it reads
	readers []int32 // by version: the accesses whose source it is
}

func (v *view) initial(item int32) int32 { return int32(len(v.accesses)) + item }

// traceReads follows one item's history, unless a read in it is impossible in any serial order.
func (v *view) traceReads(history []int32) (Finding, bool) {
	write := int32(none)
	for _, step := range history {
		o := v.ops[step]
		if o.kind == Write {
			write = step
			continue
		}
		own, version := &v.accesses[o.access], v.initial(o.item)
		if write != none {
			version = v.ops[write].access
		}
		switch {
		case version == o.access:
		case own.firstWrite < step:
			return v.explain(No, "%v sees %v, but in a serial order it would see its own transaction's write, such as %v", cite(step), cite(write), cite(own.firstWrite)), false
		case write != none && write != v.accesses[version].lastWrite:
			return v.explain(No, "%v sees %v, which in a serial order is hidden by %v", cite(step), cite(write), cite(v.accesses[version].lastWrite)), false
		case v.source[o.access] == none:
			v.source[o.access] = version
			v.readers[version]++
		case v.source[o.access] != version:
			return v.explain(No, "%v sees %v, but in a serial order it would see the same as %v", cite(step), cite(write), cite(own.first)), false
		}
	}
	return Finding{}, true
}

// A forcedGraph holds precedences that every view-equivalent order shares.
//
// All readers of an initial value precede all its other writers. To keep that linear, such edges
// pass through a junction: the first nodes are one for each item, and the transactions follow.
type forcedGraph struct {
	*view
	*graph.Graph
	hint  []int32 // the transactions, in the order of their nodes
	node  []int32 // by transaction
	edges []graph.Edge
	links []link // behind each edge; half a link on each side of a junction
}

// txnOf returns a node's transaction, or none for a junction.
func (f *forcedGraph) txnOf(node int32) int32 {
	if int(node) < len(f.items) {
		return none
	}
	return f.hint[int(node)-len(f.items)]
}

func (v *view) forcedOrder(hint []int32) *forcedGraph {
	f := &forcedGraph{view: v, hint: hint, node: inverse(hint)}
	for t := range f.node {
		f.node[t] += int32(len(v.items))
	}
	f.edges, f.links = make([]graph.Edge, 0, 2*len(v.accesses)), make([]link, 0, 2*len(v.accesses))
	heirs := slices.Repeat([]int32{none}, len(v.readers))
	for item := range int32(len(v.items)) {
		f.constrain(item, heirs)
	}
	f.Graph = graph.New(len(v.items)+len(v.txns), f.edges)
	return f
}

// constrain adds one item's edges. A version's heir reads it and then writes the item, so it must
// follow the version's other readers.
func (f *forcedGraph) constrain(item int32, heirs []int32) {
	final := int32(none)
	for _, i := range f.accessesOfItem.Of(item) {
		if a := &f.accesses[i]; a.writes() && !f.txns[a.txn].aborted {
			if final == none || a.lastWrite > f.accesses[final].lastWrite {
				final = i
			}
			if f.source[i] != none {
				heirs[f.source[i]] = i
			}
		}
	}
	if final == none {
		return
	}
	nodeAt := func(step int32) int32 {
		if step == none {
			return item
		}
		return f.node[f.ops[step].txn]
	}
	add := func(first, second int32) {
		if e := (graph.Edge{From: nodeAt(first), To: nodeAt(second)}); e.From != e.To {
			f.edges, f.links = append(f.edges, e), append(f.links, link{first, second})
		}
	}
	initial := f.initial(item)
	for _, i := range f.accessesOfItem.Of(item) {
		a, source := &f.accesses[i], f.source[i]
		if source != none {
			if source != initial {
				add(f.accesses[source].lastWrite, a.first)
			}
			if heir := heirs[source]; heir != none {
				add(a.first, f.accesses[heir].lastWrite)
			}
			if source == initial {
				add(a.first, none)
			} else if source != final {
				add(a.first, f.accesses[final].lastWrite)
			}
		}
		if a.writes() && !f.txns[a.txn].aborted {
			add(a.lastWrite, f.accesses[final].lastWrite)
			if source != none { // two heirs each precede the other
				add(f.accesses[heirs[source]].first, a.lastWrite)
			}
			if source != initial && f.readers[initial] > 0 {
				add(none, a.lastWrite)
			}
		}
	}
}

// refute explains a cycle.
func (f *forcedGraph) refute(budget int) Serializability {
	cycle, _ := graph.ShortestCycle(f.Graph, f.Components(), budget)
	var links []link
	for i, node := range cycle {
		if f.txnOf(node) == none {
			continue
		}
		next := cycle[(i+1)%len(cycle)]
		l := f.links[f.Find(node, next)]
		if l.second == none {
			l.second = f.links[f.Find(next, cycle[(i+2)%len(cycle)])].second
		}
		links = append(links, l)
	}
	lowest := slices.Index(links, slices.MinFunc(links, func(a, b link) int { return int(f.ops[a.first].txn - f.ops[b.first].txn) }))
	links = slices.Concat(links[lowest:], links[:lowest])
	r := Serializability{Finding: Finding{Verdict: No, Reason: list(links, "; ", f.whyForced)}}
	for _, l := range links {
		r.Cycle, r.Steps = append(r.Cycle, f.who(l.first)), append(r.Steps, int(l.first), int(l.second))
	}
	return r
}

func (s *Schedule) whyForced(l link) string {
	first, second := s.Op(int(l.first)), s.Op(int(l.second))
	why := fmt.Sprint(second, " is the final write")
	if first.Kind == Read {
		why = fmt.Sprint(first, " sees a value older than ", second)
	} else if second.Kind == Read {
		why = fmt.Sprint(second, " sees ", first)
	}
	return fmt.Sprintf("%v must precede %v, as %s", first.Txn, second.Txn, why)
}

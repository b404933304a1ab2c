package schedulefmt

import (
	"fmt"
	"slices"

	"github.com/isola/isola/internal/graph"
	"github.com/isola/isola/schedule"
)

const (
	maxLabelLines = 4
	excerptNodes  = 20
)

// A sketch is a graph of transactions on its way to being drawn.
type sketch struct {
	title       string
	txns, cycle []schedule.Txn
	edges       int
	ends        func(edge int) (from, to schedule.Txn)
	label       func(edge int) []string
}

func (a Analysis) precedenceDrawing(excerpt bool) graph.Drawing {
	edges, conflict := a.Precedence.Edges, a.ConflictSerializable
	s := sketch{title: "Precedence graph", txns: slices.Concat(a.Committed, a.Running), cycle: conflict.Cycle}
	if a.Precedence.Reduced {
		s.title += ", reduced with the same reachability"
		edges = slices.Concat(edges, a.missingEdges(conflict))
	}
	s.edges = len(edges)
	s.ends = func(i int) (from, to schedule.Txn) { return edges[i].From, edges[i].To }
	s.label = func(i int) []string {
		return firstOf(maxLabelLines, edges[i].Conflicts, func(c schedule.Conflict) string {
			return a.Op(c.First).String() + " → " + a.Op(c.Second).String()
		})
	}
	return s.draw(excerpt && a.Precedence.Reduced)
}

// missingEdges returns the edges of a shortest cycle that a reduced graph has left out.
func (a Analysis) missingEdges(s schedule.Serializability) (missing []schedule.Edge) {
	for i, from := range s.Cycle {
		e := schedule.Edge{From: from, To: s.Cycle[(i+1)%len(s.Cycle)]}
		_, listed := slices.BinarySearchFunc(a.Precedence.Edges, e, func(e, f schedule.Edge) int {
			return slices.Compare([]schedule.Txn{e.From, e.To}, []schedule.Txn{f.From, f.To})
		})
		if !listed {
			e.Conflicts = []schedule.Conflict{{First: s.Steps[2*i], Second: s.Steps[2*i+1]}}
			missing = append(missing, e)
		}
	}
	return missing
}

// waitForDrawing shows the deadlock of the weakest protocol that has one.
func (a Analysis) waitForDrawing(excerpt bool) graph.Drawing {
	s := sketch{title: "Wait-for graph: no deadlock"}
	for _, q := range a.protocols() {
		if d := q.locking.Deadlock; d != nil {
			s.title, s.cycle, s.edges = "Wait-for graph under "+lowerFirst(q.title), d.Cycle, len(d.Waits)
			s.txns = mapped(d.Waits, func(w schedule.Wait) schedule.Txn { return w.Waiter })
			s.ends = func(i int) (from, to schedule.Txn) { return d.Waits[i].Waiter, d.Waits[i].Holder }
			s.label = func(i int) []string { return []string{a.Op(d.Waits[i].Step).String() + " waits"} }
			break
		}
	}
	return s.draw(excerpt && a.Precedence.Reduced)
}

// excerpt returns the start of the cycle, or else the transactions of the first edges.
func (s sketch) excerpt() (txns []schedule.Txn) {
	switch {
	case s.cycle != nil:
		txns = s.cycle
	case s.edges == 0:
		txns = s.txns
	}
	for i := 0; s.cycle == nil && i < s.edges && len(txns) < excerptNodes; i++ {
		from, to := s.ends(i)
		txns = slices.Compact(slices.Sorted(slices.Values(append(txns, from, to))))
	}
	return txns[:min(len(txns), excerptNodes)]
}

// draw marks the cycle.
func (s sketch) draw(excerpt bool) graph.Drawing {
	slices.Sort(s.txns)
	shown := slices.Compact(s.txns)
	if total := len(shown); excerpt && total > excerptNodes {
		shown = s.excerpt()
		s.title += fmt.Sprintf(" (%d of %d transactions)", len(shown), total)
	}
	node := make(map[schedule.Txn]int32, len(shown))
	for i, t := range shown {
		node[t] = int32(i)
	}
	next := make(map[schedule.Txn]schedule.Txn, len(s.cycle))
	for i, t := range s.cycle {
		next[t] = s.cycle[(i+1)%len(s.cycle)]
	}
	return graph.Drawing{Title: s.title, Nodes: names(shown), Arrows: func(yield func(graph.Arrow) bool) {
		for i := range s.edges {
			from, to := s.ends(i)
			v, hasFrom := node[from]
			w, hasTo := node[to]
			if !hasFrom || !hasTo {
				continue
			}
			after, onCycle := next[from]
			if !yield(graph.Arrow{Edge: graph.Edge{From: v, To: w}, Label: s.label(i), Marked: onCycle && after == to}) {
				return
			}
		}
	}}
}

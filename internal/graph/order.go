package graph

import (
	"container/heap"
	"iter"
	"slices"
)

// Order returns the least topological order. If the graph has cycles, the nodes that are on one or
// can be reached from one are missing.
func (g *Graph) Order() []int32 {
	s := newSorter(g)
	s.complete()
	return s.order
}

// Orders yields every topological order, least first. Each after the first may take quadratic time.
func (g *Graph) Orders() iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		s := newSorter(g)
		for s.complete() && yield(slices.Clone(s.order)) {
			if !s.advance() {
				return
			}
		}
	}
}

// OnlyOrder reports whether a topological order is the only one, which is so if it is a path.
func (g *Graph) OnlyOrder(order []int32) bool {
	for i := 1; i < len(order); i++ {
		if g.Find(order[i-1], order[i]) < 0 {
			return false
		}
	}
	return true
}

type sorter struct {
	*Graph
	order   []int32
	waiting []int32  // edges into each node from outside order; -1 for a node in it
	ready   nodeHeap // meaningful only inside complete
}

func newSorter(g *Graph) *sorter {
	s := &sorter{Graph: g, order: make([]int32, 0, g.Len()), waiting: make([]int32, g.Len())}
	for _, e := range g.edges {
		s.waiting[e.To]++
	}
	return s
}

func (s *sorter) place(v int32) {
	s.order, s.waiting[v] = append(s.order, v), -1
	s.Successors(v, func(w int32) {
		if s.waiting[w]--; s.waiting[w] == 0 {
			heap.Push(&s.ready, w)
		}
	})
}

// complete extends the order in the least way, and reports whether it holds every node.
func (s *sorter) complete() bool {
	s.ready = s.ready[:0]
	for v, edges := range s.waiting {
		if edges == 0 {
			s.ready = append(s.ready, int32(v)) // ascending, so already a heap
		}
	}
	for len(s.ready) > 0 {
		s.place(heap.Pop(&s.ready).(int32))
	}
	return len(s.order) == s.Len()
}

// advance takes nodes back until a greater one can stand in for the last taken.
func (s *sorter) advance() bool {
	for i, v := range slices.Backward(s.order) {
		s.order, s.waiting[v] = s.order[:i], 0
		s.Successors(v, func(w int32) { s.waiting[w]++ })
		if gap := slices.Index(s.waiting[v+1:], 0); gap >= 0 {
			s.place(v + 1 + int32(gap))
			return true
		}
	}
	return false
}

type nodeHeap []int32

func (h nodeHeap) Len() int           { return len(h) }
func (h nodeHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h nodeHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *nodeHeap) Push(v any)        { *h = append(*h, v.(int32)) }

func (h *nodeHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

package graph

import "slices"

// A Walker lists the edges of a graph that may have too many to store.
type Walker interface {
	// Successors visits the nodes that v leads to, and returns how much work that took. It may
	// visit v itself, and may leave out any node that it has visited since Restart.
	Successors(v int32, visit func(int32)) (work int)
	Restart()
}

// Successors makes a Graph a Walker.
func (g *Graph) Successors(v int32, visit func(int32)) (work int) {
	for _, e := range g.Out(v) {
		visit(g.edges[e].To)
	}
	return len(g.Out(v))
}

// Restart makes a Graph a Walker.
func (*Graph) Restart() {}

// ShortestCycle returns the nodes of a cycle, the lowest first, or nil if there is none.
//
// No linear-time method is known to find a shortest cycle. So once it holds a cycle and has spent
// its budget of work, the search settles for the best so far and does not claim that it is shortest.
func ShortestCycle(w Walker, c Components, budget int) (cycle []int32, shortest bool) {
	n := len(c.Nodes)
	s := cycleSearch{walker: w, components: c, rank: make([]int32, n), parent: make([]int32, n), seenBy: make([]int32, n)}
	for i, v := range c.Nodes {
		s.rank[v], s.seenBy[v] = int32(i), -1
	}
	shortest = true
	for _, source := range s.sources() {
		if len(cycle) == 2 {
			break
		}
		if cycle != nil && s.work > budget {
			shortest = false
			break
		}
		if found := s.through(source, len(cycle)); found != nil {
			cycle = found
		}
	}
	if cycle == nil {
		return nil, true
	}
	lowest := slices.Index(cycle, slices.Min(cycle))
	return slices.Concat(cycle[lowest:], cycle[:lowest]), shortest
}

// A cycleSearch looks for each cycle only from its node of least rank.
type cycleSearch struct {
	walker     Walker
	components Components
	rank       []int32 // the index in components.Nodes
	parent     []int32
	seenBy     []int32 // the source whose search last reached the node
	work       int
}

// sources returns, by rank, the nodes that an edge leads back to. A plain ring has only one.
func (s *cycleSearch) sources() (sources []int32) {
	entered := make([]bool, len(s.rank))
	var from int32
	visit := func(to int32) { entered[to] = entered[to] || s.rank[to] < s.rank[from] }
	s.walker.Restart()
	// Going backwards, a node that the walker leaves out was visited from a still higher rank.
	for _, from = range slices.Backward(s.components.Nodes) {
		if s.components.OnCycle(from) {
			s.walker.Successors(from, visit)
		}
	}
	for _, v := range s.components.Nodes {
		if entered[v] {
			sources = append(sources, v)
		}
	}
	return sources
}

// through searches breadth first for a cycle with fewer nodes than limit, if that is not 0.
func (s *cycleSearch) through(source int32, limit int) []int32 {
	var (
		from   int32
		next   = []int32{source}
		closed bool
	)
	visit := func(to int32) {
		switch {
		case to == source:
			closed = from != source
		case s.seenBy[to] != source && s.rank[to] > s.rank[source] && s.components.Of[to] == s.components.Of[source]:
			s.seenBy[to], s.parent[to] = source, from
			next = append(next, to)
		}
	}
	for length := 1; len(next) > 0 && length != limit; length++ {
		if length <= 2 {
			// Again after the source, which may have visited itself and must not be left out.
			s.walker.Restart()
		}
		level := next
		next = next[len(next):]
		for _, from = range level {
			if s.work += 1 + s.walker.Successors(from, visit); closed {
				cycle := make([]int32, length)
				for i := range slices.Backward(cycle) {
					cycle[i], from = from, s.parent[from]
				}
				return cycle
			}
		}
	}
	return nil
}

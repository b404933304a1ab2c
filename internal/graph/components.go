package graph

import "slices"

// Components are a graph's strongly connected components: two nodes share one if each can reach
// the other.
type Components struct {
	// Nodes holds every node, a component at a time. Edges between components lead forward in it.
	Nodes []int32
	// Of gives each node's component, as the index in Nodes at which that starts.
	Of []int32
}

// OnCycle reports whether some cycle passes through v.
func (c Components) OnCycle(v int32) bool {
	second := int(c.Of[v]) + 1
	return second < len(c.Nodes) && c.Of[c.Nodes[second]] == c.Of[v]
}

// Components runs Tarjan's algorithm, in linear time. The nodes of a component come in the order
// in which the search met them.
func (g *Graph) Components() Components {
	const open = -1
	type frame struct{ node, nextEdge, low int32 }
	var (
		n     = g.Len()
		c     = Components{Nodes: make([]int32, n), Of: slices.Repeat([]int32{open}, n)}
		free  = n                // c.Nodes fills from the back, as components close sinks first
		depth = make([]int32, n) // a node's place on the stack, from 1; 0 until it is met
		stack []int32
		path  []frame
	)
	enter := func(v int32) {
		stack = append(stack, v)
		depth[v] = int32(len(stack))
		path = append(path, frame{node: v, low: depth[v]})
	}
	for root := int32(n) - 1; root >= 0; root-- {
		if depth[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			if out := g.Out(top.node); int(top.nextEdge) < len(out) {
				w := g.edges[out[top.nextEdge]].To
				top.nextEdge++
				if depth[w] == 0 {
					enter(w)
				} else if c.Of[w] == open {
					top.low = min(top.low, depth[w])
				}
				continue
			}
			path = path[:len(path)-1]
			if top.low < depth[top.node] {
				parent := &path[len(path)-1]
				parent.low = min(parent.low, top.low)
				continue
			}
			members := stack[top.low-1:]
			stack, free = stack[:top.low-1], free-len(members)
			copy(c.Nodes[free:], members)
			for _, v := range members {
				c.Of[v] = int32(free)
			}
		}
	}
	return c
}

// Package graph finds the cycles and orders of directed graphs, and draws them.
//
// Nodes are the numbers from 0 and an edge is known by its index, so callers keep what they mean
// in slices of their own. Nothing here recurses: a path may be as long as memory allows.
package graph

import "slices"

// An Edge leads from one node to another.
type Edge struct{ From, To int32 }

// A Graph is immutable. Edges may repeat, but none may lead from a node to itself.
type Graph struct {
	edges []Edge
	out   Buckets
}

// New returns a graph that keeps edges.
func New(nodes int, edges []Edge) *Graph {
	return &Graph{edges, Group(nodes, len(edges), func(e int32) int32 { return edges[e].From })}
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return g.out.Len() }

// Out returns the indexes of the edges that leave v, in ascending order.
func (g *Graph) Out(v int32) []int32 { return g.out.Of(v) }

// Edge returns the edge with an index.
func (g *Graph) Edge(e int32) Edge { return g.edges[e] }

// Find returns the index of the first edge between two nodes, or -1.
func (g *Graph) Find(from, to int32) int32 {
	for _, e := range g.Out(from) {
		if g.edges[e].To == to {
			return e
		}
	}
	return -1
}

// Among returns the graph of the edges between some nodes, each renumbered to its index in nodes.
func (g *Graph) Among(nodes []int32) *Graph {
	place := slices.Repeat([]int32{-1}, g.Len())
	for i, v := range nodes {
		place[v] = int32(i)
	}
	edges := make([]Edge, 0, len(g.edges))
	for _, e := range g.edges {
		if place[e.From] >= 0 && place[e.To] >= 0 {
			edges = append(edges, Edge{place[e.From], place[e.To]})
		}
	}
	return New(len(nodes), edges)
}

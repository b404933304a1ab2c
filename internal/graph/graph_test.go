package graph

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const unreachable = 1 << 20

// distances gives the length of the shortest path of one edge or more between any two nodes.
func distances(n int, edges []Edge) [][]int {
	d := make([][]int, n)
	for v := range d {
		d[v] = slices.Repeat([]int{unreachable}, n)
	}
	for _, e := range edges {
		d[e.From][e.To] = 1
	}
	for via := range n {
		for v := range n {
			for w := range n {
				d[v][w] = min(d[v][w], d[v][via]+d[via][w])
			}
		}
	}
	return d
}

func randomGraphs(maxNodes int, check func(*Graph, [][]int)) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		n := 1 + rng.IntN(maxNodes)
		var edges []Edge
		for range rng.IntN(2 * n) {
			if e := (Edge{rng.Int32N(int32(n)), rng.Int32N(int32(n))}); e.From != e.To {
				edges = append(edges, e)
			}
		}
		check(New(n, edges), distances(n, edges))
	}
}

func TestComponentsAndCycles(t *testing.T) {
	randomGraphs(14, func(g *Graph, d [][]int) {
		c, girth := g.Components(), unreachable
		for v := range d {
			girth = min(girth, d[v][v])
			if c.OnCycle(int32(v)) != (d[v][v] < unreachable) {
				t.Fatalf("%v: OnCycle(%d) is wrong", g.edges, v)
			}
			for w := range v {
				if (c.Of[v] == c.Of[w]) != (d[v][w]+d[w][v] < unreachable) {
					t.Fatalf("%v: components %v", g.edges, c)
				}
			}
		}
		if slices.ContainsFunc(g.edges, func(e Edge) bool { return c.Of[e.From] > c.Of[e.To] }) {
			t.Fatalf("%v: an edge leads back in %v", g.edges, c)
		}
		for _, budget := range []int{0, math.MaxInt} {
			cycle, shortest := ShortestCycle(g, c, budget)
			if shortest && len(cycle) != girth%unreachable || !shortest && (budget > 0 || cycle == nil) {
				t.Fatalf("%v: got %v, %v; the shortest has %d nodes", g.edges, cycle, shortest, girth)
			}
			for i, v := range cycle {
				if g.Find(v, cycle[(i+1)%len(cycle)]) < 0 {
					t.Fatalf("%v: %v is no cycle", g.edges, cycle)
				}
			}
		}
	})
}

func TestOrders(t *testing.T) {
	randomGraphs(5, func(g *Graph, d [][]int) {
		var want [][]int32
		var extend func([]int32)
		extend = func(order []int32) {
			if len(order) == len(d) {
				want = append(want, slices.Clone(order))
			}
			for v := range int32(len(d)) {
				if !slices.ContainsFunc(order, func(w int32) bool { return w == v || d[v][w] == 1 }) {
					extend(append(order, v))
				}
			}
		}
		extend(nil)
		if got := slices.Collect(g.Orders()); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%v: got %v, want %v", g.edges, got, want)
		}
		if len(want) > 0 && g.OnlyOrder(g.Order()) != (len(want) == 1) {
			t.Fatalf("%v: OnlyOrder is wrong", g.edges)
		}
	})
}

func TestLongRingNeedsNoBudget(t *testing.T) {
	const n = 100_000
	edges := make([]Edge, n)
	for v := range int32(n) {
		edges[v] = Edge{v, (v + 7) % n}
	}
	g := New(n, edges)
	if cycle, shortest := ShortestCycle(g, g.Components(), 0); len(cycle) != n || !shortest {
		t.Errorf("got %d nodes, shortest %v", len(cycle), shortest)
	}
}

package web

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/graph"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/lab"
)

// maxNodes bounds a figure, since more cannot be read.
const maxNodes = 20

// A figure is a graph as SVG, with words for each of its arrows in turn.
type figure struct {
	Title, SVG string
	Arrows     []arrow
	// More is set if nodes are left out.
	More bool
}

type arrow struct {
	Words  []string
	Marked bool
	// Steps are the operations of a schedule that are behind it.
	Steps []int
}

func svg(d graph.Drawing) string {
	var text strings.Builder
	_ = d.WriteSVG(&text) // a Builder cannot fail
	return text.String()
}

// A sketch gathers a figure, with one arrow for all the edges from one node to another.
type sketch struct {
	nodes  []string
	arrows []graph.Arrow
	words  [][]string
	more   bool
}

// node returns -1 once the sketch is full.
func (s *sketch) node(name string) int32 {
	if !slices.Contains(s.nodes, name) {
		if s.more = len(s.nodes) >= maxNodes; !s.more {
			s.nodes = append(s.nodes, name)
		}
	}
	return int32(slices.Index(s.nodes, name))
}

func (s *sketch) add(from, to, label, words string) {
	e := graph.Edge{From: s.node(from), To: s.node(to)}
	if e.From < 0 || e.To < 0 || e.From == e.To {
		return
	}
	i := slices.IndexFunc(s.arrows, func(a graph.Arrow) bool { return a.Edge == e })
	if i < 0 {
		i, s.arrows, s.words = len(s.arrows), append(s.arrows, graph.Arrow{Edge: e}), append(s.words, nil)
	}
	if words = cut(words, maxText); !slices.Contains(s.words[i], words) {
		s.words[i] = append(s.words[i], words)
	}
	if !slices.Contains(s.arrows[i].Label, label) {
		s.arrows[i].Label = append(s.arrows[i].Label, label)
	}
}

// figure marks the arrows that lie on a cycle.
func (s *sketch) figure(title string) figure {
	f := figure{Title: title, Arrows: []arrow{}, More: s.more}
	if len(s.arrows) == 0 {
		return f
	}
	components := graph.New(len(s.nodes), mapped(s.arrows, func(a graph.Arrow) graph.Edge { return a.Edge })).Components()
	for i, a := range s.arrows {
		s.arrows[i].Marked = components.Of[a.From] == components.Of[a.To]
		f.Arrows = append(f.Arrows, arrow{s.words[i], s.arrows[i].Marked, []int{}})
	}
	f.SVG = svg(graph.Drawing{Title: title, Nodes: mapped(s.nodes, short), Arrows: slices.Values(s.arrows)})
	return f
}

func waitFigure(title string, edges []inspect.Edge, name inspect.Namer) figure {
	var s sketch
	for _, e := range edges {
		from, to, label := name(e.Own.Session), name(e.Other.Session), "waits for"
		switch e.Own.Mode {
		case inspect.Read:
			label = "missed a write"
		case inspect.Write:
			label = "is behind"
		}
		s.add(from, to, label, name.Edge(e))
	}
	return s.figure(title)
}

var dependencyLabels = map[detect.Dependency]string{detect.WriteRead: "write-read", detect.WriteWrite: "write-write", detect.ReadWrite: "read-write"}

func dependencyFigure(title string, g detect.Graph) figure {
	var s sketch
	for _, onCycle := range []bool{true, false} { // so that a cycle is the last to be left out
		for _, e := range g.Edges {
			if e.OnCycle == onCycle {
				s.add(g.Transactions[e.From].Name, g.Transactions[e.To].Name, dependencyLabels[e.Type], strings.ReplaceAll(g.Explain(e), " -> ", " → "))
			}
		}
	}
	return s.figure(title)
}

// withoutSetup drops the edges of the steps that only prepare and check, unless they are on a cycle.
func withoutSetup(g detect.Graph) detect.Graph {
	aside := func(i int) bool {
		name, _, _ := strings.Cut(g.Transactions[i].Name, "#")
		step := lab.Step{Session: name}
		return step.IsSetup() || step.IsAssertion()
	}
	g.Edges = slices.DeleteFunc(g.Edges, func(e detect.Edge) bool { return !e.OnCycle && (aside(e.From) || aside(e.To)) })
	return g
}

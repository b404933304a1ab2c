package graph

import (
	"math"
	"math/cmplx"

	"github.com/isola/isola/internal/termtable"
)

// Lengths are in pixels. Text is monospaced, so that its size is known without a font.
const (
	charWidth  = 7.9
	lineHeight = 16
	padding    = 6
	// Past this many arrows, labels would hide the graph, and only marked arrows keep theirs.
	maxLabelled = 15
)

// A point is x + yi, which makes turning and scaling a multiplication.
type point = complex128

type box struct{ left, top, right, bottom float64 }

func boxAround(p point, width, height float64) box {
	return box{real(p) - width/2, imag(p) - height/2, real(p) + width/2, imag(p) + height/2}
}

func (b box) union(c box) box {
	return box{min(b.left, c.left), min(b.top, c.top), max(b.right, c.right), max(b.bottom, c.bottom)}
}

func (b box) overlap(c box) float64 {
	return max(0, min(b.right, c.right)-max(b.left, c.left)) * max(0, min(b.bottom, c.bottom)-max(b.top, c.top))
}

func textSize(lines ...string) (width, height float64) {
	for _, line := range lines {
		width = max(width, charWidth*float64(termtable.Width(termtable.Escape(line))))
	}
	return width + padding, lineHeight*float64(len(lines)) + padding
}

// A curve is an arrow as a quadratic Bézier curve.
type curve struct {
	Arrow
	start, control, end point
	labelled            bool
	label               box
}

func (c *curve) at(t float64) point {
	u := complex(t, 0)
	return (1-u)*(1-u)*c.start + 2*u*(1-u)*c.control + u*u*c.end
}

// A layout puts the nodes on a circle, where no straight arrow can pass through a third node.
type layout struct {
	nodes      []point
	nodeRadius float64
	curves     []curve
	bounds     box
}

func layOut(d Drawing) *layout {
	l := &layout{nodeRadius: 20}
	for _, name := range d.Nodes {
		width, _ := textSize(name)
		l.nodeRadius = max(l.nodeRadius, width/2+padding)
	}
	exists := map[Edge]bool{}
	for a := range d.Arrows {
		l.curves, exists[a.Edge] = append(l.curves, curve{Arrow: a}), true
	}
	widest := 0.0
	for i := range l.curves {
		c := &l.curves[i]
		if c.labelled = len(c.Label) > 0 && (c.Marked || len(l.curves) <= maxLabelled); c.labelled {
			width, _ := textSize(c.Label...)
			widest = max(widest, width)
		}
	}
	l.placeNodes(len(d.Nodes), 2*l.nodeRadius+widest+80)
	for i := range l.curves {
		c := &l.curves[i]
		l.route(c, exists[Edge{c.To, c.From}])
	}
	l.placeLabels()
	return l
}

// placeNodes goes clockwise from the left, with neighbours a given distance apart.
func (l *layout) placeNodes(n int, apart float64) {
	radius := apart / 2 / math.Sin(math.Pi/float64(max(n, 2)))
	for i := range n {
		p := cmplx.Rect(radius, math.Pi+2*math.Pi*float64(i)/float64(n))
		l.nodes = append(l.nodes, p)
		b := boxAround(p, 2*l.nodeRadius, 2*l.nodeRadius)
		if i == 0 {
			l.bounds = b
		}
		l.bounds = l.bounds.union(b)
	}
}

// route bends an arrow to its left if it has an opposite, so that the two part.
func (l *layout) route(c *curve, bend bool) {
	from, to := l.nodes[c.From], l.nodes[c.To]
	toward := func(p, q point, length float64) point { return p + cmplx.Rect(length, cmplx.Phase(q-p)) }
	c.control = (from + to) / 2
	if bend {
		c.control -= 1i * toward(0, to-from, 80)
	}
	c.start, c.end = toward(from, c.control, l.nodeRadius), toward(to, c.control, l.nodeRadius+2)
	l.bounds = l.bounds.union(boxAround(c.at(0.5), padding, padding))
}

// placeLabels slides each label along its arrow to where it hides least.
func (l *layout) placeLabels() {
	var taken []box
	for _, p := range l.nodes {
		taken = append(taken, boxAround(p, 3*l.nodeRadius, 3*l.nodeRadius)) // with the arrowheads
	}
	for i := range l.curves {
		c := &l.curves[i]
		if !c.labelled {
			continue
		}
		width, height := textSize(c.Label...)
		least := math.Inf(1)
		for _, t := range []float64{0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18} {
			b := boxAround(c.at(t), width, height)
			if hidden := l.hiddenBy(b, c, taken); hidden < least {
				least, c.label = hidden, b
			}
		}
		taken = append(taken, c.label)
		l.bounds = l.bounds.union(c.label)
	}
}

// hiddenBy estimates the area of boxes and other arrows that a label would cover.
func (l *layout) hiddenBy(label box, own *curve, taken []box) (area float64) {
	for _, b := range taken {
		area += label.overlap(b)
	}
	for i := range l.curves {
		if c := &l.curves[i]; c != own && c.labelled {
			for t := 0.0; t <= 1; t += 1.0 / 32 {
				area += label.overlap(boxAround(c.at(t), padding, padding))
			}
		}
	}
	return area
}

package graph

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/isola/isola/internal/termtable"
)

const (
	inkColor = "#37474f"
	margin   = 20
)

// WriteSVG writes the drawing as a picture that needs no other file. It suits some dozens of nodes.
// For a page that restyles it, the parts have classes, each arrow and label has the arrow's place in
// data-arrow, and the view "graph" leaves out the title.
func (d Drawing) WriteSVG(w io.Writer) error {
	l := layOut(d)
	titleWidth, titleHeight := textSize(d.Title)
	title := complex((l.bounds.left+l.bounds.right)/2, l.bounds.top-titleHeight)
	b := l.bounds.union(boxAround(title, titleWidth, titleHeight))
	x, y, width, height := b.left-margin, b.top-margin, b.right-b.left+2*margin, b.bottom-b.top+2*margin

	var s svg
	s.line(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="%.0f %.0f %.0f %.0f" width="%.0[3]f" height="%.0[4]f" font-family="monospace" font-size="13" text-anchor="middle">`, x, y, width, height)
	s.line(`<title>%s</title>`, svgText(d.Title))
	g := l.bounds
	s.line(`<view id="graph" viewBox="%.0f %.0f %.0f %.0f"/>`, g.left-padding, g.top-padding, g.right-g.left+2*padding, g.bottom-g.top+2*padding)
	for _, a := range []Arrow{{}, {Marked: true}} {
		class, color, _ := a.pen()
		s.line(`<marker id="head-%s" class="%[1]s" markerUnits="userSpaceOnUse" markerWidth="12" markerHeight="10" refX="10" refY="5" orient="auto"><path d="M0 0L12 5L0 10z" fill="%s"/></marker>`, class, color)
	}
	s.line(`<rect class="paper" x="%.0f" y="%.0f" width="%.0f" height="%.0f" fill="white"/>`, x, y, width, height)
	s.text(title, `class="title"`, inkColor, d.Title)
	for i, c := range l.curves {
		s.arrow(i, c)
	}
	for i, c := range l.curves { // after every arrow, so that none strikes a label through
		if c.labelled {
			s.label(i, c)
		}
	}
	for i, p := range l.nodes {
		s.line(`<circle cx="%.1f" cy="%.1f" r="%.1f" fill="#eceff1" stroke="%s"/>`, real(p), imag(p), l.nodeRadius, inkColor)
		s.text(p, `class="node"`, "black", d.Nodes[i])
	}
	s.line(`</svg>`)
	_, err := w.Write(s)
	return err
}

type svg []byte

func (s *svg) line(format string, args ...any) { *s = append(fmt.Appendf(*s, format, args...), '\n') }

func (s *svg) text(centre point, attributes, color, text string) {
	const baseline = 4.5 // below the middle; not every renderer knows dominant-baseline
	s.line(`<text %s x="%.1f" y="%.1f" fill="%s">%s</text>`, attributes, real(centre), imag(centre)+baseline, color, svgText(text))
}

// arrow gives the label as a tooltip too, for when there is no room to draw it.
func (s *svg) arrow(place int, c curve) {
	class, color, width := c.pen()
	s.line(`<path class="%s" data-arrow="%d" d="M%.1f %.1fQ%.1f %.1f %.1f %.1f" fill="none" stroke="%s" stroke-width="%g" marker-end="url(#head-%s)"><title>%s</title></path>`,
		class, place, real(c.start), imag(c.start), real(c.control), imag(c.control), real(c.end), imag(c.end),
		color, width, class, joinLines(c.Label, svgText, "&#10;"))
}

func (s *svg) label(place int, c curve) {
	class, color, _ := c.pen()
	b, attributes := c.label, fmt.Sprintf(`class="%s" data-arrow="%d"`, class, place)
	s.line(`<rect %s x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="4" fill="white"/>`, attributes, b.left, b.top, b.right-b.left, b.bottom-b.top)
	for i, line := range c.Label {
		s.text(complex((b.left+b.right)/2, b.top+padding/2+lineHeight*(float64(i)+0.5)), attributes, color, line)
	}
}

func (a Arrow) pen() (class, color string, width float64) {
	if a.Marked {
		return "marked", markColor, 2.5
	}
	return "plain", inkColor, 1
}

func svgText(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(termtable.Escape(text))) // a Builder cannot fail
	return b.String()
}

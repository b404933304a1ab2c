package graph

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/isola/isola/internal/termtable"
)

// A Drawing is a graph with its words. Any string is safe in it: no format takes one for markup.
type Drawing struct {
	Title  string
	Nodes  []string
	Arrows iter.Seq[Arrow] // a sequence, so that a million labels need not exist at once
}

// An Arrow is an edge between two of a drawing's nodes.
type Arrow struct {
	Edge
	Label  []string // lines
	Marked bool     // drawn to stand out
}

const markColor = "#c62828"

// WriteDot writes the drawing in Graphviz's language.
func (d Drawing) WriteDot(w io.Writer) error {
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	_, _ = fmt.Fprintf(out, "digraph {\n  label=\"%s\";\n  labelloc=t;\n  rankdir=LR;\n", dotText(d.Title))
	names := make([]string, len(d.Nodes))
	for i, name := range d.Nodes {
		names[i] = `"` + dotText(name) + `"`
		_, _ = out.WriteString("  " + names[i] + ";\n")
	}
	for a := range d.Arrows {
		style := ""
		if a.Marked {
			style = `, color="` + markColor + `", penwidth=2`
		}
		_, _ = out.WriteString("  " + names[a.From] + " -> " + names[a.To] + ` [label="` + joinLines(a.Label, dotText, `\n`) + `"` + style + "];\n")
	}
	_, _ = out.WriteString("}\n")
	return out.Flush()
}

// WriteMermaid writes the drawing as a Mermaid flowchart.
func (d Drawing) WriteMermaid(w io.Writer) error {
	out := bufio.NewWriter(w)
	_, _ = fmt.Fprintf(out, "---\ntitle: \"%s\"\n---\nflowchart LR\n", mermaidText(d.Title))
	for i, name := range d.Nodes {
		_, _ = fmt.Fprintf(out, "  n%d((\"%s\"))\n", i, mermaidText(name))
	}
	for a := range d.Arrows {
		link := "-->"
		if a.Marked {
			link = "==>"
		}
		if len(a.Label) > 0 {
			link += `|"` + joinLines(a.Label, mermaidText, "<br>") + `"|`
		}
		_, _ = fmt.Fprintf(out, "  n%d %s n%d\n", a.From, link, a.To)
	}
	return out.Flush()
}

func joinLines(lines []string, escape func(string) string, newline string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escape(line)
	}
	return strings.Join(escaped, newline)
}

// Graphviz reads character entities even inside quotes.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotText(text string) string { return dotEscaper.Replace(termtable.Escape(text)) }

// mermaidText lets through only what is known to be inert, since a label may hold HTML, Markdown,
// formulas, icons and directives.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range termtable.Escape(text) {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" (),.-", r) {
			b.WriteRune(r)
		} else {
			b.WriteString("#" + strconv.Itoa(int(r)) + ";")
		}
	}
	return b.String()
}

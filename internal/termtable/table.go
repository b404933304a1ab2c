// Package termtable lays out text in columns for a terminal.
//
// Widths are display widths, so wide and combining characters line up, and control characters
// are spelled out, so a cell may hold anything that a user typed.
package termtable

import "strings"

// A Cell is text that may hold newlines.
type Cell struct {
	Text  string
	Color Color
}

// A Table is rows of cells under a header. A row may be shorter than the header, never longer.
type Table struct {
	Header    []string
	Rows      [][]Cell
	CellWidth int // cells wrap at this width; 0 for never
}

// Render returns the table as lines that each end in a newline.
func (t Table) Render(terminal Terminal) string {
	header := make([]Cell, len(t.Header))
	for i, title := range t.Header {
		header[i] = Cell{title, Bold}
	}
	rows := append([][]Cell{header}, t.Rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			for _, line := range Wrap(cell.Text, t.CellWidth) {
				widths[i] = max(widths[i], Width(line))
			}
		}
	}
	rules := make([]string, len(widths))
	for i, width := range widths {
		rules[i] = strings.Repeat("─", width)
	}
	var b strings.Builder
	for i, row := range rows {
		t.renderRow(&b, terminal, row, widths)
		if i == 0 {
			b.WriteString(terminal.Paint(Dim, strings.Join(rules, "─┼─")) + "\n")
		}
	}
	return b.String()
}

func (t Table) renderRow(b *strings.Builder, terminal Terminal, row []Cell, widths []int) {
	cells, height := make([][]string, len(widths)), 1
	for i, cell := range row {
		cells[i] = Wrap(cell.Text, t.CellWidth)
		height = max(height, len(cells[i]))
	}
	parts := make([]string, len(widths))
	for y := range height {
		for i, lines := range cells {
			if y < len(lines) {
				parts[i] = terminal.Paint(row[i].Color, lines[y]) + strings.Repeat(" ", widths[i]-Width(lines[y]))
			} else {
				parts[i] = strings.Repeat(" ", widths[i])
			}
		}
		b.WriteString(strings.TrimRight(strings.Join(parts, " "+terminal.Paint(Dim, "│")+" "), " ") + "\n")
	}
}

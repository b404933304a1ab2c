package lab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isola/isola/internal/termtable"
)

const (
	// setupSession's leading steps are listed above the timeline, where they need no column.
	setupSession = "setup"
	// maxShownRows bounds a result in a timeline. Checking and recording use every row.
	maxShownRows = 20

	defaultWidth = 120
	minCellWidth = 24
)

// Timeline lays out turns with a column for each session, and time running down.
func Timeline(turns []Turn, terminal termtable.Terminal) string {
	var text strings.Builder
	first := 0
	for ; first < len(turns)-1 && turns[first].Own.Session == setupSession && turns[first].Own.Err == nil && turns[first].Own.Columns == nil; first++ {
		for _, line := range termtable.Wrap(setupSession+": "+turns[first].Own.Statement, terminal.Width) {
			text.WriteString(terminal.Paint(termtable.Dim, line) + "\n")
		}
	}
	table := termtable.Table{Header: []string{""}}
	add := func(number, session string, cell termtable.Cell) {
		if !slices.Contains(table.Header, session) {
			table.Header = append(table.Header, session)
		}
		row := make([]termtable.Cell, 1+slices.Index(table.Header, session))
		row[0], row[len(row)-1] = termtable.Cell{Text: number, Color: termtable.Dim}, cell
		table.Rows = append(table.Rows, row)
	}
	for i, turn := range turns[first:] {
		add(fmt.Sprint(i+1), turn.Own.Session, termtable.Cell{Text: turn.Typed})
		if result := turn.Own.cell("→ "); !turn.Own.silent() {
			add("", turn.Own.Session, result)
		}
		for _, o := range turn.Resumed {
			add("", o.Session, o.cell("→ resumes: "))
		}
	}
	width := terminal.Width
	if width == 0 {
		width = defaultWidth
	}
	const numberWidth, gutter = 4, 3
	table.CellWidth = max(minCellWidth, (width-numberWidth)/max(1, len(table.Header)-1)-gutter)
	text.WriteString(table.Render(terminal))
	for _, turn := range turns {
		text.WriteString(turn.describeAnomalies(terminal))
	}
	return text.String()
}

func (t Turn) describeAnomalies(terminal termtable.Terminal) (text string) {
	for _, report := range t.Anomalies {
		heading, rest, _ := strings.Cut(report.String(), "\n")
		text += "\n" + terminal.Paint(termtable.Red, "Anomaly: "+heading) + "\n" + rest
	}
	return text
}

// Words describes the outcome for a reader.
func (o Outcome) Words() string { return o.cell("").Text }

// Bad reports whether the outcome is an error, a refused commit or a failed assertion.
func (o Outcome) Bad() bool { return o.cell("").Color == termtable.Red }

// silent reports whether there is nothing to say but "ok".
func (o Outcome) silent() bool { return o.String() == "ok" && !o.RolledBack }

// cell describes the outcome for a reader, with rows in the order in which they came.
func (o Outcome) cell(prefix string) termtable.Cell {
	switch {
	case o.Waiting:
		return termtable.Cell{Text: strings.TrimSpace(prefix + waits + " " + o.WaitsFor), Color: termtable.Yellow}
	case o.Skipped:
		return termtable.Cell{Text: prefix + skipped, Color: termtable.Dim}
	case o.Err != nil:
		return termtable.Cell{Text: prefix + o.String(), Color: termtable.Red}
	case o.RolledBack:
		return termtable.Cell{Text: prefix + rolledBack, Color: termtable.Red}
	case len(o.Rows) == 0:
		return termtable.Cell{Text: prefix + o.String(), Color: termtable.Green}
	}
	text := prefix + strings.Join(formatRows(o.Rows[:min(len(o.Rows), maxShownRows)]), " ")
	if more := len(o.Rows) - maxShownRows; more > 0 {
		text += fmt.Sprintf(" and %d more rows", more)
	}
	if o.fails() {
		return termtable.Cell{Text: text + ": " + assertionFails, Color: termtable.Red}
	}
	return termtable.Cell{Text: text, Color: termtable.Green}
}

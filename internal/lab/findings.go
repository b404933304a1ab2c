package lab

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/termtable"
)

// Render lays out the findings as a table, with its notes and each engine's weakest safe level.
func (all Findings) Render(terminal termtable.Terminal) string {
	table := termtable.Table{Header: []string{"engine", "level", "verdict", "deadlocks", "interleavings"}}
	var notes []string
	note := func(format string, args ...any) {
		if text := termtable.Escape(fmt.Sprintf(format, args...)) + "\n"; !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for _, f := range all {
		row := []termtable.Cell{{Text: f.title(f.Engine.Name)}, {}, {Text: f.Verdict(), Color: termtable.Yellow}, {Text: "-"}, {Text: strconv.Itoa(f.Runs)}}
		if f.Level != nil {
			row[1].Text = f.Level.SQL()
		}
		if f.Safe() {
			row[2].Color = termtable.Green
		} else if f.Witness != nil {
			row[2].Color = termtable.Red
		}
		if f.Deadlocks {
			row[3] = termtable.Cell{Text: "possible", Color: termtable.Yellow}
		}
		if table.Rows = append(table.Rows, row); f.Err != nil {
			note("%s cannot run this: %v", f.Engine.Name, f.Err)
			continue
		}
		if strings.HasPrefix(f.Variant, snapshotCheck) {
			note("The snapshot check is innodb_snapshot_isolation.")
		}
		for _, failure := range f.Errors {
			note("On %s a program can meet %s", f.Engine.Name, Outcome{Err: &failure})
		}
		if f.Doubt != "" {
			note("The detector may have missed something: %s", f.Doubt)
		}
	}
	text := table.Render(terminal)
	if len(notes) > 0 {
		text += "\n" + strings.Join(notes, "")
	}
	return text + all.weakestSafe()
}

// weakestSafe names, for each variant with levels to compare, the one from which all are safe.
func (all Findings) weakestSafe() (text string) {
	for len(all) > 0 {
		title := all[0].title(all[0].Engine.Name)
		n := 1
		for n < len(all) && all[n].title(all[n].Engine.Name) == title {
			n++
		}
		levels, weakest := all[:n], n
		if all = all[n:]; n == 1 || levels[0].Err != nil {
			continue
		}
		for weakest > 0 && levels[weakest-1].Safe() {
			weakest--
		}
		answer := "none"
		if weakest < n {
			if answer = levels[weakest].Level.SQL(); levels[weakest].Retries {
				answer += ", with retries"
			}
		}
		if weakest > 0 && levels[weakest-1].Witness == nil {
			answer = "not known, since the search was cut short"
		}
		text += "  " + title + ": " + answer + "\n"
	}
	if text == "" {
		return ""
	}
	return "\nWeakest safe level:\n" + text
}

// Render shows the witness's turns, as Scenario returned them, and what the detector made of them.
func (w *Witness) Render(turns []Turn, terminal termtable.Terminal) string {
	opening := manners[w.Engine.Name].setLevel
	shown := slices.DeleteFunc(slices.Clone(turns), func(t Turn) bool {
		typed := t.Typed
		return t.Own.Skipped || typed == endIf || typed == w.everywhere || slices.Contains(w.opening, typed) || w.Level != nil && typed == opening+w.Level.SQL()
	})
	text := terminal.Paint(termtable.Bold, fmt.Sprintf("Shortest failing schedule, on %s: %s", w.Target, w.problems())) + "\n" + Timeline(shown, terminal)
	for _, report := range w.Anomalies {
		text += "\n" + report.String()
	}
	return text
}

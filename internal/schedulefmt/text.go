package schedulefmt

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/isola/isola/internal/termtable"
	"github.com/isola/isola/schedule"
)

// The text is for reading, so it stops where JSON goes on.
const (
	maxTableSteps  = 200
	maxTableTxns   = 20
	maxListedTxns  = 100
	maxListedLines = 20 // of a reduced graph or a long deadlock

	defaultWidth = 100
	titleWidth   = len("Conflict-serializable  ")
)

type page struct {
	Analysis
	termtable.Terminal
	strings.Builder
}

func (a Analysis) writeText(w io.Writer) error {
	p := &page{Analysis: a, Terminal: termtable.Detect(w)}
	p.timeline()
	p.precedence()
	p.answers(a.classes(), schedule.Yes)
	p.answers(a.protocols(), schedule.Yes)
	p.answers(a.anomalies(), schedule.No)
	p.waitForGraphs()
	p.notes()
	_, err := io.WriteString(w, p.String())
	return err
}

// paragraph wraps text to the right of a lead, which is indent columns wide.
func (p *page) paragraph(lead string, indent int, text string) {
	for _, line := range termtable.Wrap(text, max(cmp.Or(p.Width, defaultWidth)-indent, 30)) {
		p.WriteString(strings.TrimRight(lead+line, " ") + "\n")
		lead = strings.Repeat(" ", indent)
	}
}

func (p *page) heading(title, rest string) {
	p.paragraph("\n"+p.Paint(termtable.Bold, title)+": ", termtable.Width(title)+2, rest)
}

func (p *page) timeline() {
	txns, steps := slices.Concat(p.Committed, p.Aborted, p.Running), p.Schedule.Len()
	if steps > maxTableSteps || len(txns) > maxTableTxns {
		p.paragraph("", 0, fmt.Sprintf("%s by %s: too many for a table.", count(steps, "operation"), count(len(txns), "transaction")))
		return
	}
	slices.Sort(txns)
	colors := map[schedule.Kind]termtable.Color{schedule.Write: termtable.Cyan, schedule.Commit: termtable.Green, schedule.Abort: termtable.Red}
	table := termtable.Table{Header: append([]string{"step"}, names(txns)...)}
	if p.Width > 0 {
		table.CellWidth = max((p.Width-len("step"))/len(txns)-len(" | "), len("r10(X)"))
	}
	for step := range steps {
		o, row := p.Op(step), make([]termtable.Cell, len(table.Header))
		row[0] = termtable.Cell{Text: fmt.Sprintf("%4d", step+1), Color: termtable.Dim}
		row[1+slices.Index(txns, o.Txn)] = termtable.Cell{Text: o.String(), Color: colors[o.Kind]}
		table.Rows = append(table.Rows, row)
	}
	p.WriteString(table.Render(p.Terminal))
}

func (p *page) precedence() {
	g := p.Precedence
	summary, edges := count(len(g.Edges), "edge")+", from "+count(g.Conflicts, "conflicting pair"), g.Edges
	if g.Reduced {
		summary += ". Above 100 transactions the graph is reduced to a linear-size set of edges with the same reachability"
		edges = edges[:min(len(edges), maxListedLines)]
	} else if !g.AllConflicts {
		summary += "; one pair is shown for each edge"
	}
	p.heading("Precedence graph", summary)
	for _, e := range edges {
		p.edge(e.From, e.To, strings.Join(mapped(e.Conflicts, func(c schedule.Conflict) string {
			return p.cite(c.First) + " before " + p.cite(c.Second)
		}), "\n"))
	}
	p.leftOut(len(g.Edges) - len(edges))
}

func (p *page) cite(step int) string { return p.Op(step).String() + " at step " + strconv.Itoa(step+1) }

func (p *page) edge(from, to schedule.Txn, label string) {
	lead := fmt.Sprintf("  %v → %v  ", from, to)
	p.paragraph(lead, termtable.Width(lead), label)
}

func (p *page) leftOut(lines int) {
	if lines > 0 {
		p.paragraph("  ", 2, fmt.Sprintf("and %d more, which --format json lists", lines))
	}
}

func (p *page) answers(answers []answer, good schedule.Verdict) {
	verdictWidth := len("yes  ")
	if slices.ContainsFunc(answers, func(q answer) bool { return q.Verdict == schedule.Undecided }) {
		verdictWidth = len("undecided  ")
	}
	p.WriteString("\n")
	for _, q := range answers {
		color, verdict := termtable.Red, q.Verdict.String()
		switch q.Verdict {
		case good:
			color = termtable.Green
		case schedule.Undecided:
			color = termtable.Yellow
		}
		lead := fmt.Sprintf("%-*s%s%*s", titleWidth, q.title, p.Paint(color, verdict), verdictWidth-len(verdict), "")
		p.paragraph(lead, titleWidth+verdictWidth, strings.Join(p.evidence(q), "\n"))
	}
}

func (a Analysis) evidence(q answer) []string {
	lines := []string{q.Reason}
	if s := q.serializability; s != nil {
		for _, order := range s.Orders {
			lines = append(lines, "serial order: "+cmp.Or(txnList(order), "empty"))
		}
		if s.MoreOrders {
			lines = append(lines, "and there are more")
		}
	}
	if l := q.locking; l != nil && l.Placement != nil {
		lines = []string{strings.Join(a.withLocks(l.Placement), " ")}
	}
	return lines
}

// withLocks returns the schedule's operations with lock operations among them.
func (a Analysis) withLocks(locks []schedule.LockOp) (ops []string) {
	if locks == nil {
		return nil
	}
	for step := range a.Len() + 1 {
		for ; len(locks) > 0 && locks[0].Before == step; locks = locks[1:] {
			ops = append(ops, locks[0].String())
		}
		if step < a.Len() {
			ops = append(ops, a.Op(step).String())
		}
	}
	return ops
}

// waitForGraphs shows each graph once, however many protocols lead to it.
func (p *page) waitForGraphs() {
	protocols := slices.DeleteFunc(p.protocols(), func(q answer) bool { return q.locking.Deadlock == nil })
	for len(protocols) > 0 {
		d, titles := protocols[0].locking.Deadlock, []string(nil)
		protocols = slices.DeleteFunc(protocols, func(q answer) bool {
			same := slices.Equal(q.locking.Deadlock.Waits, d.Waits)
			if same {
				titles = append(titles, lowerFirst(q.title))
			}
			return same
		})
		cycle := strings.Join(firstOf(maxListedLines, d.Cycle, schedule.Txn.String), " → ")
		p.heading("Wait-for graph", fmt.Sprintf("deadlock %s → %v under %s", cycle, d.Cycle[0], strings.Join(titles, ", ")))
		waits := d.Waits
		if p.Precedence.Reduced {
			waits = waits[:min(len(waits), maxListedLines)]
		}
		for _, w := range waits {
			p.edge(w.Waiter, w.Holder, p.cite(w.Step)+" waits for the lock taken for "+p.cite(w.HeldFor))
		}
		p.leftOut(len(d.Waits) - len(waits))
	}
}

func (p *page) notes() {
	var notes []string
	if slices.ContainsFunc(p.protocols(), func(q answer) bool { return q.locking.Placement != nil }) {
		notes = append(notes, "Locks: sl shared, xl exclusive, dl downgrade, ul unlock.")
	}
	if len(p.Aborted) > 0 {
		notes = append(notes, "Aborted, so left out of the graph and of serializability: "+txnList(p.Aborted)+".")
	}
	if len(p.Running) > 0 {
		notes = append(notes, "Still running at the end, and counted as committed for serializability: "+txnList(p.Running)+".")
	}
	if a, b, found := p.caseTwins(); found {
		notes = append(notes, fmt.Sprintf("Case matters: %s and %s are different items.", a, b))
	}
	if notes != nil {
		p.paragraph("\n", 0, strings.Join(notes, "\n"))
	}
}

// caseTwins finds a likely slip in a schedule short enough to have been typed.
func (a Analysis) caseTwins() (first, second string, found bool) {
	spelling := map[string]string{}
	for step := range min(a.Len(), maxTableSteps) {
		item := a.Op(step).Item
		if earlier, ok := spelling[strings.ToLower(item)]; ok && earlier != item {
			return earlier, item, true
		}
		spelling[strings.ToLower(item)] = item
	}
	return "", "", false
}

func txnList(txns []schedule.Txn) string {
	limit := maxListedTxns
	if len(txns) > limit {
		limit = maxListedLines
	}
	return strings.Join(firstOf(limit, txns, schedule.Txn.String), ", ")
}

func lowerFirst(title string) string { return strings.ToLower(title[:1]) + title[1:] }

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

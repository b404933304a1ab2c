package web

import (
	"context"
	"fmt"

	"github.com/isola/isola/internal/schedulefmt"
	"github.com/isola/isola/schedule"
)

const (
	maxOperations = 200
	maxConflicts  = 8 // shown for one edge
)

type analysis struct {
	Operations []operation
	Sections   []section
	Figure     figure
}

type operation struct{ Transaction, Text string }

type section struct {
	Title    string
	Verdicts []verdict
}

type verdict struct {
	Title, Answer, Reason string
	Good                  bool
	Steps                 []int
}

var answers = map[schedule.Verdict]string{schedule.Yes: "yes", schedule.No: "no", schedule.Undecided: "undecided"}

func analyze(_ context.Context, d document) (shown analysis, err error) {
	s, err := schedule.Parse(d.Text)
	if err != nil {
		return shown, err
	}
	transactions := map[schedule.Txn]bool{}
	for i := range min(s.Len(), maxOperations) {
		op := s.Op(i)
		transactions[op.Txn], shown.Operations = true, append(shown.Operations, operation{op.Txn.String(), short(op.String())})
	}
	if s.Len() > maxOperations || len(transactions) > maxNodes {
		return shown, fmt.Errorf("the lab draws at most %d operations of %d transactions; isola analyze takes more", maxOperations, maxNodes)
	}
	a := schedulefmt.Analysis{Schedule: s, Report: s.Analyze()}
	shown.Sections = mapped(a.Sections(), func(in schedulefmt.Section) section {
		good := schedule.Yes
		if in.Faults {
			good = schedule.No
		}
		return section{in.Title, mapped(in.Findings, func(f schedulefmt.Finding) verdict {
			return verdict{f.Title, answers[f.Verdict], f.Reason, f.Verdict == good, append([]int{}, f.Steps...)}
		})}
	})
	drawing := a.Drawing()
	shown.Figure = figure{Title: drawing.Title, SVG: svg(drawing), Arrows: []arrow{}}
	for drawn := range drawing.Arrows {
		e, explained := a.Precedence.Edges[len(shown.Figure.Arrows)], arrow{Marked: drawn.Marked}
		for _, c := range first(maxConflicts, e.Conflicts) {
			explained.Words = append(explained.Words, fmt.Sprintf("%s before %s, since %s comes before %s", e.From, e.To, shown.Operations[c.First].Text, shown.Operations[c.Second].Text))
			explained.Steps = append(explained.Steps, c.First, c.Second)
		}
		shown.Figure.Arrows = append(shown.Figure.Arrows, explained)
	}
	return shown, nil
}

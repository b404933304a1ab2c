// Package schedulefmt writes the analysis of a schedule as text, as JSON or as a drawing.
//
// Every format counts steps from 1.
package schedulefmt

import (
	"fmt"
	"io"
	"strings"

	"github.com/isola/isola/internal/graph"
	"github.com/isola/isola/schedule"
)

// An Analysis is a schedule with its report.
type Analysis struct {
	*schedule.Schedule
	*schedule.Report
}

// A Format writes an analysis.
type Format func(Analysis, io.Writer) error

// Named returns a format. The drawings show the precedence graph, or else the wait-for graph.
func Named(name string, waitFor bool) (Format, error) {
	draw := func(write func(graph.Drawing, io.Writer) error, excerpt bool) Format {
		return func(a Analysis, w io.Writer) error {
			if waitFor {
				return write(a.waitForDrawing(excerpt), w)
			}
			return write(a.precedenceDrawing(excerpt), w)
		}
	}
	switch name {
	case "text":
		return Analysis.writeText, nil
	case "json":
		return Analysis.writeJSON, nil
	case "dot":
		return draw(graph.Drawing.WriteDot, false), nil
	case "mermaid":
		return draw(graph.Drawing.WriteMermaid, true), nil
	case "svg":
		return draw(graph.Drawing.WriteSVG, true), nil
	}
	return nil, fmt.Errorf("unknown format %q; use text, json, dot, mermaid or svg", name)
}

// An answer is a finding under its names. Some have one of the further witnesses.
type answer struct {
	key, title string // for JSON and for people
	schedule.Finding
	serializability *schedule.Serializability
	locking         *schedule.Locking
}

func (a Analysis) classes() []answer {
	return []answer{
		{"serial", "Serial", a.Serial, nil, nil},
		{"conflict_serializable", "Conflict-serializable", a.ConflictSerializable.Finding, &a.ConflictSerializable, nil},
		{"view_serializable", "View-serializable", a.ViewSerializable.Finding, &a.ViewSerializable, nil},
		{"recoverable", "Recoverable", a.Recoverable, nil, nil},
		{"cascadeless", "Cascadeless", a.Cascadeless, nil, nil},
		{"strict", "Strict", a.Strict, nil, nil},
	}
}

func (a Analysis) protocols() []answer {
	return []answer{
		{"two_phase_locking", "Two-phase locking", a.TwoPhase.Finding, nil, &a.TwoPhase},
		{"strict_two_phase_locking", "Strict 2PL", a.StrictTwoPhase.Finding, nil, &a.StrictTwoPhase},
		{"rigorous_two_phase_locking", "Rigorous 2PL", a.RigorousTwoPhase.Finding, nil, &a.RigorousTwoPhase},
	}
}

func (a Analysis) anomalies() []answer {
	return []answer{
		{"dirty_read", "Dirty read", a.DirtyRead, nil, nil},
		{"non_repeatable_read", "Non-repeatable read", a.NonRepeatableRead, nil, nil},
		{"lost_update", "Lost update", a.LostUpdate, nil, nil},
		{"read_skew", "Read skew", a.ReadSkew, nil, nil},
		{"write_skew", "Write skew", a.WriteSkew, nil, nil},
	}
}

// A Section is some findings under a heading.
type Section struct {
	Title    string
	Findings []Finding
	// Faults is set if Yes is the bad answer.
	Faults bool
}

// A Finding is an answer with its title.
type Finding struct {
	Title string
	schedule.Finding
}

// Sections returns every answer, for a caller that lays them out itself.
func (a Analysis) Sections() []Section {
	titled := func(q answer) Finding {
		if s := q.serializability; s != nil && len(s.Orders) > 0 && len(s.Orders[0]) > 0 {
			q.Reason += "; one serial order is " + strings.Join(names(s.Orders[0]), ", ")
		}
		return Finding{q.title, q.Finding}
	}
	return []Section{
		{"Classes", mapped(a.classes(), titled), false},
		{"Anomalies", mapped(a.anomalies(), titled), true},
		{"Locking", mapped(a.protocols(), titled), false},
	}
}

// Drawing returns the whole precedence graph, whose arrows are in the order of its edges.
func (a Analysis) Drawing() graph.Drawing { return a.precedenceDrawing(false) }

func mapped[T, U any](all []T, f func(T) U) []U {
	out := make([]U, len(all))
	for i, v := range all {
		out[i] = f(v)
	}
	return out
}

func names(txns []schedule.Txn) []string { return mapped(txns, schedule.Txn.String) }

// firstOf returns the words for up to limit values, and then says how many are left.
func firstOf[T any](limit int, all []T, word func(T) string) []string {
	if len(all) <= limit {
		return mapped(all, word)
	}
	return append(mapped(all[:limit-1], word), fmt.Sprintf("and %d more", len(all)-limit+1))
}

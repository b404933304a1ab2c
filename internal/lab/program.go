package lab

import (
	"fmt"
	"slices"
)

// assertSession's steps are queries that must return true.
const assertSession = "assert"

// fails reports whether the outcome is an assertion's, and is anything but rows of true cells.
func (o Outcome) fails() bool {
	if o.Session != assertSession || o.Skipped || o.Waiting || o.Err == nil && (o.captured || o.Columns == nil && !ReturnsRows(o.Statement)) {
		return false
	}
	return len(o.Rows) == 0 || slices.ContainsFunc(o.Rows, func(row []string) bool {
		return slices.ContainsFunc(row, func(cell string) bool {
			holds, _ := truth(cell)
			return !holds
		})
	})
}

// FailedAssertion describes the first assertion that did not return true, or returns "".
func (s *Scenario) FailedAssertion(turns []Turn) string {
	for i, turn := range turns {
		for _, o := range append([]Outcome{turn.Own}, turn.Resumed...) {
			if o.fails() {
				return fmt.Sprintf("%s:%d: the assertion failed: %s gave %s", s.Path, s.Steps[i].Line, o.Statement, o)
			}
		}
	}
	return ""
}

// A Programs is a scenario read for exploring: the order of steps counts only within each session.
type Programs struct {
	path              string
	setup, assertions []Step
	sessions          [][]Step // in order of first appearance
}

// Programs sorts the scenario's steps by session.
func (s *Scenario) Programs() (*Programs, error) {
	p := &Programs{path: s.Path}
	places := map[string]int{}
	for _, step := range s.Steps {
		step.Recorded, step.source = nil, nil
		switch {
		case step.Statement == Wait: // who waits depends on the interleaving
		case step.Session == assertSession:
			p.assertions = append(p.assertions, step)
		case step.Session == setupSession && len(p.sessions) > 0:
			return nil, fmt.Errorf(`%s:%d: setup steps must come first; a check of the end result is written "assert: SELECT …"`, s.Path, step.Line)
		case step.Session == setupSession:
			p.setup = append(p.setup, step)
		default:
			if _, seen := places[step.Session]; !seen {
				places[step.Session], p.sessions = len(p.sessions), append(p.sessions, nil)
			}
			p.sessions[places[step.Session]] = append(p.sessions[places[step.Session]], step)
		}
	}
	if len(p.sessions) < 2 {
		return nil, fmt.Errorf("%s has nothing to interleave: it needs two sessions besides setup and assert", s.Path)
	}
	return p, nil
}

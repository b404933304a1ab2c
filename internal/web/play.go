package web

import (
	"context"
	"fmt"
	"slices"

	"github.com/isola/isola/internal/bytesize"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/session"
)

type playRequest struct {
	document
	// At is the number of steps after which to look at the database. It is brought into range.
	At int
}

type performance struct {
	Steps []step
	// Trailer is the comments after the last step.
	Trailer string
	// Setup counts the steps that only prepare the tables, and Played all that had a turn.
	Setup, Played, At int
	// Stopped, unless empty, says why the others had none.
	Stopped string
	Scene   scene
	// File is the scenario with its target and outcomes, for isola run.
	File string
}

type step struct {
	Session, SQL, Comment, Source string
	// Console is set for a session that is neither setup nor assert.
	Console bool
	// Outcomes starts with its own, and goes on with those that it let finish.
	Outcomes  []outcome
	Anomalies []string
}

type outcome struct {
	Session, Text string
	Kind          string // ok, bad, waits or skipped
}

func (l laboratory) play(ctx context.Context, r playRequest) (p performance, err error) {
	s, err := parse(r.Text)
	if err != nil {
		return p, err
	}
	if r.Target < 0 || r.Target >= len(l.targets) {
		return p, fmt.Errorf("there is no target %d", r.Target)
	}
	for p.Setup < len(s.Steps) && s.Steps[p.Setup].IsSetup() {
		p.Setup++
	}
	at := max(r.At, p.Setup)
	turns, err := s.Replay(ctx, l.targets[r.Target], session.Memory{Query: 64 * bytesize.M}, at, func(stage *lab.Local) { p.Scene = look(stage) })
	if p.Played, p.At, p.Trailer = len(turns), min(at, len(turns)), s.Trailer(); err != nil {
		p.Stopped = cut(err.Error(), maxText)
	} else if p.Played < len(s.Steps) {
		p.Stopped = s.Steps[p.Played].Session + " is still waiting, so its later steps have not run"
	}
	for i, written := range s.Steps {
		shown := step{
			Session: written.Session, SQL: written.Statement, Comment: written.Comment(), Source: written.Source(),
			Console: !written.IsSetup() && !written.IsAssertion(), Outcomes: []outcome{}, Anomalies: []string{},
		}
		if i < len(turns) {
			shown.SQL, shown.Outcomes = turns[i].Typed, mapped(slices.Concat([]lab.Outcome{turns[i].Own}, turns[i].Resumed), outcomeOf)
			for _, report := range turns[i].Anomalies {
				shown.Anomalies = append(shown.Anomalies, string(report.Kind))
			}
		}
		shown.SQL = cut(shown.SQL, maxText)
		p.Steps = append(p.Steps, shown)
	}
	s.Pin(l.targets[r.Target], l.targets)
	if p.File = s.String(); len(p.File) > int(maxRequest) {
		for i := range s.Steps { // the outcomes would make it too large to import again
			s.Steps[i].Recorded = nil
		}
		p.File = s.String()
	}
	return p, nil
}

func outcomeOf(o lab.Outcome) outcome {
	shown := outcome{o.Session, cut(o.Words(), maxText), "ok"}
	switch {
	case o.Waiting:
		shown.Kind = "waits"
	case o.Skipped:
		shown.Kind = "skipped"
	case o.Bad():
		shown.Kind = "bad"
	}
	return shown
}

package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/value"
)

// IsSetup reports whether the step is one of the session "setup".
func (s Step) IsSetup() bool { return s.Session == setupSession }

// IsAssertion reports whether the step is one of the session "assert".
func (s Step) IsAssertion() bool { return s.Session == assertSession }

// Replay plays the scenario on a target that it may not have been written for. As a client would,
// a waiting session holds back its steps until it resumes.
//
// The scenario's steps end up in the order in which they were played, with their outcomes, and then
// those that never had a turn. look gets the stage once: after at turns, or else after the last.
func (s *Scenario) Replay(ctx context.Context, t Target, memory session.Memory, at int, look func(*Local)) (turns []Turn, err error) {
	local, err := LocalVenue{session.Options{Engine: t.Engine, Memory: memory, Detect: &detect.Options{}}}.OpenLocal(t.Level)
	if err != nil {
		return nil, err
	}
	stage := interpret(local, t.Engine.Name)
	defer func() { err = errors.Join(err, stage.Close()) }()
	if t.everywhere != "" {
		if _, err := stage.Play(ctx, t.variantStep()); err != nil {
			return nil, err
		}
	}
	for i := range s.Steps {
		s.Steps[i].Recorded = nil
	}
	defer func() {
		if len(turns) < at {
			look(local)
		}
	}()
	for {
		if len(turns) == at {
			look(local)
		}
		rest := s.Steps[len(turns):]
		next := slices.IndexFunc(rest, func(step Step) bool {
			return !stage.script(step.Session).waiting || step.Statement == Wait || step.Statement == Disconnect
		})
		if next < 0 {
			return turns, nil
		}
		step := rest[next]
		copy(rest[1:], rest[:next])
		rest[0] = step
		turn := Turn{Typed: Wait, Own: Outcome{Session: step.Session, Skipped: true}}
		if step.Statement != Wait || stage.script(step.Session).waiting {
			turn, err = stage.Play(ctx, step)
		}
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return turns, fmt.Errorf("line %d: %w", step.Line, err)
		}
		rest[0].Recorded, turns = turn.Record(), append(turns, turn)
	}
}

// Instance returns the database, for looking at between turns.
func (l *Local) Instance() *session.Instance { return l.instance }

// Tables returns the first rows of each table, with their versions.
func (l *Local) Tables(rows int) []inspect.Table {
	settings := dialect.Defaults(l.instance.Engine.Dialect).Settings
	return l.instance.Tables(l.database, rows, func(v value.Value, t value.Type) string {
		if v.IsNull() {
			return "NULL"
		}
		return l.manner.text(v, t, &settings)
	})
}

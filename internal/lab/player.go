package lab

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/termtable"
)

// A Venue is where scenarios are played: Isola, or a real server.
type Venue interface {
	Engine() string
	// Open returns a fresh database whose sessions start at a level, or with nil at the default.
	Open(context.Context, *isolation.Level) (Stage, error)
}

// A Stage is a database on which steps are played. Each session connects at its first step.
type Stage interface {
	// Play runs a step until every statement has finished or is waiting.
	Play(context.Context, Step) (Turn, error)
	// Close disconnects the sessions and disposes of the database.
	Close() error
}

// ScratchName is what outcomes call a stage's database.
const ScratchName = "db"

// The steps that are not SQL.
const (
	Wait       = `\wait`
	Connect    = `\connect`
	Disconnect = `\disconnect`
)

// A StepError is a step that makes no sense, or none where it stands.
type StepError struct{ Reason string }

func (e *StepError) Error() string { return e.Reason }

// Command splits a step that is not SQL into its name and arguments, and checks the step against
// its session's state. For SQL the name is empty.
func (s Step) Command(waiting bool) (name string, args []string, err error) {
	if strings.HasPrefix(s.Statement, `\`) {
		words := strings.Fields(s.Statement)
		name, args = words[0], words[1:]
	}
	switch {
	case name != "" && name != Connect && (len(args) > 0 || name != Wait && name != Disconnect):
		err = &StepError{s.Statement + ` is not one of \wait, \disconnect and \connect USER PASSWORD, nor \if, \elif, \else or \endif; \gset goes at the end of its query`}
	case name == Wait && !waiting:
		err = &StepError{s.Session + " has no waiting statement"}
	case waiting && name != Wait && name != Disconnect:
		err = stillWaiting(s.Session)
	}
	return name, args, err
}

func stillWaiting(session string) error {
	return &StepError{fmt.Sprintf(`%s is still waiting; let another session go on first, or write "%[1]s: \wait"`, session)}
}

// PlayAt plays the scenario on a fresh database, and returns the turns as far as it got.
func (s *Scenario) PlayAt(ctx context.Context, venue Venue, level *isolation.Level) (turns []Turn, err error) {
	err = onStage(ctx, venue, level, func(stage Stage) (err error) {
		scripted := interpret(stage, venue.Engine())
		defer func() { err = cmp.Or(err, scripted.stop()) }()
		for _, step := range s.Steps {
			turn, err := scripted.Play(ctx, step)
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			if err != nil {
				return fmt.Errorf("%s:%d: %w", s.Path, step.Line, err)
			}
			turns = append(turns, turn)
		}
		return nil
	})
	return turns, err
}

// Compare describes the first turn that is not the recorded one, or returns "".
func (s *Scenario) Compare(turns []Turn) string {
	for i, turn := range turns {
		if step := s.Steps[i]; !turn.Matches(step.Recorded) {
			want := strings.Join(step.Recorded, "; ")
			if want == "" {
				want = "nothing: no outcome is recorded"
			}
			return termtable.Escape(fmt.Sprintf("%s:%d: %s: %s", s.Path, step.Line, step.Session, step.Statement)) +
				"\n    want " + termtable.Escape(want) + "\n    got  " + termtable.Escape(strings.Join(turn.Record(), "; "))
		}
	}
	return ""
}

// Record writes the turns into the scenario's file as its outcomes.
func (s *Scenario) Record(turns []Turn) error {
	for i, turn := range turns {
		s.Steps[i].Recorded = turn.Record()
	}
	return s.replace(s.Path)
}

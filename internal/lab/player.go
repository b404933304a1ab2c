package lab

import (
	"context"
	"fmt"
	"strings"
)

// A Stage is a database on which steps are played. Each session connects at its first step.
type Stage interface {
	// Play runs a step until every statement has finished or is waiting.
	Play(context.Context, Step) (Turn, error)
	// Close disconnects the sessions and disposes of the database.
	Close() error
}

// The steps that are not SQL.
const (
	waitCommand       = `\wait`
	connectCommand    = `\connect`
	disconnectCommand = `\disconnect`
)

// command splits a step that is not SQL into its name and arguments, and checks it against the
// session's state. For SQL the name is empty.
func (s Step) command(waiting bool) (name string, args []string, err error) {
	if strings.HasPrefix(s.Statement, `\`) {
		words := strings.Fields(s.Statement)
		name, args = words[0], words[1:]
	}
	switch {
	case name == connectCommand && len(args) > 2, name != connectCommand && len(args) > 0,
		name != "" && name != connectCommand && name != waitCommand && name != disconnectCommand:
		err = fmt.Errorf(`%s is not one of \wait, \disconnect and \connect USER PASSWORD`, s.Statement)
	case name == waitCommand && !waiting:
		err = fmt.Errorf("%s has no waiting statement", s.Session)
	case waiting && name != waitCommand && name != disconnectCommand:
		err = fmt.Errorf(`%s is still waiting; let another session go on first, or write "%s: \wait"`, s.Session, s.Session)
	}
	return name, args, err
}

// A Difference is a step whose turn was not the recorded one.
type Difference struct {
	Step Step
	Got  []string
}

func (d *Difference) Error() string {
	want := strings.Join(d.Step.Recorded, "; ")
	if want == "" {
		want = "(no outcome is recorded)"
	}
	return fmt.Sprintf("%d: %s: %s\n    want %s\n    got  %s", d.Step.Line, d.Step.Session, d.Step.Statement, want, strings.Join(d.Got, "; "))
}

// Play plays the scenario's steps and returns their turns, as far as it got. With check, it stops
// at the first *Difference. Its errors start with a line number.
func (s *Scenario) Play(ctx context.Context, stage Stage, check bool) (turns []Turn, err error) {
	for _, step := range s.Steps {
		turn, err := stage.Play(ctx, step)
		if err != nil {
			return turns, fmt.Errorf("%d: %w", step.Line, err)
		}
		if turns = append(turns, turn); check && !turn.Matches(step.Recorded) {
			return turns, &Difference{step, turn.Record()}
		}
	}
	return turns, nil
}

package lab

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// The commands with which a session computes, as in psql.
const (
	gset   = `\gset`
	ifStep = `\if`
	elif   = `\elif`
	orElse = `\else`
	endIf  = `\endif`
	// scriptError is the code of the errors that these commands give.
	scriptError = "script"
)

// control splits a step that is \if, \elif, \else or \endif. For any other the name is empty.
func (s Step) control() (name, condition string) {
	if !strings.HasPrefix(s.Statement, `\`) {
		return "", ""
	}
	end := 1 + strings.IndexFunc(s.Statement[1:]+" ", func(r rune) bool { return !unicode.IsLetter(r) })
	switch name = s.Statement[:end]; name {
	case ifStep, elif, orElse, endIf:
		return name, strings.TrimSpace(s.Statement[end:])
	}
	return "", ""
}

// A branch is an \if that has yet to end.
type branch struct {
	line int
	// active is set while its steps run, decided once no later arm may, and last after \else.
	active, decided, last bool
}

// A script is where one session's computation stands.
type script struct {
	// variables is nil until its first \gset, and until then a colon is only SQL.
	variables map[string]variable
	branches  []branch
	waiting   bool
	// capturing is set while its statement's result is wanted, in variables that start with prefix.
	capturing bool
	prefix    string
}

func (s *script) skipping() bool { return len(s.branches) > 0 && !s.branches[len(s.branches)-1].active }

// steer takes a step of control. It calls holds if the condition matters.
func (s *script) steer(step Step, holds func(condition string) bool) error {
	name, condition := step.control()
	if name == ifStep {
		s.branches = append(s.branches, branch{line: step.Line, decided: s.skipping()})
	} else if len(s.branches) == 0 {
		return &StepError{fmt.Sprintf(`%s has no \if for this %s`, step.Session, name)}
	}
	switch b, tests := &s.branches[len(s.branches)-1], name == ifStep || name == elif; {
	case tests && condition == "":
		return &StepError{name + ` needs a condition, such as ` + name + ` :stock >= 1`}
	case !tests && condition != "":
		return &StepError{name + " is a step of its own, and takes nothing after it"}
	case name == endIf:
		s.branches = s.branches[:len(s.branches)-1]
	case b.last:
		return &StepError{name + ` cannot follow \else`}
	default:
		b.active, b.last = !b.decided && (!tests || holds(condition)), !tests
		b.decided = b.decided || b.active
	}
	return nil
}

// checkBranches finds the first step of control that is out of place. Its errors start with a line number.
func checkBranches(steps []Step) error {
	open := map[string]*script{}
	for _, step := range steps {
		if name, _ := step.control(); name != "" {
			if open[step.Session] == nil {
				open[step.Session] = &script{}
			}
			if err := open[step.Session].steer(step, func(string) bool { return true }); err != nil {
				return fmt.Errorf("%d: %w", step.Line, err)
			}
		}
	}
	for _, step := range steps {
		if s := open[step.Session]; s != nil && len(s.branches) > 0 {
			return fmt.Errorf(`%d: this \if of %s has no \endif`, s.branches[0].line, step.Session)
		}
	}
	return nil
}

// capture keeps the result of a statement that ended in \gset. With no row, every column is NULL.
func (s *script) capture(o *Outcome) {
	if s.waiting = o.Waiting; o.Waiting || !s.capturing {
		return
	}
	switch s.capturing, o.captured = false, true; {
	case o.Err != nil:
	case o.Columns == nil && !ReturnsRows(o.Statement):
		o.Err = &Failure{scriptError, `\gset needs a statement that returns a row`}
	case len(o.Rows) > 1:
		o.Err = &Failure{scriptError, `more than one row returned for \gset`}
	default:
		for i, column := range o.Columns {
			v := variable{null: true}
			if len(o.Rows) == 1 {
				v = variable{o.Rows[0][i], o.firstNulls[i]}
			}
			s.variables[strings.ToLower(s.prefix+column)] = v
		}
	}
}

// An interpreter is a Stage that adds variables and conditions to another.
type interpreter struct {
	Stage
	engine  string
	syntax  syntax
	scripts map[string]*script
	// calculator is an empty database for conditions, which so take no snapshot or lock in the
	// session's. known holds its answers.
	calculator *Local
	known      map[string]bool
}

// maxKnown bounds the answers that an interpreter remembers.
const maxKnown = 4096

func interpret(stage Stage, engine string) *interpreter {
	return &interpreter{Stage: stage, engine: engine, syntax: manners[engine].syntax, scripts: map[string]*script{}, known: map[string]bool{}}
}

func (in *interpreter) script(name string) *script {
	if in.scripts[name] == nil {
		in.scripts[name] = &script{}
	}
	return in.scripts[name]
}

// Play implements Stage.
func (in *interpreter) Play(ctx context.Context, step Step) (turn Turn, err error) {
	s := in.script(step.Session)
	turn = Turn{Typed: step.Statement, Own: Outcome{Session: step.Session, Statement: step.Statement}}
	name, _ := step.control()
	switch {
	case s.waiting && (name == ifStep || name == elif):
		return turn, stillWaiting(step.Session)
	case name != "":
		err = s.steer(step, func(condition string) (holds bool) {
			condition, turn.Own.Err = in.expand(s, condition)
			if turn.Typed = name + " " + condition; turn.Own.Err == nil {
				holds, turn.Own.Err = in.evaluate(ctx, condition)
			}
			return holds
		})
		return turn, err
	case s.skipping():
		turn.Own.Skipped = true
		return turn, nil
	}
	suffix := ""
	if !s.waiting && !strings.HasPrefix(step.Statement, `\`) {
		query, prefix, capturing := in.syntax.cutCapture(step.Statement)
		if s.variables != nil {
			if query, turn.Own.Err = in.expand(s, query); turn.Own.Err != nil {
				return turn, nil
			}
		} else if capturing {
			s.variables = map[string]variable{}
		}
		if step.Statement, s.prefix, s.capturing = query, prefix, capturing; capturing {
			suffix = strings.TrimRight(" "+gset+" "+prefix, " ")
		}
	} else if step.Statement == Disconnect {
		s.capturing = false
	}
	if turn, err = in.Stage.Play(ctx, step); err != nil {
		return turn, err
	}
	turn.Typed += suffix
	s.capture(&turn.Own)
	for i := range turn.Resumed {
		in.script(turn.Resumed[i].Session).capture(&turn.Resumed[i])
	}
	return turn, nil
}

func (in *interpreter) expand(s *script, text string) (string, *Failure) {
	text, unknown := in.syntax.substitute(text, s.variables)
	if unknown != "" {
		return text, &Failure{scriptError, unknown + ` has no value; \gset sets a variable for each column of its query`}
	}
	return text, nil
}

// evaluate takes a condition as an expression in the engine's SQL.
func (in *interpreter) evaluate(ctx context.Context, condition string) (bool, *Failure) {
	if holds, ok := in.known[condition]; ok {
		return holds, nil
	}
	holds, ok := truth(condition)
	if !ok {
		o, err := in.calculate(ctx, "SELECT "+condition)
		switch {
		case err != nil:
			return false, &Failure{scriptError, err.Error()}
		case o.Err != nil:
			return false, &Failure{scriptError, o.Err.Message}
		case len(o.Rows) == 1 && len(o.Columns) == 1:
			holds, ok = truth(o.Rows[0][0])
		}
	}
	if !ok {
		return false, &Failure{scriptError, condition + " is neither true nor false"}
	}
	if len(in.known) < maxKnown {
		in.known[condition] = holds
	}
	return holds, nil
}

func (in *interpreter) calculate(ctx context.Context, query string) (Outcome, error) {
	if in.calculator == nil {
		e, err := engine.Named(in.engine)
		if err != nil {
			return Outcome{}, err
		}
		if in.calculator, err = (LocalVenue{session.Options{Engine: e}}).OpenLocal(nil); err != nil {
			return Outcome{}, err
		}
	}
	turn, err := in.calculator.Play(ctx, Step{Session: setupSession, Statement: query})
	return turn.Own, err
}

// stop frees what the interpreter has made, and leaves its stage open.
func (in *interpreter) stop() error {
	calculator := in.calculator
	if in.calculator = nil; calculator == nil {
		return nil
	}
	return calculator.Close()
}

// Close implements Stage.
func (in *interpreter) Close() error { return errors.Join(in.stop(), in.Stage.Close()) }

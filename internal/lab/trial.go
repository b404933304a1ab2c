package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/explore"
	"github.com/isola/isola/internal/footprint"
	"github.com/isola/isola/internal/session"
)

// A MistakeError is a step that fails for a reason that no race explains, such as its syntax.
type MistakeError struct {
	Path string
	Step Step
	Failure
}

func (e *MistakeError) Error() string {
	return fmt.Sprintf("%s:%d: %s: %s", e.Path, e.Step.Line, e.Step.Session, Outcome{Err: &e.Failure})
}

// A process is one session's way through its steps.
type process struct {
	steps []Step
	actor *actor
	next  int
	// running is the step whose outcome is awaited.
	running Step
	// resume is where a retry starts: after the last step that committed a change. wrote is set if
	// there has been a change since, and depth counts the \if steps that were open there.
	resume, depth int
	wrote         bool
	// aborted is set once it has lost a conflict, and erred once any other statement has failed.
	aborted, erred bool
	inUnit         bool
}

// A trial is the explore.Run of some programs. It is used again for each interleaving.
type trial struct {
	ctx      context.Context
	programs *Programs
	template *session.Template
	options  session.Options
	local    *Local
	stage    *interpreter
	finding  *Finding

	processes []process
	runnable  []int
	// played holds the steps so far, as a scenario that repeats them, and outcomes their results.
	played    []Step
	outcomes  []Outcome
	anomalies []detect.Report
	// broken says which assertion failed, or who could not finish.
	broken string
	units  int
}

// start begins an interleaving on a fresh clone.
func (t *trial) start() (_ explore.Run, err error) {
	if t.local.instance, err = t.template.Clone(t.options); err != nil {
		return nil, err
	}
	clear(t.stage.scripts)
	t.processes, t.played, t.outcomes, t.anomalies, t.broken = t.processes[:0], t.played[:0], t.outcomes[:0], nil, ""
	for _, steps := range t.programs.sessions {
		t.processes = append(t.processes, process{steps: steps, actor: t.local.actor(steps[0].Session)})
	}
	for i := 0; err == nil && i < len(t.processes); i++ {
		if failure := t.local.connect(t.processes[i].actor, nil); failure != nil {
			err = &MistakeError{t.programs.path, t.processes[i].steps[0], *failure}
		} else {
			err = t.advance(&t.processes[i])
		}
	}
	if t.options.Footprints.Take(); err != nil {
		return nil, errors.Join(err, t.local.dismiss())
	}
	return t, nil
}

func (p *process) inTransaction() bool {
	return p.actor.session != nil && p.actor.session.InTransaction()
}

// ready reports whether it has a step to take. That is ROLLBACK if it has stopped inside a transaction.
func (p *process) ready() bool {
	return p.actor.wait == nil && (!p.aborted && p.next < len(p.steps) || p.inTransaction())
}

// Runnable implements explore.Run.
func (t *trial) Runnable() []int {
	t.runnable = t.runnable[:0]
	for i := range t.processes {
		if t.processes[i].ready() {
			t.runnable = append(t.runnable, i)
		}
	}
	return t.runnable
}

// Step implements explore.Run.
func (t *trial) Step(i int) (explore.Step, error) {
	p := &t.processes[i]
	err := t.step(p)
	taken := explore.Step{Label: p.running.Statement, Footprint: t.options.Footprints.Take()}
	if err == nil && taken.Label[0] == '\\' { // a disconnect is no statement, and has no footprint of its own
		taken.Footprint = footprint.Footprint{Everything: true}
	}
	return taken, err
}

// step takes a process's next step. If all who are left then wait, time passes.
func (t *trial) step(p *process) error {
	switch {
	case !p.aborted && p.next < len(p.steps):
		p.running = p.steps[p.next]
		p.next++
	case p.aborted || p.erred:
		p.running = Step{Session: p.actor.name, Statement: "ROLLBACK", Line: p.running.Line}
	default:
		return fmt.Errorf("%s:%d: %s ends inside a transaction; give it a COMMIT or a ROLLBACK", t.programs.path, p.running.Line, p.actor.name)
	}
	t.joinUnit(p)
	err := t.play(p.running)
	for err == nil && t.broken == "" && len(t.Runnable()) == 0 {
		i := slices.IndexFunc(t.processes, func(p process) bool { return p.actor.wait != nil })
		if i < 0 {
			break
		}
		if due := t.local.nextDue(); due != nil && due.wait != nil {
			err = t.play(Step{Session: due.name, Statement: Wait})
		} else {
			t.broken = t.processes[i].actor.name + " waits for ever"
		}
	}
	return err
}

// joinUnit starts a unit of work at a \gset outside any transaction, if no assertion is there to
// judge what the program does with the value.
func (t *trial) joinUnit(p *process) {
	if p.inUnit || len(t.programs.assertions) > 0 || p.actor.session == nil || p.inTransaction() {
		return
	}
	if _, _, p.inUnit = t.stage.syntax.cutCapture(p.running.Statement); p.inUnit {
		t.units++
		p.actor.session.SetSource(detect.Source{Name: p.actor.name, Unit: p.actor.name + "." + strconv.Itoa(t.units)})
	}
}

func (t *trial) play(step Step) error {
	turn, err := t.stage.Play(t.ctx, step)
	switch {
	case t.ctx.Err() != nil:
		return explore.ErrStop
	case err != nil:
		return fmt.Errorf("%s:%d: %w", t.programs.path, step.Line, err)
	}
	t.played = append(t.played, step)
	err = t.conclude(step, turn.Own)
	for i := 0; err == nil && i < len(turn.Resumed); i++ {
		err = t.conclude(step, turn.Resumed[i])
	}
	return err
}

// conclude lets a session act on where its statement stands.
func (t *trial) conclude(step Step, o Outcome) error {
	if o.Waiting {
		return nil
	}
	t.outcomes = append(t.outcomes, o)
	i := slices.IndexFunc(t.processes, func(p process) bool { return p.actor.name == o.Session })
	if i < 0 {
		return t.judge(step, o)
	}
	p := &t.processes[i]
	control, _ := step.control()
	if control == "" && !o.Skipped {
		step = p.running
	}
	if o.Err != nil {
		switch cause := t.local.manner.cause(o.Err.Code); {
		case cause == deadlock || cause == conflict:
			t.abort(p, cause)
			return nil
		case cause == refusal || p.erred && o.Err.Code == scriptError:
			t.finding.noteError(o, p.erred)
			p.erred = true
		default:
			return &MistakeError{t.programs.path, step, *o.Err}
		}
	}
	if control != "" || o.Skipped || p.aborted {
		return nil
	}
	if p.wrote = p.wrote || o.Err == nil && o.changed(); p.wrote && !p.inTransaction() {
		p.resume, p.depth, p.wrote = p.next, len(t.stage.script(o.Session).branches), false
	}
	return t.advance(p)
}

// advance takes the steps that do not reach the database, up to the next one that does.
func (t *trial) advance(p *process) error {
	for s := t.stage.script(p.actor.name); p.next < len(p.steps); {
		step := p.steps[p.next]
		if control, _ := step.control(); control == "" && !s.skipping() {
			break
		}
		p.next++
		if err := t.play(step); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) abort(p *process, cause cause) {
	p.aborted = true
	t.finding.Retries, t.finding.Deadlocks = true, t.finding.Deadlocks || cause == deadlock
	s := t.stage.script(p.actor.name)
	for ; len(s.branches) > 0; s.branches = s.branches[1:] {
		t.played = append(t.played, Step{Session: p.actor.name, Statement: endIf})
	}
}

// retry runs an aborted process again, alone.
func (t *trial) retry(p *process) (err error) {
	p.next, p.aborted, p.erred, p.wrote, p.inUnit = p.resume, false, false, false, false
	for i := 0; err == nil && i < p.depth; i++ {
		err = t.play(Step{Session: p.actor.name, Statement: ifStep + " true"})
	}
	if err == nil {
		err = t.advance(p)
	}
	for err == nil && p.ready() {
		err = t.step(p)
	}
	if p.aborted && t.broken == "" {
		t.broken = p.actor.name + " fails again when it is retried alone"
	}
	return err
}

// judge takes the outcome of an assertion.
func (t *trial) judge(step Step, o Outcome) error {
	if o.Err != nil && t.local.manner.cause(o.Err.Code) == mistake {
		return &MistakeError{t.programs.path, step, *o.Err}
	}
	if t.broken == "" && o.fails() {
		t.broken = assertionFails
	}
	return nil
}

const assertionFails = "assertion fails"

// End implements explore.Run.
func (t *trial) End(complete bool) (err error) {
	if complete {
		if err = t.finish(); err == nil {
			t.finding.note(t)
		}
	}
	return errors.Join(err, t.local.dismiss())
}

func (t *trial) finish() (err error) {
	for i := 0; err == nil && t.broken == "" && i < len(t.processes); i++ {
		if t.processes[i].aborted {
			err = t.retry(&t.processes[i])
		}
	}
	detector := t.local.instance.Detector()
	if t.anomalies = detector.Anomalies(); detector.Incomplete() != "" {
		t.finding.Doubt = detector.Incomplete()
	}
	if t.broken != "" {
		return err
	}
	for _, step := range t.programs.assertions {
		if err != nil {
			break
		}
		if err = t.play(step); t.local.actor(assertSession).wait != nil {
			t.broken = "an assertion waits for a lock"
			break
		}
	}
	return err
}

package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/session"
)

// A Witness is an interleaving that fails.
type Witness struct {
	Target
	Anomalies []detect.Report
	// Broken, unless empty, says that an assertion failed or who could not finish.
	Broken string

	programs *Programs
	steps    []Step
	// length counts its statements, and switches the changes of session among its steps.
	length, switches int
}

func (w *Witness) measure(outcomes []Outcome) {
	for _, o := range outcomes {
		if !o.Skipped && !strings.HasPrefix(o.Statement, `\`) {
			w.length++
		}
	}
	for i := 1; i < len(w.steps); i++ {
		if w.steps[i].Session != w.steps[i-1].Session {
			w.switches++
		}
	}
}

// compare puts first those that a real server can confirm, which has assertions but no detector,
// and then the shorter and the simpler.
func (w *Witness) compare(other *Witness) int {
	return cmp.Or(cmp.Compare(min(len(other.Broken), 1), min(len(w.Broken), 1)), cmp.Compare(w.length, other.length), cmp.Compare(w.switches, other.switches))
}

// witnessMark starts the first line of a saved witness.
const witnessMark = "# Found by isola explore"

// Scenario plays the witness again, and returns it with its outcomes. The scenario sets its own
// level and variant, so it needs only the right engine.
func (w *Witness) Scenario(ctx context.Context) (*Scenario, []Turn, error) {
	var s *Scenario
	if w.Level == nil {
		s = w.schedule(nil)
		s.Steps = slices.Insert(s.Steps, 0, w.variantStep())
	} else {
		s = w.schedule(append(slices.Clip(w.opening), manners[w.Engine.Name].setLevel+w.Level.SQL()))
	}
	s.Steps[0].source = []string{
		fmt.Sprintf("%s on %s: %s.", witnessMark, w.Target, w.problems()),
		fmt.Sprintf("# Play it with isola run --engine %s, or confirm it on a real server with isola run --check --on URL.", w.Engine.Name),
		s.Steps[0].line(),
	}
	turns, err := s.PlayAt(ctx, LocalVenue{session.Options{Engine: w.Engine}}, nil)
	for i, turn := range turns {
		s.Steps[i].Recorded = turn.Record()
	}
	return s, turns, err
}

// Schedule returns the witness's steps alone, which fail only on its target.
func (w *Witness) Schedule() *Scenario {
	s := w.schedule(nil)
	s.Steps[0].source = []string{"# The shortest failing schedule on " + w.String() + ": " + w.problems() + ".", s.Steps[0].line()}
	return s
}

// schedule starts each connection with the opening statements.
func (w *Witness) schedule(opening []string) *Scenario {
	s := &Scenario{Path: w.programs.path, Steps: slices.Clone(w.programs.setup)}
	open := func(name string) {
		for _, statement := range opening {
			s.Steps = append(s.Steps, Step{Session: name, Statement: statement})
		}
	}
	for _, steps := range w.programs.sessions {
		open(steps[0].Session)
	}
	scripts := map[string]int{} // the \if steps that are open
	for _, step := range w.steps {
		s.Steps = append(s.Steps, step)
		switch control, _ := step.control(); {
		case control == ifStep:
			scripts[step.Session]++
		case control == endIf:
			scripts[step.Session]--
		case step.Statement == Disconnect || strings.HasPrefix(step.Statement, Connect):
			open(step.Session)
		}
	}
	for _, steps := range w.programs.sessions { // one that waits for ever never reaches its \endif
		s.Steps = append(s.Steps, slices.Repeat([]Step{{Session: steps[0].Session, Statement: endIf}}, scripts[steps[0].Session])...)
	}
	return s
}

func (w *Witness) problems() string {
	f := Finding{}
	f.noteProblem(w.Broken)
	for _, report := range w.Anomalies {
		f.noteProblem(string(report.Kind))
	}
	return strings.Join(f.Problems, ", ")
}

// CheckWitnessPath fails if saving a witness would replace a file that is not one.
func CheckWitnessPath(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return err
	}
	if info.Mode().IsRegular() {
		if text, err := os.ReadFile(path); err != nil || strings.HasPrefix(string(text), witnessMark) {
			return err
		}
	}
	return fmt.Errorf("%s exists, and isola explore did not write it; choose another name", path)
}

// Save writes the scenario to a file, new or not.
func (s *Scenario) Save(path string) error {
	err := s.create(path)
	if errors.Is(err, fs.ErrExist) {
		return s.replace(path)
	}
	return err
}

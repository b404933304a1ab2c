package lab

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/session"
)

// Defaults come from a comment before the first step, such as
// "# isola run --engine postgres --level repeatable-read". Either may be nil.
type Defaults struct {
	Engine *session.Engine
	Level  *isolation.Level
}

var (
	defaultsPattern = regexp.MustCompile(`^#\s*isola\s+run(\s+--(engine|level)(=|\s+)\S+)+$`)
	defaultsFlag    = regexp.MustCompile(`--(engine|level)(?:=|\s+)(\S+)`)
)

func (d *Defaults) parse(comment string) (err error) {
	for _, flag := range defaultsFlag.FindAllStringSubmatch(comment, -1) {
		if flag[1] == "engine" {
			d.Engine, err = engine.Named(flag[2])
		} else {
			d.Level, err = LevelNamed(flag[2])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LevelNamed returns the level that the flag --level names.
func LevelNamed(name string) (*isolation.Level, error) {
	i := dialect.MatchChoice(isolation.LevelNames, name)
	if i < 0 {
		return nil, fmt.Errorf("--level cannot be %q; use one of %s", name, strings.Join(isolation.LevelNames, ", "))
	}
	return new(isolation.Level(i)), nil
}

// variantStep gives every session the setting's variant.
func (s Setting) variantStep() Step { return Step{Session: setupSession, Statement: s.everywhere} }

// Unpin takes out of the scenario what Pin puts in, and returns the place among all targets of the
// one that it names. Where it is silent, the engine's defaults count.
func (s *Scenario) Unpin(all []Target) (place int, pinned bool) {
	e := cmp.Or(s.Defaults.Engine, all[0].Engine)
	level := dialect.Defaults(e.Dialect).Level
	level = *cmp.Or(s.Defaults.Level, &level)
	fits := func(t Target) bool { return t.Engine == e && (t.Level == nil || *t.Level == level) }
	first := s.Steps[0]
	comments := slices.DeleteFunc(slices.Clone(first.comments()), defaultsPattern.MatchString)
	place = slices.IndexFunc(all, func(t Target) bool {
		return fits(t) && len(s.Steps) > 1 && first.Session == setupSession && strings.EqualFold(first.Statement, t.everywhere)
	})
	if pinned = place >= 0 || s.Defaults != (Defaults{}); place < 0 {
		place = slices.IndexFunc(all, fits)
		s.Steps[0].source = first.source[len(first.comments()):]
	} else {
		s.Steps = s.Steps[1:]
	}
	s.Steps[0].source, s.Defaults = append(comments, s.Steps[0].source...), Defaults{}
	return place, pinned
}

// Pin writes one of all targets into a scenario from Parse, so that it plays there with no flag.
func (s *Scenario) Pin(t Target, all []Target) {
	command := "# isola run --engine " + t.Engine.Name
	if t.Level != nil {
		command += " --level " + strings.ToLower(t.Level.String())
	}
	comments := s.Steps[0].comments()
	s.Steps[0].source = s.Steps[0].source[len(comments):]
	if usual := all[slices.IndexFunc(all, func(u Target) bool { return u.Engine == t.Engine })]; t.Variant != usual.Variant {
		step := t.variantStep()
		step.source, step.Recorded = []string{step.line()}, t.recorded
		s.Steps = slices.Insert(s.Steps, 0, step)
	}
	comments = slices.DeleteFunc(slices.Clone(comments), defaultsPattern.MatchString)
	s.Steps[0].source, s.Defaults = slices.Concat(comments, []string{command}, s.Steps[0].source), Defaults{t.Engine, t.Level}
}

// comments returns the comments and blank lines before the step.
func (s Step) comments() []string {
	return s.source[:max(0, slices.IndexFunc(s.source, func(line string) bool { return line != "" && line[0] != '#' }))]
}

// Comment returns the words of the comments before the step.
func (s Step) Comment() string {
	var words []string
	for _, line := range s.comments() {
		if !defaultsPattern.MatchString(line) {
			words = append(words, strings.Fields(strings.TrimLeft(line, "#"))...)
		}
	}
	return strings.Join(words, " ")
}

// Source returns a step from Parse as it was written, with its comments and without its outcomes.
func (s Step) Source() string { return strings.Join(s.source, "\n") }

// Trailer returns the comments after the last step, as lines.
func (s *Scenario) Trailer() string { return strings.Join(append(slices.Clip(s.trailer), ""), "\n") }

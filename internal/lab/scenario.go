// Package lab plays scenarios: interleavings of several sessions' statements.
//
// A scenario file names a session before each statement, and may record what the step led to:
//
//	T2: UPDATE item SET stock = 9 WHERE id = 1
//	  > waits
//	T1: COMMIT
//	  > ok
//	  > T2 resumes: affected 1
package lab

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/isola/isola/internal/textfile"
)

// A Scenario is the content of a .txn file.
type Scenario struct {
	Path  string
	Steps []Step
	// trailer is the comments after the last step.
	trailer []string
	lineEnd string // to write, unless empty
}

// A Step is one statement of one session, or one of the commands \wait, \connect and \disconnect.
type Step struct {
	Session, Statement string
	// Recorded holds the step's own outcome, and then those of the waiting statements that it let finish.
	Recorded []string
	Line     int

	// source is its lines as they were written, with the comments before them.
	source []string
}

var stepPattern = regexp.MustCompile(`^([\pL\pN_]+)\s*:(?:\s+|$|([^=:\s]))(.*)$`)

// ParseStep reads "NAME: statement".
func ParseStep(line string) (step Step, ok bool) {
	m := stepPattern.FindStringSubmatch(strings.TrimSpace(line))
	if m == nil {
		return step, false
	}
	return Step{Session: m[1], Statement: m[2] + m[3]}, true
}

// Read reads a scenario file.
func Read(path string) (*Scenario, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	s, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	s.Path = path
	return s, nil
}

// ReadAll reads the named files, and the .txn files under the named directories.
func ReadAll(paths []string) (all []*Scenario, err error) {
	for _, root := range paths {
		before := len(all)
		// The separator makes a link to a directory count as one.
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			root = filepath.Clean(root) + string(filepath.Separator)
		}
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path != root && !strings.EqualFold(filepath.Ext(path), ".txn") {
				return err
			}
			s, err := Read(path)
			all = append(all, s)
			return err
		})
		if err == nil && len(all) == before {
			err = fmt.Errorf("%s has no .txn file", root)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// trimStatement drops the spaces around a statement and its final semicolon.
func trimStatement(text string) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), ";"))
}

// Parse reads the text of a scenario. Its errors start with a line number.
func Parse(text string) (*Scenario, error) {
	s, number := &Scenario{}, 0
	if strings.Contains(text, "\r\n") {
		s.lineEnd = "\r\n"
	}
	for raw := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		if err := s.addLine(strings.TrimSuffix(raw, "\n"), number); err != nil {
			return nil, fmt.Errorf("%d: %w", number, err)
		}
	}
	for i := range s.Steps {
		step := &s.Steps[i]
		if step.Statement = trimStatement(step.Statement); step.Statement == "" {
			return nil, fmt.Errorf("%d: %s has no statement", step.Line, step.Session)
		}
	}
	if len(s.Steps) == 0 {
		return nil, fmt.Errorf("%d: no steps; each is a line such as \"T1: BEGIN\"", max(number, 1))
	}
	return s, nil
}

func (s *Scenario) addLine(raw string, number int) error {
	line := strings.TrimSpace(raw)
	var last *Step
	if len(s.Steps) > 0 {
		last = &s.Steps[len(s.Steps)-1]
	}
	outcome, isOutcome := strings.CutPrefix(line, ">")
	switch step, isStep := ParseStep(line); {
	case line == "" || line[0] == '#':
		s.trailer = append(s.trailer, line)
	case isStep:
		step.Line, step.source = number, append(s.trailer, line)
		s.Steps, s.trailer = append(s.Steps, step), nil
	case last != nil && isOutcome && (last.Recorded != nil || outcomePattern.MatchString(strings.TrimSpace(outcome))):
		last.Recorded = append(last.Recorded, strings.TrimSpace(outcome))
	case last != nil && last.Recorded == nil && !strings.HasPrefix(raw, line):
		last.Statement += "\n" + line
		last.source, s.trailer = append(append(last.source, s.trailer...), raw), nil
	default:
		return fmt.Errorf("%q is not a step such as \"T1: BEGIN\", a comment, an outcome or an indented continuation of a statement", line)
	}
	return nil
}

// String returns the text of the scenario, with the outcomes that its steps now have.
func (s *Scenario) String() string {
	var text strings.Builder
	for _, step := range s.Steps {
		if step.source == nil {
			step.source = []string{step.Session + ": " + strings.ReplaceAll(step.Statement, "\n", "\n    ")}
		}
		text.WriteString(strings.Join(step.source, "\n") + "\n")
		for _, outcome := range step.Recorded {
			text.WriteString("  > " + outcome + "\n")
		}
	}
	for _, comment := range s.trailer {
		text.WriteString(comment + "\n")
	}
	return strings.ReplaceAll(text.String(), "\n", cmp.Or(s.lineEnd, "\n"))
}

// Write saves the scenario.
func (s *Scenario) Write(path string) error { return os.WriteFile(path, []byte(s.String()), 0o644) }

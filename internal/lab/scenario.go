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
	"errors"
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
	// Defaults says where it is played if nothing else does.
	Defaults Defaults
	// trailer is the comments after the last step.
	trailer []string
	lineEnd string // to write, unless empty
}

// A Step is one statement of one session, or a command such as \wait or \if.
type Step struct {
	Session, Statement string
	// Recorded holds the step's own outcome, and then those of the waiting statements that it let finish.
	Recorded []string
	Line     int

	// source is its lines as they were written, with the comments before them.
	source []string
}

var stepPattern = regexp.MustCompile(`^([\pL\pN_]+)\s*:(?:\s+|$|([^=:\s]))((?s).*)$`)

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
		if info, err := os.Stat(root); err != nil {
			return nil, fmt.Errorf("%s: %w", root, errors.Unwrap(err))
		} else if info.IsDir() {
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
	for raw := range strings.Lines(textfile.WithLineFeeds(text)) {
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
	if err := checkBranches(s.Steps); err != nil {
		return nil, err
	}
	return s, nil
}

const outcomePrefix = "  > "

// continues reports whether a line belongs to the statement above it: it is indented, and is not
// a step, a comment or an outcome.
func continues(raw string) bool {
	line := strings.TrimSpace(raw)
	_, isStep := ParseStep(line)
	outcome, marked := strings.CutPrefix(line, ">")
	isOutcome := marked && (strings.HasPrefix(raw, outcomePrefix) || outcomePattern.MatchString(strings.TrimSpace(outcome)))
	return !strings.HasPrefix(raw, line) && line[0] != '#' && !isStep && !isOutcome
}

func (s *Scenario) addLine(raw string, number int) error {
	line := strings.TrimSpace(raw)
	var last *Step
	if len(s.Steps) > 0 {
		last = &s.Steps[len(s.Steps)-1]
	}
	outcome, isOutcome := strings.CutPrefix(line, ">")
	switch step, isStep := ParseStep(line); {
	case last == nil && defaultsPattern.MatchString(line):
		s.trailer = append(s.trailer, line)
		return s.Defaults.parse(line)
	case line == "" || line[0] == '#':
		s.trailer = append(s.trailer, line)
	case isStep:
		step.Line, step.source = number, append(s.trailer, line)
		s.Steps, s.trailer = append(s.Steps, step), nil
	case last != nil && isOutcome && (last.Recorded != nil || outcomePattern.MatchString(strings.TrimSpace(outcome))):
		last.Recorded = append(last.Recorded, strings.TrimSpace(outcome))
	case strings.HasPrefix(raw, outcomePrefix) && last != nil:
		return fmt.Errorf(`%q is not an outcome such as "ok" or "rows (1)"; to go on with the statement, indent it further`, line)
	case last != nil && last.Recorded == nil && continues(raw):
		last.Statement += "\n" + line
		last.source, s.trailer = append(append(last.source, s.trailer...), raw), nil
	default:
		return fmt.Errorf("%q is not a step such as \"T1: BEGIN\", a comment, an outcome or an indented continuation of a statement", line)
	}
	return nil
}

func (s Step) line() string {
	return s.Session + ": " + strings.ReplaceAll(s.Statement, "\n", "\n    ")
}

// String returns the text of the scenario, with the outcomes that its steps now have.
func (s *Scenario) String() string {
	var text strings.Builder
	for _, step := range s.Steps {
		if step.source == nil {
			step.source = []string{step.line()}
		}
		text.WriteString(strings.Join(step.source, "\n") + "\n")
		for _, outcome := range step.Recorded {
			text.WriteString(outcomePrefix + outcome + "\n")
		}
	}
	for _, comment := range s.trailer {
		text.WriteString(comment + "\n")
	}
	return strings.ReplaceAll(text.String(), "\n", cmp.Or(s.lineEnd, "\n"))
}

// create saves the scenario as a new file, or fails with fs.ErrExist.
func (s *Scenario) create(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err := s.writeAndClose(file); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// replace saves the scenario over a file, which keeps its old content if that fails.
func (s *Scenario) replace(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	case info.Mode()&0o200 == 0: // a rename would not notice
		return fmt.Errorf("%s is read-only", path)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(target), ".isola-*")
	if err == nil {
		if err = errors.Join(draft.Chmod(info.Mode()), s.writeAndClose(draft)); err == nil {
			err = os.Rename(draft.Name(), target)
		}
		if err != nil {
			_ = os.Remove(draft.Name())
		}
	}
	if err != nil {
		return fmt.Errorf("%s is unchanged: %w", path, err)
	}
	return nil
}

func (s *Scenario) writeAndClose(file *os.File) error {
	_, err := file.WriteString(s.String())
	return cmp.Or(err, file.Sync(), file.Close())
}

package isolatest

import (
	"fmt"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/termtable"
)

// maxLines is how much of a schedule is printed, from its end.
const maxLines = 100

// A line is one statement of a schedule.
type line struct {
	actor string
	detect.Statement
	// note says how it ended, unless that was well.
	note string
}

func newLine(a *actor, call session.Call, place string) *line {
	l := &line{actor: a.name, Statement: detect.Statement{SQL: strings.Clone(call.Text), Origin: place}}
	for _, v := range call.Params {
		text := "NULL"
		if !v.IsNull() {
			text = fmt.Sprintf("%.60s", v.String())
		}
		l.Arguments = append(l.Arguments, text)
	}
	return l
}

// schedule returns the statements so far, one to a line.
func (s *stage) schedule() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.lines) == 0 {
		return "  (no statement has run)"
	}
	var text strings.Builder
	skipped := max(0, len(s.lines)-maxLines)
	if skipped > 0 {
		fmt.Fprintf(&text, "  (%d statements, and then)\n", skipped)
	}
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, l := range s.lines[skipped:] {
		if l.SQL == "" { // a driver's ping
			continue
		}
		statement := l.String()
		if l.note != "" {
			statement += "  -> " + l.note
		}
		_, _ = fmt.Fprintf(columns, "  %s\t%s\n", termtable.Escape(l.actor), termtable.Escape(statement))
	}
	_ = columns.Flush() // a strings.Builder cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}

// savepoint matches a savepoint's name, which libraries make up at random.
var savepoint = regexp.MustCompile(`savepoint .*`)

// shapeOf leaves out what may differ between runs of one path.
func shapeOf(statement string) string {
	return savepoint.ReplaceAllString(detect.Shape(statement), "savepoint")
}

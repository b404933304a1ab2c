package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/isola/isola/internal/termtable"
)

// ShellHelp lists what a shell takes.
const ShellHelp = `NAME: statement    run a statement in a session; without NAME, in the one in the prompt
NAME: \wait        let time pass until the session's waiting statement ends
NAME: \disconnect  close the session, which rolls back its transaction
NAME: \connect USER PASSWORD
\locks             list the locks that are held and waited for
\save FILE         write the steps so far, with their outcomes, as a scenario
\quit              leave, as Ctrl-D does
`

// A Shell plays steps as they are typed, and remembers them as a scenario.
type Shell struct {
	// Session is the latest one used, in which a statement without a name runs.
	Session string

	stage    *Local
	out      io.Writer
	terminal termtable.Terminal
	played   Scenario
}

// NewShell returns a shell that writes to out.
func NewShell(stage *Local, out io.Writer) *Shell {
	return &Shell{Session: "T1", stage: stage, out: out, terminal: termtable.Detect(out)}
}

// Do takes one line. It returns io.EOF for \quit; after any other error the shell can go on.
func (s *Shell) Do(ctx context.Context, line string) error {
	line = strings.TrimSpace(line)
	switch command, argument, _ := strings.Cut(trimStatement(line), " "); {
	case line == "" || line[0] == '#':
		return nil
	case line[0] == '>': // an outcome, in a scenario that is pasted or piped in
		return nil
	case command == `\quit` || command == `\q` || command == "quit" || command == "exit":
		return io.EOF
	case command == `\help` || command == `\?` || command == "help":
		return s.print(ShellHelp)
	case command == `\locks`:
		if locks := s.stage.Locks(); len(locks.Rows) > 0 {
			return s.print(locks.Render(s.terminal))
		}
		return s.print("no locks\n")
	case command == `\save`:
		return s.save(strings.TrimSpace(argument))
	}
	step, named := ParseStep(line)
	if !named {
		step = Step{Session: s.Session, Statement: line}
	}
	if s.Session, step.Statement = step.Session, trimStatement(step.Statement); step.Statement == "" {
		return nil
	}
	return s.play(ctx, step)
}

func (s *Shell) print(text string) error {
	_, err := io.WriteString(s.out, text)
	return err
}

func (s *Shell) play(ctx context.Context, step Step) error {
	turn, err := s.stage.Play(ctx, step)
	if err != nil {
		return err
	}
	step.Recorded = turn.Record()
	s.played.Steps = append(s.played.Steps, step)
	text := s.describe(turn.Own, turn.Own.Session+": ")
	for _, o := range turn.Resumed {
		text += s.describe(o, o.Session+resumes)
	}
	return s.print(text)
}

// describe shows rows as a table, and anything else in a line.
func (s *Shell) describe(o Outcome, prefix string) string {
	if len(o.Rows) == 0 {
		cell := o.cell(prefix)
		return s.terminal.Paint(cell.Color, termtable.Escape(cell.Text)) + "\n"
	}
	table := termtable.Table{Header: o.Columns}
	for _, row := range o.Rows {
		cells := make([]termtable.Cell, len(row))
		for i, text := range row {
			cells[i].Text = text
		}
		table.Rows = append(table.Rows, cells)
	}
	return s.terminal.Paint(termtable.Green, prefix+count(len(o.Rows), "row")) + "\n" + table.Render(s.terminal)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (s *Shell) save(path string) error {
	switch {
	case path == "":
		return errors.New(`\save needs a file, such as \save deadlock.txn`)
	case len(s.played.Steps) == 0:
		return errors.New("there are no steps to save yet")
	}
	if err := s.played.Write(path); err != nil {
		return err
	}
	return s.print("saved " + count(len(s.played.Steps), "step") + " to " + termtable.Escape(path) + "\n")
}

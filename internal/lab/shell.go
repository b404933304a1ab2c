package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/isola/isola/internal/termtable"
	"github.com/isola/isola/internal/textfile"
)

// ShellHelp lists what a shell takes.
const ShellHelp = `NAME: statement    run a statement in a session; without NAME, in the one in the prompt
NAME: \wait        let time pass until the session's waiting statement ends
NAME: \disconnect  close the session, which rolls back its transaction
NAME: \connect USER PASSWORD
NAME: query \gset  keep its columns, for :column in the session's later steps
NAME: \if CONDITION, \elif CONDITION, \else, \endif
\locks             list the locks that are held and waited for
\save FILE         write the steps so far, with their outcomes, as a scenario
\save! FILE        the same, replacing the file if it exists
\quit              leave, as Ctrl-D does
`

// A Shell plays steps as they are typed, and remembers them as a scenario.
type Shell struct {
	// Session is the latest one used, in which a statement without a name runs.
	Session string

	stage    *Local
	scripted *interpreter
	out      io.Writer
	terminal termtable.Terminal
	played   Scenario
	// saved holds what the shell last wrote to each path, and so may write over.
	saved map[string]string
}

// NewShell returns a shell that writes to out.
func NewShell(stage *Local, out io.Writer) *Shell {
	return &Shell{Session: "T1", stage: stage, scripted: interpret(stage, stage.instance.Engine.Name), out: out, terminal: termtable.Detect(out), saved: map[string]string{}}
}

// Do takes one line. It returns io.EOF for \quit; after any other error the shell can go on.
func (s *Shell) Do(ctx context.Context, line string) error {
	line = strings.TrimSpace(line)
	command, argument, _ := strings.Cut(trimStatement(line), " ")
	switch {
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
	case command == `\save` || command == `\save!`:
		return s.save(strings.TrimSpace(argument), command == `\save!`)
	}
	step, named := ParseStep(line)
	if !named {
		step = Step{Session: s.Session, Statement: line}
		if control, _ := step.control(); line[0] == '\\' && control == "" && command != Wait && command != Connect && command != Disconnect {
			return fmt.Errorf(`%s is not a command; \help lists them`, command)
		}
	}
	if s.Session, step.Statement = step.Session, trimStatement(step.Statement); step.Statement == "" {
		return nil
	}
	return s.play(ctx, step)
}

// Feed takes lines from a file or a pipe, until its end, \quit or a mistake. A statement may go on
// in indented lines, so it runs at its semicolon, or else when something else follows it.
func (s *Shell) Feed(ctx context.Context, in io.Reader) error {
	var held string
	var heldAt int
	do := func() error {
		text := held
		held = ""
		if err := s.Do(ctx, text); err != nil {
			return fmt.Errorf("line %d: %w", heldAt, err)
		}
		return nil
	}
	var err, ended error
	for lines, number := textfile.Lines(in), 1; err == nil && ended == nil; number++ {
		var raw string
		if raw, ended = lines.ReadString('\n'); ctx.Err() != nil {
			return ctx.Err()
		}
		switch line := strings.TrimSpace(raw); {
		case line == "" || line[0] == '#':
		case held != "" && line[0] != '\\' && continues(raw):
			held += "\n" + line
		default:
			err = do()
			held, heldAt = line, number
		}
		if err == nil && (errors.Is(ended, io.EOF) || isComplete(held)) {
			err = do()
		}
	}
	if err = cmp.Or(err, ended); errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// isComplete reports whether no further line could belong to the text.
func isComplete(text string) bool {
	if step, named := ParseStep(text); named {
		text = step.Statement
	}
	return strings.HasSuffix(text, ";") || strings.HasPrefix(text, `\`) || strings.HasPrefix(text, ">")
}

func (s *Shell) print(text string) error {
	_, err := io.WriteString(s.out, text)
	return err
}

func (s *Shell) play(ctx context.Context, step Step) error {
	turn, err := s.scripted.Play(ctx, step)
	if err != nil {
		return err
	}
	if step.Recorded = turn.Record(); s.played.Steps == nil && s.stage.level != nil {
		step.source = []string{"# Play with --level " + s.stage.level.String() + ".", step.line()}
	}
	s.played.Steps = append(s.played.Steps, step)
	text := s.describe(turn.Own, turn.Own.Session+": ")
	for _, o := range turn.Resumed {
		text += s.describe(o, o.Session+resumes)
	}
	return s.print(text + turn.describeAnomalies(s.terminal))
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

func (s *Shell) save(path string, force bool) error {
	switch {
	case path == "":
		return errors.New(`\save needs a file, such as \save deadlock.txn`)
	case len(s.played.Steps) == 0:
		return errors.New("there are no steps to save yet")
	}
	err := s.played.create(path)
	if errors.Is(err, fs.ErrExist) {
		if !force && !s.wrote(path) {
			return fmt.Errorf(`%s exists; choose another name, or replace it with \save! %[1]s`, path)
		}
		err = s.played.replace(path)
	}
	if err != nil {
		return err
	}
	s.saved[path] = s.played.String()
	return s.print("saved " + count(len(s.played.Steps), "step") + " to " + termtable.Escape(path) + "\n")
}

// wrote reports whether a file is still as the shell saved it.
func (s *Shell) wrote(path string) bool {
	saved, ok := s.saved[path]
	if !ok {
		return false
	}
	text, err := os.ReadFile(path)
	return err == nil && string(text) == saved
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/peterh/liner"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/termtable"
)

func shellCommand() *cobra.Command {
	var where venueFlags
	var data string
	cmd := &cobra.Command{
		Use:   "shell",
		Short: "Type the statements of many sessions in one terminal",
		Long: "Type the statements of many sessions in one terminal. A statement that must wait leaves the\n" +
			"prompt free, and is reported when it resumes.\n\n" + strings.TrimSpace(lab.ShellHelp),
		Example: `  isola shell
  isola shell --data ./isola-data --level serializable`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			venue, err := where.local()
			if err != nil {
				return err
			}
			level, err := where.chosenLevel()
			if err != nil {
				return err
			}
			venue.Options.Dir = data
			stage, err := venue.OpenLocal(level)
			if err != nil {
				return failed{err}
			}
			defer func() { err = errors.Join(err, stage.Close()) }()
			shell := lab.NewShell(stage, cmd.OutOrStdout())
			if in, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) {
				return converse(cmd.Context(), shell, cmd.OutOrStdout())
			}
			if err = shell.Feed(cmd.Context(), cmd.InOrStdin()); errors.Is(err, context.Canceled) {
				return failed{err}
			}
			return err
		},
	}
	cmd.Flags().SortFlags = false
	where.addEngine(cmd.Flags())
	where.addLevel(cmd.Flags())
	cmd.Flags().StringVar(&data, "data", "", "a data `directory` to work on, instead of memory")
	return cmd
}

// converse reads lines with editing and history. Ctrl-C drops the line or stops the statement.
func converse(ctx context.Context, shell *lab.Shell, out io.Writer) error {
	editor := liner.NewLiner()
	defer func() { _ = editor.Close() }()
	signal.Reset() // so that SIGTERM ends the process while it waits for a line
	_, _ = fmt.Fprintln(out, `Type steps such as "T1: BEGIN", or \help.`)
	for {
		line, err := editor.Prompt(shell.Session + "> ")
		if errors.Is(err, io.EOF) {
			_, _ = fmt.Fprintln(out)
			return nil
		} else if err != nil {
			return failed{err}
		}
		if strings.TrimSpace(line) != "" {
			editor.AppendHistory(line)
		}
		statement, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt)
		err = shell.Do(statement, line)
		if stop(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			_, _ = fmt.Fprintln(out, termtable.Escape(err.Error()))
		}
	}
}

package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/schedulefmt"
	"github.com/isola/isola/internal/textfile"
	"github.com/isola/isola/schedule"
)

func analyzeCommand() *cobra.Command {
	var formatName, graphName string
	cmd := &cobra.Command{
		Use:     "analyze SCHEDULE | FILE | -",
		Aliases: []string{"analyse"},
		Short:   "Judge a schedule such as r1(X), w2(X), c1",
		Long: `Judge a schedule: is it serializable, is it recoverable, could two-phase locking produce it,
and which anomalies does it hold? Each answer comes with its reason.

Write operations as r1(X), R1[x], r_1(X), r₁(X), T1:R(X), c1 and a1, with commas, semicolons,
spaces or lines between them. The exit code is 0 for any valid schedule, and 2 for a mistake.`,
		Example: `  isola analyze 'r1(X), r2(X), w1(X), w2(X)'
  isola analyze examples/write-skew.txt --format svg > graph.svg`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if graphName != "precedence" && graphName != "wait-for" {
				return fmt.Errorf("unknown graph %q; use precedence or wait-for", graphName)
			}
			write, err := schedulefmt.Named(strings.ToLower(formatName), graphName == "wait-for")
			if err != nil {
				return err
			}
			signal.Reset(os.Interrupt, syscall.SIGTERM) // there is nothing to clean up, so the first one may end it
			s, err := loadSchedule(args, cmd.InOrStdin())
			if err != nil {
				return err
			}
			if err := write(schedulefmt.Analysis{Schedule: s, Report: s.Analyze()}, cmd.OutOrStdout()); err != nil {
				return failed{err}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&formatName, "format", "text", "text, json, dot, mermaid or svg")
	cmd.Flags().StringVar(&graphName, "graph", "precedence", "what dot, mermaid and svg draw: precedence or wait-for")
	return cmd
}

// loadSchedule takes an argument for a file if there is one of that name, and otherwise for a schedule.
func loadSchedule(args []string, stdin io.Reader) (*schedule.Schedule, error) {
	arg := strings.Join(args, " ")
	switch {
	case len(args) == 0:
		return nil, errors.New("give a schedule, a file, or - for standard input; try isola analyze 'r1(X), w2(X), w1(X)'")
	case arg == "-":
		return decodeSchedule(stdin)
	}
	file, openErr := os.Open(arg)
	if openErr != nil {
		s, err := schedule.Parse(arg)
		meantFile := strings.ContainsAny(arg, "./") && !strings.ContainsAny(arg, "([")
		if err != nil && (meantFile || errors.Is(openErr, fs.ErrPermission)) {
			return nil, openErr
		}
		return s, err
	}
	defer func() { _ = file.Close() }()
	s, err := decodeSchedule(file)
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		return nil, fmt.Errorf("%s: %w", arg, err)
	}
	return s, err
}

func decodeSchedule(r io.Reader) (*schedule.Schedule, error) {
	limited := &io.LimitedReader{R: r, N: schedule.MaxBytes + 1}
	text, err := textfile.Decode(limited)
	if err != nil {
		return nil, err
	}
	if limited.N == 0 {
		return nil, schedule.ErrTooLarge
	}
	return schedule.Parse(text)
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/explore"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/termtable"
)

var errCutShort = errors.New("the search was cut short, so nothing is proved; raise --budget, or choose one --engine and --level")

type explorer struct {
	where        venueFlags
	budget, save string
	options      explore.Options
}

func exploreCommand() *cobra.Command {
	var e explorer
	cmd := &cobra.Command{
		Use:   "explore FILE",
		Short: "Try every interleaving of some transactions, at every engine and level",
		Long: `Take each session's steps in a .txn file as a program, and run every distinct interleaving of the
programs after the "setup:" steps. An interleaving fails if it commits an anomaly, or if an
"assert:" query then returns anything but true.

The exit code is 0 if all is safe, with or without retries, 1 if an interleaving fails, 2 for bad
input, and 3 if the search was cut short before any failed.`,
		Example: `  isola explore examples/stock.txn
  isola explore examples/on-call.txn --engine postgres --level repeatable-read --save skew.txn`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return e.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&e.where.engine, "engine", "", "try one engine only: mariadb, postgres or sqlite")
	flags.StringVar(&e.where.level, "level", "", "try one isolation `level` only; with --engine, at that engine's defaults")
	flags.StringVar(&e.save, "save", "", "write the shortest failing schedule to this `file`, for isola run")
	flags.StringVar(&e.budget, "budget", "1m", "stop after this time, or after this number of interleavings at each level; 0 for no limit")
	flags.BoolVar(&e.options.Full, "full", false, "also run the interleavings that only swap independent steps")
	return cmd
}

func (e *explorer) targets(ctx context.Context) ([]lab.Target, error) {
	level, err := e.where.chosenLevel()
	if err != nil {
		return nil, err
	}
	if e.where.engine == "" {
		return lab.Targets(ctx, engine.All, level, false)
	}
	chosen, err := engine.Named(e.where.engine)
	if err != nil {
		return nil, err
	}
	targets, err := lab.Targets(ctx, []*session.Engine{chosen}, level, level != nil)
	if err == nil && len(targets) == 0 {
		err = errNoLevels
	}
	return targets, err
}

// limit puts the budget into the options or into the context.
func (e *explorer) limit(ctx context.Context) (context.Context, context.CancelFunc, error) {
	if runs, err := strconv.Atoi(e.budget); err == nil && runs >= 0 {
		e.options.MaxRuns = runs
		return ctx, func() {}, nil
	}
	timeout, err := time.ParseDuration(e.budget)
	if err != nil || timeout <= 0 {
		return nil, nil, fmt.Errorf("--budget cannot be %q; give a time such as 30s, or a number of interleavings", e.budget)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	return ctx, cancel, nil
}

func (e *explorer) run(cmd *cobra.Command, path string) error {
	targets, err := e.targets(cmd.Context())
	if err != nil {
		return err
	}
	scenario, err := lab.Read(path)
	if err != nil {
		return err
	}
	programs, err := scenario.Programs()
	if err == nil && e.save != "" {
		err = lab.CheckWitnessPath(e.save)
	}
	if err != nil {
		return err
	}
	ctx, cancel, err := e.limit(cmd.Context())
	if err != nil {
		return err
	}
	defer cancel()
	progress := newProgress(cmd.ErrOrStderr())
	e.options.Progress = progress.show
	findings := programs.ExploreAll(ctx, targets, e.options)
	if progress.erase(); findings.Err() != nil {
		return findings.Err()
	}
	// What has been found is shown even after Ctrl-C.
	return e.report(context.WithoutCancel(ctx), findings, cmd.OutOrStdout())
}

func (e *explorer) report(ctx context.Context, findings lab.Findings, out io.Writer) error {
	terminal, witness := termtable.Detect(out), findings.Witness()
	_, _ = io.WriteString(out, findings.Render(terminal))
	if witness == nil {
		if findings.Unfinished() {
			return errCutShort
		}
		if e.save != "" {
			_, _ = fmt.Fprintln(out, "\nNo schedule fails, so none was saved.")
		}
		return nil
	}
	scenario, turns, err := witness.Scenario(ctx)
	if err != nil {
		return failed{fmt.Errorf("playing the failing schedule again: %w", err)}
	}
	if _, _ = io.WriteString(out, "\n"+witness.Render(turns, terminal)); e.save != "" {
		if err := scenario.Save(e.save); err != nil {
			return failed{err}
		}
		_, _ = fmt.Fprintf(out, "\nSaved to %s.\n", termtable.Escape(e.save))
	}
	return failed{errors.New("some interleavings fail")}
}

// A progress is a line that a terminal rewrites, and that a log gets less often.
type progress struct {
	out      io.Writer
	terminal bool
	due      time.Time
}

func newProgress(out io.Writer) *progress {
	return &progress{out, termtable.Detect(out).Width > 0, time.Now().Add(time.Second)}
}

func (p *progress) show(r explore.Result) {
	if time.Now().Before(p.due) {
		return
	}
	format, pause := "%d interleavings so far, roughly %.0f%% of the search\n", 5*time.Second
	if p.terminal {
		format, pause = "\r"+format[:len(format)-1]+"\x1b[K", 200*time.Millisecond
	}
	_, _ = fmt.Fprintf(p.out, format, r.Runs, 100*r.Covered)
	p.due = time.Now().Add(pause)
}

func (p *progress) erase() {
	if p.terminal {
		_, _ = io.WriteString(p.out, "\r\x1b[K")
	}
}

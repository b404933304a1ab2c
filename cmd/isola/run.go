package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/termtable"
)

type runner struct {
	where         venueFlags
	check, record bool
	out           io.Writer
}

func runCommand() *cobra.Command {
	var r runner
	cmd := &cobra.Command{
		Use:   "run FILE|DIR...",
		Short: "Play scenarios of several sessions and show who waits for whom",
		Long: `Play .txn files, each on a fresh database, and print a timeline with a column for each session.

A file has one step a line, such as "T1: BEGIN". With --check, the exit code is 1 if any step's
outcome differs from the one recorded under it. Otherwise it is 1 if an "assert:" query is not true.`,
		Example: `  isola run examples/stock-sold-twice.txn
  isola run examples/stock-sold-twice.txn --level repeatable-read
  isola run examples/gap-lock-deadlock.txn --check --on mariadb://root@127.0.0.1:3306`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			scenarios, err := lab.ReadAll(paths)
			if r.out = cmd.OutOrStdout(); err != nil {
				return err
			}
			return r.playAll(cmd.Context(), scenarios)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	r.where.addEngine(flags)
	r.where.addLevel(flags)
	r.where.addOn(flags)
	flags.BoolVar(&r.check, "check", false, "compare with the outcomes in the files")
	flags.BoolVar(&r.record, "record", false, "write the outcomes into the files")
	cmd.MarkFlagsMutuallyExclusive("check", "record")
	return cmd
}

func (r runner) say(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }

func (r runner) playAll(ctx context.Context, scenarios []*lab.Scenario) error {
	different := 0
	var broken []error
	for _, s := range scenarios {
		venue, level, err := r.where.place(s.Defaults)
		if err != nil {
			return err
		}
		if len(scenarios) > 1 && !r.check && !r.record {
			r.say("%s\n", termtable.Detect(r.out).Paint(termtable.Bold, termtable.Escape(s.Path)))
		}
		turns, err := s.PlayAt(ctx, venue, level)
		if !r.check && !r.record && turns != nil {
			r.say("%s\n", lab.Timeline(turns, termtable.Detect(r.out)))
		}
		_, misplaced := errors.AsType[*lab.StepError](err)
		// After a difference, a later step may well find its session waiting.
		if difference := s.Compare(turns); r.check && difference != "" && (err == nil || misplaced) {
			r.say("%s\n", difference)
			different++
			continue
		}
		switch {
		case misplaced:
			return err
		case err != nil:
			return failed{err}
		case r.record:
			if err := s.Record(turns); err != nil {
				return failed{err}
			}
			r.say("recorded %s\n", termtable.Escape(s.Path))
		case !r.check && s.FailedAssertion(turns) != "":
			broken = append(broken, errors.New(termtable.Escape(s.FailedAssertion(turns))))
		}
	}
	if broken != nil {
		return failed{errors.Join(broken...)}
	}
	if r.check {
		r.say("%d passed, %d failed\n", len(scenarios)-different, different)
	}
	if different > 0 {
		return failed{errors.New("some outcomes differ from the recorded ones")}
	}
	return nil
}

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/store"
)

// errNoData is bad input, wherever it arises.
var errNoData = errors.New("not a data directory")

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check DIRECTORY",
		Short: "Audit a data directory, and change nothing in it",
		Long: `Audit a data directory: checksums, definitions, rows, indexes, keys and counters.

It exits with 1 if it finds damage or a broken foreign key. The directory must not be in use;
to audit a running server's data, check a backup of it.`,
		Example: "  isola check ./isola-data",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			instance, err := openUntouched(args[0])
			if errors.Is(err, store.ErrInUse) {
				return failed{fmt.Errorf("%w; stop it, or check a backup", err)}
			} else if err != nil {
				return failed{err}
			}
			report, err := instance.Audit()
			for _, line := range slices.Concat(report.Faults, report.Orphans) {
				_, _ = fmt.Fprintln(cmd.OutOrStdout(), line)
			}
			switch err = errors.Join(err, instance.Close()); {
			case len(report.Faults) > 0:
				return failed{fmt.Errorf("%s is damaged", args[0])}
			case err != nil:
				return failed{err}
			case len(report.Orphans) > 0:
				return failed{fmt.Errorf("%s has rows that break a foreign key, and no other damage", args[0])}
			}
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "%s is sound (engine: %s, tables: %d, rows: %d)\n", args[0], instance.Engine.Name, report.Tables, report.Rows)
			return nil
		},
	}
}

// openUntouched opens a data directory of any engine without changing it.
func openUntouched(dir string) (*session.Instance, error) {
	name, err := store.ReadEngine(vfs.Default, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is %w", dir, errNoData)
	} else if err != nil {
		return nil, err
	}
	e, err := engine.Named(name)
	if err != nil {
		return nil, fmt.Errorf("data directory %s: %w", dir, err)
	}
	return session.Open(session.Options{Engine: e, Dir: dir, Files: store.Untouched(vfs.Default)})
}

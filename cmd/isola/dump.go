package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/control"
	"github.com/isola/isola/internal/dump"
	"github.com/isola/isola/internal/store"
)

func dumpCommand() *cobra.Command {
	var database, output string
	cmd := &cobra.Command{
		Use:   "dump DIRECTORY",
		Short: "Write a data directory as SQL that MariaDB, PostgreSQL or SQLite loads",
		Long: `Write a data directory as of one moment, in its engine's own SQL, for mariadb, psql or sqlite3.

If it is being served, the server first makes a backup under TMPDIR, which is dumped and removed.
Run this on the server's machine, as the directory's owner. Accounts are not dumped.`,
		Example: `  isola dump ./isola-data --output all.sql
  isola dump ./isola-data --database shop | psql shop`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			write := func(w io.Writer) error { return dumpDirectory(cmd.Context(), w, args[0], database) }
			if output == "-" {
				err = write(cmd.OutOrStdout())
			} else {
				err = replaceFile(output, write)
			}
			if err != nil {
				return failed{err}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&database, "database", "", "dump only the database of this `name`, to be loaded into any other")
	cmd.Flags().StringVarP(&output, "output", "o", "-", "the `file` to write, which appears only once it is whole")
	return cmd
}

func dumpDirectory(ctx context.Context, w io.Writer, dir, database string) error {
	instance, err := openUntouched(dir)
	if errors.Is(err, store.ErrInUse) {
		return dumpServed(ctx, w, dir, database)
	} else if err != nil {
		return err
	}
	return errors.Join(dump.Write(ctx, w, instance, database), instance.Close())
}

// dumpServed reads a backup, so that a slow reader holds back neither purge nor a schema change.
func dumpServed(ctx context.Context, w io.Writer, dir, database string) error {
	backup, err := os.MkdirTemp("", "isola-dump")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(backup) }()
	// A closed pipe must give an error, and not end the process before the backup is removed.
	signal.Ignore(syscall.SIGPIPE)
	if err := control.Backup(ctx, dir, backup); err != nil {
		return err
	}
	return dumpDirectory(ctx, w, backup, database)
}

// replaceFile leaves a path as it was unless write succeeds. The new file is private to its owner.
func replaceFile(path string, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; redirect the output instead", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

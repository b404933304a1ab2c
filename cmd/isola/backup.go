package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/control"
	"github.com/isola/isola/internal/store"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup DIRECTORY TARGET",
		Short: "Copy a data directory, even while it is being served",
		Long: `Copy a data directory as of one moment, even while it is being served.

TARGET must be missing or empty. It becomes a data directory that opens as it is. A running
server writes it itself, so run this on the server's machine, as the directory's owner.`,
		Example: "  isola backup ./isola-data ./backups/monday",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, target := args[0], args[1]
			instance, err := openUntouched(dir)
			if errors.Is(err, store.ErrInUse) {
				err = control.Backup(cmd.Context(), dir, target)
			} else if err == nil {
				err = errors.Join(instance.Backup(cmd.Context(), target), instance.Close())
			}
			if err != nil {
				return failed{err}
			}
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "%s is a backup of %s\n", target, dir)
			return nil
		},
	}
}

package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "isola",
		Short: "A transactional SQL database whose isolation you can see",
		Long: `Isola is a transactional SQL database that reads, blocks and fails as MariaDB, PostgreSQL or SQLite
does, and that finds the races in your transactions.

The exit code is 1 if the work fails or a check finds a fault, and 2 for bad input.`,
		Example: `  isola serve
  isola lab
  isola analyze 'r1(X), r2(X), w1(X), w2(X)'`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	addGroup(root, "Running a database:", serveCommand(), checkCommand(), backupCommand(), dumpCommand())
	addGroup(root, "Seeing isolation:", labCommand(), runCommand(), exploreCommand(), shellCommand(), matrixCommand(), analyzeCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		if cmd.Args != nil {
			cmd.Args = withUsage(cmd.Args)
		}
		addCompletions(cmd)
		root.AddCommand(cmd)
	}
}

// withUsage names the arguments that are wanted, where cobra would only count them.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case check(cmd, args) == nil:
			return nil
		case len(args) == 0:
			return fmt.Errorf("an argument is missing; use %s", cmd.UseLine())
		}
		return fmt.Errorf("wrong arguments %q; use %s", args, cmd.UseLine())
	}
}

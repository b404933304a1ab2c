package main

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/server"
)

// version is the tag or the commit that Go recorded in the build.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// addCompletions tells shells the values of a command's flags and arguments.
func addCompletions(cmd *cobra.Command) {
	var engines []string
	for _, e := range engine.All {
		if _, err := server.ProtocolOf(e); err == nil || cmd.Name() != "serve" {
			engines = append(engines, e.Name)
		}
	}
	choices := func(values ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	}
	scenarios := cobra.FixedCompletions([]string{"txn"}, cobra.ShellCompDirectiveFilterFileExt)
	directories := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	levels := choices(strings.Fields(strings.ToLower(strings.Join(isolation.LevelNames, " ")))...)
	for flag, complete := range map[string]cobra.CompletionFunc{
		"engine": choices(engines...), "level": levels, "transaction-isolation": levels, "data": directories, "save": scenarios,
		"format": choices("text", "json", "dot", "mermaid", "svg"), "graph": choices("precedence", "wait-for"),
		"log-level": choices("debug", "info", "warn", "error"), "database": choices(),
	} {
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails for a flag that the command lacks
	}
	switch cmd.Name() {
	case "run", "explore":
		cmd.ValidArgsFunction = scenarios
	case "check", "backup", "dump":
		cmd.ValidArgsFunction = directories
	case "serve", "shell", "matrix", "lab":
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
}

// addCompletionCommand adds cobra's own, which keeps the output that root has by now.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Example = "  source <(isola completion bash)"
		// Cobra checks the arguments only of a command that can run.
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
}

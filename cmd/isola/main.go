// Command isola is a transactional SQL database whose isolation you can see.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// The exit codes besides 0.
const (
	exitFailed   = 1
	exitBadInput = 2
	exitCutShort = 3
)

// A failed error comes from doing the work. Any other is a fault in the command's input.
type failed struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletionCommand(root)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(stderr, "isola:", err)
	if f, ok := errors.AsType[failed](err); ok && !errors.Is(f.error, errNoData) {
		return exitFailed
	}
	if errors.Is(err, errCutShort) {
		return exitCutShort
	}
	return exitBadInput
}

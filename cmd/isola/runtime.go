package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// The heap is mostly packed rows, which a collection need not trace, so collecting often is cheap.
	gcPercent = 50
	// A thread that syncs the log keeps its place among Go's processors. A spare one keeps the cores busy.
	spareProcessors = 1
)

// tuneRuntime suits Go's runtime to a process that is only a database, unless the environment says otherwise.
func tuneRuntime(ctx context.Context) {
	go useHugePages(ctx)
	go trimHeap(ctx)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareProcessors)
	}
}

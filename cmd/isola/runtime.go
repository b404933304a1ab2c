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

// collectRarely suits the collector to a small heap that is nearly all garbage, unless the
// environment says otherwise. It returns what undoes that.
func collectRarely() (undo func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	// The ballast is never touched, so it takes no memory, but the heap may grow by as much again.
	ballast := make([]byte, 32<<20)
	return func() { runtime.KeepAlive(ballast) }
}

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

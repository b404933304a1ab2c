package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// The heap is mostly packed rows, which a collection need not trace, so collecting often is cheap.
	minGCPercent, maxGCPercent = 10, 50
	// minHeadroom is the least garbage that is worth a collection.
	minHeadroom = 24 << 20
	// A small heap may pass maxGCPercent to gather this much, or it would be collected all the time.
	smallHeadroom, smallGCPercent = 16 << 20, 400
	// A thread that syncs the log keeps its place among Go's processors. A spare one keeps the cores busy.
	spareProcessors = 1
)

// tuneRuntime suits Go's runtime to a process that is only a database, unless the environment says otherwise.
func tuneRuntime(ctx context.Context) {
	go useHugePages(ctx)
	go trimHeap(ctx)
	if os.Getenv("GOGC") == "" {
		go paceCollector(ctx)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareProcessors)
	}
}

// paceCollector lets garbage grow in proportion to what a collection must trace, not to the whole heap.
func paceCollector(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}, {Name: "/gc/heap/live:bytes"}}
	for tick, current := time.Tick(time.Second/4), uint64(0); ; {
		metrics.Read(samples)
		traced, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		percent := min(max(100*max(traced, minHeadroom)/(live+1), minGCPercent), maxGCPercent)
		if percent = max(percent, min(100*smallHeadroom/(live+1), smallGCPercent)); percent != current {
			debug.SetGCPercent(int(percent))
			current = percent
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

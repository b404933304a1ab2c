package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// trimSlack is how much memory is not worth a collection.
const trimSlack = 32 << 20

// trimHeap gives memory back to the system after a burst, such as a bulk load. Go would keep it
// until the next collection, which on a quiet server is minutes away.
func trimHeap(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	var before, trimmedAt, peakRate uint64
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(samples)
		allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		rate := allocated - before
		before, peakRate = allocated, max(peakRate, rate)
		// What a burst held may become free only after the trim that followed it.
		unused := rate < trimSlack && samples[2].Value.Uint64() > live/2+trimSlack
		if unused || rate < peakRate/4 && allocated-trimmedAt > live/2+trimSlack {
			debug.FreeOSMemory()
			trimmedAt, peakRate = allocated, 0
		}
	}
}

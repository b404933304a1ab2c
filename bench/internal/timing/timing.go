// Package timing measures the throughput and latency of concurrent clients.
package timing

import (
	"errors"
	"slices"
	"sync"
	"time"
)

// A Result is what one turn of a load achieved.
type Result struct {
	Rate float64 // operations a second
	P99  float64 // the 99th percentile of their latency, in milliseconds
}

// Run has each client repeat an operation, at least once, until the time is up or it fails.
func Run(clients int, length time.Duration, operation func(client int) error) (Result, error) {
	latencies, failures := make([][]float64, clients), make([]error, clients)
	var running sync.WaitGroup
	start := time.Now()
	for client := range clients {
		running.Go(func() {
			var own []float64
			var err error
			for last := time.Since(start); err == nil && (own == nil || last < length); {
				err = operation(client)
				now := time.Since(start)
				own, last = append(own, (now-last).Seconds()*1000), now
			}
			latencies[client], failures[client] = own, err
		})
	}
	running.Wait()
	elapsed, all := time.Since(start), slices.Concat(latencies...)
	return Result{float64(len(all)) / elapsed.Seconds(), P99(all)}, errors.Join(failures...)
}

// P99 sorts values and returns their 99th percentile.
func P99(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)*99/100]
}

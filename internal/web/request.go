package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/isola/isola/internal/bytesize"
)

// The limits of one request, and of what an answer shows.
const (
	maxRequest = bytesize.M
	maxHeap    = 512 * bytesize.M
	maxText    = 2000 // bytes of a statement or an outcome
	maxValue   = 120  // bytes of a value or a name
)

var (
	errTooLarge = fmt.Errorf("the lab takes at most %d MiB of text", maxRequest/bytesize.M)
	errMemory   = fmt.Errorf("stopped at the lab's limit of %d MiB of memory", maxHeap/bytesize.M)
)

// A bench runs one request at a time, so that the heap is that request's.
type bench chan struct{}

// answer makes a handler of a function. Its errors are the input's fault, and go back as text.
func answer[In, Out any](b bench, timeout time.Duration, work func(context.Context, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, int64(maxRequest))).Decode(&in); err != nil {
			if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
				err = errTooLarge
			}
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		select {
		case b <- struct{}{}:
			defer func() { <-b }()
		case <-r.Context().Done():
			return
		}
		ctx, cancel := bound(r.Context(), timeout)
		defer cancel()
		if out, err := work(ctx, in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else {
			send(w, out)
		}
	}
}

func send(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // the browser has gone
}

// bound returns a context that ends after a time, or once the heap is too large. Watching the heap
// covers tables, results and plans alike.
func bound(parent context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	timed, cancel := context.WithTimeoutCause(parent, timeout, fmt.Errorf("stopped at the lab's limit of %v", timeout))
	ctx, stop := context.WithCancelCause(timed)
	go func() {
		for tick := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			if heap() > maxHeap {
				if runtime.GC(); heap() > maxHeap {
					stop(errMemory)
				}
			}
		}
	}()
	return ctx, cancel
}

func heap() bytesize.Size {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return bytesize.Size(sample[0].Value.Uint64())
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func first[T any](limit int, all []T) []T { return all[:min(len(all), limit)] }

// mapped never returns nil, so that JSON has a list.
func mapped[T, U any](all []T, f func(T) U) []U {
	out := make([]U, len(all))
	for i, v := range all {
		out[i] = f(v)
	}
	return out
}

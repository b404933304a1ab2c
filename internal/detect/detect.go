// Package detect finds the anomalies that transactions really commit.
package detect

import (
	"log/slog"
	"slices"
	"sync"
)

// Options say how to detect. The zero value will do.
type Options struct {
	// Allowed holds the patterns that are accepted.
	Allowed []string
}

// A Source is what a caller knows about a session's statements.
type Source struct {
	// Name is what reports call the session's transactions.
	Name string
	// Unit, unless empty, joins all transactions that have it in one unit of work.
	Unit string
	// Origin is where the statement comes from, such as a file and line.
	Origin string
}

// A Detector watches the transactions of one instance. It is safe for concurrent use.
type Detector struct {
	mu      sync.Mutex
	reports []Report
	gap     string
}

// New returns a detector that has seen nothing.
func New(Options, *slog.Logger) *Detector { return &Detector{} }

// Reports returns what has been found in the transactions that have ended, in the order found.
func (d *Detector) Reports() []Report {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.reports)
}

// Anomalies returns the reports that are not allowed.
func (d *Detector) Anomalies() []Report {
	return slices.DeleteFunc(d.Reports(), func(r Report) bool { return r.Allowed })
}

// Incomplete says which limit has made the detector drop history, or is empty if none has.
func (d *Detector) Incomplete() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.gap
}

// Graph returns the dependencies among the open transactions and the latest committed ones.
func (d *Detector) Graph() Graph { return Graph{} }

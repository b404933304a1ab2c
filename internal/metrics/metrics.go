// Package metrics counts what an instance does, for Prometheus.
package metrics

import (
	"errors"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

// causes are the errors that the work of others, or the disk, brings on a transaction.
var causes = []struct {
	label     string
	condition error
}{
	{"deadlock", sqlerr.Deadlock},
	{"stale_snapshot", sqlerr.StaleSnapshot},
	{"serialization", sqlerr.NotSerializable},
	{"lock_timeout", sqlerr.LockTimeout},
	{"statement_timeout", sqlerr.StatementTimeout},
	{"storage", sqlerr.CommitUnknown},
}

// A Meter is a session.Meter.
type Meter struct {
	registry *prometheus.Registry
	commits  prometheus.Counter
	aborts   *prometheus.CounterVec
	waits    prometheus.Histogram
}

// New returns a meter for one instance.
func New() *Meter {
	m := &Meter{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(m.registry)
	m.commits = with.NewCounter(prometheus.CounterOpts{Name: "isola_commits_total", Help: "Committed transactions that used a table."})
	m.aborts = with.NewCounterVec(prometheus.CounterOpts{
		Name: "isola_aborts_total", Help: "Statements and commits that a conflict, a timeout or the disk has failed.",
	}, []string{"cause"})
	for _, c := range causes {
		m.aborts.WithLabelValues(c.label) // so that it is there at zero
	}
	m.waits = with.NewHistogram(prometheus.HistogramOpts{
		Name: "isola_lock_wait_seconds", Help: "Finished waits for locks.", Buckets: prometheus.ExponentialBuckets(0.0001, 10, 7),
	})
	return m
}

// Committed implements session.Meter.
func (m *Meter) Committed() { m.commits.Inc() }

// Waited implements session.Meter.
func (m *Meter) Waited(d time.Duration) { m.waits.Observe(d.Seconds()) }

// Failed implements session.Meter.
func (m *Meter) Failed(err error) {
	for _, c := range causes {
		if errors.Is(err, c.condition) {
			m.aborts.WithLabelValues(c.label).Inc()
			return
		}
	}
}

// Handler serves the counts and the state of the meter's instance. It may be called once.
func (m *Meter) Handler(in *session.Instance) http.Handler {
	with := promauto.With(m.registry)
	gauge := func(name, help string, read func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	gauge("isola_sessions", "Open sessions.", func() float64 { return float64(in.Sessions()) })
	gauge("isola_storage_failed", "1 once a disk fault has stopped all writes.", func() float64 {
		if in.Failure() != nil {
			return 1
		}
		return 0
	})
	gauge("isola_cache_bytes", "Rows and index entries of the data directory that are in memory.", func() float64 {
		bytes, _ := in.Resident()
		return float64(bytes)
	})
	with.NewCounterFunc(prometheus.CounterOpts{Name: "isola_cache_evictions_total", Help: "Segments that have left the cache."}, func() float64 {
		_, evictions := in.Resident()
		return float64(evictions)
	})
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

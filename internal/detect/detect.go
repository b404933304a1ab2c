// Package detect finds the anomalies that transactions really commit.
//
// A read is kept as a search: a span of an index, a filter, the columns used, and which versions it
// saw. A write is kept as a row before and after. The two depend on each other if the search gives
// different results for the two versions: the writer comes first if the read saw its work, and
// otherwise the reader does. Two writes depend on each other if they assign a column of one row.
// If T1 and T2 both read a stock of 1 and both write 0, T1 comes before T2 by the writes, and T2
// before T1 by its read. A cycle like that means that no serial order explains what happened.
//
// Transactions record on their own, and join the graph when they have committed. The detector
// only watches: it takes no lock in the database and changes no outcome.
package detect

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"
)

// Past these limits the detector forgets, and says so.
const (
	maxTransactions = 20_000
	maxWeight       = 1 << 20 // of all that it keeps; a read or a write of a small row weighs one
	maxPatterns     = 1000
)

// Options say how to detect. The zero value will do.
type Options struct {
	// Allowed holds the patterns that are accepted.
	Allowed []string
	// Output, unless nil, gets each report that is not allowed, the first time, and word of any limit met.
	Output io.Writer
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
	options Options

	// clock ticks at each write, and as each transaction closes and ends.
	clock, lastClosing atomic.Uint64
	// dirtyReads is set once anyone reads uncommitted data. Until then, rollbacks leave no trace.
	dirtyReads atomic.Bool

	// mu guards the rest, and comes before any transaction's own.
	mu     sync.Mutex
	lastID uint64
	open   map[*txn]struct{}
	// closing holds the transactions that have begun to end, in that order. They still had their
	// locks then, so it is also the order of the writes to each row, which linking relies on.
	closing  []*txn
	advanced sync.Cond

	kept    []*txn // in the order of closing
	weight  int
	sweepAt int
	ledger  ledger
	units   map[string]*unit
	visit   uint64 // numbers the searches of the graph

	reports []Report
	known   map[[2]string]int // the place in reports of a database's pattern
	gap     string
}

// New returns a detector that has seen nothing.
func New(o Options) *Detector {
	d := &Detector{options: o, open: map[*txn]struct{}{}, sweepAt: firstSweep}
	d.advanced.L = &d.mu
	return d
}

// begin comes before the transaction's snapshot.
func (d *Detector) begin(t *txn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastID++
	t.id, t.began, t.closing, t.state = d.lastID, d.clock.Load(), never, Active
	d.open[t] = struct{}{}
}

// end runs finish, which commits or rolls back, and links the transactions whose turn has come.
func (d *Detector) end(t *txn, finish func() State) {
	d.mu.Lock()
	t.closing = d.clock.Add(1)
	d.lastClosing.Store(t.closing)
	d.closing = append(d.closing, t)
	d.mu.Unlock()

	state := RolledBack
	defer func() { // even after a panic, or those behind it would never be linked
		d.mu.Lock()
		defer d.mu.Unlock()
		defer d.advanced.Broadcast()
		t.state, t.ended = state, d.clock.Add(1)
		for len(d.closing) > 0 && d.closing[0].state != Active {
			next := d.closing[0]
			d.closing = slices.Delete(d.closing, 0, 1)
			delete(d.open, next)
			d.admit(next)
		}
	}()
	state = finish()
}

// catchUp waits until every transaction that has ended by now is linked. That is at most a sync away.
func (d *Detector) catchUp() {
	for now := d.clock.Load(); len(d.closing) > 0 && d.closing[0].closing <= now; {
		d.advanced.Wait()
	}
}

// Reports returns what has been found in the transactions that have ended, in the order found.
func (d *Detector) Reports() []Report {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.catchUp()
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

func (d *Detector) forget(why string) {
	if d.gap != why {
		d.gap = why
		if d.options.Output != nil {
			_, _ = io.WriteString(d.options.Output, "WARNING: the detector dropped history and may miss anomalies: "+why+"\n")
		}
	}
}

// publish counts a finding, and describes it if it is the first of its pattern.
func (d *Detector) publish(f finding, pattern string) {
	key := [2]string{f.database(), pattern}
	if i, ok := d.known[key]; ok {
		d.reports[i].Count++
		return
	}
	allowed := slices.Contains(d.options.Allowed, key[1])
	if len(d.reports) >= maxPatterns && (allowed || slices.ContainsFunc(d.reports, func(r Report) bool { return !r.Allowed })) {
		d.forget("there are over 1,000 patterns")
		return
	}
	r := Report{Kind: f.kind, Class: f.class, Database: key[0], Pattern: key[1], Count: 1, Allowed: allowed, Graph: f.graph(), Cure: f.cure()}
	if d.known == nil {
		d.known = map[[2]string]int{}
	}
	d.known[key], d.reports = len(d.reports), append(d.reports, r)
	if d.options.Output != nil && !allowed {
		_, _ = io.WriteString(d.options.Output, "ANOMALY: "+r.String())
	}
}

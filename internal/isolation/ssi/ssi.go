// Package ssi keeps transactions that read snapshots serializable, without making any wait.
//
// If R reads what a concurrent W overwrites, R must come before W in any serial order: R -> W.
// Every cycle among snapshot transactions has two such edges in a row, In -> Pivot -> Out, where
// Out is the first of the three to commit (Cahill, Röhm and Fekete, 2008). If In only reads, Out
// must even have committed before In's snapshot (Ports and Grittner, 2012). The tracker fails one
// transaction of each such structure, whether or not the cycle closes: the pivot if it still can,
// since a retry of that one will see Out's work and not meet the structure again.
//
// An edge is found by the writer, in the marks that readers leave on the key ranges that they scan,
// or by the reader, in the versions that its snapshot passes over.
package ssi

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/isola/isola/internal/halt"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

// maxCommitted is how many committed transactions keep marks of their own beside a long one.
const maxCommitted = 2048

// A Tracker watches the serializable transactions of one database. The zero value is ready. Its
// mutex guards every Txn too, and comes before the database's.
type Tracker struct {
	mu        halt.Mutex
	clock     uint64
	active    []*Txn // in order of snapshot
	committed []*Txn // in order of commit, for as long as an active one overlaps them
	// summary has the marks of those that did not fit, as one reader that committed with the last.
	// That can only add failures, and only for transactions older than it.
	summary *Txn
}

// HaltWith has a panic under the mutex trip a switch. It must come before first use.
func (k *Tracker) HaltWith(s *halt.Switch) { k.mu.Switch = s }

// A Txn is a serializable transaction.
type Txn struct {
	// Owner is whatever the caller keeps about the transaction.
	Owner   any
	tracker *Tracker
	view    mvcc.View
	// These are readings of the clock. Its changes become visible between the last two.
	began, prepared, committed uint64

	readOnly, wrote bool
	// doomed is set if it must fail at its next step, and safe if it can be in no structure.
	doomed, safe atomic.Bool

	marks    []indexMarks
	scanning []mark

	// Of its edges in, it lists those from running readers and keeps the greatest reach of the rest.
	// Of its edges out, only the first to commit before it matters.
	readers   []*Txn
	readReach uint64
	firstOut  uint64

	// threats are the writers that were running when a read-only one began. It is spoilt if one of
	// them commits with an edge out to a transaction that its snapshot has.
	threats []*Txn
	spoilt  bool

	witness
}

// Begin starts to watch a transaction, whose snapshot it has taken at the same instant. It returns
// nil if there is no need.
func (k *Tracker) Begin(owner any, readOnly bool, snapshot func() mvcc.View) *Txn {
	k.mu.Lock()
	defer k.mu.Unlock()
	t := &Txn{Owner: owner, tracker: k, view: snapshot().Others(), began: k.clock, readOnly: readOnly}
	for _, other := range k.active {
		if readOnly && !other.readOnly && !other.doomed.Load() {
			t.threats = append(t.threats, other)
		}
	}
	if readOnly && t.threats == nil {
		return nil
	}
	k.active = append(k.active, t)
	return t
}

// Tracked reports whether the transaction's reads still matter.
func (t *Txn) Tracked() bool { return !t.safe.Load() }

// Threats returns the writers that may yet spoil a read-only transaction's snapshot, and whether
// one has. With neither, the snapshot is safe.
func (t *Txn) Threats() (writers []*Txn, spoilt bool) {
	t.tracker.mu.Lock()
	defer t.tracker.mu.Unlock()
	return slices.Clone(t.threats), t.spoilt
}

// reach is the latest moment at which Out can commit and make a structure with this one as In.
func (t *Txn) reach() uint64 {
	switch {
	case t.readOnly:
		return t.began
	case t.committed != 0:
		return t.committed
	}
	return math.MaxUint64
}

func (t *Txn) harmless() bool { return t.doomed.Load() || t.safe.Load() }

// CheckRead fails if another transaction has picked this one to fail.
func (t *Txn) CheckRead() error {
	if t.doomed.Load() {
		return t.pivotError("conflict out checking")
	}
	return nil
}

// Missed records that the transaction's snapshot has passed over a change of writer.
func (t *Txn) Missed(writer *Txn, on lock.Resource) error {
	t.tracker.mu.Lock()
	defer t.tracker.mu.Unlock()
	if err := t.CheckRead(); err != nil || t.safe.Load() || writer.doomed.Load() {
		return err
	}
	switch d := dependency(t, writer, on, t.Journal.Latest()); {
	case !dangerous(t, writer):
		link(t, writer, d)
	case writer.prepared != 0:
		return failure("conflict out to pivot, during read", completed(t, writer, d))
	default:
		writer.doom(completed(t, writer, d))
	}
	return nil
}

// Follows records that the transaction relies on a change that its snapshot lacks. This too is an
// edge between concurrent transactions, so it counts like one from a reader.
func (t *Txn) Follows(earlier *Txn, on lock.Resource) error {
	t.tracker.mu.Lock()
	defer t.tracker.mu.Unlock()
	return t.follow(earlier, dependency(earlier, t, on, 0))
}

func (t *Txn) follow(reader *Txn, d isolation.Dependency) error {
	if dangerous(reader, t) {
		return failure("identification as a pivot, during write", completed(reader, t, d))
	}
	link(reader, t, d)
	return nil
}

// dangerous reports whether a new edge completes a structure, with either end as the pivot.
func dangerous(reader, writer *Txn) bool {
	if writer.firstOut != 0 && writer.firstOut <= reader.reach() {
		return true
	}
	return writer.prepared != 0 && (reader.readReach >= writer.prepared || slices.ContainsFunc(reader.readers, func(in *Txn) bool {
		return !in.harmless() && in.reach() >= writer.prepared
	}))
}

func link(reader, writer *Txn, d isolation.Dependency) {
	if writer.prepared != 0 {
		reader.precede(writer, d)
	}
	if writer.committed != 0 || slices.Contains(writer.readers, reader) {
		return
	}
	writer.noteEdgeIn(d)
	writer.readers = slices.DeleteFunc(append(writer.readers, reader), func(in *Txn) bool {
		if in.committed != 0 {
			writer.readReach = max(writer.readReach, in.reach())
		}
		return in.committed != 0 || in.harmless()
	})
}

func (t *Txn) precede(out *Txn, d isolation.Dependency) {
	if t.committed == 0 && (t.firstOut == 0 || out.prepared < t.firstOut) {
		t.firstOut, t.edgeOut = out.prepared, d
	}
}

// Prepare decides whether the transaction may commit. It dooms each pivot whose Out it would be.
// The indexes that it drops count as overwritten.
func (t *Txn) Prepare(dropped []mvcc.ID) error {
	if len(dropped) > 0 {
		if err := t.write(lock.Resource{}, func(reader *Txn) (uint32, bool) { return 0, reader.hasReadAny(dropped) }); err != nil {
			return err
		}
	}
	k := t.tracker
	k.mu.Lock()
	defer k.mu.Unlock()
	if t.doomed.Load() {
		return t.pivotError("commit attempt")
	}
	running := func(in *Txn) bool { return in.committed == 0 && !in.readOnly && !in.harmless() }
	for _, pivot := range t.readers {
		if in := slices.IndexFunc(pivot.readers, running); in >= 0 && running(pivot) {
			structure := []isolation.Dependency{pivot.edgeFrom(pivot.readers[in]), t.edgeFrom(pivot)}
			if pivot.prepared != 0 {
				return failure("commit attempt with conflict in from prepared pivot", structure)
			}
			pivot.doom(structure)
		}
	}
	k.clock++
	t.prepared = k.clock
	for _, reader := range t.readers {
		reader.precede(t, t.edgeFrom(reader))
	}
	return nil
}

// End follows the commit or rollback. It returns the read-only transactions that it has spoilt.
func (t *Txn) End(committed bool) (spoilt []*Txn) {
	k := t.tracker
	k.mu.Lock()
	defer k.mu.Unlock()
	if committed {
		k.clock++
		t.committed, t.readOnly = k.clock, !t.wrote
	} else {
		t.doomed.Store(true)
	}
	if t.readers, t.threats = nil, nil; committed && t.marks != nil {
		k.committed = append(k.committed, t)
	} else {
		t.marks, t.scans = nil, nil
	}
	for _, reader := range k.active {
		i := slices.Index(reader.threats, t)
		if i < 0 {
			continue
		}
		if committed && t.wrote && t.firstOut != 0 && t.firstOut <= reader.began {
			reader.threats, reader.spoilt, spoilt = nil, true, append(spoilt, reader)
		} else if reader.threats = slices.Delete(reader.threats, i, i+1); len(reader.threats) == 0 {
			reader.safe.Store(true)
		}
	}
	k.active = slices.DeleteFunc(k.active, func(a *Txn) bool { return a == t || a.safe.Load() })
	k.forget()
	return spoilt
}

// forget drops the marks that no running writer overlaps, and summarizes the oldest of too many.
func (k *Tracker) forget() {
	horizon := k.clock
	if i := slices.IndexFunc(k.active, func(t *Txn) bool { return !t.readOnly }); i >= 0 {
		horizon = k.active[i].began
	}
	if k.summary != nil && k.summary.committed <= horizon {
		k.summary = nil
	}
	for len(k.committed) > 0 && (k.committed[0].committed <= horizon || len(k.committed) > maxCommitted) {
		oldest := k.committed[0]
		if oldest.committed > horizon {
			k.summarize(oldest)
		}
		oldest.marks, oldest.scans, k.committed[0], k.committed = nil, nil, nil, k.committed[1:]
	}
}

func (k *Tracker) summarize(t *Txn) {
	if k.summary == nil {
		k.summary = &Txn{view: mvcc.Latest(nil)}
	}
	k.summary.committed = t.committed
	for _, m := range t.marks {
		for _, r := range m.ranges {
			k.summary.mark(m.index, r)
		}
	}
}

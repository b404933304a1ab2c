package ssi

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sqlerr"
)

// maxWitnessed bounds the scans and the edges in that one transaction can tell of.
const maxWitnessed = 32

// A witness is what a transaction keeps only to explain a failure; no verdict depends on it. It
// refers to others by their journals, which lead no further, so it keeps no chain of them alive.
type witness struct {
	// Journal must be set before the transaction reads or writes.
	Journal *journal.Journal

	scans     []numberedMark // its first
	edgesIn   []isolation.Dependency
	edgeOut   isolation.Dependency // the one behind firstOut
	structure []isolation.Dependency
}

type numberedMark struct {
	mark
	statement uint32
}

func (w *witness) noteScan(m mark) {
	if len(w.scans) < maxWitnessed {
		w.scans = append(w.scans, numberedMark{m, w.Journal.Latest()})
	}
}

// readerOf returns the number of the statement that read a place, or zero.
func (t *Txn) readerOf(place placer) uint32 {
	for _, m := range t.scans {
		if m.covers(place) {
			return m.statement
		}
	}
	return 0
}

func dependency(reader, writer *Txn, on lock.Resource, read uint32) isolation.Dependency {
	return isolation.Dependency{Resource: on, Reader: reader.Journal, Writer: writer.Journal, Read: read}
}

func (w *witness) noteEdgeIn(d isolation.Dependency) {
	if len(w.edgesIn) == maxWitnessed {
		w.edgesIn = slices.Delete(w.edgesIn, 0, 1)
	}
	w.edgesIn = append(w.edgesIn, d)
}

func (t *Txn) edgeFrom(reader *Txn) isolation.Dependency {
	if i := slices.IndexFunc(t.edgesIn, func(d isolation.Dependency) bool { return d.Reader == reader.Journal }); i >= 0 {
		return t.edgesIn[i]
	}
	return dependency(reader, t, lock.Resource{}, 0)
}

// completed returns the structure that a dangerous edge completes.
func completed(reader, writer *Txn, d isolation.Dependency) []isolation.Dependency {
	if writer.firstOut != 0 && writer.firstOut <= reader.reach() {
		return []isolation.Dependency{d, writer.edgeOut}
	}
	for _, in := range reader.readers {
		if !in.harmless() && in.reach() >= writer.prepared {
			return []isolation.Dependency{reader.edgeFrom(in), d}
		}
	}
	// The reader that came in has committed and left the list; the latest edge is the likeliest.
	return append(slices.Clone(reader.edgesIn[max(0, len(reader.edgesIn)-1):]), d)
}

func failure(reason string, structure []isolation.Dependency) error {
	return &isolation.Conflict{Err: sqlerr.NotSerializable.New(reason), Dependencies: structure}
}

func (t *Txn) pivotError(when string) error {
	return failure("identification as a pivot, during "+when, t.structure)
}

// doom picks the transaction to fail. Its structure is fixed from then on, so it needs no mutex.
func (t *Txn) doom(structure []isolation.Dependency) {
	if !t.doomed.Load() {
		t.structure = structure
		t.doomed.Store(true)
	}
}

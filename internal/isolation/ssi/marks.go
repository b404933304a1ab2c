package ssi

import (
	"slices"
	"sort"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

// maxRanges bounds a transaction's marks on one index. Past it, neighbours are joined.
const maxRanges = 4096

// A mark is a range of an index that a transaction has read. It stands for the rows there too.
type mark struct {
	index *isolation.Index
	mvcc.Range
}

type indexMarks struct {
	index  *isolation.Index
	ranges []mvcc.Range // in order, and apart
}

// StartScan marks the range of a scan. Scans may nest.
func (t *Txn) StartScan(ix *isolation.Index, r mvcc.Range) {
	t.tracker.mu.Lock()
	defer t.tracker.mu.Unlock()
	t.scanning = append(t.scanning, mark{ix, r})
}

// EndScan keeps as much of the latest scan's mark as it covered.
func (t *Txn) EndScan(covered mvcc.Range) {
	covered = mvcc.Range{Low: strings.Clone(covered.Low), High: strings.Clone(covered.High)}
	t.tracker.mu.Lock()
	defer t.tracker.mu.Unlock()
	last := len(t.scanning) - 1
	if !covered.Empty() {
		t.mark(t.scanning[last].index, covered)
		t.noteScan(mark{t.scanning[last].index, covered})
	}
	t.scanning = slices.Delete(t.scanning, last, last+1)
}

func (t *Txn) mark(ix *isolation.Index, r mvcc.Range) {
	i := slices.IndexFunc(t.marks, func(m indexMarks) bool { return m.index.Data == ix.Data })
	if i < 0 {
		i, t.marks = len(t.marks), append(t.marks, indexMarks{index: ix})
	}
	t.marks[i].add(r)
}

func (m *indexMarks) add(r mvcc.Range) {
	first := sort.Search(len(m.ranges), func(i int) bool { return m.ranges[i].High >= r.Low })
	end := first
	for ; end < len(m.ranges) && m.ranges[end].Low <= r.High; end++ {
		r = mvcc.Range{Low: min(r.Low, m.ranges[end].Low), High: max(r.High, m.ranges[end].High)}
	}
	if m.ranges = slices.Replace(m.ranges, first, end, r); len(m.ranges) > maxRanges {
		joined := m.ranges[:0]
		for pair := range slices.Chunk(m.ranges, 2) {
			joined = append(joined, mvcc.Range{Low: pair[0].Low, High: pair[len(pair)-1].High})
		}
		m.ranges = joined
	}
}

func (m *indexMarks) has(key string) bool {
	i := sort.Search(len(m.ranges), func(i int) bool { return m.ranges[i].High > key })
	return i < len(m.ranges) && m.ranges[i].Low <= key
}

func (t *Txn) hasReadAny(tables []mvcc.ID) bool {
	return slices.ContainsFunc(t.marks, func(m indexMarks) bool { return slices.Contains(tables, m.index.Rows.Data.ID()) })
}

// A placer says where a write lies, if anywhere, in an index that a transaction has marked.
type placer func(marked *isolation.Index) (key string, ok bool)

func (m mark) covers(place placer) bool {
	key, ok := place(m.index)
	return ok && key >= m.Low && key < m.High
}

// hasRead also returns the number of the statement that did, or zero. Nothing is written to an index
// that is gone, so a mark there stands for the whole table.
func (t *Txn) hasRead(written *isolation.Index, place placer) (statement uint32, ok bool) {
	for _, m := range t.marks {
		if written.Succeeds(m.index) {
			return 0, true
		}
		if key, ok := place(m.index); ok && m.has(key) {
			return t.readerOf(place), true
		}
	}
	for _, m := range t.scanning {
		if m.covers(place) {
			return t.Journal.Latest(), true
		}
	}
	return 0, false
}

// Inserted follows the addition of an entry to an index.
func (t *Txn) Inserted(ix *isolation.Index, key string) error {
	return t.write(lock.Resource{Space: uint64(ix.Data.ID()), Key: key}, func(reader *Txn) (uint32, bool) {
		return reader.hasRead(ix, func(marked *isolation.Index) (string, bool) { return key, marked.Data == ix.Data })
	})
}

// Replaced follows the update or deletion of a row. Whoever found the row through a secondary index
// read one version, and precedes only the writer of the next; later ones follow that writer anyway.
func (t *Txn) Replaced(rows *isolation.Index, old mvcc.Record) error {
	var keyed *mvcc.Index
	var key string
	return t.write(lock.Resource{Space: uint64(rows.Data.ID()), Key: old.Key}, func(reader *Txn) (uint32, bool) {
		return reader.hasRead(rows, func(marked *isolation.Index) (string, bool) {
			if marked.Rows.Data != rows.Data || marked.Clustered() {
				return old.Key, marked.Data == rows.Data
			}
			if keyed != marked.Data {
				keyed, key = marked.Data, marked.KeyOf(isolation.Row{Key: old.Key, Value: old.Value})
			}
			return key, reader.view.Sees(old.Writer)
		})
	})
}

// write adds an edge from each concurrent transaction that has read what is written.
func (t *Txn) write(on lock.Resource, hasRead func(reader *Txn) (statement uint32, ok bool)) error {
	k := t.tracker
	k.mu.Lock()
	defer k.mu.Unlock()
	if t.doomed.Load() {
		return t.pivotError("conflict in checking")
	}
	t.wrote = true
	overlapping := sort.Search(len(k.committed), func(i int) bool { return k.committed[i].committed > t.began })
	var summary []*Txn
	if k.summary != nil && k.summary.committed > t.began {
		summary = []*Txn{k.summary}
	}
	for _, readers := range [...][]*Txn{k.active, k.committed[overlapping:], summary} {
		for _, reader := range readers {
			if reader == t || reader.harmless() {
				continue
			}
			if statement, ok := hasRead(reader); ok {
				d := dependency(reader, t, on, statement)
				d.Written = t.Journal.Latest()
				if err := t.follow(reader, d); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

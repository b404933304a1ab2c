package ddl

import (
	"container/heap"
	"encoding/binary"
	"math"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

const (
	// A sort takes a runShare of the cache's size at a time, and at least minRun.
	runShare = 5
	minRun   = 256 << 10
	// sortOverhead is what sorting an entry takes beside two copies of its bytes.
	sortOverhead = 112
)

// An indexBuilder makes an index of entries that come in any order. What does not fit in memory is
// sorted in runs, each stored as an index of its own, and these are merged.
type indexBuilder struct {
	editor      *editor
	index       *catalog.Index
	pile        pile
	size, limit int
	runs        []*mvcc.Index
}

// newIndexBuilder expects about one entry for each of those in like.
func (e *editor) newIndexBuilder(ix *catalog.Index, like *mvcc.Index) (*indexBuilder, error) {
	b := &indexBuilder{editor: e, index: ix, limit: math.MaxInt}
	if size := like.CacheSize(); size != 0 {
		b.limit = max(minRun, int(size/runShare))
	}
	count, err := like.Count(mvcc.Everything, b.limit/sortOverhead)
	b.pile.entries = make([]piled, 0, count)
	return b, err
}

func sortSize(e mvcc.Entry) int { return sortOverhead + 2*(len(e.Key)+len(e.Value)) }

func (b *indexBuilder) add(entry isolation.Entry) error {
	if len(entry.Key) > mvcc.MaxKeySize {
		return sqlerr.KeyTooLong.New(mvcc.MaxKeySize)
	}
	b.pile.add(entry)
	if b.size += sortSize(entry.Entry); b.size < b.limit {
		return nil
	}
	return b.spill()
}

// sorted returns the entries in order. In a run, each value starts with the length of the unique part.
func (b *indexBuilder) sorted(forRun bool) ([]mvcc.Entry, error) {
	sorted, previous := make([]mvcc.Entry, len(b.pile.entries)), ""
	for i, r := range b.pile.byKey() {
		entry := b.pile.entry(r.entry)
		if entry.Unique != "" && entry.Unique == previous {
			return nil, b.editor.duplicate(b.index, entry.Entry)
		}
		if forRun {
			entry.Value = string(binary.BigEndian.AppendUint16(make([]byte, 0, 2), uint16(len(entry.Unique)))) + entry.Value
		}
		sorted[i], previous = entry.Entry, entry.Unique
	}
	if b.pile, b.size = (pile{entries: b.pile.entries[:0]}), 0; !b.index.Clustered() {
		gatherBytes(sorted)
	}
	return sorted, nil
}

func (b *indexBuilder) spill() error {
	sorted, err := b.sorted(true)
	if err != nil {
		return err
	}
	run, err := b.editor.createData(sorted, false)
	if err == nil {
		b.runs, b.editor.dropped = append(b.runs, run), append(b.editor.dropped, run)
	}
	return err
}

// finish sets the index's data.
func (b *indexBuilder) finish() error {
	if b.runs == nil {
		sorted, err := b.sorted(false)
		if err == nil {
			b.index.Data, err = b.editor.createData(sorted, b.editor.t.Temporary)
		}
		return err
	}
	if err := b.spill(); err != nil {
		return err
	}
	b.pile = pile{}
	data, err := b.editor.createData(nil, false)
	if err == nil {
		err = b.merge(data)
	}
	if err == nil {
		b.index.Data = data
	}
	return err
}

func (b *indexBuilder) merge(into *mvcc.Index) error {
	var readers runHeap
	for _, run := range b.runs {
		r := &runReader{run: run, rest: mvcc.Everything, buffer: make([]mvcc.Entry, 0, 256)}
		if err := r.refill(); err != nil {
			return err
		} else if len(r.ahead) > 0 {
			readers = append(readers, r)
		}
	}
	var merged []mvcc.Entry
	heap.Init(&readers)
	for previous, size := "", 0; len(readers) > 0; {
		r := readers[0]
		stored := r.ahead[0]
		entry, unique := mvcc.Entry{Key: stored.Key, Value: stored.Value[2:]}, stored.Key[:binary.BigEndian.Uint16([]byte(stored.Value[:2]))]
		if unique != "" && unique == previous {
			return b.editor.duplicate(b.index, entry)
		}
		if merged, previous, size = append(merged, entry), unique, size+sortSize(entry); size >= b.limit {
			if err := b.editor.State.Interrupted(); err != nil {
				return err
			} else if err := into.Extend(merged); err != nil {
				return err
			}
			merged, size = merged[:0], 0
		}
		r.ahead = r.ahead[1:]
		if err := r.refill(); err != nil {
			return err
		} else if len(r.ahead) == 0 {
			heap.Pop(&readers)
		} else {
			heap.Fix(&readers, 0)
		}
	}
	return into.Extend(merged)
}

type runReader struct {
	run           *mvcc.Index
	rest          mvcc.Range
	ahead, buffer []mvcc.Entry
}

// refill leaves nothing ahead only at the end of the run.
func (r *runReader) refill() (err error) {
	for err == nil && len(r.ahead) == 0 && !r.rest.Empty() {
		r.ahead, r.rest, err = r.run.Read(r.buffer, r.rest, false, mvcc.Dirty)
	}
	return err
}

// A runHeap has first the reader with the least key ahead.
type runHeap []*runReader

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return h[i].ahead[0].Key < h[j].ahead[0].Key }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)        { *h = append(*h, r.(*runReader)) }

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

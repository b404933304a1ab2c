package detect

import (
	"slices"

	"github.com/tidwall/btree"

	"github.com/isola/isola/internal/mvcc"
)

// A ledger finds the changes in a read's span, and the reads whose spans hold a change.
type ledger map[*mvcc.Index]*page

// A page is a ledger's part for one index.
type page struct {
	changes *btree.BTreeG[*posting]
	// reads files each under the prefix that its whole span shares; lengths lists those prefixes'.
	reads   map[string][]*read
	lengths []int
}

// A posting holds the changes from or to a key, in the order of their transactions.
type posting struct {
	key     string
	changes []*change
}

func (l ledger) page(ix *mvcc.Index) *page {
	p := l[ix]
	if p == nil {
		byKey := func(a, b *posting) bool { return a.key < b.key }
		p = &page{changes: btree.NewBTreeGOptions(byKey, btree.Options{NoLocks: true}), reads: map[string][]*read{}}
		l[ix] = p
	}
	return p
}

// A place is a key of an index.
type place struct {
	index *mvcc.Index
	key   string
}

// places returns the keys that the row has, before and after, in each index.
func (c *change) places() []place {
	if c.placed != nil {
		return c.placed
	}
	c.placed = append(make([]place, 0, 2*len(c.table.Indexes)-1), place{c.row.table, c.row.key})
	for _, ix := range c.table.Indexes[1:] {
		for _, version := range [...]string{c.before, c.after} {
			if version == "" {
				continue
			}
			if p := (place{ix.Data, keyIn(&ix.Index, c.row.key, version)}); p != c.placed[len(c.placed)-1] {
				c.placed = append(c.placed, p)
			}
		}
	}
	return c.placed
}

func (l ledger) addChanges(t *txn) {
	for _, c := range t.changes {
		for _, at := range c.places() {
			p := &posting{key: at.key}
			if earlier, ok := l.page(at.index).changes.Set(p); ok {
				p.changes = earlier.changes
			}
			p.changes = append(p.changes, c)
		}
	}
}

func (l ledger) addReads(t *txn) {
	for _, r := range t.reads {
		low, high, n := r.span.Low, r.span.High, 0
		for n < len(low) && n < len(high) && low[n] == high[n] {
			n++
		}
		p := l.page(r.index.Data)
		if p.reads[low[:n]] = append(p.reads[low[:n]], r); !slices.Contains(p.lengths, n) {
			p.lengths = append(p.lengths, n)
		}
	}
}

// changesIn visits the changes at each key of a span. One that moves a row may come twice.
func (l ledger) changesIn(ix *mvcc.Index, span mvcc.Range, visit func([]*change)) {
	if p := l[ix]; p != nil && p.changes.Len() > 0 {
		p.changes.Ascend(&posting{key: span.Low}, func(at *posting) bool {
			if at.key < span.High {
				visit(at.changes)
			}
			return at.key < span.High
		})
	}
}

func (l ledger) changesOf(row rowID) (changes []*change) {
	if p := l[row.table]; p != nil {
		if at, ok := p.changes.Get(&posting{key: row.key}); ok {
			return at.changes
		}
	}
	return nil
}

// readsOf visits the reads whose spans hold either version of a changed row.
func (l ledger) readsOf(c *change, visit func(*read)) {
	for _, at := range c.places() {
		p := l[at.index]
		for i := 0; p != nil && i < len(p.lengths); i++ {
			if p.lengths[i] > len(at.key) {
				continue
			}
			for _, r := range p.reads[at.key[:p.lengths[i]]] {
				if at.key >= r.span.Low && at.key < r.span.High {
					visit(r)
				}
			}
		}
	}
}

// A searcher is changesIn for the changes of one party.
type searcher func(ix *mvcc.Index, span mvcc.Range, visit func([]*change))

// fewChanges is how many changes are quicker to look through than to put in a ledger.
const fewChanges = 16

func (p party) searcher() searcher {
	if changes := p[0].changes; len(p) == 1 && len(changes) <= fewChanges {
		return func(ix *mvcc.Index, span mvcc.Range, visit func([]*change)) {
			for i, c := range changes {
				if slices.ContainsFunc(c.places(), func(at place) bool { return at.index == ix && at.key >= span.Low && at.key < span.High }) {
					visit(changes[i : i+1])
				}
			}
		}
	}
	l := ledger{}
	for _, t := range p {
		l.addChanges(t)
	}
	return l.changesIn
}

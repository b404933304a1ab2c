// Package audit tests that stored rows, indexes and counters agree with their definitions and with
// each other. It takes no locks, and reads each index once, in order.
package audit

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// A Fault is told of each thing that is wrong. Where SQLite has words for it, they are used.
type Fault func(format string, args ...any)

// A tally stands for a set of entries, in whatever order they come.
type tally struct {
	count int
	sum   uint64
}

var seed = maphash.MakeSeed()

func (t *tally) add(e mvcc.Entry) {
	t.count++
	t.sum += maphash.Comparable(seed, e)
}

// Table audits a table's rows in a view and, if asked, its indexes. It returns the number of rows.
func Table(t *catalog.Table, name string, view mvcc.View, withIndexes bool, fault Fault) (rows int, err error) {
	indexes := t.Indexes[1:]
	if !withIndexes {
		indexes = nil
	}
	due := make([]tally, len(indexes))
	values, key := make([]value.Value, len(t.Columns)), make([]byte, 0, 256)
	auto, greatest := t.AutoColumn(), uint64(0)
	err = t.Indexes[0].Data.Each(mvcc.Everything, view, func(row mvcc.Entry) error {
		if rows++; !decode(t, row.Value, values) {
			fault("row %d of %s cannot be decoded", rows, name)
			return nil
		}
		for i, c := range t.Columns {
			if c.NotNull && values[i].IsNull() {
				fault("NULL value in %s.%s", name, c.Name)
			}
		}
		if key, _ = t.AppendKey(key[:0], t.Indexes[0], values); !t.Indexes[0].Hidden() && string(key) != row.Key {
			fault("row %d of %s is stored under another key", rows, name)
		}
		if auto >= 0 && !values[auto].IsNull() && !t.Columns[auto].RowID && values[auto].Sign() > 0 {
			greatest = max(greatest, values[auto].Uint())
		}
		for i, ix := range indexes {
			due[i].add(t.Entry(ix, values, row.Key, key).Entry)
		}
		return nil
	})
	for i := 0; i < len(indexes) && err == nil; i++ {
		err = index(t, indexes[i], due[i], view, fault)
	}
	if err != nil || greatest == 0 {
		return rows, err
	}
	counter, err := t.Indexes[0].Data.Counter()
	if err == nil && counter.Last() < greatest {
		fault("the counter of %s is at %d, below its key %d", name, counter.Last(), greatest)
	}
	return rows, err
}

// decode reports whether a row is well formed. The decoder itself trusts its input, for speed.
func decode(t *catalog.Table, row string, values []value.Value) (ok bool) {
	defer func() { ok = recover() == nil && ok }()
	fields := 0
	for rest := row; rest != ""; fields++ {
		_, rest = value.NextField(rest)
	}
	t.Decode(row, values, t.Fields)
	return fields <= t.Fields
}

func index(t *catalog.Table, ix *catalog.Index, due tally, view mvcc.View, fault Fault) error {
	var found tally
	// Entries with the same columns clash unless one of these is NULL, which only a row can tell.
	previous, mayRepeat := "", false
	values := make([]value.Value, len(t.Columns))
	err := ix.Data.Each(mvcc.Everything, view, func(e mvcc.Entry) error {
		found.add(e)
		size, _ := binary.Uvarint([]byte(e.Value))
		columns := e.Key[:min(size, uint64(len(e.Key)))]
		if !ix.Unique || columns != previous {
			previous, mayRepeat = columns, false
			return nil
		} else if mayRepeat {
			return nil
		}
		row, exists, err := t.Indexes[0].Data.Get(e.Key[len(columns):], view)
		if exists && decode(t, row, values) {
			if _, mayRepeat = t.AppendKey(nil, ix, values); !mayRepeat {
				fault("non-unique entry in index %s", ix.Name)
			}
		}
		return err
	})
	switch {
	case err != nil:
	case found.count != due.count:
		fault("wrong # of entries in index %s", ix.Name)
	case found != due:
		fault("index %s does not agree with its table", ix.Name)
	}
	return err
}

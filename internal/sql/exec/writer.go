package exec

import (
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Writer changes a table's rows, keeping its indexes and foreign keys right. It works index by
// index and checks each foreign key that is not queued beside the index that serves it, because
// that order decides what a transaction holds while it waits. A cascade may call it again before
// it has returned.
type Writer struct {
	State *expr.State
	Table *catalog.Table
	// Parents are the table's foreign keys, and Children those that refer to it.
	Parents, Children []*Reference
	Traits            expr.Traits

	scratch  []byte
	updating int // calls of update under way
}

// A Duplicate is the error for a row that collides with another in an index.
type Duplicate struct {
	Index *catalog.Index
	// Unique is the start of the key that both have.
	Unique string
	cause  error
}

func (d *Duplicate) Error() string { return d.cause.Error() }
func (d *Duplicate) Unwrap() error { return d.cause }

func (w *Writer) entry(ix *catalog.Index, values []value.Value, rowKey string) isolation.Entry {
	if w.scratch == nil {
		w.scratch = make([]byte, 0, 512)
	}
	return w.Table.Entry(ix, values, rowKey, w.scratch)
}

func (w *Writer) rowKey(values []value.Value) (string, error) {
	clustered := w.Table.Indexes[0]
	if !clustered.Hidden() {
		key, _ := w.Table.AppendKey(w.scratch[:0], clustered, values)
		return string(key), nil
	}
	number, err := clustered.Data.NextRowNumber()
	return catalog.RowNumberKey(number), err
}

// Insert adds a row. onDuplicate says how a row that it collides with is to be locked.
func (w *Writer) Insert(values []value.Value, onDuplicate isolation.Intent) error {
	key, err := w.rowKey(values)
	for i := 0; err == nil && i < len(w.Table.Indexes); i++ {
		err = w.insertEntry(w.Table.Indexes[i], values, key, onDuplicate, cascade{})
	}
	if err == nil {
		w.queueChecks(key, nil, values, false)
	}
	return err
}

func (w *Writer) insertEntry(ix *catalog.Index, values []value.Value, rowKey string, onDuplicate isolation.Intent, from cascade) error {
	for _, ref := range w.Parents {
		if !ref.queued && ref.ChildIndex == ix && ref.Key.Name != from.through {
			if err := ref.checkParent(w.State, values); err != nil {
				return err
			}
		}
	}
	e := w.entry(ix, values, rowKey)
	err := w.State.Txn.Insert(&ix.Index, e, onDuplicate)
	if errors.Is(err, isolation.ErrDuplicate) {
		return &Duplicate{ix, e.Unique, DuplicateError(w.Traits, w.Table, ix, values)}
	}
	return err
}

// DuplicateError returns the error for a row whose key in a unique index is taken.
func DuplicateError(traits expr.Traits, t *catalog.Table, ix *catalog.Index, row []value.Value) error {
	if !traits.Standard {
		return sqlerr.DuplicateKey.New(t.DescribeKey(ix, row), ix.Name)
	}
	key := &expr.Key{Names: make([]string, len(ix.DeclaredParts()))}
	for i, p := range ix.DeclaredParts() {
		c := t.Columns[p.Column]
		if key.Names[i] = c.Name; c.Indexed() {
			key.Names[i] = c.Generated
		}
		key.Add(row[p.Column], c.Type)
	}
	if traits.RowIDs {
		return sqlerr.UniqueFailed.New(t.Name.Table, key.Names, ix.Primary, t.Columns[ix.Parts[0].Column].Hidden && ix.Clustered())
	}
	return sqlerr.KeyExists.New(ix.Name, t.Name.Table, key)
}

// Delete removes a row that a scan has locked.
func (w *Writer) Delete(rowKey string, values []value.Value) error {
	return w.delete(rowKey, values, cascade{})
}

func (w *Writer) delete(rowKey string, values []value.Value, from cascade) error {
	for _, ix := range w.Table.Indexes {
		if err := w.deleteEntry(ix, rowKey, values, nil, from); err != nil {
			return err
		}
	}
	w.queueChecks(rowKey, values, nil, false)
	return nil
}

// deleteEntry removes an entry and deals with the children that referred to it; successor is the
// row's new values, or nil if it is being deleted.
func (w *Writer) deleteEntry(ix *catalog.Index, rowKey string, values, successor []value.Value, from cascade) error {
	key := rowKey
	if !ix.Clustered() {
		key = w.entry(ix, values, rowKey).Key
	}
	if err := w.State.Txn.Delete(&ix.Index, key); err != nil {
		return err
	}
	for _, ref := range w.Children {
		if !ref.queued && ref.ParentIndex == ix && (successor == nil || differ(ix.Parts[:ref.width()], values, successor)) {
			if err := ref.checkChildren(w.State, values, successor, from.depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func differ(parts []catalog.Part, a, b []value.Value) bool {
	return slices.ContainsFunc(parts, func(p catalog.Part) bool { return a[p.Column] != b[p.Column] })
}

// Update replaces a row that a scan has locked.
func (w *Writer) Update(rowKey string, old, values []value.Value, onDuplicate isolation.Intent) error {
	return w.update(rowKey, old, values, onDuplicate, cascade{})
}

func (w *Writer) update(rowKey string, old, values []value.Value, onDuplicate isolation.Intent, from cascade) (err error) {
	w.updating++
	defer func() { w.updating-- }()
	var again bool
	if w.Traits.Standard && len(w.Parents) > 0 {
		if again, err = w.State.Txn.Data().HasWritten(w.Table.Indexes[0].Data, rowKey); err != nil {
			return err
		}
	}
	newKey, moves := rowKey, differ(w.Table.Indexes[0].Parts, old, values)
	if moves {
		newKey, err = w.rowKey(values)
	}
	for i := 0; err == nil && i < len(w.Table.Indexes); i++ {
		switch ix := w.Table.Indexes[i]; {
		case moves || differ(ix.Parts, old, values):
			if err = w.deleteEntry(ix, rowKey, old, values, from); err == nil {
				err = w.insertEntry(ix, values, newKey, onDuplicate, from)
			}
		case i == 0:
			err = w.State.Txn.Update(&ix.Index, w.entry(ix, values, rowKey).Entry)
		}
	}
	if err == nil {
		w.queueChecks(newKey, old, values, again)
	}
	return err
}

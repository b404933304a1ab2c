package exec

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/value"
)

// observed returns the transaction if the detector is on, and else nil.
func (b *RowBuilder) observed() isolation.Observed {
	if b.State.Apart == nil {
		return nil
	}
	return b.State.Txn.(isolation.Observed)
}

// announce tells an observed transaction which columns the updater sets.
func (u *Updater) announce() {
	if txn := u.observed(); txn != nil {
		var columns isolation.Columns
		for _, a := range u.Set {
			columns |= isolation.Field(u.Table.Columns[a.Column].Field)
		}
		txn.Assigns(&u.Table.Indexes[0].Index, columns)
	}
}

// announceAll is for REPLACE.
func (b *RowBuilder) announceAll() {
	if txn := b.observed(); txn != nil {
		txn.Assigns(&b.Table.Indexes[0].Index, isolation.AllColumns)
	}
}

// leave tells it of a row that needs no new version. Writing the same value can still lose an update.
func (b *RowBuilder) leave(rowKey string) {
	if txn := b.observed(); txn != nil {
		txn.Unchanged(&b.Table.Indexes[0].Index, rowKey)
	}
}

// consult tells it of a look at a locked row that no scan has described.
func (b *RowBuilder) consult(rowKey string, r *isolation.Reading) {
	if r != nil {
		b.observed().Consult(&b.Table.Indexes[0].Index, rowKey, r)
	}
}

// write replaces the row in Old with the one in Values, which has passed its checks.
func (u *Updater) write(rowKey string, onDuplicate isolation.Intent) error {
	for _, r := range u.Checked {
		u.consult(rowKey, r)
	}
	return u.Writer.Update(rowKey, u.Old, u.Values, onDuplicate)
}

// childReading describes a search for the children that hold a key, where no index says which they are.
func (r *Reference) childReading(key []value.Value) *isolation.Reading {
	reading, table, columns := &isolation.Reading{}, r.Child, r.childColumns
	for _, c := range columns {
		reading.Tested |= isolation.Field(table.Columns[c].Field)
	}
	reading.Freeze = func() (isolation.Filter, error) {
		kept := make([]value.Value, len(key))
		for i, v := range key {
			kept[i] = v.Clone()
		}
		return func(row string) (bool, error) {
			child := make([]value.Value, len(table.Columns))
			table.Decode(row, child, table.Fields)
			return holdsKey(table, child, columns, kept), nil
		}, nil
	}
	return reading
}

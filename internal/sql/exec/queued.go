package exec

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// queueChecks notes what the foreign keys must do about a row's change once the statement has
// made all of its own. old is nil for an insertion, and row for a deletion. again says that the
// transaction had written the row before, in which case PostgreSQL locks its parents anew.
func (w *Writer) queueChecks(rowKey string, old, row []value.Value, again bool) {
	for _, r := range w.Children {
		if r.queued && old != nil && (row == nil || changed(r.parentColumns, old, row)) {
			r.queueForChildren(w.State, old, row)
		}
	}
	for _, r := range w.Parents {
		if r.queued && row != nil && (old == nil || again || changed(r.childColumns, old, row)) {
			r.queueForParent(w.State, rowKey, row, old == nil)
		}
	}
}

func changed(columns []int, a, b []value.Value) bool {
	return slices.ContainsFunc(columns, func(c int) bool { return a[c] != b[c] })
}

func (r *Reference) queue(state *expr.State, deferrable, writes bool, work func(*Reference) error) {
	run := func() error {
		linked, err := r.Link(writes)
		if linked == nil {
			return err
		}
		return work(linked)
	}
	deferrable = deferrable && (r.Key.Deferrable || state.DeferForeignKeys)
	state.Constraints.Add(expr.Pending{Name: r.Key.Name, Deferrable: deferrable, Deferred: deferrable && (r.Key.Deferred || state.DeferForeignKeys), Run: run})
}

func (r *Reference) queueForParent(state *expr.State, rowKey string, child []value.Value, inserted bool) {
	key, complete := keyOf(child, r.childColumns)
	if !complete && !inserted {
		return
	}
	r.queue(state, true, false, func(r *Reference) error {
		if !complete { // only the parent's table is locked
			return nil
		}
		if found, err := r.hasParent(state, key); found || err != nil {
			return err
		}
		// The child may have been changed or deleted since.
		scan, _, _ := r.childScan(r.Child.Indexes[0], key)
		if found, err := finds(state.Txn, scan, isolation.Equal(rowKey, true)); !found {
			return err
		}
		return r.violation(sqlerr.KeyNotPresent, r.Child, r.Key.Columns, key)
	})
}

func (r *Reference) hasParent(state *expr.State, key []value.Value) (bool, error) {
	scan := &isolation.Scan{Index: &r.ParentIndex.Index, Lookup: true, Match: func(isolation.Row) (bool, error) { return true, nil }}
	span := spanOf(r.Parent, r.ParentIndex, r.parentColumns, r.heldIn(r.Parent, r.parentColumns, key))
	span.Unique = span.Exact
	return finds(state.Txn, scan, span)
}

// IsOrphan reports whether a child row lacks its parent in what a query sees. It locks nothing.
func (r *Reference) IsOrphan(scan func(*isolation.Scan, isolation.Span) error, child []value.Value) (bool, error) {
	key, orphan := keyOf(child, r.childColumns)
	if !orphan || r.Parent == nil {
		return orphan, nil
	}
	err := scan(&isolation.Scan{Index: &r.ParentIndex.Index, Match: func(isolation.Row) (bool, error) {
		orphan = false
		return false, nil
	}}, spanOf(r.Parent, r.ParentIndex, r.parentColumns, r.heldIn(r.Parent, r.parentColumns, key)))
	return orphan, err
}

// childScan returns a scan for the children that hold a key, and where it puts each and its row's key.
func (r *Reference) childScan(ix *catalog.Index, key []value.Value) (scan *isolation.Scan, child []value.Value, rowKey *string) {
	child, rowKey = make([]value.Value, len(r.Child.Columns)), new(string)
	return &isolation.Scan{Index: &ix.Index, Match: func(row isolation.Row) (bool, error) {
		*rowKey = row.Key
		r.Child.Decode(row.Value, child, r.Child.Fields)
		return holdsKey(r.Child, child, r.childColumns, key), nil
	}}, child, rowKey
}

func holdsKey(t *catalog.Table, row []value.Value, columns []int, key []value.Value) bool {
	for i, c := range columns {
		if row[c].IsNull() || value.Compare(row[c], key[i], t.Columns[c].Type.Collation) != 0 {
			return false
		}
	}
	return true
}

func (r *Reference) queueForChildren(state *expr.State, parent, successor []value.Value) {
	key, complete := keyOf(parent, r.parentColumns)
	if !complete {
		return
	}
	action, deletes := r.action(successor == nil), successor == nil && r.Key.OnDelete == catalog.Cascade
	if action == catalog.Restrict && state.DeferForeignKeys {
		action = catalog.NoAction
	}
	next := make([]value.Value, len(key))
	if action == catalog.Cascade && !deletes {
		next, _ = keyOf(successor, r.parentColumns)
	}
	r.queue(state, action == catalog.NoAction, action.Writes(), func(r *Reference) error {
		held := r.heldIn(r.Child, r.childColumns, key)
		scan, child, rowKey := r.childScan(cmp.Or(r.ChildIndex, r.Child.Indexes[0]), held)
		span := spanOf(r.Child, r.ChildIndex, r.childColumns, held)
		if r.ChildIndex == nil && state.Apart != nil {
			scan.Reading = r.childReading(held)
		}
		switch {
		case !action.Writes():
			return r.refuseOrphans(state, key, action, scan, span)
		case deletes:
			scan.Intent, scan.Emit = isolation.Delete, func() error { return r.ChildWriter.Delete(*rowKey, child) }
		default:
			scan.Intent, scan.Emit = isolation.Update, func() error { return r.repoint(*rowKey, child, next) }
		}
		return state.Txn.CheckKey(scan, span)
	})
}

// refuseOrphans fails if a key that has gone has children. NO ACTION accepts another parent that has it by now.
func (r *Reference) refuseOrphans(state *expr.State, key []value.Value, action catalog.Action, children *isolation.Scan, span isolation.Span) error {
	condition := sqlerr.KeyRestricted
	if action == catalog.NoAction {
		if replaced, err := r.hasParent(state, key); replaced || err != nil {
			return err
		}
		condition = sqlerr.KeyStillReferenced
	}
	if found, err := finds(state.Txn, children, span); !found {
		return err
	}
	return r.violation(condition, r.Parent, r.Key.ParentColumns, key)
}

// repoint gives a child another key, as an UPDATE would.
func (r *Reference) repoint(rowKey string, child, key []value.Value) error {
	rows := r.ChildRows
	copy(rows.Values, child)
	for i, c := range r.childColumns {
		if err := rows.Set(c, key[i]); err != nil {
			return err
		}
	}
	if err := rows.Validate(-1); err != nil {
		return err
	}
	return r.ChildWriter.Update(rowKey, child, rows.Values, isolation.Share)
}

func (r *Reference) violation(condition sqlerr.Condition, t *catalog.Table, columns []string, key []value.Value) error {
	shown := &expr.Key{Names: columns}
	for i, name := range columns {
		shown.Add(key[i], t.Columns[t.Column(name)].Type)
	}
	return condition.New(r.Key.Name, r.Child.Name.Table, r.Parent.Name.Table, shown)
}

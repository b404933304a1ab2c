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

// A Conflict is what an INSERT does with a row that clashes in one of the Arbiters.
type Conflict struct {
	Arbiters []*catalog.Index
	// Update is nil for DO NOTHING. Its Old receives the existing row, locked with Strength
	// whether or not Where, unless that is nil, then lets it change.
	Update   *Updater
	Strength isolation.Strength
	Where    expr.Eval

	scratch [128]byte
}

func (c *Conflict) unique(t *catalog.Table, ix *catalog.Index, values []value.Value) string {
	return t.Entry(ix, values, "", c.scratch[:0]).Unique
}

// arbitrate looks for a conflict before it inserts, so that it waits holding no entry of its own.
// It starts again whenever another transaction gets in between.
func (in *Inserter) arbitrate() error {
	txn, c := in.State.Txn.(isolation.LateLocker), in.Conflict
	for {
		ix, rowKey, err := in.findConflict(txn)
		if err != nil || ix != nil && c.Update == nil {
			return err
		}
		before, settled := txn.Savepoint(), false
		if ix != nil {
			settled, err = in.updateConflicting(txn, ix, rowKey)
		} else {
			settled, err = in.insertUnopposed()
		}
		if settled || err != nil {
			return err
		}
		txn.RollbackTo(before)
		if err := in.State.Interrupted(); err != nil {
			return err
		}
	}
}

func (in *Inserter) findConflict(txn isolation.LateLocker) (_ *catalog.Index, rowKey string, _ error) {
	var then isolation.Strength
	if in.Conflict.Update != nil {
		then = in.Conflict.Strength
	}
	for _, ix := range in.Conflict.Arbiters {
		if unique := in.Conflict.unique(in.Table, ix, in.Values); unique != "" {
			if e, found, err := txn.FindConflict(&ix.Index, unique, then); err != nil {
				return nil, "", err
			} else if found {
				return ix, ix.RowKey(e.Key, e.Value), nil
			}
		}
	}
	return nil, "", nil
}

func (in *Inserter) insertUnopposed() (settled bool, err error) {
	if err := in.Writer.Insert(in.Values, isolation.Update); err != nil {
		if d, ok := errors.AsType[*Duplicate](err); ok && slices.Contains(in.Conflict.Arbiters, d.Index) {
			return false, nil
		}
		return false, err
	}
	if in.Changes.count(1); in.Conflict.Update != nil {
		clear(in.Conflict.Update.Old)
	}
	return true, in.Written()
}

func (in *Inserter) updateConflicting(txn isolation.LateLocker, ix *catalog.Index, rowKey string) (settled bool, err error) {
	c, u := in.Conflict, in.Conflict.Update
	row, found, err := txn.LockRow(ix.Rows, rowKey, isolation.RowLock{Strength: c.Strength})
	if err != nil || found == isolation.Gone {
		return false, err
	}
	if found == isolation.ChangedHere {
		return false, sqlerr.AffectedTwice
	}
	in.Table.Decode(row.Value, u.Old, in.Table.Fields)
	if c.unique(in.Table, ix, u.Old) != c.unique(in.Table, ix, in.Values) {
		return false, nil
	}
	if u.consult(rowKey, u.Existing); c.Where != nil {
		if v, err := c.Where(); err != nil || !v.IsTrue() {
			return true, err
		}
	}
	if err := u.propose(); err != nil {
		return false, err
	}
	if err := u.write(rowKey, isolation.Share); err != nil {
		return false, err
	}
	in.Changes.count(1)
	copy(in.Values, u.Values)
	return true, in.Written()
}

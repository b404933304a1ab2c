package exec

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Resolver tests a row against every constraint before any of it is written, and does what the
// statement or the constraint says about one that it breaks. It is for the only writer.
type Resolver struct {
	Or catalog.Resolution
	// Defaults holds, by column, what Replace puts in place of a NULL.
	Defaults []expr.Eval

	scratch [128]byte
}

// A Halt is a broken constraint that calls for Fail or Rollback.
type Halt struct {
	How   catalog.Resolution
	cause error
}

func (h *Halt) Error() string { return h.cause.Error() }
func (h *Halt) Unwrap() error { return h.cause }

// errSkip ends the work on a row that is ignored.
var errSkip = errors.New("row skipped")

func halt(how catalog.Resolution, cause error) error {
	switch how {
	case catalog.Ignore:
		return errSkip
	case catalog.Fail, catalog.Rollback:
		return &Halt{how, cause}
	}
	return cause
}

func unlessSkipped(err error) error {
	if errors.Is(err, errSkip) {
		return nil
	}
	return err
}

// Replaces reports whether it may delete rows of a table.
func (r *Resolver) Replaces(t *catalog.Table) bool {
	return slices.ContainsFunc(t.Indexes, func(ix *catalog.Index) bool { return cmp.Or(r.Or, ix.OnConflict) == catalog.Replace })
}

func (r *Resolver) validate(b *RowBuilder) error {
	if err := b.Generate(); err != nil {
		return err
	}
	for i, c := range b.Table.Columns {
		if b.Values[i].IsNull() && r.Defaults[i] != nil {
			if err := b.Assign([]Assignment{{i, r.Defaults[i]}}); err != nil {
				return err
			}
		}
		if b.Values[i].IsNull() && c.NotNull {
			return halt(cmp.Or(r.Or, c.OnNull), b.broken(sqlerr.NullViolation, c.Name))
		}
	}
	err := b.check()
	if errors.Is(err, sqlerr.CheckViolation) {
		return halt(r.Or, err)
	}
	return err
}

// rival returns the row that has the same key in an index, or one with no key.
func (r *Resolver) rival(b *RowBuilder, ix *catalog.Index) (row isolation.Row, err error) {
	key, hasNull := b.Table.AppendKey(r.scratch[:0], ix, b.Values)
	if hasNull {
		return row, nil
	}
	txn := b.State.Txn.(isolation.LateLocker)
	e, found, err := txn.FindConflict(&ix.Index, string(key), 0)
	if found {
		row, _, err = txn.LockRow(ix.Rows, ix.RowKey(e.Key, e.Value), isolation.RowLock{})
	}
	return row, err
}

// makeRoom deals with the rivals of a new row, or of one that was old. As in SQLite, the row's own
// key comes first and then the latest index, and nothing is replaced until the rest have passed.
func (r *Resolver) makeRoom(b *RowBuilder, w *Writer, rowKey string, old []value.Value) error {
	indexes := b.Table.Indexes
	for _, replacing := range [...]bool{false, true} {
		for i := range indexes {
			ix := indexes[(len(indexes)-i)%len(indexes)]
			how := cmp.Or(r.Or, ix.OnConflict)
			if !ix.Unique || how == catalog.Replace != replacing || old != nil && !differ(ix.Parts, old, b.Values) {
				continue
			}
			switch row, err := r.rival(b, ix); {
			case err != nil:
				return err
			case row.Key == "" || row.Key == rowKey:
			case !replacing:
				return halt(how, DuplicateError(w.Traits, b.Table, ix, b.Values))
			default:
				values := make([]value.Value, len(b.Values))
				b.Table.Decode(row.Value, values, b.Table.Fields)
				if err := w.Delete(row.Key, values); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// resolve writes the row that the inserter has built.
func (in *Inserter) resolve() error {
	id := in.Table.RowID()
	if id >= 0 {
		if err := in.number(id); err != nil {
			return err
		}
	}
	if err := in.Resolver.validate(in.RowBuilder); err != nil {
		return unlessSkipped(err)
	}
	for i := 0; in.Conflict != nil && i < len(in.Conflict.Arbiters); i++ {
		if row, err := in.Resolver.rival(in.RowBuilder, in.Conflict.Arbiters[i]); err != nil {
			return err
		} else if row.Key != "" {
			return in.updateRival(row)
		}
	}
	if err := in.Resolver.makeRoom(in.RowBuilder, in.Writer, "", nil); err != nil {
		return unlessSkipped(err)
	}
	if err := in.Writer.Insert(in.Values, isolation.Share); err != nil {
		return err
	}
	if in.Changes.count(1); id >= 0 {
		in.Changes.LastKey, in.Changes.Keyed = in.Values[id].Uint(), true
	}
	return in.Written()
}

// number gives a row that has no ID the one after the greatest in the table or, with
// AUTOINCREMENT, the greatest that the table has ever had.
func (in *Inserter) number(id int) (err error) {
	rows, column := in.Table.Indexes[0], in.Table.Columns[id]
	if column.AutoIncrement && !in.keys.begun {
		if err := in.State.Txn.UseCounter(&rows.Index, false); err != nil {
			return err
		}
		in.keys.begun = true
	}
	if in.Values[id].IsNull() {
		last, err := in.lastRowID(id)
		if err != nil {
			return err
		}
		if last == math.MaxInt64 {
			return sqlerr.CounterExhausted.New(column.Name, in.State.Row)
		}
		in.Values[id] = value.Int(last + 1)
	}
	if column.AutoIncrement {
		return raiseCounter(in.Table, in.Values[id])
	}
	return nil
}

func (in *Inserter) lastRowID(id int) (last int64, err error) {
	rows := &in.Table.Indexes[0].Index
	row, err := in.State.Txn.(isolation.Connection).LastRow(rows)
	if row.Key != "" {
		in.existing = slices.Grow(in.existing[:0], len(in.Values))[:len(in.Values)]
		in.Table.Decode(row.Value, in.existing, in.Table.Columns[id].Field+1)
		last = in.existing[id].Int()
	}
	if err != nil || !in.Table.Columns[id].AutoIncrement {
		return last, err
	}
	counter, err := rows.Data.Counter()
	if err != nil {
		return 0, err
	}
	return max(last, int64(counter.Last())), nil
}

func (in *Inserter) updateRival(row isolation.Row) error {
	c, u := in.Conflict, in.Conflict.Update
	if u == nil {
		return nil
	}
	u.consult(row.Key, u.Existing)
	if in.Table.Decode(row.Value, u.Old, in.Table.Fields); c.Where != nil {
		if v, err := c.Where(); err != nil || !v.IsTrue() {
			return err
		}
	}
	if err := u.resolve(row.Key); err != nil {
		return err
	}
	in.Changes.count(1)
	copy(in.Values, u.Values)
	return in.Written()
}

// resolve updates the row in Old. Like SQLite, it writes nothing if no value changes and no key is assigned.
func (u *Updater) resolve(rowKey string) error {
	copy(u.Values, u.Old)
	if err := u.Assign(u.Set); err != nil {
		return err
	}
	if id := u.Table.RowID(); id >= 0 && u.Values[id].IsNull() {
		return sqlerr.DataTruncated.New(u.Table.Columns[id].Name, u.State.Row)
	}
	if err := u.Resolver.validate(u.RowBuilder); err != nil {
		return err
	}
	if u.announce(); slices.Equal(u.Old, u.Values) && !u.assignsKey() {
		u.leave(rowKey)
		return nil
	}
	if err := u.Resolver.makeRoom(u.RowBuilder, u.Writer, rowKey, u.Old); err != nil {
		return err
	}
	return u.write(rowKey, isolation.Share)
}

func (u *Updater) assignsKey() bool {
	return slices.ContainsFunc(u.Table.Indexes, func(ix *catalog.Index) bool {
		return slices.ContainsFunc(ix.Parts, func(p catalog.Part) bool {
			return slices.ContainsFunc(u.Set, func(a Assignment) bool { return a.Column == p.Column })
		})
	})
}

func (c *Choice) updateResolving(u *Updater, changes *Changes) Source {
	return Nest(c.Lock(Nothing), func(next Step) Step {
		return func() error {
			if err := u.resolve(c.Marks[0].Row.Key); err != nil {
				return unlessSkipped(err)
			}
			changes.count(1)
			return next()
		}
	})
}

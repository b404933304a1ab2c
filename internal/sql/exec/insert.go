package exec

import (
	"cmp"
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// An Inserter is INSERT and REPLACE, one row at a time.
type Inserter struct {
	*RowBuilder
	Writer *Writer
	// Defaults fills the columns that the statement leaves out.
	Defaults        []Assignment
	Ignore, Replace bool
	// Upsert is ON DUPLICATE KEY UPDATE, with a row of its own.
	Upsert *Updater
	// Conflict is ON CONFLICT.
	Conflict *Conflict
	// Resolver, unless nil, takes the place of Ignore and Replace.
	Resolver *Resolver
	// Written, unless nil, follows each row that is inserted, or that Conflict or Upsert updates, with it in Values.
	Written Step
	// Rows is how many rows the statement has, or zero if that is not known.
	Rows    int
	Changes *Changes

	keys     keyGenerator
	existing []value.Value
}

// Start begins an execution.
func (in *Inserter) Start() { in.keys = keyGenerator{rows: in.Rows} }

// Insert writes the row that the assignments give.
func (in *Inserter) Insert(given []Assignment) error {
	if err := in.State.Interrupted(); err != nil {
		return err
	}
	in.Changes.Records++
	in.State.Row = int(in.Changes.Records)
	clear(in.Values)
	if err := in.Assign(given); err != nil {
		return err
	}
	if err := in.Assign(in.Defaults); err != nil {
		return err
	}
	if in.Resolver != nil {
		return in.resolve()
	}
	return attempt(in.State, in.Ignore, in.write)
}

func (in *Inserter) write() error {
	auto, generated := in.Table.AutoColumn(), uint64(0)
	if err := in.Validate(auto); err != nil {
		return err
	}
	if auto >= 0 && !in.keys.begun {
		if err := in.State.Txn.UseCounter(&in.Table.Indexes[0].Index, in.Rows == 0); err != nil {
			return err
		}
		in.keys.begun = true
	}
	if auto >= 0 && (in.Values[auto].IsNull() || in.Values[auto].Sign() == 0 && !in.State.ZeroIsValue) {
		var err error
		if generated, err = in.keys.next(in.Table, in.State.Row); err != nil {
			return err
		}
		if in.Values[auto], err = in.Stores[auto](value.Uint(generated)); err != nil {
			return err
		}
	}
	if in.Conflict != nil {
		return in.arbitrate()
	}
	inserted, err := in.place()
	if err == nil && inserted && auto >= 0 {
		in.Changes.Generated, in.Changes.LastKey = cmp.Or(in.Changes.Generated, generated), in.Values[auto].Uint()
		err = in.keys.used(in.Table, in.Values[auto], generated != 0)
	}
	if err != nil || in.Written == nil {
		return err
	}
	if !inserted {
		copy(in.Values, in.Upsert.Values)
	}
	return in.Written()
}

// place inserts the row or deals with what it collides with, and reports whether it is now in the table.
func (in *Inserter) place() (inserted bool, err error) {
	onDuplicate := isolation.Share
	if in.Replace || in.Upsert != nil {
		onDuplicate = isolation.Update
	}
	for {
		var before isolation.Savepoint
		if onDuplicate != isolation.Share {
			before = in.State.Txn.Savepoint()
		}
		err := in.Writer.Insert(in.Values, onDuplicate)
		if err == nil {
			in.Changes.count(1)
			return true, nil
		}
		duplicate, collided := errors.AsType[*Duplicate](err)
		if collided {
			in.Changes.Duplicates++
		}
		if !collided || onDuplicate == isolation.Share {
			return false, err
		}
		in.State.Txn.RollbackTo(before)
		rowKey, err := in.lockExisting(duplicate)
		switch {
		case err != nil:
			return false, err
		case rowKey == "": // it has gone, so try again
		case in.Upsert != nil:
			return false, in.upsert(rowKey)
		case len(in.Writer.Children) == 0 && in.isLastUnique(duplicate.Index):
			return true, in.replaceInPlace(rowKey)
		default:
			if err := in.Writer.Delete(rowKey, in.existing); err != nil {
				return false, err
			}
			in.Changes.count(1)
		}
	}
}

// lockExisting reads the row that was collided with into existing, and returns its key.
func (in *Inserter) lockExisting(d *Duplicate) (rowKey string, err error) {
	in.existing = slices.Grow(in.existing[:0], len(in.Values))[:len(in.Values)]
	err = in.State.Txn.Scan(&isolation.Scan{
		Index: &d.Index.Index, Intent: isolation.Update,
		Match: func(row isolation.Row) (bool, error) {
			rowKey = row.Key
			in.Table.Decode(row.Value, in.existing, in.Table.Fields)
			return true, nil
		},
		Emit: func() error { return nil },
	}, isolation.Equal(d.Unique, true))
	return rowKey, err
}

func (in *Inserter) upsert(rowKey string) error {
	copy(in.Upsert.Values, in.existing)
	in.consult(rowKey, in.Upsert.Existing)
	changed, err := in.Upsert.update(rowKey, isolation.Update)
	if !changed {
		in.Changes.Found++
		return err
	}
	if in.Changes.count(2); in.Table.AutoColumn() >= 0 {
		in.Changes.LastKey = in.Upsert.Values[in.Table.AutoColumn()].Uint()
	}
	return err
}

// isLastUnique reports whether no index after ix could have another row to replace.
func (in *Inserter) isLastUnique(ix *catalog.Index) bool {
	later := in.Table.Indexes[slices.Index(in.Table.Indexes, ix)+1:]
	return !slices.ContainsFunc(later, func(other *catalog.Index) bool { return other.Unique })
}

func (in *Inserter) replaceInPlace(rowKey string) error {
	in.announceAll()
	if in.Changes.count(1); slices.Equal(in.existing, in.Values) {
		in.leave(rowKey)
		return nil
	}
	in.Changes.count(1)
	return in.Writer.Update(rowKey, in.existing, in.Values, isolation.Update)
}

// A keyGenerator gives one statement its AUTO_INCREMENT values. It reserves one for each row at
// once or, if their number is not known, 1, 2, 4 … at a time; what it does not use is lost.
type keyGenerator struct {
	rows         int
	last, limit  uint64 // it may use the values above last, up to limit
	reservations int
	begun        bool
}

func (g *keyGenerator) next(t *catalog.Table, row int) (uint64, error) {
	column := t.Columns[t.AutoColumn()]
	_, greatest := column.Type.IntRange()
	if g.last >= g.limit {
		counter, err := t.Indexes[0].Data.Counter()
		if err != nil {
			return 0, err
		}
		want := uint64(1) << min(g.reservations, 16)
		if g.rows > 0 && g.reservations == 0 {
			want = uint64(g.rows)
		} else if g.rows > 0 {
			want = uint64(g.rows - row + 1)
		}
		g.reservations++
		counter.Move(func(last uint64) uint64 {
			g.last, g.limit = last, last+min(want, greatest.Uint()-min(last, greatest.Uint()))
			return g.limit
		})
	}
	if g.last >= g.limit {
		return 0, sqlerr.CounterExhausted.New(column.Name, row)
	}
	return g.last + 1, nil
}

// used notes the key of a row that was stored. A row that was not leaves its value to the next.
func (g *keyGenerator) used(t *catalog.Table, key value.Value, generated bool) error {
	if key.Sign() > 0 {
		g.last = max(g.last, key.Uint())
	}
	if generated {
		return nil
	}
	return raiseCounter(t, key)
}

func raiseCounter(t *catalog.Table, key value.Value) error {
	if key.IsNull() || key.Sign() <= 0 {
		return nil
	}
	counter, err := t.Indexes[0].Data.Counter()
	if err == nil {
		counter.Raise(key.Uint())
	}
	return err
}

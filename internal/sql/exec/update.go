package exec

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/value"
)

// An Updater applies assignments to the row that is in its builder's Values.
type Updater struct {
	*RowBuilder
	Writer *Writer
	Set    []Assignment
	// OnUpdate is applied if Set changed anything.
	OnUpdate []Assignment
	// Old is the row as it was. Where rows are locked late, it is what the assignments read.
	Old []value.Value
	// Resolver, unless nil, tests the constraints.
	Resolver *Resolver
	// For the detector, Existing is what an upsert reads of its row, and Checked what CHECKs do.
	Existing *isolation.Reading
	Checked  []*isolation.Reading
}

func (u *Updater) update(rowKey string, onDuplicate isolation.Intent) (changed bool, err error) {
	u.Old = append(u.Old[:0], u.Values...)
	if err := u.Assign(u.Set); err != nil {
		return false, err
	}
	if u.announce(); slices.Equal(u.Old, u.Values) {
		u.leave(rowKey)
		return false, nil
	}
	if err := u.Assign(u.OnUpdate); err != nil {
		return false, err
	}
	if err := u.Validate(-1); err != nil {
		return false, err
	}
	if err := u.write(rowKey, onDuplicate); err != nil {
		return false, err
	}
	if auto := u.Table.AutoColumn(); auto >= 0 && u.Values[auto] != u.Old[auto] {
		err = raiseCounter(u.Table, u.Values[auto])
	}
	return true, err
}

// Update returns the step that updates the current row of a scan.
func Update(u *Updater, row *isolation.Row, ignore bool, changes *Changes) Step {
	write := func() error {
		changed, err := u.update(row.Key, isolation.Share)
		if changed {
			changes.Affected++
		}
		return err
	}
	return func() error {
		changes.Records++
		changes.Found++
		u.State.Row = int(changes.Records)
		return attempt(u.State, ignore, write)
	}
}

// Delete deletes the current row of a scan, and yields it unless it had to stay.
func Delete(w *Writer, row *isolation.Row, values []value.Value, ignore bool, changes *Changes) Source {
	write := func() error {
		err := w.Delete(row.Key, values)
		if err == nil {
			changes.count(1)
		}
		return err
	}
	return func(next Step) Step {
		return func() error {
			before := changes.Affected
			if err := attempt(w.State, ignore, write); err != nil || changes.Affected == before {
				return err
			}
			return next()
		}
	}
}

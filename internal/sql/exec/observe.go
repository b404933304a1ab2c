package exec

import "github.com/isola/isola/internal/isolation"

// announce tells an observed transaction which columns the updater sets.
func (u *Updater) announce() {
	if u.State.Apart == nil {
		return
	}
	var columns isolation.Columns
	for _, a := range u.Set {
		columns |= isolation.Field(u.Table.Columns[a.Column].Field)
	}
	u.State.Txn.(isolation.Observed).Assigns(&u.Table.Indexes[0].Index, columns)
}

// leave tells it of a row that needs no new version. Writing the same value can still lose an update.
func (u *Updater) leave(rowKey string) {
	if u.State.Apart != nil {
		u.State.Txn.(isolation.Observed).Unchanged(&u.Table.Indexes[0].Index, rowKey)
	}
}

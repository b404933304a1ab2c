package lab

import (
	"slices"

	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/termtable"
)

// Name names the session that a lock or a version belongs to.
func (l *Local) Name(session uint64) string {
	for _, a := range l.actors {
		if slices.Contains(a.ids, session) {
			return a.name
		}
	}
	return "a prepared transaction"
}

func (l *Local) describeWait(r *lock.Request) string { return l.instance.DescribeWait(r, l.Name) }

// Locks lists the locks that are held or waited for.
func (l *Local) Locks() termtable.Table {
	table := termtable.Table{Header: []string{"session", "lock", "on", "state"}}
	for _, held := range l.instance.AllLocks() {
		state := termtable.Cell{Text: held.State()}
		if !held.Granted {
			state.Color = termtable.Yellow
		}
		table.Rows = append(table.Rows, []termtable.Cell{{Text: l.Name(held.Session)}, {Text: held.Mode}, {Text: held.String()}, state})
	}
	return table
}

package lab

import (
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/termtable"
)

// owner names the session that a lock belongs to.
func (l *Local) owner(session uint64) string {
	for _, a := range l.actors {
		if a.session != nil && a.session.ID() == session {
			return a.name
		}
	}
	return "a prepared transaction"
}

func (l *Local) describeWait(r *lock.Request) string { return l.instance.DescribeWait(r, l.owner) }

// Locks lists the locks that are held or waited for.
func (l *Local) Locks() termtable.Table {
	table := termtable.Table{Header: []string{"session", "lock", "on", "state"}}
	for _, held := range l.instance.AllLocks() {
		state := termtable.Cell{Text: held.State()}
		if !held.Granted {
			state.Color = termtable.Yellow
		}
		table.Rows = append(table.Rows, []termtable.Cell{{Text: l.owner(held.Session)}, {Text: held.Mode}, {Text: held.Target.String()}, state})
	}
	return table
}

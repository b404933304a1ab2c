package lab

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/termtable"
)

// owner names the session that a lock belongs to.
func (l *Local) owner(held lock.Lock) string {
	for _, a := range l.actors {
		if a.session != nil && a.session.ID() == held.Client {
			return a.name
		}
	}
	return "a prepared transaction"
}

// describeWait says whose locks a request waits for, such as "for T1's X record lock on item.PRIMARY (1)".
func (l *Local) describeWait(r *lock.Request) string {
	var whose []string
	for _, blocker := range l.instance.Locks().Blockers(r) {
		described := l.owner(blocker) + "'s "
		if !blocker.Granted {
			described += "queued "
		}
		if described += l.instance.DescribeMode(blocker) + " lock"; !slices.Contains(whose, described) {
			whose = append(whose, described)
		}
	}
	return "for " + strings.Join(whose, " and ") + " on " + l.instance.DescribeResource(r.Resource)
}

// Locks lists the locks that are held or waited for.
func (l *Local) Locks() termtable.Table {
	table := termtable.Table{Header: []string{"session", "lock", "on", "state"}}
	for _, held := range l.instance.Locks().All() {
		state := termtable.Cell{Text: "held"}
		if !held.Granted {
			state = termtable.Cell{Text: "waiting", Color: termtable.Yellow}
		}
		table.Rows = append(table.Rows, []termtable.Cell{
			{Text: l.owner(held)}, {Text: l.instance.DescribeMode(held)}, {Text: l.instance.DescribeResource(held.Resource)}, state,
		})
	}
	return table
}

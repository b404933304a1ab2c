package system

import (
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/value"
)

var activitySources = map[string]source{
	"pg_locks":         {live: true, rows: listLocks, columns: "locktype relation pid mode granted"},
	"pg_stat_activity": {live: true, rows: listActivity, columns: "datname pid usename xact_start state_change wait_event_type state query"},
}

// AwaitsSnapshot reports whether a session is a deferrable transaction that cannot start yet.
func AwaitsSnapshot(a dialect.Activity) bool {
	return a.Waiting && a.WaitingFor == isolation.SpaceSnapshot
}

// listLocks leaves out the row locks that are held, which PostgreSQL keeps in the rows. A wait for
// one is a wait for its holder's transaction.
func listLocks(d *Directory, add func(...any)) {
	numbers := map[catalog.Name]int{}
	for _, database := range d.Catalog.Databases() {
		for _, t := range d.Catalog.Tables(database.Name) {
			numbers[catalog.Name{Database: database.Name, Table: t.Name.Local()}] = int(t.Number())
		}
	}
	for _, l := range d.window.Host.Inspect().AllLocks() {
		var relation any
		if oid, ok := numbers[catalog.Name{Database: l.Database, Table: l.Table}]; ok {
			relation = oid
		}
		switch {
		case l.Scope == inspect.OfTable:
			add("relation", relation, int(l.Session), lockName(l.Mode), l.Granted)
		case l.Scope == inspect.OfName && strings.HasPrefix(l.Mode, "shared"):
			add("advisory", nil, int(l.Session), "ShareLock", l.Granted)
		case l.Scope == inspect.OfName:
			add("advisory", nil, int(l.Session), "ExclusiveLock", l.Granted)
		case l.Scope == inspect.OfRecord && !l.Granted:
			add("transactionid", nil, int(l.Session), "ShareLock", false)
		}
	}
}

// lockName turns ROW SHARE into RowShareLock.
func lockName(mode string) (name string) {
	for word := range strings.FieldsSeq(mode) {
		name += word[:1] + strings.ToLower(word[1:])
	}
	return name + "Lock"
}

func listActivity(d *Directory, add func(...any)) {
	for _, a := range d.window.Host.Sessions() {
		state, wait := "idle", any("Client")
		switch {
		case AwaitsSnapshot(a):
			state, wait = "active", "IPC"
		case a.Waiting:
			state, wait = "active", "Lock"
		case a.Statement != "":
			state, wait = "active", nil
		case a.Failed:
			state = "idle in transaction (aborted)"
		case a.InTransaction:
			state = "idle in transaction"
		}
		add(a.Database, int(a.ID), a.User, instant(a.TransactionStart), instant(a.Since), wait, state, a.Statement)
	}
}

// instant gives NULL for the zero time.
func instant(t time.Time) value.Value {
	if t.IsZero() {
		return value.Null
	}
	return value.DateTime(value.CivilOf(t.UTC()), value.MaxTimeScale)
}

package postgres

import (
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/inspect"
)

// listLocks leaves out the row locks that are held, which PostgreSQL keeps in the rows. A wait for
// one is a wait for its holder's transaction.
func (f *front) listLocks(add func(...any)) {
	for _, l := range f.host.Inspect().AllLocks() {
		var relation any
		if t := f.host.Catalog().Table(catalog.Name{Database: l.Database, Table: l.Table}); t != nil {
			relation = int(t.Number())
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

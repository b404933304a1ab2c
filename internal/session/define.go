package session

import (
	"slices"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/ddl"
	"github.com/isola/isola/internal/sqlerr"
)

// define runs a schema change. Unless it is part of the transaction, or only creates or drops
// temporary tables, it commits first.
func (s *Session) define(st *Statement, definition ast.Definition) error {
	if s.traits.TransactionalSchema || st.staged {
		s.state.Txn = s.engage()
		defer func() { s.state.Txn = nil }()
		return s.changeSchema(st, definition)
	}
	create, _ := definition.(*ast.CreateTable)
	drop, _ := definition.(*ast.DropTables)
	if temporary := create != nil && create.Temporary || drop != nil && drop.Temporary; !temporary {
		if err := s.commitImplicitly(); err != nil {
			return err
		}
	}
	if s.current.ReadOnly {
		return sqlerr.ReadOnlyTxn
	}
	if s.branch != nil && s.branch.state != active {
		return sqlerr.XAState.New(s.branch.state)
	}
	if _, renames := definition.(*ast.RenameTables); renames && s.lockedTables != nil {
		return sqlerr.TablesLocked
	}
	defer s.used.ReleaseTo(s.used.Mark())
	err := s.changeSchema(st, definition)
	locked := s.lockedTables != nil
	if s.unlockDropped(); locked && drop == nil && s.lockedTables == nil {
		s.lockedTables = []ast.TableLock{} // renaming the last table, unlike dropping it, does not end LOCK TABLES
	}
	if dropped, ok := definition.(*ast.DropDatabase); ok && err == nil && dropped.Name == s.info.Database {
		s.setDatabase("")
	}
	return err
}

func (s *Session) changeSchema(st *Statement, definition ast.Definition) error {
	s.state.DropInherited()
	tables := &opener{Session: s, statement: st}
	err := ddl.Run(ddl.Environment{
		Environment: s.environment(tables), Session: definer{tables},
		Data: s.instance.data, Keeper: s.instance.keeper, Pending: &s.schema.pending, Temporary: s.temporary,
		Staged: s.traits.TransactionalSchema || st.staged,
	}, definition)
	st.uses = nil
	s.epoch++ // a temporary table may have come or gone
	return err
}

// A definer is a session as ddl.Session.
type definer struct{ *opener }

func (d definer) Database() string { return d.statement.database }

func (d definer) SkipsRoutines() bool { return d.values.SkipRoutines }
func (d definer) Schema() string      { return append(host{d.Session}.Schemas(), "")[0] }

func (d definer) Become(id catalog.AccountID) (catalog.View, error) {
	if id.User == "" {
		id = catalog.AccountID{User: d.roleName(), Host: d.info.Account.Host}
	}
	view := catalog.View{Definer: id, Trusted: d.login.Owner && id == d.info.Account}
	switch {
	case d.traits.Roles && !d.catalog().MayBecome(d.account(), id.User):
		return view, sqlerr.ActionDenied.New(`set role "` + id.User + `"`)
	case !d.traits.Roles && id != d.info.Account:
		return view, d.requireAny(catalog.Super)
	}
	return view, nil
}

func (d definer) Qualify(name catalog.Name) (catalog.Name, error) {
	return d.qualify(name, d.statement.database)
}

func (d definer) Require(name catalog.Name, needs catalog.Privileges) error {
	if d.front.IsSystemDatabase(name.Database) {
		return d.databaseDenied(name.Database)
	}
	return d.require(name, needs)
}

func (d definer) LockTable(name catalog.Name, mode lock.Mode, wait *time.Duration) error {
	if d.lockedTables != nil {
		if err := d.checkLocked(name, "", true); err != nil {
			return err
		}
	}
	// Even under LOCK TABLES, others' foreign keys may be referring to it.
	return d.used.Lock(resourceOf(name), mode, d.objectTimeout(wait))
}

func (d definer) AwaitTable(name catalog.Name) error {
	defer d.used.ReleaseTo(d.used.Mark())
	return d.LockTable(name, isolation.UseToRead, nil)
}

func (d definer) LockRelated(name catalog.Name, mode lock.Mode) error {
	if d.holdsLocked(name) && mode != isolation.Exclusive {
		return nil
	}
	return d.used.Lock(resourceOf(name), mode, d.objectTimeout(nil))
}

// LockDatabase comes before any change to shared definitions, so it is where read_only refuses them.
func (d definer) LockDatabase(name string, mode lock.Mode) error {
	if err := d.checkServerWritable(); err != nil {
		return err
	}
	if d.lockedTables != nil && mode == isolation.Exclusive {
		return sqlerr.TablesLocked
	}
	return d.used.Lock(lock.Resource{Space: isolation.SpaceDatabase, Key: name}, mode, d.objectTimeout(nil))
}

func (d definer) LockName(name catalog.Name) error {
	// No table has a zero byte in its name.
	return d.used.Lock(resourceOf(name.Sibling(name.Table+"\x00")), isolation.Exclusive, d.objectTimeout(nil))
}

func (d definer) MarkLocks() func() {
	mark := d.used.Mark()
	return func() { d.used.ReleaseTo(mark) }
}

// A client that has just hung up may still have its session, so Vacate allows it some time.
const (
	vacateTimeout = 5 * time.Second
	vacatePause   = 10 * time.Millisecond
)

func (d definer) Vacate(database string, force bool) error {
	if database == d.info.Database {
		return sqlerr.DatabaseIsOwn
	}
	for waited := time.Duration(0); ; waited += vacatePause {
		users := slices.DeleteFunc(d.instance.allSessions(), func(other *Session) bool {
			other.mu.Lock()
			defer other.mu.Unlock()
			return other.activity.Database != database || other.Ended()
		})
		if force && !d.account().IsSuper() && slices.ContainsFunc(users, func(other *Session) bool { return other.info.Account != d.info.Account }) {
			return sqlerr.ActionDenied.New("terminate process")
		}
		if force {
			// Their locks keep the drop waiting until they have rolled back.
			for _, other := range users {
				other.Kill()
			}
		}
		if force || len(users) == 0 {
			return nil
		}
		if waited >= vacateTimeout {
			return sqlerr.DatabaseInUse.New(database)
		}
		if err := d.park(nil, vacatePause); err != nil {
			return err
		}
	}
}

func isConcurrent(definition ast.Definition) bool {
	create, _ := definition.(*ast.AlterTable)
	drop, _ := definition.(*ast.DropIndexes)
	return create != nil && create.Concurrently || drop != nil && drop.Concurrently
}

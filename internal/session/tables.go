package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
)

// A use is a plan's need of a table, which must be admitted at each execution.
type use struct {
	plan.Use
	resource  lock.Resource
	temporary bool
	repeated  bool // the statement has another use of the table by the same alias
}

// An opener gives the planner one statement's tables, and notes them in the statement.
type opener struct {
	*Session
	statement *Statement
	// describing is set if the plan will not run, so that nothing need be locked.
	describing bool
	refused    bool // a table could not be had
}

func (o *opener) Open(wanted plan.Use) (t *catalog.Table, view *expr.View, err error) {
	defer func() { o.refused = o.refused || err != nil }()
	if !wanted.Indirect && o.isOwnView(wanted.Name) {
		o.statement.inspects = true
		view, err = o.openOwnView(wanted.Name.Table, wanted.Needs)
		return nil, view, err
	}
	if wanted.Name, err = o.qualify(wanted.Name, o.statement.database); err != nil {
		return nil, nil, err
	}
	name := wanted.Name
	if o.front.IsSystemDatabase(name.Database) {
		if wanted.Needs != catalog.Select {
			return nil, nil, o.databaseDenied(name.Database)
		}
		o.statement.system = true
		view, err = o.front.View(name)
		return nil, view, err
	}
	switch rights := wanted.Rights; {
	case wanted.Indirect, rights != nil && rights.Trusted:
	case o.traits.Roles:
		if !wanted.InView {
			t = o.temporary[name]
		}
	case rights != nil:
		if missing := wanted.Needs &^ o.catalog().Account(rights.Definer).On(name); missing != 0 {
			err = sqlerr.TableDenied.New(missing, rights.Definer.User, rights.Definer.Host, name.Database, name.Table)
		}
	case wanted.InView:
		err = o.require(name, wanted.Needs)
	default:
		if t = o.temporary[name]; t == nil {
			err = o.require(name, wanted.Needs)
		}
	}
	u := use{Use: wanted, resource: resourceOf(name), temporary: t != nil}
	u.repeated = slices.ContainsFunc(o.statement.uses, func(other use) bool { return other.Name == name && other.Alias == u.Alias })
	if err == nil && !o.describing {
		o.statement.uses, err = append(o.statement.uses, u), o.admit(u)
	}
	if t == nil && err == nil {
		if t = o.catalog().Table(name); t == nil && !wanted.Indirect {
			err = sqlerr.UnknownTable.New(name.Database, name.Table)
		}
	}
	if err == nil && t != nil && o.traits.Roles {
		err = o.checkUseByRole(wanted, t)
	}
	if err == nil && t != nil && t.Sequence != nil {
		if err = sqlerr.NotATable.New(name.Table); !wanted.Write {
			err = sqlerr.NotSupported.New("reading a sequence as a table")
		}
	}
	if err != nil {
		return nil, nil, err
	}
	return t, nil, nil
}

func (o *opener) CheckRead(t *catalog.Table, column string) error {
	if o.traits.Roles && !t.Temporary {
		return o.require(t.Name, catalog.Select)
	}
	if t.Temporary || o.account().On(t.Name)&catalog.Select != 0 {
		return nil
	}
	return sqlerr.ColumnDenied.New(catalog.Select, o.info.Account.User, o.info.Host, column, t.Name.Table)
}

func (o *opener) Hold(u plan.Use) error {
	return o.admit(use{Use: u, resource: resourceOf(u.Name)})
}

func (o *opener) Catalog() *catalog.Catalog                 { return o.catalog() }
func (o *opener) Report(r *ast.Report) (*expr.View, error)  { return o.front.Report(r) }
func (o *opener) Explain(accesses []plan.Access) *expr.View { return o.front.Explain(accesses) }

// admit checks that the session's state allows a use, and locks the table until the transaction ends.
func (s *Session) admit(u use) error {
	if s.branch != nil && s.branch.state != active {
		return sqlerr.XAState.New(s.branch.state)
	}
	if u.temporary {
		return nil
	}
	mode, err := s.control.tableMode(u)
	if err != nil || mode == 0 {
		return err
	}
	if s.lockedTables != nil && !u.Indirect && !u.InView {
		if u.repeated {
			return sqlerr.TableNotLocked.New(u.Alias)
		}
		return s.checkLocked(u.Name, u.Alias, u.Write)
	}
	if s.holdsLocked(u.Name) {
		return nil
	}
	return s.used.Lock(u.resource, mode, s.values.Locking.ObjectLockTimeout)
}

func (s *Session) checkWritable() error {
	if s.current.ReadOnly {
		return sqlerr.ReadOnlyTxn
	}
	return s.checkServerWritable()
}

func (s *Session) checkServerWritable() error {
	if s.instance.Globals().ServerReadOnly && s.account().On(catalog.Name{})&catalog.ReadOnlyAdmin == 0 {
		return sqlerr.ReadOnlyServer
	}
	return nil
}

// checkLocked is for a session under LOCK TABLES, which may use only what it has named, and by
// that alias unless the alias is empty.
func (s *Session) checkLocked(name catalog.Name, alias string, write bool) error {
	switch i := slices.IndexFunc(s.lockedTables, func(l ast.TableLock) bool { return l.Name == name && (l.Alias == alias || alias == "") }); {
	case i < 0:
		return sqlerr.TableNotLocked.New(cmp.Or(alias, name.Table))
	case write && !s.lockedTables[i].Write:
		return sqlerr.TableReadLocked.New(cmp.Or(alias, name.Table))
	}
	return nil
}

func (s *Session) holdsLocked(name catalog.Name) bool {
	return slices.ContainsFunc(s.lockedTables, func(l ast.TableLock) bool { return l.Name == name && l.Write })
}

func (s *Session) objectTimeout(wait *time.Duration) time.Duration {
	return *cmp.Or(wait, &s.values.Locking.ObjectLockTimeout)
}

func (s *Session) lockTables(t *ast.LockTables) error {
	if t.Tables == nil && s.lockedTables == nil {
		return nil
	}
	if err := s.commitImplicitly(); err != nil {
		return err
	}
	s.unlockTables()
	wanted := slices.Clone(t.Tables)
	for i := range wanted {
		var err error
		if wanted[i].Name, err = s.qualify(wanted[i].Name, s.info.Database); err != nil {
			return err
		}
		if slices.ContainsFunc(wanted[:i], func(l ast.TableLock) bool {
			return l.Name.Database == wanted[i].Name.Database && l.Alias == wanted[i].Alias
		}) {
			return sqlerr.DuplicateAlias.New(wanted[i].Alias)
		}
	}
	// Locking in one order keeps two such statements from deadlocking.
	slices.SortStableFunc(wanted, func(a, b ast.TableLock) int { return cmp.Compare(a.Name.String(), b.Name.String()) })
	for _, l := range wanted {
		if err := s.lockTable(l, s.objectTimeout(t.Wait)); err != nil {
			s.unlockTables()
			return err
		}
	}
	if s.lockedTables = wanted; wanted != nil && !s.values.Autocommit {
		s.engage()
	}
	return nil
}

func (s *Session) lockTable(l ast.TableLock, timeout time.Duration) error {
	if s.temporary[l.Name] != nil {
		return nil
	}
	if s.account().On(catalog.Name{Database: l.Name.Database})&catalog.LockTables == 0 {
		return s.databaseDenied(l.Name.Database)
	}
	mode, err := isolation.BarWriters, s.require(l.Name, catalog.Select)
	if err == nil && l.Write {
		mode, err = isolation.BarOthers, s.checkWritable()
	}
	if err == nil {
		err = s.heldTables.Lock(resourceOf(l.Name), mode, timeout)
	}
	if err == nil {
		err = s.checkExists(l.Name)
	}
	return err
}

func (s *Session) checkExists(name catalog.Name) error {
	switch t := s.catalog().Table(name); {
	case t == nil:
		return sqlerr.UnknownTable.New(name.Database, name.Table)
	case t.Sequence != nil:
		return sqlerr.NotATable.New(name.Table)
	}
	return nil
}

// unlockDropped lets go of the tables under LOCK TABLES that no longer exist.
func (s *Session) unlockDropped() {
	s.lockedTables = slices.DeleteFunc(s.lockedTables, func(l ast.TableLock) bool {
		gone := s.temporary[l.Name] == nil && s.catalog().Table(l.Name) == nil
		if gone {
			s.heldTables.Release(resourceOf(l.Name))
		}
		return gone
	})
	if len(s.lockedTables) == 0 {
		s.unlockTables()
	}
}

func (s *Session) unlockTables() {
	s.lockedTables = nil
	s.heldTables.ReleaseTo(0)
}

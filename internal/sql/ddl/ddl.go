// Package ddl runs the statements that change the schema.
//
// A change locks its tables, edits a copy of their definitions, and builds any new index under a
// fresh ID that nothing refers to yet. One commit then publishes the definitions and drops the
// indexes that they replace, so a crash leaves the old table or the new one. That commit is the
// change's own or, where the schema is transactional, that of the transaction: see [Pending].
package ddl

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/plan"
)

// A Session is who makes a change. Its locks last until the change commits or is undone.
type Session interface {
	Database() string
	// Schema is where new relations go, or empty if the search path has none.
	Schema() string
	SkipsRoutines() bool
	// Become returns a view with an account as its definer, if the session may act for it. An empty
	// user is the session's own.
	Become(catalog.AccountID) (catalog.View, error)
	// Role is what the session acts as, User what it logged in as, and Founder the superuser that
	// the data began with. FindRole returns nil for an unknown role.
	Role() catalog.Role
	User() string
	Founder() string
	FindRole(name string) *catalog.Account
	// Qualify fills in the session's database and schema where a name has none.
	Qualify(catalog.Name) (catalog.Name, error)
	// Require checks privileges on a table or, if the name has no table, on a database. To
	// require none is to require any.
	Require(catalog.Name, catalog.Privileges) error
	// LockTable waits at most wait, if that is not nil.
	LockTable(name catalog.Name, mode lock.Mode, wait *time.Duration) error
	// AwaitTable waits until a table could be read, and keeps no lock.
	AwaitTable(name catalog.Name) error
	// LockRelated is LockTable for a name that LOCK TABLES need not have listed: one reached
	// through a foreign key, or a table's new name.
	LockRelated(name catalog.Name, mode lock.Mode) error
	LockDatabase(name string, mode lock.Mode) error
	// LockName keeps others from giving a name to anything new.
	LockName(catalog.Name) error
	// MarkLocks returns a function that frees the locks taken from now on.
	MarkLocks() (unlock func())
	// Vacate waits a while for other sessions to leave a database. With force it ends them.
	Vacate(database string, force bool) error
}

// An Environment is what a change works on.
type Environment struct {
	plan.Environment
	Session Session
	Data    *mvcc.DB
	Keeper  *catalog.Keeper
	// Pending takes the change if Staged is set, and State.Txn is then the transaction.
	Staged  bool
	Pending *Pending
	// Temporary is the session's temporary tables, which hide others of the same name.
	Temporary map[catalog.Name]*catalog.Table
}

// A change is one statement's work.
type change struct {
	Environment
	txn *mvcc.Txn
	// standard, rowIDs and roles are as in expr.Traits.
	standard, rowIDs, roles bool
	// tables and temporary hold the new definitions so far; nil is a table that is gone.
	tables, temporary map[catalog.Name]*catalog.Table
	// edit, unless nil, is what else happens to the catalog.
	edit             func(*catalog.Draft)
	created, dropped []*mvcc.Index
	// late is an error to report after the change has committed.
	late error
}

// Run makes a change, and commits it unless it is staged.
func Run(env Environment, statement ast.Definition) error {
	traits := env.Language.Traits()
	c := &change{Environment: env, standard: traits.Standard, rowIDs: traits.RowIDs, roles: traits.Roles}
	c.tables, c.temporary = map[catalog.Name]*catalog.Table{}, map[catalog.Name]*catalog.Table{}
	if env.Staged {
		c.txn = env.State.Txn.Data()
		mark := env.Pending.Mark()
		err := c.apply(statement)
		if err == nil {
			c.stage()
			return nil
		}
		env.Pending.UndoTo(mark, env.Temporary)
		env.Pending.abandoned = append(env.Pending.abandoned, c.created...)
		return err
	}
	c.txn = env.Data.Begin(nil)
	if err := c.apply(statement); err != nil {
		c.txn.Rollback()
		return err
	}
	return c.commit()
}

func choose[T any](standard bool, yes, no T) T {
	if standard {
		return yes
	}
	return no
}

func (c *change) apply(statement ast.Definition) error {
	switch s := statement.(type) {
	case *ast.CreateDatabase:
		return c.createDatabase(s)
	case *ast.EditDatabase:
		return c.editDatabase(s)
	case *ast.DropDatabase:
		return c.dropDatabase(s)
	case *ast.CreateTable:
		return c.createTable(s)
	case *ast.AlterTable:
		return choose(c.standard, c.alterRelation, c.alterTable)(s)
	case *ast.DropTables:
		return choose(c.standard, c.dropRelations, c.dropTables)(s)
	case *ast.Truncate:
		return choose(c.standard, c.truncateRelations, c.truncate)(s)
	case *ast.DropIndexes:
		return c.dropIndexes(s)
	case *ast.CreateSequence:
		return c.createSequence(s)
	case *ast.DropSequences:
		return c.dropSequences(s)
	case *ast.CreateSchema:
		return c.createSchema(s)
	case *ast.DropSchemas:
		return c.dropSchemas(s)
	case *ast.AlterRelation:
		return c.alterObject(s)
	case *ast.AlterSequence:
		return c.alterSequence(s)
	case *ast.Skipped:
		return c.skip(s)
	case *ast.CreateView:
		return c.createView(s)
	case *ast.DropViews:
		return c.dropViews(s)
	case *ast.CreateRole:
		return c.createRole(s)
	case *ast.AlterRole:
		return c.alterRole(s)
	case *ast.DropRoles:
		return c.dropRoles(s)
	case *ast.GrantRoles:
		return c.grantRoles(s)
	case *ast.GrantAccess:
		return c.grantAccess(s)
	case *ast.GiveAway:
		return c.giveAway(s)
	case *ast.RenameTables:
		return c.renameTables(s)
	}
	return fmt.Errorf("cannot run a %T", statement)
}

func (c *change) commit() (err error) {
	for _, ix := range c.dropped {
		c.txn.DropIndex(ix)
	}
	if edit := c.publisher(); edit == nil {
		err = c.txn.Commit()
	} else {
		err = c.Keeper.Commit(c.txn, func(d *catalog.Draft) error {
			edit(d)
			return nil
		})
	}
	if err != nil {
		return err
	}
	overlay(c.Temporary, c.temporary)
	return c.late
}

// stage hands the work so far to the transaction, and so shows it to the session.
func (c *change) stage() {
	before := map[catalog.Name]*catalog.Table{}
	for name := range c.temporary {
		before[name] = c.Temporary[name]
	}
	c.Pending.add(c.Keeper, step{c.publisher(), c.created, c.dropped, before})
	overlay(c.Temporary, c.temporary)
	clear(c.temporary)
	c.tables, c.edit, c.created, c.dropped = map[catalog.Name]*catalog.Table{}, nil, nil, nil
}

// publisher returns the work so far as an edit of the catalog, or nil if it leaves that alone.
func (c *change) publisher() func(*catalog.Draft) {
	tables, edit := c.tables, c.edit
	if len(tables) == 0 {
		return edit
	}
	return func(d *catalog.Draft) {
		for name, t := range tables {
			if t == nil {
				d.DropTable(name)
			} else {
				d.PutTable(d.Database(name.Database).WithCurrentEnums(t)) // another may have changed one meanwhile
			}
		}
		if edit != nil {
			edit(d)
		}
	}
}

func (c *change) catalog() *catalog.Catalog { return c.Pending.Catalog(c.Keeper) }

// table returns a definition as the change has it so far, or nil.
func (c *change) table(name catalog.Name, temporary bool) *catalog.Table {
	if t, changed := c.changed(temporary)[name]; changed {
		return t
	}
	if temporary {
		return c.Temporary[name]
	}
	return c.catalog().Table(name)
}

func (c *change) changed(temporary bool) map[catalog.Name]*catalog.Table {
	if temporary {
		return c.temporary
	}
	return c.tables
}

func (c *change) put(t *catalog.Table) {
	t.Link()
	c.changed(t.Temporary)[t.Name] = t
}

// children lists the other tables with a foreign key to a table, as the change has them so far.
func (c *change) children(parent *catalog.Table) (found []*catalog.Table) {
	if parent.Temporary {
		return nil
	}
	for _, t := range c.catalog().Children(parent.Name) {
		if _, changed := c.tables[t.Name]; !changed {
			found = append(found, t)
		}
	}
	for _, t := range c.tables {
		if t != nil && len(keysTo(t, parent.Name)) > 0 {
			found = append(found, t)
		}
	}
	slices.SortFunc(found, func(a, b *catalog.Table) int { return compareNames(a.Name, b.Name) })
	return slices.DeleteFunc(found, func(t *catalog.Table) bool { return t.Name == parent.Name })
}

func keysTo(child *catalog.Table, parent catalog.Name) []catalog.ForeignKey {
	return slices.DeleteFunc(slices.Clone(child.ForeignKeys), func(fk catalog.ForeignKey) bool { return fk.Parent != parent })
}

func compareNames(a, b catalog.Name) int { return strings.Compare(a.String(), b.String()) }

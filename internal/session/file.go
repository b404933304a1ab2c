package session

import (
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A file is the control for Traits.DatabaseLocks, which treats the database as SQLite does its
// file. A statement is bound first and claims the database afterwards. The first claim pins the
// definitions along with the rows, and a commit that is refused leaves the transaction open.
type file struct {
	*Session
	conn isolation.Connection
	// marks are the savepoints. If byMark is set the first one began the transaction, and its release commits.
	marks  []fileMark
	byMark bool
	// running is set while a plan runs, whose foreign keys claim tables as they reach them.
	running bool
}

type fileMark struct {
	name        string
	changes     isolation.Savepoint
	schema      int
	constraints expr.Constraints
}

func newFile(s *Session) *file {
	f := &file{Session: s}
	conn := s.instance.rules.(isolation.Connector).Connect(s.client, f.hasLog)
	f.conn = s.watched(conn, isolation.Serializable).(isolation.Connection)
	return f
}

func (f *file) hasLog() bool {
	db := f.instance.keeper.Latest().Database(f.info.Database)
	return db != nil && db.WAL
}

func (f *file) inTransaction() bool { return f.explicit }

func (f *file) abandon() {
	f.undo()
	f.conn.Close()
}

func (f *file) tableMode(u use) (lock.Mode, error) {
	if f.running {
		return 0, f.conn.ClaimTable(u.resource, u.Write)
	}
	return 0, nil
}

// settle ends the transaction of a lone statement. One that has halted under FAIL keeps its rows.
func (f *file) settle(err error) error {
	halt := haltOf(err)
	if err != nil {
		f.front.(dialect.Speller).Respell(err)
	}
	switch {
	case f.explicit && halt != catalog.Rollback:
	case err == nil || halt == catalog.Fail:
		if refused := f.save(); refused != nil {
			f.undo()
			return refused
		}
	default:
		f.undo()
	}
	return err
}

// claim raises the transaction's access. The first claim fixes what it sees.
func (f *file) claim(access isolation.Access) error {
	if access >= isolation.WriteAccess && f.values.ReadOnly {
		return sqlerr.ReadOnlyTxn
	}
	if f.txn = f.conn; access == isolation.NoAccess {
		return nil
	}
	if err := f.conn.Claim(access); err != nil || f.schema.pending.Frozen != nil {
		return err
	}
	f.instance.publishing.RLock()
	defer f.instance.publishing.RUnlock()
	f.schema.pending.Frozen = f.instance.keeper.Latest()
	return f.conn.Pin()
}

// save commits. If it is refused, the transaction stays as it was.
func (f *file) save() (err error) {
	if f.txn != nil {
		if err := f.checkDeferred(); err != nil {
			return err
		}
		if err := f.conn.ClaimCommit(); err != nil {
			return err
		}
		if f.markSchema() > 0 {
			f.instance.publishing.Lock()
			defer f.instance.publishing.Unlock()
		}
		f.txn = nil
		err = f.commitSchema(f.conn)
	}
	f.forget()
	return err
}

func (f *file) checkDeferred() error {
	if !f.state.Constraints.Waiting() {
		return nil
	}
	before := f.state.Constraints.Saved()
	f.state.Txn = f.conn
	f.conn.StartStatement()
	err := f.state.Constraints.Set(nil, false)
	f.conn.EndStatement(err)
	f.state.Txn, f.state.Constraints = nil, before
	return err
}

func (f *file) undo() {
	f.disengage()
	f.forget()
}

func (f *file) forget() {
	if f.state.DeferForeignKeys && (f.explicit || f.schema.pending.Frozen != nil) {
		_ = f.setPragma(dialect.DeferForeignKeys, value.String("off")) // it is known, and takes that
	}
	f.forgetTransaction()
	f.conn.Unlock()
	f.marks, f.byMark = nil, false
	f.schema.pending.Frozen, f.state.Constraints = nil, expr.Constraints{}
}

func (f *file) beginFile(t *ast.Begin) error {
	if err := f.injectAtClaim(t.Lock); err != nil {
		return err
	}
	if err := f.claim(t.Lock); err != nil { // SQLite takes the lock first, and keeps it
		return err
	}
	if f.explicit {
		return sqlerr.AlreadyInTransaction
	}
	f.explicit = true
	return nil
}

func (f *file) endFile(t *ast.End) error {
	switch {
	case !f.explicit && t.Commit:
		return sqlerr.NothingToEnd.New("commit")
	case !f.explicit:
		return sqlerr.NothingToEnd.New("rollback")
	case t.Commit:
		return f.save()
	}
	f.undo()
	return nil
}

func (f *file) mark(name string) fileMark {
	return fileMark{name, f.conn.Savepoint(), f.markSchema(), f.state.Constraints.Saved()}
}

// returnTo keeps the locks and the snapshot.
func (f *file) returnTo(m fileMark) {
	f.conn.RollbackTo(m.changes)
	f.rollbackSchemaTo(m.schema)
	f.state.Constraints = m.constraints.Saved()
}

// useMark runs a statement about a savepoint. Of those with one name, the latest hides the others.
func (f *file) useMark(t *ast.Savepoint) error {
	if t.Op == ast.SetSavepoint {
		if len(f.marks) >= maxSavepoints {
			return sqlerr.TooManySavepoints.New(maxSavepoints)
		}
		f.marks, f.byMark, f.explicit = append(f.marks, f.mark(t.Name)), f.byMark || !f.explicit, true
		return nil
	}
	for i, m := range slices.Backward(f.marks) {
		switch {
		case !catalog.SameName(m.name, t.Name):
			continue
		case t.Op == ast.RollbackToSavepoint:
			f.returnTo(m)
			i++
		case i == 0 && f.byMark:
			return f.save()
		}
		f.marks = f.marks[:i]
		return nil
	}
	return sqlerr.NoSavepoint.New(t.Name)
}

func haltOf(err error) catalog.Resolution {
	if err == nil {
		return ""
	}
	if halt, ok := errors.AsType[*exec.Halt](err); ok {
		return halt.How
	}
	return ""
}

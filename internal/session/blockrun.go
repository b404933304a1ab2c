package session

import (
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Recovers reports whether the statement may run in a transaction that has failed.
func (st *Statement) Recovers() bool {
	switch t := st.tree.(type) {
	case *ast.End:
		return true
	case *ast.Savepoint:
		return t.Op == ast.RollbackToSavepoint
	}
	return st.Tag == "" // it is empty
}

func (b *block) dispatch(st *Statement, params []value.Value, sink Sink) (r Result, err error) {
	if b.failed && !st.Recovers() {
		return r, sqlerr.TransactionFailed
	}
	b.enter()
	if !b.several {
		b.received, b.several = b.activity.Since, b.more
	}
	b.state.SetNow(b.received)
	r = Result{Tree: st.tree, Tag: st.Tag}
	// These are the statements that take no snapshot.
	switch t := st.tree.(type) {
	case *ast.End:
		r.Tag, err = b.endBlock(t, st.Tag)
		return r, err
	case *ast.Begin:
		err = b.beginBlock(t)
	case *ast.Savepoint:
		err = b.useMark(t)
	case *ast.Set:
		err = b.setVariables(t)
	case *ast.Reset:
		err = b.reset(t, st.Tag)
	case *ast.SetConstraints:
		err = b.setConstraints(t)
	case *ast.HoldTables:
		err = b.holdTables(t)
	case *ast.Nothing:
		err = b.maintain(t, st.Tag)
	case *ast.Fetch:
		r, err = b.fetch(st, t, sink)
	case *ast.Close:
		err = b.closeCursor(t.Name)
	case *ast.Report:
		r, err = b.perform(st, params, sink)
	default:
		// The snapshot comes before any wait for a table.
		if err = b.pin(); err == nil {
			r, err = b.dispatchPinned(st, params, sink)
		}
	}
	b.continued = !b.started.IsZero()
	return r, err
}

func (b *block) dispatchPinned(st *Statement, params []value.Value, sink Sink) (_ Result, err error) {
	switch t := st.tree.(type) {
	case *ast.CreateDatabase, *ast.DropDatabase:
		err = b.alone(st.Tag, func() error { return b.defineInBlock(st) })
	case *ast.CreateTableAs:
		return b.createAs(st, t, params)
	case ast.Definition:
		if isConcurrent(t) {
			err = b.alone(st.Tag+" CONCURRENTLY", func() error { return b.defineInBlock(st) })
			break
		}
		err = b.defineInBlock(st)
	case *ast.Declare:
		err = b.declare(st, t, params)
	case *ast.Prepare:
		err = b.prepareAs(t)
	case *ast.Execute:
		return b.executeAs(t, params, sink)
	case *ast.Deallocate:
		err = b.deallocate(t.Name)
	default:
		return b.perform(st, params, sink)
	}
	return Result{Tree: st.tree, Tag: st.Tag}, err
}

// alone runs and commits what cannot be part of a longer transaction.
func (b *block) alone(command string, run func() error) error {
	if b.shared() {
		return sqlerr.NotInTransaction.New(command)
	}
	if err := run(); err != nil {
		return err
	}
	return b.end(true)
}

// warnIfLone is for a statement whose effect ends with the transaction.
func (b *block) warnIfLone(command string) {
	if !b.shared() {
		b.state.Record(expr.Caution, sqlerr.OnlyInTransaction.New(command))
	}
}

func (b *block) refuseReadOnly(command string) error {
	if b.current.ReadOnly {
		return sqlerr.ReadOnlyCommand.New(command)
	}
	return nil
}

func (b *block) defineInBlock(st *Statement) error {
	if err := b.refuseReadOnly(st.Tag); err != nil {
		return err
	}
	return b.define(st, st.tree.(ast.Definition))
}

// perform runs a statement of the executor's, and then the checks that it has queued.
func (b *block) perform(st *Statement, params []value.Value, sink Sink) (Result, error) {
	if err := b.ready(st, params); err != nil {
		return Result{}, err
	}
	if b.current.ReadOnly && slices.ContainsFunc(st.uses, func(u use) bool { return u.Write && !u.Indirect && !u.temporary }) {
		return Result{}, b.refuseReadOnly(st.writingCommand())
	}
	b.startStatement()
	r, err := b.execute(st, params, sink)
	if err == nil {
		err = b.state.Constraints.EndStatement()
	}
	if b.finishStatement(err); err != nil {
		return Result{}, err
	}
	r.Changes = st.plan.Changes
	return r, nil
}

func (b *block) startStatement() {
	if b.state.Txn = b.txn; b.pinned {
		b.txn.StartStatement()
	}
}

func (b *block) finishStatement(err error) {
	if b.state.Txn = nil; b.pinned {
		b.txn.EndStatement(err) // how much an error undoes is for settle to say
	}
}

var lockingClauses = [...]string{
	isolation.KeyShare: " FOR KEY SHARE", isolation.ForShare: " FOR SHARE",
	isolation.NoKeyUpdate: " FOR NO KEY UPDATE", isolation.ForUpdate: " FOR UPDATE",
}

// writingCommand names a statement that writes or locks rows.
func (st *Statement) writingCommand() string {
	switch t := st.tree.(type) {
	case *ast.Copy:
		return st.Tag + " FROM"
	case *ast.Query:
		if t.Select != nil && len(t.Select.RowLocks) > 0 {
			return st.Tag + lockingClauses[t.Select.RowLocks[0].Strength]
		}
	}
	return st.Tag
}

func (b *block) tableMode(u use) (lock.Mode, error) {
	switch {
	case u.Parent || u.Locks || u.Indirect && !u.Write:
		return isolation.UseToLock, nil
	case u.Write:
		return isolation.UseToWrite, nil
	}
	return isolation.UseToRead, nil
}

func (b *block) holdTables(t *ast.HoldTables) error {
	if !b.shared() {
		return sqlerr.OnlyInTransaction.New("LOCK TABLE")
	}
	oneOf := catalog.Update | catalog.Delete | catalog.Truncate | catalog.Maintain
	switch t.Mode {
	case isolation.UseToRead:
		oneOf |= catalog.Select | catalog.Insert
	case isolation.UseToLock, isolation.UseToWrite:
		oneOf |= catalog.Insert
	}
	return b.hold(t, oneOf)
}

func (b *block) hold(t *ast.HoldTables, oneOf catalog.Privileges) error {
	timeout := b.objectTimeout(nil)
	if t.NoWait {
		timeout = 0
	}
	for _, name := range t.Names {
		name, err := b.qualify(name, b.info.Database)
		if err != nil {
			return err
		}
		if b.temporary[name] != nil {
			continue
		}
		if err = b.requireOneOfRole(name, oneOf); err == nil {
			err = b.used.Lock(resourceOf(name), t.Mode, timeout)
		}
		if err == nil {
			err = b.checkExists(name)
		}
		if t.NoWait && errors.Is(err, sqlerr.LockTimeout) {
			return sqlerr.TableBusy.New(name.Table)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// maintain runs a statement that has no work to do here, but takes the snapshot and locks that it would.
func (b *block) maintain(t *ast.Nothing, command string) error {
	run := func() error {
		if len(t.Tables) == 0 {
			return nil
		}
		if err := b.pin(); err != nil {
			return err
		}
		one := &ast.HoldTables{Mode: isolation.Maintain, NoWait: t.SkipLocked}
		if t.Exclusive {
			one.Mode = isolation.Exclusive
		}
		for i := range t.Tables {
			held := b.used.Mark()
			one.Names = t.Tables[i : i+1]
			if err := b.hold(one, catalog.Maintain); errors.Is(err, sqlerr.TableBusy) || errors.Is(err, sqlerr.AccessDenied) {
				b.state.Record(expr.Caution, err)
			} else if err != nil {
				return err
			}
			if !b.shared() { // each table has a transaction of its own
				b.used.ReleaseTo(held)
			}
		}
		return nil
	}
	if t.Alone {
		return b.alone(command, run)
	}
	return run()
}

func (b *block) setConstraints(t *ast.SetConstraints) error {
	b.warnIfLone("SET CONSTRAINTS")
	for _, name := range t.Names {
		switch found, fixed := b.findConstraint(name); {
		case !found:
			return sqlerr.NoConstraintToSet.New(name)
		case fixed && t.Deferred:
			return sqlerr.NotDeferrable.New(name)
		}
	}
	return b.setTiming(t.Names, t.Deferred)
}

// findConstraint reports whether any constraint has a name, and whether one such cannot be deferred.
func (b *block) findConstraint(name string) (found, fixed bool) {
	for _, t := range b.catalog().Tables(b.info.Database) {
		for _, fk := range t.ForeignKeys {
			if fk.Name == name {
				found, fixed = true, fixed || !fk.Deferrable
			}
		}
		fixed = fixed || slices.ContainsFunc(t.Checks, func(c catalog.Check) bool { return c.Name == name }) ||
			slices.ContainsFunc(t.Indexes, func(ix *catalog.Index) bool { return ix.Unique && ix.Name == name })
	}
	return found || fixed, fixed
}

// setTiming defers constraints or makes them immediate, as a statement of its own.
func (b *block) setTiming(names []string, deferred bool) error {
	b.startStatement()
	err := b.state.Constraints.Set(names, deferred)
	b.finishStatement(err)
	return err
}

package session

import (
	"cmp"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// discard is the sink of a statement whose result nobody wants.
type discard struct{}

func (discard) Columns([]expr.Column) error { return nil }
func (discard) Row([]value.Value) error     { return nil }

func (f *file) dispatch(st *Statement, params []value.Value, sink Sink) (r Result, err error) {
	switch t := st.tree.(type) {
	case *ast.Begin:
		err = f.beginFile(t)
	case *ast.End:
		err = f.endFile(t)
	case *ast.Savepoint:
		err = f.useMark(t)
	case *ast.Nothing:
		if t.Alone && f.explicit {
			err = sqlerr.NotInTransaction.New(st.Tag)
		}
	case *ast.Pragma:
		return f.pragma(st, t, sink)
	case *ast.CreateTableAs:
		return f.createAs(st, t, params)
	case ast.Definition:
		err = f.defineInFile(st, t)
	default:
		return f.perform(st, params, sink, true)
	}
	return Result{Tree: st.tree, Tag: st.Tag, InsertID: f.info.LastInsertID}, err
}

func (f *file) reading() isolation.Access {
	if f.explicit {
		return isolation.ReadAccess
	}
	return isolation.Glance
}

// accessFor returns what a plan needs. One that is transient reads a system view, but
// Isola's own need no lock: they are for finding out who has it.
func (f *file) accessFor(st *Statement, viewsRead bool) (access isolation.Access) {
	if _, explains := st.tree.(*ast.Explain); explains {
		return access
	}
	if st.plan.Transient && viewsRead && !st.inspects {
		access = f.reading()
	}
	for i := range st.uses {
		switch u := &st.uses[i]; {
		case u.temporary && u.Write && access == isolation.Glance:
			access = isolation.ReadAccess
		case u.temporary:
		case u.Write:
			return isolation.WriteAccess
		case st.uses[0].Write: // a glance changes nothing, not even a temporary table
			access = isolation.ReadAccess
		default:
			access = f.reading()
		}
	}
	return access
}

// admitPlan binds a statement and claims what it uses, and binds it again if the definitions have moved meanwhile.
func (f *file) admitPlan(st *Statement, params []value.Value, viewsRead bool) error {
	for {
		if err := f.ready(st, params); err != nil {
			return cmp.Or(f.conn.CheckSchema(), err)
		}
		access := f.accessFor(st, viewsRead)
		if f.explicit {
			if err := f.injectAtClaim(access); err != nil {
				return err
			}
		}
		if err := f.claim(access); err != nil {
			return err
		}
		if st.catalog == f.catalog() {
			break
		}
	}
	for i := range st.uses {
		if u := &st.uses[i]; !u.temporary && f.values.Locking.SharedCache {
			if err := f.conn.ClaimTable(u.resource, u.Write); err != nil {
				return err
			}
		}
	}
	return nil
}

// perform runs a statement of the executor's, and then the checks that it has queued.
func (f *file) perform(st *Statement, params []value.Value, sink Sink, viewsRead bool) (Result, error) {
	f.txn = f.conn
	if err := f.admitPlan(st, params, viewsRead); err != nil {
		return Result{}, err
	}
	before := f.state.Constraints.Saved()
	f.conn.StartStatement()
	f.state.Txn, f.running = f.conn, true
	r, err := f.execute(st, params, sink)
	undone := err
	if err == nil || haltOf(err) == catalog.Fail {
		undone = f.state.Constraints.EndStatement()
	}
	f.conn.EndStatement(undone)
	f.state.Txn, f.running = nil, false
	if r.Changes = st.plan.Changes; undone != nil {
		err, f.state.Constraints, r.Affected = undone, before, 0
	}
	if r.Keyed {
		f.info.LastInsertID = r.LastKey
	}
	switch st.tree.(type) {
	case *ast.Insert, *ast.Update, *ast.Delete:
		f.info.Changes, f.info.TotalChanges = r.Affected, f.info.TotalChanges+r.Affected
	}
	r.InsertID = f.info.LastInsertID
	return r, err
}

// defineAccess returns what a schema change needs. One that will fail or do nothing, for want or
// because of a name, only reads.
func (f *file) defineAccess(definition ast.Definition) isolation.Access {
	var name catalog.Name
	var wanted, index bool
	switch t := definition.(type) {
	case *ast.CreateTable:
		if name = t.Name; t.Temporary {
			return isolation.NoAccess
		}
	case *ast.AlterTable:
		name, wanted = t.Name, true
		if f.temporary[f.inDatabase(name)] == nil && t.IndexOnly {
			name.Table, wanted, index = t.Changes[0].(*ast.AddIndex).Name, false, true
		}
	case *ast.DropTables:
		name, wanted = t.Names[0], true
	case *ast.DropIndexes:
		name, wanted, index = t.Names[0], true, true
	default:
		return isolation.WriteAccess
	}
	name = f.inDatabase(name)
	for _, t := range f.temporary {
		if wanted && (t.Name == name && !index || index && t.Index(name.Table) != nil) {
			return isolation.NoAccess
		}
	}
	t := f.catalog().Table(name)
	if index {
		t, _ = f.catalog().IndexNamed(name)
	}
	if t != nil != wanted {
		return isolation.ReadAccess
	}
	return isolation.WriteAccess
}

func (f *file) inDatabase(name catalog.Name) catalog.Name {
	name.Database = cmp.Or(name.Database, f.info.Database)
	return name
}

func (f *file) defineInFile(st *Statement, definition ast.Definition) error {
	var access isolation.Access
	for f.txn = f.conn; access < f.defineAccess(definition); { // the claim may bring newer definitions
		access = f.defineAccess(definition)
		if err := f.claim(access); err != nil {
			return err
		}
	}
	if access == isolation.WriteAccess {
		if err := f.conn.ClaimSchema(); err != nil {
			return err
		}
	}
	f.sign(f.conn.Data())
	before := f.mark("")
	err := f.emptyParent(definition)
	if err == nil {
		err = f.define(st, definition)
	}
	if err != nil {
		f.returnTo(before)
	}
	return err
}

// emptyParent deletes the rows of a table that is to be dropped, so that foreign keys act.
func (f *file) emptyParent(definition ast.Definition) error {
	drop, ok := definition.(*ast.DropTables)
	if !ok || !f.state.ForeignKeyChecks {
		return nil
	}
	name := f.inDatabase(drop.Names[0])
	if f.catalog().Table(name) == nil || !slices.ContainsFunc(f.catalog().Children(name), func(t *catalog.Table) bool { return t.Name != name }) {
		return nil
	}
	all := &ast.Delete{Search: ast.Search{Table: &ast.Table{Name: name}}}
	if _, err := f.perform(&Statement{tree: all, database: name.Database}, nil, nil, false); err != nil {
		return err
	}
	return f.checkDeferred() // no check can be made once the table has gone
}

func (f *file) pragma(st *Statement, t *ast.Pragma, sink Sink) (_ Result, err error) {
	switch {
	case t.Variable != "":
		err = f.setPragma(t.Variable, t.To)
	case t.WAL != nil:
		err = f.setJournal(st, *t.WAL)
	case t.Edit != nil:
		err = f.defineInFile(st, t.Edit)
	}
	if err != nil || t.Report == nil {
		return Result{Tree: t, Tag: st.Tag}, err
	}
	return f.perform(&Statement{tree: t.Report, Tag: st.Tag, database: st.database}, nil, sink, t.Reads)
}

// setPragma leaves a characteristic alone while a transaction is open.
func (f *file) setPragma(name string, to value.Value) error {
	v, err := f.instance.Engine.Dialect.Variable(name)
	if err != nil || v.Characteristic && f.explicit {
		return err
	}
	if to, err = v.Check(name, to, false, false); err != nil {
		return err
	}
	return f.setSession(v, to)
}

func (f *file) setJournal(st *Statement, wal bool) error {
	switch {
	case wal == f.hasLog():
		return nil
	case f.explicit && wal:
		return sqlerr.JournalInTransaction.New("into")
	case f.explicit:
		return sqlerr.JournalInTransaction.New("out of")
	}
	// Whoever held the lock may have been making the same change.
	if err := f.claim(isolation.WriteAccess); err != nil || wal == f.hasLog() {
		return err
	}
	if err := f.conn.Monopolize(); err != nil {
		return err
	}
	if err := f.defineInFile(st, &ast.EditDatabase{Edit: func(db *catalog.Database) { db.WAL = wal }}); err != nil {
		return err
	}
	return f.save()
}

package session

import (
	"errors"
	"slices"
	"time"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// A block is the control for Traits.ErrorsAbort. Every statement runs in a transaction, which ends
// with the statement's text or batch unless BEGIN has made it explicit. An error at once undoes
// all since the latest savepoint, and leaves an explicit transaction good only for rolling back.
type block struct {
	*Session
	// several is set while the statements of one text run, and batch from BeginBatch to EndBatch.
	several, batch bool
	received       time.Time // when the running statement's text came
	cursors        map[string]*cursor
	blockState
}

// blockState is what ends with the transaction.
type blockState struct {
	started time.Time // zero if none is open
	id      int64     // zero until it is asked for
	// initial holds the characteristics that it began with, to which a failure returns.
	initial dialect.Characteristics
	// continued is set once a statement has run in it, and pinned once it has its snapshot.
	continued, pinned, failed bool
	marks                     []mark
	declared                  int // cursors
	// Unless nil, undone and lasting are the variables that a rollback and a commit would leave.
	undone, lasting *dialect.Values
}

// A mark is a savepoint.
type mark struct {
	name                    string
	changes                 isolation.Savepoint // set by pin, if it came before txn
	tables, schema, cursors int
	constraints             expr.Constraints
	characteristics         dialect.Characteristics
	values                  dialect.Values
	lasting                 *dialect.Values
}

// Failed reports whether the open transaction has met an error, and can only be rolled back.
func (s *Session) Failed() bool { return s.block.failed }

// Fail treats an error that the protocol has raised as a statement's.
func (s *Session) Fail(err error) { _ = s.call(func() error { return err }) }

// BeginBatch makes the statements until EndBatch share a transaction, unless they say otherwise.
func (s *Session) BeginBatch() { s.block.batch = true }

// EndBatch commits the batch's transaction, unless it is explicit.
func (s *Session) EndBatch() error {
	if s.block.batch = false; s.explicit || s.block.started.IsZero() {
		return nil
	}
	return s.call(func() error { return s.start("COMMIT") })
}

func (b *block) inTransaction() bool { return b.explicit }

// shared reports whether the transaction is for more than the running statement.
func (b *block) shared() bool { return b.explicit || b.several || b.continued }

// enter opens a transaction if there is none.
func (b *block) enter() {
	if b.started.IsZero() {
		b.started, b.initial = b.activity.Since, b.current
	}
}

// pin tells the rules of the transaction, whose characteristics are fixed from then on.
func (b *block) pin() error {
	if b.pinned {
		return nil
	}
	if b.txn == nil {
		// READ ONLY that was set under a savepoint ends with it, so the rules must not count on it.
		b.client.ReadOnly = b.current.ReadOnly && (len(b.marks) == 0 || b.marks[0].characteristics.ReadOnly)
		b.client.Deferrable = b.current.Deferrable
		b.openJournal() // preparing a statement takes the snapshot too
		b.txn = b.watched(b.instance.rules.Begin(b.client, b.current.Level, !b.shared() && !b.batch), b.current.Level)
		for i := range b.marks {
			b.marks[i].changes = b.txn.Savepoint()
		}
	}
	err := b.txn.Pin()
	b.pinned = err == nil
	return err
}

func (b *block) settle(err error) error {
	b.several = b.more && err == nil
	switch {
	case err == nil && (b.explicit || b.several || b.batch):
	case err == nil:
		return b.end(true)
	case !b.explicit:
		b.abandon()
	case !b.failed:
		b.fail()
	case isBeyondGrammar(err):
		return sqlerr.TransactionFailed
	}
	return err
}

// isBeyondGrammar reports whether a parser has refused a statement that is well formed.
func isBeyondGrammar(err error) bool {
	const syntaxError = "42601"
	report, worded := errors.AsType[*sqlerr.Report](err)
	return worded && report.State != syntaxError || errors.Is(err, sqlerr.NotSupported)
}

// fail frees at once what a rollback will, so that nobody waits for a transaction that is lost.
func (b *block) fail() {
	if n := len(b.marks); n > 0 {
		b.returnTo(&b.marks[n-1])
	} else {
		started, initial := b.started, b.initial
		b.abandon()
		b.explicit, b.started, b.current = true, started, initial
	}
	b.failed = true
}

func (b *block) abandon() { _ = b.end(false) } // only a commit can fail

// end commits or rolls back. Either way the transaction is over.
func (b *block) end(commit bool) (err error) {
	if commit && b.state.Constraints.Waiting() {
		err = b.setTiming(nil, false)
	}
	if commit && err == nil && b.explicit && b.txn != nil && b.faults != nil && b.txn.Wrote() {
		err = b.inject(AtCommit)
	}
	if commit && err == nil {
		err = b.commit()
	} else {
		b.rollback()
	}
	if commit && err == nil {
		b.adopt(b.lasting)
	} else {
		b.adopt(b.undone)
	}
	b.endCursors(commit && err == nil)
	b.blockState, b.state.Constraints = blockState{}, expr.Constraints{}
	b.resetCharacteristics()
	return err
}

func (b *block) beginBlock(t *ast.Begin) (err error) {
	if b.explicit {
		b.state.Record(expr.Caution, sqlerr.AlreadyInTransaction)
	}
	next := b.current
	if t.Level != nil {
		next.Level = *t.Level
	}
	if t.ReadOnly != nil {
		next.ReadOnly = *t.ReadOnly
	}
	if t.Deferrable != nil {
		next.Deferrable = *t.Deferrable
	}
	if err = b.characterize(next, t.Deferrable != nil); err == nil {
		b.explicit = true
	}
	return err
}

// characterize changes the open transaction's characteristics, unless it is too late.
func (b *block) characterize(next dialect.Characteristics, setsDeferrable bool) error {
	level, writable, nested := next.Level != b.current.Level, b.current.ReadOnly && !next.ReadOnly, len(b.marks) > 0
	switch queried := b.txn != nil; {
	case level && queried:
		return sqlerr.LevelAfterQuery
	case level && nested:
		return sqlerr.LevelInSavepoint
	case writable && nested:
		return sqlerr.WritableInSavepoint
	case writable && queried:
		return sqlerr.WritableAfterQuery
	case setsDeferrable && nested:
		return sqlerr.DeferrableInSavepoint
	case setsDeferrable && queried:
		return sqlerr.DeferrableAfterQuery
	}
	b.current = next
	return nil
}

// endBlock runs COMMIT or ROLLBACK, and returns the name of the one that it turned out to be.
func (b *block) endBlock(t *ast.End, tag string) (string, error) {
	chain, characteristics := t.Chain != nil && *t.Chain, b.current
	switch {
	case b.failed:
		tag = "ROLLBACK"
	case !b.explicit && chain:
		return "", sqlerr.OnlyInTransaction.New(tag + " AND CHAIN")
	case !b.explicit:
		b.state.Record(expr.Caution, sqlerr.NoTransaction)
	}
	err := b.end(t.Commit && !b.failed)
	if chain && err == nil {
		b.explicit, b.current = true, characteristics
		b.enter()
	}
	return tag, err
}

var savepointStatements = [...]string{
	ast.SetSavepoint: "SAVEPOINT", ast.RollbackToSavepoint: "ROLLBACK TO SAVEPOINT", ast.ReleaseSavepoint: "RELEASE SAVEPOINT",
}

// useMark runs a statement about a savepoint. Of those with one name, the latest hides the others.
func (b *block) useMark(t *ast.Savepoint) error {
	if !b.explicit {
		return sqlerr.OnlyInTransaction.New(savepointStatements[t.Op])
	}
	if t.Op == ast.SetSavepoint {
		if len(b.marks) >= maxSavepoints {
			return sqlerr.TooManySavepoints.New(maxSavepoints)
		}
		b.setMark(t.Name)
		return nil
	}
	for i := len(b.marks) - 1; i >= 0; i-- {
		switch m := &b.marks[i]; {
		case m.name != t.Name:
			continue
		case t.Op == ast.ReleaseSavepoint:
			b.current = m.characteristics
		default:
			b.returnTo(m)
			b.failed = false
			i++
		}
		b.marks = slices.Delete(b.marks, i, len(b.marks))
		return nil
	}
	return sqlerr.NoSavepoint.New(t.Name)
}

func (b *block) setMark(name string) {
	m := mark{
		name: name, tables: b.used.Mark(), schema: b.markSchema(), constraints: b.state.Constraints.Saved(),
		characteristics: b.current, values: *b.values, lasting: b.lasting, cursors: b.declared,
	}
	if b.txn != nil {
		m.changes = b.txn.Savepoint()
	}
	b.marks = append(b.marks, m)
}

// returnTo undoes all since a savepoint and frees the locks taken meanwhile. The snapshot stays.
func (b *block) returnTo(m *mark) {
	if b.txn != nil {
		b.txn.RollbackTo(m.changes)
	}
	b.rollbackSchemaTo(m.schema)
	b.used.ReleaseTo(m.tables)
	b.undeclare(m.cursors)
	b.state.Constraints, b.current, b.lasting = m.constraints.Saved(), m.characteristics, m.lasting
	b.adopt(&m.values)
}

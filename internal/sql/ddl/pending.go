package ddl

import (
	"maps"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

// Pending is the schema changes that a transaction has yet to commit. The zero value has none.
//
// They are kept as edits and replayed on whatever catalog is the latest, since others go on
// committing theirs. The transaction's locks keep those from touching what it has changed.
//
// An index is built from the rows as the transaction then has them, and takes later writes as
// versions like any other. A return to a savepoint therefore either undoes only those writes, or
// abandons the index.
type Pending struct {
	// Frozen, unless nil, stands for the latest catalog, where definitions follow the snapshot.
	Frozen *catalog.Catalog

	steps []step
	// abandoned holds the indexes of steps that were undone. A rollback drops them unasked.
	abandoned []*mvcc.Index
	// view is base with the steps applied.
	base, view *catalog.Catalog
}

// A step is one change to the definitions.
type step struct {
	edit             func(*catalog.Draft) // nil if it is only to temporary tables
	created, dropped []*mvcc.Index
	// temporary holds the temporary tables that it changed, as they were before.
	temporary map[catalog.Name]*catalog.Table
}

// Catalog returns the latest catalog with the changes. It is the same pointer until either moves.
func (p *Pending) Catalog(k *catalog.Keeper) *catalog.Catalog {
	latest := p.Frozen
	if latest == nil {
		latest = k.Latest()
	}
	if len(p.steps) == 0 {
		return latest
	}
	if p.base != latest {
		d := k.Draft(latest)
		p.replay(d)
		p.base, p.view = latest, d.Catalog
	}
	return p.view
}

func (p *Pending) replay(d *catalog.Draft) {
	for _, s := range p.steps {
		if s.edit != nil {
			s.edit(d)
		}
	}
}

func (p *Pending) add(k *catalog.Keeper, s step) {
	if p.steps = append(p.steps, s); p.base != nil && s.edit != nil {
		d := k.Draft(p.view)
		s.edit(d)
		p.view = d.Catalog
	}
}

// Mark returns a moment for UndoTo.
func (p *Pending) Mark() int { return len(p.steps) }

// UndoTo forgets the changes since a mark, and puts back the session's temporary tables.
func (p *Pending) UndoTo(mark int, temporary map[catalog.Name]*catalog.Table) {
	for _, s := range slices.Backward(p.steps[mark:]) {
		p.abandoned = append(p.abandoned, s.created...)
		overlay(temporary, s.temporary)
	}
	p.steps, p.base, p.view = slices.Delete(p.steps, mark, len(p.steps)), nil, nil
}

// Rollback forgets every change, for a transaction that has been rolled back.
func (p *Pending) Rollback(temporary map[catalog.Name]*catalog.Table) {
	p.UndoTo(0, temporary)
	p.abandoned = nil
}

// Commit commits the transaction, with the definitions in the same batch as its rows. Its locks on
// tables must outlast the call. If it fails, Rollback must follow.
func (p *Pending) Commit(k *catalog.Keeper, txn isolation.Txn) (err error) {
	shared := false
	for _, s := range p.steps {
		p.abandoned, shared = append(p.abandoned, s.dropped...), shared || s.edit != nil
	}
	for _, ix := range p.abandoned {
		txn.Data().DropIndex(ix)
	}
	if shared {
		err = k.CommitThrough(txn, txn.Data(), func(d *catalog.Draft) error {
			p.replay(d)
			return nil
		})
	} else {
		err = txn.Commit()
	}
	if err == nil {
		*p = Pending{}
	}
	return err
}

// overlay applies changes, in which nil is a table that is gone.
func overlay(tables, changes map[catalog.Name]*catalog.Table) {
	maps.Copy(tables, changes)
	maps.DeleteFunc(tables, func(_ catalog.Name, t *catalog.Table) bool { return t == nil })
}

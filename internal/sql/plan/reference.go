package plan

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/exec"
)

// A writing is what a writer is for.
type writing struct {
	table   catalog.Name
	removes bool
}

// writer returns the writer of a table, and opens its parents and children. With removes, it can
// delete and update rows, so the tables that a cascade can reach are opened too.
func (p *planner) writer(t *catalog.Table, removes bool) (*exec.Writer, error) {
	use := writing{t.Name, removes}
	if w := p.writers[use]; w != nil {
		return w, nil
	}
	w := &exec.Writer{State: p.State, Table: t, Traits: p.Language.Traits()}
	if p.writers == nil {
		p.writers = map[writing]*exec.Writer{}
	}
	if p.writers[use] = w; p.Standard {
		if p.RowIDs && !p.State.ForeignKeyChecks {
			return w, nil
		}
		p.linkLater(w, removes)
		return w, checkLinks(w)
	}
	for _, fk := range t.ForeignKeys {
		ref, err := p.reference(t, fk)
		if err != nil {
			return nil, err
		}
		w.Parents = append(w.Parents, ref)
	}
	// InnoDB opens the children even for an INSERT, so that waits for LOCK TABLES on them.
	if t.Temporary {
		return w, nil
	}
	for _, child := range p.Tables.Catalog().Children(t.Name) {
		refs, err := p.referencesTo(t, child, removes)
		if err != nil {
			return nil, err
		}
		w.Children = append(w.Children, refs...)
	}
	return w, nil
}

func (p *planner) reference(child *catalog.Table, fk catalog.ForeignKey) (*exec.Reference, error) {
	parent, _, err := p.Tables.Open(Use{Name: fk.Parent, Indirect: true, Parent: true})
	return exec.NewReference(p.Language, fk, parent, child), err
}

func (p *planner) referencesTo(parent, listed *catalog.Table, removes bool) (refs []*exec.Reference, err error) {
	child, _, err := p.Tables.Open(Use{Name: listed.Name, Indirect: true})
	if child == nil || !removes {
		return nil, err
	}
	for _, fk := range child.ForeignKeys {
		if fk.Parent != parent.Name {
			continue
		}
		ref, err := p.reference(child, fk)
		if err == nil && (fk.OnDelete.Writes() || fk.OnUpdate.Writes()) {
			err = p.openCascade(ref)
		}
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

func (p *planner) openCascade(ref *exec.Reference) (err error) {
	if _, _, err = p.Tables.Open(Use{Name: ref.Child.Name, Indirect: true, Write: true}); err == nil {
		ref.ChildWriter, err = p.writer(ref.Child, true)
	}
	return err
}

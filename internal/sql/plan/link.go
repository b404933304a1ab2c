package plan

import (
	"reflect"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sqlerr"
)

// A link joins a queued foreign key to its far table. That table is locked only once there is a
// row to check, so until then its definition may change.
type link struct {
	*planner
	planned  *exec.Reference
	toParent bool
	// current is the reference as it is in the catalog seen.
	current *exec.Reference
	seen    *catalog.Catalog
}

// linkLater gives a writer its foreign keys, without opening any other table.
func (p *planner) linkLater(w *exec.Writer, removes bool) {
	if w.Table.Temporary {
		return
	}
	now := p.Tables.Catalog()
	refer := func(fk catalog.ForeignKey, parent, child *catalog.Table, toParent bool) *exec.Reference {
		ref := exec.NewReference(p.Language, fk, parent, child)
		ref.Link = (&link{planner: p, planned: ref, toParent: toParent}).lock
		return ref
	}
	for _, fk := range w.Table.ForeignKeys {
		w.Parents = append(w.Parents, refer(fk, now.Table(fk.Parent), w.Table, true))
	}
	for _, child := range now.Children(w.Table.Name) {
		for _, fk := range child.ForeignKeys {
			if removes && fk.Parent == w.Table.Name {
				w.Children = append(w.Children, refer(fk, w.Table, child, false))
			}
		}
	}
}

// checkLinks refuses a foreign key whose parent lacks the key, which a dialect may let be declared.
func checkLinks(w *exec.Writer) error {
	for _, ref := range slices.Concat(w.Parents, w.Children) {
		if ref.Parent == nil {
			return sqlerr.UnknownTable.New(ref.Key.Parent.Database, ref.Key.Parent.Table)
		}
		if !ref.HasParentKey() {
			return sqlerr.ReferenceMismatch.New(ref.Child.Name.Table, ref.Parent.Name.Table)
		}
	}
	return nil
}

func (l *link) lock(writes bool) (*exec.Reference, error) {
	for held := false; ; held = true {
		if now := l.Tables.Catalog(); now != l.seen {
			l.seen, l.current = now, l.find(now)
		} else if held {
			break
		}
		if l.current == nil {
			return nil, nil
		}
		far := Use{Name: l.current.Child.Name, Indirect: true, Write: writes}
		if l.toParent {
			far.Name, far.Parent = l.current.Parent.Name, true
		}
		if err := l.Tables.Hold(far); err != nil {
			return nil, err
		}
	}
	if writes && l.current.ChildRows == nil {
		if err := l.prepareActions(l.current); err != nil {
			return nil, err
		}
	}
	return l.current, nil
}

// find returns the reference in a catalog, whatever has been renamed, or nil if it is gone.
func (l *link) find(in *catalog.Catalog) *exec.Reference {
	old := l.planned
	same := func(t *catalog.Table) bool { return t != nil && t.Number() == old.Child.Number() }
	child := in.Table(old.Child.Name)
	if !same(child) {
		all := in.Tables(old.Child.Name.Database)
		i := slices.IndexFunc(all, same)
		if i < 0 {
			return nil
		}
		child = all[i]
	}
	i := slices.IndexFunc(child.ForeignKeys, func(fk catalog.ForeignKey) bool { return fk.Name == old.Key.Name })
	if i < 0 {
		i = slices.IndexFunc(child.ForeignKeys, func(fk catalog.ForeignKey) bool {
			fk.Name = old.Key.Name
			return reflect.DeepEqual(fk, old.Key)
		})
	}
	if i < 0 {
		return nil
	}
	fk := child.ForeignKeys[i]
	// A key of the same name may have taken its place, and has then checked every row itself.
	if parent := in.Table(fk.Parent); parent != nil && parent.Number() == old.Parent.Number() && len(fk.Columns) == len(old.Key.Columns) {
		return exec.NewReference(l.Language, fk, parent, child)
	}
	return nil
}

func (l *link) prepareActions(ref *exec.Reference) (err error) {
	if l.written = nil; l.linked != l.seen {
		l.linked = l.seen
		clear(l.writers)
	}
	if ref.ChildWriter, err = l.writer(ref.Child, true); err == nil {
		ref.ChildRows, err = l.newTarget(l.tableSource(ref.Child, ref.Child.Name.Table)).rowBuilder()
	}
	return err
}

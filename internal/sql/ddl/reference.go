package ddl

import (
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func (e *editor) addReference(fk catalog.ForeignKey) (err error) {
	fk.Columns, fk.ParentColumns = slices.Clone(fk.Columns), slices.Clone(fk.ParentColumns)
	if fk.Name, err = e.nameConstraint(fk.Name, fk.Columns, "fkey"); err != nil {
		return err
	}
	if e.old == nil && fk.Parent == (catalog.Name{Table: e.t.Name.Table}) { // no search could find it yet
		fk.Parent = e.t.Name
	}
	if fk.Parent, err = e.Session.Qualify(fk.Parent); err != nil {
		return err
	}
	parent := e.t
	if fk.Parent != e.t.Name {
		if parent, err = e.openRelation(fk.Parent, kindTable, catalog.References, isolation.BarWritersAlone); err != nil {
			return err
		}
	}
	switch {
	case e.t.Temporary && parent.Temporary:
		return sqlerr.NotSupported.New("a foreign key between temporary tables")
	case e.t.Temporary:
		return sqlerr.ReferenceLifetime.New("temporary")
	case parent.Temporary:
		return sqlerr.ReferenceLifetime.New("permanent")
	}
	if len(fk.ParentColumns) == 0 {
		keys := e.keysOf(parent)
		primary := slices.IndexFunc(keys, func(k *key) bool { return k.Primary })
		if primary < 0 {
			return sqlerr.NoParentPrimary.New(fk.Parent.Table)
		}
		fk.ParentColumns = keys[primary].names()
	}
	e.t.ForeignKeys, e.newKeys = append(e.t.ForeignKeys, fk), append(e.newKeys, fk.Name)
	return nil
}

func (e *editor) keysOf(t *catalog.Table) []*key {
	if t == e.t {
		return e.keys
	}
	return keysIn(t)
}

// serves reports whether a key is unique on just the columns that a foreign key refers to.
func (k *key) serves(fk catalog.ForeignKey) bool {
	return k.Unique && slices.Equal(slices.Sorted(slices.Values(k.names())), slices.Sorted(slices.Values(fk.ParentColumns)))
}

// checkReferences makes sure that the ends of each foreign key from or to the table fit.
func (e *editor) checkReferences() error {
	for _, child := range append(e.children(e.t), e.t) {
		for _, fk := range child.ForeignKeys {
			if child != e.t && fk.Parent != e.t.Name {
				continue
			}
			if err := e.checkReference(child, fk, e.parentOf(fk)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *editor) checkReference(child *catalog.Table, fk catalog.ForeignKey, parent *catalog.Table) error {
	if i := slices.IndexFunc(fk.Columns, func(name string) bool { return child.Column(name) < 0 }); i >= 0 {
		return sqlerr.NoReferenceColumn.New(fk.Columns[i])
	}
	if i := slices.IndexFunc(fk.ParentColumns, func(name string) bool { return parent.Column(name) < 0 }); i >= 0 {
		return sqlerr.NoReferenceColumn.New(fk.ParentColumns[i])
	}
	if !slices.ContainsFunc(e.keysOf(parent), func(k *key) bool { return k.serves(fk) }) {
		return sqlerr.NoParentKey.New(parent.Name.Table)
	}
	if len(fk.Columns) != len(fk.ParentColumns) {
		return sqlerr.ReferenceWidth
	}
	for i, name := range fk.Columns {
		from, to := child.Columns[child.Column(name)], parent.Columns[parent.Column(fk.ParentColumns[i])]
		if !refersTo(from.Type, to.Type) {
			return sqlerr.ReferenceTypes.New(fk.Name, from.Name, to.Name, from.Type, to.Type)
		}
	}
	return nil
}

// refersTo reports whether values of a type can be looked up in a key of another.
func refersTo(from, to value.Type) bool {
	switch {
	case (from.Name == value.NameBoolean) != (to.Name == value.NameBoolean):
		return false
	case from.Kind == value.KindString:
		return keyedAlike(from, to)
	}
	return from.Kind == to.Kind || from.Kind.IsInteger() && to.Kind.IsNumber()
}

// dropReferrers drops, or without cascade refuses to, the foreign keys to the table that match.
func (e *editor) dropReferrers(object, needed string, cascade bool, match func(catalog.ForeignKey) bool) error {
	doomed := func(fk catalog.ForeignKey) bool { return fk.Parent == e.t.Name && match(fk) }
	for _, child := range append(e.children(e.t), e.t) {
		i := slices.IndexFunc(child.ForeignKeys, doomed)
		if i < 0 {
			continue
		} else if !cascade {
			return sqlerr.HasDependents.New(object, describeKey(child, child.ForeignKeys[i]), needed)
		}
		if e.State.Note(sqlerr.DropCascaded.New(describeKey(child, child.ForeignKeys[i]))); child == e.t {
			without(&child.ForeignKeys, doomed)
		} else if err := e.lockRelated(child.Name); err != nil {
			return err
		} else if child = e.table(child.Name, false); child != nil {
			child = child.Clone()
			without(&child.ForeignKeys, doomed)
			e.put(child)
		}
	}
	return nil
}

// dropReferences drops the foreign keys that match, once nobody is using their parents.
func (e *editor) dropReferences(match func(catalog.ForeignKey) bool) (found bool, err error) {
	for _, fk := range e.t.ForeignKeys {
		if match(fk) && err == nil {
			err = e.lockRelated(fk.Parent)
		}
	}
	return without(&e.t.ForeignKeys, match), err
}

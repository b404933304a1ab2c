package ddl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

func (k *key) names() (names []string) {
	for _, c := range k.columns {
		names = append(names, c.Name)
	}
	return names
}

// sibling returns a name in the edited table's schema.
func (e *editor) sibling(name string) catalog.Name {
	return catalog.Name{Database: e.t.Name.Database, Schema: e.t.Name.Schema, Table: name}
}

// anyOther reports whether another table of the schema has a part of a name.
func (e *editor) anyOther(name string, has func(*catalog.Table, string) bool) bool {
	return slices.ContainsFunc(e.withPart(e.sibling(name), e.t.Temporary), func(t *catalog.Table) bool {
		return t.Name != e.t.Name && has(t, name)
	})
}

func (e *editor) relationTaken(name string) bool {
	return name == e.t.Name.Table || e.hasKey(name) || e.table(e.sibling(name), e.t.Temporary) != nil || e.anyOther(name, hasIndex)
}

func hasIndex(t *catalog.Table, name string) bool { return t.Index(name) != nil }

func hasRule(t *catalog.Table, name string) bool {
	return slices.ContainsFunc(t.Checks, func(c catalog.Check) bool { return c.Name == name }) ||
		slices.ContainsFunc(t.ForeignKeys, func(fk catalog.ForeignKey) bool { return fk.Name == name })
}

func (e *editor) hasConstraint(name string) bool {
	return hasRule(e.t, name) || slices.ContainsFunc(e.keys, func(k *key) bool { return k.Constraint && k.Name == name })
}

// nameConstraint checks the name of a new check or foreign key, or makes one that no table uses.
func (e *editor) nameConstraint(given string, columns []string, label string) (string, error) {
	if e.hasConstraint(given) {
		return "", sqlerr.ConstraintExists.New(given, e.t.Name.Table)
	}
	if given != "" {
		return given, nil
	}
	return e.remember(GenerateName(e.t.Name.Table, columns, label, func(name string) bool {
		return e.generated[name] || e.hasConstraint(name) || e.anyOther(name, hasRule)
	})), nil
}

func (e *editor) claimKeyName(name string, constraint bool) error {
	switch {
	case e.relationTaken(name):
		return sqlerr.TableExists.New(name)
	case constraint && hasRule(e.t, name):
		return sqlerr.ConstraintExists.New(name, e.t.Name.Table)
	case e.old != nil && e.old.Index(name) != nil: // this statement has freed it
		return nil
	}
	return e.claim(e.t.Name.Sibling(name), e.t.Temporary, kindIndex)
}

// adoptKey makes a constraint of a unique index.
func (e *editor) adoptKey(a *ast.AddIndex) error {
	i := slices.IndexFunc(e.keys, func(k *key) bool { return k.Name == a.Using })
	if i < 0 {
		return sqlerr.DropNoIndex.New(a.Using)
	}
	k := e.keys[i]
	switch {
	case k.Constraint:
		return sqlerr.WrongState.New(`index "` + k.Name + `" is already associated with a constraint`)
	case !k.Unique || slices.ContainsFunc(k.columns, (*catalog.Column).Indexed):
		return sqlerr.WrongKind.New(k.Name, "a unique index")
	case a.Primary && slices.ContainsFunc(e.keys, func(other *key) bool { return other.Primary }):
		return sqlerr.SecondPrimary.New(e.t.Name.Table)
	}
	if k.Constraint, k.Primary = true, a.Primary; a.Name == "" || a.Name == k.Name {
		return nil
	}
	return e.renameConstraint(&ast.Rename{From: k.Name, To: a.Name})
}

func (e *editor) validate(name string) error {
	for i, check := range e.t.Checks {
		if check.Name == name {
			e.t.Checks[i].NotValid, e.newChecks = false, true
		}
	}
	for i, fk := range e.t.ForeignKeys {
		if fk.Name == name && fk.NotValid {
			e.t.ForeignKeys[i].NotValid, e.newKeys = false, append(e.newKeys, name)
		}
	}
	if !hasRule(e.t, name) {
		return sqlerr.NoSuchConstraint.New(name, e.t.Name.Table)
	}
	return nil
}

func (e *editor) addKey(a *ast.AddIndex) error {
	if a.Using != "" {
		return e.adoptKey(a)
	}
	k := &key{Index: &catalog.Index{Name: a.Name, Primary: a.Primary, Unique: a.Unique || a.Primary, Constraint: !e.indexOnly && !a.Plain, Where: a.Where, Method: a.Method}}
	var named []string
	for _, p := range a.Parts {
		named, k.Parts = append(named, p.Column), append(k.Parts, catalog.Part{Descending: p.Descending, Class: p.Class})
	}
	named = append(named, a.Include...)
	label, kind := "key", "unique"
	for i, name := range named {
		switch at := e.t.Column(name); {
		case at < 0 && k.Constraint:
			return sqlerr.UnknownKeyColumn.New(name)
		case at < 0:
			return sqlerr.NoColumnNamed.New(name)
		case i < len(k.Parts):
			k.columns = append(k.columns, e.t.Columns[at])
		}
	}
	for i, p := range a.Parts {
		if p.Expr != "" {
			named[i] = cmp.Or(p.Label, "expr")
		}
	}
	if k.Unique && k.Where != "" {
		named = slices.Delete(named, len(a.Parts)-1, len(a.Parts))
	}
	if !k.Constraint {
		label = "idx"
	} else if k.Primary {
		label, kind, named = "pkey", "primary key", nil
	}
	for i, c := range k.columns {
		if k.Constraint && slices.Contains(k.columns[:i], c) {
			return sqlerr.KeyColumnTwice.New(c.Name, kind)
		}
	}
	if k.Primary && slices.ContainsFunc(e.keys, func(other *key) bool { return other.Primary }) {
		return sqlerr.SecondPrimary.New(e.t.Name.Table)
	}
	if k.Name == "" {
		// A new table gets one index for two constraints that say the same.
		if e.old == nil && !k.Primary && k.Constraint && slices.ContainsFunc(e.keys, func(other *key) bool { return slices.Equal(other.columns, k.columns) }) {
			return nil
		}
		k.Name = GenerateName(e.t.Name.Table, named, label, func(name string) bool { return e.relationTaken(name) || hasRule(e.t, name) })
	}
	if err := e.claimKeyName(k.Name, k.Constraint); err != nil {
		return e.excuseExisting(a.IfNotExists, k.Name, err)
	}
	// Writes reach the indexes in this order, which decides the key that a duplicate is reported for.
	if e.old == nil && k.Primary {
		e.keys = slices.Insert(e.keys, 0, k)
	} else {
		e.keys = append(e.keys, k)
	}
	return nil
}

func (e *editor) addNamedCheck(check catalog.Check) error {
	_, read, err := e.definition().Compile(check.Expr, "CHECK")
	if err != nil {
		return err
	}
	if read = slices.Compact(read); len(read) > 1 {
		read = nil
	}
	check.Name, err = e.nameConstraint(check.Name, read, "check")
	check.Column, e.newChecks = "", true
	e.t.Checks = append(e.t.Checks, check)
	e.sortChecks()
	return err
}

// sortChecks puts the checks in the order in which a row is tested.
func (e *editor) sortChecks() {
	slices.SortFunc(e.t.Checks, func(a, b catalog.Check) int { return strings.Compare(a.Name, b.Name) })
}

func (e *editor) removeConstraint(r *ast.Remove) error {
	table, asIndex := e.t.Name.Table, r.Object == ast.ObjectIndex
	if i := slices.IndexFunc(e.keys, func(k *key) bool { return k.Name == r.Name && (asIndex || k.Constraint) }); i >= 0 {
		k, object := e.keys[i], "index "+r.Name
		if k.Constraint && asIndex {
			return sqlerr.IndexOfConstraint.New(r.Name, table)
		} else if k.Constraint {
			object = "constraint " + r.Name + " on table " + table
		}
		e.keys = slices.Delete(e.keys, i, i+1)
		return e.dropReferrers(object, "index "+r.Name, r.Cascade, func(fk catalog.ForeignKey) bool {
			return !slices.ContainsFunc(e.keys, func(other *key) bool { return other.serves(fk) })
		})
	}
	found, err := e.dropReferences(func(fk catalog.ForeignKey) bool { return fk.Name == r.Name })
	switch {
	case found || without(&e.t.Checks, func(c catalog.Check) bool { return c.Name == r.Name }):
		return err
	case r.IfExists:
		return e.excuse(true, sqlerr.SkippedMissingPart.New("constraint", r.Name, table))
	}
	return sqlerr.NoSuchConstraint.New(r.Name, table)
}

func (e *editor) renameConstraint(r *ast.Rename) error {
	if i := slices.IndexFunc(e.keys, func(k *key) bool { return k.Name == r.From }); i >= 0 {
		err := e.claimKeyName(r.To, e.keys[i].Constraint)
		e.keys[i].Name = r.To
		return err
	}
	if !hasRule(e.t, r.From) {
		return sqlerr.NoSuchConstraint.New(r.From, e.t.Name.Table)
	}
	if e.hasConstraint(r.To) {
		return sqlerr.ConstraintExists.New(r.To, e.t.Name.Table)
	}
	if i := slices.IndexFunc(e.t.ForeignKeys, func(fk catalog.ForeignKey) bool { return fk.Name == r.From }); i >= 0 {
		e.t.ForeignKeys[i].Name = r.To
	} else {
		e.t.Checks[slices.IndexFunc(e.t.Checks, func(c catalog.Check) bool { return c.Name == r.From })].Name = r.To
		e.sortChecks()
	}
	return nil
}

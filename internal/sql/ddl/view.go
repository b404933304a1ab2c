package ddl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
)

func (c *change) createView(s *ast.CreateView) error {
	name, err := c.placed(s.Name, false)
	if err != nil {
		return err
	}
	var old *catalog.Table
	if (s.Replace || s.MustExist) && c.table(name, false) != nil || s.MustExist {
		old, err = c.openRelation(name, kindView, catalog.CreateView|catalog.Drop, isolation.Exclusive)
	} else if _, err = c.reserve(catalog.CreateView, name, false, c.lockToCreate); err != nil {
		return c.excuseExisting(s.IfNotExists, name.Table, err)
	}
	if err != nil {
		return err
	}
	t := &catalog.Table{Name: name, View: new(s.View), Indexes: []*catalog.Index{{}}, ExactNames: c.standard && !c.rowIDs, Source: s.Source, Spelling: name.Table}
	t.Access = c.newAccess()
	if err := c.bindView(t, s.Columns); err != nil {
		return err
	}
	if old == nil {
		t.Indexes[0].Data, err = c.createData(nil, false)
	} else if t.Indexes, t.Comment = old.Clone().Indexes, old.Comment; c.standard {
		t.Access, t.View.Definer, t.View.Trusted = old.Access, old.View.Definer, old.View.Trusted
		err = checkReplacement(old, t)
	}
	if err == nil {
		c.put(t)
	}
	return err
}

// bindView gives a view its columns, its sources and its definer.
func (c *change) bindView(t *catalog.Table, names []string) error {
	v := t.View
	definer, err := c.Session.Become(v.Definer)
	if err != nil {
		return err
	}
	q, err := plan.ParseView(c.Language, v)
	if err != nil {
		return err
	}
	columns, sources, updatable, err := plan.Describe(c.Environment.Environment, q)
	v.Definer, v.Trusted, v.Sources, v.Updatable = definer.Definer, definer.Trusted, sources, updatable && v.Algorithm != "TEMPTABLE"
	switch {
	case err != nil:
		return err
	case len(names) > len(columns) || len(names) > 0 && len(names) < len(columns) && !t.ExactNames:
		return sqlerr.ViewColumnCount
	case v.CheckOption != "" && !v.Updatable:
		return sqlerr.CheckOptionUseless.New(t.Name.Database, t.Name.Table)
	}
	for i, column := range columns {
		if v.Outputs = append(v.Outputs, column.Name); i < len(names) {
			column.Name = names[i]
		}
		if t.Column(column.Name) >= 0 && c.rowIDs {
			column.Name = freeName(column.Name+":", 1, func(name string) bool { return t.Column(name) >= 0 })
		} else if t.Column(column.Name) >= 0 {
			return sqlerr.DuplicateColumn.New(column.Name)
		}
		t.Columns = append(t.Columns, &catalog.Column{Name: column.Name, Type: column.Type, NotNull: column.NotNull && !c.standard, Field: i})
	}
	t.Fields = len(t.Columns)
	return nil
}

// checkReplacement lets a view only gain columns, since others may depend on those that it has.
func checkReplacement(old, t *catalog.Table) error {
	if len(t.Columns) < len(old.Columns) {
		return sqlerr.ViewReshaped.New("cannot drop columns from view")
	}
	for i, was := range old.Columns {
		if now := t.Columns[i]; now.Name != was.Name {
			return sqlerr.ViewReshaped.New(fmt.Sprintf(`cannot change name of view column "%s" to "%s"`, was.Name, now.Name))
		} else if now.Type != was.Type {
			return sqlerr.ViewReshaped.New(fmt.Sprintf(`cannot change data type of view column "%s"`, was.Name))
		}
	}
	return nil
}

func (c *change) dropViews(s *ast.DropViews) error {
	var views []*catalog.Table
	for _, name := range s.Names {
		t, err := c.openRelation(name, kindView, catalog.Drop, isolation.Exclusive)
		switch missing := errors.Is(err, sqlerr.UnknownTable); {
		case !c.standard && (missing || errors.Is(err, sqlerr.WrongKind)): // the others are dropped even so
			c.late = c.excuse(s.IfExists, sqlerr.DropNoView.New(name.Table, cmp.Or(name.Database, c.Session.Database())))
		case missing && s.IfExists:
			c.State.Note(sqlerr.SkippedMissing.New(kindView, name.Table))
		case missing:
			return sqlerr.DropNoView.New(name.Table)
		case err != nil:
			return err
		default:
			views = append(views, t)
			c.discard(t)
		}
	}
	for _, t := range views {
		if err := c.dropReaders(t, "", s.Cascade); err != nil {
			return err
		}
	}
	return nil
}

// readers lists the views that use a table or, unless column is empty, that column of it.
func (c *change) readers(t *catalog.Table, column string) []*catalog.Table {
	if !c.standard || t.Temporary {
		return nil
	}
	return slices.DeleteFunc(c.all(t.Name.Database, false), func(view *catalog.Table) bool { return !view.View.Reads(t.Name, column) })
}

// dropReaders drops, or without cascade refuses to, the views that depend on a table or a column.
func (c *change) dropReaders(t *catalog.Table, column string, cascade bool) error {
	if c.rowIDs { // a view then fails when it is used
		return nil
	}
	for _, view := range c.readers(t, column) {
		if object := choose(column == "", "", "column "+column+" of ") + describe(t); !cascade {
			return sqlerr.HasDependents.New(object, describe(view), object)
		}
		if err := c.lockRelated(view.Name); err != nil {
			return err
		}
		if view = c.table(view.Name, false); view != nil {
			c.State.Note(sqlerr.DropCascaded.New(describe(view)))
			c.discard(view)
			if err := c.dropReaders(view, "", true); err != nil {
				return err
			}
		}
	}
	return nil
}

// editReaders has the views of a table follow a change of its names.
func (c *change) editReaders(t *catalog.Table, edit func(*catalog.Source)) error {
	for _, view := range c.readers(t, "") {
		if err := c.lockRelated(view.Name); err != nil {
			return err
		}
		if view = c.table(view.Name, false); view == nil {
			continue
		}
		view = view.Clone()
		for i, s := range view.View.Sources {
			if s.Name == t.Name {
				edit(&view.View.Sources[i])
			}
		}
		c.put(view)
	}
	return nil
}

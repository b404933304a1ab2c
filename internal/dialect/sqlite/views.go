package sqlite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/sqlite/datum"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func list(columns string) *expr.Listing {
	l := &expr.Listing{}
	for name := range strings.FieldsSeq(columns) {
		l.Columns = append(l.Columns, expr.Column{Name: name, Type: datum.Computed})
	}
	return l
}

// tables lists the database's in the order of their creation.
func (f *front) tables() []*catalog.Table {
	return slices.SortedFunc(slices.Values(f.Host.Catalog().Tables(f.Host.Info().Database)), func(a, b *catalog.Table) int {
		return cmp.Compare(a.Number(), b.Number())
	})
}

// indexesOf leaves out the index of the rows' IDs.
func indexesOf(t *catalog.Table) []*catalog.Index {
	return slices.DeleteFunc(slices.Clone(t.Indexes), func(ix *catalog.Index) bool { return ix.Name == "" })
}

func columnsOf(t *catalog.Table) []*catalog.Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *catalog.Column) bool { return c.Hidden })
}

func (*front) IsSystemDatabase(name string) bool { return name == syntax.SystemDatabase }

func (*front) ViewTypes() (text, integer value.Type) { return datum.Computed, datum.Computed }

func (f *front) View(name catalog.Name) (*expr.View, error) {
	if pragma, argument, ok := strings.Cut(name.Table, "\x00"); ok {
		return f.Report(&ast.Report{Name: pragma, About: catalog.Name{Table: argument}})
	}
	switch name.Table {
	case "sqlite_master", "sqlite_schema":
		return list("type name tbl_name rootpage sql").Fill(f.listSchema), nil
	case "sqlite_sequence":
		return list("name seq").Fill(f.listSequences), nil
	}
	return nil, sqlerr.UnknownTable.New("", name.Table)
}

// TableSource returns the statement that makes a table.
func TableSource(t *catalog.Table) string { return cmp.Or(t.Source, createTable(t)) }

func (f *front) listSchema(add func(...any)) {
	for _, t := range f.tables() {
		if t.View != nil {
			add("view", t.Spelling, t.Spelling, 0, t.Source)
			continue
		}
		add("table", t.Spelling, t.Spelling, int(t.Indexes[0].ID), TableSource(t))
		for _, ix := range indexesOf(t) {
			if !ix.Constraint {
				add("index", ix.Name, t.Spelling, int(ix.ID), ix.Source)
			} else if !ix.Clustered() {
				add("index", ix.Name, t.Spelling, int(ix.ID), nil)
			}
		}
	}
}

func (f *front) listSequences(add func(...any)) {
	for _, t := range f.tables() {
		if counter, err := t.Indexes[0].Data.Counter(); err == nil && counter.Last() > 0 {
			add(t.Spelling, value.Int(int64(counter.Last())))
		}
	}
}

func one(column string, cell func() any) *expr.View {
	return list(column).Fill(func(add func(...any)) { add(cell()) })
}

func (f *front) database() *catalog.Database {
	return f.Host.Catalog().Database(f.Host.Info().Database)
}

// Report answers a pragma.
func (f *front) Report(r *ast.Report) (*expr.View, error) {
	about := func(columns string, rows func(*catalog.Table, func(...any))) (*expr.View, error) {
		return list(columns).Fill(func(add func(...any)) {
			if t, err := f.Host.Table(catalog.Name{Table: value.LowerASCII(r.About.Table)}); err == nil {
				rows(t, add)
			}
		}), nil
	}
	switch r.Name {
	case "table_info":
		return about("cid name type notnull dflt_value pk", listColumns)
	case "table_xinfo":
		return about("cid name type notnull dflt_value pk hidden", listColumns)
	case "index_list":
		return about("seq name unique origin partial", listIndexes)
	case "foreign_key_list":
		return about("id seq table from to on_update on_delete match", listForeignKeys)
	case "foreign_key_check":
		return f.checking("table rowid parent fkid", r.About.Table, f.findOrphans), nil
	case "integrity_check", "quick_check":
		return f.integrityCheck(r.Name, r.About.Table), nil
	case "index_info":
		return list("seqno cid name").Fill(func(add func(...any)) { f.listParts(r.About.Table, add) }), nil
	case "database_list":
		return list("seq name file").Fill(func(add func(...any)) { add(0, "main", "") }), nil
	case "wal_checkpoint": // there is never anything to move
		return list("busy log checkpointed").Fill(func(add func(...any)) {
			frames := int(value.Bool(f.database().WAL).Int()) - 1
			add(0, frames, frames)
		}), nil
	case "user_version":
		return one(r.Name, func() any { return int(f.database().UserVersion) }), nil
	case "application_id":
		return one(r.Name, func() any { return int(f.database().ApplicationID) }), nil
	case "journal_mode":
		return one(r.Name, func() any { return map[bool]string{true: "wal", false: "delete"}[f.database().WAL] }), nil
	}
	v, err := Dialect{}.Variable(r.Name)
	return one(strings.TrimPrefix(r.Name, "busy_"), func() any { return f.Host.Values(false).Get(v) }), err
}

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

func listColumns(t *catalog.Table, add func(...any)) {
	for i, c := range columnsOf(t) {
		declared := c.Declared
		if slices.Contains(syntax.StrictTypes, c.Type.Name) {
			declared = c.Type.Name
		}
		add(i, c.Name, declared, c.NotNull, orNull(c.Default), slices.Index(t.PrimaryKey(), c.Name)+1, 0)
	}
}

func listIndexes(t *catalog.Table, add func(...any)) {
	indexes := indexesOf(t)
	for i, ix := range slices.Backward(indexes) {
		origin := "c"
		if ix.Primary {
			origin = "pk"
		} else if ix.Constraint {
			origin = "u"
		}
		add(len(indexes)-1-i, ix.Name, ix.Unique, origin, 0)
	}
}

func (f *front) listParts(index string, add func(...any)) {
	if t, ix := f.Host.Catalog().IndexNamed(catalog.Name{Database: f.Host.Info().Database, Table: index}); ix != nil && index != "" {
		for i, p := range ix.Parts {
			add(i, slices.Index(columnsOf(t), t.Columns[p.Column]), t.Columns[p.Column].Name)
		}
	}
}

func listForeignKeys(t *catalog.Table, add func(...any)) {
	for id, fk := range slices.Backward(t.ForeignKeys) {
		for i, from := range fk.Columns {
			var to any
			if len(fk.ParentColumns) > 0 {
				to = fk.ParentColumns[i]
			}
			add(len(t.ForeignKeys)-1-id, i, fk.Parent.Table, from, to, action(fk.OnUpdate), action(fk.OnDelete), "NONE")
		}
	}
}

func (*front) Explain(accesses []plan.Access) *expr.View {
	return list("id parent notused detail").Fill(func(add func(...any)) {
		for i, a := range accesses {
			detail := "SCAN " + a.Alias
			if a.Method >= plan.KeyRange {
				detail = "SEARCH " + a.Alias
			}
			if a.Index != nil && a.Index.Name != "" {
				detail += " USING INDEX " + a.Index.Name
			} else if a.Method >= plan.KeyRange {
				detail += " USING INTEGER PRIMARY KEY"
			}
			if a.Merged != nil {
				detail = "SEARCH " + a.Alias + " USING MULTI-INDEX OR"
			} else if a.Hashed {
				detail = "SEARCH " + a.Alias + " USING AUTOMATIC COVERING INDEX"
			}
			if add(i+1, 0, 0, detail); a.Sorted {
				add(i+1, 0, 0, "USE TEMP B-TREE FOR ORDER BY")
			}
		}
	})
}

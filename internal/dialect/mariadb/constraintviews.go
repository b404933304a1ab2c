package mariadb

import (
	"cmp"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/definition"
)

var constraintViews = map[string]systemView{
	"TABLE_CONSTRAINTS": {ofTable: (*tableReader).constraints, columns: `CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME TABLE_SCHEMA
		TABLE_NAME CONSTRAINT_TYPE`},
	"KEY_COLUMN_USAGE": {ofTable: (*tableReader).keyColumns, columns: `CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME TABLE_CATALOG
		TABLE_SCHEMA TABLE_NAME COLUMN_NAME #ORDINAL_POSITION #POSITION_IN_UNIQUE_CONSTRAINT REFERENCED_TABLE_SCHEMA REFERENCED_TABLE_NAME
		REFERENCED_COLUMN_NAME`},
	"REFERENTIAL_CONSTRAINTS": {ofTable: (*tableReader).references, columns: `CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME
		UNIQUE_CONSTRAINT_CATALOG UNIQUE_CONSTRAINT_SCHEMA UNIQUE_CONSTRAINT_NAME MATCH_OPTION UPDATE_RULE DELETE_RULE TABLE_NAME
		REFERENCED_TABLE_NAME`},
	"CHECK_CONSTRAINTS": {ofTable: (*tableReader).checks, columns: `CONSTRAINT_CATALOG CONSTRAINT_SCHEMA TABLE_NAME CONSTRAINT_NAME LEVEL CHECK_CLAUSE`},
}

func (*tableReader) constraints(t *catalog.Table, add adder) {
	constraint := func(name, kind string) { add(catalogName, t.Name.Database, name, t.Name.Database, t.Name.Table, kind) }
	for _, ix := range t.Indexes {
		if ix.Unique && !ix.Hidden() {
			constraint(ix.Name, pick(ix.Primary, "PRIMARY KEY", "UNIQUE"))
		}
	}
	for _, check := range t.Checks {
		constraint(cmp.Or(check.Column, check.Name), "CHECK")
	}
	for _, fk := range definition.ForeignKeys(t) {
		constraint(fk.Name, "FOREIGN KEY")
	}
}

func (*tableReader) keyColumns(t *catalog.Table, add adder) {
	database := t.Name.Database
	for _, ix := range t.Indexes {
		for i, p := range ix.Parts {
			if ix.Unique {
				add(catalogName, database, ix.Name, catalogName, database, t.Name.Table, t.Columns[p.Column].Name, i+1, nil, nil, nil, nil)
			}
		}
	}
	for _, fk := range definition.ForeignKeys(t) {
		for i, column := range fk.Columns {
			add(catalogName, database, fk.Name, catalogName, database, t.Name.Table, column, i+1, i+1, fk.Parent.Database, fk.Parent.Table, fk.ParentColumns[i])
		}
	}
}

func (r *tableReader) references(t *catalog.Table, add adder) {
	rule := func(a catalog.Action) string { return cmp.Or(string(a), "RESTRICT") }
	for _, fk := range definition.ForeignKeys(t) {
		var key any
		if parent := r.host.Catalog().Table(fk.Parent); parent != nil {
			if ix := parent.IndexOn(fk.ParentColumns); ix != nil {
				key = ix.Name
			}
		}
		add(catalogName, t.Name.Database, fk.Name, catalogName, fk.Parent.Database, key, "NONE", rule(fk.OnUpdate), rule(fk.OnDelete), t.Name.Table, fk.Parent.Table)
	}
}

func (*tableReader) checks(t *catalog.Table, add adder) {
	for _, check := range t.Checks {
		add(catalogName, t.Name.Database, t.Name.Table, cmp.Or(check.Column, check.Name), pick(check.Column == "", "Table", "Column"), check.Expr)
	}
}

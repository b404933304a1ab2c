package mariadb

import (
	"cmp"
	"errors"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/definition"
	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// ofNames makes case matter in a listing's first column, as it does in the names of databases and tables.
func ofNames(l *expr.Listing) *expr.Listing {
	l.Columns[0].Type.Collation = value.PaddedCase
	return l
}

// patternOf is what a LIKE clause adds to the heading of a list of names.
func patternOf(r *ast.Report) string {
	if l, ok := r.Like.(*ast.Literal); ok {
		return " (" + l.Value.String() + ")"
	}
	return ""
}

func (f *front) showTables(r *ast.Report) (*expr.View, error) {
	db, err := f.database(r.About.Database)
	if err != nil {
		return nil, err
	}
	l := list([]string{"Tables_in_" + db.Name + patternOf(r), "Table_type"}[:pick(r.Full, 2, 1)]...)
	rows := func(_ *tableReader, t *catalog.Table, add adder) { add(t.Name.Table, tableType(t)) }
	if r.Name == "TABLE STATUS" {
		l = listOf(`Name Engine #Version Row_format #Rows #Avg_row_length #Data_length #Max_data_length #Index_length #Data_free #Auto_increment
			@Create_time @Update_time @Check_time Collation #Checksum Create_options Comment #Max_index_length Temporary`)
		rows = func(reader *tableReader, t *catalog.Table, add adder) {
			if like, ok := r.Like.(*ast.Literal); !ok || value.Like(t.Name.Table, like.Value.String(), '\\', value.PaddedCase) {
				reader.status(t, func(c ...any) { add(append([]any{t.Name.Table}, c[4:]...)...) })
			}
		}
	}
	return f.readTables(ofNames(l), rows, func() []*catalog.Table { return f.tables(db.Name) }), nil
}

// describe answers the SHOW statements about one table or view.
func (f *front) describe(r *ast.Report) (*expr.View, error) {
	t, err := f.table(r.About)
	switch {
	case err != nil:
		return nil, err
	case r.Name == "COLUMNS":
		return f.showColumns(t, r.Full)
	case r.Name == "INDEX":
		l := listOf("Table #Non_unique Key_name #Seq_in_index Column_name Collation #Cardinality #Sub_part Packed Null Index_type Comment Index_comment Ignored")
		return f.readTables(l, func(reader *tableReader, t *catalog.Table, add adder) {
			reader.indexes(t, func(c ...any) { add(append([]any{c[2], c[3]}, c[5:]...)...) })
		}, func() []*catalog.Table { return []*catalog.Table{t} }), nil
	case isSystem(t):
		return nil, sqlerr.NotSupported.New("SHOW " + r.Name + " of a system view")
	case t.View != nil:
		l := list("View", "Create View", "character_set_client", "collation_connection")
		return oneRow(l, t.Name.Table, definition.View(f.host.Catalog(), t), defaultCharset, defaultCollation), f.require(t, viewRights)
	case r.Name == "CREATE VIEW":
		return nil, failure.NotOfType.New(t.Name, "VIEW")
	}
	text, err := definition.Table(t)
	return oneRow(list("Table", "Create Table"), t.Name.Table, text), err
}

func (f *front) require(t *catalog.Table, needs catalog.Privileges) error {
	if missing := needs &^ f.rights(t); missing != 0 {
		return sqlerr.TableDenied.New(missing, f.host.Info().Account.User, f.host.Info().Host, t.Name.Database, t.Name.Table)
	}
	return nil
}

func (f *front) showColumns(t *catalog.Table, full bool) (*expr.View, error) {
	rights := f.columnRights(t)
	if rights == "" {
		return nil, f.require(t, catalog.Select)
	}
	return listOf(pick(full, "Field Type Collation Null Key Default Extra Privileges Comment", "Field Type Null Key Default Extra")).Fill(func(add adder) {
		for i, c := range t.Columns {
			if _, initial := definition.Default(c); full {
				add(c.Name, syntax.TypeName(c.Type), collationOf(c), yesNo(!c.NotNull), keyRole(t, i), initial, extra(c), rights, c.Comment)
			} else {
				add(c.Name, syntax.TypeName(c.Type), yesNo(!c.NotNull), keyRole(t, i), initial, extra(c))
			}
		}
	}), nil
}

// analyze answers ANALYZE TABLE. The planner keeps no statistics, so it only finds the tables.
func (f *front) analyze(names []catalog.Name) (*expr.View, error) {
	return fallible(listOf("Table Op Msg_type Msg_text"), func(add adder) error {
		for _, name := range names {
			name.Database = cmp.Or(name.Database, f.host.Info().Database)
			t, err := f.table(name)
			if err == nil {
				err = f.require(t, catalog.Select|catalog.Insert)
			}
			switch {
			case errors.Is(err, sqlerr.UnknownTable):
				add(name.String(), "analyze", "Error", failure.Describe(err).Message)
			case err != nil:
				return err
			case t.View != nil:
				add(name.String(), "analyze", "Error", failure.NotOfType.New(t.Name, "BASE TABLE").Message)
			}
			add(name.String(), "analyze", "status", pick(err == nil && t.View == nil, "OK", "Operation failed"))
		}
		return nil
	}), nil
}

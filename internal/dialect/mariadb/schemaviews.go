package mariadb

import (
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/mariadb/syntax"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

const informationSchema = "information_schema"

var systemViews = []string{"COLUMNS", "INNODB_LOCKS", "INNODB_LOCK_WAITS", "INNODB_TRX", "PROCESSLIST", "SCHEMATA", "TABLES"}

func (*front) IsSystemDatabase(name string) bool { return strings.EqualFold(name, informationSchema) }

func (f *front) eachTable(visit func(*catalog.Table)) {
	for _, db := range f.databases() {
		for _, t := range f.tables(db.Name) {
			visit(t)
		}
	}
}

func (f *front) View(name catalog.Name) (*expr.View, error) {
	switch strings.ToUpper(name.Table) {
	case "PROCESSLIST":
		return f.processList(list("#ID", "USER", "HOST", "DB", "COMMAND", "#TIME", "STATE", "INFO")), nil
	case "INNODB_TRX":
		return f.innodbView(list("#trx_id", "trx_state", "trx_started", "trx_requested_lock_id", "trx_wait_started", "#trx_mysql_thread_id",
			"trx_query", "#trx_rows_locked", "#trx_rows_modified", "trx_isolation_level"), listTransactions)
	case "INNODB_LOCKS":
		return f.innodbView(list("lock_id", "#lock_trx_id", "lock_mode", "lock_type", "lock_table", "lock_index", "lock_data"), listLocks)
	case "INNODB_LOCK_WAITS":
		return f.innodbView(list("#requesting_trx_id", "requested_lock_id", "#blocking_trx_id", "blocking_lock_id"), listLockWaits)
	case "SCHEMATA":
		return list("CATALOG_NAME", "SCHEMA_NAME", "DEFAULT_COLLATION_NAME").Fill(func(add func(...any)) {
			for _, db := range f.databases() {
				add("def", db.Name, syntax.CollationNames[db.Collation])
			}
		}), nil
	case "TABLES":
		return list("TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME", "TABLE_TYPE", "ENGINE", "TABLE_COLLATION", "TABLE_COMMENT").Fill(func(add func(...any)) {
			f.eachTable(func(t *catalog.Table) {
				add("def", t.Name.Database, t.Name.Table, "BASE TABLE", "InnoDB", syntax.CollationNames[t.Collation], t.Comment)
			})
		}), nil
	case "COLUMNS":
		l := list("TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME", "COLUMN_NAME", "#ORDINAL_POSITION", "COLUMN_DEFAULT", "IS_NULLABLE",
			"DATA_TYPE", "COLLATION_NAME", "COLUMN_TYPE", "COLUMN_KEY", "EXTRA", "COLUMN_COMMENT")
		return l.Fill(func(add func(...any)) {
			f.eachTable(func(t *catalog.Table) {
				for i, c := range t.Columns {
					bare, _, _ := strings.Cut(syntax.TypeName(c.Type), "(")
					add("def", t.Name.Database, t.Name.Table, c.Name, i+1, pick[any](c.Default == "" && !c.NotNull, "NULL", orNull(c.Default)),
						nullable(c), bare, collationOf(c), syntax.TypeName(c.Type), keyRole(t, i), extra(c), c.Comment)
				}
			})
		}), nil
	}
	return nil, sqlerr.NotSupported.New("the view " + name.String())
}

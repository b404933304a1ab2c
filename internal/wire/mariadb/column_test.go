package mariadb_test

import "testing"

func TestDeclaredTypesAsTextAndPrepared(t *testing.T) {
	db := pool(t, "root", serve(t), "")
	for _, tc := range []struct {
		declared   string
		given      any
		name, want string
	}{
		{"ENUM('a','b')", 2, "ENUM", "b"},
		{"SET('a','b')", "b,a", "SET", "a,b"},
		{"BIT(12)", 0x141, "BIT", "\x01A"},
		{"BIT(1)", true, "BIT", "\x01"},
		{"YEAR", 99, "YEAR", "1999"},
		{"UUID", "AAAAAAAA000040008000000000000002", "CHAR", "aaaaaaaa-0000-4000-8000-000000000002"},
		{"JSON", `{"a": 1}`, "TEXT", `{"a": 1}`},
		{"DECIMAL(5,2) ZEROFILL", 1.5, "DECIMAL", "001.50"},
		{"VARCHAR(9) CHARACTER SET latin1", "é€", "VARCHAR", "é€"},
	} {
		exec(t, db, "CREATE TABLE t (c "+tc.declared+")")
		exec(t, db, "INSERT INTO t VALUES (?)", tc.given)
		if text, binary := scan(t, db, "SELECT c FROM t"), scan(t, db, "SELECT c FROM t WHERE ?", 1); text != tc.want || binary != tc.want {
			t.Errorf("%s: got %q as text and %q prepared, want %q", tc.declared, text, binary, tc.want)
		}
		rows, err := db.QueryContext(t.Context(), "SELECT c FROM t")
		must(t, err)
		columns, err := rows.ColumnTypes()
		must(t, err)
		must(t, rows.Close())
		must(t, rows.Err())
		if name := columns[0].DatabaseTypeName(); name != tc.name {
			t.Errorf("%s: the driver names it %s, want %s", tc.declared, name, tc.name)
		}
		exec(t, db, "DROP TABLE t")
	}
}

package mariadb_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isola/isola/integration/harness"
)

const loadTable = "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9) DEFAULT 'd', day DATE);"

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows")
	harness.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestLoadDataReadsAsMariaDB(t *testing.T) {
	const csv = `INTO TABLE t FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' `
	script := "CREATE DATABASE shop; USE shop;" + loadTable
	for _, c := range []struct{ clauses, file string }{
		{"INTO TABLE t", "1\ta\\tb\\\\\t2020-01-02\n2\t\\N\t\\N\n3\tNULL\t\\N\n4\tx\\\ny\t\\N"},
		{csv + "(id, s)", "1,a\n2\n3,c,x\n1,again\n5,NULL\n6,\"NULL\"\n7,\"a\"\"b\"c\"\n8,\n9,\"a,\nb\"\n10,far too long\nx,é😀\n11,\"open"},
		{"REPLACE " + csv + `LINES TERMINATED BY '\r\n' IGNORE 1 LINES (id, s)`, "id,s\r\n1,a\r\n1,\"b\"\r\n"},
		{csv + "(id, @unused, @day) SET day = STR_TO_DATE(@day, '%d/%m/%Y'), id = id + 1", "1,x,31/12/2020\n"},
		{"INTO TABLE t FIELDS TERMINATED BY '||' ESCAPED BY '' LINES STARTING BY '> ' (s, id)", "skip\nx> a|\\n||1\n> ||2\n"},
		{"INTO TABLE t", ""},
	} {
		script += fmt.Sprintf("LOAD DATA LOCAL INFILE '%s' %s; SELECT ROW_COUNT(), @@warning_count; SELECT id, QUOTE(s), day FROM t; DELETE FROM t;",
			saved(t, c.file), c.clauses)
	}
	sameLines(t, "loads", at(harness.Start(t, "mariadb")).run(t, script, "mariadb"), startReal(t).run(t, script, "mariadb"))
}

func TestLoadDataIsOneStatement(t *testing.T) {
	var rows strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&rows, "%d\n", i+1)
	}
	path := saved(t, "\ufeff"+rows.String())
	db := open(t, dsn(start(t), "allowAllFiles=true"))
	db.SetMaxOpenConns(1)
	run := func(statement string) error {
		_, err := db.ExecContext(t.Context(), statement)
		return err
	}
	harness.Must(t, run(loadTable))
	equal(t, "the server's file", code(run("LOAD DATA INFILE '"+path+"' INTO TABLE t (id)")), 1235)
	load := "LOAD DATA LOCAL INFILE '" + path + "' INTO TABLE t (id)"
	equal(t, "an overflow part of the way", code(run(load+" SET s = IF(id = 50, 9223372036854775807 + id, 0)")), 1690)
	harness.Must(t, run(load))
	var count, least int
	harness.Must(t, db.QueryRowContext(t.Context(), "SELECT COUNT(*), MIN(id) FROM t WHERE s = 'd'").Scan(&count, &least))
	equal(t, "rows", count, 100_000)
	equal(t, "the row after the byte-order mark", least, 1)
}

func TestImport(t *testing.T) {
	isola := at(start(t))
	isola.run(t, "CREATE TABLE `rows` (id INT, s TEXT)", "mariadb", "shop")
	isola.run(t, "", "mariadb-import", "--local", "shop", saved(t, "1\té\n"))
	equal(t, "rows", isola.run(t, "SELECT * FROM `rows`", "mariadb", "shop"), "id\ts\n1\té\n")
}

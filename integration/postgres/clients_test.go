package postgres

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/isola/isola/integration/harness"
)

// describe.out is what psql 15 printed for PostgreSQL 18, and pg_dump.sql is that server's dump of schema.sql.
func TestPsqlDescribes(t *testing.T) {
	for _, script := range []string{"schema.sql", "pg_dump.sql"} {
		t.Run(script, func(t *testing.T) {
			db := start(t)
			db.psql(t, testdata(t, script))
			expected := testdata(t, "describe.out")
			if script == "pg_dump.sql" { // PostgreSQL too reads this cast back as one of each element
				expected = strings.ReplaceAll(expected, "varying, 'old'::character varying]::text[]", "varying::text, 'old'::character varying::text]")
			}
			got, want := strings.Split(db.psql(t, testdata(t, "describe.sql")), "\n"), strings.Split(expected, "\n")
			equal(t, "lines", len(got), len(want))
			for i := range min(len(got), len(want)) {
				equal(t, "line "+strconv.Itoa(i+1), got[i], want[i])
			}
		})
	}
}

func TestPsqlListsDatabases(t *testing.T) {
	if os.Getenv("ISOLA_TEST_POSTGRES") != "" {
		t.Skip("PostgreSQL 18 lacks a column that psql 15 asks for")
	}
	db := start(t)
	equal(t, "listed", strings.Contains(db.psql(t, `\l+`), db.name+" | postgres | UTF8"), true)
}

// Each script asserts what it finds, and fails if that is wrong.
func TestScripts(t *testing.T) {
	for name, command := range map[string][]string{
		"node":       {"node", "testdata/client.js"},
		"sqlalchemy": {harness.Python, "testdata/client.py"},
		"jdbc":       {"java", "-XX:TieredStopAtLevel=1", "-cp", "/usr/share/java/postgresql.jar", "testdata/Client.java"},
	} {
		t.Run(name, func(t *testing.T) {
			db := start(t)
			db.psql(t, testdata(t, "schema.sql"))
			equal(t, "output", harness.Run(t, "", command[0], append(command[1:], db.Address()+"/"+db.name)...), "done\n")
		})
	}
}

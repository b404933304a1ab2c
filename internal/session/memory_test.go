package session_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/bytesize"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

func TestStatementPastItsMemoryFailsAlone(t *testing.T) {
	instance := open(t, session.Options{Engine: engine.Postgres, Memory: session.Memory{Query: bytesize.M}})
	c := connect(t, instance)
	c.run("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t SELECT i, i FROM generate_series(1, 30000) i")
	for _, query := range []string{
		"SELECT * FROM t ORDER BY n DESC",
		"SELECT count(*) FROM t a JOIN t b ON a.n = b.n",
		"SELECT count(*) FROM t a FULL JOIN t b ON a.n = b.n",
		"SELECT n, count(*) FROM t GROUP BY n",
		"SELECT count(DISTINCT n) FROM t",
		"SELECT n FROM t UNION SELECT 0",
		"SELECT max(r) FROM (SELECT rank() OVER (ORDER BY n) r FROM t) ranked",
		"WITH m AS MATERIALIZED (SELECT * FROM t) SELECT count(*) FROM m",
		"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r",
	} {
		if got := c.try(query); got != "error 53200" {
			t.Errorf("%s gave %.50s", query, got)
		}
		c.expect("SELECT n FROM t ORDER BY n DESC LIMIT 2", "30000, 29999")
	}
	// What an inner query has let go of no longer counts.
	c.expect("SELECT sum((SELECT max(b.n) FROM (SELECT DISTINCT n FROM t WHERE id BETWEEN a.id AND a.id + 1) b) - n) FROM t a", "29999")
	c.expect(`SELECT sum((WITH RECURSIVE r (i) AS (SELECT a.n UNION ALL SELECT i + 1 FROM r WHERE i <= a.n) SELECT count(*) FROM r)) FROM t a`, "60000")
}

func TestSnapshotPastTheVersionBudgetFails(t *testing.T) {
	for e, test := range map[*session.Engine]struct{ begin, failure string }{
		engine.MariaDB:  {"BEGIN", "error 1412"},
		engine.Postgres: {"BEGIN ISOLATION LEVEL REPEATABLE READ", "error 72000"},
	} {
		for _, statement := range []string{"SELECT n FROM t", "SELECT n FROM t WHERE id = 1 FOR UPDATE", "UPDATE t SET n = 0"} {
			instance := open(t, session.Options{Engine: e, Memory: session.Memory{Versions: 8 * bytesize.K}})
			old, writer := connect(t, instance), connect(t, instance)
			old.run("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 0)", test.begin, "SELECT * FROM t")
			for range 100 {
				writer.run("UPDATE t SET n = n + 1")
			}
			old.expect(statement, test.failure)
			old.run("ROLLBACK")
			old.expect("SELECT n FROM t", "100")
		}
	}
}

func TestIndexIsBuiltInRuns(t *testing.T) {
	const rows = 6000
	c := connect(t, open(t, session.Options{Dir: "data", Files: vfs.NewMem(), Memory: session.Memory{Cache: 64 * bytesize.K}}))
	values := make([]string, rows)
	for i := range values {
		values[i] = fmt.Sprintf("(%d, %d, %d)", i, i*7919%rows, i%(rows-1))
	}
	c.run("CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int)", "INSERT INTO t VALUES "+strings.Join(values, ", "), "CREATE UNIQUE INDEX a ON t (a)")
	c.expect("SELECT count(*), sum(a <> id * 7919 % 6000) FROM t FORCE INDEX (a) WHERE a >= 0", "6000 0")
	c.expect("CREATE UNIQUE INDEX b ON t (b)", "error 1062") // the first row and the last
	c.run("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (a)")
	c.expect("SELECT a FROM t LIMIT 2999, 3", "2999, 3000, 3001")
	c.expect("SELECT count(*), sum(a <> id * 7919 % 6000) FROM t", "6000 0")
}

package session_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// A view made from the printed definition must have the same columns and rows, and take the same writes.
func TestPrintedViewsOutliveChangesToTheirTables(t *testing.T) {
	views := []string{
		"AS SELECT * FROM a WHERE id > 0 WITH CHECK OPTION", "(x, y) AS SELECT id, n FROM a WITH CHECK OPTION", "AS SELECT 7 AS k, a.* FROM a",
		"AS SELECT DISTINCT * FROM a", "(p, q, r, s) AS SELECT * FROM a JOIN b ON a.id = b.id", "AS SELECT * FROM a JOIN b USING (id)",
		"AS SELECT * FROM a NATURAL JOIN b", "AS SELECT x.id, n, m FROM a x, b", "AS SELECT * FROM a UNION ALL SELECT * FROM b",
		"AS SELECT * FROM (SELECT * FROM a) d", "AS SELECT * FROM a, (SELECT 1 AS one) d", "AS WITH a AS (SELECT a.*, 1 AS one FROM a) SELECT * FROM a",
		"AS SELECT id FROM a WHERE EXISTS (SELECT * FROM b WHERE n = 10)", "AS SELECT id, n, COUNT(*) AS c FROM a GROUP BY id",
		"(n, id) AS SELECT id, n FROM a ORDER BY n LIMIT 1", "AS SELECT * FROM v0",
	}
	for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
		c := connect(t, open(t, session.Options{Engine: e}))
		c.run("CREATE TABLE a (id INT PRIMARY KEY, n INT)", "CREATE TABLE b (id INT, m INT)", "INSERT INTO a VALUES (1, 10), (2, 9)", "INSERT INTO b VALUES (1, 5)")
		content := func(view string) string {
			return c.try("SELECT * FROM "+view+" ORDER BY 1") + "; " +
				c.try("SELECT column_name FROM information_schema.columns WHERE table_name = '"+view+"' ORDER BY ordinal_position") + "; " +
				c.try("SELECT is_updatable FROM information_schema.views WHERE table_name = '"+view+"'")
		}
		var want []string
		for i, view := range views {
			c.run(fmt.Sprintf("CREATE VIEW v%d %s", i, view))
			want = append(want, content(fmt.Sprint("v", i)))
		}
		changes := []string{"SELECT 1", "ALTER TABLE a ADD COLUMN m INT DEFAULT 3", "ALTER TABLE b ADD COLUMN n INT DEFAULT 4"}
		if e == engine.Postgres {
			changes = append(changes, "ALTER TABLE a RENAME COLUMN n TO z", "ALTER TABLE a RENAME COLUMN m TO n", "ALTER TABLE a RENAME TO c")
		} else {
			changes = append(changes, "ALTER TABLE a ADD COLUMN z INT FIRST")
		}
		for _, change := range changes {
			c.run(change)
			for i := range views {
				name := fmt.Sprint("v", i)
				create := "CREATE VIEW twin AS" + c.try("SELECT pg_get_viewdef('"+name+"'::regclass)")
				if e == engine.MariaDB {
					create = strings.TrimPrefix(c.try("SHOW CREATE VIEW "+name), name+" ")
					create = strings.Replace(create[:strings.LastIndex(create, " utf8mb4 ")], "`"+name+"`", "twin", 1)
				}
				if got := c.try(create) + content("twin"); got != want[i] || content(name) != want[i] {
					t.Errorf("%s, after %s: %s\n got %s\n was %s\nwant %s", e.Name, change, create, got, content(name), want[i])
				}
				c.run("DROP VIEW IF EXISTS twin")
			}
		}
	}
}

package session_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// TestFramesAgreeWithSubqueries holds sliding aggregates against a subquery for each row.
func TestFramesAgreeWithSubqueries(t *testing.T) {
	eachLarge(t, 120, func(c *client, r *rand.Rand, _ largeCase) {
		bound := func(n int) string {
			if n < 0 {
				return fmt.Sprint(-n, " PRECEDING")
			}
			return fmt.Sprint(n, " FOLLOWING")
		}
		for range 30 {
			start, function := r.IntN(20)-12, pick(r, "SUM(a)", "MIN(a)", "MAX(a)", "COUNT(u)", "AVG(a)")
			end, key, unit := start+r.IntN(15), "id", "ROWS"
			if r.IntN(2) == 0 {
				key, unit = "id % 17", "RANGE"
			}
			c.agree(fmt.Sprintf("SELECT %s OVER (ORDER BY %s %s BETWEEN %s AND %s) FROM keyed ORDER BY id", function, key, unit, bound(start), bound(end)),
				fmt.Sprintf("SELECT (SELECT %s FROM plain i WHERE i.%s - o.%[2]s BETWEEN %d AND %d) FROM plain o ORDER BY id", function, key, start, end))
		}
	})
}

// TestLargeJoinsKeepTheirFootprints reads 1,500 of a table's 6,000 rows by key, and has another
// transaction write one of the rest.
func TestLargeJoinsKeepTheirFootprints(t *testing.T) {
	for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
		for _, query := range []string{
			"SELECT COUNT(big.n) FROM wanted LEFT JOIN big ON big.id = wanted.id",
			"SELECT COUNT(n) FROM big WHERE id IN (SELECT id FROM wanted)",
		} {
			instance := open(t, session.Options{Engine: e})
			reader, writer := connect(t, instance), connect(t, instance)
			reader.run("CREATE TABLE big (id INT PRIMARY KEY, n INT)", "CREATE TABLE wanted (id INT PRIMARY KEY)", "CREATE TABLE other (n INT)",
				"INSERT INTO big WITH RECURSIVE c (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c WHERE n < 99) SELECT 100 * a.n + b.n, 0 FROM c a, c b WHERE a.n < 60",
				"INSERT INTO wanted SELECT id FROM big WHERE id < 1500", query)
			if e == engine.MariaDB {
				reader.run("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "BEGIN")
				writer.run("SET innodb_lock_wait_timeout = 0", "BEGIN")
			} else {
				reader.run("BEGIN ISOLATION LEVEL SERIALIZABLE")
				writer.run("BEGIN ISOLATION LEVEL SERIALIZABLE", "SELECT * FROM other")
			}
			reader.expect(query, "1500")
			writer.run("UPDATE big SET n = 1 WHERE id = 5000", "COMMIT")
			reader.run("INSERT INTO other VALUES (1)", "COMMIT")
		}
	}
}

func BenchmarkWindows(b *testing.B) {
	for _, rows := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			instance, err := session.Open(session.Options{Engine: engine.SQLite})
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = instance.Close() }()
			s, err := instance.Connect(session.Login{Owner: true, Database: engine.SQLite.Database})
			if err != nil {
				b.Fatal(err)
			}
			defer s.Close()
			query := fmt.Sprintf(`WITH c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < %d)
				SELECT MAX(m) FROM (SELECT MIN(a.n) OVER (ORDER BY a.n ROWS %d PRECEDING) AS m FROM c a FULL JOIN c b USING (n))`, rows, rows/2)
			for b.Loop() {
				if _, _, err := s.Query(query, false, new(client)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

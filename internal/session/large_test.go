package session_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// A largeCase is an engine's word for a hash join, its columns, and the pairs of them that can be compared.
type largeCase struct {
	engine          *session.Engine
	explain, hashed string
	definition      string
	pairs           []string
}

var largeCases = []largeCase{
	{engine.MariaDB, "EXPLAIN", "hash_ALL", "a INT, u BIGINT UNSIGNED, d DECIMAL(30, 22), f DOUBLE, s VARCHAR(20), t VARCHAR(20) COLLATE utf8mb4_bin, w DATE, x DATETIME",
		[]string{"a a", "a u", "a d", "d d", "d f", "a f", "f f", "s s", "t t", "s t", "a s", "w x", "w w"}},
	{engine.Postgres, "EXPLAIN", "Hash Join", "a int, u bigint, d numeric, f float8, s varchar(20), t char(20), w date, x timestamp",
		[]string{"a a", "a u", "a d", "d d", "d f", "a f", "f f", "s s", "t t", "s t", "w x", "w w"}},
	{engine.SQLite, "EXPLAIN QUERY PLAN", "AUTOMATIC", "a INT, u, d NUMERIC, f REAL, s TEXT COLLATE NOCASE, t TEXT COLLATE RTRIM, w TEXT, x",
		[]string{"a a", "a u", "a d", "u u", "u f", "a f", "f f", "s s", "t t", "s t", "t s", "a s", "u s", "w x"}},
}

func largeRow(r *rand.Rand, id int) string {
	text := func() string {
		return pick(r, "NULL", "''", "'2'", "'a'", "'A '", "'á'", "'abcdefghij'", "'ABCDEFGHIJ  '", "'ábcdefghij'", "'abcdefghiя'", "'@'", "'`'")
	}
	return fmt.Sprintf("(%d, %s, %s, %s, %s, %s, %s, %s, %s)", id, pick(r, "NULL", "-300", "0", "2", "10", fmt.Sprint(r.IntN(500))),
		pick(r, "NULL", "0", "2", "2.0", "10", "5000000000"), pick(r, "NULL", "0", "2", "2.00", "10.0", "1.5", "1.50", "-300"),
		pick(r, "NULL", "0", "-0e0", "1.5", "2", "1e1"), text(), text(), pick(r, "NULL", "'2024-01-01'", "'2024-01-02'"),
		pick(r, "NULL", "'2024-01-01'", "'2024-01-02 12:00:00'"))
}

// eachLarge runs a test on each engine, with the same rows in plain and keyed, and a few in few.
func eachLarge(t *testing.T, rows int, test func(*client, *rand.Rand, largeCase)) {
	t.Helper()
	for _, lc := range largeCases {
		t.Run(lc.engine.Name, func(t *testing.T) {
			r, c := rand.New(rand.NewPCG(4, 0)), connect(t, open(t, session.Options{Engine: lc.engine}))
			values := make([]string, rows)
			for i, id := range r.Perm(rows) {
				values[i] = largeRow(r, id)
			}
			c.run("CREATE TABLE plain (id INT, "+lc.definition+")", "CREATE TABLE few (id INT, "+lc.definition+")",
				"CREATE TABLE keyed (id INTEGER PRIMARY KEY, "+lc.definition+")", "INSERT INTO plain VALUES "+strings.Join(values, ","),
				"INSERT INTO keyed SELECT * FROM plain", "INSERT INTO few SELECT * FROM plain WHERE id < 25",
				"CREATE INDEX k0 ON keyed (a)", "CREATE INDEX k1 ON keyed (u, d DESC)", "CREATE INDEX k2 ON keyed (s)")
			test(c, r, lc)
		})
	}
}

// agree holds a query against one that must succeed.
func (c *client) agree(query, oracle string) {
	c.t.Helper()
	c.rows = nil
	c.run(oracle)
	c.expect(query, strings.Join(c.rows, ", "))
}

// TestHashJoinsChangeNoResult holds equalities against the same ones hidden from the planner.
func TestHashJoinsChangeNoResult(t *testing.T) {
	eachLarge(t, 1100, func(c *client, r *rand.Rand, lc largeCase) {
		for _, pair := range lc.pairs {
			for _, shape := range []string{
				"SELECT COUNT(*), SUM(l.id * r.id) FROM few l JOIN %s r ON %s",
				"SELECT COUNT(*), COUNT(r.id), SUM(l.id + r.id) FROM few l LEFT JOIN %s r ON %s AND r.id > 1000",
				"SELECT l.id FROM few l WHERE NOT EXISTS (SELECT 1 FROM %s r WHERE %s AND r.id < l.id) ORDER BY 1",
				"SELECT l.id, (SELECT r.id FROM %s r WHERE %s ORDER BY r.id DESC LIMIT 1) FROM few l ORDER BY 1",
			} {
				left, right, _ := strings.Cut(pair, " ")
				equal := "l." + left + " = r." + right + pick(r, "", "", " AND r.u = l.u", " AND (r.w, r.a) = (l.w, l.a)")
				inner := pick(r, "plain", "plain", "keyed", "(SELECT * FROM plain)", "(SELECT * FROM plain LIMIT 2000)")
				c.agree(fmt.Sprintf(shape, inner, equal), fmt.Sprintf(shape, inner, "COALESCE("+equal+", 1 = 0)"))
			}
		}
		// So many searches of an index give way to a hash table in the middle of the join.
		c.expect("SELECT COUNT(*), SUM(r.id) FROM plain l LEFT JOIN keyed r ON r.id = l.id + 100", fmt.Sprint(1100, (100+1099)*1000/2))
		if plan := c.try(lc.explain + " SELECT 1 FROM plain l JOIN plain r ON l.a = r.a"); !strings.Contains(plan, lc.hashed) {
			c.t.Errorf("the plan is %s", plan)
		}
	})
}

func TestLeftJoinsThatHoldTheKeptTable(t *testing.T) {
	eachLarge(t, 6000, func(c *client, r *rand.Rand, lc largeCase) {
		c.run("DELETE FROM few WHERE id > 8")
		for _, pair := range lc.pairs {
			left, right, _ := strings.Cut(pair, " ")
			equal := "l." + left + " = r." + right
			shape := pick(r,
				"SELECT l.id, COUNT(*), SUM(r.id) FROM few l LEFT JOIN plain r ON %s AND r.id > 5990 - l.id AND l.id <> 3 GROUP BY l.id ORDER BY l.id",
				"SELECT l.id, r.id, k.id FROM few l LEFT JOIN plain r ON %s AND r.id < 9 LEFT JOIN keyed k ON k.id = r.a WHERE l.id > 1 ORDER BY 1, 2",
				"SELECT l.id FROM few l LEFT JOIN plain r ON %s AND r.id < 3 WHERE r.id IS NULL ORDER BY l.id",
				"SELECT COUNT(*), COUNT(r.one) FROM few l LEFT JOIN (SELECT plain.*, 1 AS one FROM plain) r ON %s")
			c.agree(fmt.Sprintf(shape, equal), fmt.Sprintf(shape, "COALESCE("+equal+", 1 = 0)"))
		}
	})
}

// TestPlansForLargeTablesChangeNoResult covers merged searches, searches that give way to a scan,
// reads of an index alone, and the ends and orders of indexes with NULLs.
func TestPlansForLargeTablesChangeNoResult(t *testing.T) {
	eachLarge(t, 6000, func(c *client, r *rand.Rand, _ largeCase) {
		condition := func() string {
			n := fmt.Sprint(r.IntN(500))
			return pick(r, "a = "+n, "a > "+n, "a >= -300", "a IS NULL", "id < "+n, "id > "+n, "a IN (SELECT id - 300 FROM plain WHERE id > "+n+")", "u = 2", "u = 10 AND d < 2", "s = 'a' AND id > "+n,
				"(a, u) IN ((2, 2), (10, 0), (0, 2), (2, 10), (-300, 0), (7, 7), (8, 8), ("+n+", 2))")
		}
		for range 140 {
			where := pick(r, condition(), condition()+" OR "+condition(), "a < 400 AND (a = 7 OR a > 390 OR id < 50)", "1 = 1")
			shape := pick(r, "SELECT COUNT(*), SUM(a), SUM(id) FROM %s", "SELECT COUNT(a), SUM(a) FROM %s", "SELECT COUNT(w), SUM(id) FROM %s",
				"SELECT MIN(a), MAX(a), MAX(id) + 1 FROM %s", "SELECT id FROM %s ORDER BY id DESC LIMIT 300",
				"SELECT a FROM %s ORDER BY a LIMIT 20 OFFSET 4990", "SELECT a FROM %s ORDER BY a DESC LIMIT 30 OFFSET 990",
				"SELECT d * 2 > 3, d IS NULL FROM %s ORDER BY d LIMIT 900", "SELECT a, COUNT(*), COUNT(DISTINCT u) FROM %s GROUP BY a ORDER BY a",
				"SELECT a, SUM(id) FROM %s GROUP BY a HAVING COUNT(*) > 1 ORDER BY a DESC LIMIT 7 OFFSET 1", "SELECT id, u FROM %s ORDER BY id LIMIT 5 OFFSET 2",
				"SELECT id FROM %s ORDER BY a DESC, f, id LIMIT 40", "SELECT id FROM %s ORDER BY a, -id LIMIT 1010")
			c.agree(fmt.Sprintf(shape, "keyed WHERE "+where), fmt.Sprintf(shape, "plain WHERE COALESCE("+where+", 1 = 0)"))
		}
	})
}

func TestListsOfRowsKnowTheirNulls(t *testing.T) {
	eachLarge(t, 200, func(c *client, r *rand.Rand, _ largeCase) {
		for range 20 {
			var rows, options []string
			for range 9 {
				row := "(" + pick(r, "NULL", "0", "2", "10", "3", "4") + ", " + pick(r, "NULL", "'a'", "'A'", "'2'", "'b'", "'c'") + ")"
				rows, options = append(rows, row), append(options, "(a, s) = "+row)
			}
			c.agree("SELECT (a, s) IN ("+strings.Join(rows, ", ")+") FROM plain ORDER BY id", "SELECT "+strings.Join(options, " OR ")+" FROM plain ORDER BY id")
		}
	})
}

func TestSortsOfTextWithACommonStart(t *testing.T) {
	r, c := rand.New(rand.NewPCG(5, 0)), connect(t, open(t, session.Options{}))
	type row struct {
		text string
		n    int
	}
	var rows []row
	var values, want []string
	for n := range 3000 {
		text := pick(r, "customer number ", "customer number ", "CUSTOMER name ") + pick(r, "", "0000000000") + fmt.Sprint(r.IntN(20))
		rows, values = append(rows, row{strings.ToUpper(text), n}), append(values, fmt.Sprintf("('%s', %d)", text, n))
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(strings.Compare(b.text, a.text), b.n%7-a.n%7, a.n-b.n) })
	for _, sorted := range rows {
		want = append(want, fmt.Sprint(sorted.n))
	}
	c.run("CREATE TABLE t (s VARCHAR(40), n INT)", "INSERT INTO t VALUES "+strings.Join(values, ","))
	c.expect("SELECT n FROM t ORDER BY s DESC, n % 7 DESC", strings.Join(want, ", "))
	c.expect("SELECT n FROM t ORDER BY s DESC, n % 7 DESC LIMIT 300", strings.Join(want[:300], ", "))
}

func TestHashedRowsCanBeLockedAndChanged(t *testing.T) {
	c := connect(t, open(t, session.Options{Engine: engine.Postgres}))
	c.run("CREATE TABLE a (id int, n int)", "CREATE TABLE b (id int PRIMARY KEY, n int)",
		"INSERT INTO a SELECT i, 0 FROM generate_series(1, 2000) i", "INSERT INTO b SELECT i, i FROM generate_series(1, 2000) i",
		"UPDATE a SET n = b.n FROM b WHERE a.id = b.n - 1000", "UPDATE b SET n = -a.n FROM a WHERE b.id = a.id + 1000")
	c.expect("SELECT count(*) FROM a WHERE n = id + 1000", "1000")
	c.expect("SELECT count(*) FROM b WHERE n = -id", "1000")
	c.expect("SELECT a.id, b.id FROM a JOIN b ON a.n = -b.n ORDER BY a.id DESC LIMIT 2 FOR UPDATE", "1000 2000, 999 1999")
	c.run("DELETE FROM b USING a WHERE b.id = a.id AND a.n = 0")
	c.expect("SELECT min(id), max(id) FROM b", "1 1000")
}

package session_test

import (
	"strings"
	"testing"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/value"
)

func TestUnsupportedSQLIsNamed(t *testing.T) {
	c := connect(t, open(t, session.Options{}))
	c.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)")
	for statement, feature := range map[string]string{
		"SELECT GROUP_CONCAT(n) OVER () FROM t":           "window function",
		"UPDATE t JOIN t AS u SET t.n = 1 LIMIT 1":        "multi-table UPDATE",
		"SELECT * FROM t INTO OUTFILE 'x'":                "INTO a file",
		"CREATE TABLE u (a INT) ENGINE = MyISAM":          "MyISAM",
		"CREATE TABLE u (a TEXT COLLATE latin2_bin)":      "latin2_bin",
		"CREATE TABLE u (a INT) PARTITION BY HASH (a)":    "partitions",
		"CREATE TABLE u (a INT) WITH SYSTEM VERSIONING":   "SYSTEM VERSIONING",
		"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW": "CREATE TRIGGER",
		"GRANT SELECT (n) ON t TO ann":                    "privileges on columns",
		"SET sql_safe_updates = 1":                        "sql_safe_updates",
		"SET sql_mode = 'ORACLE'":                         "ORACLE",
		"FLUSH TABLES WITH READ LOCK":                     "FLUSH TABLES",
	} {
		_, _, err := c.Query(statement, false, c)
		if report := engine.MariaDB.Dialect.Describe(err); report.Code != 1235 || !strings.Contains(report.Message, feature) {
			t.Errorf("%s: got %v, want 1235 naming %s", statement, report, feature)
		}
	}
}

func TestLimitsOnShape(t *testing.T) {
	c := connect(t, open(t, session.Options{}))
	c.run("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (5)")
	repeat := strings.Repeat
	for statement, want := range map[string]string{
		"SELECT " + repeat("(", 400) + "1" + repeat(")", 400):                       "1",
		"SELECT id FROM t WHERE id = 5" + repeat(" OR id = 6", 20_000):              "5",
		"SELECT id FROM t WHERE id IN (5" + repeat(", 6", 50_000) + ")":             "5",
		"SELECT " + repeat("9", 95) + " > 1":                                        "1",
		"SELECT " + repeat("(", 100_000) + "1":                                      "error 1473",
		"SELECT 1" + repeat(" + 1", 150_000):                                        "error 1473",
		"SELECT " + repeat("NOT ", 5000) + "1":                                      "error 1473",
		"SELECT 1 FROM t" + repeat(", t", 150_000):                                  "error 1473",
		"SELECT " + repeat("((SELECT ", 40) + "1" + repeat(") UNION SELECT 1)", 40): "error 1473",
		"SELECT 1" + repeat(" UNION SELECT 1", 3000):                                "error 1473",
		"SELECT LENGTH(REPEAT('x', 2000000000))":                                    "NULL",
		"SELECT 'open":                                                              "error 1064",
		"SELECT 1 /* open":                                                          "error 1064",
		"SELECT 1; SELECT 2":                                                        "error 1064",
		"SELECT \xff":                                                               "error 1300",
		" ":                                                                         "error 1065",
	} {
		c.expect(statement, want)
	}
}

// Statements that differ only in literals share a plan, which must not leak from one to the next.
func TestCachedPlans(t *testing.T) {
	instance := open(t, session.Options{})
	c, other := connect(t, instance), connect(t, instance)
	c.run("CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9))", "INSERT INTO t VALUES (1, 'b'), (2, 'a%')")
	for _, step := range [][2]string{
		{"SELECT id, s FROM t ORDER BY 1 LIMIT 1", "1 b"}, {"SELECT id, s FROM t ORDER BY 2 LIMIT 2", "2 a%, 1 b"},
		{"SELECT s FROM t WHERE id = 1", "b"}, {"SELECT s FROM t WHERE id = 1.5", ""}, {"SELECT s FROM t WHERE id = '2'", "a%"},
		{"SELECT id FROM t WHERE s LIKE 'a!%' ESCAPE '!'", "2"}, {"SELECT id FROM t WHERE s LIKE 'a!%' ESCAPE '#'", ""},
		{"SELECT id FROM t WHERE s = 'a' '%'", "2"}, {"SELECT id FROM t WHERE CAST(s AS CHAR(1)) = 'a'", "2"},
	} {
		c.expect(step[0], step[1])
	}
	const all = "SELECT * FROM t WHERE id = 1"
	c.expect(all, "1 b")
	other.run("ALTER TABLE t ADD COLUMN n INT DEFAULT 7")
	c.expect(all, "1 b 7")
	c.run("CREATE TEMPORARY TABLE t (id INT)")
	c.expect(all, "")
	c.run("CREATE DATABASE elsewhere", "USE elsewhere")
	c.expect(all, "error 1146")
}

func TestShowCreateTableReadsBack(t *testing.T) {
	c := connect(t, open(t, session.Options{}))
	c.run("CREATE TABLE `a``b` (id BIGINT UNSIGNED AUTO_INCREMENT, `x y` VARCHAR(9) BINARY NOT NULL DEFAULT 'it''s \\\\' COMMENT 'c', " +
		"n INT DEFAULT -1 CHECK (n <> 0), m INT DEFAULT (n * (n + 1)), w TIMESTAMP(3) DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, b BLOB, " +
		"up BIGINT UNSIGNED, PRIMARY KEY (id), UNIQUE (`x y`, n DESC), KEY (b(4)), FOREIGN KEY (up) REFERENCES `a``b` (id) ON DELETE SET NULL, " +
		"CHECK (m IN (0, 2) OR `x y` LIKE 'a%')) AUTO_INCREMENT = 9 COMMENT 'é'")
	const show = "SHOW CREATE TABLE `a``b`"
	shown := c.try(show)
	c.run("DROP TABLE `a``b`", strings.TrimPrefix(shown, "a`b "), "INSERT INTO `a``b` () VALUES ()")
	c.expect(show, strings.Replace(shown, "=9", "=10", 1))
	c.expect("SELECT id, `x y`, n, m FROM `a``b`", `9 it's \ -1 0`)
}

func TestLocksUnsafeForBinlog(t *testing.T) {
	globals := dialect.Defaults(engine.MariaDB.Dialect)
	variable, err := engine.MariaDB.Dialect.Variable("innodb_locks_unsafe_for_binlog")
	must(t, err)
	globals.Set(variable, value.Bool(true))
	instance := open(t, session.Options{Globals: globals})
	c, other := connect(t, instance), connect(t, instance)
	c.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (10, 0), (20, 1)", "BEGIN", "SELECT * FROM t", "UPDATE t SET n = 5 WHERE n = 1")
	other.run("SET innodb_lock_wait_timeout = 0", "INSERT INTO t VALUES (15, 0), (30, 0)", "UPDATE t SET n = 2 WHERE id = 10")
	other.expect("DELETE FROM t WHERE id = 20", "error 1205")
	c.expect("SELECT * FROM t", "10 0, 20 5")
	c.expect("SET GLOBAL innodb_locks_unsafe_for_binlog = OFF", "error 1238")
}

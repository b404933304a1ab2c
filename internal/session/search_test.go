package session_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// A vocabulary is what random conditions are made of: each column's literals, and under "" the constant conditions.
type vocabulary struct {
	literals map[string][]string
	nullSafe string
}

var literals = map[string][]string{
	"":   {"0", "1", "NULL"},
	"id": {"0", "7", "20", "33.5", "'12'", "59", "1e1", "99999999999999999999", "-1"},
	"a":  {"NULL", "0", "1", "2", "3", "1.5", "'2'", "-1"},
	"d":  {"NULL", "0", "0.50", "1.5", "-2.25", "1", "1.499"},
	"s":  {"NULL", "''", "'a'", "'A '", "'ab'", "'áb'", "'abc'", "'b'", "'я'", `'a\t'`},
	"w":  {"NULL", "'2024-01-01'", "'2024-01-02'", "'2024-01-01 12:00:00'", "20240103"},
}

var postgresLiterals = map[string][]string{
	"":   {"false", "true", "NULL"},
	"id": {"0", "7", "20", "33.5", "'12'", "59", "1e1", "5000000000", "99999999999999999999", "-1"},
	"a":  {"NULL", "0", "1", "2", "3", "1.5", "'2'", "-1"},
	"d":  literals["d"],
	"s":  literals["s"],
	"w":  {"NULL", "'2024-01-01'", "'2024-01-02'", "timestamp '2024-01-01 12:00:00'", "timestamptz '2024-01-02 00:00:00+00'"},
}

var columns = []string{"id", "a", "d", "s", "w"}

func pick(r *rand.Rand, options ...string) string { return options[r.IntN(len(options))] }

func (v vocabulary) condition(r *rand.Rand, depth int) string {
	column := pick(r, columns...)
	literal := func() string { return pick(r, v.literals[column]...) }
	switch n := r.IntN(10); {
	case depth > 0 && n < 5:
		return "(" + v.condition(r, depth-1) + pick(r, " AND ", " AND ", " OR ") + v.condition(r, depth-1) + ")"
	case r.IntN(8) == 0:
		return pick(r, append(v.literals[""], literal()+" IS NULL")...)
	case n < 6:
		return column + pick(r, " = ", " = ", " < ", " <= ", " > ", " >= ", " <> ", v.nullSafe) + literal()
	case n < 7:
		return column + pick(r, "", " NOT") + " BETWEEN " + literal() + " AND " + literal()
	case n < 8:
		list := literal()
		for range r.IntN(12) {
			list += ", " + literal()
		}
		return column + pick(r, "", " NOT") + " IN (" + list + ")"
	case n < 9:
		return column + pick(r, " IS NULL", " IS NOT NULL", " IN (SELECT "+column+" FROM plain WHERE id < 4)")
	}
	return "s LIKE " + pick(r, "'a%'", "'ab_'", "'a %'", "'Я%'", "'%b'", "'ab'")
}

// TestIndexesChangeNoResult holds searches of an indexed table, through cached plans, against a
// table without any key on which the condition is only evaluated.
func TestIndexesChangeNoResult(t *testing.T) {
	r, c := rand.New(rand.NewPCG(1, 0)), connect(t, open(t, session.Options{}))
	const definition = "id INT, a TINYINT, d DECIMAL(4, 2), s VARCHAR(5), w DATE"
	c.run("SET sql_mode = ''", "CREATE TABLE plain ("+definition+")",
		"CREATE TABLE keyed ("+definition+", PRIMARY KEY (id), KEY k0 (a, d DESC), KEY k1 (s), KEY k2 (s(1) DESC, a), KEY k3 (w DESC, s), UNIQUE k4 (d, id))")
	for id := range 60 {
		row := fmt.Sprintf("(%d, %s, %s, %s, %s)", id, pick(r, literals["a"]...), pick(r, literals["d"]...), pick(r, literals["s"]...), pick(r, literals["w"]...))
		c.run("INSERT INTO plain VALUES "+row, "INSERT INTO keyed VALUES "+row)
	}
	for range 4000 {
		condition, hint := vocabulary{literals, " <=> "}.condition(r, 2), pick(r, "", " FORCE INDEX (k0)", " FORCE INDEX (k1)", " FORCE INDEX (k2)", " FORCE INDEX (k3)", " FORCE INDEX (k4)")
		tail := " ORDER BY " + pick(r, "id", "id DESC", "a, d DESC, id", "a DESC, d, id DESC", "s, id", "d, id") + pick(r, "", " LIMIT 3", " LIMIT 2, 5")
		search, evaluation := " WHERE "+condition+tail, " WHERE COALESCE("+condition+", 0)"+tail
		if r.IntN(10) == 0 && !strings.Contains(tail, "2, 5") {
			set := " SET " + pick(r, "a = (a + 1) % 4", "d = -d", "s = REVERSE(s)")
			c.run("UPDATE keyed"+hint+set+search, "UPDATE plain"+set+evaluation)
		}
		c.expect("SELECT * FROM keyed"+hint+search+pick(r, "", " FOR UPDATE", " LOCK IN SHARE MODE"), c.try("SELECT * FROM plain"+evaluation))
		if t.Failed() {
			return
		}
	}
}

// TestIndexesChangeNoResultInPostgres does the same with late locks, through derived tables too.
func TestIndexesChangeNoResultInPostgres(t *testing.T) {
	r, c := rand.New(rand.NewPCG(3, 0)), connect(t, open(t, session.Options{Engine: engine.Postgres}))
	const definition = "id int, a smallint, d numeric(4, 2), s varchar(5), w date"
	c.run("SET TIME ZONE 'Asia/Tokyo'", "CREATE TABLE plain ("+definition+")", "CREATE TABLE keyed ("+definition+", PRIMARY KEY (id), UNIQUE (d, id))",
		"CREATE INDEX ON keyed (a, d DESC)", "CREATE INDEX ON keyed (s)", "CREATE INDEX ON keyed (w DESC, s)")
	for id := range 60 {
		row := fmt.Sprint(id)
		for _, column := range columns[1:] {
			row += ", " + pick(r, postgresLiterals[column]...)
		}
		c.run("INSERT INTO plain VALUES ("+row+")", "INSERT INTO keyed VALUES ("+row+")")
	}
	for range 3000 {
		condition := vocabulary{postgresLiterals, " IS NOT DISTINCT FROM "}.condition(r, 2)
		search, evaluation := " WHERE "+condition, " WHERE coalesce("+condition+", false)"
		if r.IntN(10) == 0 {
			set := " SET " + pick(r, "a = (a + 1) % 4", "d = -d", "s = reverse(s)")
			c.run("UPDATE keyed"+set+search, "UPDATE plain"+set+evaluation)
		}
		tail := " ORDER BY " + pick(r, "id", "id DESC", "a, d DESC, id", "a NULLS FIRST, d DESC NULLS LAST, id", "s, id", "d, id", "d NULLS FIRST, id") +
			pick(r, "", " LIMIT 3", " LIMIT 5 OFFSET 2")
		c.run("SELECT FROM plain" + evaluation + " LIMIT 0") // two errors must not pass for agreement
		c.expect("SELECT * FROM "+pick(r, "keyed", "keyed", "(SELECT * FROM keyed) k")+search+tail+pick(r, "", " FOR UPDATE", " FOR KEY SHARE"),
			c.try("SELECT * FROM plain"+evaluation+tail))
		if t.Failed() {
			return
		}
	}
}

func TestJoinOrderFollowsGrowth(t *testing.T) {
	instance := open(t, session.Options{})
	c, other := connect(t, instance), connect(t, instance)
	const join = "SELECT a.id FROM a JOIN b ON a.id = b.id FOR UPDATE NOWAIT"
	c.run("CREATE TABLE a (id INT PRIMARY KEY)", "CREATE TABLE b (id INT PRIMARY KEY)", "INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (1)", join)
	other.run("INSERT INTO a VALUES (2), (3), (4), (5)", "BEGIN", "DELETE FROM a WHERE id = 5")
	c.expect(join, "1")
}

func TestLargeSorts(t *testing.T) {
	r, c := rand.New(rand.NewPCG(2, 0)), connect(t, open(t, session.Options{}))
	var numbers []int
	var rows []string
	for range 6000 {
		numbers = append(numbers, r.IntN(3000))
		rows = append(rows, fmt.Sprintf("(%d)", numbers[len(numbers)-1]))
	}
	c.run("CREATE TABLE t (n INT)", "INSERT INTO t VALUES "+strings.Join(rows, ","))
	list := func(ns []int) string { return strings.ReplaceAll(strings.Trim(fmt.Sprint(ns), "[]"), " ", ", ") }
	slices.Sort(numbers)
	c.expect("SELECT n FROM t ORDER BY n LIMIT 100, 50", list(numbers[100:150]))
	numbers = slices.Compact(numbers)
	slices.Reverse(numbers)
	c.expect("SELECT DISTINCT n FROM t ORDER BY n DESC", list(numbers))
	c.expect("SELECT DISTINCT n FROM t ORDER BY n DESC LIMIT 20", list(numbers[:20]))
}

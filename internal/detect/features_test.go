package detect_test

import (
	"strings"
	"testing"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

func onDuplicate(e *session.Engine) string {
	if e == engine.MariaDB {
		return "ON DUPLICATE KEY UPDATE"
	}
	return "ON CONFLICT (id) DO UPDATE SET"
}

const features = `S: CREATE VIEW every AS SELECT * FROM t; CREATE VIEW named AS SELECT id, v, name AS label, w + 1 AS next FROM every
	S: CREATE TABLE o (id INT PRIMARY KEY, name VARCHAR(9), n INT); INSERT INTO o VALUES (1, 'a', 0)
	S: CREATE VIEW joined AS SELECT t.id, t.v, t.w, o.n FROM t JOIN o ON o.name = t.name
	S: CREATE TABLE g (id INT PRIMARY KEY, low INT, high INT, width INT GENERATED ALWAYS AS (high - low) STORED, CHECK (low <= high))
	S: INSERT INTO g (id, low, high) VALUES (1, 0, 5)
	S: CREATE TABLE big (id INT PRIMARY KEY, k INT, v INT)
	S: INSERT INTO big WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 600) SELECT i, i, 0 FROM n
	S: CREATE TABLE flag (v INT); INSERT INTO flag VALUES (0)`

// In each case A's statement comes first and B's commits before A ends, or the other way round. A
// flag orders them the opposite way, so there is a cycle exactly if the two statements depend.
func TestWhatAStatementDependsOn(t *testing.T) {
	const insertA, insertZ = "INSERT INTO t VALUES (4, 0, 0, 'a')", "INSERT INTO t VALUES (4, 0, 0, 'z')"
	set := func(assignment, id string) string { return "UPDATE t SET " + assignment + " WHERE id = " + id }
	for _, tc := range []struct {
		only              *session.Engine
		statement         string
		after             bool // it runs after the writes
		related, innocent []string
	}{
		{nil, "SELECT v FROM named WHERE label = 'a'", false, []string{set("v = 2", "1"), set("name = 'a'", "2"), insertA}, []string{set("v = 2", "2"), set("w = 2", "1"), insertZ}},
		{nil, "SELECT id FROM named WHERE next = 2", false, []string{set("w = 1", "1")}, []string{set("v = 2", "1")}},
		{nil, "UPDATE every SET w = v WHERE name = 'z'", false, []string{insertZ}, []string{set("v = 2", "1"), insertA}},
		{nil, "SELECT v FROM joined", false, []string{set("v = 2", "1"), "DELETE FROM o"}, []string{set("w = 2", "1"), "UPDATE o SET n = 1"}},
		{nil, "SELECT count(*) FROM (SELECT * FROM t WHERE name = 'a') d", false, []string{insertA}, []string{set("v = 2", "1"), insertZ}},
		{nil, "SELECT id FROM (SELECT id, v AS x FROM t ORDER BY x DESC, id LIMIT 1) d", false, []string{set("v = 2", "2")}, []string{set("w = 2", "1")}},
		{nil, "WITH c AS (SELECT * FROM t WHERE id < 3) SELECT v FROM c", false, []string{set("v = 2", "1")}, []string{set("w = 2", "1"), set("v = 2", "3")}},
		{nil, "WITH RECURSIVE c AS (SELECT id, v FROM t WHERE id = 2 UNION SELECT t.id, t.v FROM c JOIN t ON t.id = c.v) SELECT id FROM c", false, []string{set("v = 3", "1")}, []string{set("v = 2", "3")}},
		{nil, "SELECT rank() OVER (ORDER BY v) FROM t WHERE id < 3", false, []string{set("v = 2", "1")}, []string{set("w = 2", "1"), set("v = 2", "3")}},
		{nil, "SELECT EXISTS (SELECT * FROM t WHERE name = 'a')", false, []string{set("name = 'z'", "1")}, []string{set("v = 2", "1"), insertZ}},
		{nil, "SELECT v FROM t WHERE NOT EXISTS (SELECT * FROM o WHERE o.name = t.name)", false, []string{set("v = 2", "2"), insertZ, "DELETE FROM o"}, []string{set("v = 2", "1"), insertA}},
		{nil, "SELECT v FROM t WHERE name IN (SELECT name FROM o)", false, []string{set("v = 2", "1"), set("name = 'a'", "2"), insertA}, []string{set("v = 2", "2"), set("name = 'c'", "2")}},
		{nil, "SELECT v FROM o LEFT JOIN t USING (name)", false, []string{insertA}, []string{set("v = 2", "2"), insertZ}},
		{nil, "SELECT big.v FROM t LEFT JOIN big ON big.k = t.id", false, []string{"UPDATE big SET v = 1 WHERE id = 3"}, []string{"UPDATE big SET v = 1 WHERE id = 9"}},
		{nil, "SELECT width FROM g", false, []string{"UPDATE g SET low = 1"}, []string{"UPDATE g SET low = 1, high = 6"}},
		{nil, "UPDATE g SET low = 1", true, []string{"UPDATE g SET low = 2"}, []string{"UPDATE g SET high = 9"}},
		{nil, "UPDATE g SET low = 7", true, []string{"UPDATE g SET high = 9"}, nil},
		{nil, "INSERT INTO t VALUES (1, 0, 0, 'x') UPSERT v = t.w", true, []string{set("w = 2", "1")}, []string{set("name = 'z'", "1")}},
		{nil, "INSERT INTO t VALUES (1, 0, 0, 'x') UPSERT v = 5 RETURNING w", true, []string{set("w = 2", "1")}, []string{set("name = 'z'", "1")}},
		{engine.MariaDB, "REPLACE INTO t VALUES (1, 2, 0, 'a')", true, []string{set("v = 2", "1")}, []string{set("v = 2", "2")}},
		{engine.MariaDB, "UPDATE o JOIN t ON t.id = o.id SET o.n = t.v", true, []string{set("v = 2", "1")}, []string{set("w = 2", "1")}},
		{engine.Postgres, "UPDATE o SET n = t.v FROM t WHERE t.id = 1 AND t.id = o.id", false, []string{set("v = 2", "1")}, []string{set("w = 2", "1"), set("v = 2", "2")}},
		{engine.Postgres, "SELECT v FROM t WHERE name = ANY (ARRAY['a', 'b'])", false, []string{set("v = 2", "2"), insertA}, []string{set("v = 2", "3"), insertZ}},
		{engine.Postgres, "DECLARE c CURSOR FOR SELECT v FROM t WHERE name = 'a'; FETCH c", false, []string{set("v = 2", "1")}, []string{set("v = 2", "2")}},
	} {
		for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
			statement := strings.Replace(tc.statement, "UPSERT", onDuplicate(e), 1)
			first, last := statement, "SELECT v FROM flag"
			if tc.after {
				first, last = last, first
			}
			for i, write := range append(tc.related, tc.innocent...) {
				if tc.only != nil && tc.only != e {
					break
				}
				s := readCommitted(t, e, detect.Options{})
				s.play(features + "\nA: BEGIN; " + first + "\nB: BEGIN; " + write + "; UPDATE flag SET v = 1; COMMIT\nA: " + last + "; COMMIT")
				if want := i < len(tc.related); (s.found() != "") != want {
					t.Errorf("%s: %s and %s: want a report: %t, got %v", e.Name, statement, write, want, s.Detector().Reports())
				}
			}
		}
	}
}

func TestGetOrCreate(t *testing.T) {
	const find, create = "A: SELECT id FROM u WHERE name = 'x'", "INSERT INTO u VALUES (2, 'x')"
	const race = "S: CREATE TABLE u (id INT PRIMARY KEY, name VARCHAR(9) UNIQUE)\n" + find + "\nB: INSERT INTO u VALUES (1, 'x')\n"
	const use = "\nA: UPDATE t SET w = 1 WHERE id = 1"
	for e, ignoring := range map[*session.Engine]string{
		engine.MariaDB: strings.Replace(create, "INTO", "IGNORE", 1), engine.Postgres: create + " ON CONFLICT DO NOTHING",
	} {
		within := func(script string) string { return "A: BEGIN\n" + race + script + "\nA: COMMIT" }
		for script, want := range map[string]string{
			within("A: " + ignoring):                                                      "",
			within("A: " + ignoring + "\n" + find + use):                                  "",
			within("A: SAVEPOINT p\nA: " + create + "!\nA: ROLLBACK TO p\n" + find + use): "",
			traced(1, race+"A: "+create) + "!\n" + traced(1, find):                        "",
			within("A: " + ignoring + use):                                                "phantom G-single",
			within(find):                                                                  "phantom G-single",
		} {
			s := readCommitted(t, e, detect.Options{})
			if s.play(script); s.found() != want {
				t.Errorf("%s: got %v, want %q, for\n%s", e.Name, s.Detector().Reports(), want, script)
			}
		}
		if s := readCommitted(t, e, detect.Options{}); e == engine.MariaDB { // its snapshot still hides the row
			if s.play("A: SET tx_isolation = 'REPEATABLE-READ'\n" + within("A: "+ignoring+"\n"+find)); s.found() == "" {
				t.Error("a row that can be neither inserted nor found gave no report")
			}
		}
	}
}

func TestUpsertsAndKeys(t *testing.T) {
	for _, tc := range []struct {
		only               *session.Engine
		name, want, script string
	}{
		{nil, "an upsert of what was read", "lost update G-single", `A: SELECT v FROM t WHERE id = 1
			B: UPDATE t SET v = 2 WHERE id = 1
			A: INSERT INTO t VALUES (1, 2, 0, 'a') UPSERT v = 2`},
		{nil, "a relative upsert after a read", "non-repeatable read G-single", `A: SELECT v FROM t WHERE id = 1
			B: UPDATE t SET v = 2 WHERE id = 1
			A: INSERT INTO t VALUES (1, 2, 0, 'a') UPSERT v = t.v + 1`},
		{nil, "counters", "", `A: INSERT INTO t VALUES (4, 1, 0, 'a') UPSERT v = t.v + 1
			B: INSERT INTO t VALUES (4, 1, 0, 'a') UPSERT v = t.v + 1
			A: COMMIT`},
		{engine.MariaDB, "REPLACE with the same values", "lost update G-single", `A: SELECT v FROM t WHERE id = 1
			B: UPDATE t SET v = 0 WHERE id = 1
			A: REPLACE INTO t VALUES (1, 0, 0, 'a')`},
		{engine.Postgres, "an upsert's version check", "", `A: SELECT v, w FROM t WHERE id = 1
			B: UPDATE t SET v = 2, w = 1 WHERE id = 1
			A: INSERT INTO t VALUES (1, 5, 1, 'a') UPSERT v = excluded.v, w = excluded.w WHERE t.w = excluded.w - 1`},
		{engine.Postgres, "children without an index", "read skew G-single", `S: CREATE TABLE c (p INT REFERENCES t, n INT); INSERT INTO c VALUES (1, 0)
			A: SELECT v FROM t WHERE id = 2
			B: BEGIN; DELETE FROM c; UPDATE t SET v = 2 WHERE id = 2; COMMIT
			A: DELETE FROM t WHERE id = 1`},
		{engine.Postgres, "another's children", "", `S: CREATE TABLE c (p INT REFERENCES t, n INT); INSERT INTO c VALUES (3, 0)
			A: SELECT v FROM t WHERE id = 2
			B: BEGIN; DELETE FROM c; UPDATE t SET v = 2 WHERE id = 2; COMMIT
			A: DELETE FROM t WHERE id = 1`},
	} {
		for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
			if tc.only != nil && tc.only != e {
				continue
			}
			s := readCommitted(t, e, detect.Options{})
			if s.play("A: BEGIN\n" + strings.ReplaceAll(tc.script, "UPSERT", onDuplicate(e)) + "\nA: COMMIT"); s.found() != tc.want {
				t.Errorf("%s, %s: got %v, want %q", e.Name, tc.name, s.Detector().Reports(), tc.want)
			}
		}
	}
}

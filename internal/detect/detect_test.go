package detect_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

const shop = `S: CREATE TABLE t (id INT PRIMARY KEY, v INT CHECK (v >= 0), w INT, name VARCHAR(9))
	S: INSERT INTO t VALUES (1, 1, 0, 'a'), (2, 1, 0, 'b'), (3, 1, 0, 'c')`

func readCommitted(t *testing.T, e *session.Engine, o detect.Options) *stage {
	t.Helper()
	s := newStage(t, e, &o)
	t.Cleanup(s.close)
	if s.play(shop); e == engine.MariaDB {
		s.play("A: SET tx_isolation = 'READ-COMMITTED'\nB: SET tx_isolation = 'READ-COMMITTED'")
	}
	return s
}

func TestKindsAndSafePatterns(t *testing.T) {
	for _, tc := range []struct{ name, want, script string }{
		{"the same value twice", "lost update G-single", `A: SELECT v FROM t WHERE id = 1
			B: SELECT v FROM t WHERE id = 1; UPDATE t SET v = 0 WHERE id = 1
			A: UPDATE t SET v = 0 WHERE id = 1
			B: COMMIT`},
		{"on call", "write skew G2-item", `A: SELECT count(*) FROM t WHERE v = 1
			B: SELECT count(*) FROM t WHERE v = 1; UPDATE t SET v = 0 WHERE id = 2
			A: UPDATE t SET v = 0 WHERE id = 1`},
		{"check and insert", "write skew G2", `A: SELECT id FROM t WHERE name = 'x'
			B: SELECT id FROM t WHERE name = 'x'; INSERT INTO t VALUES (4, 0, 0, 'x')
			A: INSERT INTO t VALUES (5, 0, 0, 'x')`},
		{"check and insert other names", "", `A: SELECT id FROM t WHERE upper(name) = 'Y'
			B: SELECT id FROM t WHERE upper(name) = 'X'; INSERT INTO t VALUES (4, 0, 0, 'x')
			A: INSERT INTO t VALUES (5, 0, 0, 'y')`},
		{"transfer", "read skew G-single", `A: SELECT v FROM t WHERE id = 1
			B: UPDATE t SET v = v + 1 WHERE id < 3; COMMIT
			A: SELECT v FROM t WHERE id = 2`},
		{"read twice", "non-repeatable read G-single", `A: SELECT v FROM t WHERE id = 1
			B: UPDATE t SET v = 2 WHERE id = 1; COMMIT
			A: SELECT v FROM t WHERE id = 1`},
		{"count twice", "phantom G-single", `A: SELECT count(*) FROM t WHERE v > 0
			B: INSERT INTO t VALUES (4, 1, 0, 'd'); COMMIT
			A: SELECT count(*) FROM t WHERE v > 0`},
		{"a row that still matches", "", `A: SELECT count(*) FROM t WHERE v > 0
			B: UPDATE t SET v = 2; COMMIT
			A: SELECT count(*) FROM t WHERE v > 0`},
		{"another column", "", `A: SELECT v FROM t WHERE id = 1
			B: UPDATE t SET v = 2 WHERE id = 1; COMMIT
			A: UPDATE t SET w = 1 WHERE id = 1`},
		{"beyond a limit", "", `A: SELECT v FROM t ORDER BY id LIMIT 1
			B: UPDATE t SET v = 2 WHERE id = 3; COMMIT
			A: SELECT v FROM t WHERE id = 3`},
		{"a join's other rows", "", `A: SELECT b.name FROM t a JOIN t b ON b.w = a.v WHERE a.id = 1
			B: UPDATE t SET name = 'z' WHERE id = 3; COMMIT
			A: SELECT name FROM t WHERE id = 3`},
		{"relative updates", "", `A: UPDATE t SET v = v + 1 WHERE id = 1
			B: UPDATE t SET v = v + 1 WHERE id = 1
			A: COMMIT`},
		{"FOR UPDATE", "", `A: SELECT v FROM t WHERE id = 1 FOR UPDATE
			B: SELECT v FROM t WHERE id = 1 FOR UPDATE; UPDATE t SET v = 3 WHERE id = 1
			A: UPDATE t SET v = 2 WHERE id = 1; COMMIT`},
		{"a version check, retried", "", `A: SELECT v, w FROM t WHERE id = 1
			B: SELECT v, w FROM t WHERE id = 1; UPDATE t SET v = 2, w = 1 WHERE id = 1 AND w = 0
			A: UPDATE t SET v = 2, w = 1 WHERE id = 1 AND w = 0
			B: COMMIT
			A: SELECT v, w FROM t WHERE id = 1; UPDATE t SET v = 3, w = 2 WHERE id = 1 AND w = 1`},
		{"a version check, ignored", "non-repeatable read G-single", `A: SELECT v, w FROM t WHERE id = 1
			B: UPDATE t SET v = 2, w = 1 WHERE id = 1 AND w = 0; COMMIT
			A: UPDATE t SET v = 2, w = 1 WHERE id = 1 AND w = 0; INSERT INTO t VALUES (4, 0, 0, 'sold')`},
		{"a queue", "", `A: SELECT id FROM t WHERE w = 0 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
			B: SELECT id FROM t WHERE w = 0 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED; UPDATE t SET w = 1 WHERE id = 2
			A: SELECT id FROM t WHERE w = 0 ORDER BY id LIMIT 2 FOR UPDATE SKIP LOCKED; UPDATE t SET w = 1 WHERE id = 1`},
		{"an undone write", "", `A: SELECT v FROM t WHERE id = 1
			B: UPDATE t SET v = 2 WHERE id = 1; COMMIT
			A: SAVEPOINT p; UPDATE t SET v = v + 5 WHERE id = 1; ROLLBACK TO p`},
		{"a key check", "phantom G-single", `S: CREATE TABLE c (p INT, FOREIGN KEY (p) REFERENCES t (id))
			A: SELECT id FROM t WHERE id = 4
			B: INSERT INTO t VALUES (4, 0, 0, 'd'); COMMIT
			A: INSERT INTO c VALUES (4)`},
	} {
		for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
			s := readCommitted(t, e, detect.Options{})
			if s.play("A: BEGIN\nB: BEGIN\n" + tc.script + "\nA: COMMIT\nB: COMMIT"); s.found() != tc.want {
				t.Errorf("%s, %s: got %v, want %q", e.Name, tc.name, s.Detector().Reports(), tc.want)
			}
		}
	}
}

func TestARowThatMovesAheadOfAGapLockingScanIsNotMissed(t *testing.T) {
	s := readCommitted(t, engine.MariaDB, detect.Options{})
	s.play(`S: CREATE INDEX v ON t (v)
		B: BEGIN; SELECT name FROM t WHERE id = 1 FOR UPDATE
		A: SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; BEGIN; SELECT name, v FROM t FORCE INDEX (v) WHERE v < 10; COMMIT
		B: UPDATE t SET v = 4 WHERE id = 3; COMMIT; UPDATE t SET v = 20 WHERE id = 3`)
	if s.found() != "" {
		t.Errorf("got %v", s.Detector().Reports())
	}
}

func TestDirtyReads(t *testing.T) {
	for ending, want := range map[string]string{
		"ROLLBACK": "dirty read G1a", "UPDATE t SET v = 3 WHERE id = 1; COMMIT": "dirty read G1b",
		"COMMIT": "", "UPDATE t SET w = 3 WHERE id = 1; COMMIT": "",
	} {
		s := readCommitted(t, engine.MariaDB, detect.Options{})
		s.play(`A: BEGIN; UPDATE t SET v = 2 WHERE id = 1
			B: SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED; SELECT v FROM t WHERE id = 1
			A: ` + ending)
		if s.found() != want {
			t.Errorf("%s: got %q, want %q", ending, s.found(), want)
		}
	}
}

// traced gives each session's statements a trace of its own, with a new span each time.
func traced(round int, script string) string {
	lines := strings.Split(script, "\n")
	for i, line := range lines {
		lines[i] += fmt.Sprintf(" /*route='%%2Fbuy',traceparent='00-%030x%x-%016x-01'*/", round, strings.TrimSpace(line)[0], i)
	}
	return strings.Join(lines, "\n")
}

const sale = `A: SELECT v FROM t WHERE id = %[1]d
	B: SELECT v FROM t WHERE id = %[1]d
	A: UPDATE t SET v = 0 WHERE id = %[1]d
	B: UPDATE t SET v = 0 WHERE id = %[1]d`

func TestUnitsOfWorkAreCountedByPattern(t *testing.T) {
	for _, e := range engine.All {
		s := readCommitted(t, e, detect.Options{})
		s.play(fmt.Sprintf(sale, 3))
		s.play(traced(1, fmt.Sprintf(sale, 1)+"\nB: SELECT v FROM t"))
		s.play(traced(2, fmt.Sprintf(sale, 2)))
		s.play(traced(3, `A: SELECT v, w FROM t WHERE id = 1
			B: UPDATE t SET v = 5, w = 1 WHERE id = 1 AND w = 0
			A: UPDATE t SET v = 6, w = 1 WHERE id = 1 AND w = 0
			A: SELECT v, w FROM t WHERE id = 1
			A: UPDATE t SET v = 7, w = 2 WHERE id = 1 AND w = 1`))
		if got, err := s.client("S").run("SELECT kind, occurrences FROM isola.anomalies"); got != "[[lost update 2]] 0" {
			t.Errorf("%s: got %s, %v: %v", e.Name, got, err, s.Detector().Reports())
		}
	}
}

func TestReportAndAllowList(t *testing.T) {
	const script = `A: BEGIN; SELECT v FROM t WHERE id = 1
		B: UPDATE t SET v = 5 WHERE id = 1
		A: UPDATE t SET v = 0 WHERE id = 1`
	var out strings.Builder
	s := readCommitted(t, engine.Postgres, detect.Options{Output: &out})
	s.play(script)
	if g := s.Detector().Graph(); len(g.Transactions) != 3 || !g.Edges[len(g.Edges)-1].OnCycle || g.Edges[0].OnCycle {
		t.Errorf("the graph of an open transaction is %+v", g)
	}
	s.play("A: COMMIT")
	pattern := s.Detector().Anomalies()[0].Pattern
	want := `ANOMALY: lost update (G-single) in database postgres
  A, committed at READ COMMITTED:
    SELECT v FROM t WHERE id = 1
    UPDATE t SET v = 0 WHERE id = 1
  B, committed at READ COMMITTED:
    UPDATE t SET v = 5 WHERE id = 1
  A read t (id = 1) without seeing what B did to it: v: 1 -> 5
  B wrote t (id = 1), and A wrote over it: v: 5 -> 0
  cure: compute the new value in the UPDATE itself, with the check in its WHERE; or read the row with FOR UPDATE, or use REPEATABLE READ, and retry on a conflict
  pattern: ` + pattern + "\n"
	if out.String() != want {
		t.Errorf("got\n%s", &out)
	}
	out.Reset()
	s = readCommitted(t, engine.Postgres, detect.Options{Output: &out, Allowed: []string{pattern}})
	if s.play(script + "; COMMIT"); len(s.Detector().Anomalies()) > 0 || out.Len() > 0 || s.found() == "" {
		t.Errorf("an allowed pattern gave %v", s.Detector().Reports())
	}
}

func TestAnOpenTransactionKeepsItsHistoryOrSaysSo(t *testing.T) {
	for updates, complete := range map[int]bool{1000: true, 34_000: false} {
		s := readCommitted(t, engine.MariaDB, detect.Options{})
		s.play("A: BEGIN; SELECT v FROM t WHERE id = 1\nB: UPDATE t SET v = 5 WHERE id = 1")
		for range updates {
			s.play("B: SELECT v FROM t WHERE id = 2")
		}
		s.play("A: UPDATE t SET v = 0 WHERE id = 1; COMMIT")
		if d := s.Detector(); (d.Incomplete() == "") != complete || (s.found() != "") != complete {
			t.Errorf("after %d others: found %q, incomplete %q", updates, s.found(), d.Incomplete())
		}
	}
}

func TestSafeWorkInParallelGivesNoReport(t *testing.T) {
	for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
		s := readCommitted(t, e, detect.Options{})
		var group sync.WaitGroup
		for worker := range 4 {
			connected, err := s.Connect(session.Login{Owner: true, Hosts: []string{"localhost"}, Database: e.Database})
			if err != nil {
				t.Fatal(err)
			}
			group.Go(func() {
				defer connected.Close()
				for i, c := 0, (&client{Session: connected}); i < 200; i++ {
					text := fmt.Sprintf("BEGIN; SELECT v FROM t WHERE id = %[1]d AND v > %[2]d FOR UPDATE; UPDATE t SET v = v + 1 WHERE id = %[1]d; COMMIT; "+
						"UPDATE t SET w = w + 1 WHERE id = 3; SELECT sum(w) FROM t WHERE v > %[2]d", 1+i%2, -worker)
					if _, err := c.run(text); err != nil {
						t.Error(err)
					}
					if i%100 == 0 {
						s.Detector().Graph()
					}
				}
			})
		}
		if group.Wait(); s.found() != "" || s.Detector().Incomplete() != "" {
			t.Errorf("%s: %v", e.Name, s.Detector().Reports())
		}
	}
}

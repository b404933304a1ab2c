package detect_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

var schedules = flag.Int("schedules", 150, "random schedules for each engine and level")

const (
	randomRows = "DELETE FROM t; INSERT INTO t VALUES (1, 1, 1, 1, 0), (2, 2, 2, 2, 1), (3, 2, 3, 3, 0), (5, 4, 5, 4, 1)"
	finalRows  = "SELECT * FROM t ORDER BY id"
)

func randomStatement(r *rand.Rand, fresh int, onDuplicate string) string {
	n := func() int { return 1 + r.IntN(5) }
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	where := pick(fmt.Sprint("id = ", n()), fmt.Sprint("id = ", n()), fmt.Sprint("k = ", n()), fmt.Sprint("u >= ", n()),
		fmt.Sprint("v % 2 = ", r.IntN(2)), fmt.Sprintf("v %% 2 = %d AND w = %d", r.IntN(2), r.IntN(2)), fmt.Sprintf("id = %d OR k = %d", n(), n()))
	return pick(
		"SELECT "+pick("*", "v", "w")+" FROM t WHERE "+where+" ORDER BY id"+pick("", "", " LIMIT 1"),
		"SELECT v, w FROM t WHERE "+where+" ORDER BY id DESC"+pick("", " LIMIT 1", " FOR UPDATE"),
		"SELECT count(*) FROM t WHERE "+where,
		fmt.Sprintf("SELECT a.id, b.v FROM t a JOIN t b ON b.k = a.id AND b.w <> a.w WHERE a.id = %d ORDER BY b.id", n()),
		fmt.Sprintf("SELECT id FROM t WHERE v > (SELECT max(v) FROM t WHERE %s) ORDER BY id", where),
		fmt.Sprintf("UPDATE t SET v = %s WHERE %s", pick("v + 1", fmt.Sprint(fresh)), where),
		fmt.Sprintf("UPDATE t SET w = %s WHERE %s", pick("1 - w", "0", "1"), where),
		fmt.Sprintf("UPDATE t SET %s = %d WHERE id = %d", pick("k", "u", "id"), n(), n()),
		pick(
			"SELECT "+pick("v", "w", "id")+" FROM "+pick("seen", "(SELECT * FROM seen) d", "(SELECT * FROM t) d")+" WHERE "+where+" ORDER BY id",
			"WITH c AS (SELECT * FROM t WHERE "+where+") SELECT "+pick("v", "w", "sum(v) OVER (ORDER BY id)")+" FROM c ORDER BY id",
			"SELECT v FROM t a WHERE "+pick("", "NOT ")+"EXISTS (SELECT * FROM t WHERE k = a.id AND ("+where+")) ORDER BY id",
			"SELECT v FROM t WHERE w IN (SELECT w FROM seen WHERE "+where+") ORDER BY id",
			fmt.Sprintf("SELECT b.v FROM t a JOIN t b USING (w) WHERE a.id = %d ORDER BY b.id", n()),
			fmt.Sprintf("UPDATE seen SET w = 1 - w WHERE %s", where),
			fmt.Sprintf("INSERT INTO t VALUES (%d, 1, NULL, %d, 0) %s v = %s", n(), fresh, onDuplicate, pick("t.v + 1", "t.w", "t.k")),
		),
		pick(fmt.Sprint("DELETE FROM t WHERE id = ", n()), fmt.Sprintf("INSERT INTO t VALUES (%d, %d, %d, %d, 0)", n()+1, n(), n()+1, fresh)),
	)
}

type step struct{ text, outcome string }

// interleave plays three random transactions, and returns the steps of those that commit.
func interleave(s *stage, r *rand.Rand, begin string) (committed [][]step, log string) {
	names, left, done := []string{"A", "B", "C"}, map[string][]string{}, map[string][]step{}
	for i, name := range names {
		left[name] = []string{begin}
		for j := range 2 + r.IntN(2) {
			left[name] = append(left[name], randomStatement(r, 100*(i+1)+11*j, onDuplicate(s.Engine)))
		}
		left[name] = append(left[name], []string{"COMMIT", "ROLLBACK"}[r.IntN(8)/7])
	}
	s.meanwhile = func() bool {
		ready := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return len(left[name]) == 0 || s.client(name).busy })
		if len(ready) == 0 {
			return false
		}
		name := ready[r.IntN(len(ready))]
		text := left[name][0]
		log += fmt.Sprintf("%s: %s\n", name, text)
		outcome, err := s.client(name).run(text)
		log += fmt.Sprintln("  ", name, outcome, err)
		switch left[name] = left[name][1:]; {
		case err != nil:
			left[name] = []string{"ROLLBACK"}
		case text == "COMMIT":
			committed = append(committed, done[name])
		case text != begin:
			done[name] = append(done[name], step{text, outcome})
		}
		return true
	}
	for s.meanwhile() {
	}
	return committed, log
}

func hasSerialOrder(c *client, order []step, rest [][]step, final step) bool {
	for i, next := range rest {
		if hasSerialOrder(c, slices.Concat(order, next), slices.Delete(slices.Clone(rest), i, i+1), final) {
			return true
		}
	}
	if _, err := c.run(randomRows); err != nil || len(rest) > 0 {
		return false
	}
	return !slices.ContainsFunc(append(order, final), func(st step) bool {
		outcome, err := c.run(st.text)
		return err != nil || outcome != st.outcome
	})
}

// The oracle replays the committed transactions in every serial order.
func TestEveryScheduleWithoutASerialOrderIsReported(t *testing.T) {
	for _, tc := range []struct {
		engine *session.Engine
		begin  string
	}{
		{engine.MariaDB, "SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED; BEGIN"},
		{engine.MariaDB, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN"},
		{engine.MariaDB, "SET innodb_snapshot_isolation = OFF; BEGIN"},
		{engine.MariaDB, "BEGIN"},
		{engine.MariaDB, "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; BEGIN"},
		{engine.Postgres, "BEGIN"},
		{engine.Postgres, "BEGIN ISOLATION LEVEL REPEATABLE READ"},
		{engine.Postgres, "BEGIN ISOLATION LEVEL SERIALIZABLE"},
	} {
		unordered, reports, wrong := 0, 0, 0
		for seed := 0; seed < *schedules && wrong < 2; seed++ {
			s := newStage(t, tc.engine, &detect.Options{})
			s.play("S: CREATE TABLE t (id INT PRIMARY KEY, k INT, u INT UNIQUE, v INT, w INT); CREATE INDEX k ON t (k)\nS: " + randomRows)
			s.play("S: CREATE VIEW seen AS SELECT * FROM t WHERE k < 5")
			committed, log := interleave(s, rand.New(rand.NewPCG(uint64(seed), 0)), tc.begin)
			final, _ := s.client("S").run(finalRows)
			found := s.Detector().Reports()
			ordered := hasSerialOrder(s.client("S"), nil, committed, step{finalRows, final})
			if !ordered && found == nil || found != nil && strings.Contains(tc.begin, "SERIALIZABLE") {
				wrong++
				t.Errorf("%s, seed %d: serial order %t, found %v\n%s", tc.engine.Name, seed, ordered, found, log)
			}
			if reports += min(1, len(found)); !ordered {
				unordered++
			}
			s.close()
		}
		// A cycle can be harmless by luck of the values, but not most of the time.
		if t.Logf("%s, %s: %d without a serial order, %d reported", tc.engine.Name, tc.begin, unordered, reports); reports > 2*unordered+5 {
			t.Errorf("%s, %s: too many reports", tc.engine.Name, tc.begin)
		}
	}
}

package lab

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/explore"
)

var (
	reductionSeeds = flag.Int("reduction-seeds", 56, "how many random sets of programs to explore both ways")
	firstSeed      = flag.Int("first-seed", 0, "the seed of the first")
)

// An observed run adds all that its sessions saw to a set.
type observed struct {
	*trial
	seen map[string]bool
}

func (o observed) End(complete bool) error {
	err := o.trial.End(complete)
	if complete {
		slices.SortStableFunc(o.outcomes, func(a, b Outcome) int { return cmp.Compare(a.Session, b.Session) })
		var text strings.Builder
		for _, outcome := range o.outcomes {
			fmt.Fprintf(&text, "%s: %s -> %s\n", outcome.Session, outcome.Statement, outcome)
		}
		o.seen[fmt.Sprint(&text, "anomaly: ", len(o.anomalies) > 0)] = true
	}
	return err
}

func outcomesOf(t *testing.T, p *Programs, target Target, full bool) (seen map[string]bool, runs int) {
	t.Helper()
	run, err := p.newTrial(t.Context(), &Finding{Target: target}, full)
	if err != nil {
		t.Fatal(err)
	}
	seen = map[string]bool{}
	result, err := explore.Search(t.Context(), func() (explore.Run, error) {
		_, err := run.start()
		return observed{run, seen}, err
	}, explore.Options{Full: full})
	if err = errors.Join(err, run.stage.Close()); err != nil || !result.Exhausted {
		t.Fatal(result, err)
	}
	return seen, result.Runs
}

func randomStatement(r *rand.Rand, engine string) string {
	id, n, table := 1+r.IntN(5), 10*(1+r.IntN(4)), []string{"t", "t", "u"}[r.IntN(3)]
	where := []string{fmt.Sprint("id = ", id), fmt.Sprint("id = ", id), fmt.Sprint("n = ", n), fmt.Sprint("id > ", id), fmt.Sprint("n < ", n)}[r.IntN(5)]
	all := []string{
		"SELECT id, n FROM " + table + " WHERE " + where,
		"SELECT id, n FROM " + table + " WHERE " + where,
		"SELECT COUNT(*) FROM t JOIN u ON u.id = t.id",
		"UPDATE " + table + " SET n = n + 10 WHERE " + where,
		fmt.Sprintf("UPDATE %s SET n = %d WHERE id = %d", table, n, id),
		"DELETE FROM " + table + " WHERE " + where,
		fmt.Sprintf("INSERT INTO %s VALUES (%d, %d)", table, id, n),
		fmt.Sprintf("INSERT INTO log (n) VALUES (%d)", n),
		fmt.Sprintf("INSERT INTO heap VALUES (%d)", id),
	}
	locking := "SELECT id FROM " + table + " WHERE " + where
	return pick(r, append(all, map[string][]string{
		"mariadb":  {locking + " FOR UPDATE", locking + " LOCK IN SHARE MODE", locking + " FOR UPDATE SKIP LOCKED", pick(r, []string{"TRUNCATE TABLE heap", "SELECT GET_LOCK('a', 0)"})},
		"postgres": {locking + " FOR UPDATE", locking + " FOR SHARE", locking + " FOR UPDATE SKIP LOCKED", pick(r, []string{"TRUNCATE TABLE heap", "SELECT pg_try_advisory_lock(1)"})},
	}[engine]...))
}

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

func randomPrograms(r *rand.Rand, engine string) string {
	key := map[string]string{"mariadb": "INT AUTO_INCREMENT", "postgres": "SERIAL", "sqlite": "INTEGER"}[engine]
	text := `setup: CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)
setup: CREATE INDEX by_n ON t (n)
setup: CREATE TABLE u (id INTEGER PRIMARY KEY, n INTEGER UNIQUE)
setup: CREATE TABLE log (id ` + key + ` PRIMARY KEY, n INTEGER)
setup: CREATE TABLE heap (id INTEGER, FOREIGN KEY (id) REFERENCES u (id))
setup: INSERT INTO t VALUES (1, 10), (2, 20), (4, 30)
setup: INSERT INTO u VALUES (1, 10), (3, 30), (4, 50)
`
	// Each length counts the steps of a session; one of three or more is a transaction.
	for session, length := range [][]int{{4, 4}, {5, 4}, {4, 2}, {4, 3, 1}, {3, 3, 2}}[r.IntN(5)] {
		for i := range length {
			statement := randomStatement(r, engine)
			if length > 2 && i == 0 {
				statement = "BEGIN"
			} else if length > 2 && i == length-1 {
				statement = pick(r, []string{"COMMIT", "COMMIT", "COMMIT", "ROLLBACK"})
			}
			text += fmt.Sprintf("T%d: %s\n", session+1, statement)
		}
	}
	return text + "assert: SELECT * FROM t\nassert: SELECT * FROM u\nassert: SELECT * FROM log\nassert: SELECT id FROM heap LIMIT 1\n"
}

func TestReductionKeepsEveryOutcome(t *testing.T) {
	targets, err := Targets(t.Context(), engine.All, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	allRuns, keptRuns := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*reductionSeeds; seed++ {
		target := targets[seed%len(targets)]
		text := randomPrograms(rand.New(rand.NewPCG(uint64(seed), 7)), target.Engine.Name)
		all, kept := compareSearches(t, text, target)
		allRuns, keptRuns = allRuns+all, keptRuns+kept
	}
	if t.Logf("%d of %d interleavings", keptRuns, allRuns); keptRuns > allRuns/2 {
		t.Error("too few are skipped")
	}
}

// Random programs seldom depend on a snapshot that a step takes while reading something else.
func TestReductionKeepsTheOrderOfSnapshotsAndCommits(t *testing.T) {
	targets, err := Targets(t.Context(), engine.All, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range targets {
		compareSearches(t, twoRows+`T1: BEGIN
T1: SELECT n FROM t WHERE id = 1
T1: SELECT n FROM t WHERE id = 2
T1: COMMIT
T2: UPDATE t SET n = 1 WHERE id = 2`, target)
	}
}

// compareSearches returns how many interleavings there are, and how many the reduced search ran.
func compareSearches(t *testing.T, text string, target Target) (all, kept int) {
	t.Helper()
	programs := parsePrograms(t, text)
	want, all := outcomesOf(t, programs, target, true)
	got, kept := outcomesOf(t, programs, target, false)
	if !maps.Equal(got, want) {
		maps.DeleteFunc(want, func(outcome string, _ bool) bool { return got[outcome] })
		t.Fatalf("on %s:\n%s\nthe reduced search misses\n%s", target, text, strings.Join(slices.Sorted(maps.Keys(want)), "\n\n"))
	}
	return all, kept
}

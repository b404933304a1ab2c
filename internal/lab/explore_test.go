package lab

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/explore"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/session"
)

func parsePrograms(tb testing.TB, text string) *Programs {
	tb.Helper()
	s, err := Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	p, err := s.Programs()
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func example(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "examples", name+".txn"))
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func readCommitted(tb testing.TB, e *session.Engine) Target {
	tb.Helper()
	targets, err := Targets(tb.Context(), []*session.Engine{e}, new(isolation.ReadCommitted), true)
	if err != nil || len(targets) != 1 {
		tb.Fatal(targets, err)
	}
	return targets[0]
}

// The verdicts go by engine and variant, then by level: X fails, s is safe, r is safe with retries
// and - cannot run.
func TestExamplesAreFlaggedWhereRealServersFail(t *testing.T) {
	targets, err := Targets(t.Context(), engine.All, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"stock":         "XXrr XXXr XXrr rr",
		"on-call":       "XXXr XXXr XXXr rr",
		"stock-cured":   "sssr ssss ssrr --",
		"on-call-cured": "sssr ssss ssrr --",
	} {
		got := ""
		for _, f := range parsePrograms(t, example(t, name)).ExploreAll(t.Context(), targets, explore.Options{}) {
			if f.Witness == nil {
				got += map[string]string{"safe": "s", "safe with retries": "r", "cannot run": "-"}[f.Verdict()]
				continue
			}
			got += "X"
			saved, _, err := f.Witness.Scenario(t.Context())
			if err == nil {
				saved, err = Parse(saved.String())
			}
			if err != nil {
				t.Fatal(err)
			}
			turns, err := saved.PlayAt(t.Context(), LocalVenue{session.Options{Engine: f.Engine}}, nil)
			if err != nil || saved.Compare(turns) != "" || saved.FailedAssertion(turns) == "" {
				t.Errorf("%s on %s: the witness does not fail again: %v\n%s", name, f.Target, err, saved)
			}
		}
		if got != strings.ReplaceAll(want, " ", "") {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

const twoRows = "setup: CREATE TABLE t (id INT PRIMARY KEY, n INT)\nsetup: INSERT INTO t VALUES (1, 0), (2, 0)\n"

// both gives two sessions the same steps, but for ME and YOU, which are their rows.
func both(steps ...string) string {
	text := twoRows
	for _, ids := range [][2]string{{"1", "2"}, {"2", "1"}} {
		for _, step := range steps {
			text += "T" + ids[0] + ": " + strings.NewReplacer("ME", ids[0], "YOU", ids[1]).Replace(step) + "\n"
		}
	}
	return text
}

func TestVerdicts(t *testing.T) {
	const mine, yours = "UPDATE t SET n = n + 1 WHERE id = ME", "UPDATE t SET n = n + 1 WHERE id = YOU"
	for _, tc := range []struct {
		name, text, want string
		deadlocks        bool
	}{
		{"a victim is retried", both("BEGIN", `\if true`, mine, yours, `\endif`, "COMMIT") + "assert: SELECT n = 2 FROM t", "safe with retries", true},
		{"what has committed is not", both(`\if 1 < 2`, mine, "BEGIN", mine, yours, "COMMIT", `\endif`) + "assert: SELECT n = 3 FROM t", "safe with retries", true},
		{"a race in autocommit", both(`SELECT n FROM t WHERE id = 1 \gset`, "UPDATE t SET n = :n + 1 WHERE id = 1") + "assert: SELECT n = 2 FROM t WHERE id = 1", assertionFails, false},
		{"and without an assertion", both(`SELECT n FROM t WHERE id = 1 \gset`, "UPDATE t SET n = :n + 1 WHERE id = 1"), "lost update", false},
		{"an anomaly needs none", both("BEGIN", "SELECT n FROM t WHERE id = YOU", mine, "COMMIT"), "write skew", false},
		{"a duplicate is no mistake", both("BEGIN", "INSERT INTO t VALUES (3, ME)", mine, "COMMIT") + "assert: SELECT COUNT(*) = 3 FROM t", "safe", false},
		{"no row is not true", both(mine) + "assert: SELECT true FROM t WHERE id = 9", assertionFails, false},
		{"a misspelling", both("SELECT missing FROM t"), "cannot run", false},
		{"an unknown variable", both(`SELECT n FROM t WHERE id = 1 \gset`, `\if :m > 0`, `\endif`), "cannot run", false},
		{"no commit", both("BEGIN", mine), "cannot run", false},
	} {
		for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
			f := parsePrograms(t, tc.text).Explore(t.Context(), readCommitted(t, e), explore.Options{})
			if f.Verdict() != tc.want || f.Deadlocks != tc.deadlocks {
				t.Errorf("%s on %s: got %q, deadlocks %t, %v", tc.name, e.Name, f.Verdict(), f.Deadlocks, f.Err)
			}
		}
	}
}

func TestAFailedTransactionRefusesStatementsInEveryInterleaving(t *testing.T) {
	p := parsePrograms(t, both("BEGIN", "INSERT INTO t VALUES (1, 0)", "SELECT n FROM t", "COMMIT"))
	seen, _ := outcomesOf(t, p, readCommitted(t, engine.Postgres), true)
	for outcome := range seen {
		if strings.Count(outcome, "25P02") != 2 {
			t.Error(outcome)
		}
	}
}

func TestALockThatIsNeverFreedIsNotSafe(t *testing.T) {
	p := parsePrograms(t, both("SELECT pg_advisory_lock(1)"))
	f := p.Explore(t.Context(), readCommitted(t, engine.Postgres), explore.Options{})
	if want := "T1 waits for ever, T2 waits for ever"; f.Verdict() != want {
		t.Errorf("got %q (%v), want %q", f.Verdict(), f.Err, want)
	}
}

func TestASearchCutShortIsNotSafe(t *testing.T) {
	p, target := parsePrograms(t, example(t, "stock-cured")), readCommitted(t, engine.MariaDB)
	ctx, cancel := context.WithCancel(t.Context())
	for _, f := range []*Finding{
		p.Explore(t.Context(), target, explore.Options{MaxRuns: 1}),
		p.Explore(ctx, target, explore.Options{Progress: func(explore.Result) { cancel() }}),
	} {
		if f.Safe() || f.Runs != 1 || f.Err != nil || !(Findings{f}).Unfinished() {
			t.Errorf("got %q after %d runs: %v", f.Verdict(), f.Runs, f.Err)
		}
	}
}

func TestProgramsThatDependOnChanceAreRefused(t *testing.T) {
	p := parsePrograms(t, both("SELECT 1", `SELECT random() < 0.5 AS heads \gset`, `\if :heads`, "SELECT 2", `\endif`, "SELECT 3", "SELECT 4"))
	f := p.Explore(t.Context(), readCommitted(t, engine.Postgres), explore.Options{Full: true})
	if _, ok := errors.AsType[*explore.Divergence](f.Err); !ok {
		t.Errorf("got %q: %v", f.Verdict(), f.Err)
	}
}

// BenchmarkExplore runs every interleaving of an example at each of an engine's settings.
func BenchmarkExplore(b *testing.B) {
	for _, name := range []string{"stock", "on-call"} {
		for _, e := range engine.All {
			b.Run(name+"/"+e.Name, func(b *testing.B) {
				p, runs := parsePrograms(b, example(b, name)), 0
				targets, err := Targets(b.Context(), []*session.Engine{e}, nil, false)
				if err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					for _, f := range p.ExploreAll(b.Context(), targets, explore.Options{Full: true}) {
						runs += f.Runs
					}
				}
				b.ReportMetric(float64(runs)/b.Elapsed().Seconds(), "interleavings/s")
			})
		}
	}
}

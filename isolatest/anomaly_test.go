package isolatest_test

import (
	"database/sql"
	"errors"
	"regexp"
	"strconv"
	"testing"

	"github.com/isola/isola/isolatest"
)

// acceptance returns the option that a failure suggests.
func acceptance(t *testing.T, failure string) isolatest.Option {
	t.Helper()
	suggested := regexp.MustCompile(`isolatest\.Accept\((".*")\)`).FindStringSubmatch(failure)
	if suggested == nil {
		t.Fatalf("no pattern is in:\n%s", failure)
	}
	pattern, _ := strconv.Unquote(suggested[1])
	return isolatest.Accept(pattern)
}

func TestAnomalyFailsTheTestUnlessAccepted(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		if via.engine == "sqlite" {
			t.Skip("its transactions are serializable")
		}
		losing := func(options ...isolatest.Option) func(testing.TB) {
			return func(tb testing.TB) {
				tb.Helper()
				c := via.open(isolatest.New(tb, via.engine, append(options, schema)...), tb.Cleanup)
				tx, err := c.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
				if err != nil {
					tb.Fatalf("%v", err)
				}
				n, err := c.read(tx)
				if err := errors.Join(err, c.add(c, 1), c.exec(tx, "UPDATE counter SET n = ? WHERE id = 1", n+1), tx.Commit()); err != nil {
					tb.Fatalf("%v", err)
				}
			}
		}
		phrases := []string{"lost update"}
		if via.driver == "" {
			phrases = append(phrases, "(helper_test.go:")
		}
		expect(t, passes, losing(acceptance(t, expect(t, fails, losing(), phrases...))))
		expect(t, fails, losing(isolatest.Accept("another pattern")), "lost update")
	})
}

func TestEachFunctionIsAUnitOfWork(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		race := func(r *isolatest.Race, c client) { r.Go("add", func() error { return c.readThenWrite(c) }) }
		failure := expect(t, fails, via.exploring(race), "lost update", "unit of work add#2")
		expect(t, passes, via.exploring(race, acceptance(t, failure)), "safe in all 6")
	})
}

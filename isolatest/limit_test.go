package isolatest_test

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/isola/isola/isolatest"
)

var impatient = isolatest.Patience(500 * time.Millisecond)

func TestMutexIsNamed(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		expect(t, fails, via.exploring(func(r *isolatest.Race, c client) {
			var mu sync.Mutex
			r.Go("add", func() error {
				mu.Lock()
				defer mu.Unlock()
				return c.readThenWrite(c)
			})
		}, impatient), "no verdict: add#2 is blocked outside the database", "sync.Mutex.Lock", "at limit_test.go:")
	})
}

func TestExhaustedPoolIsNamed(t *testing.T) {
	t.Parallel()
	expect(t, fails, route{engine: "sqlite"}.exploring(func(r *isolatest.Race, c client) {
		c.SetMaxOpenConns(1)
		r.Go("add", func() error { return c.add(c, 1) })
	}, impatient), "add#2 is blocked outside the database", "sql.(*DB).ExecContext")
	expect(t, fails, route{engine: "postgres"}.exploring(func(r *isolatest.Race, _ client) {
		pool, err := pgxpool.New(r.Context(), isolatest.DSN(r.DB)+"&pool_max_conns=1")
		if err != nil {
			panic(err)
		}
		r.Cleanup(pool.Close)
		r.Go("add", func() error {
			_, err := pool.Exec(context.Background(), "UPDATE counter SET n = n + 1")
			return err
		})
	}, impatient), "add#2 is blocked outside the database", "pgxpool.(*Pool).Exec")
}

func TestFunctionThatNeverReturnsIsAbandoned(t *testing.T) {
	t.Parallel()
	never := make(chan struct{})
	defer close(never)
	expect(t, fails, route{engine: "postgres"}.exploring(func(r *isolatest.Race, _ client) {
		r.Go("stuck", func() error { <-never; return nil })
	}, impatient), "stuck#1 is blocked outside the database", "chan receive")
}

func TestAnotherPathOnReplay(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		for _, differ := range []func(client) error{
			func(c client) error { return c.exec(c, "SELECT id FROM note") },
			func(client) error { return nil },
		} {
			cached := false
			expect(t, fails, via.exploring(func(r *isolatest.Race, c client) {
				r.Go("cache", func() error {
					if cached {
						return errors.Join(differ(c), c.exec(c, "SELECT 1"))
					}
					cached = true
					return errors.Join(c.exec(c, "SELECT n FROM counter"), c.exec(c, "SELECT 1"))
				})
				r.Go("other", func() error { return c.exec(c, "SELECT 1") })
			}), "took another path on replay")
		}
	})
}

func TestConcurrentGoroutinesAreRefused(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		expect(t, fails, via.exploring(func(r *isolatest.Race, c client) {
			r.Go("fan out", func() error {
				var both sync.WaitGroup
				both.Go(func() { _ = c.add(c, 1) })
				both.Go(func() { _ = c.add(c, 2) })
				both.Wait()
				return nil
			})
		}), "no verdict: a function has goroutines")
	})
}

func TestGoroutineThatOutlivesItsFunctionIsRefused(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		expect(t, fails, via.exploring(func(r *isolatest.Race, c client) {
			r.Go("forget", func() error {
				err := c.add(c, 1)
				go func() { _ = c.add(c, 2) }()
				return err
			})
		}), "no verdict: a function has goroutines")
	})
}

func TestSearchCutShortIsNotSafe(t *testing.T) {
	t.Parallel()
	reads := func(r *isolatest.Race, c client) {
		r.Go("read", func() error { return errors.Join(c.exec(c, "SELECT 1"), c.exec(c, "SELECT 2")) })
	}
	via := route{engine: "sqlite"}
	expect(t, fails, via.exploring(reads, isolatest.Budget(5)), "cut short after 5 interleavings")
	expect(t, passes, via.exploring(reads, isolatest.Budget(6)), "safe in all 6")
}

func TestPollingHasNoEnd(t *testing.T) {
	t.Parallel()
	expect(t, fails, route{engine: "postgres"}.exploring(func(r *isolatest.Race, c client) {
		r.Go("poll", func() error {
			for {
				if n, err := c.read(c); n > 0 || err != nil {
					return err
				}
			}
		})
		r.Go("add", func() error { return c.add(c, 1) })
	}), "poll has run 1000 statements")
}

func TestTransactionLeftOpen(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		want := map[string]string{"postgres": "nobody will release", "mariadb": "Lock wait timeout", "sqlite": "database is locked"}
		expect(t, fails, via.exploring(func(r *isolatest.Race, c client) {
			r.Go("leak", func() error {
				tx, err := c.BeginTx(context.Background(), &sql.TxOptions{})
				if err != nil {
					return err
				}
				return c.add(tx, 1)
			})
		}, impatient), want[via.engine])
	})
}

func TestMisuse(t *testing.T) {
	t.Parallel()
	via := route{engine: "postgres"}
	expect(t, fails, via.exploring(func(*isolatest.Race, client) {}), "nothing to explore")
	expect(t, fails, func(tb testing.TB) {
		tb.Helper()
		outer := client{isolatest.New(tb, "postgres", schema), via}
		isolatest.Explore(tb, outer.DB, func(r *isolatest.Race) { r.Go("add", func() error { return outer.add(outer, 1) }) })
	}, "add#1 ran no statement on the interleaving's database")
	expect(t, fails, via.exploring(nil, isolatest.Schema("")), "given to New")
	expect(t, fails, func(tb testing.TB) { tb.Helper(); isolatest.Explore(tb, new(sql.DB), nil) }, "not from isolatest.New")
}

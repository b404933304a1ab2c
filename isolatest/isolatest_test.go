package isolatest_test

import (
	"database/sql"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/isola/isola/isolatest"
)

func TestMigrationRunsOnceAndCopiesAreApart(t *testing.T) {
	var runs atomic.Int32
	migration := isolatest.Migrate(func(db *sql.DB) error {
		runs.Add(1)
		var closePool func()
		c := route{"postgres", "pgx"}.open(db, func(f func()) { closePool = f })
		defer closePool()
		return c.exec(c, "CREATE TABLE counter (id INT PRIMARY KEY, n INT); INSERT INTO counter VALUES (1, 0)")
	})
	for range 4 {
		t.Run("copy", func(t *testing.T) {
			t.Parallel()
			c := client{isolatest.New(t, "postgres", migration), route{engine: "postgres"}}
			if err := errors.Join(c.add(c, 1), c.counts(1)()); err != nil || runs.Load() != 1 {
				t.Errorf("after %d migrations: %v", runs.Load(), err)
			}
		})
	}
}

func TestExploreStartsFromTheTestsDataAndLeavesIt(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		db := isolatest.New(t, via.engine, schema)
		c := via.open(db, t.Cleanup)
		if err := c.add(c, 1); err != nil {
			t.Fatal(err)
		}
		isolatest.Explore(t, db, func(r *isolatest.Race) {
			c := via.connect(r)
			r.Go("add", func() error { return c.add(c, 1) })
			r.Invariant(c.counts(3))
		})
		if err := c.counts(1)(); err != nil {
			t.Error(err)
		}
	})
}

func TestDSNHasParametersAndNeedsItsPassword(t *testing.T) {
	t.Parallel()
	for via, show := range map[route]string{{"postgres", "pgx"}: "SHOW transaction_isolation", {"mariadb", "mysql"}: "SELECT @@transaction_isolation"} {
		level := map[string]string{"postgres": "repeatable read", "mariadb": "READ-COMMITTED"}[via.engine]
		db := isolatest.New(t, via.engine+"?database=shop&transaction_isolation="+level)
		var got string
		if err := via.open(db, t.Cleanup).QueryRowContext(t.Context(), show).Scan(&got); err != nil || got != level {
			t.Errorf("%s: the level is %q: %v", via.engine, got, err)
		}
		guess, err := sql.Open(via.driver, strings.Replace(isolatest.DSN(db), "@", "x@", 1))
		if err != nil {
			t.Fatal(err)
		}
		if guess.PingContext(t.Context()) == nil {
			t.Errorf("%s took a wrong password", via.engine)
		}
		_ = guess.Close()
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	opening := func(engine string, options ...isolatest.Option) func(testing.TB) {
		return func(tb testing.TB) { tb.Helper(); isolatest.DSN(isolatest.New(tb, engine, options...)) }
	}
	expect(t, fails, opening("oracle"), `unknown engine "oracle"`)
	expect(t, fails, opening("postgres?colour=red"), `unknown parameter "colour"`)
	expect(t, fails, opening("sqlite"), "no client protocol")
	expect(t, fails, opening("postgres", isolatest.Schema("SELECT 1", "CREATE TABEL t ()")), "script 2", "syntax error")
	expect(t, fails, opening("postgres", schema, isolatest.Schema("SELECT 1")), "one Schema or Migrate")
	expect(t, passes, opening("mariadb", isolatest.Schema("\ufeff-- items\r\nCREATE TABLE t (id INT);\r\n-- end\r\n")))
}

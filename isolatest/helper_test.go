package isolatest_test

import (
	"context"
	"database/sql"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/isola/isola/isolatest"
)

var schema = isolatest.Schema(
	"CREATE TABLE counter (id INT PRIMARY KEY, n INT); CREATE TABLE note (id VARCHAR(40) PRIMARY KEY)",
	"INSERT INTO counter VALUES (1, 0), (2, 0)")

// A route is an engine and the driver that reaches it, which is empty for Isola's own.
type route struct{ engine, driver string }

var routes = []route{{"mariadb", ""}, {"mariadb", "mysql"}, {"postgres", ""}, {"postgres", "pgx"}, {"sqlite", ""}}

func eachRoute(t *testing.T, test func(*testing.T, route)) {
	t.Helper()
	t.Parallel()
	for _, via := range routes {
		t.Run(via.engine+"-"+via.driver, func(t *testing.T) {
			t.Parallel()
			test(t, via)
		})
	}
}

// A client ignores contexts, as much real code does.
type client struct {
	*sql.DB
	route
}

type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func (via route) open(db *sql.DB, cleanup func(func())) client {
	if via.driver == "" {
		return client{db, via}
	}
	pool, err := sql.Open(via.driver, isolatest.DSN(db))
	if err != nil {
		panic(err)
	}
	cleanup(func() { _ = pool.Close() })
	return client{pool, via}
}

func (via route) connect(r *isolatest.Race) client { return via.open(r.DB, r.Cleanup) }

func (c client) text(statement string) string {
	for i := 1; c.engine == "postgres" && strings.Contains(statement, "?"); i++ {
		statement = strings.Replace(statement, "?", fmt.Sprint("$", i), 1)
	}
	return statement
}

func (c client) exec(q querier, statement string, args ...any) error {
	_, err := q.ExecContext(context.Background(), c.text(statement), args...)
	return err
}

func (c client) read(q querier) (n int, err error) {
	err = q.QueryRowContext(context.Background(), c.text("SELECT n FROM counter WHERE id = ?"), 1).Scan(&n)
	return n, err
}

func (c client) readThenWrite(q querier) error {
	n, err := c.read(q)
	if err != nil {
		return err
	}
	return c.exec(q, "UPDATE counter SET n = ? WHERE id = 1", n+1)
}

func (c client) add(q querier, id int) error {
	return c.exec(q, "UPDATE counter SET n = n + 1 WHERE id = ?", id)
}

func (c client) counts(want int) func() error {
	return func() error {
		n, err := c.read(c)
		if err == nil && n != want {
			err = fmt.Errorf("the counter is %d, not %d", n, want)
		}
		return err
	}
}

// A recorder is a test whose failure is only written down.
type recorder struct {
	testing.TB
	mu       sync.Mutex
	output   strings.Builder
	failed   bool
	cleanups []func()
}

func (r *recorder) Log(args ...any) { r.Logf("%s", fmt.Sprint(args...)) }

func (r *recorder) Logf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintf(&r.output, format+"\n", args...)
}

func (r *recorder) Errorf(format string, args ...any) {
	r.Logf(format, args...)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed = true
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func (r *recorder) Failed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

// expect runs a test, checks whether it fails and what it says, and returns that.
func expect(t *testing.T, fails bool, test func(testing.TB), phrases ...string) string {
	t.Helper()
	r := &recorder{TB: t}
	var running sync.WaitGroup
	running.Go(func() { test(r) })
	running.Wait()
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	output := r.output.String()
	if r.failed != fails || fails && strings.Contains(output, "safe in all") {
		t.Errorf("failed is %v, with:\n%s", r.failed, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, output)
		}
	}
	return output
}

const fails, passes = true, false

// exploring returns the test that explores a race on a route.
func (via route) exploring(setUp func(*isolatest.Race, client), options ...isolatest.Option) func(testing.TB) {
	return func(tb testing.TB) {
		tb.Helper()
		isolatest.Explore(tb, isolatest.New(tb, via.engine, schema), func(r *isolatest.Race) { setUp(r, via.connect(r)) }, options...)
	}
}

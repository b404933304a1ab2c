package isola_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/isola/isola"
	"github.com/isola/isola/internal/engine"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, dsn string, statements ...string) *sql.DB {
	tb.Helper()
	db, err := sql.Open("isola", dsn)
	must(tb, err)
	tb.Cleanup(func() { must(tb, db.Close()) })
	for _, statement := range statements {
		exec(tb, db, statement)
	}
	return db
}

// A querier is a DB, a Conn or a Tx.
type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

func exec(tb testing.TB, q querier, statement string, args ...any) sql.Result {
	tb.Helper()
	r, err := q.ExecContext(tb.Context(), statement, args...)
	must(tb, err)
	return r
}

func expect(tb testing.TB, q querier, want, query string, args ...any) {
	tb.Helper()
	var got string
	if err := q.QueryRowContext(tb.Context(), query, args...).Scan(&got); err != nil || got != want {
		tb.Errorf("%s: got %q, %v; want %q", query, got, err, want)
	}
}

func expectError(tb testing.TB, err error, says string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		tb.Errorf("got %v; want an error with %q", err, says)
	}
}

func engines() (names []string) {
	for _, e := range engine.All {
		names = append(names, e.Name)
	}
	return names
}

// spelled numbers a text's placeholders for the engine that wants that.
func spelled(engine, text string) string {
	for n := 1; engine == "postgres" && strings.Contains(text, "?"); n++ {
		text = strings.Replace(text, "?", fmt.Sprint("$", n), 1)
	}
	return text
}

const createStock = "CREATE TABLE item (id INTEGER PRIMARY KEY, stock INTEGER NOT NULL); INSERT INTO item VALUES (1, 1000), (2, 5)"

func TestANameIsSharedUntilTheLastClose(t *testing.T) {
	first, second := open(t, "mem:shared", createStock), open(t, "mem:shared")
	must(t, first.Close())
	second.SetMaxIdleConns(0)
	expect(t, second, "2", "SELECT COUNT(*) FROM item")
	_, err := sql.Open("isola", "mem:shared?engine=postgres")
	expectError(t, err, "open with the mariadb engine")
	must(t, second.Close())
	for _, fresh := range []string{"mem:shared", "mem:", "mem:", ":memory:"} {
		open(t, fresh, createStock)
	}
}

func TestADirectoryIsSharedUnderAnyPathAndLasts(t *testing.T) {
	for _, engine := range engines() {
		t.Run(engine, func(t *testing.T) {
			t.Chdir(t.TempDir())
			first := open(t, "./a/data?engine="+engine, createStock)
			must(t, os.Symlink("a", "link"))
			second := open(t, "link/../link/data/?engine="+engine)
			conn, err := second.Conn(t.Context())
			must(t, err)
			must(t, errors.Join(first.Close(), second.Close()))
			exec(t, conn, "UPDATE item SET stock = 4 WHERE id = 2")
			must(t, conn.Close())
			expect(t, open(t, "a/data?engine="+engine), "4", "SELECT stock FROM item WHERE id = 2")
		})
	}
}

func TestParameters(t *testing.T) {
	db := open(t, "mem:?transaction_isolation='read committed'&innodb_snapshot_isolation=false&innodb_lock_wait_timeout=7&database=shop")
	expect(t, db, "READ-COMMITTED 0 7 shop", "SELECT CONCAT_WS(' ', @@transaction_isolation, @@innodb_snapshot_isolation, @@innodb_lock_wait_timeout, DATABASE())")
	db = open(t, "mem:?transaction_isolation=REPEATABLE-READ&lock_timeout=2s&application_name=16M&engine=postgres")
	expect(t, db, "repeatable read", "SHOW transaction_isolation")
	expect(t, db, "2s", "SHOW lock_timeout")
	expect(t, db, "16M", "SHOW application_name")

	dir := filepath.Join(t.TempDir(), "unused")
	for dsn, says := range map[string]string{
		"":                                     "must be a directory",
		"postgres://localhost/shop":            "must be a directory",
		dir + "?engine=oracle":                 `unknown engine "oracle"`,
		dir + "?colour=red":                    `unknown parameter "colour"`,
		dir + "?engine=postgres&colour=red":    `unknown parameter "colour"`,
		dir + "?transaction_isolation=nearly":  "use one of READ-UNCOMMITTED",
		dir + "?innodb_lock_wait_timeout=soon": "innodb_lock_wait_timeout=soon",
		dir + "?autocommit=0":                  "use BeginTx",
		dir + "?time_zone=%zz":                 "invalid URL escape",
	} {
		_, err := sql.Open("isola", dsn)
		expectError(t, err, says)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refused name made a directory")
	}
}

// serve serves db on loopback until the test ends.
func serve(t *testing.T, db *sql.DB, password string) (address string) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	served := make(chan error)
	go func() { served <- isola.Serve(t.Context(), db, listener, password) }()
	t.Cleanup(func() { must(t, <-served) })
	return listener.Addr().String()
}

func dial(t *testing.T, engine, address, password string) *sql.DB {
	t.Helper()
	driver, dsn := "mysql", "root:"+password+"@tcp("+address+")/test"
	if engine == "postgres" {
		driver, dsn = "pgx", "postgres://postgres:"+password+"@"+address+"/postgres"
	}
	_ = mysql.SetLogger(&mysql.NopLogger{})
	db, err := sql.Open(driver, dsn)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// publicListener is a loopback listener that claims another address.
type publicListener struct{ net.Listener }

func (publicListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }

func TestServe(t *testing.T) {
	for _, engine := range []string{"mariadb", "postgres"} {
		memory, disk := open(t, "mem:?engine="+engine, createStock), open(t, t.TempDir()+"?engine="+engine, createStock)
		expect(t, dial(t, engine, serve(t, memory, ""), ""), "2", "SELECT COUNT(*) FROM item")

		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		must(t, err)
		expectError(t, isola.Serve(t.Context(), memory, publicListener{listener}, ""), "needs a password")
		expectError(t, isola.Serve(t.Context(), disk, listener, ""), "needs a password")

		exec(t, dial(t, engine, serve(t, disk, "secret"), "secret"), "DELETE FROM item WHERE id = 1")
		expect(t, disk, "1", "SELECT COUNT(*) FROM item")
		again := serve(t, disk, "")
		must(t, dial(t, engine, again, "secret").PingContext(t.Context()))
		if dial(t, engine, again, "").PingContext(t.Context()) == nil {
			t.Errorf("%s: serving again dropped the password", engine)
		}
	}
}

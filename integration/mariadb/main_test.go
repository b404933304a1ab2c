// Package mariadb_test runs stock MariaDB clients, drivers and ORMs against the isola command.
package mariadb_test

import (
	"database/sql"
	"os"
	"slices"
	"testing"

	_ "github.com/go-sql-driver/mysql"

	"github.com/isola/isola/integration/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// A server is the options by which the stock programs reach one.
type server []string

// start serves an empty database named shop.
func start(t *testing.T) harness.Server {
	t.Helper()
	s := harness.Start(t, "mariadb")
	at(s).run(t, "CREATE DATABASE shop", "mariadb")
	return s
}

func at(s harness.Server) server { return server{"--host", s.Host, "--port", s.Port} }

func (s server) run(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	return harness.Run(t, stdin, program, slices.Concat([]string{"--no-defaults", "--user=root", "--default-character-set=utf8mb4"}, s, args)...)
}

func dsn(s harness.Server, options string) string {
	return "root@tcp(" + s.Address() + ")/shop?parseTime=true&" + options
}

func open(t *testing.T, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mysql", dsn)
	harness.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func shopSchema(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/shop.sql")
	harness.Must(t, err)
	return string(text)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

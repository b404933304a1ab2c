// Package postgres tests the postgres engine with PostgreSQL's stock clients.
//
// With ISOLA_TEST_POSTGRES=host:port the tests run against a real server instead, which shows that
// they expect what PostgreSQL does. Each makes a database there, as the user postgres, and drops it.
package postgres

import (
	"crypto/rand"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/isola/isola/integration/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// A database is empty when its test starts.
type database struct {
	harness.Server
	name string
}

func start(t *testing.T) database {
	t.Helper()
	t.Parallel()
	return another(t)
}

func another(t *testing.T) database {
	t.Helper()
	admin, name := database{name: "postgres"}, "test_"+strings.ToLower(rand.Text())
	if host, port, err := net.SplitHostPort(os.Getenv("ISOLA_TEST_POSTGRES")); err == nil {
		admin.Server = harness.Server{Host: host, Port: port}
		t.Cleanup(func() { admin.psql(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	} else {
		admin.Server = harness.Start(t, "postgres")
	}
	admin.psql(t, "CREATE DATABASE "+name)
	return database{admin.Server, name}
}

func (d database) url() string {
	return "postgresql://postgres@" + d.Address() + "/" + d.name + "?sslmode=disable"
}

func (d database) psql(t *testing.T, script string) string {
	t.Helper()
	return harness.Run(t, script, "psql", "--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1", d.url())
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	harness.Must(t, err)
	return string(content)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

package remote_test

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/lab/remote"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/wire/mariadb"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func check(t *testing.T, address string, level *isolation.Level, text string) {
	t.Helper()
	venue, err := remote.NewVenue(address)
	must(t, err)
	s, err := lab.Parse(text)
	must(t, err)
	turns, err := s.PlayAt(t.Context(), venue, level)
	if difference := s.Compare(turns); difference != "" || err != nil {
		t.Error(difference, err)
	}
}

func TestNewVenue(t *testing.T) {
	for address, want := range map[string]string{
		"mariadb://u:secret@h": "mariadb", "mysql://u@h:1": "mariadb", "postgresql://u@h/d": "postgres", "sqlite:": "sqlite",
		"sqlite:mine.db": "", "mariadb:": "", "oracle://u:secret@h": "", "mariadb://u:secret@h:port": "",
	} {
		switch venue, err := remote.NewVenue(address); {
		case err == nil && venue.Engine() != want:
			t.Errorf("%s: got %s, want %q", address, venue.Engine(), want)
		case err != nil && (want != "" || strings.Contains(err.Error(), "secret")):
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestSQLite(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	check(t, "sqlite:", nil, `
setup: CREATE TABLE t (id INTEGER PRIMARY KEY, n INT)
  > ok
T1: BEGIN
  > ok
T1: INSERT INTO t VALUES (1, NULL)
  > affected 1
T2: INSERT INTO t VALUES (2, 20)
  > error 5: database is locked
T2: SELECT * FROM t
  > no rows
T1: COMMIT
  > ok
T2: SELECT * FROM t
  > rows (1, NULL)
# A slow statement is not a waiting one.
T2: WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c LIMIT 300000) SELECT MAX(i) FROM c
  > rows (300000)
`)
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Error("left behind:", left, err)
	}
}

// serve starts Isola's own server, which stands in for MariaDB.
func serve(t *testing.T) (address string) {
	t.Helper()
	instance, err := session.Open(session.Options{Engine: engine.MariaDB})
	must(t, err)
	must(t, instance.SetSuperuser("pw"))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- mariadb.Serve(ctx, listener, instance) }()
	t.Cleanup(func() {
		stop()
		must(t, errors.Join(<-served, instance.Close()))
	})
	return "mariadb://root:pw@" + listener.Addr().String()
}

func TestMariaDBProtocol(t *testing.T) {
	address := serve(t)
	check(t, address, new(isolation.ReadUncommitted), `
setup: SELECT * FROM t
  > error 1146 (42S02): Table 'db.t' doesn't exist
setup: CREATE TABLE t (id INT PRIMARY KEY)
  > ok
T1: BEGIN
  > ok
T1: INSERT INTO t VALUES (1)
  > affected 1
T2: SELECT * FROM t
  > rows (1)
T2: INSERT INTO t VALUES (1)
  > waits
T1: \disconnect
  > ok
  > T2 resumes: affected 1
T1: \connect root wrong
  > error 1045 (28000): Access denied
# What follows is left for the stage to undo.
T2: SET GLOBAL innodb_lock_wait_timeout = 777
  > ok
T2: XA START 'x'
  > ok
T2: DELETE FROM t
  > affected 1
T2: XA END 'x'
  > ok
T2: XA PREPARE 'x'
  > ok
T3: DELETE FROM t
  > waits
`)
	check(t, address, nil, `
T1: SELECT @@global.innodb_lock_wait_timeout
  > rows (50)
T1: XA RECOVER
  > no rows
T1: SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name LIKE 'isola%' AND schema_name <> DATABASE()
  > rows (0)
`)
}

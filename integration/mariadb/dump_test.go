package mariadb_test

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/isola/isola/integration/harness"
)

const mariadbd = "/usr/sbin/mariadbd"

// startReal runs a MariaDB server in a temporary directory, on a socket there.
func startReal(t *testing.T) server {
	t.Helper()
	if _, err := os.Stat(mariadbd); err != nil && os.Getenv("CI") == "" {
		t.Skip("MariaDB's server is not installed")
	}
	me, err := user.Current()
	harness.Must(t, err)
	dir := t.TempDir()
	socket := filepath.Join(dir, "socket")
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--user=" + me.Username, "--innodb-log-file-size=4M"}
	harness.Run(t, "", "mariadb-install-db", append(options, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	cmd := exec.CommandContext(t.Context(), mariadbd, append(options, "--skip-networking", "--socket="+socket, "--character-set-server=utf8mb4")...)
	harness.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		conn, err := new(net.Dialer).DialContext(t.Context(), "unix", socket)
		if err == nil {
			harness.Must(t, conn.Close())
			return server{"--socket", socket}
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func (s server) dump(t *testing.T, options ...string) string {
	t.Helper()
	return s.run(t, "", "mariadb-dump", append(options, "--skip-comments", "--databases", "shop")...)
}

func TestDumpSurvivesRoundTrip(t *testing.T) {
	peer := startReal(t)
	peer.run(t, "CREATE DATABASE shop; USE shop;"+shopSchema(t), "mariadb")
	original := peer.dump(t)
	isola := at(harness.Start(t, "mariadb"))
	isola.run(t, original, "mariadb")
	isola.run(t, original, "mariadb") // over the tables and views of the first time
	for _, options := range []string{"", "--single-transaction", "--single-transaction --routines --events --hex-blob --complete-insert"} {
		peer.run(t, "DROP DATABASE shop", "mariadb")
		peer.run(t, isola.dump(t, strings.Fields(options)...), "mariadb")
		sameLines(t, "dumped with '"+options+"'", peer.dump(t), original)
	}
}

// What describes the same schema must read the same on both servers.
func TestCatalogReadsAsOnMariaDB(t *testing.T) {
	peer, isola := startReal(t), at(harness.Start(t, "mariadb"))
	queries, err := os.ReadFile("testdata/catalog.sql")
	harness.Must(t, err)
	script := "CREATE DATABASE shop; USE shop;" + shopSchema(t) + string(queries)
	sameLines(t, "catalog", isola.run(t, script, "mariadb"), peer.run(t, script, "mariadb"))
}

func sameLines(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	equal(t, what+": lines", len(gotLines), len(wantLines))
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s, line %d:\n got %q\nwant %q", what, i+1, gotLines[i], wantLines[i])
		}
	}
}

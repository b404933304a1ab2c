package main

import (
	"database/sql"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola"
	"github.com/isola/isola/internal/store"
	"github.com/isola/isola/internal/value"
)

func expectCommand(t *testing.T, exit int, says string, args ...string) {
	t.Helper()
	var out strings.Builder
	if got := run(t.Context(), args, nil, &out, &out); got != exit || !strings.Contains(out.String(), says) {
		t.Errorf("%v: exit %d, %s\nwant %d, %s", args, got, out.String(), exit, says)
	}
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		all[path] = string(content)
		return err
	}))
	return all
}

func TestCheckFindsWhatChecksumsCannot(t *testing.T) {
	sound := filepath.Join(t.TempDir(), "sound")
	db, err := sql.Open("isola", t.TempDir())
	must(t, err)
	for _, statement := range []string{
		"CREATE TABLE p (id INT AUTO_INCREMENT PRIMARY KEY, n INT UNIQUE)", "INSERT INTO p (n) VALUES (1), (2), (NULL), (NULL)",
		"CREATE TABLE c (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES p (id))", "INSERT INTO c VALUES (1)",
	} {
		_, err := db.ExecContext(t.Context(), statement)
		must(t, err)
	}
	must(t, isola.Backup(t.Context(), db, sound))
	must(t, db.Close())
	expectCommand(t, 0, "is sound (engine: mariadb, tables: 2, rows: 5)", "check", sound)

	integer := func(n int64) string { return string(value.AppendKey(nil, value.Int(n), value.Binary)) }
	row := func(id, n int64) []byte {
		return value.AppendField(value.AppendField(nil, value.Int(id)), value.Int(n))
	}
	rows := func(id int64) []byte { return []byte("i\x01" + integer(id)) }
	entry := func(n, id int64) []byte { return []byte("i\x02" + integer(n) + integer(id)) }
	for says, spoil := range map[string]func(store.Batch){
		"row 1 of p cannot be decoded":           func(b store.Batch) { b.Set(rows(1), row(1, 1)[:3]) },
		"row 1 of p is stored under another key": func(b store.Batch) { b.Set(rows(1), row(3, 1)) },
		"index n does not agree with its table":  func(b store.Batch) { b.Set(rows(1), row(1, 9)) },
		"wrong # of entries in index n":          func(b store.Batch) { b.Delete(entry(1, 1)) },
		"the counter of p is at 0":               func(b store.Batch) { b.Delete([]byte("c\x01")) },
		"its database does not exist":            func(b store.Batch) { b.Delete([]byte("mdatabase/test")) },
		"has no parent in test.p: 1":             func(b store.Batch) { b.Delete(rows(1)); b.Delete(entry(1, 1)) },
		"non-unique entry in index n": func(b store.Batch) {
			b.Set(rows(2), row(2, 1))
			b.Delete(entry(2, 2))
			b.Set(entry(1, 2), []byte{2})
		},
	} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(sound)))
		s, err := store.Open(vfs.Default, dir, "mariadb", 0, slog.New(slog.DiscardHandler))
		must(t, err)
		b := s.NewBatch(0)
		spoil(b)
		must(t, b.Commit())
		must(t, s.Close())
		expectCommand(t, exitFailed, says, "check", dir)
	}
	writeFile(t, sound, "isola.json", `{"format":2,"engine":"mariadb"}`)
	before := filesIn(t, sound)
	expectCommand(t, exitFailed, "has format 2", "check", sound)
	expectCommand(t, exitFailed, "has format 2", "serve", "--listen=127.0.0.1:0", "--data", sound)
	if !maps.Equal(before, filesIn(t, sound)) {
		t.Error("a directory of a newer format has changed")
	}
}

func TestBackupOfARunningAndAKilledServer(t *testing.T) {
	dir, backups := filepath.Join(t.TempDir(), strings.Repeat("long", 30)), t.TempDir()
	must(t, os.Mkdir(dir, 0o755))
	online, offline := filepath.Join(backups, "online"), filepath.Join(backups, "offline")
	server := startServer(t, "pw", "--data", dir)
	server.query("pw", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (5); SELECT 1")
	expectCommand(t, exitFailed, "stop it, or check a backup", "check", dir)
	expectCommand(t, 0, "is a backup of", "backup", dir, online)
	expectCommand(t, exitFailed, "is not empty", "backup", dir, online)
	server.query("pw", "INSERT INTO t VALUES (2); SELECT 1")
	must(t, server.Process.Kill())
	_ = server.Wait()

	before := filesIn(t, dir)
	expectCommand(t, 0, "rows: 2", "check", dir)
	expectCommand(t, 0, "is a backup of", "backup", dir, offline)
	if !maps.Equal(before, filesIn(t, dir)) {
		t.Error("the directory has changed")
	}
	for copied, want := range map[string]string{dir: "3", online: "1", offline: "3"} {
		if info, err := os.Stat(copied); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s is not private: %v", copied, err)
		}
		if got := startServer(t, "", "--data", copied).query("pw", "SELECT SUM(id) FROM t"); got != want {
			t.Errorf("%s has a sum of %s, want %s", copied, got, want)
		}
	}
}

func TestMetrics(t *testing.T) {
	server := startServer(t, "", "--memory", "--engine=postgres", "--metrics=127.0.0.1:0", "--log-json")
	holder, waiter := server.connect(""), server.connect("")
	conn, err := holder.Conn(t.Context())
	must(t, err)
	defer func() { _ = conn.Close() }()
	for _, statement := range []string{"CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)", "BEGIN", "DELETE FROM t"} {
		_, err := conn.ExecContext(t.Context(), statement)
		must(t, err)
	}
	if _, err := waiter.ExecContext(t.Context(), "SET lock_timeout = 1; DELETE FROM t"); err == nil {
		t.Fatal("the second DELETE did not wait")
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, regexp.MustCompile(`"url":"(.*?)"`).FindStringSubmatch(server.greeting)[1], nil)
	must(t, err)
	response, err := new(http.Transport).RoundTrip(request)
	must(t, err)
	page, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	for _, line := range []string{
		"isola_commits_total 2", `isola_aborts_total{cause="lock_timeout"} 1`, `isola_aborts_total{cause="deadlock"} 0`,
		"isola_lock_wait_seconds_count 1", "isola_storage_failed 0", "isola_cache_evictions_total 0",
	} {
		if !strings.Contains(string(page), "\n"+line+"\n") {
			t.Errorf("no %s in\n%s", line, regexp.MustCompile(`(?m)^isola.*\n`).FindAll(page, -1))
		}
	}
}

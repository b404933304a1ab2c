package main

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/isola/isola"
	"github.com/isola/isola/internal/dump"
)

func invoke(t *testing.T, args ...string) (code int, output string) {
	t.Helper()
	var out strings.Builder
	return run(t.Context(), args, nil, &out, &out), out.String()
}

// playScript runs a script, and returns the rows of some queries after it.
func playScript(t *testing.T, driver, source, script string, queries ...string) string {
	t.Helper()
	db, err := sql.Open(driver, source)
	must(t, err)
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(t.Context(), script)
	must(t, err)
	var results strings.Builder
	for _, query := range queries {
		var row string
		must(t, db.QueryRowContext(t.Context(), query).Scan(&row))
		fmt.Fprintln(&results, row)
	}
	must(t, db.Close())
	return results.String()
}

func TestSQLiteLoadsDump(t *testing.T) {
	const script = `
		CREATE TABLE "it's
.quit */" (v);
		INSERT INTO "it's
.quit */" VALUES (1), (1.0), (0.1 + 0.2), (9e999), (-9223372036854775808), (X'00ff'), ('a''
.quit'), (CAST(X'610d0a0062' AS TEXT)), (NULL), ('1');
		CREATE TABLE hen (id INTEGER PRIMARY KEY AUTOINCREMENT, egg REFERENCES egg);
		CREATE TABLE egg (id TEXT PRIMARY KEY, hen REFERENCES hen, size AS (length(id))) WITHOUT ROWID;
		CREATE TABLE old (n);
		INSERT INTO hen VALUES (1, 'big'), (7, NULL);
		INSERT INTO egg VALUES ('big', 1);
		INSERT INTO old VALUES (1), (2);
		DELETE FROM hen WHERE id = 7;
		DELETE FROM old WHERE n = 1;
		CREATE INDEX by_size ON egg (size) WHERE hen > 0 -- a comment
		;
		CREATE VIEW z AS SELECT id FROM egg;
		CREATE VIEW a AS SELECT count(*) FROM z;
		ALTER TABLE old ADD COLUMN note DEFAULT 'none';
		ALTER TABLE old RENAME TO young;
		PRAGMA user_version = 3`
	queries := []string{
		"SELECT group_concat(typeof(v) || iif(typeof(v) = 'real', quote(v), hex(v))) FROM \"it's\n.quit */\"",
		"SELECT id || hen || size FROM egg", "SELECT rowid || n || note FROM young", "SELECT * FROM a", "PRAGMA user_version",
		"SELECT group_concat(name || seq) FROM sqlite_sequence", "SELECT group_concat(name) FROM (SELECT name FROM sqlite_master ORDER BY 1)",
	}
	dir := t.TempDir()
	playScript(t, "isola", dir+"?engine=sqlite", script)
	code, dumped := invoke(t, "dump", dir)
	if code != 0 || !strings.HasSuffix(dumped, dump.Trailer) {
		t.Fatalf("exit %d: %s", code, dumped)
	}
	if got, want := playScript(t, "sqlite", ":memory:", dumped, queries...), playScript(t, "sqlite", ":memory:", script, queries...); got != want {
		t.Errorf("got\n%s\nwant\n%s\nfrom\n%s", got, want, dumped)
	}
}

func TestFailedDumpKeepsTheOldFile(t *testing.T) {
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "all.sql")
	for _, statement := range []string{"CREATE TABLE t (n INT)", "CREATE VIEW v AS SELECT n FROM t"} {
		playScript(t, "isola", dir+"?engine=mariadb", statement)
	}
	if code, out := invoke(t, "dump", dir, "-o", file); code != 0 {
		t.Fatal(out)
	}
	whole, _ := os.ReadFile(file)
	playScript(t, "isola", dir+"?engine=mariadb", "DROP TABLE t")
	for complaint, args := range map[string][]string{`view "v"`: {dir}, `"nope"`: {dir, "--database", "nope"}, "missing": {filepath.Join(dir, "missing")}} {
		code, out := invoke(t, append([]string{"dump", "-o", file}, args...)...)
		now, _ := os.ReadFile(file)
		beside, _ := os.ReadDir(filepath.Dir(file))
		want := exitFailed
		if complaint == "missing" {
			want = exitBadInput
		}
		if code != want || !strings.Contains(out, complaint) || string(now) != string(whole) || len(beside) != 1 {
			t.Errorf("%v: exit %d, %q, files %v", args, code, out, beside)
		}
	}
	if _, out := invoke(t, "dump", dir); strings.Contains(out, dump.Trailer) || !strings.HasSuffix(string(whole), dump.Trailer) {
		t.Errorf("only a whole dump has the trailer:\n%s\n%s", out, whole)
	}
}

func TestCompletionAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"__complete run --engine ":     "mariadb\npostgres\nsqlite\n:4",
		"__complete serve --engine ":   "mariadb\npostgres\n:4",
		"__complete explore --level ":  "read-committed\n",
		"__complete analyze --format ": "mermaid\n",
		"__complete run ":              "txn\n:8",
		"completion bash":              "__start_isola",
		"--version":                    "isola version " + version(),
	} {
		if code, out := invoke(t, strings.Split(line, " ")...); code != 0 || !strings.Contains(out, want) {
			t.Errorf("%q: exit %d, %q lacks %q", line, code, out, want)
		}
	}
}

func TestDumpRefusesAViewOfAColumnThatIsGone(t *testing.T) {
	dir := t.TempDir()
	for _, statement := range []string{"CREATE TABLE t (n INT)", "CREATE VIEW v AS SELECT * FROM t", "ALTER TABLE t RENAME COLUMN n TO m"} {
		playScript(t, "isola", dir+"?engine=mariadb", statement)
	}
	if code, out := invoke(t, "dump", dir); code != exitFailed || !strings.Contains(out, `view "v" reads the column "n"`) {
		t.Errorf("exit %d: %s", code, out)
	}
}

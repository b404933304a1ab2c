package session_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

func TestNoStatementReachesFiles(t *testing.T) {
	dir := t.TempDir()
	// It is also a valid time zone, so that a lookup by path would succeed.
	zone := "TZif" + strings.Repeat("\x00", 32) + "\x00\x00\x00\x01\x00\x00\x00\x04" + "\x00\x00\x0e\x10\x00\x00" + "ABC\x00"
	old, fresh := filepath.Join(dir, "old"), filepath.Join(dir, "fresh")
	must(t, os.WriteFile(old, []byte(zone), 0o600))
	t.Chdir(dir)
	for e, statements := range map[*session.Engine][]string{
		engine.MariaDB: {
			"LOAD DATA INFILE '<' INTO TABLE t", "LOAD XML INFILE '<' INTO TABLE t", "INSERT INTO t VALUES (LOAD_FILE('<'))",
			"SELECT 1 INTO OUTFILE '>'", "SELECT * FROM t INTO DUMPFILE '>'", "SELECT * FROM t UNION SELECT 1 INTO OUTFILE '>'",
			"SET time_zone = '<'", "INSERT INTO t VALUES (CONVERT_TZ('2020-01-01', 'UTC', '<'))", "SET GLOBAL general_log_file = '>'",
		},
		engine.Postgres: {"COPY t FROM '<'", "COPY t TO '>'", "INSERT INTO t VALUES (pg_read_file('<'))", "SET TIME ZONE '<'"},
		engine.SQLite: {
			"ATTACH '<' AS other", "ATTACH DATABASE '>' AS other", "VACUUM INTO '>'", "VACUUM main INTO '>'",
			"INSERT INTO t VALUES (readfile('<'))", "SELECT writefile('>', 'x')", "SELECT load_extension('<')",
		},
	} {
		c := connect(t, open(t, session.Options{Engine: e}))
		c.run("CREATE TABLE t (content TEXT NOT NULL)")
		for _, prefix := range []string{dir + "/", strings.Repeat("../", 8) + dir[1:] + "/", ""} {
			paths := strings.NewReplacer("<", filepath.ToSlash(prefix)+"old", ">", filepath.ToSlash(prefix)+"fresh")
			for _, statement := range statements {
				if got := c.try(paths.Replace(statement)); !strings.HasPrefix(got, "error") {
					t.Errorf("%s: %s gave %q", e.Name, paths.Replace(statement), got)
				}
			}
		}
		c.expect("SELECT COUNT(*) FROM t", "0")
	}
	content, err := os.ReadFile(old)
	if _, missing := os.Stat(fresh); err != nil || string(content) != zone || missing == nil {
		t.Errorf("the files have changed: %q, %v, %v", content, err, missing)
	}
}

// A textGate keeps the texts by which statements are shown while they run.
type textGate struct{ shown strings.Builder }

func (g *textGate) Admit(_ *session.Session, c session.Call)            { fmt.Fprintln(&g.shown, c.Text) }
func (*textGate) Wait(w session.Wait, own func(session.Wait) bool) bool { return own(w) }
func (*textGate) Failed(*session.Session, error)                        {}

func TestPasswordsAreNeverShown(t *testing.T) {
	for e, statements := range map[*session.Engine][]string{
		engine.MariaDB: {
			"CREATE USER u IDENTIFIED BY 'hunter2'", "/* c */ alter user u identified by 'hunter2'", "SET PASSWORD FOR u = PASSWORD('hunter2')",
			"GRANT SELECT ON item TO u IDENTIFIED BY 'hunter2'", "CREATE USER v IDENTIFIED VIA mysql_native_password USING PASSWORD('hunter2')",
			"CREATE USER u IDENTIFIED BY 'hunter2'", "CREATE USER w IDENTIFIED 'hunter2'", "CREATE USER w IDENTIFED BY 'hunter2'", "CREATE USER w IDENTIFIED BY 'hunter2",
			"SET STATEMENT max_statement_time = 9 FOR ALTER USER u IDENTIFIED BY 'hunter2'", "/*!50000 ALTER USER u IDENTIFIED BY 'hunter2' */",
			`PREPARE p FROM "ALTER USER u IDENTIFIED BY 'hunter2'"`, "EXECUTE p", `SET @s = CONCAT('ALTER USER u identified by ', QUOTE('hunter2'))`,
		},
		engine.Postgres: {
			"CREATE USER u PASSWORD 'hunter2'", "/* c */ alter role u with encrypted password $$hunter2$$", "CREATE ROLE u LOGIN PASSWORD 'hunter2'",
			"CREATE ROLE w PASWORD 'hunter2'", "CREATE ROLE w PASSWORD 'hunter2' NONSENSE", "ALTER ROLE u PASSWORD 'hunter2",
		},
	} {
		var log strings.Builder
		a, b, admin := shop(t, session.Options{Engine: e, Detect: &detect.Options{}, Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
		views := []string{"isola.transactions", "isola.locks", "isola.lock_waits", "isola.conflicts", "isola.anomalies", "information_schema.processlist"}
		blocked := `SET @s = CONCAT("ALTER USER u IDENTIFIED BY 'hunter2'", (SELECT stock FROM item WHERE id = 10 FOR UPDATE))`
		holder := "UPDATE item SET stock = 2"
		if e == engine.Postgres {
			views[len(views)-1], holder, blocked = "pg_stat_activity", "ALTER ROLE u PASSWORD 'hunter2'", "ALTER ROLE u PASSWORD 'hunter2'"
		}
		look := func(after string) {
			for _, view := range views {
				if got := admin.try("SELECT * FROM " + view); strings.Contains(got, "hunter2") || strings.HasPrefix(got, "error") {
					t.Errorf("after %s, %s has %s", after, view, got)
				}
			}
		}
		gate := &textGate{}
		a.instance.Gate = gate
		for _, statement := range statements {
			a.run("BEGIN", "UPDATE item SET stock = 3")
			a.try(statement)
			look(statement)
			a.run("COMMIT")
		}
		a.instance.Gate = nil
		a.run("BEGIN", holder)
		outcome := b.block(blocked)
		look(blocked)
		b.Interrupt(sqlerr.Interrupted)
		outcome()
		look(blocked)
		if seen := log.String() + gate.shown.String(); strings.Contains(seen, "hunter2") || !strings.Contains(seen, "CREATE USER u") {
			t.Errorf("%s showed\n%s", e.Name, seen)
		}
	}
}

package session_test

import (
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/store"
)

// bootPostgres is boot for the engine whose schema is transactional.
func (d *disk) bootPostgres() *client {
	d.files = d.files.CrashClone(vfs.CrashCloneCfg{})
	return connect(d.t, open(d.t, session.Options{Engine: engine.Postgres, Dir: "data", Files: d.files}))
}

// storedEntries counts the entries of all indexes that a power cut now would leave.
func (d *disk) storedEntries() (n int) {
	s, err := store.Open(d.files.CrashClone(vfs.CrashCloneCfg{}), "data", engine.Postgres.Name, store.Memory, slog.New(slog.DiscardHandler))
	must(d.t, err)
	must(d.t, s.Scan([]byte("i"), []byte("j"), false, func(_, _ []byte) bool {
		n++
		return true
	}))
	must(d.t, s.Close())
	return n
}

func TestPowerCutKeepsAllOrNoneOfAMigration(t *testing.T) {
	migration := []string{
		"BEGIN", "INSERT INTO t VALUES (3, 30)", "ALTER TABLE t ALTER COLUMN n TYPE bigint", "CREATE UNIQUE INDEX ON t (n)",
		"SAVEPOINT a", "CREATE INDEX ON t (n, id)", "INSERT INTO t VALUES (4, 40)", "TRUNCATE t", "ROLLBACK TO a",
		"DELETE FROM t WHERE id = 1", "DROP TABLE old", "CREATE TABLE fresh (id serial)", "INSERT INTO fresh DEFAULT VALUES",
	}
	for _, end := range []string{"SELECT 1", "ROLLBACK", "COMMIT"} {
		d := newDisk(t)
		c := d.bootPostgres()
		c.run("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 10), (2, 20)", "CREATE TABLE old (id int)", "INSERT INTO old VALUES (1)")
		c.run(append(migration, end)...)
		rows, kept, lost, entries := "1 10, 2 20", "old", "fresh", 2*2+1
		if end == "COMMIT" {
			rows, kept, lost, entries = "2 20, 3 30", "fresh", "old", 2*3+1
		}
		if got := d.storedEntries(); got != entries && end != "SELECT 1" {
			t.Errorf("%s leaves %d entries, want %d", end, got, entries)
		}
		c = d.bootPostgres()
		c.expect("SELECT * FROM t WHERE n > 0 ORDER BY n", rows)
		c.expect("SELECT * FROM "+kept, "1")
		c.expect("SELECT * FROM "+lost, "error 42P01")
		if got := d.storedEntries(); got != entries {
			t.Errorf("a restart after %s leaves %d entries, want %d", end, got, entries)
		}
	}
}

func TestPowerCutRepeatsNoCommittedNumber(t *testing.T) {
	d := newDisk(t)
	d.bootPostgres().run("CREATE TABLE t (id serial PRIMARY KEY)", "CREATE SEQUENCE s START 10 INCREMENT -1 MAXVALUE 10",
		"INSERT INTO t DEFAULT VALUES", "SELECT nextval('s')")
	c := d.bootPostgres()
	c.expect("SELECT nextval('s')", "9")
	c.expect("INSERT INTO t DEFAULT VALUES RETURNING id", "2")
	c.run("SELECT setval('s', 3, false)", "BEGIN", "TRUNCATE t RESTART IDENTITY", "INSERT INTO t DEFAULT VALUES")
	c = d.bootPostgres()
	c.expect("SELECT nextval('s')", "3")
	c.expect("INSERT INTO t DEFAULT VALUES RETURNING id", "3")
}

func TestDatabaseInUseIsDroppedOnlyByForce(t *testing.T) {
	instance := open(t, session.Options{Engine: engine.Postgres})
	admin, err := instance.Connect(session.Login{Owner: true, Hosts: []string{"localhost"}, Wait: func(session.Wait) bool { return true }})
	must(t, err)
	t.Cleanup(admin.Close)
	user, c := connect(t, instance), &client{Session: admin, instance: instance, t: t}
	user.run("CREATE TABLE t (id serial)")
	user.expect("DROP DATABASE test", "error 55006")
	c.expect("DROP DATABASE test", "error 55006")
	c.run("DROP DATABASE test WITH (FORCE)", "CREATE DATABASE test")
	if !user.Ended() {
		t.Error("a session outlived its database")
	}
	connect(t, instance).run("CREATE TABLE t (id serial)")
}

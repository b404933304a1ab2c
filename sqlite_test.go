package isola_test

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isola/isola"
)

func expectCode(t *testing.T, q querier, want int, statement string) {
	t.Helper()
	_, err := q.ExecContext(t.Context(), statement)
	if e, ok := errors.AsType[*isola.Error](err); !ok || e.Code() != want {
		t.Errorf("%s: got %v, want code %d", statement, err, want)
	}
}

func TestSQLiteSharedCacheLocksTables(t *testing.T) {
	db := open(t, "mem:?engine=sqlite&cache=shared&_pragma=busy_timeout(60000)", "CREATE TABLE a (n)", "CREATE TABLE b (n)", "CREATE TABLE c (n)")
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	expect(t, tx, "0", "SELECT count(*) FROM a")
	expectCode(t, db, 262, "INSERT INTO a VALUES (1)")
	expectCode(t, db, 262, "DROP TABLE c")
	exec(t, tx, "INSERT INTO b VALUES (1)")
	expectCode(t, db, 262, "SELECT * FROM b")
	expectCode(t, db, 262, "INSERT INTO c VALUES (1)")
	expect(t, db, "0", "SELECT count(*) FROM a")
	must(t, tx.Commit())
	expect(t, db, "1", "SELECT count(*) FROM b")
}

func TestSQLiteArguments(t *testing.T) {
	db := open(t, "mem:?engine=sqlite&_txlock=immediate", "CREATE TABLE t (id INTEGER PRIMARY KEY, at DATETIME, ok BOOLEAN, b BLOB)")
	const query = "SELECT typeof(?2) || ?1 || :a || @b || :a"
	expect(t, db, "blob1xyx", query, 1, []byte("b"), sql.Named("b", "y"), sql.Named("a", "x"))
	at := time.Date(2024, 5, 6, 7, 8, 9, 10, time.FixedZone("", 3600))
	id, err := exec(t, db, "INSERT INTO t VALUES (41 + 1, ?, ?, ?)", at, true, []byte{}).LastInsertId()
	must(t, err)
	var gotAt time.Time
	var ok bool
	var blob any
	must(t, db.QueryRowContext(t.Context(), "SELECT at, ok, b FROM t WHERE id = ?", fmt.Sprint(id)).Scan(&gotAt, &ok, &blob))
	if _, isBlob := blob.([]byte); id != 42 || !gotAt.Equal(at) || !ok || !isBlob {
		t.Errorf("got %d, %v, %v, %#v", id, gotAt, ok, blob)
	}
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	expectCode(t, db, 5, "DELETE FROM t")
	must(t, tx.Rollback())
}

func TestSQLiteRefusesByName(t *testing.T) {
	db := open(t, "mem:?engine=sqlite", "CREATE TABLE t (a)")
	for statement, says := range map[string]string{
		"CREATE TRIGGER x AFTER INSERT ON t BEGIN SELECT 1; END": "CREATE TRIGGER",
		"ATTACH 'other.db' AS other":                             "ATTACH",
		"PRAGMA writable_schema = ON":                            "writable_schema",
		"SELECT 1" + strings.Repeat(" + 1", 5000):                "too large",
	} {
		_, err := db.ExecContext(t.Context(), statement)
		expectError(t, err, says)
	}
}

// The reader's snapshot needs rows that were never loaded, and that the drop takes from the store.
func TestSQLiteSnapshotOutlivesATableOnDisk(t *testing.T) {
	dsn := t.TempDir() + "?engine=sqlite"
	must(t, open(t, dsn+"&journal_mode=wal", "PRAGMA user_version = 7", "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT)",
		"INSERT INTO t VALUES (1), (2), (3)", "DELETE FROM t WHERE id = 3").Close())
	db := open(t, dsn)
	expect(t, db, "3", "SELECT seq FROM sqlite_sequence")
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	expect(t, tx, "7", "PRAGMA user_version")
	exec(t, db, "DROP TABLE t")
	expect(t, tx, "2", "SELECT count(*) FROM t")
	must(t, tx.Commit())
}

// One commit replaces the table with a copy, so a reader must get rows and schema of one moment.
func TestSQLiteReadersBesideSchemaChanges(t *testing.T) {
	for _, options := range []string{"journal_mode=wal", "journal_mode=delete"} {
		db := open(t, t.TempDir()+"?engine=sqlite&busy_timeout=60000&_txlock=immediate&"+options, "CREATE TABLE t (n INT)", "INSERT INTO t VALUES (0), (0)")
		var running sync.WaitGroup
		for range 3 {
			running.Go(func() {
				for range 10 {
					err := isola.RunTx(t.Context(), db, nil, func(tx *sql.Tx) error {
						_, err := tx.ExecContext(t.Context(), `CREATE TABLE next (n INT); INSERT INTO next SELECT n + 1 FROM t;
							UPDATE t SET n = -1 WHERE rowid = 1; DROP TABLE t; ALTER TABLE next RENAME TO t`)
						return err
					})
					if err != nil {
						t.Error(err)
					}
				}
			})
			running.Go(func() {
				for range 300 {
					expect(t, db, "2 0", "SELECT count(*) || ' ' || (max(n) - min(n)) FROM t")
				}
			})
		}
		running.Wait()
		expect(t, db, "60", "SELECT sum(n) FROM t")
	}
}

package session_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/isola/isola/internal/session"
)

// A disk can lose its power: what was not synced is then gone.
type disk struct {
	t     *testing.T
	files *vfs.MemFS
}

func newDisk(t *testing.T) *disk {
	t.Helper()
	return &disk{t, vfs.NewCrashableMem()}
}

// boot starts an instance on what a power cut now would leave.
func (d *disk) boot() *session.Instance {
	d.files = d.files.CrashClone(vfs.CrashCloneCfg{})
	return open(d.t, session.Options{Dir: "data", Files: d.files})
}

func TestPowerCutKeepsCommitsAndSchema(t *testing.T) {
	d := newDisk(t)
	c := connect(t, d.boot())
	c.run("CREATE TABLE parent (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9) UNIQUE, old INT, CHECK (name <> 'bad'))",
		"CREATE TABLE child (parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE)",
		"CREATE TABLE gone (id INT)", "INSERT INTO gone VALUES (1)", "DROP TABLE gone",
		"INSERT INTO parent (name) VALUES ('Ёж'), ('b'), ('c')", "INSERT INTO child VALUES (1), (2)", "DELETE FROM parent WHERE id = 3",
		"ALTER TABLE parent DROP COLUMN old, ADD COLUMN price DECIMAL(4, 2) DEFAULT 1.5 FIRST", "CREATE INDEX by_price ON parent (price)",
		"CREATE USER ann IDENTIFIED BY 'secret'", "GRANT SELECT ON test.* TO ann",
		"BEGIN", "UPDATE parent SET name = 'lost' WHERE id = 2")

	c = connect(t, d.boot())
	c.expect("SHOW TABLES", "child, parent")
	c.expect("SELECT * FROM parent FORCE INDEX (by_price) WHERE price = 1.5", "1.50 1 Ёж, 1.50 2 b")
	c.expect("INSERT INTO parent (name) VALUES ('ЕЖ')", "error 1062")
	c.expect("INSERT INTO parent (name) VALUES ('bad')", "error 4025")
	c.run("INSERT INTO parent (name) VALUES ('d')", "INSERT INTO child VALUES (LAST_INSERT_ID())", "DELETE FROM parent WHERE id = 1")
	c.expect("SELECT * FROM child", "2, 5")
	c.expect("SHOW GRANTS FOR ann", "GRANT USAGE ON *.* TO `ann`@`%`, GRANT SELECT ON `test`.* TO `ann`@`%`")
}

func TestPreparedTransactionSurvivesPowerCuts(t *testing.T) {
	for finish, want := range map[string]string{"COMMIT": "10 1, 25 1, 30 0", "ROLLBACK": "10 0, 20 0, 30 0"} {
		d := newDisk(t)
		connect(t, d.boot()).run("CREATE TABLE t (id INT PRIMARY KEY, n INT, KEY (n))", "INSERT INTO t VALUES (10, 0), (20, 0), (30, 0)",
			"SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "XA START 'pay', X'00FF', 7",
			"UPDATE t SET n = 1 WHERE id = 10", "DELETE FROM t WHERE id = 20", "INSERT INTO t VALUES (25, 1)", "SELECT * FROM t WHERE id > 30",
			"XA END 'pay', X'00FF', 7", "XA PREPARE 'pay', X'00FF', 7")
		d.boot()
		c := connect(t, d.boot())
		c.run("SET innodb_lock_wait_timeout = 0, lock_wait_timeout = 0")
		c.expect("XA RECOVER FORMAT='SQL'", "7 3 2 X'706179',X'00ff',7")
		c.expect("SELECT * FROM t", "10 0, 20 0, 30 0")
		for _, blocked := range []string{"DELETE FROM t WHERE id = 10", "INSERT INTO t VALUES (25, 2)", "INSERT INTO t VALUES (40, 2)", "DROP TABLE t"} {
			c.expect(blocked, "error 1205")
		}
		c.run("XA " + finish + " 'pay', X'00FF', 7")
		for _, c := range []*client{c, connect(t, d.boot())} {
			c.expect("XA RECOVER", "")
			c.expect("SELECT * FROM t FORCE INDEX (n) WHERE n >= 0 ORDER BY id FOR UPDATE", want)
		}
	}
}

func TestPreparedReaderEndsWithItsSession(t *testing.T) {
	d := newDisk(t)
	connect(t, d.boot()).run("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)",
		"XA START 'look'", "SELECT * FROM t FOR UPDATE", "XA END 'look'", "XA PREPARE 'look'")
	c := connect(t, d.boot())
	c.expect("XA RECOVER", "")
	c.expect("SELECT * FROM t FOR UPDATE NOWAIT", "1")
}

func TestFailedSyncIsNeverAcknowledged(t *testing.T) {
	var failing atomic.Bool
	d := newDisk(t)
	files := errorfs.Wrap(d.files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if failing.Load() && op.Kind == errorfs.OpFileSyncData && strings.HasSuffix(op.Path, ".log") {
			return errorfs.ErrInjected
		}
		return nil
	}))
	c := connect(t, open(t, session.Options{Dir: "data", Files: files}))
	c.run("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
	failing.Store(true)
	c.expect("INSERT INTO t VALUES (2)", "error 1180")
	failing.Store(false)
	c.expect("INSERT INTO t VALUES (3)", "error 1180")
	c.expect("SELECT * FROM t", "1")
	connect(t, d.boot()).expect("SELECT * FROM t", "1")
}

func TestLargeIndexSurvivesAPowerCut(t *testing.T) {
	d := newDisk(t)
	c := connect(t, d.boot())
	c.run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, note VARCHAR(600))",
		"INSERT INTO t (note) VALUES ('b')"+strings.Repeat(", ('"+strings.Repeat("a", 600)+"')", 3000), "CREATE INDEX by_note ON t (note)")
	c = connect(t, d.boot())
	c.expect("SELECT COUNT(*), SUM(id) FROM t FORCE INDEX (by_note) WHERE note < 'b'", "3000 4504500")
}

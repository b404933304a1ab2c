package session_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

func TestCreateAsShowsNoTableBeforeItsRows(t *testing.T) {
	for _, autocommit := range []string{"0", "1"} {
		d := newDisk(t)
		a, b, admin := shop(t, session.Options{Dir: "data", Files: d.files})
		afterCut := func() *client { return connect(t, (&disk{t, d.files}).boot()) }
		a.run("BEGIN", "UPDATE item SET stock = 2 WHERE id = 20")
		b.run("SET autocommit = " + autocommit)
		created := b.block("CREATE TABLE copy (n INT AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT = 5 SELECT * FROM item")
		admin.expect("SHOW TABLES", "item")
		afterCut().expect("SHOW TABLES", "item")
		a.run("COMMIT")
		if got := created(); got != "" || b.InTransaction() {
			t.Fatalf("it ended with %q; in a transaction: %t", got, b.InTransaction())
		}
		admin.expect("SELECT * FROM copy", "5 10 1, 6 20 2")
		afterCut().expect("SELECT * FROM copy", "5 10 1, 6 20 2")

		b.expect("CREATE TABLE failed (stock INT UNIQUE) SELECT 1 AS stock FROM item", "error 1062")
		b.run("PREPARE p FROM 'CREATE TABLE failed SELECT * FROM item WHERE id = 0'", "EXECUTE p")
		afterCut().expect("SELECT COUNT(*) FROM failed", "0")
	}
}

func TestCreateAsFillsOnlyItsOwnTable(t *testing.T) {
	a, b, admin := shop(t, session.Options{})
	a.run("BEGIN", "UPDATE item SET stock = 2")
	first := b.block("CREATE TABLE copy SELECT * FROM item")
	second := make(chan string)
	go func() { second <- admin.try("CREATE TABLE IF NOT EXISTS copy SELECT 1 AS id, 1 AS stock") }()
	for len(a.instance.LockWaits()) < 2 {
		runtime.Gosched()
	}
	a.run("COMMIT")
	if got := first() + <-second; got != "" {
		t.Fatal(got)
	}
	a.expect("SELECT * FROM copy", "10 2, 20 2")
	a.run("CREATE TEMPORARY TABLE hidden SELECT 1 AS id")
	a.expect("CREATE TABLE hidden SELECT 2 AS id", "error 1235")
}

func TestCreateAsIsOneCommit(t *testing.T) {
	for _, e := range engine.All {
		var cuts []*vfs.MemFS
		var mu sync.Mutex
		files, cutting := vfs.NewCrashableMem(), false
		cut := func(start bool) {
			mu.Lock()
			defer mu.Unlock()
			if cutting = cutting || start; cutting {
				cuts = append(cuts, files.CrashClone(vfs.CrashCloneCfg{}))
			}
		}
		a, _, _ := shop(t, session.Options{Engine: e, Dir: "data", Files: errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData {
				cut(false)
			}
			return nil
		}))})
		cut(true)
		a.run("CREATE TABLE twin AS SELECT * FROM item")
		cut(false)
		mu.Lock()
		cutting = false
		mu.Unlock()
		var seen []string
		for _, left := range cuts {
			seen = append(seen, connect(t, open(t, session.Options{Engine: e, Dir: "data", Files: left})).try("SELECT COUNT(*) FROM twin"))
		}
		if seen = slices.Compact(seen); len(seen) != 2 || seen[1] != "2" {
			t.Errorf("%s: power cuts left %q", e.Name, seen)
		}
	}
}

package session_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

// shop returns three sessions, numbered from 1, on a table with the keys 10 and 20.
func shop(t *testing.T, o session.Options) (a, b, admin *client) {
	t.Helper()
	instance := open(t, o)
	a, b, admin = connect(t, instance), connect(t, instance), connect(t, instance)
	admin.run("CREATE TABLE item (id INT PRIMARY KEY, stock INT)", "INSERT INTO item VALUES (10, 1), (20, 1)")
	return a, b, admin
}

// block starts a statement that must wait, and returns how to get its outcome.
func (c *client) block(statement string) (outcome func() string) {
	c.t.Helper()
	done := make(chan string, 1)
	go func() { done <- c.try(statement) }()
	for len(c.instance.LockWaits()) == 0 {
		if runtime.Gosched(); len(done) > 0 {
			c.t.Fatalf("%s did not wait: %s", statement, <-done)
		}
	}
	return func() string { return <-done }
}

func (c *client) refusal(statement string) *sqlerr.Report {
	c.t.Helper()
	_, _, err := c.Query(statement, false, c)
	if err == nil {
		c.t.Fatalf("%s did not fail", statement)
	}
	return c.instance.Engine.Dialect.Describe(err)
}

func expectParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

const sides = "SELECT kind, code, victim_session_id, session_id, statement, other_session_id, other_statement, lock_key FROM isola.conflicts"

func TestInspectGapDeadlock(t *testing.T) {
	a, b, admin := shop(t, session.Options{})
	a.run("BEGIN", "SELECT * FROM item WHERE id = 14 FOR UPDATE", "SELECT 1")
	b.run("BEGIN", "SELECT * FROM item WHERE id = 15 FOR UPDATE")
	inserted := a.block("INSERT INTO item VALUES (14, 0)")
	admin.expect("SELECT session_id, mode, other_session_id, other_mode, other_statement, gap FROM isola.lock_waits",
		"1 X insert intention 2 X gap SELECT * FROM item WHERE id = 15 FOR UPDATE (10) .. (20)")
	admin.expect("SELECT session_id, state, isolation_level FROM isola.transactions WHERE session_id < 3", "1 waiting REPEATABLE READ, 2 idle REPEATABLE READ")
	admin.expect(`SELECT r.trx_state, l.lock_mode, l.lock_data, w.blocking_trx_id FROM information_schema.innodb_lock_waits w
		JOIN information_schema.innodb_trx r ON r.trx_requested_lock_id = w.requested_lock_id
		JOIN information_schema.innodb_locks l ON l.lock_id = w.blocking_lock_id`, "LOCK WAIT X,GAP 20 2")
	b.expect("INSERT INTO item VALUES (15, 0)", "error 1213")
	if got := inserted(); got != "" {
		t.Fatal(got)
	}
	admin.expect(sides, "deadlock 1213 2 2 INSERT INTO item VALUES (15, 0) 1 SELECT * FROM item WHERE id = 14 FOR UPDATE 20, "+
		"deadlock 1213 2 1 INSERT INTO item VALUES (14, 0) 2 SELECT * FROM item WHERE id = 15 FOR UPDATE 20")
	expectParts(t, admin.try("SHOW ENGINE INNODB STATUS"), "LATEST DETECTED DEADLOCK", "with the gap (10) .. (20)", "thread 1: SELECT * FROM item WHERE id = 14")
}

func TestInspectNamesTheStatementOfALongScan(t *testing.T) {
	a, b, admin := shop(t, session.Options{})
	admin.run("INSERT INTO item WITH RECURSIVE n AS (SELECT 100 i UNION ALL SELECT i + 1 FROM n WHERE i < 400) SELECT i, 0 FROM n")
	a.run("BEGIN", "SELECT * FROM item WHERE id BETWEEN 100 AND 250 FOR UPDATE", "SELECT * FROM item WHERE id > 250 FOR UPDATE")
	for id, span := range map[string]string{"240": "BETWEEN 100 AND 250", "390": "> 250"} {
		admin.expect("SELECT statement FROM isola.locks WHERE lock_key = '"+id+"'", "SELECT * FROM item WHERE id "+span+" FOR UPDATE")
	}
	deleted := b.block("DELETE FROM item WHERE id = 390")
	admin.expect("SELECT other_statement FROM isola.lock_waits", "SELECT * FROM item WHERE id > 250 FOR UPDATE")
	a.run("COMMIT")
	deleted()
}

func TestInspectImplicitLocks(t *testing.T) {
	for e, mode := range map[*session.Engine]string{engine.MariaDB: "X record", engine.Postgres: "new row"} {
		a, b, admin := shop(t, session.Options{Engine: e})
		a.run("BEGIN", "SAVEPOINT s", "INSERT INTO item VALUES (1, 0)", "ROLLBACK TO s", "INSERT INTO item VALUES (2, 0)", "INSERT INTO item VALUES (3, 0)")
		admin.expect("SELECT mode, statement FROM isola.locks WHERE state = 'implicit'",
			mode+" INSERT INTO item VALUES (2, 0), "+mode+" INSERT INTO item VALUES (3, 0)")
		admin.expect("SELECT rows_changed FROM isola.transactions t WHERE t.session_id = 1", "2")
		inserted := b.block("INSERT INTO item VALUES (2, 9)")
		admin.expect("SELECT other_statement FROM isola.lock_waits", "INSERT INTO item VALUES (2, 0)")
		a.run("ROLLBACK")
		inserted()
		admin.expect("SELECT count(*) FROM isola.locks", "0")
	}
}

func TestInspectStaleSnapshot(t *testing.T) {
	for _, tc := range []struct {
		engine           *session.Engine
		setup, code, key string
	}{
		{engine.MariaDB, "SET innodb_snapshot_isolation = ON", "1020", "10"},
		{engine.Postgres, "SET default_transaction_isolation = 'repeatable read'", "40001", "id = 10"},
		{engine.SQLite, "PRAGMA journal_mode = WAL", "517", "NULL"},
	} {
		a, b, admin := shop(t, session.Options{Engine: tc.engine})
		a.run(tc.setup, "BEGIN", "SELECT * FROM item")
		b.run("BEGIN", "SELECT 1", "DELETE FROM item WHERE id = 10", "UPDATE item SET stock = 0", "COMMIT")
		for range 300 { // the writer's session moves on
			b.run("SELECT * FROM item")
		}
		a.expect("UPDATE item SET stock = 5 WHERE id = 10", "error "+tc.code)
		admin.expect(sides, "stale snapshot "+tc.code+" 1 1 UPDATE item SET stock = 5 WHERE id = 10 2 DELETE FROM item WHERE id = 10 "+tc.key)
	}
}

func TestInspectWriteSkew(t *testing.T) {
	a, b, admin := shop(t, session.Options{Engine: engine.Postgres})
	a.run("BEGIN ISOLATION LEVEL SERIALIZABLE", "SELECT * FROM item WHERE id = 20", "UPDATE item SET stock = 0 WHERE id = 10")
	b.run("BEGIN ISOLATION LEVEL SERIALIZABLE", "SELECT * FROM item WHERE id = 10", "UPDATE item SET stock = 0 WHERE id = 20")
	a.run("COMMIT")
	expectParts(t, b.refusal("COMMIT").Detail, "Reason code: Canceled on identification as a pivot, during commit attempt.\n",
		"Process 1 read without seeing what process 2 wrote to item (id = 20).")
	admin.expect(sides, "read/write dependencies 40001 2 1 SELECT * FROM item WHERE id = 20 2 UPDATE item SET stock = 0 WHERE id = 20 id = 20, "+
		"read/write dependencies 40001 2 2 SELECT * FROM item WHERE id = 10 1 UPDATE item SET stock = 0 WHERE id = 10 id = 10")
}

func TestInspectWithinPrivileges(t *testing.T) {
	for e, code := range map[*session.Engine]string{engine.MariaDB: "1213", engine.Postgres: "40P01"} {
		a, _, admin := shop(t, session.Options{Engine: e})
		admin.run("CREATE USER clerk", "GRANT SELECT, UPDATE ON item TO clerk", "CREATE TABLE pay (id INT PRIMARY KEY)")
		s, err := admin.instance.Connect(session.Login{User: "clerk", Hosts: []string{"localhost"}, Database: "test", Verify: func([]byte) bool { return true }})
		must(t, err)
		t.Cleanup(s.Close)
		clerk := &client{Session: s, instance: admin.instance, t: t}
		a.run("BEGIN", "INSERT INTO pay VALUES (777)", "UPDATE item SET stock = 777 WHERE id = 10")
		clerk.run("BEGIN", "UPDATE item SET stock = 2 WHERE id = 20")
		updated := a.block("UPDATE item SET stock = 777 WHERE id = 20")
		seen := clerk.try("SELECT * FROM isola.locks") + clerk.try("SELECT history FROM isola.transactions") + clerk.try("SELECT statement, other_statement FROM isola.lock_waits")
		if e == engine.Postgres {
			admin.expect("SELECT locktype, pid FROM pg_locks WHERE NOT granted", "transactionid 1")
			admin.expect("SELECT mode FROM pg_locks JOIN pg_class c ON c.oid = relation WHERE relname = 'pay'", "RowExclusiveLock")
		} else {
			clerk.expect("SHOW ENGINE INNODB STATUS", "error 1227")
		}
		seen += clerk.refusal("UPDATE item SET stock = 2 WHERE id = 10").Detail
		updated()
		clerk.run("ROLLBACK")
		clerk.expect("SELECT code, other_session_id, other_statement FROM isola.conflicts WHERE edge = 1", code+" 1 NULL")
		if seen += clerk.try("SELECT statement, other_statement, history, other_history FROM isola.conflicts"); strings.Contains(seen, "777") || strings.Contains(seen, "error") {
			t.Errorf("%s: the clerk saw %s", e.Name, seen)
		}
		admin.expect("SELECT other_statement FROM isola.conflicts WHERE edge = 1", "UPDATE item SET stock = 777 WHERE id = 10")
	}
}

func TestInspectHidesPasswordsAndShowsPrepared(t *testing.T) {
	a, _, admin := shop(t, session.Options{})
	a.run("XA START 'x'", "SET @p = 'secret'", `PREPARE p FROM "CREATE USER u IDENTIFIED BY 'secret'"`, "DELETE FROM item", "XA END 'x'", "XA PREPARE 'x'")
	admin.expect("SELECT state, rows_changed, history LIKE '%DELETE%', history LIKE '%secret%' FROM isola.transactions WHERE statement IS NULL", "prepared 2 1 0")
	a.run("XA ROLLBACK 'x'")
	admin.run("CREATE DATABASE isola", "CREATE TABLE isola.locks (n INT)", "INSERT INTO isola.locks VALUES (7)")
	admin.expect("SELECT * FROM isola.locks", "7")
	admin.expect("DELETE FROM isola.conflicts", "error 1142")
}

func TestInspectNeedsNoDatabaseLock(t *testing.T) {
	a, _, admin := shop(t, session.Options{Engine: engine.SQLite})
	a.run("BEGIN EXCLUSIVE")
	admin.expect("SELECT session_id, statement FROM isola.locks WHERE mode = 'EXCLUSIVE'", "1 BEGIN EXCLUSIVE")
}

func TestInspectUnderLoad(t *testing.T) {
	for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
		a, b, admin := shop(t, session.Options{Engine: e})
		var running sync.WaitGroup
		for i, c := range []*client{a, b} {
			c.run("SET SESSION " + map[bool]string{true: "CHARACTERISTICS AS "}[e == engine.Postgres] + "TRANSACTION ISOLATION LEVEL SERIALIZABLE")
			running.Go(func() {
				for range 200 {
					for _, statement := range []string{"BEGIN", "SELECT * FROM item", fmt.Sprint("UPDATE item SET stock = stock + 1 WHERE id = ", 10+10*i), "COMMIT"} {
						c.try(statement)
						runtime.Gosched()
					}
				}
			})
		}
		for range 30 {
			admin.run("SELECT * FROM isola.locks", "SELECT * FROM isola.transactions", "SELECT * FROM isola.lock_waits", "SELECT id FROM isola.conflicts")
		}
		running.Wait()
		admin.expect("SELECT count(*) FROM isola.conflicts WHERE other_session_id IS NULL OR other_statement IS NULL", "0")
		if n := len(admin.instance.Conflicts()); n > 100 {
			t.Errorf("%d conflicts are kept", n)
		}
	}
}

func TestInjection(t *testing.T) {
	for _, tc := range []struct {
		engine      *session.Engine
		setup, want string
	}{
		{engine.MariaDB, "SET innodb_snapshot_isolation = ON", "[error 1020 error 1213]"},
		{engine.MariaDB, "SET innodb_snapshot_isolation = OFF", "[error 1213]"},
		{engine.Postgres, "SELECT 1", "[error 40P01]"},
		{engine.Postgres, "SET default_transaction_isolation = serializable", "[error 40001 error 40P01]"},
		{engine.SQLite, "PRAGMA journal_mode = WAL", "[error 517]"},
		{engine.SQLite, "SELECT 1", "[error 5]"},
	} {
		play := func(seed uint64) (outcomes []string) {
			a, _, admin := shop(t, session.Options{Engine: tc.engine, Injection: session.Injection{Rate: 0.3, Seed: seed}})
			a.run(tc.setup)
			committed := 0
			for range 60 {
				var outcome string
				for _, statement := range []string{"BEGIN", "SELECT 1 FROM item WHERE id = 0", "UPDATE item SET stock = stock + 1", "UPDATE item SET stock = stock + 1", "COMMIT"} {
					if outcome = a.try(statement); outcome != "" {
						a.run("ROLLBACK")
						break
					}
				}
				if outcomes = append(outcomes, outcome); outcome == "" {
					committed++
				}
			}
			admin.expect("SELECT max(stock) FROM item", fmt.Sprint(1+2*committed))
			admin.expect("SELECT count(*) FROM isola.conflicts WHERE kind = 'injected'", fmt.Sprint(60-committed))
			return outcomes
		}
		first := play(1)
		if !slices.Equal(first, play(1)) || slices.Equal(first, play(2)) {
			t.Errorf("%s: the outcomes do not follow the seed", tc.engine.Name)
		}
		if got := fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(first)))[1:]); got != tc.want {
			t.Errorf("%s after %s: got %s, want %s", tc.engine.Name, tc.setup, got, tc.want)
		}
	}
}

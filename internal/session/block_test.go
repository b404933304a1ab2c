package session_test

import (
	"errors"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func twoPostgresClients(t *testing.T) (a, b *client) {
	t.Helper()
	instance := open(t, session.Options{Engine: engine.Postgres})
	a, b = connect(t, instance), connect(t, instance)
	a.run("CREATE TABLE note (id int PRIMARY KEY)")
	return a, b
}

func TestBatchIsOneTransaction(t *testing.T) {
	a, b := twoPostgresClients(t)
	for _, tc := range []struct {
		ids  []int64
		want string
	}{
		{[]int64{1, 2, 1}, ""},
		{[]int64{1, 2}, "1, 2"},
	} {
		a.BeginBatch()
		for _, id := range tc.ids {
			st, err := a.PrepareTyped("INSERT INTO note VALUES ($1)", nil)
			must(t, err)
			_, _ = a.Execute(st, []value.Value{value.Int(id)}, a) // the rows that are left tell
			a.Release(st)
			b.expect("SELECT id FROM note", "")
		}
		must(t, a.EndBatch())
		b.expect("SELECT id FROM note ORDER BY id", tc.want)
	}
}

func TestProtocolErrorFailsTheBlock(t *testing.T) {
	a, b := twoPostgresClients(t)
	a.run("BEGIN", "INSERT INTO note VALUES (1)")
	a.Fail(errors.New("bad message"))
	b.run("SET lock_timeout = 1", "INSERT INTO note VALUES (1)")
	if _, err := a.PrepareTyped("SELECT 1", nil); !errors.Is(err, sqlerr.TransactionFailed) {
		t.Errorf("preparing a query: got %v", err)
	}
	commit, err := a.PrepareTyped("COMMIT", nil)
	must(t, err)
	if r, err := a.Execute(commit, nil, a); err != nil || r.Tag != "ROLLBACK" || a.Failed() || a.InTransaction() {
		t.Errorf("COMMIT: got %q, %v", r.Tag, err)
	}
}

func TestWarningsOfMisplacedStatements(t *testing.T) {
	a, _ := twoPostgresClients(t)
	for _, tc := range []struct {
		statement string
		want      error
	}{
		{"COMMIT", sqlerr.NoTransaction},
		{"SET LOCAL lock_timeout = 1", sqlerr.OnlyInTransaction},
		{"SET TRANSACTION READ ONLY", sqlerr.OnlyInTransaction},
		{"SET CONSTRAINTS ALL DEFERRED", sqlerr.OnlyInTransaction},
		{"SET lock_timeout = 1", nil},
		{"BEGIN", nil},
		{"BEGIN", sqlerr.AlreadyInTransaction},
		{"ROLLBACK", nil},
	} {
		a.run(tc.statement)
		var got error
		for _, notice := range a.Notices() {
			got = errors.Join(got, notice.Err)
		}
		if !errors.Is(got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.statement, got, tc.want)
		}
	}
}

func TestWhatPostgresHasIsRefusedAsUnsupported(t *testing.T) {
	a, _ := twoPostgresClients(t)
	a.run("CREATE SEQUENCE counter")
	for _, statement := range []string{"SELECT xmin FROM note", "SELECT note.ctid FROM note", "SELECT * FROM counter", "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC"} {
		a.expect(statement, "error 0A000")
	}
}

package session_test

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/halt"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/value"
)

// A faultySink runs a fault in the middle of a statement.
type faultySink struct {
	*client
	fault func()
}

func (s faultySink) Row([]value.Value) error { s.fault(); return nil }

// panicWhileOneWaits returns the errors of a statement that meets a fault, and of one that waits for its lock.
func panicWhileOneWaits(t *testing.T, instance *session.Instance, fault func()) (own, waiters error) {
	t.Helper()
	login := session.Login{Owner: true, Hosts: []string{"localhost"}, Database: "test"}
	other := connect(t, instance)
	other.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 0)")
	s, err := instance.Connect(login)
	must(t, err)
	c := &client{Session: s, instance: instance, t: t}
	c.run("BEGIN", "UPDATE t SET n = n + 1")
	waited := make(chan error)
	go func() {
		_, _, err := other.Query("UPDATE t SET n = n + 10", false, other)
		waited <- err
	}()
	synctest.Wait()
	_, _, own = s.Query("SELECT * FROM t", false, faultySink{c, fault})
	s.Close()
	return own, <-waited
}

func TestAPanicEndsOneSession(t *testing.T) {
	for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
		synctest.Test(t, func(t *testing.T) {
			instance := open(t, session.Options{Engine: e})
			own, waiters := panicWhileOneWaits(t, instance, func() { panic("a bug") })
			if own == nil || waiters != nil || len(instance.Locks().All()) > 0 {
				t.Errorf("%s: %v, %v, and the locks %v", e.Name, own, waiters, instance.Locks().All())
			}
			connect(t, instance).expect("SELECT n FROM t", "10")
		})
	}
}

func TestAPanicInSharedStateStopsTheDatabase(t *testing.T) {
	for name, fault := range map[string]func(*session.Instance){
		"lock table": func(in *session.Instance) {
			in.Locks().EachGranted(in.Locks().All()[0].Resource, func(*lock.Request) { panic("a bug") })
		},
		"latch": func(in *session.Instance) {
			ix, err := in.Data().Begin(nil).CreateIndex(nil, true)
			must(t, err)
			ix.Latched("", func() { panic("a bug") })
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			instance := open(t, session.Options{})
			idle := connect(t, instance)
			own, waiters := panicWhileOneWaits(t, instance, func() { fault(instance) })
			_, _, later := idle.Query("SELECT 1", false, idle)
			_, login := instance.Connect(session.Login{Owner: true, Hosts: []string{"localhost"}})
			for i, err := range []error{own, waiters, later, login, instance.Failure()} {
				if !errors.Is(err, halt.ErrStopped) {
					t.Errorf("%s: error %d is %v", name, i, err)
				}
			}
		})
	}
}

func TestAPanicInTheCommitterLosesNothing(t *testing.T) {
	options := session.Options{Dir: "data", Files: vfs.NewMem(), Engine: engine.MariaDB}
	instance, err := session.Open(options)
	must(t, err)
	must(t, instance.CreateDatabase("test"))
	c := connect(t, instance)
	c.run("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)", "BEGIN", "INSERT INTO t VALUES (2)")
	txn := instance.Data().Begin(nil)
	txn.SetMeta("name", []byte("record"))
	if txn.CommitThen(func() { panic("a bug") }) == nil {
		t.Error("the commit has succeeded")
	}
	if _, _, err := c.Query("COMMIT", false, c); !errors.Is(err, halt.ErrStopped) {
		t.Errorf("a later commit: %v", err)
	}
	if c.Close(); !errors.Is(instance.Close(), halt.ErrStopped) {
		t.Error("closing says nothing of the stop")
	}
	connect(t, open(t, options)).expect("SELECT n FROM t", "1")
}

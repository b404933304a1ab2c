package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// patience ends an input that sleeps, or that has rightly much to do.
const patience = 2 * time.Second

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// templates holds a small database of each engine.
var templates = map[*session.Engine]*session.Template{}

func template(tb testing.TB, e *session.Engine) *session.Template {
	tb.Helper()
	if templates[e] != nil {
		return templates[e]
	}
	instance, err := session.Open(session.Options{Engine: e, ManualPurge: true})
	must(tb, err)
	must(tb, instance.SetSuperuser(""))
	statements := []string{
		"CREATE TABLE t (id INT PRIMARY KEY, n BIGINT, s VARCHAR(20), d DECIMAL(8,2), f FLOAT, w DATE)",
		"CREATE INDEX by_s ON t (s, n)",
		"INSERT INTO t VALUES (1, 10, 'a', 1.5, 0.25, '2024-02-29'), (2, -3, 'It''s', 0, 1e10, NULL), (3, NULL, '7', -2, NULL, '1999-12-31')",
	}
	if e == engine.Postgres {
		statements = append(statements, "CREATE TABLE u (b BOOL, y BYTEA, a INT[], x TEXT[], j JSONB, i INTERVAL, z TIMESTAMPTZ, g UUID, e INET, m NUMERIC)")
	}
	s := connect(tb, instance)
	for _, statement := range statements {
		must(tb, run(s, statement, new(answer)))
	}
	s.Close()
	templates[e], err = instance.Template()
	must(tb, cmp.Or(err, instance.Close()))
	return templates[e]
}

// A strictLog fails its test at an internal error.
type strictLog struct{ t testing.TB }

func (l strictLog) Write(line []byte) (int, error) {
	l.t.Error(strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(string(line)))
	return len(line), nil
}

// open returns a copy of the small database, in which no session may outlast the test.
func open(tb testing.TB, e *session.Engine) *session.Instance {
	tb.Helper()
	log := slog.New(slog.NewTextHandler(strictLog{tb}, &slog.HandlerOptions{Level: slog.LevelError}))
	instance, err := template(tb, e).Clone(session.Options{Log: log, Memory: session.Memory{Query: 64 << 20}})
	must(tb, err)
	tb.Cleanup(func() {
		if n := instance.Sessions(); n > 0 {
			tb.Errorf("%d sessions are left", n)
		}
		must(tb, instance.Close())
	})
	return instance
}

func connect(tb testing.TB, instance *session.Instance) *session.Session {
	tb.Helper()
	s, err := instance.Connect(session.Login{Owner: true, Hosts: []string{"localhost"}, Database: instance.Engine.Database})
	must(tb, err)
	return s
}

// hurry interrupts the session's statements once patience has run out, and reports whether it has.
func hurry(t *testing.T, s *session.Session) (late func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	s.Watch(session.Cancel{Statement: ctx.Done()})
	return func() bool { return ctx.Err() != nil }
}

// An answer is the start of a result.
type answer struct{ rows []string }

func (*answer) Columns([]expr.Column) error { return nil }

func (a *answer) Row(row []value.Value) error {
	if len(a.rows) < 1000 {
		a.rows = append(a.rows, fmt.Sprintf("%.200q", row))
	}
	return nil
}

// run runs every statement of a text.
func run(s *session.Session, text string, sink session.Sink) (err error) {
	for more := true; more && err == nil; more = text != "" {
		_, text, err = s.Query(text, true, sink)
	}
	return err
}

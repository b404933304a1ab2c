package isola_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isola/isola"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lab"
)

// TestRecordedTransactions holds the driver to what the real servers did over the wire.
func TestRecordedTransactions(t *testing.T) {
	for engine, topics := range map[string][]string{
		"mariadb":  {"anomaly", "control", "field", "locks", "random"},
		"postgres": {"anomaly", "blocks", "concurrency", "control", "field", "locks"},
	} {
		for _, topic := range topics {
			paths, _ := filepath.Glob(filepath.Join("testdata", "scenarios", engine, topic, "*.txn"))
			if len(paths) == 0 {
				t.Errorf("%s has no scenarios about %s", engine, topic)
			}
			for _, path := range paths {
				t.Run(engine+"/"+topic+"/"+filepath.Base(path), func(t *testing.T) { play(t, engine, path) })
			}
		}
	}
}

func play(t *testing.T, engine, path string) {
	t.Helper()
	scenario, err := lab.Read(path)
	must(t, err)
	if slices.ContainsFunc(scenario.Steps, func(s lab.Step) bool { return strings.HasPrefix(s.Statement, lab.Connect+" ") }) {
		t.Skip("an embedded connection has no account")
	}
	// Only its tag tells that a COMMIT rolled back, and database/sql shows none. Tx.Commit fails then.
	for _, step := range scenario.Steps {
		if len(step.Recorded) > 0 && step.Recorded[0] == "rolled back" {
			step.Recorded[0] = "ok"
		}
	}
	synctest.Test(t, func(t *testing.T) {
		s := &stage{engine: engine, db: open(t, "mem:?database="+lab.ScratchName+"&engine="+engine), actors: map[string]*actor{}, finished: make(chan lab.Outcome, 64)}
		s.db.SetMaxIdleConns(0)
		turns, err := scenario.PlayAt(t.Context(), s, nil)
		if difference := scenario.Compare(turns); difference != "" || err != nil {
			t.Error(difference, err)
		}
	})
}

// A stage plays steps through database/sql, in a synctest bubble.
type stage struct {
	engine   string
	db       *sql.DB
	actors   map[string]*actor
	finished chan lab.Outcome
}

type actor struct {
	*sql.Conn
	cancel  context.CancelFunc
	waiting bool
}

func (s *stage) Engine() string                                            { return s.engine }
func (s *stage) Open(context.Context, *isolation.Level) (lab.Stage, error) { return s, nil }

func (s *stage) Close() error {
	for name := range s.actors {
		s.disconnect(name)
	}
	return nil
}

func (s *stage) disconnect(name string) {
	if a := s.actors[name]; a != nil {
		a.cancel()
		_ = a.Close()
		delete(s.actors, name)
	}
}

func (s *stage) Play(ctx context.Context, step lab.Step) (lab.Turn, error) {
	if s.actors[step.Session] == nil {
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return lab.Turn{}, err
		}
		s.actors[step.Session] = &actor{Conn: conn, cancel: func() {}}
	}
	time.Sleep(time.Microsecond) // in a bubble the clock would stand still
	a, own := s.actors[step.Session], lab.Outcome{Session: step.Session, Statement: step.Statement}
	command, _, err := step.Command(a.waiting)
	if command == "" {
		ctx, a.cancel = context.WithCancel(ctx)
		a.waiting = true
		go func(o lab.Outcome) { s.finished <- s.run(ctx, a.Conn, o) }(own)
	} else if command != lab.Wait {
		s.disconnect(step.Session)
	}
	var finished []lab.Outcome
	patient := command == lab.Wait || strings.Contains(strings.ToUpper(step.Statement), "SLEEP(")
	for synctest.Wait(); len(s.finished) > 0 || patient && a.waiting; synctest.Wait() {
		o := <-s.finished
		if finished = append(finished, o); s.actors[o.Session] != nil {
			s.actors[o.Session].waiting = false
		}
	}
	own.Waiting = a.waiting && command == ""
	return lab.NewTurn(own, finished, command), err
}

func (s *stage) run(ctx context.Context, conn *sql.Conn, o lab.Outcome) lab.Outcome {
	var result sql.Result
	var err error
	if !writes.MatchString(o.Statement) || lab.ReturnsRows(o.Statement) {
		o.Rows, err = lastResult(conn.QueryContext(ctx, o.Statement))
	} else if result, err = conn.ExecContext(ctx, o.Statement); err == nil {
		affected, _ := result.RowsAffected()
		o.Affected = uint64(affected)
	}
	switch e, ok := errors.AsType[*isola.Error](err); {
	case ok && s.engine == "postgres":
		o.Err = &lab.Failure{Code: e.SQLState(), Message: e.Message}
	case ok && e.Code() != connectionKilled:
		o.Err = &lab.Failure{Code: fmt.Sprintf("%d (%s)", e.Code(), e.SQLState()), Message: e.Message}
	case err != nil:
		o.Err = lab.ConnectionLost()
	}
	return o
}

const connectionKilled = 1927

var writes = regexp.MustCompile(`(?i)\b(INSERT|UPDATE|DELETE|REPLACE) `)

// lastResult returns rows as a server's text would show them.
func lastResult(rows *sql.Rows, err error) (all [][]string, _ error) {
	if err != nil {
		return nil, err
	}
	for more := true; more; more = rows.NextResultSet() {
		columns, _ := rows.Columns()
		for all = nil; rows.Next(); {
			row, cells := make([]string, len(columns)), make([]any, len(columns))
			for i := range cells {
				cells[i] = (*cell)(&row[i])
			}
			if err := rows.Scan(cells...); err != nil {
				return nil, errors.Join(err, rows.Close())
			}
			all = append(all, row)
		}
	}
	return all, rows.Err()
}

type cell string

func (c *cell) Scan(v any) error {
	switch v := v.(type) {
	case nil:
		*c = "NULL"
	case bool:
		*c = cell(fmt.Sprint(v)[:1])
	case []byte:
		*c = cell(v)
	default:
		*c = cell(fmt.Sprint(v))
	}
	return nil
}

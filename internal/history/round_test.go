package history

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/server"
	"github.com/isola/isola/internal/session"
)

const (
	clients    = 12
	smallCache = 64 << 10 // less than either load starts with
)

// A load is a kind of transaction, and the check of all that were run.
type load interface {
	schema() []string
	// table names the table to alter, and the columns of the index that comes and goes.
	table() (name, moving string)
	transact(*client) Outcome
	verify(*client) error
}

// A round is one load on a new database. The seed fixes each client's choices, but not their timing.
type round struct {
	level
	t                *testing.T
	seed             uint64
	durable, detects bool

	instance *session.Instance
	address  string // empty while nothing is served
	outcomes [Unknown + 1]atomic.Int64
}

func (r *round) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *round) newClient(n int) *client {
	return &client{round: r, Rand: rand.New(rand.NewPCG(r.seed, uint64(n))), binds: n%3 == 1}
}

// run goes on until the given number of commits are acknowledged, and then checks everything.
func (r *round) run(l load, commits int) {
	options := session.Options{Engine: r.Engine, Log: slog.New(slog.NewTextHandler(r, &slog.HandlerOptions{Level: slog.LevelError}))}
	if r.durable {
		options.Dir, options.Memory.Cache = r.t.TempDir(), smallCache
	}
	if r.detects {
		options.Detect = &detect.Options{}
	}
	var err error
	r.instance, err = session.Open(options)
	r.must(err)
	r.must(r.instance.SetSuperuser(""))
	r.alone(func(c *client) error {
		for _, s := range append(l.schema(), createMoving(l)) {
			if _, err := c.exec(s); err != nil {
				return err
			}
		}
		return nil
	})
	r.whileServing(func() { r.drive(l, commits) })
	if r.detects && r.promise == Serializable {
		for _, report := range r.instance.Detector().Reports() {
			r.t.Errorf("the detector reports %s", report.String())
		}
	}
	if r.durable {
		if _, evictions := r.instance.Resident(); evictions == 0 {
			r.t.Error("nothing was evicted")
		}
		r.must(r.instance.Close())
		r.instance, err = session.Open(options)
		r.must(err)
	}
	r.alone(l.verify)
	r.must(r.instance.Close())
}

func createMoving(l load) string {
	table, columns := l.table()
	return fmt.Sprintf("CREATE INDEX IF NOT EXISTS moving ON %s (%s)", table, columns)
}

func (r *round) alone(f func(*client) error) {
	c := r.newClient(0)
	defer c.disconnect()
	r.must(c.connect())
	r.must(f(c))
}

// whileServing returns once every session has ended, so that no outcome is still open.
func (r *round) whileServing(f func()) {
	if r.connector == nil {
		f()
		return
	}
	protocol, err := server.ProtocolOf(r.Engine)
	r.must(err)
	listener, err := new(net.ListenConfig).Listen(r.t.Context(), "tcp", "127.0.0.1:0")
	r.must(err)
	ctx, stop := context.WithCancel(r.t.Context())
	served := make(chan error, 1)
	go func() { served <- protocol.Serve(ctx, listener, r.instance) }()
	r.address = listener.Addr().String()
	f()
	r.address = ""
	stop()
	r.must(<-served)
}

func (r *round) drive(l load, commits int) {
	var group sync.WaitGroup
	start := func(n int, act func(*client)) *client {
		c := r.newClient(n)
		group.Go(func() {
			defer c.disconnect()
			for r.outcomes[Acknowledged].Load() < int64(commits) && !r.t.Failed() {
				act(c)
			}
		})
		return c
	}
	var workers []*client
	for n := range clients {
		workers = append(workers, start(n, func(c *client) { r.outcomes[l.transact(c)].Add(1) }))
	}
	start(clients, func(c *client) { c.now(4*time.Millisecond, meddling(c, workers)) })
	start(clients+2, func(c *client) { changeSchema(c, l) })
	group.Wait()
}

// now runs a statement that the checks need not know of, and then rests.
func (c *client) now(rest time.Duration, text string) Outcome {
	defer time.Sleep(rest)
	return c.transact(true, func() error {
		_, err := c.exec(text)
		return err
	})
}

// meddling looks at what the workers are doing, or stops one.
func meddling(c *client, workers []*client) string {
	if id := workers[c.IntN(len(workers))].session.Load(); id != 0 && c.oneIn(2) {
		return fmt.Sprintf(c.pick(c.stops), id)
	}
	return "SELECT COUNT(*) FROM isola." + c.pick([]string{"transactions", "locks", "lock_waits", "conflicts"})
}

func changeSchema(c *client, l load) {
	const rest = 30 * time.Millisecond
	table, _ := l.table()
	switch n := c.IntN(8); {
	case n < 1:
		c.now(rest, fmt.Sprintf(c.dropIndex, table))
	case n < 2 && c.chores != nil:
		c.now(rest, fmt.Sprintf(c.pick(c.chores), table))
	case n < 3:
		column := fmt.Sprint("extra", c.Uint64())
		if c.now(rest, "ALTER TABLE "+table+" ADD COLUMN "+column+" INT DEFAULT 7") == Acknowledged {
			c.now(rest, "ALTER TABLE "+table+" DROP COLUMN "+column)
		}
	default:
		c.now(rest, createMoving(l))
	}
}

// Write fails the test, since the database logs no error unless it has a fault.
func (r *round) Write(line []byte) (int, error) {
	r.t.Errorf("the database logged %s", line)
	return len(line), nil
}

// sameThroughIndexes returns a query's rows, which conditions that are always true must not change.
func sameThroughIndexes[V comparable](c *client, query string, conditions ...string) (map[int]V, error) {
	all, err := pairs[V](c, true, query)
	if err != nil {
		return nil, err
	}
	for _, condition := range conditions {
		found, err := pairs[V](c, true, query+" WHERE "+condition)
		if err != nil {
			return nil, err
		}
		if !maps.Equal(found, all) {
			c.t.Errorf("%s gives other rows where %s", query, condition)
		}
	}
	return all, nil
}

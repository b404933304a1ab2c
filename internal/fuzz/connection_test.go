package fuzz

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/halt"
	"github.com/isola/isola/internal/server"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/wire"
)

// A hub is a server whose clients come through pipes, so that it can run on virtual time.
type hub struct {
	*session.Instance
	net.Listener
	arrivals chan net.Conn
	closed   chan struct{}
	served   chan struct{}
	err      error
}

func (h *hub) Close() error { close(h.closed); return nil }

func (h *hub) Accept() (net.Conn, error) {
	select {
	case conn := <-h.arrivals:
		return conn, nil
	case <-h.closed:
		return nil, net.ErrClosed
	}
}

func onEachProtocol(t *testing.T, test func(*testing.T, *hub)) {
	t.Helper()
	for _, e := range []*session.Engine{engine.MariaDB, engine.Postgres} {
		t.Run(e.Name, func(t *testing.T) {
			database := template(t, e)
			synctest.Test(t, func(t *testing.T) {
				instance, err := database.Clone(session.Options{Memory: session.Memory{Query: 1 << 20}})
				must(t, err)
				protocol, err := server.ProtocolOf(e)
				must(t, err)
				h := &hub{Instance: instance, arrivals: make(chan net.Conn), closed: make(chan struct{}), served: make(chan struct{})}
				ctx, stop := context.WithCancel(t.Context())
				go func() { h.err = protocol.Serve(ctx, h, instance); close(h.served) }()
				defer func() { stop(); <-h.served; must(t, instance.Close()) }()
				test(t, h)
			})
		})
	}
}

// A visitor keeps what the server has sent. Its fields are for reading after synctest.Wait.
type visitor struct {
	got     bytes.Buffer
	dropped bool
}

func (v *visitor) saw(text string) bool { return strings.Contains(v.got.String(), text) }

// visit sends some bytes, and reads at most so many.
func (h *hub) visit(sent []byte, reads int64) *visitor {
	near, far := net.Pipe()
	h.arrivals <- far
	v := new(visitor)
	if sent != nil {
		go func() { _, _ = near.Write(sent) }()
	}
	go func() {
		_, err := io.CopyN(struct{ io.Writer }{&v.got}, near, reads)
		v.dropped = err != nil
	}()
	synctest.Wait()
	return v
}

func (h *hub) query(text string, reads int64) *visitor {
	if h.Engine == engine.MariaDB {
		return h.visit(frameMariaDB([]byte(mariadbLogin+gap+"\x00\x03"+text)), reads)
	}
	return h.visit(framePostgres([]byte(postgresLogin+gap+"Q"+text+"\x00")), reads)
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestAThousandSessions(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, h *hub) {
		t.Helper()
		for range 1000 {
			if v := h.query("UPDATE t SET n = n + 1 WHERE id = 1; SELECT upper('done')", 1<<20); !v.saw("DONE") {
				t.Fatalf("with %d sessions: %q", h.Sessions(), &v.got)
			}
		}
		if !h.query("SELECT n FROM t WHERE id = 1", 1<<20).saw("1010") {
			t.Error("updates are lost")
		}
		var last *visitor
		for range 30 {
			last = h.query("SELECT 1", 1<<20)
		}
		if !last.dropped || !last.saw("many") {
			t.Errorf("one too many got %q", &last.got)
		}
	})
}

func TestSilentClientsAreBoundedAndDropped(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, h *hub) {
		t.Helper()
		known := h.query("SELECT 1", 1<<20)
		var last *visitor
		for range wire.MaxLogins {
			last = h.visit(nil, 1<<20)
		}
		if extra := h.visit(nil, 1<<20); last.dropped || !extra.dropped || !extra.saw("many") {
			t.Errorf("the last got %q, and one more %q", &last.got, &extra.got)
		}
		if pass(11 * time.Second); !last.dropped || known.dropped || !h.query("SELECT upper('done')", 1<<20).saw("DONE") {
			t.Error("the time to log in must end the silent clients alone, and make room")
		}
	})
}

func TestAClientThatStopsReading(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, h *hub) {
		t.Helper()
		h.query("BEGIN; UPDATE t SET n = 0 WHERE id = 3; SELECT repeat(s, 100000) FROM t", 2000)
		if v := h.query("UPDATE t SET s = 'b' WHERE id < 2; INSERT INTO t (id) VALUES (4); SELECT upper('done')", 1<<20); !v.saw("DONE") {
			t.Errorf("another is held up: %q", &v.got)
		}
		if pass(62 * time.Second); h.Sessions() != 1 || len(h.Locks().All()) > 0 {
			t.Errorf("%d sessions and the locks %v are left", h.Sessions(), h.Locks().All())
		}
	})
}

func TestWhatWaitsInAConnectionIsBounded(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, h *hub) {
		t.Helper()
		// Each of two is within the memory of a query.
		piece := strings.Repeat("x", 600_000)
		sent := frameMariaDB([]byte(strings.Join([]string{mariadbLogin, "\x00\x16DO ?", "\x00\x16DO ?", "\x00\x18\x01\x00\x00\x00\x00\x00" + piece,
			"\x00\x18\x02\x00\x00\x00\x00\x00" + piece, "\x00\x17\x02\x00\x00\x00\x00\x01\x00\x00\x00\x00\x01\xfe\x00"}, gap)))
		if h.Engine == engine.Postgres {
			const rest = "\x00\x00\x00\x00\x00\x00\x00\x00"
			sent = framePostgres([]byte(strings.Join([]string{postgresLogin, "P\x00SELECT repeat('x', 1000) FROM generate_series(1, 600)\x00\x00\x00",
				"Ba" + rest, "Ea\x00\x00\x00\x00\x01", "Bb" + rest, "Eb\x00\x00\x00\x00\x01", "S"}, gap)))
		}
		if v := h.visit(sent, 1<<20); !v.saw("memory") || v.dropped {
			t.Errorf("got %.2000q", &v.got)
		}
	})
}

func TestAStopEndsTheServer(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, h *hub) {
		t.Helper()
		h.query("BEGIN; UPDATE t SET n = 0", 1<<20)
		waiter := h.query("UPDATE t SET n = 1", 1<<20)
		h.Halt().Trip("a bug")
		if <-h.served; !errors.Is(h.err, halt.ErrStopped) {
			t.Errorf("Serve returned %v", h.err)
		}
		if synctest.Wait(); !waiter.dropped {
			t.Error("a client is left waiting")
		}
	})
}

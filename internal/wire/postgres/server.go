// Package postgres serves an instance over PostgreSQL's client protocol, versions 3.0 and 3.2.
//
// Each connection has one goroutine, which reads messages, calls its session, and gathers the
// answers until the client asks for them; only a large result or a COPY takes more writes. The
// messages that come with every statement are read and written in place, and the others through
// pgproto3. All text is UTF-8.
package postgres

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/wire"
)

// Serve accepts connections until the context ends. It then closes the listener, interrupts and
// rolls back every session, and returns when all are closed.
func Serve(ctx context.Context, listener net.Listener, instance *session.Instance) error {
	s := &server{instance: instance, decoySeed: rand.Text(), cancellable: map[uint32]cancelKey{}}
	return wire.Serve(ctx, listener, instance, func(socket *wire.Socket) { newConnection(s, socket).serve() })
}

type server struct {
	instance *session.Instance
	// decoySeed gives each unknown user the same salt at every try, as a real one has.
	decoySeed string

	mu          sync.Mutex
	cancellable map[uint32]cancelKey // by process ID
}

type cancelKey struct {
	secret  []byte
	session *session.Session
}

// enroll returns what another connection must show to cancel the session's statements.
func (s *server) enroll(running *session.Session, secretSize int) *pgproto3.BackendKeyData {
	key := &pgproto3.BackendKeyData{ProcessID: uint32(running.ID()), SecretKey: make([]byte, secretSize)}
	_, _ = rand.Read(key.SecretKey)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancellable[key.ProcessID] = cancelKey{key.SecretKey, running}
	return key
}

func (s *server) forget(closed *session.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.cancellable, uint32(closed.ID()))
}

func (s *server) cancel(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if key, ok := s.cancellable[request.ProcessID]; ok && subtle.ConstantTimeCompare(key.secret, request.SecretKey) == 1 {
		key.session.Interrupt(sqlerr.Interrupted)
	}
}

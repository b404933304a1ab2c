package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/isola/isola/internal/session"
)

const (
	// FlushSize is how much of a result is gathered before it is sent.
	FlushSize = 64 << 10

	readSize = 16 << 10
	// writeTimeout ends a connection whose client has stopped reading, and frees its locks.
	writeTimeout = 60 * time.Second
	// watchDelay is how long a wait lasts before the socket is watched. Most end sooner.
	watchDelay = 5 * time.Millisecond
)

// A Socket is one client's connection. Only Close and StopReading are for other goroutines.
type Socket struct {
	Guard Guard

	plain, conn net.Conn
	reader      *bufio.Reader
	running     atomic.Pointer[session.Session]
	// logins counts the server's sockets that are loggingIn.
	logins    *atomic.Int32
	loggingIn bool
	// The deadlines are renewed only when they are stale, which is cheaper than for each call.
	readDeadline, writeDeadline time.Time
}

func newSocket(plain net.Conn) *Socket {
	conn := direct(plain)
	return &Socket{plain: plain, conn: conn, reader: bufio.NewReaderSize(conn, readSize)}
}

// Close closes the connection.
func (s *Socket) Close() { _ = s.plain.Close() }

// StopReading ends the stream from the client, and leaves a moment to send it a last message.
func (s *Socket) StopReading() {
	if tcp, ok := s.plain.(*net.TCPConn); ok && tcp.CloseRead() == nil {
		time.AfterFunc(time.Second, s.Close)
	} else {
		s.Close()
	}
}

// abort ends the connection and its session from another goroutine.
func (s *Socket) abort() {
	s.StopReading()
	if running := s.running.Load(); running != nil {
		running.Kill()
	}
}

// finish is deferred around a handler. A panic ends only this connection.
func (s *Socket) finish(log *slog.Logger) {
	if cause := recover(); cause != nil {
		log.Error("internal error; closing the connection", "panic", cause, "stack", string(debug.Stack()))
	}
	s.endLogin()
	_ = s.conn.Close() // TLS says goodbye first
}

// Hosts returns what accounts may call the client's machine. No name is looked up.
func (s *Socket) Hosts() []string {
	tcp, ok := s.conn.RemoteAddr().(*net.TCPAddr)
	switch {
	case !ok:
		return []string{"localhost"}
	case tcp.IP.IsLoopback():
		return []string{"localhost", tcp.IP.String()}
	}
	return []string{tcp.IP.String()}
}

// ExpectWithin makes reads fail once a little more than timeout has passed, or never if it is zero.
func (s *Socket) ExpectWithin(timeout time.Duration) {
	slack := min(timeout/16, time.Second)
	if timeout == 0 {
		if !s.readDeadline.IsZero() {
			s.setReadDeadline(time.Time{})
		}
	} else if left := time.Until(s.readDeadline); left < timeout || left > timeout+slack {
		s.setReadDeadline(time.Now().Add(timeout + slack))
	}
}

func (s *Socket) setReadDeadline(t time.Time) {
	s.readDeadline = t
	_ = s.conn.SetReadDeadline(t) // it fails only where the read will
}

// Take reads n bytes, which are valid until the next Take or Wait.
func (s *Socket) Take(n int) ([]byte, error) {
	if n <= readSize {
		taken, err := s.reader.Peek(n)
		_, _ = s.reader.Discard(len(taken))
		return taken, err
	}
	var whole bytes.Buffer // it grows with what arrives, not with what a header promises
	_, err := io.CopyN(&whole, s.reader, int64(n))
	return whole.Bytes(), err
}

// Send writes a buffer, and returns an empty one to fill next.
func (s *Socket) Send(out []byte) ([]byte, error) {
	if len(out) == 0 {
		return out, nil
	}
	if time.Until(s.writeDeadline) < writeTimeout {
		s.writeDeadline = time.Now().Add(writeTimeout + time.Second)
		_ = s.conn.SetWriteDeadline(s.writeDeadline) // it fails only where the write will
	}
	_, err := s.conn.Write(out)
	if cap(out) > 4*FlushSize {
		return nil, err
	}
	return out[:0], err
}

// Wait blocks for the session, and meanwhile watches for the client to go away: its transaction
// must then be rolled back, not left holding locks until this wait ends.
func (s *Socket) Wait(w session.Wait) (timedOut bool) {
	if w.Timeout <= watchDelay {
		return w.Block()
	}
	brief := w
	if brief.Timeout = watchDelay; !brief.Block() {
		return false
	}
	s.ExpectWithin(0)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		if s.clientLeft() {
			s.abort()
		}
	}()
	w.Timeout -= watchDelay
	timedOut = w.Block()
	s.setReadDeadline(time.Now())
	<-watched
	s.ExpectWithin(0)
	return timedOut
}

// clientLeft reads ahead, past any commands sent early, until the deadline or the stream's end.
func (s *Socket) clientLeft() bool {
	for {
		if _, err := s.reader.Peek(s.reader.Buffered() + 1); err != nil {
			return !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, bufio.ErrBufferFull)
		}
	}
}

package wire

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"time"
)

// A Guard is what a listener offers to logins and asks of them. The zero value is neither.
type Guard struct {
	// Certificate, unless nil, lets clients use TLS.
	Certificate             *tls.Certificate
	NeedsTLS, NeedsPassword bool
}

// A GuardedListener gives its Guard to each Socket that Serve makes from it.
type GuardedListener struct {
	net.Listener
	Guard Guard
}

func guardOf(listener net.Listener) Guard {
	guarded, _ := listener.(GuardedListener)
	return guarded.Guard
}

// Encrypted reports whether StartTLS has succeeded.
func (s *Socket) Encrypted() bool {
	_, ok := s.conn.(*tls.Conn)
	return ok
}

// OffersTLS reports whether StartTLS may be called.
func (s *Socket) OffersTLS() bool { return s.Guard.Certificate != nil && !s.Encrypted() }

// LacksTLS reports whether a login must be refused because it is not encrypted.
func (s *Socket) LacksTLS() bool { return s.Guard.NeedsTLS && !s.Encrypted() }

// OpensWithTLS reports whether the client's next byte is that of a TLS handshake.
func (s *Socket) OpensWithTLS() bool {
	const handshakeRecord = 0x16
	next, err := s.reader.Peek(1)
	return err == nil && next[0] == handshakeRecord
}

// StartTLS encrypts the rest of the connection, within the deadline for reads. protocols are its
// names for ALPN. Bytes that were read ahead go to the handshake, so nothing that was sent in the
// clear can pass for encrypted.
func (s *Socket) StartTLS(protocols ...string) error {
	ahead, _ := s.reader.Peek(s.reader.Buffered())
	secured := tls.Server(rewoundConn{s.conn, io.MultiReader(bytes.NewReader(bytes.Clone(ahead)), s.conn)}, &tls.Config{
		Certificates: []tls.Certificate{*s.Guard.Certificate}, NextProtos: protocols, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true,
	})
	_ = s.conn.SetWriteDeadline(s.readDeadline) // it fails only where the write will
	s.writeDeadline = time.Time{}
	if err := secured.Handshake(); err != nil { //nolint:noctx // the deadlines bound it
		return err
	}
	s.conn, s.reader = secured, bufio.NewReaderSize(secured, readSize)
	return nil
}

// A rewoundConn is read again from an earlier place.
type rewoundConn struct {
	net.Conn
	from io.Reader
}

func (c rewoundConn) Read(b []byte) (int, error) { return c.from.Read(b) }

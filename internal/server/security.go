package server

import (
	"crypto/tls"
	"net"

	"github.com/isola/isola/internal/wire"
)

// Security is how a server's owner has set up TLS.
type Security struct {
	Certificate *tls.Certificate // nil for none
	// AllowPlaintext admits logins without TLS beyond loopback too.
	AllowPlaintext bool
}

// Guard returns a listener for a Protocol to serve. Beyond loopback it asks a password of every
// login and, unless that is waived, TLS; ok is false if no login could then succeed.
//
// The rule goes by the listener and not by each client, since a proxy makes any client look local.
func (s Security) Guard(listener net.Listener) (_ net.Listener, ok bool) {
	exposed := !isLocal(listener.Addr())
	guard := wire.Guard{Certificate: s.Certificate, NeedsPassword: exposed, NeedsTLS: exposed && !s.AllowPlaintext}
	return wire.GuardedListener{Listener: listener, Guard: guard}, !guard.NeedsTLS || s.Certificate != nil
}

// isLocal reports whether only this machine can reach an address.
func isLocal(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback() || address.Network() == "unix"
}

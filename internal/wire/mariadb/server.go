// Package mariadb serves an instance over MariaDB's client protocol.
//
// Each connection has one goroutine, which reads a command, calls its session, and answers with
// one write; only a large result takes more. All text is UTF-8, whatever character set the client
// names at login.
package mariadb

import (
	"context"
	"net"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/wire"
)

// Serve accepts connections until the context ends. It then closes the listener, interrupts and
// rolls back every session, and returns when all are closed.
func Serve(ctx context.Context, listener net.Listener, instance *session.Instance) error {
	return wire.Serve(ctx, listener, instance, func(socket *wire.Socket) { newConnection(socket, instance).serve() })
}

// Package mariadb serves an instance over MariaDB's client protocol.
//
// Each connection has one goroutine, which reads a command, calls its session, and answers with
// one write; only a large result takes more. All text is UTF-8, whatever character set the client
// names at login.
package mariadb

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/isola/isola/internal/session"
)

// Serve accepts connections until the context ends. It then closes the listener, interrupts and
// rolls back every session, and returns when all are closed.
func Serve(ctx context.Context, listener net.Listener, instance *session.Instance) error {
	ctx, cancel := context.WithCancel(ctx)
	var connections sync.WaitGroup
	defer connections.Wait()
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() { newConnection(socket, instance).serve(ctx) })
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default: // such as too many open files, which passes
			instance.Log.Error("accepting a connection", "error", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

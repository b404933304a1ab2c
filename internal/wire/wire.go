// Package wire holds what the protocol servers in its subpackages share.
package wire

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"
)

// Serve runs handle in a goroutine for each connection until the context ends. It then closes the
// listener, ends the connections and their sessions, and waits for the handlers.
func Serve(ctx context.Context, listener net.Listener, log *slog.Logger, handle func(*Socket)) error {
	ctx, cancel := context.WithCancel(ctx)
	var connections sync.WaitGroup
	defer connections.Wait()
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() {
				socket := newSocket(conn)
				defer socket.finish(log)
				defer context.AfterFunc(ctx, socket.abort)()
				handle(socket)
			})
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default: // such as too many open files, which passes
			log.Error("accepting a connection", "error", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

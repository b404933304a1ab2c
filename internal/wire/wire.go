// Package wire holds what the protocol servers in its subpackages share.
package wire

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

// Serve runs handle in a goroutine for each connection until the context ends. It then closes the
// listener, ends the connections and their sessions, and waits for the handlers. It does the same
// if a panic stops the instance, and returns why.
func Serve(ctx context.Context, listener net.Listener, instance *session.Instance, handle func(*Socket)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer instance.Halt().AfterStop(cancel)()
	log, logins := instance.Log, new(atomic.Int32)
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
				socket.Guard, socket.logins = guardOf(listener), logins
				defer socket.finish(log)
				defer context.AfterFunc(ctx, socket.abort)()
				handle(socket)
			})
		case ctx.Err() != nil:
			return instance.Halt().Err()
		case errors.Is(err, net.ErrClosed):
			return err
		default: // such as too many open files, which passes
			log.Error("accepting a connection", "error", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// IsForClient reports whether a client is told of an error that ends its connection. It is not if
// the connection itself is the reason.
func IsForClient(err error) bool {
	_, isReport := errors.AsType[*sqlerr.Report](err)
	_, _, isCondition := sqlerr.Split(err)
	return isReport || isCondition
}

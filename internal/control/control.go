// Package control lets the owner of a data directory ask its running server for a backup.
//
// No SQL statement may reach the host's files, so the request goes through a Unix socket in the
// directory's private part: whoever can reach that can read the data anyway.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/store"
)

const (
	socketName = "control.sock"
	// maxSocketPath is below what any system allows in a socket's address.
	maxSocketPath = 100
	maxRequest    = 1 << 16
)

type request struct {
	Backup string `json:"backup"`
}

type reply struct {
	Error string `json:"error,omitempty"`
}

// withAddress calls use with the socket's path, made short through a link if need be.
func withAddress(dir string, use func(address string) error) error {
	path := store.PrivatePath(dir, socketName)
	if len(path) <= maxSocketPath {
		return use(path)
	}
	target, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "isola")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	link := filepath.Join(scratch, "d")
	if err := os.Symlink(target, link); err != nil {
		return err
	}
	return use(filepath.Join(link, socketName))
}

// Listen answers requests to an instance, which has dir open, until stop. That cancels any backup
// and waits for it.
func Listen(in *session.Instance, dir string) (stop func(), err error) {
	path := store.PrivatePath(dir, socketName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) { // a crash leaves it
		return nil, err
	}
	var listener *net.UnixListener
	if err := withAddress(dir, func(address string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: address})
		return err
	}); err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			running.Go(func() { answer(ctx, in, conn) })
		}
	})
	return func() {
		_, _ = listener.Close(), os.Remove(path)
		cancel()
		running.Wait()
	}, nil
}

func answer(ctx context.Context, in *session.Instance, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var r request
	if json.NewDecoder(io.LimitReader(conn, maxRequest)).Decode(&r) != nil || !filepath.IsAbs(r.Backup) {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, conn) // until the asker leaves
		cancel()
	}()
	var outcome reply
	if err := in.Backup(ctx, r.Backup); err != nil {
		outcome.Error = err.Error()
		in.Log.Error("backup failed", "error", err)
	} else {
		in.Log.Info("backup written", "directory", r.Backup)
	}
	_ = json.NewEncoder(conn).Encode(outcome)
}

// Backup has the server of dir write a backup, and waits for it.
func Backup(ctx context.Context, dir, target string) error {
	target, err := filepath.Abs(target)
	if err != nil {
		return err
	}
	var conn net.Conn
	if err := withAddress(dir, func(address string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	}); err != nil {
		return fmt.Errorf("%s is in use, and no server answers there; a program that embeds it must call isola.Backup: %w", dir, err)
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var outcome reply
	if err := errors.Join(json.NewEncoder(conn).Encode(request{target}), json.NewDecoder(conn).Decode(&outcome)); err != nil {
		return fmt.Errorf("the backup was cut short: %w", err)
	}
	if outcome.Error != "" {
		return errors.New(outcome.Error)
	}
	return nil
}

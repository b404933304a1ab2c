package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const module = "github.com/isola/isola"

// A contender is a running server, or a driver whose files are in dir.
type contender struct {
	name, dir              string
	engine, port, password string
	db                     *sql.DB
	process                *exec.Cmd
	// quit ends it at once, with any processes of its own.
	quit os.Signal
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return string(out), nil
}

func newServer(ctx context.Context, name string) (*contender, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &contender{name: name, port: fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), password: rand.Text(), quit: os.Kill}, listener.Close()
}

// start runs the server and waits until it takes connections.
func (s *contender) start(ctx context.Context, program string, args ...string) (*contender, error) {
	s.process = exec.CommandContext(ctx, program, args...)
	s.process.Cancel = func() error { return s.process.Process.Signal(s.quit) }
	s.process.Env = append(os.Environ(), "ISOLA_PASSWORD="+s.password)
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	return s, s.await(func() error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+s.port)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// await tries until it succeeds, or else stops the server.
func (s *contender) await(try func() error) (err error) {
	for range 600 {
		if err = try(); err == nil || errors.Is(err, context.Canceled) {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	if err != nil {
		s.stop()
		return fmt.Errorf("%s did not start: %w", s.name, err)
	}
	return nil
}

// stop does not wait for a clean shutdown, since the data is thrown away.
func (s *contender) stop() {
	if s.db != nil {
		_ = s.db.Close()
	}
	if s.process != nil {
		_ = s.process.Cancel()
		_ = s.process.Wait()
	}
}

// memory returns the megabytes that a server and its children have resident, by Linux's
// proportional measure, which counts a page that they share once. It is zero where unknown.
func (s *contender) memory() (megabytes float64) {
	if s.process == nil {
		return 0
	}
	pid := fmt.Sprint(s.process.Process.Pid)
	children, _ := os.ReadFile(filepath.Join("/proc", pid, "task", pid, "children"))
	for _, pid := range append(strings.Fields(string(children)), pid) {
		summary, _ := os.ReadFile(filepath.Join("/proc", pid, "smaps_rollup"))
		_, rest, _ := strings.Cut(string(summary), "\nPss:")
		var kilobytes float64
		_, _ = fmt.Sscan(rest, &kilobytes)
		megabytes += kilobytes / 1024
	}
	return megabytes
}

// startServers returns those that it started, even if it fails.
func (s *settings) startServers(ctx context.Context, engine, dir string) (servers []*contender, _ error) {
	startPeer := startMariaDB
	if engine == "postgres" {
		startPeer = startPostgres
	}
	startIsola := func(ctx context.Context, dir string) (*contender, error) { return s.startIsola(ctx, engine, dir) }
	for _, start := range []func(context.Context, string) (*contender, error){startIsola, startPeer} {
		server, err := start(ctx, dir)
		if err != nil {
			return servers, err
		}
		servers, server.engine = append(servers, server), engine
		if server.db, err = server.open(); err != nil {
			return servers, err
		}
	}
	return servers, nil
}

func (s *settings) startIsola(ctx context.Context, engine, dir string) (*contender, error) {
	if s.isola == "" {
		s.isola = filepath.Join(s.dir, "isola")
		if _, err := output(ctx, "go", "build", "-o", s.isola, module+"/cmd/isola"); err != nil {
			return nil, err
		}
	}
	isola, err := newServer(ctx, "Isola")
	if err != nil {
		return nil, err
	}
	return isola.start(ctx, s.isola, "serve", "--engine", engine, "--data", filepath.Join(dir, "isola-data"), "--listen", "127.0.0.1:"+isola.port)
}

func startMariaDB(ctx context.Context, dir string) (*contender, error) {
	s, err := newServer(ctx, "MariaDB")
	if err != nil {
		return nil, err
	}
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "mariadb-data")}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	if _, err := output(ctx, "mariadb-install-db", append(common, "--skip-test-db")...); err != nil {
		return nil, err
	}
	setup := filepath.Join(dir, "setup.sql")
	if err := os.WriteFile(setup, []byte("CREATE DATABASE test;\nALTER USER root@localhost IDENTIFIED BY '"+s.password+"';\n"), 0o600); err != nil {
		return nil, err
	}
	return s.start(ctx, "mariadbd", append(common, "--init-file="+setup, "--socket="+filepath.Join(dir, "mariadb.sock"),
		"--bind-address=127.0.0.1", "--port="+s.port, "--max-connections=1100", "--character-set-server=utf8mb4",
		"--innodb-buffer-pool-size=2G", "--innodb-log-file-size=1G", "--innodb-flush-log-at-trx-commit=1", "--innodb-snapshot-isolation=ON")...)
}

func startPostgres(ctx context.Context, dir string) (*contender, error) {
	s, err := newServer(ctx, "PostgreSQL")
	if err != nil {
		return nil, err
	}
	s.quit = syscall.SIGQUIT
	home := filepath.Join(dir, "postgres")
	data, password := filepath.Join(home, "data"), filepath.Join(home, "password")
	if err := errors.Join(os.Mkdir(home, 0o700), os.WriteFile(password, []byte(s.password), 0o600)); err != nil {
		return nil, err
	}
	as := []string{"env", "--chdir=" + home}
	if os.Geteuid() == 0 { // which PostgreSQL refuses to run as
		_, err := output(ctx, "chown", "-R", "nobody", home)
		if err := errors.Join(err, os.Chmod(dir, 0o711), os.Chmod(filepath.Dir(dir), 0o711)); err != nil {
			return nil, err
		}
		as = append(as, "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
	}
	if _, err := output(ctx, as[0], append(as[1:], "initdb", "-D", data, "-U", "postgres", "-A", "scram-sha-256", "--pwfile", password, "-E", "UTF8", "--locale=C")...); err != nil {
		return nil, err
	}
	if _, err := s.start(ctx, as[0], append(as[1:], "postgres", "-D", data, "-h", "127.0.0.1", "-p", s.port, "-k", "",
		"--max-connections=1100", "--shared-buffers=2GB", "--max-wal-size=4GB", "--fsync=on", "--synchronous-commit=on")...); err != nil {
		return nil, err
	}
	// It listens before it takes logins.
	return s, s.await(func() error {
		_, err := output(ctx, "pg_isready", "-h", "127.0.0.1", "-p", s.port)
		return err
	})
}

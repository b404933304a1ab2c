package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A server is a running database with a database named test.
type server struct {
	name, port, password string
	process              *exec.Cmd
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return string(out), nil
}

func newServer(ctx context.Context, name string) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &server{name: name, port: fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), password: rand.Text()}, listener.Close()
}

// start runs the server and waits until it takes connections.
func (s *server) start(ctx context.Context, program string, args ...string) (*server, error) {
	s.process = exec.CommandContext(ctx, program, args...)
	s.process.Env = append(os.Environ(), "ISOLA_PASSWORD="+s.password)
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	for range 600 {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+s.port); err == nil {
			return s, conn.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
	s.stop()
	return nil, fmt.Errorf("%s did not start", s.name)
}

// stop does not wait for a clean shutdown, since the data is thrown away.
func (s *server) stop() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

func startIsola(ctx context.Context, dir string) (*server, error) {
	program := filepath.Join(dir, "isola")
	if _, err := output(ctx, "go", "build", "-o", program, "github.com/isola/isola/cmd/isola"); err != nil {
		return nil, err
	}
	s, err := newServer(ctx, "Isola")
	if err != nil {
		return nil, err
	}
	return s.start(ctx, program, "serve", "--data", filepath.Join(dir, "isola-data"), "--listen", "127.0.0.1:"+s.port)
}

func startMariaDB(ctx context.Context, dir string) (*server, error) {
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

// Package harness builds the isola command from the checkout, starts it on free loopback ports and
// runs stock clients against it.
package harness

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Python is the interpreter that sees Debian's packages.
const Python = "/usr/bin/python3"

// patience is how long a client may run.
const patience = 2 * time.Minute

// binary is the command under test: $ISOLA_BINARY, or else what Main builds.
var binary = os.Getenv("ISOLA_BINARY")

// Main is the body of TestMain in a package beside this one.
func Main(m *testing.M) {
	if binary == "" {
		dir, err := os.MkdirTemp("", "isola")
		if err != nil {
			panic(err)
		}
		defer func() { _ = os.RemoveAll(dir) }()
		binary = filepath.Join(dir, "isola")
		build := exec.CommandContext(context.Background(), "go", "build", "-C", "../..", "-o", binary, "./cmd/isola")
		if out, err := build.CombinedOutput(); err != nil {
			panic(fmt.Sprintf("building isola: %v\n%s", err, out))
		}
	}
	m.Run()
}

// Binary returns the path of the isola command.
func Binary() string { return binary }

// A Server is a running isola serve.
type Server struct{ Host, Port string }

// Address returns host:port.
func (s Server) Address() string { return net.JoinHostPort(s.Host, s.Port) }

var announced = regexp.MustCompile(`on (127\.0\.0\.1):(\d+)`)

// Start serves an empty in-memory database until the test ends. Its superuser has no password.
func Start(t *testing.T, engine string, flags ...string) Server {
	t.Helper()
	return serve(t, engine, "", append([]string{"--memory"}, flags...)...)
}

// Password is that of the superuser of a server from StartDurable.
const Password = "secret"

// StartDurable serves a new data directory until the test ends.
func StartDurable(t *testing.T, engine string) (_ Server, dir string) {
	t.Helper()
	dir = t.TempDir()
	return serve(t, engine, Password, "--data", dir), dir
}

func serve(t *testing.T, engine, password string, flags ...string) Server {
	t.Helper()
	args := append([]string{"serve", "--engine", engine, "--listen", "127.0.0.1:0"}, flags...)
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "ISOLA_PASSWORD="+password), t.Output()
	out, err := cmd.StdoutPipe()
	Must(t, err)
	Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	address := announced.FindStringSubmatch(line)
	if address == nil {
		t.Fatalf("the server said %q: %v", line, err)
	}
	return Server{Host: address[1], Port: address[2]}
}

// Run runs a client and returns its standard output. The test fails if the client does.
func Run(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), patience) // a cleanup may run one too
	defer cancel()
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", program, err, out, &complaints)
	}
	return string(out)
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

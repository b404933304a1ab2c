package postgres

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isola/isola/integration/harness"
)

// A peer is a real server on a socket in a directory of its own.
type peer struct{ bin, dir string }

// startPeer takes the programs beside the initdb in PATH, or else Debian's.
func startPeer(t *testing.T) peer {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		harness.Must(t, err)
		found = append(found, path)
	}
	if len(found) == 0 && os.Getenv("CI") == "" {
		t.Skip("PostgreSQL's server is not installed")
	} else if len(found) == 0 {
		t.Fatal("PostgreSQL's server is not installed")
	}
	dir, err := os.MkdirTemp("", "peer") //nolint:usetesting // another user must be able to reach it
	harness.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p, as := peer{filepath.Dir(found[len(found)-1]), dir}, new(syscall.SysProcAttr)
	if os.Getuid() == 0 { // it refuses to run as root
		const nobody = 65534
		as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		harness.Must(t, os.Chown(dir, nobody, nobody))
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), filepath.Join(p.bin, program), append(args, "-D", filepath.Join(dir, "data"))...)
		cmd.Dir, cmd.SysProcAttr, cmd.Cancel = dir, as, func() error { return cmd.Process.Signal(syscall.SIGQUIT) }
		return cmd
	}
	if out, err := command("initdb", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	server := command("postgres", "-F", "-k", dir, "-h", "")
	harness.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for deadline := time.Now().Add(30 * time.Second); !p.ready(t); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("PostgreSQL did not start")
		}
	}
	return p
}

func (p peer) ready(t *testing.T) bool {
	t.Helper()
	return exec.CommandContext(t.Context(), filepath.Join(p.bin, "pg_isready"), "--host", p.dir).Run() == nil
}

func (p peer) psql(t *testing.T, script string, args ...string) string {
	t.Helper()
	options := []string{"--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1", "--username=postgres", "--host", p.dir}
	return harness.Run(t, script, filepath.Join(p.bin, "psql"), append(options, args...)...)
}

var randomKey = regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`)

func (p peer) dump(t *testing.T, database string) string {
	t.Helper()
	return randomKey.ReplaceAllString(harness.Run(t, "", filepath.Join(p.bin, "pg_dump"), "--username=postgres", "--host", p.dir, database), "")
}

func sameDump(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s, line %d:\n got %q\nwant %q", what, i+1, gotLines[i], wantLines[i])
		}
	}
	equal(t, what+": lines", len(gotLines), len(wantLines))
}

func TestIsolaDumpSurvivesRoundTrip(t *testing.T) {
	t.Parallel()
	p := startPeer(t)
	p.psql(t, "CREATE DATABASE original; CREATE DATABASE chosen")
	p.psql(t, testdata(t, "everything.sql"), "original")
	original := p.dump(t, "original")

	serve := func() (load func(script, database string), dir string) {
		server, dir := harness.StartDurable(t, "postgres")
		return func(script, database string) {
			p.psql(t, script, "postgresql://postgres:"+harness.Password+"@"+server.Address()+"/"+database+"?sslmode=disable")
		}, dir
	}
	load, dir := serve()
	const odd = "it's \"a\\b\"\n\\q =x"
	load(`CREATE DATABASE shop; CREATE DATABASE "`+strings.ReplaceAll(odd, `"`, `""`)+`"`, "postgres")
	load(original, "shop")
	p.psql(t, harness.Run(t, "", harness.Binary(), "dump", dir, "--database", "shop"), "chosen")
	sameDump(t, "one database", p.dump(t, "chosen"), original)

	// Isola loads its own dump too.
	loadAgain, again := serve()
	loadAgain(harness.Run(t, "", harness.Binary(), "dump", dir), "postgres")
	p.psql(t, harness.Run(t, "", harness.Binary(), "dump", again))
	sameDump(t, "all databases", p.dump(t, "shop"), original)
	equal(t, "odd name", p.psql(t, "SELECT datname FROM pg_database WHERE datname LIKE 'it%'", "-At"), odd+"\n")
}

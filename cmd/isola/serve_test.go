package main

import (
	"bufio"
	"database/sql"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
)

// asCommand makes the test binary act as isola, so that tests can signal a real process.
const asCommand = "ISOLA_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	_ = mysql.SetLogger(&mysql.NopLogger{})
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type process struct {
	*exec.Cmd
	t                         *testing.T
	client, address, greeting string
}

func startServer(t *testing.T, password string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), os.Args[0], append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...), t: t}
	p.Env = append(os.Environ(), asCommand+"=1", passwordVariable+"="+password)
	out, err := p.StdoutPipe()
	must(t, err)
	p.Stderr = p.Stdout
	must(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		p.greeting += lines.Text() + "\n"
		if m := regexp.MustCompile(`(mariadb|psql) -h (\S+) -[Pp] (\d+)`).FindStringSubmatch(lines.Text()); m != nil {
			p.client, p.address = m[1], m[2]+":"+m[3]
			return p
		}
	}
	t.Fatalf("the server did not start:\n%s", p.greeting)
	return nil
}

func (p *process) connect(password string) *sql.DB {
	driver, source := "mysql", "root:"+password+"@tcp("+p.address+")/test?multiStatements=true"
	if p.client == "psql" {
		driver, source = "pgx", "postgres://postgres:"+password+"@"+p.address+"/postgres"
	}
	db, err := sql.Open(driver, source)
	must(p.t, err)
	p.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (p *process) query(password, query string) (text string) {
	p.t.Helper()
	must(p.t, p.connect(password).QueryRowContext(p.t.Context(), query).Scan(&text))
	return text
}

func (p *process) stop() {
	p.t.Helper()
	must(p.t, p.Process.Signal(syscall.SIGTERM))
	must(p.t, p.Wait())
}

func TestPasswords(t *testing.T) {
	dir := t.TempDir()
	server := startServer(t, "", "--data", dir)
	generated := regexp.MustCompile(`only now: (\S+)`).FindStringSubmatch(server.greeting)[1]
	if server.connect("").PingContext(t.Context()) == nil {
		t.Error("root needs no password")
	}
	server.query(generated, "CREATE USER ann IDENTIFIED BY 'a-secret-of-anns'; SELECT 1")
	server.stop()
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), generated) || strings.Contains(string(content), "a-secret-of-anns") {
			t.Errorf("%s holds a password", path)
		}
		return err
	}))

	server = startServer(t, "", "--data", dir)
	if server.query(generated, "SELECT 1"); strings.Contains(server.greeting, "password") {
		t.Errorf("the second start says:\n%s", server.greeting)
	}
	server.stop()
	startServer(t, "chosen", "--data", dir).query("chosen", "SELECT 1")
	startServer(t, "", "--memory").query("", "SELECT 1")
}

func TestShutdownEndsWaitsAndRollsBack(t *testing.T) {
	dir := t.TempDir()
	server := startServer(t, "pw", "--data", dir)
	server.query("pw", "CREATE TABLE t (id INT PRIMARY KEY); BEGIN; INSERT INTO t VALUES (1); SELECT 1")
	waiter, ended := server.connect("pw"), make(chan error)
	go func() {
		_, err := waiter.ExecContext(t.Context(), "INSERT INTO t VALUES (2), (1)")
		ended <- err
	}()
	for server.query("pw", "SELECT COUNT(*) FROM information_schema.processlist WHERE state LIKE 'Waiting%'") != "1" {
		time.Sleep(time.Millisecond)
	}
	if server.stop(); <-ended == nil {
		t.Error("the waiting insert succeeded")
	}
	if got := startServer(t, "pw", "--data", dir).query("pw", "SELECT COUNT(*) FROM t"); got != "0" {
		t.Errorf("%s rows were committed", got)
	}
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestOptionFileAndFlags(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "conf.d/50-server.cnf", "[server]\ninnodb_lock_wait_timeout = '7' # seconds\nmax_allowed_packet=64M\nbind-address = ::\n")
	file := writeFile(t, dir, "my.cnf", strings.ReplaceAll("\ufeff"+`# A comment
[client]
transaction-isolation = nonsense
[ MySQLd ]
  Transaction_Isolation =  read_committed
skip-name-resolve
skip-innodb-snapshot-isolation
bind-address = 0.0.0.0
collation-server = utf8mb4_unicode_ci
sql-mode = NO_ZERO_DATE,NO_UNSIGNED_SUBTRACTION
!includedir conf.d/
`, "\n", "\r\n"))
	const settings = "SELECT CONCAT_WS(' ', @@transaction_isolation, @@innodb_snapshot_isolation, @@innodb_lock_wait_timeout, @@max_allowed_packet)"
	server := startServer(t, "", "--memory", "--defaults-file", file)
	if got := server.query("", settings); got != "READ-COMMITTED 0 7 67108864" {
		t.Errorf("from the file: %s", got)
	}
	if !strings.Contains(server.greeting, `"skip-name-resolve, bind-address, collation-server, sql-mode"`) {
		t.Errorf("the options that Isola lacks are not named once:\n%s", server.greeting)
	}
	server = startServer(t, "", "--memory", "--transaction_isolation=Serializable", "--innodb-snapshot-isolation", "--defaults-file", file)
	if got := server.query("", settings); got != "SERIALIZABLE 1 7 67108864" {
		t.Errorf("with flags: %s", got)
	}
}

func TestRefusedStarts(t *testing.T) {
	dir, busy := t.TempDir(), t.TempDir()
	running, unused := startServer(t, "pw", "--data", busy), filepath.Join(dir, "unused")
	file := func(content string) string { return "--defaults-file=" + writeFile(t, t.TempDir(), "my.cnf", content) }
	for _, c := range []struct {
		arg, says string
		exit      int
	}{
		{"--listen=" + running.address, "address already in use", exitFailed},
		{"--data=" + busy, "in use by another Isola", exitFailed},
		{"--engine=oracle", `unknown engine "oracle"`, exitBadInput},
		{"--transaction-isolation=snapshot", "use one of READ-UNCOMMITTED", exitBadInput},
		{file("[mariadb]\n\ntransaction-isolation = SNAPSHOT"), `my.cnf:3: transaction_isolation cannot be "SNAPSHOT"`, exitBadInput},
		{file("[mariadb]\nlock-wait-timeout = soon"), "my.cnf:2: lock_wait_timeout cannot be", exitBadInput},
		{file("read-only"), "comes before any group", exitBadInput},
		{file("!include my.cnf"), "more than 10 deep", exitBadInput},
		{"--defaults-file=" + filepath.Join(dir, "missing.cnf"), "missing.cnf: no such file", exitBadInput},
	} {
		var out strings.Builder
		exit := run(t.Context(), []string{"serve", "--listen=127.0.0.1:0", "--data=" + unused, c.arg}, nil, &out, &out)
		if exit != c.exit || !strings.Contains(out.String(), c.says) {
			t.Errorf("%s: exit %d, %s", c.arg, exit, out.String())
		}
	}
	if _, err := os.Stat(unused); err == nil {
		t.Error("a refused start made a data directory")
	}
	running.query("pw", "SELECT 1")
}

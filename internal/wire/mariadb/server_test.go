package mariadb_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/wire/mariadb"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve starts a server whose root has no password, and returns its address.
func serve(t *testing.T) string {
	t.Helper()
	instance, err := session.Open(session.Options{Engine: engine.MariaDB})
	must(t, err)
	must(t, instance.SetSuperuser(""))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	stopped := make(chan error)
	go func() { stopped <- mariadb.Serve(t.Context(), listener, instance) }()
	t.Cleanup(func() { must(t, errors.Join(<-stopped, instance.Close())) })
	return listener.Addr().String()
}

func pool(t *testing.T, login, address, options string) *sql.DB {
	t.Helper()
	config, err := mysql.ParseDSN(login + "@tcp(" + address + ")/test?" + options)
	must(t, err)
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	must(t, err)
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func exec(t *testing.T, db *sql.DB, statement string, args ...any) sql.Result {
	t.Helper()
	result, err := db.ExecContext(t.Context(), statement, args...)
	must(t, err)
	return result
}

func scan(t *testing.T, db *sql.DB, query string, args ...any) (text string) {
	t.Helper()
	must(t, db.QueryRowContext(t.Context(), query, args...).Scan(&text))
	return text
}

func code(err error) int {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return int(e.Number)
	}
	return 0
}

func TestTypesAsTextAndPrepared(t *testing.T) {
	address := serve(t)
	for i, c := range []struct {
		definition, name string
		arg              any
		want             string
	}{
		{"TINYINT", "TINYINT", -128, "-128"}, {"SMALLINT UNSIGNED", "UNSIGNED SMALLINT", 65535, "65535"}, {"MEDIUMINT", "MEDIUMINT", -5, "-5"},
		{"INT", "INT", nil, ""}, {"BIGINT UNSIGNED", "UNSIGNED BIGINT", uint64(1 << 63), "9223372036854775808"},
		{"DECIMAL(30, 2)", "DECIMAL", "123456789012345678901.505", "123456789012345678901.51"}, {"DOUBLE", "DOUBLE", 0.1, "0.1"}, {"FLOAT", "FLOAT", 0.5, "0.5"},
		{"CHAR(3)", "CHAR", "é ", "é"}, {"VARCHAR(9)", "VARCHAR", "да'\\\"?", "да'\\\"?"}, {"TEXT", "TEXT", "😀", "😀"},
		{"BLOB", "BLOB", []byte{0, 0xFF, '\'', 0xC3}, "\x00\xff'\xc3"}, {"VARBINARY(2)", "VARBINARY", []byte{}, ""},
		{"DATE", "DATE", "2024-02-29", "2024-02-29"}, {"DATE", "DATE", "0000-00-00", "0000-00-00"}, {"TIME(1)", "TIME", "-100:02:03.5", "-100:02:03.5"},
		{"DATETIME(6)", "DATETIME", time.Date(2024, 1, 2, 3, 4, 5, 6000, time.UTC), "2024-01-02 03:04:05.000006"},
		{"TIMESTAMP", "TIMESTAMP", "2024-01-02", "2024-01-02 00:00:00"},
	} {
		for _, interpolate := range []bool{false, true} {
			db, table := pool(t, "root", address, fmt.Sprint("interpolateParams=", interpolate)), fmt.Sprintf("t%d%t", i, interpolate)
			exec(t, db, "CREATE TABLE "+table+" (v "+c.definition+")")
			exec(t, db, "INSERT INTO "+table+" VALUES (?)", c.arg)
			if name, got := readOne(t, db, "SELECT v FROM "+table+" LIMIT ?"); name != c.name || got.String != c.want || got.Valid != (c.arg != nil) {
				t.Errorf("%s, as text %t: got %s %#v, want %s %q", c.definition, interpolate, name, got, c.name, c.want)
			}
		}
	}
}

func readOne(t *testing.T, db *sql.DB, query string) (typeName string, v sql.NullString) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query, 1)
	must(t, err)
	defer func() { must(t, errors.Join(rows.Err(), rows.Close())) }()
	types, err := rows.ColumnTypes()
	must(t, err)
	rows.Next()
	must(t, rows.Scan(&v))
	return types[0].DatabaseTypeName(), v
}

func TestCountsAndGeneratedKeys(t *testing.T) {
	address := serve(t)
	db := pool(t, "root", address, "")
	exec(t, db, "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT)")
	if id, _ := exec(t, db, "INSERT INTO t (n) VALUES (1), (?)", 2).LastInsertId(); id != 1 {
		t.Errorf("the first generated key is %d", id)
	}
	for options, want := range map[string]int64{"": 0, "clientFoundRows=true": 2} {
		if got, _ := exec(t, pool(t, "root", address, options), "UPDATE t SET n = n").RowsAffected(); got != want {
			t.Errorf("with %q an update that changes nothing counts %d", options, got)
		}
	}
}

func TestSeveralStatements(t *testing.T) {
	address := serve(t)
	const script = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1); -- ;\n INSERT INTO t VALUES (1); INSERT INTO t VALUES (2);"
	if _, err := pool(t, "root", address, "").ExecContext(t.Context(), script); code(err) != 1064 {
		t.Errorf("without multiStatements: %v", err)
	}
	db := pool(t, "root", address, "multiStatements=true")
	if _, err := db.ExecContext(t.Context(), script); code(err) != 1062 {
		t.Errorf("with multiStatements: %v", err)
	}
	if got := scan(t, db, "DO ';'; SELECT GROUP_CONCAT(id) FROM t; SELECT 2"); got != "1" {
		t.Errorf("the table holds %s", got)
	}
}

func TestMessagesOfSeveralPackets(t *testing.T) {
	address := serve(t)
	db, large := pool(t, "root", address, ""), strings.Repeat("x", 17<<20)
	if _, err := db.ExecContext(t.Context(), "DO '"+large+"'"); err == nil {
		t.Error("a statement past max_allowed_packet ran")
	}
	db = pool(t, "root", address, "")
	exec(t, db, "SET GLOBAL max_allowed_packet = 40000000")
	for _, size := range []int{len(large), 1<<24 - 1 - 4} { // the second makes a row of exactly one full packet
		if got := scan(t, pool(t, "root", address, "interpolateParams=true"), "SELECT s FROM (SELECT ? AS s) d", large[:size]); got != large[:size] {
			t.Errorf("got %d bytes of %d", len(got), size)
		}
	}
	if got := scan(t, pool(t, "root", address, "maxAllowedPacket=4096"), "SELECT LENGTH(?)", large[:100_000]); got != "100000" {
		t.Errorf("a parameter sent in pieces has length %s", got)
	}
}

func TestLogins(t *testing.T) {
	address := serve(t)
	db := pool(t, "root", address, "multiStatements=true")
	exec(t, db, "CREATE USER ann IDENTIFIED BY 'пароль', bob@'10.%', eve; GRANT SELECT ON test.* TO ann, bob@'10.%'")
	for login, want := range map[string]int{"ann:пароль": 0, "ann": 1045, "ann:wrong": 1045, "root:any": 1045, "nobody": 1045, "bob": 1045, "eve": 1044} {
		if err := pool(t, login, address, "").PingContext(t.Context()); code(err) != want || (err == nil) != (want == 0) {
			t.Errorf("%s: got %v, want code %d", login, err, want)
		}
	}
}

// eventually polls a query until it gives the wanted answer.
func eventually(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); scan(t, db, query) != want; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never gave %s", query, want)
		}
	}
}

func TestLeavingDuringAWaitRollsBack(t *testing.T) {
	for _, how := range []string{"disconnect", "KILL"} {
		address := serve(t)
		holder, waiter := pool(t, "root", address, "multiStatements=true"), pool(t, "root", address, "multiStatements=true")
		exec(t, holder, "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1); BEGIN; DELETE FROM t")
		exec(t, waiter, "SET innodb_lock_wait_timeout = 1000; CREATE TABLE u (id INT); BEGIN; INSERT INTO u VALUES (1)")
		id := scan(t, waiter, "SELECT CONNECTION_ID()")
		ctx, disconnect := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := waiter.ExecContext(ctx, "DELETE FROM t")
			ended <- err
		}()
		eventually(t, holder, "SELECT state FROM information_schema.processlist WHERE id = "+id, "Waiting for a row")
		if how == "KILL" {
			exec(t, holder, "KILL "+id)
		} else {
			disconnect()
		}
		err := <-ended
		if disconnect(); err == nil {
			t.Errorf("%s: the waiting statement succeeded", how)
		}
		eventually(t, holder, "SELECT COUNT(*) FROM information_schema.processlist WHERE id = "+id, "0")
		if got := scan(t, holder, "SELECT COUNT(*) FROM u FOR UPDATE"); got != "0" {
			t.Errorf("%s: %s rows are left", how, got)
		}
	}
}

func TestStatusFlags(t *testing.T) {
	c := dial(t, serve(t))
	c.login()
	for _, step := range []struct {
		statement string
		flags     []byte
	}{
		{"BEGIN", []byte{3, 0}}, {"START TRANSACTION READ ONLY", []byte{3, 0x20}}, {"COMMIT", []byte{2, 0}},
		{"SET autocommit = 0", []byte{0, 0}}, {"SET sql_mode = 'NO_BACKSLASH_ESCAPES'", []byte{0, 2}},
	} {
		if ok := c.command("\x03" + step.statement); !slices.Equal(ok[3:5], step.flags) {
			t.Errorf("%s: answer % x, want flags % x", step.statement, ok, step.flags)
		}
	}
}

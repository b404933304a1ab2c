package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/wire/postgres"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func report(err error) *pgconn.PgError {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e
	}
	return &pgconn.PgError{Code: fmt.Sprint(err)}
}

// serve returns the address of a server that lasts as long as the test.
func serve(t *testing.T, password string) string {
	t.Helper()
	instance, err := session.Open(session.Options{Engine: engine.Postgres})
	must(t, err)
	must(t, instance.SetSuperuser(password))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	served := make(chan error)
	go func() { served <- postgres.Serve(t.Context(), listener, instance) }()
	t.Cleanup(func() { must(t, errors.Join(<-served, instance.Close())) })
	return listener.Addr().String()
}

func connect(t *testing.T, address, options string) *pgx.Conn {
	t.Helper()
	c, err := pgx.Connect(t.Context(), "postgres://postgres@"+address+"/postgres?"+options)
	must(t, err)
	t.Cleanup(func() { _ = c.Close(context.Background()) })
	return c
}

func try(t *testing.T, c *pgx.Conn, statements string) error {
	t.Helper()
	_, err := c.Exec(t.Context(), statements)
	return err
}

// scan returns a query's rows as text.
func scan(t *testing.T, c *pgx.Conn, query string) string {
	t.Helper()
	results, err := c.PgConn().Exec(t.Context(), query).ReadAll()
	must(t, err)
	return fmt.Sprintf("%s", results[len(results)-1].Rows)
}

func TestLogin(t *testing.T) {
	address := serve(t, "secret")
	for url, want := range map[string]string{
		"postgres:secret@%s/postgres":                          "<nil>",
		"postgres:secret@%s/postgres?max_protocol_version=3.2": "<nil>",
		"postgres:wrong@%s/postgres":                           "28P01",
		"postgres@%s/postgres":                                 "28P01",
		"nobody:secret@%s/postgres":                            "28P01",
		"postgres:secret@%s/missing":                           "3D000",
		"postgres:secret@%s/postgres?no_such_setting=1":        "42704",
		"postgres:secret@%s/postgres?options=-x":               "42601",
	} {
		_, err := pgx.Connect(t.Context(), "postgres://"+fmt.Sprintf(url, address))
		equal(t, url+" "+report(err).Code, url+" "+want)
	}
}

func TestSettings(t *testing.T) {
	c := connect(t, serve(t, ""), `application_name=a&options=-c%20default_transaction_isolation%3Drepeatable%5C%20read%20--lock-timeout%3D2s`)
	equal(t, scan(t, c, "RESET ALL; SELECT current_setting('transaction_isolation'), current_setting('lock_timeout')"), "[[repeatable read 2s]]")
	for name, want := range map[string]string{"application_name": "a", "client_encoding": "UTF8", "standard_conforming_strings": "on", "DateStyle": "ISO, MDY"} {
		equal(t, c.PgConn().ParameterStatus(name), want)
	}
	must(t, try(t, c, "BEGIN; SET application_name = b"))
	equal(t, c.PgConn().ParameterStatus("application_name"), "b")
	must(t, try(t, c, "ROLLBACK"))
	equal(t, c.PgConn().ParameterStatus("application_name"), "a")
}

func TestValuesInEveryMode(t *testing.T) {
	address, moment := serve(t, ""), time.Date(1999, 12, 31, 23, 59, 58, 123456000, time.UTC)
	for _, mode := range []string{"cache_statement", "describe_exec", "exec", "simple_protocol"} {
		c := connect(t, address, "default_query_exec_mode="+mode)
		for name, given := range map[string]any{
			"boolean": true, "smallint": int16(-2), "integer": int32(-70000), "bigint": int64(-1 << 40), "real": float32(1.5), "float8": 0.1,
			"numeric": -12345.678, "text": "é'\\", "varchar(3)": "abc", "bytea": []byte{0, 255}, "timestamp": moment, "timestamptz": moment.Local(),
			"date": moment.Truncate(24 * time.Hour), "interval": -90 * time.Minute, "integer[]": []int32{1, -2}, "uuid": "f47ac10b-1111-4222-8333-0e02b2c3d479",
		} {
			got, null := reflect.New(reflect.TypeOf(given)), new(any)
			if err := c.QueryRow(t.Context(), "SELECT $1::"+name+", $2::"+name, given, nil).Scan(got.Interface(), null); err != nil {
				t.Errorf("%s, %s: %v", mode, name, err)
			}
			equal(t, []any{mode, got.Elem().Interface(), *null}, []any{mode, given, nil})
		}
	}
}

func TestErrorsAndNotices(t *testing.T) {
	config, err := pgx.ParseConfig("postgres://postgres@" + serve(t, ""))
	must(t, err)
	var notices []string
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { notices = append(notices, n.Severity+" "+n.Code) }
	c, err := pgx.ConnectConfig(t.Context(), config)
	must(t, err)
	must(t, try(t, c, "COMMIT; DROP TABLE IF EXISTS t; CREATE TABLE t (id int PRIMARY KEY)"))
	equal(t, notices, []string{"WARNING 25P01", "NOTICE 00000"})
	e := report(try(t, c, "INSERT INTO t VALUES (1), (1)"))
	equal(t, []string{e.Code, e.TableName, e.ConstraintName, e.Detail}, []string{"23505", "t", "t_pkey", "Key (id)=(1) already exists."})
}

func TestCopy(t *testing.T) {
	c := connect(t, serve(t, ""), "")
	must(t, try(t, c, "CREATE TABLE t (id int, s text)"))
	load := func(options, data string) error {
		must(t, try(t, c, "TRUNCATE t"))
		_, err := c.PgConn().CopyFrom(t.Context(), iotest.OneByteReader(strings.NewReader(data)), "COPY t FROM STDIN "+options)
		return err
	}
	dump := func(options string) string {
		var out strings.Builder
		tag, err := c.PgConn().CopyTo(t.Context(), &out, "COPY t TO STDOUT "+options)
		must(t, err)
		equal(t, tag.String(), "COPY 3")
		return out.String()
	}
	const text = "1\t\\N\n2\t\n3\ta\\tb,\"\\n\\\\\n"
	must(t, load("", "1\t\\N\r\n2\t\r\n3\t\\141\\t\\x62,\"\\n\\\\\r\n\\.\r\nignored"))
	equal(t, dump("(FORMAT csv, HEADER)"), "id,s\n1,\n2,\"\"\n3,\"a\tb,\"\"\n\\\"\n")
	for _, options := range []string{"", "(FORMAT csv, HEADER)", `(FORMAT csv, ESCAPE '\', DELIMITER ';', NULL 'x')`, "(FORMAT binary)"} {
		must(t, load(options, dump(options)))
		equal(t, dump(""), text)
	}
	for data, want := range map[string]string{"1,a\n2": "22P04", "1,a,b": "22P04", "1,\"a": "22P04", "x,a": "22P02", "1,\xff": "22021"} {
		equal(t, report(load("CSV", data)).Code, want)
		equal(t, scan(t, c, "SELECT count(*) FROM t"), "[[0]]")
	}
	n, err := c.CopyFrom(t.Context(), pgx.Identifier{"t"}, []string{"id", "s"}, pgx.CopyFromSlice(20000, func(i int) ([]any, error) { return []any{i, "row"}, nil }))
	must(t, err)
	equal(t, n, int64(20000))
	equal(t, strings.Count(scan(t, c, "SELECT * FROM t"), "row"), 20000)
}

func TestWaysToEndAWait(t *testing.T) {
	address := serve(t, "")
	holder := connect(t, address, "")
	must(t, try(t, holder, "SELECT pg_advisory_lock(1)"))
	for want, end := range map[string]func(*pgconn.PgConn){
		"57014": func(c *pgconn.PgConn) { must(t, c.CancelRequest(t.Context())) },
		"57P01": func(c *pgconn.PgConn) { scan(t, holder, fmt.Sprintf("SELECT pg_terminate_backend(%d)", c.PID())) },
		"":      func(c *pgconn.PgConn) { must(t, c.Conn().Close()) },
	} {
		waiter, ended := connect(t, address, ""), make(chan error)
		go func() { ended <- try(t, waiter, "SELECT pg_advisory_xact_lock(2); SELECT pg_advisory_lock(1)") }()
		for scan(t, holder, fmt.Sprintf("SELECT pg_blocking_pids(%d)", waiter.PgConn().PID())) == "[[{}]]" {
			time.Sleep(time.Millisecond)
		}
		end(waiter.PgConn())
		if got := report(<-ended).Code; want != "" {
			equal(t, got, want)
		}
		for scan(t, holder, "SELECT pg_try_advisory_xact_lock(2)") != "[[t]]" {
			time.Sleep(time.Millisecond)
		}
	}
}

func TestIdleInTransaction(t *testing.T) {
	address := serve(t, "")
	idle := connect(t, address, "idle_in_transaction_session_timeout=20")
	time.Sleep(50 * time.Millisecond)
	must(t, try(t, idle, "BEGIN; SELECT pg_advisory_xact_lock(1)"))
	must(t, try(t, connect(t, address, ""), "SELECT pg_advisory_lock(1)"))
	_, err := idle.PgConn().ReceiveMessage(t.Context())
	equal(t, report(err).Code, "25P03")
}

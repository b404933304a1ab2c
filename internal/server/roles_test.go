package server_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/server"
)

func TestRolesOverTheWire(t *testing.T) {
	address := serve(t, engine.Postgres, server.Security{}, false, "secret")
	connect := func(login, options string) (*pgconn.PgConn, error) {
		conn, err := pgconn.Connect(t.Context(), "postgres://"+login+"@"+address+"/postgres?sslmode=disable"+options)
		if err == nil {
			t.Cleanup(func() { _ = conn.Close(t.Context()) })
		}
		return conn, err
	}
	expect := func(what string, err error, want string) {
		t.Helper()
		got := ""
		if report, ok := errors.AsType[*pgconn.PgError](err); ok {
			got, err = strings.TrimSpace(report.Code+" "+report.Detail), nil
		}
		if check(t, err); got != want {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
	admin, err := connect("postgres:secret", "")
	check(t, err)
	check(t, admin.Exec(t.Context(), `CREATE ROLE readers PASSWORD 'r'; CREATE USER bare; CREATE USER ann NOINHERIT PASSWORD 'a' IN ROLE readers;
		CREATE TABLE pay (id int PRIMARY KEY, amount int); INSERT INTO pay VALUES (1, 42);
		GRANT UPDATE ON pay TO ann, readers; GRANT SELECT ON pay TO readers`).Close())
	for _, c := range [][3]string{{"bare", "", "28P01"}, {"readers:r", "", "28000"}, {"ann:a", "&role=postgres", "42501"}} {
		_, err := connect(c[0], c[1])
		expect(c[0], err, c[2])
	}
	ann, err := connect("ann:a", "")
	check(t, err)
	for _, step := range []struct {
		who        *pgconn.PgConn
		text, want string
	}{
		{ann, "UPDATE pay SET id = NULL", "23502"},
		{ann, "SET ROLE postgres", "42501"},
		{ann, "SELECT set_config('role', 'postgres', false)", "42501"},
		{ann, "SELECT pg_terminate_backend(1)", "42501"},
		{ann, "SET ROLE readers", ""},
		{ann, "UPDATE pay SET id = NULL", "23502 Failing row contains (null, 42)."},
		{ann, "SELECT * FROM pay", ""},
		{ann, "RESET ROLE", ""},
		{ann, "SELECT * FROM pay", "42501"},
		{ann, "SET ROLE readers", ""},
		{admin, "REVOKE readers FROM ann", ""},
		{ann, "SELECT * FROM public.pay", "42501"},
		{admin, "COPY pay TO '" + t.TempDir() + "/out'", "0A000"},
		{admin, "COPY pay FROM '" + t.TempDir() + "/in'", "0A000"},
		{admin, "COPY pay TO PROGRAM 'true'", "0A000"},
		{admin, "SET timezone = '../zoneinfo/UTC'", "22023"},
	} {
		expect(step.text, step.who.Exec(t.Context(), step.text).Close(), step.want)
	}
}

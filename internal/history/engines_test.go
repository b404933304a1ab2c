package history

import (
	"context"
	"database/sql/driver"
	"errors"
	"net"
	"strconv"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/isola/isola/internal/embedded"
	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// A flavour is what the loads must say differently to an engine.
type flavour struct {
	*session.Engine
	connector func(address string, dial dialFunc) (driver.Connector, error) // nil if it is embedded
	// appended is a list's items with an argument added, and onConflict makes an INSERT an update.
	appended, onConflict string
	begins               []string
	locks                []string // endings of a locking read
	whoAmI               string
	stops                []string // they cancel the statement of a session, or end it
	dropIndex            string
	chores               []string // for the table that stands for %s
	// refusals are the errors that the loads may get, and farewells those that leave the outcome open.
	refusals, farewells []string
}

var mariadb = &flavour{
	Engine: engine.MariaDB,
	connector: func(address string, dial dialFunc) (driver.Connector, error) {
		c := mysql.NewConfig()
		c.User, c.Net, c.Addr, c.DBName, c.DialFunc, c.Logger = "root", "tcp", address, "test", dial, &mysql.NopLogger{}
		return mysql.NewConnector(c)
	},
	appended: "CONCAT(items, ?)", onConflict: "ON DUPLICATE KEY UPDATE",
	begins: []string{"BEGIN", "BEGIN", "START TRANSACTION WITH CONSISTENT SNAPSHOT"},
	locks:  []string{" FOR UPDATE", " LOCK IN SHARE MODE"},
	whoAmI: "SELECT CONNECTION_ID()", stops: []string{"KILL QUERY %d", "KILL QUERY %d", "KILL %d"},
	dropIndex: "DROP INDEX IF EXISTS moving ON %s", chores: []string{"ALTER TABLE %s FORCE"},
	refusals: []string{"1020", "1062", "1094", "1213", "1317", "1412"}, farewells: []string{"1927"},
}

var postgres = &flavour{
	Engine: engine.Postgres,
	connector: func(address string, dial dialFunc) (driver.Connector, error) {
		c, err := pgx.ParseConfig("postgres://postgres@" + address + "/postgres?sslmode=disable")
		if err != nil {
			return nil, err
		}
		c.DialFunc = dial
		return stdlib.GetConnector(*c), nil
	},
	appended: "list.items || ?", onConflict: "ON CONFLICT (k) DO UPDATE SET",
	begins: []string{"BEGIN"},
	locks:  []string{" FOR UPDATE", " FOR SHARE"},
	whoAmI: "SELECT pg_backend_pid()", stops: []string{"SELECT pg_cancel_backend(%d)", "SELECT pg_cancel_backend(%d)", "SELECT pg_terminate_backend(%d)"},
	dropIndex: "DROP INDEX IF EXISTS moving -- of %s", chores: []string{"BEGIN; ALTER TABLE %s ADD COLUMN never INT; ROLLBACK"},
	refusals: []string{"23505", "40001", "40P01", "57014"}, farewells: []string{"57P01"},
}

var sqlite = &flavour{
	Engine:   engine.SQLite,
	appended: "items || ?", onConflict: "ON CONFLICT (k) DO UPDATE SET",
	begins:    []string{"BEGIN", "BEGIN IMMEDIATE"},
	dropIndex: "DROP INDEX IF EXISTS moving -- of %s",
	refusals:  []string{"5", "517", "1555", "2067"}, farewells: []string{"9"},
}

// codeOf returns the code of an error that the database sent, and otherwise nothing.
func codeOf(err error) string {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return strconv.Itoa(int(e.Number))
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	if e, ok := errors.AsType[*embedded.Error](err); ok {
		return strconv.Itoa(e.Code())
	}
	return ""
}

// A level is a way to set up an engine's sessions, and what they may then count on.
type level struct {
	name string
	*flavour
	promise  Promise
	gapLocks bool
	settings []string
}

func mariadbAt(name, check string, p Promise) level {
	return level{"mariadb " + name + " " + check, mariadb, p, p >= OneSnapshot,
		[]string{"SET SESSION TRANSACTION ISOLATION LEVEL " + name, "SET innodb_snapshot_isolation = " + check}}
}

func postgresAt(name string, p Promise) level {
	return level{"postgres " + name, postgres, p, false,
		[]string{"SET default_transaction_isolation = '" + name + "'", "SET deadlock_timeout = '5ms'"}}
}

func sqliteWith(journal string) level {
	return level{"sqlite " + journal, sqlite, Serializable, false, []string{"PRAGMA busy_timeout = 20", "PRAGMA journal_mode = " + journal}}
}

var levels = []level{
	mariadbAt("READ UNCOMMITTED", "ON", OrderedWrites),
	mariadbAt("READ UNCOMMITTED", "OFF", OrderedWrites),
	mariadbAt("READ COMMITTED", "ON", StatementSnapshots),
	mariadbAt("READ COMMITTED", "OFF", StatementSnapshots),
	mariadbAt("REPEATABLE READ", "ON", SnapshotIsolation),
	mariadbAt("REPEATABLE READ", "OFF", OneSnapshot),
	mariadbAt("SERIALIZABLE", "ON", Serializable),
	mariadbAt("SERIALIZABLE", "OFF", Serializable),
	postgresAt("READ UNCOMMITTED", StatementSnapshots),
	postgresAt("READ COMMITTED", StatementSnapshots),
	postgresAt("REPEATABLE READ", SnapshotIsolation),
	postgresAt("SERIALIZABLE", Serializable),
	sqliteWith("DELETE"),
	sqliteWith("WAL"),
}

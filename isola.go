// Package isola embeds a durable SQL database with concurrent writers, through database/sql.
//
//	db, err := sql.Open("isola", "./data?engine=postgres") // a directory, created if missing
//	db, err := sql.Open("isola", "mem:orders")             // in memory, with the mariadb engine
//
// The engine, mariadb, postgres or sqlite, decides the SQL, the placeholders, the errors, and how
// transactions read, block and fail. Other parameters set session variables, such as
// transaction_isolation=serializable.
//
// Everything in a process that opens one directory or name shares one database, until the last
// Close. No other process can open the directory meanwhile; [Serve] lets it connect instead.
//
// A transaction that conflicts with another may have to start again. [RunTx] does that.
package isola

import (
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"net"

	"github.com/isola/isola/internal/embedded"
	"github.com/isola/isola/internal/server"
)

func init() { sql.Register("isola", embedded.Driver{}) }

// An Error is a statement's failure, in its engine's terms. Find it with errors.As and a *Error.
//
// Code() int is MariaDB's error number or SQLite's extended result code, and SQLState() string is
// the SQLSTATE. The field Message holds the engine's words; Detail, Hint, Table, Column and
// Constraint are set where PostgreSQL sets them.
type Error = embedded.Error

// Serve lets MariaDB or PostgreSQL clients, according to db's engine, connect to its database until
// the context ends. It then rolls back their transactions and returns nil. It always closes the
// listener, and keeps the database open until it returns.
//
// The password becomes that of root, or of postgres. It may be empty for a directory that already
// has accounts, which are then left as they are, and for a database in memory on a loopback
// address, which then needs none.
//
// Beyond loopback every login needs a password and TLS: see [WithCertificate] and [AllowPlaintext].
func Serve(ctx context.Context, db *sql.DB, listener net.Listener, password string, options ...ServeOption) error {
	defer func() { _ = listener.Close() }()
	d, _ := db.Driver().(embedded.Driver)
	if d.Connector == nil {
		return errors.New(`isola: Serve needs a database from sql.Open("isola", …)`)
	}
	var security server.Security
	for _, option := range options {
		option.apply(&security)
	}
	return d.Connector.Serve(ctx, listener, password, security)
}

// A ServeOption changes how [Serve] admits clients.
type ServeOption struct{ apply func(*server.Security) }

// WithCertificate lets clients use TLS. Both protocols start it themselves, so the listener must
// be a plain one.
func WithCertificate(certificate tls.Certificate) ServeOption {
	return ServeOption{func(s *server.Security) { s.Certificate = &certificate }}
}

// AllowPlaintext admits logins without TLS beyond loopback too, as in a CI container.
func AllowPlaintext() ServeOption {
	return ServeOption{func(s *server.Security) { s.AllowPlaintext = true }}
}

// Backup copies db's data directory, as of one moment, to a directory that is missing or empty and
// that then opens as it is. Transactions go on meanwhile.
func Backup(ctx context.Context, db *sql.DB, dir string) error {
	d, _ := db.Driver().(embedded.Driver)
	if d.Connector == nil {
		return errors.New(`isola: Backup needs a database from sql.Open("isola", …)`)
	}
	return d.Connector.Backup(ctx, dir)
}

// WithUnit returns a context whose statements are one unit of work, such as a request. With
// detect=true, races between units are reported even where no transaction joins their statements.
func WithUnit(ctx context.Context) context.Context { return embedded.WithUnit(ctx) }

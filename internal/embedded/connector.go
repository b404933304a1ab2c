package embedded

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/isola/isola/internal/server"
	"github.com/isola/isola/internal/session"
)

var errClosed = errors.New("isola: the database is closed")

// Driver opens data source names.
type Driver struct {
	// Connector is the one whose Driver method returned it, if any.
	Connector *Connector
}

// OpenConnector opens the database at once, so that it lives from sql.Open to Close whatever the
// pool does with its connections.
func (Driver) OpenConnector(dsn string) (driver.Connector, error) {
	c, err := open(dsn)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Open implements driver.Driver.
func (Driver) Open(dsn string) (driver.Conn, error) {
	c, err := open(dsn)
	if err != nil {
		return nil, err
	}
	conn, err := c.Connect(context.Background())
	return conn, errors.Join(err, c.Close())
}

// A Connector makes connections to one database.
type Connector struct {
	database *database
	login    session.Login
	release  func() error
}

func open(dsn string) (*Connector, error) {
	s, err := parseSource(dsn)
	if err != nil {
		return nil, fmt.Errorf("isola: %w", err)
	}
	d, err := acquire(s)
	if err != nil {
		return nil, fmt.Errorf("isola: %w", err)
	}
	if err := d.CreateDatabase(s.login.Database); err != nil {
		return nil, errors.Join(Describe(d.Engine, err), d.release())
	}
	return newConnector(d, s.login), nil
}

// NewConnector connects to an instance that stays the caller's to close. Of the login it uses
// Database, Settings and Wait.
func NewConnector(instance *session.Instance, login session.Login) *Connector {
	return newConnector(&database{Instance: instance, users: 1, borrowed: true}, login)
}

func newConnector(d *database, login session.Login) *Connector {
	login.Owner, login.Unlimited, login.Hosts = true, true, []string{"localhost"}
	return &Connector{d, login, sync.OnceValue(d.release)}
}

// Connect implements driver.Connector.
func (c *Connector) Connect(context.Context) (driver.Conn, error) {
	if !c.database.retain() {
		return nil, errClosed
	}
	conn, err := connect(c.database, c.login)
	if err != nil {
		return nil, errors.Join(Describe(c.database.Engine, err), c.database.release())
	}
	return conn, nil
}

// Driver implements driver.Connector.
func (c *Connector) Driver() driver.Driver { return Driver{c} }

// Close lets go of the database, which closes after its last connection.
func (c *Connector) Close() error { return c.release() }

// Backup copies the data directory to dir.
func (c *Connector) Backup(ctx context.Context, dir string) error {
	if !c.database.retain() {
		return errClosed
	}
	if err := errors.Join(c.database.Backup(ctx, dir), c.database.release()); err != nil {
		return fmt.Errorf("isola: %w", err)
	}
	return nil
}

// Serve serves the database in its engine's protocol until the context ends. A password becomes
// the superuser's.
func (c *Connector) Serve(ctx context.Context, listener net.Listener, password string, security server.Security) (err error) {
	d := c.database
	protocol, err := server.ProtocolOf(d.Engine)
	if err != nil {
		return fmt.Errorf("isola: %w", err)
	}
	if !d.retain() {
		return errClosed
	}
	defer func() { err = errors.Join(err, d.release()) }()
	// Only a directory's accounts can be trusted: in memory, an earlier call may have made an open one.
	hasAccounts := d.dir != "" && !d.IsNew()
	if password == "" && !hasAccounts && !server.MayGoWithoutPassword(d.dir, listener.Addr()) {
		return errors.New("isola: serving needs a password, unless the database is in memory and the address is loopback")
	}
	listener, ok := security.Guard(listener)
	if !ok {
		return errors.New("isola: serving beyond loopback needs TLS: pass isola.WithCertificate, or isola.AllowPlaintext on a network that you trust")
	}
	if password != "" || d.IsNew() {
		if err := d.SetSuperuser(password); err != nil {
			return Describe(d.Engine, err)
		}
	}
	return protocol.Serve(ctx, listener, d.Instance)
}

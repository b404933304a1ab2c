package history

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/isola/isola/internal/embedded"
	"github.com/isola/isola/internal/session"
)

// A client is one connection at a time, and the choices of whoever uses it.
type client struct {
	*round
	*rand.Rand
	binds   bool // whether it sends arguments apart from the text
	session atomic.Int64
	// haunted holds the keys that its transaction may have inserted at PostgreSQL's REPEATABLE READ,
	// where an empty row deleted since the snapshot stays in view beside the new one.
	haunted map[int]bool

	db   *sql.DB
	conn *sql.Conn
	ctx  context.Context
	cut  func() // closes the socket, or cancels ctx if there is none
}

var errAbandoned = errors.New("the client gave up")

// breaks are what a client gets when it or its connection is cut off.
var breaks = []error{
	errAbandoned, context.Canceled, net.ErrClosed, io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE,
	driver.ErrBadConn, sql.ErrConnDone, mysql.ErrInvalidConn, pgconn.ErrConnClosed,
}

func (c *client) oneIn(n int) bool          { return c.IntN(n) == 0 }
func (c *client) pick(from []string) string { return from[c.IntN(len(from))] }

func (c *client) connect() (err error) {
	ctx, cancel := context.WithCancel(context.Background())
	c.ctx, c.cut = ctx, cancel
	var connector driver.Connector
	if c.connector == nil || c.address == "" {
		connector = embedded.NewConnector(c.instance, session.Login{Database: c.Database})
	} else {
		var first sync.Once // pgx dials again to cancel
		connector, err = c.connector(c.address, func(ctx context.Context, network, address string) (net.Conn, error) {
			socket, err := new(net.Dialer).DialContext(ctx, network, address)
			if err == nil {
				first.Do(func() { c.cut = func() { _ = socket.Close() } })
			}
			return socket, err
		})
		if err != nil {
			return err
		}
	}
	c.db = sql.OpenDB(connector)
	if c.conn, err = c.db.Conn(ctx); err != nil {
		return err
	}
	for _, s := range c.settings {
		if _, err := c.exec(s); err != nil {
			return err
		}
	}
	if c.whoAmI != "" {
		var id int64
		err = c.conn.QueryRowContext(ctx, c.whoAmI).Scan(&id)
		c.session.Store(id)
	}
	return err
}

func (c *client) disconnect() {
	if c.conn != nil {
		_ = c.conn.Close()
	}
	if c.db != nil {
		_ = c.db.Close()
	}
	c.conn, c.db = nil, nil
}

// spell puts a statement's arguments in its text, or else numbers its placeholders if need be.
func (c *client) spell(text string, args []any) (string, []any) {
	for i, arg := range args {
		switch s, isText := arg.(string); {
		case !c.binds && isText:
			text = strings.Replace(text, "?", "'"+s+"'", 1)
		case !c.binds:
			text = strings.Replace(text, "?", fmt.Sprint(arg), 1)
		case c.flavour == postgres:
			text = strings.Replace(text, "?", "$"+strconv.Itoa(i+1), 1)
		}
	}
	if !c.binds {
		args = nil
	}
	return text, args
}

func (c *client) exec(text string, args ...any) (changed int64, err error) {
	text, args = c.spell(text, args)
	result, err := c.conn.ExecContext(c.ctx, text, args...)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", text, err)
	}
	return result.RowsAffected()
}

// pairs runs a query of two columns, in which the first is unique if unique is set.
func pairs[V comparable](c *client, unique bool, text string, args ...any) (map[int]V, error) {
	text, args = c.spell(text, args)
	rows, err := c.conn.QueryContext(c.ctx, text, args...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text, err)
	}
	defer func() { _ = rows.Close() }()
	found := map[int]V{}
	for rows.Next() {
		var key int
		var v V
		if err := rows.Scan(&key, &v); err != nil {
			return nil, err
		}
		var empty V
		earlier, again := found[key]
		if ghost := c.haunted[key] && (earlier == empty || v == empty); again && unique && !ghost {
			c.t.Errorf("%s: row %d came twice", text, key)
		}
		found[key] = cmp.Or(v, earlier)
	}
	return found, rows.Err()
}

// transact runs body as one transaction, or as a lone statement, and sometimes breaks it off.
func (c *client) transact(lone bool, body func() error) Outcome {
	for c.conn == nil {
		if err := c.connect(); err != nil {
			c.disconnect()
			if c.expect(err); c.t.Failed() {
				return Refused
			}
		}
	}
	if c.oneIn(60) {
		defer c.disconnect()
		defer time.AfterFunc(time.Duration(c.IntN(1000))*time.Microsecond, c.cut).Stop()
	}
	c.haunted = map[int]bool{}
	mayCommit, err := c.attempt(lone, body)
	if err == nil {
		return Acknowledged
	}
	refused := c.expect(err)
	if c.oneIn(20) {
		c.disconnect()
	} else if _, err := c.exec("ROLLBACK"); err != nil && codeOf(err) != "1" { // SQLite has no transaction to end
		c.disconnect()
	}
	if mayCommit && !refused {
		return Unknown
	}
	return Refused
}

func (c *client) attempt(lone bool, body func() error) (mayCommit bool, err error) {
	if lone {
		return true, body()
	}
	if _, err := c.exec(c.pick(c.begins)); err != nil {
		return false, err
	}
	if err := body(); err != nil {
		return false, err
	}
	if c.oneIn(25) {
		return false, errAbandoned
	}
	_, err = c.exec("COMMIT")
	return true, err
}

// expect fails the test on an error that the load cannot explain, and reports whether it is a refusal.
func (c *client) expect(err error) (refusal bool) {
	code := codeOf(err)
	refusal = slices.Contains(c.refusals, code)
	brokenOff := slices.ContainsFunc(breaks, func(cause error) bool { return errors.Is(err, cause) })
	if !refusal && !brokenOff && !slices.Contains(c.farewells, code) {
		c.t.Errorf("unexpected error: %v", err)
	}
	return refusal
}

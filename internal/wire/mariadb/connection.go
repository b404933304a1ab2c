package mariadb

import (
	"errors"
	"fmt"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
	"github.com/isola/isola/internal/wire"
)

type connection struct {
	packets
	instance      *session.Instance
	id            uint64
	flags         uint32
	cachesColumns bool
	salt          []byte

	session *session.Session
	result  resultWriter

	statements    map[uint32]*statement
	lastStatement uint32
	longSize      int // of all the statements together
}

func newConnection(socket *wire.Socket, instance *session.Instance) *connection {
	c := &connection{packets: packets{socket: socket}, instance: instance, id: instance.NewID()}
	c.result.connection = c
	return c
}

func (c *connection) has(capability uint32) bool { return c.flags&capability != 0 }

func (c *connection) serve() {
	defer c.closeSession()
	err := c.handshake()
	for err == nil {
		if err = c.flush(); err == nil {
			err = c.command()
		}
	}
	if wire.IsForClient(err) {
		c.writeError(err)
		_ = c.flush()
	}
}

func (c *connection) closeSession() {
	if c.session != nil {
		c.session.Close()
		c.session = nil
	}
}

var errQuit = errors.New("the session is over")

// command answers one command. It returns an error only if the connection must end.
func (c *connection) command() error {
	if c.session.Ended() {
		return errQuit
	}
	c.socket.ExpectWithin(c.session.Settings().IdleTimeout)
	c.sequence = 0
	message, err := c.read(c.instance.Globals().MaxMessage)
	if err != nil {
		return err
	}
	d := &decoder{rest: message}
	switch code := byte(d.uint(1)); {
	case d.malformed:
		return failure.MalformedPacket.New()
	case code == mysql.COM_QUIT:
		return errQuit
	case code == mysql.COM_CHANGE_USER:
		return c.changeUser(d)
	default:
		if err := c.answer(code, d); err != nil {
			c.writeError(err)
		}
		return c.result.broken
	}
}

func (c *connection) answer(code byte, d *decoder) error {
	switch code {
	case mysql.COM_QUERY:
		return c.query(string(d.rest))
	case mysql.COM_STMT_PREPARE:
		return c.prepare(string(d.rest))
	case mysql.COM_STMT_EXECUTE, mysql.COM_STMT_SEND_LONG_DATA, mysql.COM_STMT_RESET, mysql.COM_STMT_CLOSE:
		return c.onStatement(code, d)
	case mysql.COM_PROCESS_KILL:
		return c.query(fmt.Sprint("KILL ", d.uint(4)))
	case mysql.COM_SET_OPTION:
		if c.flags &^= mysql.CLIENT_MULTI_STATEMENTS; d.uint(2) == mysql.MYSQL_OPTION_MULTI_STATEMENTS_ON {
			c.flags |= mysql.CLIENT_MULTI_STATEMENTS
		}
		c.writeEnd(0, false)
		return nil
	case mysql.COM_STATISTICS:
		return c.statistics()
	case mysql.COM_FIELD_LIST:
		return c.fieldList(d.terminated())
	case mysql.COM_INIT_DB:
		if err := c.session.Use(string(d.rest)); err != nil {
			return err
		}
	case mysql.COM_RESET_CONNECTION:
		c.session.Reset()
		c.statements, c.longSize = map[uint32]*statement{}, 0
	case mysql.COM_PING:
	default:
		return failure.UnknownCommand.New()
	}
	c.writeOK(session.Result{}, false)
	return nil
}

func (c *connection) query(text string) error {
	for more := true; more; {
		r, rest, err := c.session.Query(text, c.has(mysql.CLIENT_MULTI_STATEMENTS), c.result.start(nil))
		text, more = rest, rest != ""
		if err := c.result.finish(r, more, err); err != nil {
			return err
		}
	}
	return nil
}

// A statusLine collects SHOW STATUS as the one line that answers COM_STATISTICS.
type statusLine map[string]string

func (statusLine) Columns([]expr.Column) error { return nil }

func (s statusLine) Row(row []value.Value) error {
	s[row[0].Str()] = row[1].Str()
	return nil
}

func (c *connection) statistics() error {
	status := statusLine{}
	if _, _, err := c.session.Query("SHOW STATUS", false, status); err != nil {
		return err
	}
	c.begin()
	c.out = fmt.Appendf(c.out, "Uptime: %s  Threads: %s", status["Uptime"], status["Threads_connected"])
	c.end()
	return nil
}

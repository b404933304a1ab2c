package mariadb

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
)

type connection struct {
	packets
	instance      *session.Instance
	id            uint64
	flags         uint32
	cachesColumns bool
	salt          []byte

	session *session.Session
	running atomic.Pointer[session.Session] // the same, for other goroutines
	result  resultWriter

	statements    map[uint32]*statement
	lastStatement uint32
	// idleDeadline is renewed only when it is a second stale, which is cheaper than for each read.
	idleDeadline time.Time
}

func newConnection(socket net.Conn, instance *session.Instance) *connection {
	c := &connection{packets: packets{socket: socket, reader: bufio.NewReaderSize(socket, readSize)}, instance: instance, id: instance.NewID()}
	c.result.connection = c
	return c
}

func (c *connection) has(capability uint32) bool { return c.flags&capability != 0 }

func (c *connection) serve(ctx context.Context) {
	defer c.close()
	defer context.AfterFunc(ctx, c.abort)()
	err := c.handshake()
	for err == nil {
		if err = c.flush(); err == nil {
			err = c.command()
		}
	}
	// A client is told why its connection ends, unless the connection itself is the reason.
	_, isReport := errors.AsType[*sqlerr.Report](err)
	if _, _, isCondition := sqlerr.Split(err); isReport || isCondition {
		c.writeError(err)
		_ = c.flush()
	}
}

func (c *connection) close() {
	if cause := recover(); cause != nil {
		c.instance.Log.Error("internal error; closing the connection", "session", c.id, "panic", cause, "stack", string(debug.Stack()))
	}
	c.closeSession()
	_ = c.socket.Close()
}

func (c *connection) closeSession() {
	if c.session != nil {
		c.session.Close()
		c.session = nil
	}
}

// abort ends the connection from another goroutine.
func (c *connection) abort() {
	_ = c.socket.Close()
	if s := c.running.Load(); s != nil {
		s.Kill()
	}
}

var errQuit = errors.New("the session is over")

// command answers one command. It returns an error only if the connection must end.
func (c *connection) command() error {
	if c.session.Ended() {
		return errQuit
	}
	timeout := c.session.Settings().IdleTimeout
	if left := time.Until(c.idleDeadline); left < timeout || left > timeout+time.Second {
		c.idleDeadline = time.Now().Add(timeout + time.Second)
		_ = c.socket.SetReadDeadline(c.idleDeadline) // it fails only where the read will
	}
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
	case mysql.COM_FIELD_LIST:
		return c.fieldList(d.terminated())
	case mysql.COM_INIT_DB:
		if err := c.session.Use(string(d.rest)); err != nil {
			return err
		}
	case mysql.COM_RESET_CONNECTION:
		c.session.Reset()
		clear(c.statements)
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

// watchDelay is how long a wait lasts before the socket is watched. Most end sooner.
const watchDelay = 5 * time.Millisecond

// wait blocks for the session, and meanwhile watches for the client to go away: its transaction
// must then be rolled back, not left holding locks until this wait ends.
func (c *connection) wait(w session.Wait) (timedOut bool) {
	if w.Timeout <= watchDelay {
		return w.Block()
	}
	brief := w
	if brief.Timeout = watchDelay; !brief.Block() {
		return false
	}
	_ = c.socket.SetReadDeadline(time.Time{})
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		if c.clientLeft() {
			c.abort()
		}
	}()
	w.Timeout -= watchDelay
	timedOut = w.Block()
	c.idleDeadline = time.Now()
	_ = c.socket.SetReadDeadline(c.idleDeadline)
	<-watched
	return timedOut
}

// clientLeft reads ahead, past any commands sent early, until the deadline or the stream's end.
func (c *connection) clientLeft() bool {
	for {
		if _, err := c.reader.Peek(c.reader.Buffered() + 1); err != nil {
			return !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, bufio.ErrBufferFull)
		}
	}
}

package postgres

import (
	"cmp"
	"errors"
	"os"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/wire"
)

type connection struct {
	messages
	server  *server
	session *session.Session
	codec   codec
	result  resultWriter

	// unnamed is the statement without a name; the session keeps the others.
	unnamed *session.Statement
	portals map[string]*portal
	// spare is the unnamed portal's memory, which each Bind uses again.
	spare portal
	// batching is set from the first message of the extended protocol until Sync, and skipping
	// from an error among those until Sync.
	batching, skipping bool

	// reported holds the variables as the client knows them, as of reportedVersion.
	reported        map[*dialect.Variable]string
	reportedVersion uint64
}

func newConnection(s *server, socket *wire.Socket) *connection {
	c := &connection{messages: messages{socket: socket}, server: s, portals: map[string]*portal{}, reported: map[*dialect.Variable]string{}}
	c.result.connection = c
	return c
}

var errQuit = errors.New("the client has finished")

func (c *connection) serve() {
	defer c.closeSession()
	err := c.startUp()
	for err == nil {
		err = c.answerNext()
	}
	if c.session != nil && c.session.Ended() && !errors.Is(err, errQuit) {
		err = sqlerr.SessionKilled
	}
	if wire.IsForClient(err) {
		c.write(response("FATAL", err))
		_ = c.flush()
	}
}

func (c *connection) closeSession() {
	if c.session != nil {
		c.server.forget(c.session)
		c.session.Close()
	}
}

// answerNext answers one message. It returns an error only if the connection must end.
func (c *connection) answerNext() error {
	kind, body, err := c.await()
	switch {
	case err != nil:
		return err
	case kind == 'X':
		return errQuit
	case kind == 'S':
		c.ready()
	case c.skipping:
	case kind == 'Q':
		c.fail(c.query(decoder{rest: body}))
		c.ready()
	case kind == 'P', kind == 'B', kind == 'D', kind == 'E', kind == 'C':
		if err := c.extended(kind, decoder{rest: body}); err != nil {
			c.fail(err)
			c.skipping = true
			return c.flush()
		}
		return c.flushIfFull()
	case kind == 'H':
		return c.flush()
	case kind == 'F':
		c.fail(sqlerr.NotSupported.New("the function call message"))
		c.ready()
	case kind == 'd', kind == 'c', kind == 'f': // the remains of a COPY that has failed
	default:
		return violation("invalid frontend message type %d", kind)
	}
	return c.broken
}

// await reads a message, for as long as the session may be idle.
func (c *connection) await() (kind byte, body []byte, err error) {
	settings, inTransaction := c.session.Settings(), c.session.InTransaction()
	switch {
	case c.session.Ended():
		return 0, nil, sqlerr.SessionKilled
	case c.batching:
		c.socket.ExpectWithin(0)
	case inTransaction:
		c.socket.ExpectWithin(settings.IdleInTransactionTimeout)
	default:
		c.socket.ExpectWithin(settings.IdleTimeout)
	}
	if kind, body, err = c.read(c.server.instance.Globals().MaxMessage); errors.Is(err, os.ErrDeadlineExceeded) {
		if err = sqlerr.IdleInTransaction; !inTransaction {
			err = failure.New("57P05", "terminating connection due to idle-session timeout")
		}
	}
	return kind, body, err
}

// query answers the simple protocol.
func (c *connection) query(d decoder) error {
	text := string(d.terminated())
	if err := cmp.Or(d.finish(), datum.CheckEncoding(text)); err != nil {
		return err
	}
	c.replaceUnnamed(nil)
	c.spare.close()
	for more := true; more; more = text != "" {
		r, rest, err := c.session.Query(text, true, c.result.start(nil))
		if err := c.result.finish(r, err); err != nil {
			return err
		}
		text = rest
	}
	return nil
}

// fail reports an error, if there is one, which fails the transaction.
func (c *connection) fail(err error) {
	switch {
	case err == nil || c.broken != nil:
	case c.session.Ended():
		c.broken = err
	default:
		c.session.Fail(err)
		c.write(response("ERROR", err))
	}
}

// ready ends a round trip, and with it the transaction, unless the client has begun one itself.
func (c *connection) ready() {
	if c.batching {
		c.fail(c.session.EndBatch())
	}
	if c.batching, c.skipping = false, false; c.broken != nil {
		return
	}
	status := byte('T')
	if c.session.Failed() {
		status = 'E'
	} else if !c.session.InTransaction() {
		status = 'I'
		c.closePortals()
	}
	if c.session.VariablesVersion() != c.reportedVersion {
		c.reportVariables()
	}
	c.write(&pgproto3.ReadyForQuery{TxStatus: status})
	_ = c.flush()
}

func (c *connection) reportVariables() {
	c.reportedVersion = c.session.VariablesVersion()
	for _, variable := range c.server.instance.Engine.Dialect.Variables() {
		if !variable.Reported {
			continue
		}
		v, err := c.session.Show(variable.Names[0])
		if known, ok := c.reported[variable]; err == nil && (!ok || known != v.String()) {
			c.reported[variable] = v.String()
			c.write(&pgproto3.ParameterStatus{Name: variable.Names[0], Value: v.String()})
		}
	}
}

func (c *connection) writeNotices() {
	for _, notice := range c.session.Notices() {
		switch notice.Level {
		case expr.Notice:
			c.write((*pgproto3.NoticeResponse)(response("NOTICE", notice.Err)))
		case expr.Caution:
			c.write((*pgproto3.NoticeResponse)(response("WARNING", notice.Err)))
		}
	}
}

func response(severity string, err error) *pgproto3.ErrorResponse {
	report := failure.Describe(err)
	r := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: report.State, Message: report.Message, Detail: report.Detail, Hint: report.Hint,
		Position: int32(report.Position), TableName: report.Table, ColumnName: report.Column, ConstraintName: report.Constraint,
	}
	if r.TableName != "" {
		r.SchemaName = "public"
	}
	return r
}

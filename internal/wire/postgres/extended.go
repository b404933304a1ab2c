package postgres

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A portal is a statement with its parameters. It lasts no longer than its transaction.
//
// Its statement runs to the end at the first Execute, since a session does one thing at a time.
// The rows beyond that message's limit wait here for the next.
type portal struct {
	statement *session.Statement // nil once it is closed
	params    []value.Value
	fields    []field

	started bool
	result  session.Result
	held    []byte // DataRow messages
	room    int    // for held, beside what the other portals hold
}

func (p *portal) close() {
	clear(p.params)
	*p = portal{params: p.params[:0], fields: p.fields[:0]}
}

// hold keeps a row in a portal. All of a session's together may take the memory of one query.
func (c *connection) hold(p *portal, row []byte) error {
	limit := c.server.instance.Memory().Query
	if len(p.held) == 0 {
		p.room = int(limit) - len(c.spare.held)
		for _, other := range c.portals {
			p.room -= len(other.held)
		}
	}
	if len(p.held)+len(row) > p.room {
		p.held = nil
		return sqlerr.QueryTooLarge.New(limit.String())
	}
	p.held = append(p.held, row...)
	return nil
}

func (c *connection) closePortals() {
	c.spare.close()
	clear(c.portals)
}

func (c *connection) replaceUnnamed(st *session.Statement) {
	if c.unnamed != nil {
		c.session.Release(c.unnamed)
	}
	c.unnamed = st
}

func (c *connection) statement(name []byte) (*session.Statement, error) {
	if len(name) == 0 {
		if c.unnamed == nil {
			return nil, failure.New("26000", "unnamed prepared statement does not exist")
		}
		return c.unnamed, nil
	}
	if st := c.session.Named(string(name)); st != nil {
		return st, nil
	}
	return nil, sqlerr.UnknownStatement.New(string(name))
}

func (c *connection) portal(name []byte) (*portal, error) {
	p := &c.spare
	if len(name) > 0 {
		p = c.portals[string(name)]
	}
	if p == nil || p.statement == nil {
		return nil, failure.New("34000", `portal "%s" does not exist`, string(name))
	}
	return p, nil
}

// extended answers a message of the extended protocol.
func (c *connection) extended(kind byte, d decoder) error {
	if !c.batching {
		c.batching = true
		c.session.BeginBatch()
	}
	switch kind {
	case 'P':
		return c.parse(&d)
	case 'B':
		return c.bind(&d)
	case 'E':
		return c.execute(&d)
	}
	target, name := d.uint(1), d.terminated()
	switch {
	case d.finish() != nil || target != 'S' && target != 'P':
		return errMalformed
	case kind == 'C':
		c.release(target == 'P', string(name))
		return nil
	case target == 'S':
		return c.describeStatement(name)
	}
	p, err := c.portal(name)
	if err == nil {
		c.describeRows(p.statement.Columns, p.fields)
	}
	return err
}

func (c *connection) parse(d *decoder) error {
	name, text := string(d.terminated()), string(d.terminated())
	var declared []value.Type
	for oids := (decoder{rest: d.bytes(4 * d.uint(2))}); len(oids.rest) > 0; {
		t, err := declaredType(uint32(oids.uint(4)))
		if err != nil {
			return err
		}
		declared = append(declared, t)
	}
	if err := cmp.Or(d.finish(), datum.CheckEncoding(text)); err != nil {
		return err
	}
	if name == "" {
		c.replaceUnnamed(nil)
	} else if c.session.Named(name) != nil {
		return sqlerr.StatementExists.New(name)
	}
	st, err := c.session.PrepareTyped(text, declared)
	if err != nil {
		return err
	}
	if name == "" {
		c.unnamed = st
	} else {
		c.session.SetNamed(name, st)
	}
	c.begin('1') // ParseComplete
	c.end()
	return nil
}

func declaredType(oid uint32) (value.Type, error) {
	if oid == 0 {
		return datum.Unknown, nil
	}
	t, ok := datum.ByOID(oid)
	if !ok {
		return t, sqlerr.NotSupported.New(fmt.Sprint("the type with OID ", oid))
	}
	return t, nil
}

// formats holds a Bind's format codes: none for all text, one for all, or one each.
type formats []byte

func (d *decoder) formats() formats { return d.bytes(2 * d.uint(2)) }

func (f formats) check(count int, what string) error {
	for i := 0; i < len(f); i += 2 {
		if code := binary.BigEndian.Uint16(f[i:]); code > 1 {
			return failure.New("22023", "unsupported format code: %d", code)
		}
	}
	if len(f) > 2 && len(f) != 2*count {
		return violation(what, len(f)/2, count)
	}
	return nil
}

func (f formats) isBinary(i int) bool { return len(f) > 0 && f[min(2*i+1, len(f)-1)] == 1 }

func (c *connection) bind(d *decoder) error {
	name, statementName := d.terminated(), d.terminated()
	st, err := c.statement(statementName)
	if err != nil {
		return err
	}
	if c.session.Failed() && !st.Recovers() {
		return sqlerr.TransactionFailed
	}
	p := &c.spare
	if len(name) == 0 {
		p.close()
	} else if p = new(portal); c.portals[string(name)] != nil {
		return failure.New("42P03", `cursor "%s" already exists`, string(name))
	} else if len(c.portals) >= session.MaxCursors {
		return sqlerr.TooManyCursors.New(session.MaxCursors)
	}
	given, count := d.formats(), d.uint(2)
	if err := given.check(count, "bind message has %d parameter formats but %d parameters"); err != nil {
		return err
	}
	if count != len(st.Types) {
		return violation(`bind message supplies %d parameters, but prepared statement "%s" requires %d`, count, string(statementName), len(st.Types))
	}
	for i, t := range st.Types {
		var v value.Value
		if size := d.uint(4); size != nullLength {
			if v, err = c.codec.decode(d.bytes(size), newField(t, given.isBinary(i))); err != nil && !d.malformed {
				return err
			}
		}
		p.params = append(p.params, v)
	}
	wanted := d.formats()
	if err := cmp.Or(d.finish(), wanted.check(len(st.Columns), "bind message has %d result formats but query has %d columns")); err != nil {
		return err
	}
	p.statement, p.fields = st, appendFields(p.fields, st.Columns, wanted)
	if len(name) > 0 {
		c.portals[string(name)] = p
	}
	c.begin('2') // BindComplete
	c.end()
	return nil
}

func (c *connection) describeStatement(name []byte) error {
	st, err := c.statement(name)
	if err != nil {
		return err
	}
	var params pgproto3.ParameterDescription
	for _, t := range st.Types {
		params.ParameterOIDs = append(params.ParameterOIDs, datum.OID(t))
	}
	c.write(&params)
	c.describeRows(st.Columns, appendFields(nil, st.Columns, nil))
	return nil
}

func (c *connection) execute(d *decoder) error {
	name, limit := d.terminated(), int(int32(d.uint(4)))
	p, err := c.portal(name)
	switch err = cmp.Or(d.finish(), err); {
	case err != nil:
		return err
	case !p.started:
		p.started = true
		sink := c.result.start(p)
		sink.limit = limit
		return c.result.finish(c.session.Execute(p.statement, p.params, sink))
	case c.session.Failed():
		return sqlerr.TransactionFailed
	case !p.result.HasRows && p.result.Tag != "":
		return failure.New("55000", `portal "%s" cannot be run`, string(name))
	}
	return c.result.resume(p, limit)
}

func (c *connection) release(isPortal bool, name string) {
	switch {
	case isPortal && name == "":
		c.spare.close()
	case isPortal:
		delete(c.portals, name)
	case name == "":
		c.replaceUnnamed(nil)
	default:
		c.session.SetNamed(name, nil)
	}
	c.write(&pgproto3.CloseComplete{})
}

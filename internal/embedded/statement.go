package embedded

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A statement is a text that a connection has prepared or lately run.
type statement struct {
	conn *conn
	text string
	// prepared is nil while the text has only run without arguments, when it may hold several statements.
	prepared *session.Statement
	// small is set if its latest result fitted in one batch; names are that result's columns'.
	small bool
	names []string
}

// PrepareContext implements driver.ConnPrepareContext.
func (c *conn) PrepareContext(ctx context.Context, text string) (driver.Stmt, error) {
	defer c.leave()
	st := &statement{conn: c, text: text}
	if err := c.enter(ctx); err != nil {
		return nil, err
	}
	if err := st.prepare(); err != nil {
		return nil, err
	}
	return st, nil
}

// Prepare implements driver.Conn.
func (c *conn) Prepare(text string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), text)
}

// ExecContext implements driver.ExecerContext.
func (c *conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 0 { // the session has its own cache for these
		return (&statement{conn: c, text: text}).ExecContext(ctx, nil)
	}
	return c.cached(text).ExecContext(ctx, args)
}

// QueryContext implements driver.QueryerContext.
func (c *conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	return c.cached(text).QueryContext(ctx, args)
}

func (st *statement) prepare() error {
	c := st.conn
	prepared, err := c.manner.prepare(c.session, st.text)
	if err == nil {
		st.release()
		st.prepared = prepared
	}
	return c.failure(err)
}

func (st *statement) release() {
	if st.prepared != nil {
		st.conn.session.Release(st.prepared)
		st.prepared = nil
	}
}

// Close implements driver.Stmt.
func (st *statement) Close() error {
	st.conn.mu.Lock()
	defer st.conn.mu.Unlock()
	st.release()
	return nil
}

// NumInput leaves the counting to bind, since a name may stand for several placeholders.
func (*statement) NumInput() int { return -1 }

var errNeedsContext = errors.New("isola: use the statement's methods that take a context")

func (*statement) Exec([]driver.Value) (driver.Result, error) { return nil, errNeedsContext }
func (*statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errNeedsContext }

// ready takes the connection and gives it the statement's parameters. Its leave must follow.
func (st *statement) ready(ctx context.Context, args []driver.NamedValue) error {
	c := st.conn
	if err := c.enter(ctx); err != nil {
		return err
	}
	if c.attribute(ctx); st.prepared == nil && len(args) == 0 {
		return nil
	}
	if st.prepared == nil || c.session.Outdated(st.prepared) {
		if err := st.prepare(); err != nil {
			return err
		}
	}
	return c.bind(st.prepared, args)
}

// ExecContext implements driver.StmtExecContext.
func (st *statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	defer st.conn.leave()
	if err := st.ready(ctx, args); err != nil {
		return nil, err
	}
	r, err := st.run(discard{})
	if err != nil {
		return nil, err
	}
	return st.conn.manner.result(st.conn.session, r), nil
}

// QueryContext implements driver.StmtQueryContext.
func (st *statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	defer st.conn.leave()
	if err := st.ready(ctx, args); err != nil {
		return nil, err
	}
	return st.conn.query(st)
}

func (st *statement) run(sink session.Sink) (session.Result, error) {
	c := st.conn
	if st.prepared == nil {
		return c.runText(st.text, sink)
	}
	r, err := c.session.Execute(st.prepared, c.params, sink)
	return r, c.failure(err)
}

// runText runs statements until one fails, and returns how the last ended.
func (c *conn) runText(text string, sink session.Sink) (r session.Result, err error) {
	for more := true; more; more = text != "" && err == nil {
		r, text, err = c.session.Query(text, true, sink)
	}
	return r, c.failure(err)
}

// discard is the sink of a statement whose rows nobody wants.
type discard struct{}

func (discard) Columns([]expr.Column) error { return nil }
func (discard) Row([]value.Value) error     { return nil }

// A result is a driver.Result with a generated key.
type result struct{ insertID, affected int64 }

func (r result) LastInsertId() (int64, error) { return r.insertID, nil }
func (r result) RowsAffected() (int64, error) { return r.affected, nil }

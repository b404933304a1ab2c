package embedded

import (
	"context"
	"database/sql/driver"
	"errors"
	"sync"
	"time"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A conn is one session.
type conn struct {
	database *database
	manner   *manner

	// mu guards the rest. database/sql makes one call at a time, but KILL and the idle timer end a
	// session from other goroutines, and its locks must go without waiting for its next call.
	mu      sync.Mutex
	session *session.Session
	ended   error // why the session has been closed
	idle    *time.Timer

	// ctx is the running statement's context, and tx the open sql.Tx.
	ctx context.Context
	tx  transaction

	statements statementCache
	params     []value.Value
	// streaming is the result whose statement is suspended, and spare one to use again.
	streaming, spare *rows
}

func connect(d *database, login session.Login) (_ *conn, err error) {
	c := &conn{database: d, manner: manners[d.Engine.Name]}
	login.Killed = func() {
		go func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.end(sqlerr.SessionKilled)
		}()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session, err = d.Connect(login)
	return c, err
}

// end closes the session, which rolls back its transaction.
func (c *conn) end(cause error) {
	if c.ended != nil {
		return
	}
	if c.ended = cause; c.streaming != nil {
		c.session.Interrupt(cause)
		c.streaming.finish(abandon)
	}
	c.stopIdling()
	c.session.Close()
}

// Close implements driver.Conn.
func (c *conn) Close() error {
	c.mu.Lock()
	c.end(sqlerr.SessionKilled)
	c.mu.Unlock()
	return c.database.release()
}

// enter makes the session ready for a statement. Whatever it returns, leave must follow.
func (c *conn) enter(ctx context.Context) error {
	c.mu.Lock()
	if c.streaming != nil {
		c.streaming.finish(keep)
	}
	if c.stopIdling(); c.ended != nil {
		return lost{Describe(c.database.Engine, c.ended)}
	}
	c.watch(ctx)
	return ctx.Err()
}

func (c *conn) watch(ctx context.Context) {
	c.ctx = ctx
	c.session.Watch(session.Cancel{Statement: ctx.Done(), Transaction: c.tx.done})
}

func (c *conn) leave() {
	defer c.mu.Unlock()
	if c.ended != nil || c.streaming != nil {
		return
	}
	clear(c.params)
	c.ctx = nil
	if c.session.Ended() {
		c.end(sqlerr.SessionKilled)
	} else if limit := c.session.Settings().IdleInTransactionTimeout; limit > 0 && c.idle == nil && c.session.InTransaction() {
		c.startIdling(limit)
	}
}

func (c *conn) startIdling(limit time.Duration) {
	var timer *time.Timer
	timer = time.AfterFunc(limit, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.idle == timer {
			c.end(sqlerr.IdleInTransaction)
		}
	})
	c.idle = timer
}

func (c *conn) stopIdling() {
	if c.idle != nil {
		c.idle.Stop()
		c.idle = nil
	}
}

// lost is the error of a call that found its session ended, and so did nothing.
type lost struct{ error }

func (l lost) Unwrap() []error { return []error{l.error, driver.ErrBadConn} }

// failure returns a session's error as the caller is to see it.
func (c *conn) failure(err error) error {
	switch {
	case err == nil:
		return nil
	case !errors.Is(err, sqlerr.Interrupted):
	case c.ctx.Err() != nil:
		return c.ctx.Err()
	case c.tx.ctx != nil && c.tx.ctx.Err() != nil:
		return c.tx.ctx.Err()
	}
	return Describe(c.database.Engine, err)
}

// Ping implements driver.Pinger.
func (c *conn) Ping(ctx context.Context) error {
	defer c.leave()
	return c.enter(ctx)
}

// ResetSession is called as a connection leaves the pool, where it may have been killed.
func (c *conn) ResetSession(context.Context) error {
	if c.session.Ended() {
		return driver.ErrBadConn
	}
	return nil
}

// IsValid is called as a connection returns to the pool, where a transaction would hold its locks
// for ever. One with autocommit off is dropped, or its next user's writes would be rolled back here.
func (c *conn) IsValid() bool {
	defer c.leave()
	if c.enter(context.Background()) != nil {
		return false
	}
	return c.rollBack() == nil && !c.session.InTransaction() && (c.session.Settings().Autocommit || !c.database.Globals().Autocommit)
}

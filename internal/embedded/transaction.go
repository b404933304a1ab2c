package embedded

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sqlerr"
)

// A transaction is what a connection knows of its open sql.Tx.
type transaction struct {
	ctx  context.Context
	done <-chan struct{}
	// restore, unless empty, undoes what beginning did to the session.
	restore string
}

var levels = map[sql.IsolationLevel]isolation.Level{
	sql.LevelReadUncommitted: isolation.ReadUncommitted,
	sql.LevelReadCommitted:   isolation.ReadCommitted,
	sql.LevelRepeatableRead:  isolation.RepeatableRead,
	sql.LevelSerializable:    isolation.Serializable,
}

// Begin implements driver.Conn.
func (c *conn) Begin() (driver.Tx, error) { return c.BeginTx(context.Background(), driver.TxOptions{}) }

// BeginTx implements driver.ConnBeginTx.
func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	defer c.leave()
	if err := c.enter(ctx); err != nil {
		return nil, err
	}
	asked, name := sql.IsolationLevel(options.Isolation), ""
	if asked == sql.LevelSnapshot {
		asked = cmp.Or(c.manner.snapshot, asked)
	}
	if level, ok := levels[asked]; ok {
		name = level.SQL()
	} else if asked != sql.LevelDefault {
		return nil, fmt.Errorf("isola: the %s engine has no isolation level %s", c.database.Engine.Name, asked)
	}
	begin, restore := c.manner.begin(c.session, name, options.ReadOnly)
	if _, err := c.runText(begin, discard{}); err != nil {
		return nil, err
	}
	c.tx = transaction{ctx, ctx.Done(), restore}
	return tx{c}, nil
}

type tx struct{ *conn }

// Commit ends the transaction even if it fails, since database/sql allows no second try.
func (t tx) Commit() error {
	defer t.leave()
	if err := t.enter(context.Background()); err != nil {
		return err
	}
	r, err := t.runText("COMMIT", discard{})
	if err == nil && r.Tag == "ROLLBACK" {
		err = t.failure(sqlerr.TransactionFailed)
	}
	return cmp.Or(err, t.rollBack())
}

func (t tx) Rollback() error {
	defer t.leave()
	if err := t.enter(context.Background()); err != nil {
		return err
	}
	return t.rollBack()
}

// rollBack leaves the session outside any transaction, whatever has been cancelled.
func (c *conn) rollBack() (err error) {
	restore := c.tx.restore
	c.tx = transaction{}
	c.watch(context.Background())
	if c.session.InTransaction() {
		_, err = c.runText("ROLLBACK", discard{})
	}
	if err == nil && restore != "" {
		_, err = c.runText(restore, discard{})
	}
	return err
}

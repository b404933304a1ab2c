package remote

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"

	"github.com/isola/isola/internal/lab"
)

// failureOf returns the server's answer in err, or nil if err is not one.
func failureOf(err error) *lab.Failure {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return &lab.Failure{Code: fmt.Sprintf("%d (%s)", e.Number, e.SQLState[:]), Message: e.Message}
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return &lab.Failure{Code: e.Code, Message: e.Message}
	}
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return &lab.Failure{Code: fmt.Sprint(e.Code()), Message: e.Error()}
	}
	return nil
}

// conclude puts a statement's error in its outcome, or returns it if the server did not send it.
func conclude(o *lab.Outcome, err error) error {
	if err != nil {
		o.Columns, o.Rows = nil, nil
	}
	if o.Err = failureOf(err); o.Err != nil {
		return nil
	}
	return err
}

// A sqlConn is one session through database/sql.
type sqlConn struct {
	pool *sql.DB
	conn *sql.Conn
	// abandon ends a statement that is running.
	abandoned context.Context
	abandon   context.CancelFunc
}

func newSQLConn(ctx context.Context, pool *sql.DB) (*sqlConn, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	c := &sqlConn{pool: pool, conn: conn}
	c.abandoned, c.abandon = context.WithCancel(context.Background())
	return c, nil
}

func (c *sqlConn) run(_ context.Context, o *lab.Outcome) (err error) {
	if lab.ReturnsRows(o.Statement) {
		return conclude(o, c.fill(c.abandoned, o))
	}
	result, err := c.conn.ExecContext(c.abandoned, o.Statement)
	if err == nil {
		var affected int64
		affected, err = result.RowsAffected()
		o.Affected = uint64(affected)
	}
	return conclude(o, err)
}

// fill runs the outcome's statement for its rows.
func (c *sqlConn) fill(ctx context.Context, o *lab.Outcome) (err error) {
	rows, err := c.conn.QueryContext(ctx, o.Statement)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, rows.Close()) }()
	if o.Columns, err = rows.Columns(); err != nil {
		return err
	}
	cells, into := make([]sql.NullString, len(o.Columns)), make([]any, len(o.Columns))
	for i := range cells {
		into[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		o.AddRow(len(cells), func(i int) (string, bool) { return cells[i].String, !cells[i].Valid })
	}
	return rows.Err()
}

func (c *sqlConn) query(ctx context.Context, statement string) (rows [][]string, err error) {
	o := lab.Outcome{Statement: statement}
	err = c.fill(ctx, &o)
	return o.Rows, err
}

func (c *sqlConn) exec(ctx context.Context, statement string, args ...any) error {
	_, err := c.conn.ExecContext(ctx, statement, args...)
	return err
}

func (c *sqlConn) close(context.Context) {
	c.abandon()
	_, _ = c.conn.Close(), c.pool.Close()
}

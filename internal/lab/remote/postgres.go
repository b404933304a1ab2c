package remote

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/isola/isola/internal/lab"
)

type postgresScratch struct {
	config *pgconn.Config
	admin  *pgconn.PgConn
	level  string
}

type postgresConn struct {
	*pgconn.PgConn
	scratch *postgresScratch
	// running is held while a statement runs, since a connection serves one goroutine at a time.
	running chan struct{}
}

func newPostgres(ctx context.Context, u *url.URL, name, level string) (scratch, error) {
	config, err := pgconn.ParseConfig(u.String())
	if err != nil {
		return nil, err
	}
	if config.Database == "" {
		config.Database = "postgres"
	}
	s := &postgresScratch{config: config.Copy(), level: level}
	if s.admin, err = pgconn.ConnectConfig(ctx, config); err != nil {
		return nil, err
	}
	if _, err := s.ask(ctx, "CREATE DATABASE "+name); err != nil {
		return nil, errors.Join(err, s.admin.Close(ctx))
	}
	// A scenario's tables are tiny, and must be searched, and so marked for SSI, as large ones would be.
	s.config.Database = name
	for _, setting := range []string{"enable_seqscan", "enable_bitmapscan", "jit"} {
		if _, chosen := s.config.RuntimeParams[setting]; !chosen {
			s.config.RuntimeParams[setting] = "off"
		}
	}
	return s, nil
}

func (s *postgresScratch) ask(ctx context.Context, query string) ([][]string, error) {
	// Cancelling a query would close the connection, which must last to drop the database.
	return queryRows(context.WithoutCancel(ctx), s.admin, query)
}

func queryRows(ctx context.Context, c *pgconn.PgConn, query string) ([][]string, error) {
	o := lab.Outcome{Statement: query}
	err := execute(ctx, c, &o)
	return o.Rows, err
}

func execute(ctx context.Context, c *pgconn.PgConn, o *lab.Outcome) error {
	results, err := c.Exec(ctx, o.Statement).ReadAll()
	if err != nil || len(results) == 0 {
		return err
	}
	last := results[len(results)-1]
	for _, field := range last.FieldDescriptions {
		o.Columns = append(o.Columns, field.Name)
	}
	for _, cells := range last.Rows {
		o.AddRow(len(cells), func(i int) (string, bool) { return string(cells[i]), cells[i] == nil })
	}
	o.Affected = uint64(last.CommandTag.RowsAffected())
	o.RolledBack = lab.RolledBack(o.Statement, last.CommandTag.String())
	return nil
}

// connect takes a user and a password.
func (s *postgresScratch) connect(ctx context.Context, args []string) (conn, error) {
	config := s.config.Copy()
	if len(args) > 0 {
		config.User, config.Password = args[0], strings.Join(args[1:], "")
	}
	c, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	_, _ = queryRows(ctx, c, "SET deadlock_timeout = '5ms'") // only a superuser may; others wait longer
	if s.level != "" {
		if _, err := queryRows(ctx, c, "SET SESSION CHARACTERISTICS AS "+s.level); err != nil {
			return nil, errors.Join(err, c.Close(ctx))
		}
	}
	return &postgresConn{c, s, make(chan struct{}, 1)}, nil
}

func (c *postgresConn) run(ctx context.Context, o *lab.Outcome) error {
	c.running <- struct{}{}
	defer func() { <-c.running }()
	return conclude(o, execute(ctx, c.PgConn, o))
}

func (c *postgresConn) close(ctx context.Context) {
	if len(c.running) > 0 {
		_, _ = c.scratch.ask(ctx, fmt.Sprintf("SELECT pg_terminate_backend(%d)", c.PID()))
	}
	c.running <- struct{}{}
	_ = c.Close(ctx)
	for <-c.running; ctx.Err() == nil; time.Sleep(pollInterval) {
		if rows, _ := c.scratch.ask(ctx, fmt.Sprint("SELECT 1 FROM pg_stat_activity WHERE pid = ", c.PID())); len(rows) == 0 {
			return
		}
	}
}

// blocked does not count waits that form a cycle, which the server has yet to break.
func (s *postgresScratch) blocked(ctx context.Context, sessions []conn) (bool, error) {
	blockers := map[string][]string{}
	for _, c := range sessions {
		pid := fmt.Sprint(c.(*postgresConn).PID())
		rows, err := s.ask(ctx, fmt.Sprintf("SELECT pg_blocking_pids(%s) || pg_safe_snapshot_blocking_pids(%[1]s)", pid))
		if err != nil || rows[0][0] == "{}" {
			return false, err
		}
		blockers[pid] = strings.Split(strings.Trim(rows[0][0], "{}"), ",")
	}
	for removed := true; removed; {
		removed = false
		for pid, others := range blockers {
			if !slices.ContainsFunc(others, func(other string) bool { return blockers[other] != nil }) {
				delete(blockers, pid)
				removed = true
			}
		}
	}
	return len(blockers) == 0, nil
}

func (*postgresScratch) quietTime() time.Duration { return serverQuiet }

func (s *postgresScratch) drop(ctx context.Context) error {
	name := s.config.Database
	prepared, err := s.ask(ctx, "SELECT quote_literal(gid) FROM pg_prepared_xacts WHERE database = '"+name+"'")
	if len(prepared) > 0 {
		err = s.rollBack(ctx, slices.Concat(prepared...))
	}
	_, dropped := s.ask(ctx, "DROP DATABASE "+name+" WITH (FORCE)")
	return errors.Join(err, dropped, s.admin.Close(ctx))
}

// rollBack ends prepared transactions, which only a session in their database can.
func (s *postgresScratch) rollBack(ctx context.Context, quotedIDs []string) error {
	c, err := pgconn.ConnectConfig(ctx, s.config)
	if err != nil {
		return err
	}
	for _, id := range quotedIDs {
		_, failed := queryRows(ctx, c, "ROLLBACK PREPARED "+id)
		err = errors.Join(err, failed)
	}
	return errors.Join(err, c.Close(ctx))
}

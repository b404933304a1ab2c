package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	_ "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/isola/isola/bench/internal/timing"
)

func (s *contender) source() string {
	if s.engine == "postgres" {
		return "postgres://postgres:" + s.password + "@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
	}
	return "root:" + s.password + "@tcp(127.0.0.1:" + s.port + ")/test"
}

// open returns a pool that sends statements as text.
func (s *contender) open() (*sql.DB, error) {
	if s.engine == "postgres" {
		return sql.Open("pgx", s.source()+"&default_query_exec_mode=simple_protocol")
	}
	return sql.Open("mysql", s.source())
}

// connected calls use with n connections.
func (s *contender) connected(ctx context.Context, n int, use func([]*sql.Conn) (timing.Result, error)) (_ timing.Result, err error) {
	conns := make([]*sql.Conn, n)
	for i := range conns {
		if conns[i], err = s.db.Conn(ctx); err != nil {
			return timing.Result{}, err
		}
		defer func() { err = errors.Join(err, conns[i].Close()) }()
	}
	return use(conns)
}

type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

func execute(ctx context.Context, on executor, statements ...string) error {
	for _, statement := range statements {
		if _, err := on.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%.60s: %w", statement, err)
		}
	}
	return nil
}

// answer returns a query's rows as text.
func (s *contender) answer(ctx context.Context, query string) (_ string, err error) {
	rows, err := s.db.QueryContext(ctx, query)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	fields := make([]any, len(names))
	for i := range fields {
		fields[i] = new(sql.RawBytes)
	}
	var text []byte
	for err == nil && rows.Next() {
		err = rows.Scan(fields...)
		for _, field := range fields {
			text = append(append(text, *field.(*sql.RawBytes)...), '|')
		}
	}
	return string(text), errors.Join(err, rows.Err())
}

func (s *contender) copyFrom(ctx context.Context, table, lines string) (timing.Result, error) {
	return s.connected(ctx, 1, func(conns []*sql.Conn) (timing.Result, error) {
		return once(func() error {
			return conns[0].Raw(func(conn any) error {
				_, err := conn.(*stdlib.Conn).Conn().PgConn().CopyFrom(ctx, strings.NewReader(lines), "COPY "+table+" FROM STDIN")
				return err
			})
		})
	})
}

func once(operation func() error) (timing.Result, error) {
	return timing.Run(1, 0, func(int) error { return operation() })
}

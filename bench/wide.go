package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isola/isola/bench/internal/timing"
)

// The wide list runs at each of these numbers of rows.
const (
	smallSize = 10_000
	largeSize = 1_000_000
)

// queryLimit fails a load whose plan has gone wrong, rather than hold up the run.
const queryLimit = 20 * time.Second

func (s *settings) wideList(engine string, rows int) []load {
	shop := newShop(rows)
	loads := slices.Concat(s.queries(engine, shop), changes(shop), s.crowds(rows))
	data := &dataset{shop.fill}
	for i := range loads {
		loads[i].data = data
	}
	if loads = append(loads, bulkLoads(engine, shop)...); engine == "mariadb" {
		loads = append(loads, s.otherScripts(rows)...)
	}
	for i := range loads {
		loads[i].rows = rows
	}
	return loads
}

func (s *settings) queries(engine string, shop shop) (loads []load) {
	for _, query := range shop.queries(engine) {
		ask := func(ctx context.Context, c *contender) error {
			ctx, cancel := context.WithTimeout(ctx, queryLimit)
			defer cancel()
			_, err := c.answer(ctx, query[1])
			return err
		}
		loads = append(loads, load{name: query[0], check: query[1], warmUp: ask, turn: func(ctx context.Context, c *contender) (timing.Result, error) {
			return timing.Run(1, s.turn/15, func(int) error { return ask(ctx, c) })
		}})
	}
	return loads
}

// between times some statements, on one connection with others before and after.
func between(ctx context.Context, c *contender, before, timed, after []string) (timing.Result, error) {
	return c.connected(ctx, 1, func(conns []*sql.Conn) (timing.Result, error) {
		if err := execute(ctx, conns[0], before...); err != nil {
			return timing.Result{}, err
		}
		result, err := once(func() error { return execute(ctx, conns[0], timed...) })
		return result, errors.Join(err, execute(ctx, conns[0], after...))
	})
}

const totals = "SELECT COUNT(*), SUM(customer), SUM(amount), MAX(note) FROM "

func changes(shop shop) []load {
	change := func(name string, timed ...string) load {
		return load{name: name, check: totals + "orders", turn: func(ctx context.Context, c *contender) (timing.Result, error) {
			return between(ctx, c, nil, timed, nil)
		}}
	}
	const update = "UPDATE orders SET amount = amount + 1 WHERE status < 5"
	return []load{
		{name: "CREATE INDEX", turn: func(ctx context.Context, c *contender) (timing.Result, error) {
			drop := "DROP INDEX by_amount"
			if c.engine == "mariadb" {
				drop += " ON orders"
			}
			return between(ctx, c, nil, []string{"CREATE INDEX by_amount ON orders (amount)"}, []string{drop})
		}},
		change("UPDATE of half the rows", update),
		change("UPDATE of half, and ROLLBACK", "BEGIN", update, "ROLLBACK"),
		change("DELETE of a quarter, and ROLLBACK", "BEGIN", fmt.Sprint("DELETE FROM orders WHERE id < ", shop.rows/4), "ROLLBACK"),
	}
}

func bulkLoads(engine string, shop shop) []load {
	create := []string{"DROP TABLE IF EXISTS copied", "CREATE TABLE copied" + orderColumns}
	loads := []load{{name: "load by multi-row INSERT", check: totals + "copied", turn: func(ctx context.Context, c *contender) (timing.Result, error) {
		return between(ctx, c, create, inserts("copied", shop.orders()), nil)
	}}}
	if engine != "postgres" {
		return loads
	}
	return append(loads, load{name: "load by COPY", check: totals + "copied", turn: func(ctx context.Context, c *contender) (timing.Result, error) {
		if err := execute(ctx, c.db, create...); err != nil {
			return timing.Result{}, err
		}
		return c.copyFrom(ctx, "copied", strings.NewReplacer(",", "\t", "'", "").Replace(strings.Join(shop.orders(), "\n")+"\n"))
	}})
}

// crowds are the loads with many clients.
func (s *settings) crowds(rows int) []load {
	hotRow := func(n int) load {
		return load{name: fmt.Sprintf("one hot row, %d clients", n), turn: func(ctx context.Context, c *contender) (timing.Result, error) {
			return c.connected(ctx, n, func(conns []*sql.Conn) (timing.Result, error) {
				return timing.Run(n, s.turn/6, func(i int) error { return execute(ctx, conns[i], "UPDATE orders SET amount = amount + 1 WHERE id = 1") })
			})
		}}
	}
	return []load{
		hotRow(clients),
		hotRow(200),
		{name: "connecting", turn: s.connecting},
		{name: fmt.Sprint("writers beside a snapshot held for ", s.hold), turn: func(ctx context.Context, c *contender) (timing.Result, error) {
			return s.besideSnapshot(ctx, c, rows)
		}},
		{name: "SKIP LOCKED queue", turn: func(ctx context.Context, c *contender) (timing.Result, error) { return s.queue(ctx, c, rows) }},
	}
}

func (s *settings) connecting(ctx context.Context, c *contender) (timing.Result, error) {
	return timing.Run(4, s.turn/15, func(int) error {
		db, err := c.open()
		if err != nil {
			return err
		}
		return errors.Join(execute(ctx, db, "SELECT 1"), db.Close())
	})
}

func (s *settings) besideSnapshot(ctx context.Context, c *contender, rows int) (_ timing.Result, err error) {
	reader, err := c.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return timing.Result{}, err
	}
	defer func() { err = errors.Join(err, reader.Rollback()) }()
	const total = "SELECT SUM(amount) FROM orders"
	var before, after int64
	if err := reader.QueryRowContext(ctx, total).Scan(&before); err != nil {
		return timing.Result{}, err
	}
	result, err := c.connected(ctx, clients, func(conns []*sql.Conn) (timing.Result, error) {
		return timing.Run(clients, s.hold, func(i int) error {
			return execute(ctx, conns[i], fmt.Sprint("UPDATE orders SET amount = amount + 1 WHERE id = ", rand.IntN(rows)))
		})
	})
	if err = errors.Join(err, reader.QueryRowContext(ctx, total).Scan(&after)); err == nil && before != after {
		err = fmt.Errorf("the snapshot's total went from %d to %d", before, after)
	}
	return result, err
}

// queue has each client take the oldest free order, delete it and add a new one.
func (s *settings) queue(ctx context.Context, c *contender, rows int) (timing.Result, error) {
	var newest int64
	if err := c.db.QueryRowContext(ctx, "SELECT MAX(id) FROM orders").Scan(&newest); err != nil {
		return timing.Result{}, err
	}
	var added atomic.Int64
	return c.connected(ctx, clients, func(conns []*sql.Conn) (_ timing.Result, err error) {
		if c.engine == "mariadb" { // whose default level has gap locks, on which the takers would deadlock
			setLevel := func(level string) {
				for _, conn := range conns {
					err = errors.Join(err, execute(ctx, conn, "SET SESSION TRANSACTION ISOLATION LEVEL "+level))
				}
			}
			if setLevel("READ COMMITTED"); err != nil {
				return timing.Result{}, err
			}
			defer setLevel("REPEATABLE READ")
		}
		return timing.Run(clients, s.turn/4, func(i int) error {
			var id int
			err := execute(ctx, conns[i], "BEGIN")
			if err == nil {
				err = conns[i].QueryRowContext(ctx, "SELECT id FROM orders ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED").Scan(&id)
			}
			if err == nil {
				err = execute(ctx, conns[i], fmt.Sprint("DELETE FROM orders WHERE id = ", id),
					fmt.Sprintf("INSERT INTO orders VALUES (%d, %d, 0, 0, 0, 'new')", newest+added.Add(1), rand.IntN(rows/10)))
			}
			return errors.Join(err, execute(ctx, conns[i], "COMMIT"))
		})
	})
}

// Command embedded times one turn of one load on one database/sql driver, for the command above
// it. It is a module of its own because one peer needs cgo; go.work supplies Isola and the other.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	_ "github.com/mattn/go-sqlite3"
	_ "modernc.org/sqlite"

	"github.com/isola/isola"
	"github.com/isola/isola/bench/internal/timing"
)

const accounts = 100_000

// drivers gives each contender's driver and parameters. Isola keeps its defaults.
var drivers = map[string][2]string{
	"Isola":   {"isola", ""},
	"mattn":   {"sqlite3", "?_journal_mode=WAL&_synchronous=FULL&_busy_timeout=60000&_txlock=immediate&_cache_size=-65536"},
	"modernc": {"sqlite", "?_pragma=busy_timeout(60000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=cache_size(-65536)&_txlock=immediate"},
}

var loads = map[string]func(*bank, context.Context) error{"point": (*bank).point, "range": (*bank).span, "transfer": (*bank).transfer}

func main() {
	driver := flag.String("driver", "Isola", "Isola, mattn or modernc")
	load := flag.String("load", "point", "point, range or transfer")
	path := flag.String("data", "", "the database, which is filled if it is new")
	clients := flag.Int("clients", 1, "goroutines")
	length := flag.Duration("time", time.Second, "length of the turn")
	flag.Parse()
	if err := run(context.Background(), drivers[*driver], loads[*load], *path, *clients, *length); err != nil {
		fmt.Fprintln(os.Stderr, "embedded:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, driver [2]string, load func(*bank, context.Context) error, path string, clients int, length time.Duration) (err error) {
	if load == nil || path == "" || clients < 1 {
		return errors.New("needs a known -load, -data and at least one client")
	}
	_, missing := os.Stat(path)
	db, err := sql.Open(driver[0], path+driver[1])
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxIdleConns(clients)
	if missing != nil {
		if err := fill(ctx, db); err != nil {
			return err
		}
	}
	b, err := openBank(ctx, db)
	if err != nil {
		return err
	}
	var result timing.Result
	for _, length := range []time.Duration{length / 5, length} { // the first warms up
		if result, err = timing.Run(clients, length, func(int) error { return load(b, ctx) }); err != nil {
			return err
		}
	}
	return errors.Join(b.audit(ctx), json.NewEncoder(os.Stdout).Encode(result))
}

func fill(ctx context.Context, db *sql.DB) error {
	for _, create := range []string{
		"CREATE TABLE account (id INTEGER PRIMARY KEY, balance BIGINT NOT NULL, owner VARCHAR(100) NOT NULL)",
		"CREATE TABLE transfer (payer INTEGER, payee INTEGER, amount BIGINT)",
	} {
		if _, err := db.ExecContext(ctx, create); err != nil {
			return err
		}
	}
	return isola.RunTx(ctx, db, nil, func(tx *sql.Tx) (err error) {
		for id := 0; id < accounts && err == nil; id++ {
			_, err = tx.ExecContext(ctx, "INSERT INTO account VALUES (?, 0, ?)", id, fmt.Sprintf("owner %054d", id))
		}
		return err
	})
}

type bank struct {
	db                       *sql.DB
	one, hundred, add, write *sql.Stmt
}

func openBank(ctx context.Context, db *sql.DB) (_ *bank, err error) {
	prepare := func(query string) *sql.Stmt {
		statement, failure := db.PrepareContext(ctx, query)
		err = errors.Join(err, failure)
		return statement
	}
	b := &bank{
		db:      db,
		one:     prepare("SELECT balance, owner FROM account WHERE id = ?"),
		hundred: prepare("SELECT balance, owner FROM account WHERE id BETWEEN ? AND ?"),
		add:     prepare("UPDATE account SET balance = balance + ? WHERE id = ?"),
		write:   prepare("INSERT INTO transfer VALUES (?, ?, ?)"),
	}
	return b, errors.Join(err, b.audit(ctx))
}

// audit checks that no money was made or lost. It also brings every account into memory.
func (b *bank) audit(ctx context.Context) error {
	var total int
	if err := b.db.QueryRowContext(ctx, "SELECT SUM(balance) FROM account").Scan(&total); err != nil || total == 0 {
		return err
	}
	return fmt.Errorf("the balances add up to %d", total)
}

func (b *bank) point(ctx context.Context) error {
	var balance int64
	var owner string
	return b.one.QueryRowContext(ctx, rand.IntN(accounts)).Scan(&balance, &owner)
}

func (b *bank) span(ctx context.Context) error {
	first := rand.IntN(accounts - 100)
	rows, err := b.hundred.QueryContext(ctx, first, first+99)
	if err != nil {
		return err
	}
	var balance int64
	var owner string
	for err == nil && rows.Next() {
		err = rows.Scan(&balance, &owner)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

func (b *bank) transfer(ctx context.Context) error {
	payer, payee := rand.IntN(accounts), rand.IntN(accounts)
	return isola.RunTx(ctx, b.db, nil, func(tx *sql.Tx) error {
		if _, err := tx.StmtContext(ctx, b.add).ExecContext(ctx, -1, payer); err != nil {
			return err
		}
		if _, err := tx.StmtContext(ctx, b.add).ExecContext(ctx, 1, payee); err != nil {
			return err
		}
		_, err := tx.StmtContext(ctx, b.write).ExecContext(ctx, payer, payee, 1)
		return err
	})
}

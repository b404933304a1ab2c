package isola_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	_ "modernc.org/sqlite"

	"github.com/isola/isola"
)

func begin(t *testing.T, db *sql.DB, options *sql.TxOptions, statements ...string) *sql.Tx {
	t.Helper()
	tx, err := db.BeginTx(t.Context(), options)
	must(t, err)
	for _, statement := range statements {
		exec(t, tx, statement)
	}
	return tx
}

func TestSixtyFourSellersSellExactlyTheStock(t *testing.T) {
	for _, engine := range engines() {
		t.Run(engine, func(t *testing.T) {
			db, soldOut := open(t, t.TempDir()+"?engine="+engine, createStock), errors.New("sold out")
			var sold atomic.Int64
			var sellers sync.WaitGroup
			sell := func(tx *sql.Tx) error {
				var stock int
				if err := tx.QueryRowContext(t.Context(), "SELECT stock FROM item WHERE id = 1").Scan(&stock); err != nil {
					return err
				} else if stock == 0 {
					return soldOut
				}
				_, err := tx.ExecContext(t.Context(), spelled(engine, "UPDATE item SET stock = ? WHERE id = 1"), stock-1)
				return err
			}
			for range 64 {
				sellers.Go(func() {
					for ; ; sold.Add(1) {
						if err := isola.RunTx(t.Context(), db, &sql.TxOptions{Isolation: sql.LevelSerializable}, sell); err != nil {
							expectError(t, err, "sold out")
							return
						}
					}
				})
			}
			if sellers.Wait(); sold.Load() != 1000 {
				t.Errorf("sold %d", sold.Load())
			}
		})
	}
}

func TestTxOptions(t *testing.T) {
	for _, engine := range engines() {
		t.Run(engine, func(t *testing.T) {
			db := open(t, "mem:?engine="+engine, createStock)
			tx := begin(t, db, &sql.TxOptions{ReadOnly: true})
			_, err := tx.ExecContext(t.Context(), "DELETE FROM item")
			expectError(t, err, map[string]string{"mariadb": "1792", "postgres": "25006", "sqlite": "(8)"}[engine])
			if err := tx.Commit(); (err != nil) != (engine == "postgres") {
				t.Errorf("the commit after an error gave %v", err)
			}
			exec(t, db, "UPDATE item SET stock = 4 WHERE id = 2")
			_, err = db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelLinearizable})
			if expectError(t, err, "no isolation level Linearizable"); engine == "sqlite" {
				return
			}
			for level, sees := range map[sql.IsolationLevel]string{sql.LevelReadCommitted: "3", sql.LevelRepeatableRead: "4"} {
				tx := begin(t, db, &sql.TxOptions{Isolation: level}, "SELECT * FROM item")
				exec(t, db, "UPDATE item SET stock = 3 WHERE id = 2")
				expect(t, tx, sees, "SELECT stock FROM item WHERE id = 2")
				must(t, tx.Commit())
				exec(t, db, "UPDATE item SET stock = 4 WHERE id = 2")
			}
		})
	}
}

func TestAContextEndsAWait(t *testing.T) {
	for _, engine := range engines() {
		t.Run(engine, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db := open(t, "mem:?engine="+engine+map[string]string{"sqlite": "&busy_timeout=60000"}[engine], createStock)
				holder := begin(t, db, nil, "DELETE FROM item")
				for _, wait := range []func(context.Context) error{
					func(ctx context.Context) error {
						_, err := db.ExecContext(ctx, "DELETE FROM item")
						return err
					},
					func(ctx context.Context) error {
						return isola.RunTx(ctx, db, nil, func(tx *sql.Tx) error {
							_, err := tx.ExecContext(context.WithoutCancel(ctx), "DELETE FROM item")
							return err
						})
					},
				} {
					started := time.Now()
					ctx, cancel := context.WithTimeout(t.Context(), time.Second)
					if err := wait(ctx); !errors.Is(err, context.DeadlineExceeded) || time.Since(started) != time.Second {
						t.Errorf("%v after %v", err, time.Since(started))
					}
					cancel()
				}
				must(t, holder.Rollback())
				expect(t, db, "2", "SELECT COUNT(*) FROM item")
			})
		})
	}
}

func TestAContextEndsALongQuery(t *testing.T) {
	for _, engine := range engines() {
		t.Run(engine, func(t *testing.T) {
			db := open(t, "mem:?engine="+engine)
			fillNumbers(t, db, 10)
			for _, selected := range []string{"COUNT(*)", "a.id"} {
				ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
				if err := db.QueryRowContext(ctx, "SELECT "+selected+" FROM n a, n b, n c, n d").Scan(new(int)); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("%s: %v", selected, err)
				}
				cancel()
			}
			expect(t, db, "1024", "SELECT COUNT(*) FROM n")
		})
	}
}

func TestThePoolHoldsNoTransaction(t *testing.T) {
	for _, engine := range engines() {
		t.Run(engine, func(t *testing.T) {
			db, other := open(t, "mem:pool?engine="+engine, createStock, "BEGIN; DELETE FROM item"), open(t, "mem:pool?engine="+engine)
			exec(t, other, "UPDATE item SET stock = 0")
			expect(t, db, "2", "SELECT COUNT(*) FROM item WHERE stock = 0")
		})
	}
	db := open(t, "mem:", createStock, "XA START 'x'; DELETE FROM item", "SET autocommit = 0", "DELETE FROM item WHERE id = 1")
	expect(t, db, "1", "SELECT COUNT(*) FROM item")
}

func TestAnEndedSessionFreesItsLocksWhileIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, "mem:?engine=postgres&idle_in_transaction_session_timeout=1s", createStock)
		idle := begin(t, db, nil, "DELETE FROM item")
		exec(t, db, "UPDATE item SET stock = 0")
		expectError(t, idle.Commit(), "25P03")

		db = open(t, "mem:", createStock)
		fillNumbers(t, db, 12)
		killed, id := begin(t, db, nil, "DELETE FROM item"), 0
		must(t, killed.QueryRowContext(t.Context(), "SELECT CONNECTION_ID()").Scan(&id))
		rows, err := killed.QueryContext(t.Context(), "SELECT * FROM n")
		must(t, err)
		exec(t, db, fmt.Sprint("KILL ", id, "; UPDATE item SET stock = 0"))
		for rows.Next() {
			must(t, rows.Scan(new(int), new(int), new(string)))
		}
		expectError(t, rows.Err(), "killed")
		expectError(t, killed.Commit(), "killed")
		expect(t, db, "2", "SELECT COUNT(*) FROM item")
	})
}

func TestRunTxRollsBackAndGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, conflict := open(t, "mem:", createStock), &pgconn.PgError{Code: "40001"}
		run := func(ctx context.Context, end func() error) error {
			return isola.RunTx(ctx, db, nil, func(tx *sql.Tx) error {
				exec(t, tx, "DELETE FROM item")
				return end()
			})
		}
		func() {
			defer func() { expectError(t, recover().(error), "a bug") }()
			_ = run(t.Context(), func() error { panic(errors.New("a bug")) })
		}()
		expectError(t, run(t.Context(), func() error { return conflict }), "giving up after")
		ctx, cancel := context.WithCancel(t.Context())
		if err := run(ctx, func() error { cancel(); return conflict }); !errors.Is(err, context.Canceled) || !errors.Is(err, conflict) {
			t.Error(err)
		}
		expect(t, db, "2", "SELECT COUNT(*) FROM item FOR UPDATE")
	})
}

func TestInjectedConflictsFollowTheSeedAndAreRetried(t *testing.T) {
	for _, engine := range engines() {
		attempts := func(seed string) (counts []int) {
			name := "mem:" + t.Name() + "?engine=" + engine
			plain := open(t, name, "CREATE TABLE n (v INT)", "INSERT INTO n VALUES (0)")
			faulty := open(t, name+"&inject_conflicts=0.2&inject_seed="+seed)
			for i := range 20 {
				counts = append(counts, 0)
				must(t, isola.RunTx(t.Context(), faulty, nil, func(tx *sql.Tx) error {
					counts[i]++
					_, err := tx.ExecContext(t.Context(), "UPDATE n SET v = v + 1")
					return err
				}))
			}
			expect(t, plain, "20", "SELECT v FROM n")
			must(t, errors.Join(faulty.Close(), plain.Close()))
			return counts
		}
		first, again, other := attempts("7"), attempts("7"), attempts("8")
		if slices.Max(first) == 1 || !slices.Equal(first, again) || slices.Equal(first, other) {
			t.Errorf("%s: attempts were %v, then %v, and with another seed %v", engine, first, again, other)
		}
	}
}

type statusError struct{}

func (statusError) Error() string { return "not found" }
func (statusError) Code() int     { return 5 }

func TestIsRetryableKnowsOtherDrivers(t *testing.T) {
	db, err := sql.Open("sqlite", t.TempDir()+"/db")
	must(t, err)
	defer func() { must(t, db.Close()) }()
	exec(t, db, createStock)
	_, duplicate := db.ExecContext(t.Context(), "INSERT INTO item VALUES (1, 1)")
	holder := begin(t, db, nil, "DELETE FROM item")
	_, busy := db.ExecContext(t.Context(), "DELETE FROM item")
	must(t, holder.Rollback())
	for want, errs := range map[bool][]error{
		true: {busy, &mysql.MySQLError{Number: 1213}, &mysql.MySQLError{Number: 1020}, &pgconn.PgError{Code: "40P01"},
			errors.Join(sql.ErrTxDone, fmt.Errorf("selling: %w", &pgconn.PgError{Code: "40001"}))},
		false: {nil, duplicate, &mysql.MySQLError{Number: 1205}, &pgconn.PgError{Code: "40003"}, context.DeadlineExceeded, statusError{}},
	} {
		for _, err := range errs {
			if isola.IsRetryable(err) != want {
				t.Errorf("%v: want %v", err, want)
			}
		}
	}
}

package isolatest_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/isola/isola"
	"github.com/isola/isola/isolatest"
)

func TestLostUpdateIsFoundAndReplayed(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		race := func(r *isolatest.Race, c client) {
			r.Go("add", func() error { return c.readThenWrite(c) })
			r.Invariant(c.counts(2))
		}
		found := expect(t, fails, via.exploring(race), "the counter is 1, not 2", "add#2  SELECT n FROM counter", "[1]  (helper_test.go:")
		var schedule []int
		for number := range strings.SplitSeq(regexp.MustCompile(`Replay\((.*)\)`).FindStringSubmatch(found)[1], ", ") {
			n, _ := strconv.Atoi(number)
			schedule = append(schedule, n)
		}
		_, body, _ := strings.Cut(found, " fails\n")
		expect(t, fails, via.exploring(race, isolatest.Replay(schedule...)), "interleaving 1 fails\n"+body)
		expect(t, passes, via.exploring(race, isolatest.Replay(1, 1, 2, 2)), "no other was tried")
		for _, misfit := range [][]int{{}, {1, 1, 1}, {1, 2}, {0}, {3}, {1, 1, 2, 2, 2}} {
			expect(t, fails, via.exploring(race, isolatest.Replay(misfit...)), "does not fit")
		}
	})
}

// The orders are noted by the functions themselves, and counted against 5!/(2!·2!·1!).
func TestEveryInterleavingRunsOnce(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		orders := map[string]int{}
		expect(t, passes, via.exploring(func(r *isolatest.Race, c client) {
			order := ""
			for i, statements := range []int{2, 2, 1} {
				r.Go("", func() (err error) {
					for ; statements > 0 && err == nil; statements-- {
						_, err = c.read(c)
						order += fmt.Sprint(i)
					}
					return err
				})
			}
			r.Cleanup(func() { orders[order]++ })
		}), "safe in all 30 interleavings")
		if len(orders) != 30 {
			t.Errorf("the orders were %v", orders)
		}
	})
}

func TestRetriesEndAndAreSafe(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		attempts, runs := 0, 0
		expect(t, passes, via.exploring(func(r *isolatest.Race, c client) {
			runs++
			r.Go("add", func() error {
				return isola.RunTx(context.Background(), c.DB, &sql.TxOptions{Isolation: sql.LevelSerializable}, func(tx *sql.Tx) error {
					attempts++
					return c.readThenWrite(tx)
				})
			})
			r.Invariant(c.counts(2))
		}), "safe in all")
		if attempts <= 2*runs {
			t.Errorf("%d interleavings had no retry", runs)
		}
	})
}

func TestRetriesWithNewValuesEnd(t *testing.T) {
	t.Parallel()
	expect(t, passes, route{engine: "sqlite"}.exploring(func(r *isolatest.Race, c client) {
		r.Go("note", func() error {
			return isola.RunTx(r.Context(), c.DB, nil, func(tx *sql.Tx) error { return c.exec(tx, "INSERT INTO note VALUES (?)", rand.Text()) })
		})
	}), "safe in all")
}

// Going on to the next row is no retry, so it may come before the holder's commit.
func TestLoopOverRowsIsNotHeldBack(t *testing.T) {
	t.Parallel()
	expect(t, fails, route{engine: "postgres"}.exploring(func(r *isolatest.Race, c client) {
		r.Go("holder", func() error {
			return c.transact(func(tx *sql.Tx) error { return c.exec(tx, "UPDATE counter SET n = 1") })
		})
		r.Go("taker", func() error {
			for id := 1; id <= 2; id++ {
				if c.exec(c, "SELECT 1 FROM counter WHERE id = ? FOR UPDATE NOWAIT", id) == nil {
					return nil
				}
			}
			return errors.New("both are taken")
		})
	}), "both are taken")
}

func (c client) transact(statements func(*sql.Tx) error) error {
	tx, err := c.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := statements(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func TestDeadlockWithoutRetry(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		test := via.exploring(func(r *isolatest.Race, c client) {
			for first := 1; first <= 2; first++ {
				r.Go("both", func() error {
					return c.transact(func(tx *sql.Tx) error {
						if err := c.add(tx, first); err != nil {
							return err
						}
						return c.add(tx, 3-first)
					})
				})
			}
		})
		if via.engine == "sqlite" { // it has one writer
			expect(t, fails, test, "database is locked", "did not try again")
		} else {
			expect(t, fails, test, "-> waits", "eadlock", "did not try again")
		}
	})
}

func TestSharedPreparedStatementAndRandomValues(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		expect(t, passes, via.exploring(func(r *isolatest.Race, c client) {
			insert, err := c.PrepareContext(r.Context(), c.text("INSERT INTO note VALUES (?)"))
			if err != nil {
				panic(err)
			}
			r.Go("note", func() error {
				_, err := insert.ExecContext(r.Context(), rand.Text())
				return errors.Join(err, c.exec(c, fmt.Sprintf("INSERT INTO note VALUES ('%s') /* %v */", rand.Text(), time.Now())))
			})
		}), "safe in all 6 interleavings")
	})
}

func TestStatementPreparedAndClosedOnAPoolsConnections(t *testing.T) {
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		expect(t, passes, via.exploring(func(r *isolatest.Race, c client) {
			r.Go("read", func() error {
				read, err := c.PrepareContext(r.Context(), c.text("SELECT n FROM counter WHERE id = ?"))
				if err != nil {
					return err
				}
				var n int
				return errors.Join(read.QueryRowContext(r.Context(), 1).Scan(&n), read.QueryRowContext(r.Context(), 2).Scan(&n), read.Close())
			})
		}), "safe in all 6 interleavings")
	})
}

// The result is too large to be sent at once, so its statement is still running during the write.
func TestWriteWhileReadingRows(t *testing.T) {
	wide := "SELECT '" + strings.Repeat("x", 1200) + "' FROM counter a, counter b, counter c, counter d, counter e, counter f, counter g, counter h"
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		if via.engine == "sqlite" {
			via.engine += "?journal_mode=wal"
		}
		expect(t, passes, via.exploring(func(r *isolatest.Race, c client) {
			r.Go("scan", func() error {
				rows, err := c.QueryContext(r.Context(), wide)
				if err != nil {
					return err
				}
				rows.Next()
				return errors.Join(c.exec(c, "INSERT INTO note VALUES (?)", rand.Text()), rows.Err(), rows.Close())
			})
		}), "safe in all 6 interleavings")
	})
}

func TestFunctionsThatFail(t *testing.T) {
	errTaken := errors.New("taken")
	eachRoute(t, func(t *testing.T, via route) {
		t.Helper()
		// Only the second interleaving has the reader see the write.
		whenSecond := func(do func(testing.TB) error, options ...isolatest.Option) func(testing.TB) {
			return func(tb testing.TB) {
				tb.Helper()
				via.exploring(func(r *isolatest.Race, c client) {
					r.Go("reader", func() error {
						if n, err := c.read(c); n == 0 {
							return err
						}
						return do(tb)
					})
					r.Go("writer", func() error { return c.add(c, 1) })
				}, options...)(tb)
			}
		}
		taken := func(testing.TB) error { return fmt.Errorf("seat: %w", errTaken) }
		expect(t, fails, whenSecond(taken), "reader returned an error: seat: taken", "Replay(2, 1)")
		expect(t, passes, whenSecond(taken, isolatest.Expect(errTaken)), "safe in all 2")
		expect(t, fails, whenSecond(func(testing.TB) error { panic("boom") }), "reader panicked: boom", "explore_test.go", "Replay(2, 1)")
		expect(t, fails, whenSecond(func(tb testing.TB) error { tb.Helper(); tb.Fatalf("no"); return nil }), "reader stopped the test", "Replay(2, 1)")
		expect(t, fails, whenSecond(func(tb testing.TB) error { tb.Helper(); tb.Errorf("no"); return nil }), "marked as failed", "Replay(2, 1)")
	})
}

func TestPoolWithPipelining(t *testing.T) {
	t.Parallel()
	withPool := func(add func(context.Context, *pgxpool.Pool) error) func(testing.TB) {
		return route{engine: "postgres"}.exploring(func(r *isolatest.Race, c client) {
			pool, err := pgxpool.New(r.Context(), isolatest.DSN(r.DB))
			if err != nil {
				panic(err)
			}
			r.Cleanup(pool.Close)
			r.Go("add", func() error { return add(r.Context(), pool) })
			r.Invariant(c.counts(2))
		})
	}
	batch := func(statements ...string) func(context.Context, *pgxpool.Pool) error {
		return func(ctx context.Context, pool *pgxpool.Pool) error {
			var b pgx.Batch
			for _, statement := range statements {
				b.Queue(statement, 1)
			}
			return errors.Join(pool.Ping(ctx), pool.SendBatch(ctx, &b).Close())
		}
	}
	const addOne = "UPDATE counter SET n = n + 1 WHERE id = $1"
	expect(t, passes, withPool(batch(addOne, addOne+" + 1")), "safe in all")
	// The race is between two statements of one round trip.
	expect(t, fails, withPool(batch(
		"INSERT INTO note SELECT pg_backend_pid() || ':' || n FROM counter WHERE id = $1",
		"UPDATE counter SET n = 1 + (SELECT split_part(id, ':', 2)::int FROM note WHERE id LIKE pg_backend_pid() || ':%' ORDER BY id DESC LIMIT 1) WHERE id = $1",
	)), "the counter is 1, not 2", "(explore_test.go:")
}

func TestHandlerOnAnotherGoroutine(t *testing.T) {
	t.Parallel()
	expect(t, fails, route{engine: "mariadb"}.exploring(func(r *isolatest.Race, c client) {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			if err := c.readThenWrite(c); err != nil {
				t.Error(err)
			}
		}))
		r.Cleanup(server.Close)
		r.Go("post", func() error {
			request, _ := http.NewRequestWithContext(r.Context(), http.MethodPost, server.URL, nil)
			response, err := server.Client().Do(request)
			if err != nil {
				return err
			}
			_, err = io.Copy(io.Discard, response.Body)
			return errors.Join(err, response.Body.Close())
		})
		r.Invariant(c.counts(2))
	}), "the counter is 1, not 2")
}

package postgres

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/isola/isola/integration/harness"
)

func (d database) pool(t *testing.T) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), d.url())
	harness.Must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func state(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return fmt.Sprint(err)
}

func TestPgx(t *testing.T) {
	db := start(t)
	db.psql(t, testdata(t, "schema.sql"))
	pool, ctx := db.pool(t), t.Context()

	const customers = 100
	joined := time.Date(2021, 3, 4, 5, 6, 7, 0, time.UTC)
	copied, err := pool.CopyFrom(ctx, pgx.Identifier{"public", "customer"}, []string{"email", "tags", "profile", "feeling", "joined"},
		pgx.CopyFromSlice(customers, func(i int) ([]any, error) {
			return []any{fmt.Sprint(i), []string{"a", "b c"}, map[string]int{"n": i}, "happy", joined}, nil
		}))
	harness.Must(t, err)
	equal(t, "copied", copied, customers)

	var tags []string
	var profile map[string]int
	var when time.Time
	harness.Must(t, pool.QueryRow(ctx, "SELECT tags, profile, joined FROM customer WHERE email = ANY($1)", []string{"7"}).Scan(&tags, &profile, &when))
	equal(t, "row", fmt.Sprint(tags, profile, when.Equal(joined)), "[a b c] map[n:7] true")

	var batch pgx.Batch
	batch.Queue("INSERT INTO customer (email) VALUES ($1)", "new")
	batch.Queue("INSERT INTO customer (email) VALUES ($1)", "7")
	equal(t, "a batch with a duplicate", state(pool.SendBatch(ctx, &batch).Close()), "23505")
	equal(t, "its first row", pool.QueryRow(ctx, "SELECT FROM customer WHERE email = 'new'").Scan(), pgx.ErrNoRows)

	var workers sync.WaitGroup
	for range 10 {
		workers.Go(func() {
			equal(t, "an increment", nil, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
				var n int
				if err := tx.QueryRow(ctx, `SELECT quantity FROM "order" FOR UPDATE`).Scan(&n); err != nil {
					return err
				}
				_, err := tx.Exec(ctx, `UPDATE "order" SET quantity = $1`, n+1)
				return err
			}))
		})
	}
	workers.Wait()
	var quantity int
	harness.Must(t, pool.QueryRow(ctx, `SELECT quantity FROM "order"`).Scan(&quantity))
	equal(t, "quantity", quantity, 30)

	harness.Must(t, pool.AcquireFunc(ctx, func(c *pgxpool.Conn) error {
		_, err := c.Conn().LoadType(ctx, "mood")
		return err
	}))
}

func TestGoose(t *testing.T) {
	db, ctx := stdlib.OpenDBFromPool(start(t).pool(t)), t.Context()
	defer func() { _ = db.Close() }()
	migration := func(up, down string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("-- +goose Up\n" + up + "\n-- +goose Down\n" + down + "\n")}
	}
	locker, err := lock.NewPostgresSessionLocker()
	harness.Must(t, err)
	provider, err := goose.NewProvider(goose.DialectPostgres, db, fstest.MapFS{
		"1_create.sql": migration("CREATE TABLE post (id bigserial PRIMARY KEY, title text);\nINSERT INTO post (title) VALUES ('a');", "DROP TABLE post;"),
		"2_alter.sql":  migration("ALTER TABLE post ADD views int NOT NULL DEFAULT 7, ALTER title TYPE varchar(9);", "ALTER TABLE post DROP views;"),
		"3_index.sql":  migration("-- +goose NO TRANSACTION\nCREATE INDEX CONCURRENTLY by_title ON post (title);", "DROP INDEX CONCURRENTLY by_title;"),
		"4_broken.sql": migration("ALTER TABLE post DROP views;\nSELECT 1 / 0;", ""),
	}, goose.WithSessionLocker(locker))
	harness.Must(t, err)

	_, err = provider.Up(ctx)
	equal(t, "the broken migration", state(err), "22012")
	version, err := provider.GetDBVersion(ctx)
	harness.Must(t, err)
	equal(t, "version", version, 3)
	var views int
	harness.Must(t, db.QueryRowContext(ctx, "SELECT views FROM post").Scan(&views))
	equal(t, "views", views, 7)

	_, err = provider.DownTo(ctx, 0)
	harness.Must(t, err)
	equal(t, "the dropped table", state(db.QueryRowContext(ctx, "SELECT views FROM post").Scan(&views)), "42P01")
}

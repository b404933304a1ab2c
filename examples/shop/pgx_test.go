package shop_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/isola/isola/isolatest"
)

func TestRestockingThroughPgx(t *testing.T) {
	t.Parallel()
	db := isolatest.New(t, "postgres", stocked)
	isolatest.Explore(t, db, func(r *isolatest.Race) {
		pool, err := pgxpool.New(r.Context(), isolatest.DSN(r.DB))
		if err != nil {
			t.Fatal(err)
		}
		r.Cleanup(pool.Close)
		r.Go("restock", func() error {
			_, err := pool.Exec(r.Context(), "UPDATE item SET stock = stock + 1 WHERE id = $1", lamp)
			return err
		})
	})
}

package mariadb_test

import (
	"database/sql"
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"

	"github.com/isola/isola/integration/harness"
)

func code(err error) uint16 {
	if refused, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return refused.Number
	}
	return 0
}

func TestGoDriver(t *testing.T) {
	for _, options := range []string{"charset=utf8mb4&collation=utf8mb4_unicode_ci", "interpolateParams=true&maxAllowedPacket=0&time_zone='%2B00:00'"} {
		t.Run(options, func(t *testing.T) {
			db, ctx := open(t, dsn(start(t), "multiStatements=true&"+options)), t.Context()
			_, err := db.ExecContext(ctx, shopSchema(t))
			harness.Must(t, err)

			joined := time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC)
			result, err := db.ExecContext(ctx, "INSERT INTO customer (email, name, joined) VALUES (?, ?, ?)", "c@example.com", nil, joined)
			harness.Must(t, err)
			id, err := result.LastInsertId()
			harness.Must(t, err)
			equal(t, "id", id, 8)
			var name sql.NullString
			var read time.Time
			harness.Must(t, db.QueryRowContext(ctx, "SELECT name, joined FROM customer WHERE id = ?", id).Scan(&name, &read))
			equal(t, "name is set", name.Valid, false)
			equal(t, "joined", read, joined)

			large, stored := strings.Repeat("\x00\xff'", 1<<20), ""
			_, err = db.ExecContext(ctx, "UPDATE every_type SET long_blob = ? WHERE id = 0", []byte(large))
			harness.Must(t, err)
			harness.Must(t, db.QueryRowContext(ctx, "SELECT long_blob FROM every_type WHERE id = ?", 0).Scan(&stored))
			equal(t, "the blob is intact", stored == large, true)

			_, err = db.ExecContext(ctx, "INSERT INTO customer (email) VALUES (?)", "C@example.com")
			equal(t, "duplicate", code(err), 1062)
			tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable, ReadOnly: true})
			harness.Must(t, err)
			_, err = tx.ExecContext(ctx, "DELETE FROM purchase")
			equal(t, "write in a read-only transaction", code(err), 1792)
			harness.Must(t, tx.Rollback())
		})
	}
}

func TestGoose(t *testing.T) {
	migration := func(up, down string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("-- +goose Up\n" + up + "\n-- +goose Down\n" + down + "\n")}
	}
	db, ctx := open(t, dsn(start(t), "")), t.Context()
	provider, err := goose.NewProvider(goose.DialectMySQL, db, fstest.MapFS{
		"1_post.sql": migration("CREATE TABLE post (id SERIAL PRIMARY KEY, title TEXT);\nINSERT INTO post (title) VALUES ('a');", "DROP TABLE post;"),
		"2_state.sql": migration("ALTER TABLE post ADD state ENUM('draft', 'live') NOT NULL DEFAULT 'draft' AFTER id, ADD INDEX by_state (state);",
			"ALTER TABLE post DROP INDEX by_state, DROP state;"),
		"3_rename.sql": migration("RENAME TABLE post TO article;", "RENAME TABLE article TO post;"),
	})
	harness.Must(t, err)
	for _, pending := range []int{3, 0} {
		applied, err := provider.Up(ctx)
		harness.Must(t, err)
		equal(t, "migrations applied", len(applied), pending)
	}
	var state string
	harness.Must(t, db.QueryRowContext(ctx, "SELECT state FROM article").Scan(&state))
	equal(t, "state", state, "draft")
	_, err = provider.DownTo(ctx, 0)
	harness.Must(t, err)
	_, err = db.ExecContext(ctx, "DELETE FROM post")
	equal(t, "after going down", code(err), 1146)
}

package remote

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type sqliteScratch struct{ dir string }

func newSQLite(withLevel bool) (scratch, error) {
	if withLevel {
		return nil, errors.New("SQLite has no isolation levels to choose from")
	}
	dir, err := os.MkdirTemp("", "isola-")
	return sqliteScratch{dir}, err
}

// connect takes DSN parameters, such as cache=shared.
func (s sqliteScratch) connect(ctx context.Context, args []string) (conn, error) {
	dsn := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(s.dir, "db")), RawQuery: strings.Join(args, "&")}
	pool, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	return newSQLConn(ctx, pool)
}

// SQLite has no one to ask, so a statement is waiting if it outlasts the quiet time.
func (sqliteScratch) blocked(context.Context, []conn) (bool, error) { return true, nil }

// The busy handler sleeps up to 100 ms between tries.
func (sqliteScratch) quietTime() time.Duration { return 150 * time.Millisecond }

func (s sqliteScratch) drop(context.Context) error { return os.RemoveAll(s.dir) }

package remote

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isola/isola/internal/lab"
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
	c := &sqliteConn{}
	c.mayWait.Store(len(args) > 0)
	c.sqlConn, err = newSQLConn(ctx, pool)
	return c, err
}

type sqliteConn struct {
	*sqlConn
	// mayWait is set once it may have a busy timeout or a shared cache. Until then a lock in its way
	// is an error, and a statement that takes long is only slow.
	mayWait atomic.Bool
}

func (c *sqliteConn) run(ctx context.Context, o *lab.Outcome) error {
	if strings.Contains(strings.ToLower(o.Statement), "busy_timeout") {
		c.mayWait.Store(true)
	}
	return c.sqlConn.run(ctx, o)
}

// SQLite has no one to ask, so a statement that may wait does if it outlasts the quiet time.
func (sqliteScratch) blocked(_ context.Context, sessions []conn) (bool, error) {
	return !slices.ContainsFunc(sessions, func(c conn) bool { return !c.(*sqliteConn).mayWait.Load() }), nil
}

// The busy handler sleeps up to 100 ms between tries.
func (sqliteScratch) quietTime() time.Duration { return 150 * time.Millisecond }

func (s sqliteScratch) drop(context.Context) error { return os.RemoveAll(s.dir) }

// Package isolatest gives tests a database that finds the races in their transactions.
//
//	var schema = isolatest.Schema(`CREATE TABLE item (id INT PRIMARY KEY, stock INT); INSERT INTO item VALUES (1, 1)`)
//
//	func TestBuy(t *testing.T) {
//		db := isolatest.New(t, "postgres", schema)
//		isolatest.Explore(t, db, func(r *isolatest.Race) {
//			r.Go("buy", func() error { return buy(r.DB, 1) })
//		})
//	}
//
// [New] makes a database that fails the test if its transactions commit an anomaly, such as a lost
// update. A sequential test meets none, so [Explore] runs functions under every interleaving of
// their statements. Code that needs its own driver connects to [DSN].
package isolatest

import (
	"database/sql"
	"errors"
	"sync"
	"testing"

	"github.com/isola/isola/internal/embedded"
)

// New returns a database in memory, of this test's own. When the test ends it is closed, and each
// anomaly among its transactions fails the test.
//
// The engine is "mariadb", "postgres" or "sqlite". Parameters may follow as in a data source name:
// "postgres?transaction_isolation=serializable".
func New(tb testing.TB, engine string, options ...Option) *sql.DB {
	tb.Helper()
	c := config{budget: defaultBudget, patience: defaultPatience}.with(options)
	var err error
	if c.engine, c.login, err = embedded.ParseEngine(engine); err != nil {
		tb.Fatalf("isolatest: %v", err)
	}
	template, err := c.migration.template(tb, engine, c)
	if err != nil {
		tb.Fatalf("isolatest: %v", err)
	}
	d, err := open(tb, c, template, nil)
	if err != nil {
		tb.Fatalf("isolatest: %v", err)
	}
	tb.Cleanup(func() {
		tb.Helper()
		if err := errors.Join(d.close(), d.anomalies(), d.unwatched()); err != nil {
			tb.Errorf("isolatest: %v", err)
		}
	})
	return d.DB
}

// DSN serves a database of this package on a loopback port, with a generated password, and returns
// its address: a URL for pgx or lib/pq, or a data source name for go-sql-driver/mysql. Either ends
// in a query, so "&name=value" can be added. The sqlite engine has no protocol, and fails the test.
func DSN(db *sql.DB) string {
	d, err := find(db)
	if err != nil {
		panic("isolatest: " + err.Error())
	}
	d.t.Helper()
	dsn, err := d.dsn()
	if err != nil {
		d.t.Fatalf("isolatest: %v", err)
	}
	return dsn
}

// databases maps each open *sql.DB to its *database.
var databases sync.Map

func find(db *sql.DB) (*database, error) {
	if d, ok := databases.Load(db); ok {
		return d.(*database), nil
	}
	return nil, errors.New("the database is not from isolatest.New, or its test has ended")
}

// Package engine pairs each dialect with its concurrency rules.
package engine

import (
	"fmt"
	"strings"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/mariadb"
	"github.com/isola/isola/internal/dialect/postgres"
	"github.com/isola/isola/internal/dialect/sqlite"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/isolation/innodb"
	pgrules "github.com/isola/isola/internal/isolation/postgres"
	sqliterules "github.com/isola/isola/internal/isolation/sqlite"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/session"
)

// MariaDB is MariaDB's SQL under InnoDB's rules.
var MariaDB = &session.Engine{
	Name: "mariadb", Dialect: mariadb.Dialect{}, Faults: mariadbFaults, Superuser: "root", Database: "test",
	Cures: detect.Cures{
		RowLocks: true, GapLocks: true, Committed: "READ COMMITTED", Snapshot: "REPEATABLE READ",
		FirstWins: "REPEATABLE READ with innodb_snapshot_isolation = ON", Serial: "SERIALIZABLE",
	},
	Rules: func(db *mvcc.DB, locks *lock.Table, settings *dialect.Settings) isolation.Rules {
		return innodb.New(db, locks, innodb.Options{NoGapLocks: settings.NoGapLocks})
	},
}

// Postgres is PostgreSQL's SQL under its rules: snapshots, row locks and SSI.
var Postgres = &session.Engine{
	Name: "postgres", Dialect: postgres.Dialect{}, Faults: postgresFaults, Superuser: "postgres", Database: "postgres", RolesNeedPasswords: true,
	Cures: detect.Cures{
		RowLocks: true, Committed: "READ COMMITTED", Snapshot: "REPEATABLE READ",
		FirstWins: "REPEATABLE READ", Serial: "SERIALIZABLE",
	},
	Rules: func(db *mvcc.DB, locks *lock.Table, _ *dialect.Settings) isolation.Rules {
		return pgrules.New(db, locks)
	},
}

// SQLite is SQLite's SQL under its rules: many readers and one writer. It has no protocol.
var SQLite = &session.Engine{
	Name: "sqlite", Dialect: sqlite.Dialect{}, Faults: sqliteFaults, Superuser: "owner", Database: "main",
	Cures: detect.Cures{Committed: "PRAGMA read_uncommitted = 0", Snapshot: "BEGIN", FirstWins: "BEGIN IMMEDIATE", Serial: "BEGIN IMMEDIATE"},
	Rules: func(db *mvcc.DB, locks *lock.Table, _ *dialect.Settings) isolation.Rules {
		return sqliterules.New(db, locks)
	},
}

// All lists the engines.
var All = []*session.Engine{MariaDB, Postgres, SQLite}

// Named returns the engine of a name, in any case.
func Named(name string) (*session.Engine, error) {
	var names []string
	for _, e := range All {
		if strings.EqualFold(e.Name, name) {
			return e, nil
		}
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("unknown engine %q; this Isola has %s", name, strings.Join(names, ", "))
}

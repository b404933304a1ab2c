// Package engine pairs each dialect with its concurrency rules.
package engine

import (
	"fmt"
	"strings"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/mariadb"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/isolation/innodb"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/session"
)

// MariaDB is MariaDB's SQL under InnoDB's rules.
var MariaDB = &session.Engine{
	Name: "mariadb", Dialect: mariadb.Dialect{}, Superuser: "root", Database: "test",
	Rules: func(db *mvcc.DB, locks *lock.Table, settings *dialect.Settings) isolation.Rules {
		return innodb.New(db, locks, innodb.Options{NoGapLocks: settings.NoGapLocks})
	},
}

// All lists the engines.
var All = []*session.Engine{MariaDB}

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

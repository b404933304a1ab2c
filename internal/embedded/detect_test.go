package embedded_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/isola/isola/internal/embedded"
	"github.com/isola/isola/internal/engine"
)

func TestMarkedContextsAreUnitsOfWork(t *testing.T) {
	for _, e := range engine.All {
		connector, err := embedded.Driver{}.OpenConnector("mem:units?detect=true&engine=" + e.Name)
		if err != nil {
			t.Fatal(err)
		}
		db, first, second := sql.OpenDB(connector), embedded.WithUnit(t.Context()), embedded.WithUnit(t.Context())
		mark := map[bool]string{true: "$1", false: "?"}[e == engine.Postgres]
		check := func(_ sql.Result, err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		check(db.ExecContext(t.Context(), "CREATE TABLE item (name VARCHAR(9), stock INT); INSERT INTO item VALUES ('pen', 1), ('ink', 1)"))
		check(db.ExecContext(first, "SELECT stock FROM item WHERE name = "+mark, "pen"))
		check(db.ExecContext(second, "SELECT stock FROM item WHERE name = "+mark, "pen"))
		check(db.ExecContext(t.Context(), "SELECT stock FROM item WHERE name = "+mark, "none"))
		check(db.ExecContext(first, "UPDATE item SET stock = 0 WHERE name = "+mark, "pen"))
		check(db.ExecContext(second, "UPDATE item SET stock = 0 WHERE name = "+mark, "pen"))
		var report string
		err = db.QueryRowContext(t.Context(), "SELECT report FROM isola.anomalies").Scan(&report)
		if !strings.HasPrefix(report, "lost update") || !strings.Contains(report, "['pen']  (detect_test.go:") {
			t.Errorf("%s: got %v\n%s", e.Name, err, report)
		}
		check(nil, db.Close())
	}
}

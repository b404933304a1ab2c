package lab_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/session"
)

func verdicts(t *testing.T, e *session.Engine) string {
	t.Helper()
	measured, err := lab.Measure(t.Context(), lab.LocalVenue{Options: session.Options{Engine: e}})
	must(t, err)
	got := "\n"
	for _, m := range measured {
		if got += m.Variant; m.Level != nil {
			got += ", " + m.Level.SQL()
		}
		got += ":"
		for _, a := range slices.Concat(lab.Anomalies, lab.Phenomena) {
			got += fmt.Sprint(" ", m.Verdicts[a.Name])
		}
		got += "\n"
	}
	return got
}

// The verdicts are those that "isola matrix --on" measured on MariaDB 10.11, PostgreSQL 18 and SQLite 3.54.
func TestMeasure(t *testing.T) {
	// G0, G1a, G1b, G1c, OTV, PMP, lost update, read skew, write skew, G2, and the standard's three.
	equal(t, verdicts(t, engine.Postgres), `
, READ UNCOMMITTED: - - - - - yes yes yes yes yes - yes yes
, READ COMMITTED: - - - - - yes yes yes yes yes - yes yes
, REPEATABLE READ: - - - - - - - - yes yes - - -
, SERIALIZABLE: - - - - - - - - - - - - -
`)
	equal(t, verdicts(t, engine.SQLite), `
journal_mode DELETE: - - - - - - - - - - - - -
journal_mode WAL: - - - - - - - - - - - - -
`)
	equal(t, verdicts(t, engine.MariaDB), `
snapshot check ON, READ UNCOMMITTED: - yes yes yes yes yes yes yes yes yes yes yes yes
snapshot check ON, READ COMMITTED: - - - - - yes yes yes yes yes - yes yes
snapshot check ON, REPEATABLE READ: - - - - - - - - yes yes - - -
snapshot check ON, SERIALIZABLE: - - - - - - - - - - - - -
snapshot check OFF, READ UNCOMMITTED: - yes yes yes yes yes yes yes yes yes yes yes yes
snapshot check OFF, READ COMMITTED: - - - - - yes yes yes yes yes - yes yes
snapshot check OFF, REPEATABLE READ: - - - - - writes yes writes yes yes - - -
snapshot check OFF, SERIALIZABLE: - - - - - - - - - - - - -
`)
}

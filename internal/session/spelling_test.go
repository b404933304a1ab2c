package session_test

import (
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

// The messages are those of sqlite3.
func TestSQLiteErrorsKeepTheCaseOfNames(t *testing.T) {
	c := connect(t, open(t, session.Options{Engine: engine.SQLite}))
	c.run("CREATE TABLE Foo (Id INT UNIQUE, N INT NOT NULL)")
	for statement, want := range map[string]string{
		"INSERT INTO foo VALUES (1, NULL)":      "NOT NULL constraint failed: Foo.N",
		"INSERT INTO foo VALUES (1, 1), (1, 1)": "UNIQUE constraint failed: Foo.Id",
		"SELECT * FROM NoPe":                    "no such table: NoPe",
		"SELECT FOO.Zed FROM foo":               "no such column: FOO.Zed",
		"INSERT INTO FOO (Q) VALUES (1)":        "table FOO has no column named Q",
		"DROP TABLE NoPe":                       "no such table: NoPe",
		"SELECT NoPe.* FROM foo":                "no such table: NoPe",
	} {
		if got := c.refusal(statement).Message; got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}

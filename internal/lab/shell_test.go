package lab_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lab"
)

// newShell returns a function that feeds text to one shell, and gives its output and then its error.
func newShell(t *testing.T, level *isolation.Level) func(string) string {
	t.Helper()
	stage, err := inMemory.OpenLocal(level)
	must(t, err)
	t.Cleanup(func() { must(t, stage.Close()) })
	var out strings.Builder
	shell := lab.NewShell(stage, &out)
	return func(text string) string {
		out.Reset()
		if err := shell.Feed(t.Context(), strings.NewReader(text)); err != nil {
			fmt.Fprint(&out, err)
		}
		return out.String()
	}
}

func TestShellTakesAScenario(t *testing.T) {
	t.Chdir(t.TempDir())
	feed := newShell(t, nil)
	equal(t, feed("\ufeff"+strings.ReplaceAll(blockedUpdate, "\n", "\r\n")+`\save s.txn`), `setup: ok
setup: affected 2
T1: ok
T1: affected 1
T2: waits for T1's X record lock on t.PRIMARY (1)
T1: ok
T2 resumes: affected 2
T2: 2 rows
id │ n
───┼───
1  │ 12
2  │ 21
saved 7 steps to s.txn
`)
	s, err := lab.Read("s.txn")
	must(t, err)
	equal(t, len(s.Steps), 7)
	equal(t, s.Compare(play(t, s)), "")
}

func TestShellWhileASessionWaits(t *testing.T) {
	feed := newShell(t, nil)
	feed("CREATE TABLE t (id INT PRIMARY KEY);\n  INSERT INTO t VALUES (5);\nBEGIN")
	for _, tc := range []struct{ typed, want string }{
		{`\locks`, "no locks\n"},
		{"SELECT * FROM t WHERE id = 3 FOR UPDATE", "T1: no rows\n"},
		{"T2: INSERT INTO t VALUES (4)", "T2: waits for T1's X gap lock on t.PRIMARY (5)\n"},
		{`\locks`, `session │ lock               │ on            │ state
────────┼────────────────────┼───────────────┼────────
T1      │ metadata write     │ table t       │ held
T1      │ X gap              │ t.PRIMARY (5) │ held
T2      │ metadata write     │ table t       │ held
T2      │ X insert intention │ t.PRIMARY (5) │ waiting
`},
		{"\nSELECT 1\nT1: COMMIT", `line 2: T2 is still waiting; let another session go on first, or write "T2: \wait"`},
		{`\wait`, "T2: error 1205 (HY000): Lock wait timeout exceeded; try restarting transaction\n"},
		{"INSERT INTO t VALUES (4)\nT1: \\disconnect", "T2: waits for T1's X gap lock on t.PRIMARY (5)\nT1: ok\nT2 resumes: affected 1\n"},
		{`\lock`, `line 1: \lock is not a command; \help lists them`},
		{"\\quit\nSELECT 1", ""},
	} {
		equal(t, feed(tc.typed), tc.want)
	}
}

func TestSaveReplacesOnlyItsOwnWork(t *testing.T) {
	t.Chdir(t.TempDir())
	const refusal = `line 1: s.txn exists; choose another name, or replace it with \save! s.txn`
	feed := newShell(t, new(isolation.Serializable))
	equal(t, feed(`\save s.txn`), "line 1: there are no steps to save yet")
	feed("BEGIN")
	for range 2 { // a file from before, and then one that was edited after it was saved
		must(t, os.WriteFile("s.txn", []byte("notes"), 0o600))
		equal(t, feed(`\save s.txn`), refusal)
		equal(t, content(t, "s.txn"), "notes")
		equal(t, feed(`\save! s.txn`), "saved 1 step to s.txn\n")
	}
	equal(t, feed("COMMIT\n\\save s.txn"), "T1: ok\nsaved 2 steps to s.txn\n")
	equal(t, content(t, "s.txn"), "# Play with --level SERIALIZABLE.\nT1: BEGIN\n  > ok\nT1: COMMIT\n  > ok\n")
}

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// expect runs isola, and checks its exit code and a part of its output.
func expect(t *testing.T, stdin string, args []string, code int, want string) {
	t.Helper()
	var out strings.Builder
	if got := run(t.Context(), args, strings.NewReader(stdin), &out, &out); got != code || !strings.Contains(out.String(), want) {
		t.Errorf("%q: got exit code %d and\n%s\nwant %d and %q", args, got, &out, code, want)
	}
}

func TestExamples(t *testing.T) {
	expect(t, "", []string{"run", "--check", filepath.Join("..", "..", "examples")}, 0, " passed, 0 failed\n")
}

func TestRunExitCodes(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("empty", 0o700))
	for name, text := range map[string]string{
		"level.txn":     "T1: SELECT @@tx_isolation\n  > rows (REPEATABLE-READ)\n",
		"pinned.txn":    "# isola run --engine postgres --level serializable\nT1: SHOW transaction_isolation\n",
		"new.txn":       "T1: SELECT 1 + 1\n",
		"malformed.txn": "T1: BEGIN\nCOMMIT\n",
		"misplaced.txn": "T1: \\wait\n  > ok\n",
	} {
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	for _, tc := range []struct {
		args string
		code int
		want string
	}{
		{"run level.txn --check", 0, "1 passed, 0 failed"},
		{"run level.txn --level read_committed", 0, "→ (READ-COMMITTED)"},
		{"run level.txn --check --level serializable", exitFailed, "want rows (REPEATABLE-READ)\n    got  rows (SERIALIZABLE)"},
		{"run new.txn level.txn --check", exitFailed, "1 passed, 1 failed"},
		{"run pinned.txn", 0, "→ (serializable)"},
		{"run pinned.txn --level repeatable-read", 0, "→ (repeatable read)"},
		{"run pinned.txn --engine sqlite", 0, "→ error 1"},
		{"lab --listen 0.0.0.0:0", exitBadInput, "loopback"},
		{"serve --memory --dashboard 0.0.0.0:0", exitBadInput, "loopback"},
		{"run new.txn --record", 0, "recorded new.txn"},
		{"run new.txn --check", 0, "1 passed, 0 failed"},
		{"run new.txn --check --on sqlite:", 0, "1 passed, 0 failed"},
		{"run missing.txn", exitBadInput, "isola: missing.txn: "},
		{"run empty", exitBadInput, "has no .txn file"},
		{"run malformed.txn", exitBadInput, `malformed.txn:2: "COMMIT" is not a step`},
		{"run misplaced.txn --check", exitBadInput, "misplaced.txn:1: T1 has no waiting statement"},
		{"run new.txn --check --record", exitBadInput, "check record"},
		{"run new.txn --level snapshot", exitBadInput, "use one of READ-UNCOMMITTED"},
		{"run new.txn --engine oracle", exitBadInput, `unknown engine "oracle"`},
		{"run new.txn --on sqlite: --engine mariadb", exitBadInput, "--on names a sqlite server"},
		{"run new.txn --on sqlite: --level serializable", exitBadInput, "no isolation levels"},
		{"matrix", 0, "SQL standard allows         │ REPEATABLE READ  │ -          │ -                   │ yes\n"},
		{"matrix --on nowhere", exitBadInput, "the server must be"},
	} {
		expect(t, "", strings.Fields(tc.args), tc.code, tc.want)
	}
}

func TestShellKeepsWhatIsCommitted(t *testing.T) {
	shell := []string{"shell", "--data", t.TempDir()}
	expect(t, `CREATE TABLE t (id INT PRIMARY KEY)
INSERT INTO t VALUES (1)
BEGIN
INSERT INTO t VALUES (2)
T2: INSERT INTO t VALUES (2)
`, shell, 0, "T2: waits for T1's")
	expect(t, "SELECT * FROM t", shell, 0, "T1: 1 row\nid\n──\n1\n")
	expect(t, "BEGIN\n\\wait\n", shell, exitBadInput, "line 2: T1 has no waiting statement")
}

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExploreExitCodes(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "examples"))))
	t.Chdir(dir)
	must(t, os.WriteFile("typo.txn", []byte("A: SELECT 1\nB: SELEC 2\n"), 0o600))
	must(t, os.WriteFile("alone.txn", []byte("A: SELECT 1\n"), 0o600))
	for _, tc := range []struct {
		args string
		code int
		want string
	}{
		{"explore stock.txn", exitFailed, "mariadb, snapshot check OFF: SERIALIZABLE, with retries"},
		{"explore stock.txn --engine mariadb --level repeatable-read", 0, "safe with retries"},
		{"explore stock.txn --engine sqlite", 0, "journal_mode WAL"},
		{"explore stock-cured.txn --save none.txn", 0, "sqlite cannot run this"},
		{"explore on-call.txn --engine postgres --level repeatable-read --save skew.txn", exitFailed, "Saved to skew.txn"},
		{"explore on-call.txn --engine postgres --save skew.txn", exitFailed, "Saved to skew.txn"},
		{"run skew.txn --engine postgres", exitFailed, "the assertion failed"},
		{"run skew.txn --engine postgres --check", 0, "1 passed"},
		{"explore on-call.txn --save stock.txn", exitBadInput, "did not write it"},
		{"explore stock-cured.txn --budget 2", exitCutShort, "unknown: cut short"},
		{"explore stock-cured.txn --budget 1ns", exitCutShort, "nothing is proved"},
		{"explore stock.txn --budget soon", exitBadInput, "--budget cannot be"},
		{"explore stock-cured.txn --engine sqlite", exitBadInput, "syntax error"},
		{"explore stock.txn --engine sqlite --level read-committed", exitBadInput, "no isolation levels"},
		{"explore typo.txn", exitBadInput, "typo.txn:2: B: error 1064"},
		{"explore alone.txn", exitBadInput, "nothing to interleave"},
		{"explore missing.txn", exitBadInput, "missing.txn"},
	} {
		expect(t, "", strings.Fields(tc.args), tc.code, tc.want)
	}
}

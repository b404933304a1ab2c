package main

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestFailOnAnomalyUnlessAllowed(t *testing.T) {
	race := func(args ...string) (pattern string, code int) {
		server := startServer(t, "", append(args, "--memory", "--engine", "postgres", "--fail-on-anomaly")...)
		db := server.connect("")
		_, err := db.ExecContext(t.Context(), "CREATE TABLE item (stock INT); INSERT INTO item VALUES (1)")
		must(t, err)
		for _, text := range []string{"SELECT stock FROM item WHERE stock > $1", "UPDATE item SET stock = $1"} {
			for unit := range 2 {
				_, err = db.ExecContext(t.Context(), fmt.Sprintf("%s /*traceparent='%d'*/", text, unit), 0)
				must(t, err)
			}
		}
		pattern = server.query("", "SELECT pattern FROM isola.anomalies WHERE kind = 'lost update'")
		must(t, server.Process.Signal(syscall.SIGTERM))
		_ = server.Wait()
		return pattern, server.ProcessState.ExitCode()
	}
	pattern, code := race()
	if _, allowed := race("--allow-anomalies", writeFile(t, t.TempDir(), "allowed", pattern)); code != 1 || allowed != 0 {
		t.Errorf("exit code %d, and %d once allowed", code, allowed)
	}
}

func TestFailOnAnomalyIfHistoryWasDropped(t *testing.T) {
	server := startServer(t, "", "--memory", "--engine", "postgres", "--fail-on-anomaly")
	db := server.connect("")
	_, err := db.ExecContext(t.Context(), "CREATE TABLE item (stock INT)")
	must(t, err)
	idle, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	_, err = idle.ExecContext(t.Context(), "SELECT stock FROM item")
	must(t, err)
	_, err = db.ExecContext(t.Context(), strings.Repeat("BEGIN; SELECT stock FROM item; COMMIT;", 34_000))
	must(t, errors.Join(err, idle.Commit(), server.Process.Signal(syscall.SIGTERM)))
	if _ = server.Wait(); server.ProcessState.ExitCode() != 1 {
		t.Errorf("exit code %d", server.ProcessState.ExitCode())
	}
}

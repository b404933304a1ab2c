package detect_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isola/isola/internal/detect"
)

func TestShape(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT a1 FROM t WHERE id IN (1, -2,3.5) /* x */;": "select a1 from t where id in ( ? )",
		"update t\n set s='it''s', n = $2 -- why":           "update t set s = ? , n = ?",
		"INSERT INTO t VALUES (1, 'a'), (?, ?)":             "insert into t values ( ? )",
		"UPDATE t SET n = n - 1, m = -1":                    "update t set n = n - ? , m = ?",
	} {
		if got := detect.Shape(text); got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestUnitOf(t *testing.T) {
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	for text, want := range map[string]string{
		"SELECT 1 /*a='b',traceparent='00-" + trace + "-00f067aa0ba902b7-01'*/;": trace,
		"/* traceparent='job7' */ SELECT traceparent FROM t":                     "job7",
		"SELECT 1 /*traceparent='00-" + strings.Repeat("0", 32) + "-0-00'*/":     "",
		"SELECT /* x */ 1 FROM t WHERE traceparent='job7'":                       "",
	} {
		if got := detect.UnitOf(text); got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestReadAllowed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "allowed")
	read := func(text string) ([]string, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return detect.ReadAllowed(path)
	}
	got, err := read("\ufeff# known\r\n Lost-Update-0A1B2C3D # counter\r\n\r\n  pattern: phantom-00000001")
	if !slices.Equal(got, []string{"lost-update-0a1b2c3d", "phantom-00000001"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := read("\nlost-updates-0a1b2c3d"); err == nil || !strings.Contains(err.Error(), "allowed:2:") {
		t.Errorf("a misspelt pattern gave %v", err)
	}
}

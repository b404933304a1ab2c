package optionfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isola/isola/internal/optionfile"
)

func TestLineEnds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my.cnf")
	for _, end := range []string{"\n", "\r\n", "\r", " \t\n"} {
		if err := os.WriteFile(path, []byte(strings.ReplaceAll("# A comment\n[mysqld]\nautocommit = 0\n", "\n", end)), 0o600); err != nil {
			t.Fatal(err)
		}
		options, err := optionfile.Read(path, "mysqld")
		if err != nil || len(options) != 1 || options[0].Name != "autocommit" || options[0].Value != "0" {
			t.Errorf("with %q: %+v, %v", end, options, err)
		}
	}
}

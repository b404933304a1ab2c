package store_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/store"
)

func open(dir string) (store.Store, error) {
	return store.Open(vfs.Default, dir, "mariadb", store.Memory, slog.New(slog.DiscardHandler))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOpenRefusesWhatIsNotItsOwn(t *testing.T) {
	label := func(text string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, "isola.json"), []byte(text), 0o600) }
	}
	for want, spoil := range map[string]func(dir string) error{
		"belongs to the postgres engine": label(`{"format":1,"engine":"postgres"}`),
		"has format 2":                   label(`{"format":2,"engine":"mariadb"}`),
		"isola.json is damaged":          label(`{"form`),
		"does not exist":                 func(dir string) error { return os.RemoveAll(filepath.Join(dir, "store")) },
		"holds notes.txt and no isola.json": func(dir string) error {
			return os.Rename(filepath.Join(dir, "isola.json"), filepath.Join(dir, "notes.txt"))
		},
	} {
		dir := t.TempDir()
		s, err := open(dir)
		must(t, err)
		must(t, s.Close())
		must(t, spoil(dir))
		if _, err := open(dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v, want the directory and %q", err, want)
		}
	}
}

func TestDirectoryIsPrivateAndHasOneUser(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	s, err := open(dir)
	must(t, err)
	defer func() { must(t, s.Close()) }()
	if _, err := open(dir); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("second open: %v", err)
	}
	info, err := os.Stat(dir)
	if must(t, err); info.Mode().Perm() != 0o700 {
		t.Errorf("mode is %v", info.Mode())
	}
}

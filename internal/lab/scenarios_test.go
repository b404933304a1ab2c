package lab_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/session"
)

// TestRecordedScenarios holds each engine to what the real server did.
func TestRecordedScenarios(t *testing.T) {
	playRecorded(t, func(e *session.Engine) lab.Venue { return lab.LocalVenue{Options: session.Options{Engine: e}} })
}

// TestRecordedScenariosWithoutCache evicts every segment as soon as it has been used.
func TestRecordedScenariosWithoutCache(t *testing.T) {
	playRecorded(t, func(e *session.Engine) lab.Venue {
		return lab.LocalVenue{Options: session.Options{Engine: e, Dir: "data", Files: vfs.NewMem(), Memory: session.Memory{Cache: 1}}}
	})
}

func playRecorded(t *testing.T, venue func(*session.Engine) lab.Venue) {
	t.Helper()
	for _, e := range engine.All {
		root := filepath.Join("..", "..", "testdata", "scenarios", e.Name)
		paths, err := filepath.Glob(filepath.Join(root, "*", "*.txn"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no scenarios under %s: %v", root, err)
		}
		for _, path := range paths {
			t.Run(e.Name+filepath.ToSlash(strings.TrimPrefix(path, root)), func(t *testing.T) {
				t.Parallel()
				scenario, err := lab.Read(path)
				if err != nil {
					t.Fatal(err)
				}
				turns, err := scenario.PlayAt(t.Context(), venue(e), nil)
				if difference := scenario.Compare(turns); difference != "" || err != nil {
					t.Error(difference, err)
				}
			})
		}
	}
}

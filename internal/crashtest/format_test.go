package crashtest

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/store"
)

var regenerate = flag.Bool("regenerate", false, "write the directories in testdata/format1 again; never once the format is released")

// Each engine has a script in three parts: what a directory's tables hold, what only its log holds,
// and the statements whose outcomes are recorded beside it.
func TestFormat1Opens(t *testing.T) {
	for _, e := range engine.All {
		t.Run(e.Name, func(t *testing.T) {
			fixture := filepath.Join("testdata", "format1", e.Name)
			text, err := os.ReadFile(fixture + ".sql")
			must(t, err)
			var parts [][]string
			for part := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
				parts = append(parts, strings.Split(part, "\n"))
			}
			if *regenerate {
				writeFixture(t, e, fixture, parts[0], parts[1], parts[2])
			}
			dir := t.TempDir()
			must(t, os.CopyFS(dir, os.DirFS(fixture)))
			in, err := open(e, nil, dir)
			must(t, err)
			must(t, audit(in))
			want, err := os.ReadFile(fixture + ".txt")
			must(t, err)
			if got := outcomes(in, parts[2]); got != string(want) {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			must(t, in.Close())
		})
	}
}

// outcomes gives errors by their codes, which outlast their words.
func outcomes(in *session.Instance, statements []string) (all string) {
	c := connect(in)
	defer c.Close()
	for _, statement := range statements {
		rows, err := c.run(statement)
		if err != nil {
			rows = "error " + in.Engine.Dialect.Describe(err).State
		}
		all += strings.TrimSpace(statement+"\n"+rows) + "\n"
	}
	return all
}

func fill(t *testing.T, in *session.Instance, statements []string) {
	t.Helper()
	c := connect(in)
	defer c.Close()
	for _, statement := range statements {
		if _, err := c.run(statement); err != nil {
			t.Error(err)
		}
	}
}

// plainLogs leaves out the zeros that a log is filled with, to keep the fixture small.
type plainLogs struct{ vfs.FS }

type plainLog struct{ vfs.File }

func (plainLog) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

func (fs *plainLogs) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := fs.FS.Create(name, category)
	if strings.HasSuffix(name, ".log") {
		f = plainLog{f}
	}
	return f, err
}

// writeFixture takes the outcomes from a database in memory, which reads no format.
func writeFixture(t *testing.T, e *session.Engine, fixture string, flushed, logged, checks []string) {
	t.Helper()
	in, err := open(e, nil, "")
	must(t, err)
	fill(t, in, slices.Concat(flushed, logged))
	must(t, os.WriteFile(fixture+".txt", []byte(outcomes(in, checks)), 0o644))
	must(t, in.Close())

	dir, files := t.TempDir(), &plainLogs{vfs.Default}
	in, err = open(e, files, dir)
	must(t, err)
	fill(t, in, flushed)
	must(t, in.Close())
	in, err = open(e, files, dir)
	must(t, err)
	fill(t, in, logged)
	must(t, os.RemoveAll(fixture))
	must(t, os.CopyFS(fixture, os.DirFS(dir))) // as a crash would leave it
	must(t, os.Remove(store.PrivatePath(fixture, "LOCK")))
	must(t, in.Close())
}

package lab_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/lab"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/termtable"
)

var inMemory = lab.LocalVenue{Options: session.Options{Engine: engine.MariaDB}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

func content(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func play(t *testing.T, s *lab.Scenario) []lab.Turn {
	t.Helper()
	turns, err := s.PlayAt(t.Context(), inMemory, nil)
	must(t, err)
	return turns
}

const blockedUpdate = `# T2 waits for T1.
setup: CREATE TABLE t (id INT PRIMARY KEY,
    n INT);
  > ok
setup: INSERT INTO t VALUES (1, 10), (2, 20)
  > affected 2

T1: BEGIN
  > ok
T1: UPDATE t SET n = 11 WHERE id = 1
  > affected 1
T2: UPDATE t SET n = n + 1
# A comment inside a statement.
    WHERE id
    > 0
  > waits
T1: COMMIT
  > ok
  > T2 resumes: affected 2
T2: SELECT * FROM t
  > rows (1, 12) (2, 21)
# The end.
`

func TestRead(t *testing.T) {
	const want = `2 setup "CREATE TABLE t (id INT PRIMARY KEY,\nn INT)" ["ok"]
5 setup "INSERT INTO t VALUES (1, 10), (2, 20)" ["affected 2"]
8 T1 "BEGIN" ["ok"]
10 T1 "UPDATE t SET n = 11 WHERE id = 1" ["affected 1"]
12 T2 "UPDATE t SET n = n + 1\nWHERE id\n> 0" ["waits"]
17 T1 "COMMIT" ["ok" "T2 resumes: affected 2"]
20 T2 "SELECT * FROM t" ["rows (1, 12) (2, 21)"]
`
	for name, text := range map[string]string{
		"clean":           blockedUpdate,
		"CRLF":            strings.ReplaceAll(blockedUpdate, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + blockedUpdate,
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(blockedUpdate, ""), "\x00") + "\x00",
		"trailing spaces": strings.ReplaceAll(blockedUpdate, "\n", " \t\n"),
		"indented":        strings.ReplaceAll(blockedUpdate, "\n", "\n\t"),
		"loose names":     strings.NewReplacer("T1: ", "T1 :  ", "T2: ", "T2:").Replace(blockedUpdate),
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "s.txn")
			must(t, os.WriteFile(path, []byte(text), 0o600))
			s, err := lab.Read(path)
			must(t, err)
			var got string
			for _, step := range s.Steps {
				got += fmt.Sprintf("%d %s %q %q\n", step.Line, step.Session, step.Statement, step.Recorded)
			}
			equal(t, got, want)
		})
	}
}

func TestParseMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "1: no steps",
		"T1: BEGIN\nCOMMIT":        `2: "COMMIT" is not a step`,
		"  > ok":                   `1: "> ok" is not a step`,
		"T1: BEGIN\nT2: ;":         "2: T2 has no statement",
		"T1: BEGIN\n  > ok\n WORK": `3: "WORK" is not a step`,
		"T1: BEGIN\n  > okay":      `2: "> okay" is not an outcome`,
	} {
		if _, err := lab.Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestRecordChangesOnlyOutcomes(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		dir, want := t.TempDir(), strings.ReplaceAll(blockedUpdate, "\n", lineEnd)
		path, link := filepath.Join(dir, "s.txn"), filepath.Join(dir, "link.txn")
		stale := strings.NewReplacer("  > ok"+lineEnd, "", "affected 2", "affected 7").Replace(want)
		must(t, os.WriteFile(path, []byte(stale), 0o600))
		must(t, os.Chmod(path, 0o640))
		must(t, os.Symlink(path, link))
		s, err := lab.Read(link)
		must(t, err)
		must(t, s.Record(play(t, s)))
		equal(t, content(t, path), want)
		info, err := os.Stat(path)
		must(t, err)
		equal(t, info.Mode(), 0o640)

		must(t, os.Chmod(path, 0o400))
		s.Steps = s.Steps[:1]
		equal(t, fmt.Sprint(s.Record(nil)), link+" is read-only")
		equal(t, content(t, path), want)
	}
}

func TestCompare(t *testing.T) {
	for recorded, want := range map[string]string{
		"  > error 1146 (42S02): in other words": "",
		"  > error 1064 (42000): x":              ":1: T1: SELECT * FROM t\n    want error 1064 (42000): x\n    got  error 1146 (42S02): Table 'db.t' doesn't exist",
		"":                                       ":1: T1: SELECT * FROM t\n    want nothing: no outcome is recorded\n    got  error 1146 (42S02): Table 'db.t' doesn't exist",
	} {
		s, err := lab.Parse("T1: SELECT * FROM t\n" + recorded)
		must(t, err)
		equal(t, s.Compare(play(t, s)), want)
	}
}

func TestTimeline(t *testing.T) {
	s, err := lab.Parse(blockedUpdate)
	must(t, err)
	equal(t, lab.Timeline(play(t, s), termtable.Terminal{}), `setup: CREATE TABLE t (id INT PRIMARY KEY,
n INT)
setup: INSERT INTO t VALUES (1, 10), (2, 20)
  │ T1                               │ T2
──┼──────────────────────────────────┼────────────────────────────────────────────────
1 │ BEGIN                            │
2 │ UPDATE t SET n = 11 WHERE id = 1 │
  │ → affected 1                     │
3 │                                  │ UPDATE t SET n = n + 1
  │                                  │ WHERE id
  │                                  │ > 0
  │                                  │ → waits for T1's X record lock on t.PRIMARY (1)
4 │ COMMIT                           │
  │                                  │ → resumes: affected 2
5 │                                  │ SELECT * FROM t
  │                                  │ → (1, 12) (2, 21)
`)
}

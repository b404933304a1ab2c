package session_test

import (
	"crypto/md5"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/value"
)

// TestSQLLogic plays the sqllogictest files in the directory that ISOLA_SQLLOGICTEST names. The
// corpus has SQLite's results, so a real MariaDB or PostgreSQL fails some of its records too.
func TestSQLLogic(t *testing.T) {
	directory := os.Getenv("ISOLA_SQLLOGICTEST")
	if directory == "" {
		t.Skip("ISOLA_SQLLOGICTEST names no directory")
	}
	paths, err := filepath.Glob(filepath.Join(directory, "*.test"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no .test files in %s: %v", directory, err)
	}
	for name, e := range map[string]*session.Engine{"mysql": engine.MariaDB, "postgresql": engine.Postgres, "sqlite": engine.SQLite} {
		for _, path := range paths {
			t.Run(e.Name+"/"+filepath.Base(path), func(t *testing.T) {
				text, err := os.ReadFile(path)
				must(t, err)
				c := connect(t, open(t, session.Options{Engine: e}))
				for record := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n\n") {
					if lines := recordFor(name, record); len(lines) > 0 && !c.playRecord(lines) {
						return
					}
				}
			})
		}
	}
}

// recordFor returns a record's lines from its command on, or none if its conditions rule out the system.
func recordFor(system, record string) []string {
	lines := strings.Split(strings.TrimRight(record, "\n"), "\n")
	for i, line := range lines {
		switch words := strings.Fields(line); {
		case len(words) == 0 || line[0] == '#':
		case words[0] != "skipif" && words[0] != "onlyif":
			return lines[i:]
		case words[1] == system == (words[0] == "skipif"):
			return nil
		}
	}
	return nil
}

func (c *client) playRecord(lines []string) (more bool) {
	command, body, want := strings.Fields(lines[0]), lines[1:], []string(nil)
	if i := slices.Index(body, "----"); i >= 0 {
		body, want = body[:i], body[i+1:]
	}
	switch sql := strings.Join(body, "\n"); command[0] {
	case "statement":
		if _, _, err := c.Query(sql, false, c); err == nil != (command[1] == "ok") {
			c.t.Errorf("%s\nwant %s, got %v", sql, command[1], err)
		}
	case "query":
		result := &logicResult{client: c, types: command[1]}
		_, _, err := c.Query(sql, false, result)
		got := result.lines(append(command, "nosort")[2], len(want) == 1 && strings.Contains(want[0], " values hashing to "))
		if err != nil || !slices.Equal(got, want) {
			c.t.Errorf("%s\nwant %v, got %v %v", sql, want, got, err)
		}
	}
	return command[0] != "halt"
}

// A logicResult writes each column as its letter in types says: an Integer, a Real or Text.
type logicResult struct {
	*client
	types string
	cells [][]string
}

func (r *logicResult) Row(row []value.Value) error {
	cells := make([]string, len(row))
	for i, v := range row {
		text := v.String()
		number, _ := strconv.ParseFloat(text, 64)
		switch kind := r.types[min(i, len(r.types)-1)]; {
		case v.IsNull():
			text = "NULL"
		case kind == 'I' && !v.Kind().IsInteger():
			text = strconv.FormatInt(int64(number), 10)
		case kind == 'R':
			text = fmt.Sprintf("%.3f", number)
		case text == "":
			text = "(empty)"
		}
		cells[i] = text
	}
	r.cells = append(r.cells, cells)
	return nil
}

func (r *logicResult) lines(order string, hashed bool) []string {
	if order == "rowsort" {
		slices.SortFunc(r.cells, slices.Compare)
	}
	values := slices.Concat(r.cells...)
	if order == "valuesort" {
		slices.Sort(values)
	}
	if hashed {
		return []string{fmt.Sprintf("%d values hashing to %x", len(values), md5.Sum([]byte(strings.Join(values, "\n")+"\n")))}
	}
	return values
}

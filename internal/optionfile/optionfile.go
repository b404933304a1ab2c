// Package optionfile reads MariaDB's option files, such as my.cnf.
//
// They look like INI files, but an option may have no value, quotes and escapes follow MariaDB's
// own rules, a group may come many times, and !include reads other files in place. Errors must
// also name the line, so no INI library is used.
package optionfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isola/isola/internal/textfile"
)

// An Option is one line of a file.
type Option struct {
	// Name is in lower case, with underscores for hyphens.
	Name     string
	Value    string
	HasValue bool
	// Place is the file and the line.
	Place string
}

const maxIncludeDepth = 10

// Read returns, in order, the options under the given groups of a file and of those it includes.
func Read(path string, groups ...string) ([]Option, error) {
	r := &reader{groups: groups}
	err := r.file(path, 0)
	return r.options, err
}

type reader struct {
	groups  []string
	options []Option
}

func (r *reader) file(path string, depth int) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	group, number := "", 0
	for line := range strings.Lines(textfile.WithLineFeeds(text)) {
		number++
		place := fmt.Sprintf("%s:%d", path, number)
		switch line = strings.TrimSpace(withoutComment(line)); {
		case line == "" || line[0] == ';':
		case line[0] == '!':
			err = r.include(line, filepath.Dir(path), depth+1)
		case line[0] == '[':
			name, _, closed := strings.Cut(line[1:], "]")
			if group = strings.ToLower(strings.TrimSpace(name)); !closed {
				err = fmt.Errorf("the group %s has no closing bracket", line)
			}
		case group == "":
			err = fmt.Errorf("%q comes before any group, such as [%s]", line, r.groups[0])
		case slices.Contains(r.groups, group):
			name, value, hasValue := strings.Cut(line, "=")
			name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
			if r.options = append(r.options, Option{name, unquote(strings.TrimSpace(value)), hasValue, place}); len(strings.Fields(name)) != 1 {
				err = fmt.Errorf("%q is not of the form name = value", line)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
	}
	return nil
}

func (r *reader) include(line, dir string, depth int) error {
	directive := strings.Fields(line)[0]
	path := strings.TrimSpace(line[len(directive):])
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	switch {
	case depth > maxIncludeDepth:
		return fmt.Errorf("files include one another more than %d deep", maxIncludeDepth)
	case directive == "!include":
		return r.file(path, depth)
	case directive != "!includedir":
		return fmt.Errorf("unknown directive %s", directive)
	}
	entries, err := os.ReadDir(path)
	for i := 0; err == nil && i < len(entries); i++ {
		if name := entries[i].Name(); strings.HasSuffix(name, ".cnf") {
			err = r.file(filepath.Join(path, name), depth)
		}
	}
	return err
}

// withoutComment cuts a line at the first # outside quotes.
func withoutComment(line string) string {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '#':
			return line[:i]
		}
	}
	return line
}

var escapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, `'`)

func unquote(value string) string {
	if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
		value = value[1:last]
	}
	return escapes.Replace(value)
}

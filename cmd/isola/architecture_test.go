package main

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestArchitectureListsEachPackageAboveItsImports(t *testing.T) {
	const module = "github.com/isola/"
	root, pages := manual(t)
	table, _, _ := strings.Cut(pages[filepath.Join(root, "docs", "architecture.md")], "\n## ")
	var rows []string
	rowOf := map[string]int{}
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\|.*").FindAllStringSubmatch(table, -1) {
		for name := range strings.SplitSeq(strings.ReplaceAll(row[1], "`", ""), ", ") {
			if name == "isola" {
				name = "."
			}
			if _, err := os.Stat(filepath.Join(root, name)); err != nil {
				t.Error(err)
			}
			rowOf[path.Join(module, "isola", name)] = len(rows)
		}
		rows = append(rows, row[0])
	}
	// A package with no row of its own is named in that of a directory above it.
	place := func(name string) int {
		for dir := name; strings.HasPrefix(dir, module); dir = path.Dir(dir) {
			if i, ok := rowOf[dir]; ok && (dir == name || strings.Contains(rows[i], "`"+path.Base(name)+"`")) {
				return i
			}
		}
		return -1
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-C", root, "-f", `{{.ImportPath}} {{len .Doc}} {{join .Imports " "}}`, "./...").Output()
	must(t, err)
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		name, imports := fields[0], fields[2:]
		if fields[1] == "0" {
			t.Errorf("%s has no package comment", name)
		}
		if place(name) < 0 {
			t.Errorf("%s is not listed", name)
		}
		if i := slices.IndexFunc(imports, func(used string) bool { return place(used) >= 0 && place(used) < place(name) }); i >= 0 {
			t.Errorf("%s is listed below %s, which it imports", name, imports[i])
		}
	}
}

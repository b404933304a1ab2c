package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	shellWord   = regexp.MustCompile(`'[^']*'|\S+`)
	flagMention = regexp.MustCompile("(?m)(?:`|^(?:\\$ )?)(?:isola (\\w+)|--)[^`|\n]*")
	flagName    = regexp.MustCompile(`--([a-z][a-z-]*)`)
	// othersFlags are cobra's own, and those of other programs that the manual names alone.
	othersFlags = []string{"help", "version", "skip-character-set-client-handshake"}
)

// manual returns the root of the repository, and its pages by their paths.
func manual(t *testing.T) (root string, pages map[string]string) {
	t.Helper()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	must(t, err)
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	must(t, err)
	pages = map[string]string{}
	for _, path := range append(paths, filepath.Join(root, "README.md"), filepath.Join(root, "CHANGELOG.md")) {
		text, err := os.ReadFile(path)
		must(t, err)
		pages[path] = string(text)
	}
	return root, pages
}

func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestManualLinksResolve(t *testing.T) {
	root, pages := manual(t)
	code, link := regexp.MustCompile("`[^`]*`"), regexp.MustCompile(`\]\(([^):]+)\)`)
	for path, page := range pages {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(fencedBlock.ReplaceAllString(page, ""), ""), -1) {
			file, anchor, _ := strings.Cut(found[1], "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s: %s leads nowhere", path, found[1])
			}
		}
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(pages[filepath.Join(root, "README.md")], name+")") {
			t.Errorf("the README does not link to %s", name)
		}
	}
}

// checkFlags holds a flag in code to the isola command before it or, if it stands first, to any.
func checkFlags(t *testing.T, where, text string) {
	t.Helper()
	commands := rootCommand().Commands()
	for _, found := range flagMention.FindAllStringSubmatch(text, -1) {
		for _, flag := range flagName.FindAllStringSubmatch(found[0], -1) {
			has := func(c *cobra.Command) bool {
				return (found[1] == "" || found[1] == c.Name()) && c.Flags().Lookup(flag[1]) != nil
			}
			if !slices.Contains(othersFlags, flag[1]) && !slices.ContainsFunc(commands, has) {
				t.Errorf("%s: %s has no flag %s", where, found[0], flag[0])
			}
		}
	}
}

func TestManualNamesRealFlags(t *testing.T) {
	_, pages := manual(t)
	for path, page := range pages {
		checkFlags(t, path, page)
	}
}

// tryExample runs a command line, unless it needs a server, a data directory or a person.
// In the output shown, "..." stands for any text.
func tryExample(t *testing.T, line, shown string) (ran bool) {
	t.Helper()
	line, _, _ = strings.Cut(line, " #")
	line, _, _ = strings.Cut(line, " > ")
	line, input, _ := strings.Cut(line, " < ")
	args := shellWord.FindAllString(line, -1)
	if len(args) < 2 || args[0] != "isola" || strings.Contains(line, "://") || !slices.Contains([]string{"analyze", "run", "explore", "matrix"}, args[1]) {
		return false
	}
	for i := range args {
		args[i] = strings.Trim(args[i], "'")
	}
	var stdin []byte
	if input != "" {
		var err error
		stdin, err = os.ReadFile(input)
		must(t, err)
	}
	var out, errs strings.Builder
	code := run(t.Context(), args[1:], bytes.NewReader(stdin), &out, &errs)
	if foundRace := args[1] == "explore" && code == exitFailed; code != 0 && !foundRace {
		t.Errorf("%s: exit code %d: %s", line, code, &errs)
	}
	if want := strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`, ".*"); shown != "" && !regexp.MustCompile("(?s)^"+want+"$").MatchString(out.String()) {
		t.Errorf("%s prints\n%s\nand the manual shows\n%s", line, &out, shown)
	}
	return true
}

// enterClone moves to a scratch directory with the examples of a fresh clone.
func enterClone(t *testing.T, root string) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, os.CopyFS("examples", os.DirFS(filepath.Join(root, "examples"))))
}

func TestManualExamplesRun(t *testing.T) {
	root, pages := manual(t)
	enterClone(t, root)
	ran := 0
	for _, page := range pages {
		for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
			var lines []string
			var shown string
			switch block[1] {
			case "sh":
				lines = strings.Split(block[2], "\n")
			case "console":
				line, rest, _ := strings.Cut(strings.TrimPrefix(block[2], "$ "), "\n")
				lines, shown = []string{line}, rest
			}
			for _, line := range lines {
				if tryExample(t, line, shown) {
					ran++
				}
			}
		}
	}
	if ran == 0 {
		t.Error("the manual has no example to run")
	}
}

func TestManualShowsAScenarioAndItsTimeline(t *testing.T) {
	root, pages := manual(t)
	page := pages[filepath.Join(root, "docs", "scenarios.md")]
	file := filepath.Join(t.TempDir(), "shown.txn")
	must(t, os.WriteFile(file, []byte(fencedBlock.FindStringSubmatch(page)[2]), 0o600))
	expect(t, "", []string{"run", "--check", file}, 0, "1 passed")
	_, section, _ := strings.Cut(page, "## `isola run`")
	expect(t, "", []string{"run", file}, 0, fencedBlock.FindStringSubmatch(section)[2])
}

func TestManualShowsTheMeasuredMatrix(t *testing.T) {
	root, pages := manual(t)
	var out strings.Builder
	if code := run(t.Context(), []string{"matrix"}, nil, &out, &out); code != 0 {
		t.Fatal(&out)
	}
	measured, _, _ := strings.Cut(out.String(), "\n\n")
	shown := regexp.MustCompile(`(?m)^\| engine \| level .*\n(\|.*\n)+`).FindString(pages[filepath.Join(root, "docs", "isolation.md")])
	cells := func(table string) []string {
		return strings.Fields(regexp.MustCompile(`[|│─┼]|---`).ReplaceAllString(table, " "))
	}
	if !slices.Equal(cells(shown), cells(measured)) {
		t.Errorf("the manual shows\n%s\nand isola matrix measures\n%s", shown, measured)
	}
}

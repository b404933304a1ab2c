package isola_test

import (
	"os"
	osexec "os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func command(t *testing.T, dir, name string, args ...string) (string, error) {
	t.Helper()
	cmd := osexec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestImportingLinksNoLabAndNoOtherDriver(t *testing.T) {
	out, err := command(t, ".", "go", "list", "-deps", ".")
	must(t, err)
	if found := regexp.MustCompile(`isola/(internal/lab|schedule)|go-sql-driver|pgx/v5/(stdlib|pgconn)|modernc|cobra`).FindString(out); found != "" {
		t.Errorf("it links %s", found)
	}
}

// checkImports runs in the example's process, before its main.
const checkImports = `package main

import ("database/sql"; "log"; "runtime")

func init() {
	if n, drivers := runtime.NumGoroutine(), sql.Drivers(); n != 1 || len(drivers) != 1 {
		log.Fatal("importing left ", n, " goroutines and the drivers ", drivers)
	}
}`

func TestTheReadmeExample(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	must(t, err)
	_, example, _ := strings.Cut(string(readme), "```go\n")
	example, _, _ = strings.Cut(example, "```")
	dir := t.TempDir()
	program, main, checks := filepath.Join(dir, "example.exe"), filepath.Join(dir, "main.go"), filepath.Join(dir, "checks.go")
	must(t, os.WriteFile(main, []byte(example), 0o600))
	must(t, os.WriteFile(checks, []byte(checkImports), 0o600))
	if out, err := command(t, ".", "go", "build", "-ldflags=-s", "-o", program, main, checks); err != nil {
		t.Fatal(out, err)
	}
	for _, want := range []string{"9 left\n", "8 left\n"} {
		if out, err := command(t, dir, program); out != want {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
	}
	open(t, filepath.Join(dir, "data?engine=postgres"))
	if out, err := command(t, dir, program); err == nil || !strings.Contains(out, "in use by another Isola") {
		t.Errorf("beside another process: %q, %v", out, err)
	}
}

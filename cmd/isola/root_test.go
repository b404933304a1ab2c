package main

import (
	"strings"
	"testing"
)

func TestEachHelpHasAnExampleThatWorks(t *testing.T) {
	repository, _ := manual(t)
	enterClone(t, repository)
	expect(t, "", []string{"completion", "--help"}, 0, "Examples:\n")
	root := rootCommand()
	for _, cmd := range append(root.Commands(), root) {
		path := cmd.CommandPath()
		if cmd.Long == "" {
			t.Errorf("%s has no description", path)
		}
		expect(t, "", append(strings.Fields(path)[1:], "--help"), 0, "Examples:\n  "+path)
		checkFlags(t, path+" --help", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
		for line := range strings.Lines(cmd.Example) {
			tryExample(t, line, "")
		}
	}
}

func TestCommandsAgreeOnBadInput(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, cmd := range rootCommand().Commands() {
		name := cmd.Name()
		expect(t, "", []string{name, "--nonsense"}, exitBadInput, "isola: unknown flag: --nonsense; see isola "+name+" --help\n")
		if cmd.Flags().Lookup("engine") != nil {
			args := []string{name, "--engine", "oracle"}
			if strings.Contains(cmd.Use, "FILE") {
				args = append(args, writeFile(t, ".", "one.txn", "T1: SELECT 1\n"))
			}
			expect(t, "", args, exitBadInput, `isola: unknown engine "oracle"`)
		}
	}
	for args, want := range map[string]string{
		"check":                      "isola: an argument is missing; use isola check DIRECTORY",
		"backup here":                `isola: wrong arguments ["here"]; use isola backup DIRECTORY TARGET`,
		"matrix postgres":            `isola: wrong arguments ["postgres"]; use isola matrix [flags]`,
		"check missing":              "isola: missing is not a data directory",
		"backup missing copy":        "isola: missing is not a data directory",
		"dump missing":               "isola: missing is not a data directory",
		"completion csh":             `isola: unknown command "csh"`,
		"run missing.txn":            "no such file",
		"explore missing.txn":        "no such file",
		"analyze missing.txt":        "no such file",
		"serve --memory --listen 80": "isola: --listen: ",
		"serve --memory --metrics x": "isola: --metrics: ",
	} {
		expect(t, "", strings.Fields(args), exitBadInput, want)
	}
}

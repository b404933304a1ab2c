// Package callsite finds the line of a program that is responsible for a statement: the innermost
// call that is in neither Isola, a dependency, nor the parts of Go's library that drivers use.
package callsite

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
)

// maxDepth is more than the frames between a program and its driver, even through an ORM.
const maxDepth = 48

var plumbing = func() []string {
	module, _, _ := strings.Cut(reflect.TypeFor[Goroutine]().PkgPath(), "/internal/")
	return []string{
		module + ".", module + "/internal/", module + "/isolatest.", "database/sql", "internal/",
		"bufio.", "context.", "io.", "iter.", "net.", "net/", "os.", "reflect.", "runtime.", "sync.", "syscall.", "testing.", "time.",
	}
}()

func isProgram(function, file string) bool {
	inPackage := func(prefix string) bool { return strings.HasPrefix(function, prefix) }
	isDependency := strings.Contains(file, "@v") || strings.Contains(file, "/vendor/")
	return strings.HasSuffix(file, "_test.go") || !isDependency && !slices.ContainsFunc(plumbing, inPackage)
}

// Caller returns the calling goroutine's line, as "shop.go:31", or "" if it has none.
func Caller() string {
	var counters [maxDepth]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters[:])])
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); isProgram(f.Function, f.File) {
			return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
		}
	}
	return ""
}

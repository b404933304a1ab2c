package callsite

import (
	"path"
	"runtime"
	"strings"
)

// A Goroutine names one to other goroutines. It is how its traceback begins.
type Goroutine string

// Current returns the calling goroutine.
func Current() Goroutine {
	var buffer [64]byte
	name, _, _ := strings.Cut(string(buffer[:runtime.Stack(buffer[:], false)]), "[")
	return Goroutine(strings.Join(strings.Fields(name)[:2], " ") + " ")
}

// A Position is where a goroutine is.
type Position struct {
	// State is the runtime's word, such as "running" or "sync.Mutex.Lock".
	State string
	// Line is as for Caller, and Callee is the function that is called there.
	Line, Callee string
	// InDriver is set if it is within a call to a database's driver.
	InDriver bool
}

// Locate stops the world to look. A goroutine that has ended has the zero Position.
func (g Goroutine) Locate() (p Position) {
	_, trace, _ := strings.Cut("\n"+allTracebacks(), "\n"+string(g))
	trace, _, _ = strings.Cut(trace, "\n\n")
	lines := strings.Split(trace, "\n")
	_, p.State, _ = strings.Cut(lines[0], "[")
	p.State = p.State[:max(0, strings.IndexAny(p.State, ",]"))]
	for i := 1; i+1 < len(lines) && !strings.HasPrefix(lines[i], "created by "); i += 2 {
		function := lines[i][:max(0, strings.LastIndexByte(lines[i], '('))]
		place, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " +0x")
		if isProgram(function, place[:max(0, strings.LastIndexByte(place, ':'))]) {
			p.Line = path.Base(place)
			break
		}
		p.Callee = path.Base(function)
		p.InDriver = p.InDriver || strings.HasPrefix(function, "database/sql.") || strings.HasPrefix(function, "github.com/jackc/pgx/")
	}
	return p
}

func allTracebacks() string {
	for size := 64 << 10; ; size *= 4 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, true); n < size {
			return string(buffer[:n])
		}
	}
}

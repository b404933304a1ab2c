package session

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

const (
	maxConflicts = 100
	maxEdges     = 16 // of one deadlock
)

// A conflictLog holds the latest conflicts.
type conflictLog struct {
	mu     sync.Mutex
	count  uint64
	latest []inspect.Conflict // a ring, once it has maxConflicts
}

func (l *conflictLog) add(c *inspect.Conflict) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.ID = l.count + 1
	if l.count < maxConflicts {
		l.latest = append(l.latest, *c)
	} else {
		l.latest[l.count%maxConflicts] = *c
	}
	l.count++
}

// Conflicts implements inspect.Source. The caller must not change their edges.
func (in *Instance) Conflicts() []inspect.Conflict {
	l := &in.conflicts
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Concat(l.latest[l.count%maxConflicts:], l.latest[:l.count%maxConflicts])
}

// explain records the conflict in an error, if it has one that is new. The sooner it is called the
// more it finds, since a rollback removes rows and lets the other side move on.
func (s *Session) explain(err error) {
	found, ok := errors.AsType[*isolation.Conflict](err)
	if !ok || found == s.conflict {
		return
	}
	j, d := s.client.Journal, s.instance.describer(s.catalog(), maxStatements)
	report := s.instance.Engine.Dialect.Describe(found.Err)
	c := inspect.Conflict{At: time.Now(), Code: report.State, Victim: d.party(j)}
	if report.Code != 0 {
		c.Code = strconv.Itoa(report.Code)
	}
	own := inspect.Claim{Party: c.Victim, Statement: j.Statement(j.Latest())}
	switch _, isInjected := found.Err.(injected); { //nolint:errorlint // inject wraps it directly
	case isInjected:
		c.Kind, c.Edges = inspect.Injected, []inspect.Edge{{Own: own}}
	case found.Cycle != nil:
		c.Kind = inspect.Deadlock
		for _, w := range found.Cycle[:min(len(found.Cycle), maxEdges)] {
			c.Edges = append(c.Edges, d.wait(w))
		}
	case found.Dependencies != nil:
		c.Kind = inspect.Dependencies
		for _, dependency := range found.Dependencies {
			c.Edges = append(c.Edges, d.dependency(dependency))
		}
	default:
		own.Mode = inspect.Write
		c.Kind, c.Edges = inspect.StaleSnapshot, []inspect.Edge{{Target: d.target(found.Changed), Own: own, Other: d.changer(found)}}
	}
	s.instance.conflicts.add(&c)
	s.conflict, s.explained = found, c
}

func (d *describer) write(j *journal.Journal, change int) inspect.Claim {
	return inspect.Claim{Party: d.party(j), Mode: inspect.Write, Granted: true, Statement: j.Author(change)}
}

func (d *describer) changer(c *isolation.Conflict) inspect.Claim {
	if c.Changer != nil {
		return d.write(c.Changer, 1)
	}
	a := d.author(c.Changed, func(a mvcc.Authorship) bool { return a.Committed })
	return d.write(a.Journal, a.Change)
}

func (d *describer) dependency(e isolation.Dependency) inspect.Edge {
	target := inspect.Target{Scope: inspect.OfRecord}
	if e.Resource != (lock.Resource{}) {
		target = d.target(e.Resource)
	}
	written := d.write(e.Writer, d.changeBy(e.Writer, e.Resource))
	written.Statement = cmp.Or(e.Writer.Statement(e.Written), written.Statement) // the version may be gone by now
	return inspect.Edge{
		Target: target,
		Own:    inspect.Claim{Party: d.party(e.Reader), Mode: inspect.Read, Granted: true, Statement: e.Reader.Statement(e.Read)},
		Other:  written,
	}
}

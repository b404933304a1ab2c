package crashtest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

const (
	hotClients = 3
	rounds     = 20 // of each client that has no script
)

// A load is scripts, updates of one hot row and draws of generated keys, all at once.
type load struct {
	engine  *session.Engine
	scripts []*script

	mu           sync.Mutex
	begun, acked progress
}

type progress struct {
	setUp      bool
	steps      [8]int // by script
	increments int
	keys       [2]int // the greatest from each of keySources
}

// newLoad learns the scripts' states from a database that has no storage.
func newLoad(t *testing.T, e *session.Engine, seed uint64) *load {
	t.Helper()
	l := &load{engine: e, scripts: scripts(e, rand.New(rand.NewPCG(seed, 0)))}
	in, err := open(e, nil, "")
	must(t, err)
	actor, observer := connect(in), connect(in)
	for _, s := range l.scripts {
		s.states = []string{observer.observe(s.probes)}
		for _, step := range s.steps {
			_, err := actor.run(step...)
			must(t, err)
			s.states = append(s.states, observer.observe(s.probes))
		}
	}
	actor.Close()
	observer.Close()
	must(t, in.Close())
	return l
}

func (l *load) note(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// keySources each return a generated key, and leave no row to remember it by.
func (l *load) keySources() [][]string {
	draw := pick(l.engine, "SELECT LAST_INSERT_ID()", "SELECT lastval()", "SELECT last_insert_rowid()")
	sources := [][]string{{begin(l.engine), "INSERT INTO ticket (n) VALUES (0)", draw, "DELETE FROM ticket", "COMMIT"}}
	if l.engine == engine.Postgres {
		sources = append(sources, []string{"SELECT nextval('numbers')"})
	}
	return sources
}

func (c *client) number(statements ...string) (int, error) {
	row, err := c.run(statements...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.Trim(row, "[]"))
}

// run plays the load until each client ends or fails, and returns their errors.
func (l *load) run(in *session.Instance) []error {
	var clients sync.WaitGroup
	var failures []error
	spawn := func(steps int, step func(c *client, n int) error) {
		c := connect(in)
		clients.Go(func() {
			defer c.Close()
			_, err := c.run(pick(l.engine, "SET innodb_lock_wait_timeout = 600", "SET lock_timeout = 0", "PRAGMA busy_timeout = 600000"))
			for n := 0; n < steps && err == nil; n++ {
				err = step(c, n)
			}
			if err != nil {
				l.note(func() { failures = append(failures, err) })
			}
		})
	}
	spawn(1, func(c *client, _ int) error {
		key := pick(l.engine, "INT AUTO_INCREMENT PRIMARY KEY", "SERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
		_, err := c.run("CREATE TABLE hot (id INT PRIMARY KEY, n INT)", "INSERT INTO hot VALUES (1, 0)", "CREATE TABLE ticket (id "+key+", n INT)",
			pick(l.engine, "SELECT 1", "CREATE SEQUENCE numbers", "PRAGMA journal_mode = WAL"))
		l.note(func() { l.acked.setUp = err == nil })
		return err
	})
	if clients.Wait(); failures != nil {
		return failures
	}
	for i, s := range l.scripts {
		spawn(len(s.steps), func(c *client, n int) error { return l.count(c, &l.begun.steps[i], &l.acked.steps[i], s.steps[n]...) })
	}
	for range hotClients {
		spawn(rounds, func(c *client, _ int) error {
			return l.count(c, &l.begun.increments, &l.acked.increments, "UPDATE hot SET n = n + 1 WHERE id = 1")
		})
	}
	for i, source := range l.keySources() {
		spawn(rounds, func(c *client, _ int) error {
			key, err := c.number(source...)
			l.note(func() { l.acked.keys[i] = max(l.acked.keys[i], key) })
			return err
		})
	}
	clients.Wait()
	return failures
}

func (l *load) count(c *client, begun, acked *int, statements ...string) error {
	l.note(func() { *begun++ })
	_, err := c.run(statements...)
	if err == nil {
		l.note(func() { *acked++ })
	}
	return err
}

// A promise bounds what a disk must hold: all that was acknowledged, and nothing that was not begun.
type promise struct{ least, most progress }

// during returns the promise of a copy of the disk that is made by f.
func (l *load) during(f func()) (p promise) {
	l.note(func() { p.least = l.acked })
	f()
	l.note(func() { p.most = l.begun })
	return p
}

// recover opens a disk, calls opened, and tests that the promise is kept.
func (l *load) recover(files vfs.FS, dir string, p promise, opened func()) error {
	in, err := openWith(session.Options{Engine: l.engine, Dir: dir, Files: files})
	if opened(); err != nil {
		return err
	}
	return errors.Join(l.checkState(in, p), l.checkKeys(in, p), in.Close())
}

func (l *load) checkState(in *session.Instance, p promise) error {
	c := connect(in)
	defer c.Close()
	for i, s := range l.scripts {
		least, most := p.least.steps[i], p.most.steps[i]
		if seen := c.observe(s.probes); !slices.Contains(s.states[least:most+1], seen) {
			return fmt.Errorf("after %d to %d steps, %q shows\n%.900s\nand not\n%.900s", least, most, s.probes[0], seen, s.states[least])
		}
	}
	if p.least.setUp {
		if n, err := c.number("SELECT n FROM hot"); err != nil || n < p.least.increments || n > p.most.increments {
			return errors.Join(err, fmt.Errorf("the hot row has %d of %d to %d increments", n, p.least.increments, p.most.increments))
		}
	}
	return audit(in)
}

func (l *load) checkKeys(in *session.Instance, p promise) error {
	if !p.least.setUp {
		return nil
	}
	c := connect(in)
	defer c.Close()
	for i, source := range l.keySources() {
		if key, err := c.number(source...); err != nil || key <= p.least.keys[i] {
			return errors.Join(err, fmt.Errorf("key %d is generated after %d", key, p.least.keys[i]))
		}
	}
	return nil
}

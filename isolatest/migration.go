package isolatest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/textfile"
)

// Migrate has [New] start from what a function makes of an empty database. Keep the option in a
// variable: the function then runs once for each engine, and tests get copies of the result.
// [DSN] works on its database. Several migrations belong in one function.
func Migrate(migrate func(*sql.DB) error) Option {
	m := &migration{run: migrate}
	return func(c *config) {
		if c.migration != nil {
			c.migration = &migration{run: func(*sql.DB) error { return errMisplaced }}
			return
		}
		c.migration = m
	}
}

var errMisplaced = errors.New("a database takes one Schema or Migrate, which is given to New")

// Schema is [Migrate] for scripts of SQL, which run in order.
func Schema(scripts ...string) Option {
	return Migrate(func(db *sql.DB) error {
		for i, script := range scripts {
			script, err := textfile.Decode(strings.NewReader(script))
			if err == nil {
				_, err = db.ExecContext(context.Background(), script)
			}
			if err != nil {
				return fmt.Errorf("script %d: %w", i+1, err)
			}
		}
		return nil
	})
}

type migration struct {
	run       func(*sql.DB) error
	mu        sync.Mutex
	templates map[string]*session.Template // by the engine with its parameters
}

// unmigrated stands for no migration.
var unmigrated = &migration{run: func(*sql.DB) error { return nil }}

// template runs the migration unless it has succeeded before.
func (m *migration) template(tb testing.TB, key string, c config) (_ *session.Template, err error) {
	tb.Helper()
	if m == nil {
		m = unmigrated
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if template := m.templates[key]; template != nil {
		return template, nil
	}
	instance, err := session.Open(session.Options{Engine: c.engine})
	if err != nil {
		return nil, err
	}
	d := adopt(tb, c, instance)
	defer func() { err = errors.Join(err, d.close()) }()
	if err := errors.Join(instance.SetSuperuser(password()), instance.CreateDatabase(c.login.Database)); err != nil {
		return nil, err
	}
	if err := m.run(d.DB); err != nil {
		return nil, fmt.Errorf("migrating: %w", err)
	}
	template, err := instance.Template()
	if m.templates == nil {
		m.templates = map[string]*session.Template{}
	}
	m.templates[key] = template
	return template, err
}

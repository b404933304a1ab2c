package isolatest

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/embedded"
	"github.com/isola/isola/internal/session"
)

// password is the superuser's in every database of this process, so that copies need no new hash.
var password = sync.OnceValue(rand.Text)

// A database is an instance with its pool and, once someone asks for its address, its server.
type database struct {
	*sql.DB
	config
	t        testing.TB
	instance *session.Instance

	mu          sync.Mutex
	address     net.Addr
	stopServing func() error
}

// open copies a template. Only a stage's copy has a gate, and is never purged, so that a schedule has one outcome.
func open(tb testing.TB, c config, template *session.Template, gate session.Gate) (*database, error) {
	tb.Helper()
	instance, err := template.Clone(session.Options{Detect: &detect.Options{Allowed: c.accepted}, ManualPurge: gate != nil})
	if err != nil {
		return nil, err
	}
	instance.Gate = gate
	return adopt(tb, c, instance), nil
}

func adopt(tb testing.TB, c config, instance *session.Instance) *database {
	tb.Helper()
	d := &database{DB: sql.OpenDB(embedded.NewConnector(instance, c.login)), config: c, t: tb, instance: instance}
	databases.Store(d.DB, d)
	return d
}

// close ends every session, even one that the test has left in a transaction or waiting.
func (d *database) close() (err error) {
	databases.Delete(d.DB)
	d.instance.StopSessions()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stopServing != nil {
		err = d.stopServing()
	}
	return errors.Join(err, d.Close(), d.instance.Close())
}

// anomalies returns those that are not accepted, or nil.
func (d *database) anomalies() error {
	var reports []string
	for _, r := range d.instance.Detector().Anomalies() {
		reports = append(reports, fmt.Sprintf("%s  to accept it: isolatest.Accept(%q)", r, r.Pattern))
	}
	if reports == nil {
		return nil
	}
	return errors.New(strings.Join(reports, "\n\n"))
}

// unwatched returns an error if the absence of anomalies proves nothing.
func (d *database) unwatched() error {
	if why := d.instance.Detector().Incomplete(); why != "" {
		return fmt.Errorf("anomalies may have been missed: %s", why)
	}
	return nil
}

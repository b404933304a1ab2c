package crashtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open gives the store its smallest buffers, so that a short load flushes and compacts.
func open(e *session.Engine, files vfs.FS, dir string) (*session.Instance, error) {
	return openWith(session.Options{Engine: e, Dir: dir, Files: files, Memory: session.Memory{Cache: 4 << 20}})
}

func openWith(o session.Options) (*session.Instance, error) {
	in, err := session.Open(o)
	if err != nil {
		return nil, err
	}
	if err := in.CreateDatabase(o.Engine.Database); err != nil {
		_ = in.Close() // which fails for the same reason
		return nil, err
	}
	return in, nil
}

func isSync(op errorfs.Op) bool {
	return op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData
}

type client struct {
	*session.Session
	rows strings.Builder
}

func connect(in *session.Instance) *client {
	s, err := in.Connect(session.Login{Owner: true, Unlimited: true, Hosts: []string{"localhost"}, Database: in.Engine.Database})
	if err != nil {
		panic(err) // the database exists, and an owner needs no password
	}
	return &client{Session: s}
}

func (*client) Columns([]expr.Column) error { return nil }

func (c *client) Row(row []value.Value) error {
	fmt.Fprint(&c.rows, row)
	return nil
}

// run returns the rows of some statements.
func (c *client) run(statements ...string) (string, error) {
	c.rows.Reset()
	for _, statement := range statements {
		if _, _, err := c.Query(statement, false, c); err != nil {
			return "", fmt.Errorf("%.80s: %w", statement, err)
		}
	}
	return c.rows.String(), nil
}

// observe returns the rows or the error of each query.
func (c *client) observe(queries []string) (seen string) {
	for _, query := range queries {
		rows, err := c.run(query)
		if err != nil {
			rows = err.Error()
		}
		seen += rows + "\n"
	}
	return seen
}

func audit(in *session.Instance) error {
	report, err := in.Audit()
	if err == nil && len(report.Faults)+len(report.Orphans) > 0 {
		err = fmt.Errorf("the audit finds %q", append(report.Faults, report.Orphans...))
	}
	return err
}

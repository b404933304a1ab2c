package session_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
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

// open returns an instance with the database test, closed when the test ends.
func open(t *testing.T, o session.Options) *session.Instance {
	t.Helper()
	o.Engine = cmp.Or(o.Engine, engine.MariaDB)
	instance, err := session.Open(o)
	must(t, err)
	t.Cleanup(func() { _ = instance.Close() }) // some tests break the store on purpose
	must(t, instance.CreateDatabase("test"))
	return instance
}

type client struct {
	*session.Session
	instance *session.Instance
	t        *testing.T
	rows     []string
}

func connect(t *testing.T, instance *session.Instance) *client {
	t.Helper()
	s, err := instance.Connect(session.Login{Owner: true, Hosts: []string{"localhost"}, Database: "test"})
	must(t, err)
	t.Cleanup(s.Close)
	return &client{Session: s, instance: instance, t: t}
}

func (*client) Columns([]expr.Column) error { return nil }

func (c *client) Row(row []value.Value) error {
	c.rows = append(c.rows, strings.Trim(fmt.Sprint(row), "[]"))
	return nil
}

// try returns a statement's rows, joined by commas, or its error's code or else SQLSTATE.
func (c *client) try(statement string) string {
	c.rows = nil
	if _, _, err := c.Query(statement, false, c); err != nil {
		report := c.instance.Engine.Dialect.Describe(err)
		if report.Code == 0 {
			return "error " + report.State
		}
		return fmt.Sprint("error ", report.Code)
	}
	return strings.Join(c.rows, ", ")
}

func (c *client) run(statements ...string) {
	c.t.Helper()
	for _, statement := range statements {
		if _, _, err := c.Query(statement, false, c); err != nil {
			c.t.Fatalf("%s: %v", statement, err)
		}
	}
}

func (c *client) expect(statement, want string) {
	c.t.Helper()
	if got := c.try(statement); got != want {
		c.t.Errorf("%.200s\n got %s\nwant %s", statement, got, want)
	}
}

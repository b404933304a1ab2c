package detect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// A stage runs several sessions on one goroutine: while one waits, it plays the others' steps.
type stage struct {
	*session.Instance
	t       *testing.T
	clients map[string]*client
	// meanwhile plays one more step, or reports that there is none.
	meanwhile func() bool
}

type client struct {
	*session.Session
	rows []string
	busy bool
}

func newStage(t *testing.T, e *session.Engine, o *detect.Options) *stage {
	t.Helper()
	in, err := session.Open(session.Options{Engine: e, Detect: o, ManualPurge: true})
	if err == nil {
		err = in.CreateDatabase(e.Database)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &stage{Instance: in, t: t, clients: map[string]*client{}, meanwhile: func() bool { return false }}
}

func (s *stage) close() {
	for _, c := range s.clients {
		c.Close()
	}
	_ = s.Close()
}

func (s *stage) client(name string) *client {
	if s.clients[name] == nil {
		connected, err := s.Connect(session.Login{Owner: true, Hosts: []string{"localhost"}, Database: s.Engine.Database, Wait: s.wait})
		if err != nil {
			s.t.Fatal(err)
		}
		connected.SetSource(detect.Source{Name: name})
		s.clients[name] = &client{Session: connected}
	}
	return s.clients[name]
}

func (s *stage) wait(w session.Wait) (timedOut bool) {
	for w.Request != nil && s.Locks().Answered(w.Request) == 0 {
		if !s.meanwhile() {
			return true
		}
	}
	return false
}

func (*client) Columns([]expr.Column) error { return nil }

func (c *client) Row(row []value.Value) error {
	c.rows = append(c.rows, fmt.Sprint(row))
	return nil
}

func (c *client) run(text string) (outcome string, err error) {
	c.rows, c.busy = nil, true
	var r session.Result
	for text != "" && err == nil {
		r, text, err = c.Query(text, true, c)
	}
	c.busy = false
	return fmt.Sprint(c.rows, r.Affected), err
}

// play runs lines like "A: SELECT 1". One that ends in "!" must fail, and the others must not.
func (s *stage) play(script string) {
	s.t.Helper()
	lines := strings.Split(strings.TrimSpace(script), "\n")
	s.meanwhile = func() bool {
		if len(lines) == 0 {
			return false
		}
		name, text, _ := strings.Cut(strings.TrimSpace(lines[0]), ": ")
		text, fails := strings.CutSuffix(text, "!")
		lines = lines[1:]
		if _, err := s.client(name).run(text); (err != nil) != fails {
			s.t.Fatalf("%s: %s: %v", name, text, err)
		}
		return true
	}
	for s.meanwhile() {
	}
}

func (s *stage) found() string {
	var kinds []string
	for _, r := range s.Detector().Reports() {
		kinds = append(kinds, fmt.Sprint(r.Kind, " ", r.Class))
	}
	return strings.Join(kinds, ", ")
}

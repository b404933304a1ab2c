// Package remote plays scenarios on a real MariaDB, PostgreSQL or SQLite.
//
// Each stage is a scratch database that is dropped at the end. A real server reports no events, so
// after each step the stage polls until it shows every unfinished statement as blocked.
package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lab"
)

// A scratch is one scratch database on some kind of server.
type scratch interface {
	// connect opens a session. Its arguments are those of \connect.
	connect(ctx context.Context, args []string) (conn, error)
	// blocked reports whether the server shows all these sessions as waiting, for good.
	blocked(ctx context.Context, sessions []conn) (bool, error)
	// quietTime is how long they must stay so: a waiter that has been let go shows it a little later.
	quietTime() time.Duration
	// drop undoes what the sessions have left behind. They are closed by then.
	drop(ctx context.Context) error
}

type conn interface {
	// run fills in the outcome of its statement. It returns an error only if it has lost the server.
	run(ctx context.Context, o *lab.Outcome) error
	// close returns when the server has ended the session.
	close(ctx context.Context)
}

// A Venue is a real server, as lab.Venue.
type Venue struct {
	url    *url.URL
	engine string
}

// NewVenue checks a URL, without connecting.
func NewVenue(address string) (*Venue, error) {
	u, err := url.Parse(address)
	if err == nil {
		switch {
		case (u.Scheme == "mariadb" || u.Scheme == "mysql") && u.Host != "":
			return &Venue{u, "mariadb"}, nil
		case u.Scheme == "postgres" || u.Scheme == "postgresql":
			return &Venue{u, "postgres"}, nil
		case address == "sqlite:":
			return &Venue{u, "sqlite"}, nil
		}
	}
	// The address is left out, since it may hold a password.
	return nil, errors.New("the server must be sqlite:, mariadb://USER[:PASSWORD]@HOST[:PORT] or postgres://USER[:PASSWORD]@HOST[:PORT]")
}

// Engine implements lab.Venue.
func (v *Venue) Engine() string { return v.engine }

const (
	// adminTimeout bounds logging in, creating and dropping.
	adminTimeout = 30 * time.Second
	pollInterval = 2 * time.Millisecond
	serverQuiet  = 25 * time.Millisecond
)

// Open implements lab.Venue.
func (v *Venue) Open(ctx context.Context, level *isolation.Level) (lab.Stage, error) {
	s := &stage{name: "isola_" + strings.ToLower(rand.Text()[:16]), conns: map[string]conn{}, pending: map[string]lab.Outcome{}, results: make(chan result)}
	var begin string
	if level != nil {
		begin = "TRANSACTION ISOLATION LEVEL " + level.SQL()
	}
	creating, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	var err error
	switch v.engine {
	case "mariadb":
		s.scratch, err = newMariaDB(creating, v.url, s.name, begin)
	case "postgres":
		s.scratch, err = newPostgres(creating, v.url, s.name, begin)
	default:
		s.scratch, err = newSQLite(level != nil)
	}
	if err != nil {
		return nil, fmt.Errorf("creating a scratch database on %s: %w", v.url.Redacted(), err)
	}
	s.running, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return s, nil
}

type stage struct {
	scratch
	name    string
	conns   map[string]conn
	pending map[string]lab.Outcome // the statements that have not finished
	results chan result
	// running ends at Close, and with it every statement.
	running context.Context
	cancel  context.CancelFunc
}

type result struct {
	lab.Outcome
	lost error
}

func (s *stage) Play(ctx context.Context, step lab.Step) (lab.Turn, error) {
	_, waiting := s.pending[step.Session]
	command, args, err := step.Command(waiting)
	if err != nil {
		return lab.Turn{}, err
	}
	own := lab.Outcome{Session: step.Session, Statement: step.Statement}
	if command == lab.Connect || command == lab.Disconnect {
		s.disconnect(ctx, step.Session)
	}
	if s.conns[step.Session] == nil && command != lab.Disconnect {
		if own.Err, err = s.login(ctx, step.Session, args); err != nil {
			return lab.Turn{}, err
		}
	}
	if c := s.conns[step.Session]; command == "" && c != nil {
		s.pending[step.Session] = own
		go func(o lab.Outcome) {
			lost := c.run(s.running, &o)
			s.results <- result{o, lost}
		}(own)
	}
	finished, err := s.settle(ctx, step.Session, command == lab.Wait)
	_, own.Waiting = s.pending[step.Session]
	return lab.NewTurn(own, finished, command), err
}

// login returns the server's refusal, or an error if the server could not be asked.
func (s *stage) login(ctx context.Context, session string, args []string) (*lab.Failure, error) {
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	c, err := s.connect(ctx, args)
	if refusal := failureOf(err); refusal != nil {
		return s.anonymize(refusal), nil
	} else if err != nil {
		return nil, err
	}
	s.conns[session] = c
	return nil, nil
}

func (s *stage) anonymize(f *lab.Failure) *lab.Failure {
	if f != nil {
		f.Message = strings.ReplaceAll(f.Message, s.name, lab.ScratchName)
	}
	return f
}

func (s *stage) disconnect(ctx context.Context, session string) {
	if c := s.conns[session]; c != nil {
		delete(s.conns, session)
		c.close(ctx)
	}
}

// settle gathers outcomes until the rest are blocked and, with toTheEnd, the session's has come.
func (s *stage) settle(ctx context.Context, session string, toTheEnd bool) (finished []lab.Outcome, err error) {
	for blockedSince := time.Now(); len(s.pending) > 0; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case r := <-s.results:
			delete(s.pending, r.Session)
			if r.lost != nil {
				s.disconnect(ctx, r.Session)
				r.Err = lab.ConnectionLost()
			}
			r.Err = s.anonymize(r.Err)
			finished, blockedSince = append(finished, r.Outcome), time.Now()
			continue
		case <-time.After(pollInterval):
		}
		if _, unfinished := s.pending[session]; unfinished && (toTheEnd || s.conns[session] == nil) {
			continue
		}
		var waiters []conn
		for name := range s.pending {
			waiters = append(waiters, s.conns[name])
		}
		switch blocked, err := s.blocked(ctx, waiters); {
		case err != nil:
			return nil, fmt.Errorf("asking the server who is waiting: %w", err)
		case !blocked:
			blockedSince = time.Now()
		case time.Since(blockedSince) > s.quietTime():
			return finished, nil
		}
	}
	return finished, nil
}

func (s *stage) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), adminTimeout)
	defer cancel()
	s.cancel()
	for _, session := range slices.Sorted(maps.Keys(s.conns)) {
		s.disconnect(ctx, session)
	}
	for range s.pending {
		<-s.results
	}
	if err := s.drop(ctx); err != nil {
		return fmt.Errorf("dropping the scratch database %s: %w", s.name, err)
	}
	return nil
}

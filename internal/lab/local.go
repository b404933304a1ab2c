package lab

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A Local is a Stage on Isola itself, where a scenario has exactly one outcome.
//
// One statement runs at a time. It hands control back when it finishes or must wait; waits that
// have ended then go on in the order in which they ended. Time is virtual: it passes only for
// \wait and SLEEP, and only then is anything purged.
type Local struct {
	instance  *session.Instance
	manner    manner
	database  string
	level     *isolation.Level // nil for the default
	actors    []*actor         // in order of first appearance
	now       time.Duration
	finished  []Outcome // in this turn
	cancelled <-chan struct{}
	reported  int // anomalies in earlier turns
}

// An actor is one named session.
type actor struct {
	name    string
	session *session.Session // nil while it is disconnected
	// ended is why its session has ended, if it has yet to be told.
	ended *Failure
	// ids are those of its sessions, past and present.
	ids []uint64

	outcome Outcome
	wait    *session.Wait // nil unless its statement is suspended
	// deadline is when its wait times out, or else when it has been idle in a transaction too long.
	deadline time.Duration
	timedOut bool // how its last wait ended
	thread   *coroutine
}

// A LocalVenue is Isola, in memory unless its options name a data directory.
type LocalVenue struct{ Options session.Options }

// Engine implements Venue.
func (v LocalVenue) Engine() string { return v.Options.Engine.Name }

// Open implements Venue.
func (v LocalVenue) Open(_ context.Context, level *isolation.Level) (Stage, error) {
	return v.OpenLocal(level)
}

// OpenLocal opens a stage. In memory or on files of its own it has a fresh database; in a data directory, the engine's first.
func (v LocalVenue) OpenLocal(level *isolation.Level) (*Local, error) {
	o, manner := v.Options, manners[v.Engine()]
	if o.ManualPurge = true; level != nil {
		variable, err := o.Engine.Dialect.Variable(manner.levelVariable)
		if err != nil {
			return nil, err
		}
		o.Globals = dialect.Defaults(o.Engine.Dialect)
		o.Globals.Set(variable, value.String(manner.level(*level)))
	}
	instance, err := session.Open(o)
	if err != nil {
		return nil, err
	}
	l := &Local{instance: instance, manner: manner, database: o.Engine.Database, level: level}
	if o.Dir == "" || o.Files != nil {
		l.database = ScratchName
	}
	if err := instance.CreateDatabase(l.database); err != nil {
		return nil, errors.Join(err, instance.Close())
	}
	return l, nil
}

// Close implements Stage.
func (l *Local) Close() error {
	err := l.dismiss()
	for _, a := range l.actors {
		a.thread.stop()
	}
	return err
}

// dismiss ends the sessions and closes the instance, after which the stage can take another.
func (l *Local) dismiss() error {
	if l.instance == nil {
		return nil
	}
	for _, a := range l.actors {
		if a.session != nil {
			a.session.Kill() // all at once, so that no waiting statement gets to run
		}
	}
	l.settle()
	for _, a := range l.actors {
		a.ended, a.ids = nil, a.ids[:0]
	}
	instance := l.instance
	l.instance, l.now, l.reported = nil, 0, 0
	return instance.Close()
}

// Anomalies returns what the detector has found so far, if the venue's options turned it on.
func (l *Local) Anomalies() []detect.Report {
	if d := l.instance.Detector(); d != nil {
		return d.Anomalies()
	}
	return nil
}

func (l *Local) actor(name string) *actor {
	i := slices.IndexFunc(l.actors, func(a *actor) bool { return a.name == name })
	if i < 0 {
		i, l.actors = len(l.actors), append(l.actors, &actor{name: name, deadline: never, thread: newCoroutine()})
	}
	return l.actors[i]
}

// Play implements Stage.
func (l *Local) Play(ctx context.Context, step Step) (Turn, error) {
	a := l.actor(step.Session)
	command, args, err := step.Command(a.wait != nil)
	if err != nil {
		return Turn{}, err
	}
	l.finished, l.cancelled = nil, ctx.Done()
	own := Outcome{Session: a.name, Statement: step.Statement}
	switch command {
	case Wait:
		if err := l.passTime(a); err != nil {
			return Turn{}, err
		}
	case Disconnect, Connect:
		if l.disconnect(a); command == Connect {
			own.Err = l.connect(a, args)
		}
	default:
		if a.ended != nil {
			own.Err, a.ended = a.ended, nil
		} else if own.Err = l.connect(a, nil); own.Err == nil {
			l.start(a, own)
		}
	}
	l.settle()
	if own.Waiting = a.wait != nil; own.Waiting {
		own.WaitsFor = l.describeWait(a.wait.Request)
	}
	turn, found := NewTurn(own, l.finished, command), l.Anomalies()
	turn.Anomalies, l.reported = found[l.reported:], len(found)
	return turn, nil
}

func (l *Local) failure(err error) *Failure {
	return l.manner.failure(err, l.instance.Engine.Dialect.Describe(err))
}

// connect logs in with a user and a password, or else as the owner of the data.
func (l *Local) connect(a *actor, credentials []string) *Failure {
	if a.session != nil {
		return nil
	}
	login := session.Login{Hosts: []string{"localhost"}, Database: l.database, Owner: len(credentials) == 0, Wait: func(w session.Wait) bool {
		a.wait, a.deadline = &w, l.after(w.Timeout)
		a.thread.pause()
		return a.timedOut
	}}
	if l.manner.parameters {
		for _, parameter := range strings.FieldsFunc(strings.Join(credentials, "&"), func(r rune) bool { return r == '&' }) {
			name, given, _ := strings.Cut(parameter, "=")
			login.Owner, login.Settings = true, append(login.Settings, [2]string{name, given})
		}
	}
	if credentials = append(slices.Clip(credentials), "", ""); !login.Owner {
		login.User, login.GavePassword = credentials[0], credentials[1] != ""
		login.Verify = func(verifier []byte) bool { return l.manner.accepts(verifier, credentials[1]) }
	}
	var err error
	if a.session, err = l.instance.Connect(login); err != nil {
		return l.failure(err)
	}
	a.ids = append(a.ids, a.session.ID())
	a.session.SetSource(detect.Source{Name: a.name})
	return nil
}

func (l *Local) disconnect(a *actor) {
	if a.session != nil {
		a.session.Kill()
		l.settle()
	}
	a.ended = nil
}

func (l *Local) start(a *actor, o Outcome) {
	a.outcome = o
	a.thread.job = func() {
		if err := l.run(a); err != nil {
			a.outcome.Err, a.outcome.Columns, a.outcome.Rows = l.failure(err), nil, nil
		}
		a.deadline = never
		if limit := a.session.Settings().IdleInTransactionTimeout; limit > 0 && a.session.InTransaction() {
			a.deadline = l.after(limit)
		}
		l.finished = append(l.finished, a.outcome)
	}
	l.await(a)
}

func (l *Local) run(a *actor) error {
	o := &a.outcome
	for text, more := o.Statement, true; more; more = text != "" {
		o.Columns, o.Rows = nil, nil
		result, rest, err := a.session.Query(text, l.manner.several, &collector{actor: a, manner: &l.manner})
		if err != nil {
			return err
		}
		text, o.Affected, o.RolledBack = rest, result.Affected, RolledBack(o.Statement, result.Tag)
	}
	return nil
}

// await lets a session run until it hands control back, interrupting it if the step is cancelled.
func (l *Local) await(a *actor) {
	a.session.Watch(session.Cancel{Statement: l.cancelled})
	a.thread.resume()
}

func (l *Local) wake(a *actor, timedOut bool) {
	a.wait, a.timedOut = nil, timedOut
	l.await(a)
}

// settle runs whatever can run, until nothing can.
func (l *Local) settle() {
	for {
		ended := slices.IndexFunc(l.actors, func(a *actor) bool { return a.wait == nil && a.session != nil && a.session.Ended() })
		sleeping := slices.IndexFunc(l.actors, func(a *actor) bool { return a.wait != nil && a.wait.Request == nil })
		switch next := l.runnable(); {
		case next != nil:
			l.wake(next, false)
		case ended >= 0:
			l.end(l.actors[ended], sqlerr.SessionKilled)
		case sleeping >= 0:
			l.tick()
		default:
			return
		}
	}
}

// end closes a session that is running no statement.
func (l *Local) end(a *actor, cause error) {
	a.session.Close()
	if a.session, a.deadline, a.ended = nil, never, l.failure(cause); a.outcome.Err != nil && *a.outcome.Err == *a.ended {
		a.ended = nil
	}
	a.outcome = Outcome{}
}

// runnable returns an interrupted session, or else the one whose wait ended first, or nil.
func (l *Local) runnable() (next *actor) {
	var earliest uint64
	for _, a := range l.actors {
		switch {
		case a.wait == nil:
		case len(a.wait.Interrupt) > 0:
			return a
		case a.wait.Request != nil:
			if at := l.instance.Locks().Answered(a.wait.Request); at != 0 && (next == nil || at < earliest) {
				next, earliest = a, at
			}
		}
	}
	return next
}

// A collector is the session.Sink that fills in an actor's outcome.
type collector struct {
	*actor
	manner  *manner
	columns []expr.Column
}

func (c *collector) Columns(columns []expr.Column) error {
	c.columns = columns
	for _, column := range columns {
		c.outcome.Columns = append(c.outcome.Columns, column.Name)
	}
	return nil
}

func (c *collector) Row(row []value.Value) error {
	c.outcome.AddRow(len(row), func(i int) (string, bool) {
		if row[i].IsNull() {
			return "", true
		}
		return c.manner.text(row[i], c.columns[i].Type, c.session.Settings()), false
	})
	return nil
}

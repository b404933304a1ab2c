package lab

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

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
	instance *session.Instance
	database string
	actors   []*actor // in order of first appearance
	now      time.Duration
	yield    chan struct{}
	finished []Outcome // in this turn
}

// An actor is one named session.
type actor struct {
	name    string
	session *session.Session // nil while it is disconnected

	outcome  Outcome
	wait     *session.Wait // nil unless its statement is suspended
	deadline time.Duration
	resume   chan bool // receives whether the wait timed out
}

// scratchName is what outcomes call a scenario's database.
const scratchName = "db"

// NewLocal opens a stage. In memory it has a fresh database; in a data directory, the engine's first.
func NewLocal(o session.Options) (*Local, error) {
	o.ManualPurge = true
	instance, err := session.Open(o)
	if err != nil {
		return nil, err
	}
	l := &Local{instance: instance, database: o.Engine.Database, yield: make(chan struct{})}
	if o.Dir == "" {
		l.database = scratchName
	}
	if err := instance.CreateDatabase(l.database); err != nil {
		return nil, errors.Join(err, instance.Close())
	}
	return l, nil
}

// Close implements Stage.
func (l *Local) Close() error {
	for _, a := range l.actors {
		if a.session != nil {
			a.session.Kill() // all at once, so that no waiting statement gets to run
		}
	}
	l.settle()
	return l.instance.Close()
}

func (l *Local) actor(name string) *actor {
	i := slices.IndexFunc(l.actors, func(a *actor) bool { return a.name == name })
	if i < 0 {
		i, l.actors = len(l.actors), append(l.actors, &actor{name: name, resume: make(chan bool)})
	}
	return l.actors[i]
}

// Play implements Stage.
func (l *Local) Play(ctx context.Context, step Step) (Turn, error) {
	a := l.actor(step.Session)
	command, args, err := step.command(a.wait != nil)
	if err != nil {
		return Turn{}, err
	}
	l.finished = nil
	own := Outcome{Session: a.name, Statement: step.Statement}
	switch command {
	case waitCommand:
		l.passTime(a)
	case disconnectCommand, connectCommand:
		if l.disconnect(a); command == connectCommand {
			own.Err = l.connect(a, args)
		}
	default:
		if own.Err = l.connect(a, nil); own.Err == nil {
			l.start(ctx, a, own)
		}
	}
	l.settle()
	turn := Turn{Own: own}
	for _, o := range l.finished {
		if o.Session != a.name {
			turn.Resumed = append(turn.Resumed, o)
		} else if command != disconnectCommand {
			turn.Own = o
		}
	}
	turn.Own.Waiting = a.wait != nil
	return turn, nil
}

// connect logs in with a user and a password, or else as the owner of the data.
func (l *Local) connect(a *actor, credentials []string) *sqlerr.Report {
	if a.session != nil {
		return nil
	}
	engine := l.instance.Engine
	login := session.Login{Hosts: []string{"localhost"}, Database: l.database, Owner: len(credentials) == 0, Wait: func(w session.Wait) bool {
		a.wait, a.deadline = &w, l.now+w.Timeout
		l.yield <- struct{}{}
		return <-a.resume
	}}
	if credentials = append(slices.Clip(credentials), "", ""); !login.Owner {
		login.User, login.GavePassword = credentials[0], credentials[1] != ""
		login.Verify = func(verifier []byte) bool { return bytes.Equal(verifier, engine.Dialect.Verifier(credentials[1])) }
	}
	var err error
	if a.session, err = l.instance.Connect(login); err != nil {
		return engine.Dialect.Describe(err)
	}
	return nil
}

func (l *Local) disconnect(a *actor) {
	if a.session != nil {
		a.session.Kill()
		l.settle()
	}
}

func (l *Local) start(ctx context.Context, a *actor, o Outcome) {
	a.outcome = o
	s := a.session
	go func() {
		stop := context.AfterFunc(ctx, func() { s.Interrupt(sqlerr.Interrupted) })
		result, _, err := s.Query(o.Statement, false, collector{&a.outcome})
		if stop(); err != nil {
			a.outcome.Err, a.outcome.Columns, a.outcome.Rows = l.instance.Engine.Dialect.Describe(err), nil, nil
		}
		a.outcome.Affected = result.Affected
		l.finished = append(l.finished, a.outcome)
		l.yield <- struct{}{}
	}()
	<-l.yield
}

func (l *Local) wake(a *actor, timedOut bool) {
	a.wait = nil
	a.resume <- timedOut
	<-l.yield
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
			l.actors[ended].session.Close()
			l.actors[ended].session = nil
		case sleeping >= 0:
			l.tick()
		default:
			return
		}
	}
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

// tick moves the clock to the next deadline, and ends that wait.
func (l *Local) tick() {
	var next *actor
	for _, a := range l.actors {
		if a.wait != nil && (next == nil || a.deadline < next.deadline) {
			next = a
		}
	}
	if next.deadline-l.now >= time.Second {
		if l.instance.Purge(); l.runnable() != nil {
			return
		}
	}
	l.now = next.deadline
	l.wake(next, true)
}

func (l *Local) passTime(until *actor) {
	for until.wait != nil {
		l.tick()
		l.settle()
	}
}

// A collector is the session.Sink that fills in an outcome.
type collector struct{ into *Outcome }

func (c collector) Columns(columns []expr.Column) error {
	for _, column := range columns {
		c.into.Columns = append(c.into.Columns, column.Name)
	}
	return nil
}

func (c collector) Row(row []value.Value) error {
	cells := make([]string, len(row))
	for i, v := range row {
		if cells[i] = v.String(); v.Kind() == value.KindFloat { // as a real server's come through database/sql
			f, _ := strconv.ParseFloat(cells[i], 64)
			cells[i] = strconv.FormatFloat(f, 'g', -1, 64)
		}
	}
	c.into.Rows = append(c.into.Rows, cells)
	return nil
}

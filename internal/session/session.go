package session

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// A Login is a request for a session.
type Login struct {
	// ID comes from NewID; zero has one made.
	ID   uint64
	User string
	// Hosts are the names of the client's machine, the one to show first.
	Hosts    []string
	Database string
	// Owner logs in as the superuser with no account: it is for the program that opened the data.
	Owner bool
	// Unlimited admits it however many sessions there are.
	Unlimited bool
	// Verify checks the client's proof against an account's verifier, which is nil for no password.
	Verify       func(verifier []byte) bool
	GavePassword bool
	// Settings holds the names and values of variables that start, and are reset to, other than the server's.
	Settings [][2]string

	// Injection, unless nil, replaces the instance's.
	Injection *Injection

	// Wait does the session's waiting; nil is Wait.Block.
	Wait func(Wait) (timedOut bool)
	// Killed, unless nil, is called from another goroutine when the session's owner must close it.
	Killed func()
}

func (l Login) passwordAnswer() string {
	if l.GavePassword {
		return "YES"
	}
	return "NO"
}

// A Session is one connection's state.
type Session struct {
	instance *Instance
	login    Login
	loggedIn *catalog.Account // as it was then
	front    dialect.Front
	traits   expr.Traits
	client   *isolation.Client
	state    expr.State
	values   *dialect.Values
	info     dialect.Info
	// defaults are the values that the session began with.
	defaults         *dialect.Values
	variablesVersion uint64
	notices          []expr.Warning

	transaction
	control control
	block   block // idle unless it is the control
	// more is set while a statement runs that is not the last of its text.
	more      bool
	temporary map[catalog.Name]*catalog.Table
	// lockedTables is what LOCK TABLES has named, with its locks in heldTables.
	lockedTables       []ast.TableLock
	heldTables         *isolation.LockSet
	names, sharedNames *nameLocks

	schema schemaState
	journaling
	faults *faults // nil unless they are to be injected

	source  detect.Source
	watcher *detect.Watcher // nil while detection is off

	plans planCache
	key   []byte // scratch space for a key of plans
	// epoch moves when something of the session's own outdates its plans.
	epoch    uint64
	named    map[string]*Statement
	prepared int

	stop   atomic.Pointer[error] // why the running statement must end
	wake   chan struct{}
	cancel Cancel
	// slept is how long the running statement has slept, on whatever clock Login.Wait keeps.
	slept time.Duration
	// killed is set, before stop, when the session must end.
	killed atomic.Bool

	mu           sync.Mutex
	activity     dialect.Activity
	awaited      *lock.Request
	awaitedSince time.Time
}

// Connect checks a login and starts its session.
func (in *Instance) Connect(login Login) (*Session, error) {
	if err := in.halt.Err(); err != nil {
		return nil, err
	}
	account := in.keeper.Latest().Match(login.User, login.Hosts...)
	if login.Owner {
		account, login.User = in.Engine.superuser(), in.Engine.Superuser
	} else if account == nil || in.lacksPassword(account) || !login.Verify(account.Verifier) {
		return nil, sqlerr.LoginDenied.New(login.User, login.Hosts[0], login.passwordAnswer())
	} else if account.NoLogin {
		return nil, sqlerr.RoleCannotLogIn.New(login.User)
	}
	if login.ID == 0 {
		login.ID = in.NewID()
	}
	if login.Wait == nil {
		login.Wait = Wait.Block
	}
	s := &Session{instance: in, login: login, loggedIn: account, wake: make(chan struct{}, 1)}
	s.info = dialect.Info{ID: login.ID, Account: account.AccountID, Host: login.Hosts[0], Started: in.started}
	s.activity = dialect.Activity{ID: login.ID, User: login.User, Host: login.Hosts[0], Since: time.Now()}
	s.client = &isolation.Client{Park: s.park, Interrupted: s.interrupted, Conflicted: s.explain}
	s.client.ID, s.state.Interrupted, s.state.Memory = login.ID, s.interrupted, s.budget()
	s.used, s.heldTables = s.newLockSet(), s.newLockSet()
	s.names, s.sharedNames = s.newNameLocks(isolation.Exclusive), s.newNameLocks(isolation.BarWriters)
	s.block.Session, s.control = s, lenient{s}
	s.faults = cmp.Or(login.Injection, &in.injection).start(login.ID)
	s.begin()
	s.startWatching()
	s.front = in.Engine.Dialect.Attach(host{s})
	if s.traits = s.front.Traits(); s.traits.ErrorsAbort {
		s.control = &s.block
	} else if s.traits.DatabaseLocks {
		s.control = newFile(s)
	}
	var opening []string
	if opener, ok := in.Engine.Dialect.(dialect.Opener); ok {
		var err error
		if opening, err = opener.Opening(login.Settings); err != nil {
			return nil, err
		}
		login.Settings = nil
	}
	if err := s.configure(login.Settings); err != nil {
		return nil, err
	}
	if login.Database != "" {
		if err := s.Use(login.Database); err != nil {
			return nil, err
		}
	}
	for _, text := range opening {
		if _, _, err := s.Query(text, false, discard{}); err != nil {
			s.release()
			return nil, err
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	// One place is kept for an administrator, who may need it to end other sessions.
	limit := in.Globals().MaxSessions
	if account.On(catalog.Name{})&(catalog.Super|catalog.ConnectionAdmin) != 0 {
		limit++
	}
	if len(in.sessions) >= limit && !login.Unlimited {
		return nil, sqlerr.TooManySessions
	}
	in.sessions[login.ID] = s
	return s, nil
}

func (s *Session) newLockSet() *isolation.LockSet {
	return isolation.NewLockSet(s.instance.locks, s.instance.rules, s.client)
}

// begin gives the session the state of a new one.
func (s *Session) begin() {
	s.defaults = s.instance.globals.Load().Clone()
	s.values = s.defaults.Clone()
	s.client.Settings, s.state.Settings = &s.values.Locking, &s.values.Statement
	s.current = s.values.Characteristics
	s.temporary, s.named = map[catalog.Name]*catalog.Table{}, map[string]*Statement{}
	s.info.UserVariables, s.info.LastInsertID, s.prepared = map[string]dialect.UserVariable{}, 0, 0
	s.state.Reset()
	s.forgetPlans()
}

// release gives up all that the session holds. A prepared transaction lives on without it.
func (s *Session) release() {
	_ = s.instance.halt.Guard(func() error { // after a stop nobody waits for any of it
		s.leaveBranch()
		s.control.abandon()
		s.unlockTables()
		s.unlockNames()
		s.dropTemporary()
		return nil
	})
}

func (s *Session) dropTemporary() {
	dropped := s.instance.data.Begin(nil)
	for _, t := range s.temporary {
		for _, ix := range t.Indexes {
			dropped.DropIndex(ix.Data)
		}
	}
	_ = dropped.Commit() // nothing of it is durable, so it cannot fail
	clear(s.temporary)
	s.epoch++
}

// Reset makes the session as good as new, with the same account and database.
func (s *Session) Reset() {
	s.release()
	s.begin()
}

// Close ends the session, rolling back its transaction.
func (s *Session) Close() {
	s.release()
	s.instance.mu.Lock()
	defer s.instance.mu.Unlock()
	delete(s.instance.sessions, s.info.ID)
}

// ID returns the number by which KILL knows the session.
func (s *Session) ID() uint64 { return s.info.ID }

// Settings returns the session's settings, which the caller must not change.
func (s *Session) Settings() *dialect.Settings { return &s.values.Settings }

// Ended reports whether the session has been killed or released, so that its owner must close it.
func (s *Session) Ended() bool { return s.killed.Load() }

// Use selects a database.
func (s *Session) Use(database string) error {
	switch {
	case s.front.IsSystemDatabase(database):
	case s.traits.Roles && s.require(catalog.Name{Database: database}, catalog.Connect) != nil,
		!s.traits.Roles && !s.account().CanSee(database):
		return s.databaseDenied(database)
	case s.catalog().Database(database) == nil:
		return sqlerr.UnknownDatabase.New(database)
	}
	s.setDatabase(database)
	return nil
}

func (s *Session) setDatabase(database string) {
	s.info.Database, s.plans = database, planCache{}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.activity.Database = database
}

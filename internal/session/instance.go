// Package session runs the statements of a connection: it keeps the transaction's state, the
// variables and the plan cache, checks privileges, and does the waiting that the lock table calls for.
//
// An Instance is one open database with its engine. Each Session of it is for one goroutine at a
// time; only Interrupt and Kill may be called from another.
package session

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/detect"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/footprint"
	"github.com/isola/isola/internal/halt"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/store"
)

// An Engine is a dialect and a set of concurrency rules.
type Engine struct {
	// RolesNeedPasswords refuses an account that has no password, unless the superuser has none.
	RolesNeedPasswords bool
	Name               string
	Dialect            dialect.Dialect
	Rules              func(*mvcc.DB, *lock.Table, *dialect.Settings) isolation.Rules
	// Faults lists the errors that a transaction can get at a point, and that a retry cures.
	Faults func(Point, isolation.Level, *isolation.Settings) []error
	Cures  detect.Cures
	// Superuser and Database are what a new instance starts with.
	Superuser, Database string
}

// Options say what to open.
type Options struct {
	Engine *Engine
	// Dir is the data directory; without one the instance lives in memory. Files defaults to the real ones.
	Dir    string
	Files  vfs.FS
	Memory Memory
	// Globals are the server's variables; nil is the engine's defaults.
	Globals *dialect.Values
	Log     *slog.Logger
	// ManualPurge leaves purging to calls of Purge.
	ManualPurge bool
	Injection   Injection
	// Detect, unless nil, turns the detector on.
	Detect *detect.Options
	// Meter, unless nil, counts commits, failures and waits.
	Meter Meter
	// Footprints, unless nil, records what statements touch. It needs ManualPurge.
	Footprints *footprint.Recorder
	// Trees, unless nil, holds the statements that other instances have parsed.
	Trees *Trees
	// template, unless nil, is what the instance starts as.
	template *Template
}

// An Instance is an open database.
type Instance struct {
	Engine *Engine
	Log    *slog.Logger
	// Gate, unless nil, schedules every session. It is set before the first connects.
	Gate Gate

	store   store.Store // nil in memory
	data    *mvcc.DB
	locks   *lock.Table
	rules   isolation.Rules
	keeper  *catalog.Keeper
	halt    *halt.Switch
	started time.Time
	memory  Memory
	globals atomic.Pointer[dialect.Values] // replaced under mu, never changed

	numbered atomic.Int64 // counts the transactions that have asked for an ID

	detector *detect.Detector // nil while detection is off
	meter    Meter            // likewise

	trees     *Trees
	injection Injection
	conflicts conflictLog

	// publishing makes one step of a commit and its new catalog, for those who pin both together.
	publishing sync.RWMutex

	mu       sync.Mutex
	lastID   uint64
	sessions map[uint64]*Session
	branches map[branchKey]*branch
}

// Open opens or creates an instance, and brings back its prepared transactions.
func Open(o Options) (*Instance, error) {
	in := &Instance{
		Engine: o.Engine, Log: o.Log, locks: lock.NewTable(), started: time.Now(), injection: o.Injection, trees: o.Trees,
		sessions: map[uint64]*Session{}, branches: map[branchKey]*branch{},
	}
	if in.Log == nil {
		in.Log = slog.New(slog.DiscardHandler)
	}
	if o.Detect != nil {
		in.detector = detect.New(*o.Detect)
	}
	if o.Globals == nil {
		o.Globals = dialect.Defaults(o.Engine.Dialect)
	}
	if o.Files == nil {
		o.Files = vfs.Default
	}
	in.memory = o.Memory.Or(DefaultMemory)
	buffers, segments := in.memory.divideCache()
	storage := mvcc.Options{CacheSize: segments, VersionBudget: int64(in.memory.Versions), ManualPurge: o.ManualPurge, Footprints: o.Footprints}
	storage.Halt = in.watchForPanics()
	if in.locks.Footprints = o.Footprints; o.template != nil {
		storage.Image = o.template.image
	}
	var err error
	if o.Dir != "" {
		if storage.Store, err = store.Open(o.Files, o.Dir, o.Engine.Name, buffers, in.Log); err != nil {
			return nil, err
		}
	}
	in.globals.Store(o.Globals.Clone())
	in.store, in.meter = storage.Store, o.Meter
	in.data = mvcc.Open(storage)
	in.rules = o.Engine.Rules(in.data, in.locks, &o.Globals.Settings)
	if o.template != nil {
		in.keeper = o.template.catalog.Clone(in.data)
	} else if in.keeper, err = catalog.Load(in.data); err == nil {
		err = in.restoreBranches()
	}
	if err != nil {
		return nil, errors.Join(err, in.data.Close())
	}
	return in, nil
}

// Close closes the data. Every session must have been closed.
func (in *Instance) Close() error { return in.data.Close() }

// StopSessions fails every session's running and later statements. It comes before any is closed,
// so that one's rollback does not let another's waiting statement commit unseen.
func (in *Instance) StopSessions() {
	for _, s := range in.allSessions() {
		s.killed.Store(true)
		s.Interrupt(sqlerr.SessionKilled)
	}
}

// Purge removes the versions and deleted entries that no snapshot needs.
func (in *Instance) Purge() { in.data.Purge() }

// Locks returns the lock table, for looking at.
func (in *Instance) Locks() *lock.Table { return in.locks }

// Globals returns the server's settings as they are now.
func (in *Instance) Globals() *dialect.Settings { return &in.globals.Load().Settings }

// IsNew reports whether the instance has yet to get an account.
func (in *Instance) IsNew() bool { return len(in.keeper.Latest().Accounts()) == 0 }

// CreateDatabase makes a database, unless there is one of that name.
func (in *Instance) CreateDatabase(name string) error {
	return in.keeper.Commit(in.data.Begin(nil), func(d *catalog.Draft) error {
		if d.Database(name) == nil {
			d.PutDatabase(&catalog.Database{Name: name, Collation: in.Engine.Dialect.Collation()})
		}
		return nil
	})
}

// superuser returns an account with every privilege and no password.
func (e *Engine) superuser() *catalog.Account {
	return &catalog.Account{AccountID: catalog.AccountID{User: e.Superuser, Host: "%"}, Grants: []catalog.Grant{{Privileges: catalog.AllPrivileges}}}
}

// SetSuperuser gives the engine's superuser a password and every privilege, creating the account
// if need be. A new instance also gets its first database.
func (in *Instance) SetSuperuser(password string) error {
	if in.IsNew() {
		if err := in.CreateDatabase(in.Engine.Database); err != nil {
			return err
		}
	}
	account := in.Engine.superuser()
	account.Verifier = in.Engine.Dialect.Verifier(password)
	return in.keeper.Commit(in.data.Begin(nil), func(d *catalog.Draft) error {
		d.PutAccount(account)
		return nil
	})
}

// NewID returns an ID that no session has had.
func (in *Instance) NewID() uint64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.lastID++
	return in.lastID
}

func (in *Instance) session(id uint64) *Session {
	in.data.Footprints().TouchEverything()
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.sessions[id]
}

func (in *Instance) allSessions() []*Session {
	in.data.Footprints().TouchEverything()
	in.mu.Lock()
	defer in.mu.Unlock()
	var all []*Session
	for _, id := range slices.Sorted(maps.Keys(in.sessions)) {
		all = append(all, in.sessions[id])
	}
	return all
}

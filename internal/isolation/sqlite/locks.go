package sqlite

import (
	"time"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sqlerr"
)

// The modes. They start past those of schema changes, which under one writer block nobody.
const (
	shared    lock.Mode = 32 + iota // reads, under a rollback journal
	reserved                        // is the writer
	pending                         // keeps out new readers
	exclusive                       // has seen the last reader leave

	readTable // these two are within the shared cache
	writeTable
)

var modeNames = map[lock.Mode]string{
	shared: "SHARED", reserved: "RESERVED", pending: "PENDING", exclusive: "EXCLUSIVE", readTable: "read", writeTable: "write",
}

func (*rules) DescribeMode(l lock.Lock) string {
	if name, ok := modeNames[l.Mode]; ok {
		return name
	}
	return "schema"
}

var (
	database = lock.Resource{Space: isolation.SpaceDatabase, Key: "main"}
	// Each transaction in the shared cache reads schema, and its one writer writes turn.
	schema = isolation.TableResource("", "sqlite_master")
	turn   = isolation.TableResource("", "of the shared cache")
)

// No wait can close a cycle: a reader never waits to become the writer.
var family = &lock.Family{
	Blocks: func(want, other *lock.Request, _ bool) bool {
		if !other.Granted() {
			return false
		}
		switch want.Mode {
		case shared:
			return other.Mode == pending && !sameCache(want, other)
		case reserved:
			return other.Mode == reserved
		case exclusive:
			return other.Mode == shared && !sameCache(want, other)
		case readTable:
			return other.Mode == writeTable
		case writeTable:
			return other.Mode >= readTable
		}
		return false
	},
	Missing: func(want, held lock.Mode) lock.Mode {
		if want == held {
			return 0
		}
		return want
	},
	Weight: func(*lock.Request) int { return 0 },
}

func sameCache(a, b *lock.Request) bool {
	return a.Holder.Owner.(*connection).inCache && b.Holder.Owner.(*connection).inCache
}

func (c *connection) acquire(resource lock.Resource, mode lock.Mode, options lock.Options, timeout time.Duration) error {
	if timeout <= 0 {
		options |= lock.NoWait
	}
	c.locked = true
	switch outcome, r := c.locks.Acquire(&c.holder, resource, mode, options); {
	case r != nil:
		return c.client.Await(c.locks, r, timeout)
	case outcome == lock.Blocked:
		return sqlerr.LockTimeout
	}
	return nil
}

func (c *connection) await(mode lock.Mode) error {
	return c.acquire(database, mode, 0, c.client.Settings.RowLockTimeout)
}

func (c *connection) lockInCache(resource lock.Resource, mode lock.Mode, options lock.Options) error {
	if c.inCache && c.acquire(resource, mode, options, 0) != nil {
		return sqlerr.TableLocked.New(resource.Key)
	}
	return nil
}

func (c *connection) Unlock() {
	if c.leaving {
		c.logMu.Lock()
		c.leavingLog, c.leaving = false, false
		c.logMu.Unlock()
	}
	if c.locked {
		c.locks.ReleaseTo(&c.holder, 0)
		c.locked = false
	}
}

// logged reports whether the database has a write-ahead log, and if so keeps it that way.
func (c *connection) logged() bool {
	if !c.usesLog && c.wal() {
		c.logMu.Lock()
		defer c.logMu.Unlock()
		if c.usesLog = c.wal() && !c.leavingLog; c.usesLog {
			c.logUsers++
		}
	}
	return c.usesLog
}

func (c *connection) Close() {
	c.logMu.Lock()
	defer c.logMu.Unlock()
	if c.usesLog {
		c.usesLog = false
		c.logUsers--
	}
}

func (c *connection) CheckSchema() error {
	if !c.locked {
		c.inCache = c.client.Settings.SharedCache
	}
	return c.lockInCache(schema, readTable, lock.Implicit)
}

func (c *connection) Claim(want isolation.Access) error {
	if c.access >= want {
		return nil
	}
	if !c.locked {
		c.inCache = c.client.Settings.SharedCache
	}
	mark := 0
	if c.locked {
		mark = c.locks.Mark(&c.holder)
	}
	err := c.lockInCache(schema, readTable, 0)
	if err == nil && want < isolation.WriteAccess {
		err = c.claimRead(want)
	} else if err == nil {
		err = c.claimWrite(want)
	}
	if err != nil {
		if c.barring {
			c.barred.Store(false)
		}
		c.pending, c.barring = false, false
		c.locks.ReleaseTo(&c.holder, mark)
		return err
	}
	if c.access = want; c.inCache && want >= isolation.WriteAccess {
		c.cacheWriter.Store(c.data)
	}
	return nil
}

// claimRead spares a lone statement the lock table. Its snapshot puts it wholly before any commit
// that is under way, so the two need not wait for each other.
func (c *connection) claimRead(want isolation.Access) error {
	if c.logged() || want == isolation.Glance && !c.barred.Load() {
		return nil
	}
	err := c.await(shared)
	c.logged() // the wait may have been for a change of journal
	return err
}

func (c *connection) claimWrite(want isolation.Access) error {
	if err := c.lockInCache(turn, writeTable, 0); err != nil {
		return err
	}
	timeout := c.client.Settings.RowLockTimeout
	if c.access != isolation.NoAccess { // the writer may be waiting for this very reader
		timeout = 0
	}
	if err := c.acquire(database, reserved, 0, timeout); err != nil {
		return err
	}
	if c.followCache(); c.snapshot != nil && c.seen != c.version.Load() {
		return &isolation.Conflict{Err: sqlerr.StaleSnapshot.New(database.Key), Changed: database, Changer: c.lastWriter.Load()}
	}
	if logged := c.logged(); want < isolation.SoleAccess {
		return nil
	} else if err := c.lockInCache(schema, writeTable, 0); err != nil || logged {
		return err
	}
	c.bar()
	return c.exclude()
}

func (c *connection) bar() {
	c.barring = true
	c.barred.Store(true)
}

// exclude keeps out new readers, even if it fails, and waits for the others to leave.
func (c *connection) exclude() (err error) {
	if c.exclusive {
		return nil
	}
	if !c.pending {
		c.locks.Grant(&c.holder, database, pending)
		c.pending = true
	}
	if err = c.acquire(database, exclusive, 0, 0); err != nil {
		c.bar()
		err = c.await(exclusive)
	}
	c.exclusive = err == nil
	return err
}

func (c *connection) ClaimCommit() error {
	if c.access < isolation.WriteAccess || c.logged() {
		return nil
	}
	return c.exclude()
}

func (c *connection) ClaimTable(table lock.Resource, write bool) error {
	switch {
	case write:
		return c.lockInCache(table, writeTable, 0)
	case c.readsDirty():
		return nil
	}
	return c.lockInCache(table, readTable, 0)
}

func (c *connection) ClaimSchema() error {
	err := c.lockInCache(schema, writeTable, 0)
	c.dirty = c.dirty || err == nil
	return err
}

func (c *connection) Monopolize() error {
	if err := c.Claim(isolation.SoleAccess); err != nil || !c.usesLog {
		return err
	}
	c.logMu.Lock()
	alone := c.logUsers == 1
	if alone {
		c.logUsers, c.usesLog, c.leavingLog, c.leaving = 0, false, true, true
	}
	c.logMu.Unlock()
	if !alone {
		return sqlerr.LockTimeout
	}
	c.bar()
	return c.exclude()
}

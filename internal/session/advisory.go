package session

import (
	"errors"
	"time"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sqlerr"
)

func nameResource(name string) lock.Resource {
	return lock.Resource{Space: isolation.SpaceName, Key: name}
}

// nameLocks are the advisory locks that a session has in one mode. They outlast its transactions.
type nameLocks struct {
	mode  lock.Mode
	set   *isolation.LockSet
	holds map[string]int
}

func (s *Session) newNameLocks(mode lock.Mode) *nameLocks {
	return &nameLocks{mode, s.newLockSet(), map[string]int{}}
}

func (l *nameLocks) lock(name string, timeout time.Duration) error {
	err := l.set.Lock(nameResource(name), l.mode, timeout)
	if err == nil {
		l.holds[name]++
	}
	return err
}

func (l *nameLocks) unlock(name string) bool {
	holds := l.holds[name]
	if holds > 1 {
		l.holds[name]--
	} else if delete(l.holds, name); holds == 1 {
		l.set.Release(nameResource(name))
	}
	return holds > 0
}

func (s *Session) unlockNames() (holds int) {
	for _, l := range []*nameLocks{s.names, s.sharedNames} {
		for _, n := range l.holds {
			holds += n
		}
		clear(l.holds)
		l.set.ReleaseTo(0)
	}
	return holds
}

func (h host) LockName(name string, timeout time.Duration) error {
	err := h.names.lock(name, timeout)
	if errors.Is(err, sqlerr.Deadlock) {
		return sqlerr.NamedLockDeadlock // which leaves the transaction alone
	}
	return err
}

func (h host) UnlockName(name string) bool { return h.names.unlock(name) }
func (h host) UnlockNames() int            { return h.unlockNames() }

func (h host) NameHolder(name string) (id uint64, held bool) {
	for _, l := range h.instance.locks.Holders(nameResource(name)) {
		return l.Client, true
	}
	return 0, false
}

func (h host) namesFor(a dialect.AdvisoryLock) *nameLocks {
	if a.Shared {
		return h.sharedNames
	}
	return h.names
}

func (h host) Advise(a dialect.AdvisoryLock) (_ bool, err error) {
	names, timeout := h.namesFor(a), h.objectTimeout(nil)
	if a.Try {
		timeout = 0
	}
	if a.Transaction {
		err = h.used.Lock(nameResource(a.Key), names.mode, timeout)
	} else {
		err = names.lock(a.Key, timeout)
	}
	if a.Try && errors.Is(err, sqlerr.LockTimeout) {
		return false, nil
	}
	return err == nil, err
}

func (h host) Unadvise(a dialect.AdvisoryLock) bool { return h.namesFor(a).unlock(a.Key) }
func (h host) UnadviseAll()                         { h.unlockNames() }

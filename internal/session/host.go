package session

import (
	"errors"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
)

// A host is a session as dialect.Host.
type host struct{ *Session }

func (h host) State() *expr.State          { return &h.state }
func (h host) Info() *dialect.Info         { return &h.info }
func (h host) Catalog() *catalog.Catalog   { return h.catalog() }
func (h host) Account() *catalog.Account   { return h.account() }
func (h host) Prepared() []ast.XID         { return h.instance.preparedXIDs() }
func (h host) Sleep(d time.Duration) error { return h.park(nil, d) }

func (h host) Values(global bool) *dialect.Values {
	if global {
		return h.instance.globals.Load()
	}
	return h.values
}

func (h host) Table(name catalog.Name) (*catalog.Table, error) {
	name, err := qualify(name, h.info.Database)
	if t := h.temporary[name]; t != nil || err != nil {
		return t, err
	}
	if err := h.require(name, 0); err != nil {
		return nil, err
	}
	if t := h.catalog().Table(name); t != nil {
		return t, nil
	}
	return nil, sqlerr.UnknownTable.New(name.Database, name.Table)
}

func (h host) Sessions() (all []dialect.Activity) {
	seesAll := h.account().On(catalog.Name{})&catalog.Process != 0
	for _, other := range h.instance.allSessions() {
		if seesAll || other.info.Account == h.info.Account {
			other.mu.Lock()
			all = append(all, other.activity)
			other.mu.Unlock()
		}
	}
	return all
}

func nameResource(name string) lock.Resource {
	return lock.Resource{Space: isolation.SpaceName, Key: name}
}

func (h host) LockName(name string, timeout time.Duration) error {
	err := h.heldNames.Lock(nameResource(name), isolation.Exclusive, timeout)
	if err == nil {
		h.names[name]++
	} else if errors.Is(err, sqlerr.Deadlock) {
		return sqlerr.NamedLockDeadlock // which leaves the transaction alone
	}
	return err
}

func (h host) UnlockName(name string) bool {
	holds := h.names[name]
	if holds > 1 {
		h.names[name]--
	} else if delete(h.names, name); holds == 1 {
		h.heldNames.Release(nameResource(name))
	}
	return holds > 0
}

func (h host) UnlockNames() (holds int) {
	for _, n := range h.names {
		holds += n
	}
	clear(h.names)
	h.heldNames.ReleaseTo(0)
	return holds
}

func (h host) NameHolder(name string) (id uint64, held bool) {
	for _, l := range h.instance.locks.Holders(nameResource(name)) {
		return l.Client, true
	}
	return 0, false
}

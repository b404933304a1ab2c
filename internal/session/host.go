package session

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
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
	name, err := h.qualify(name, h.info.Database)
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

func (h host) TransactionStart() time.Time { return h.block.started }

// TransactionID counts on from the instance's start in microseconds, and so rises across restarts.
func (h host) TransactionID() int64 {
	if h.block.id == 0 {
		h.block.id = h.instance.started.UnixMicro() + h.instance.numbered.Add(1)
	}
	return h.block.id
}

func (h host) Assign(name string, v value.Value, local bool) error {
	return h.block.assign(name, v, local)
}

func (h host) Blockers(session uint64) (ids []uint64) {
	other, locks := h.instance.session(session), h.instance.locks
	if other == nil {
		return nil
	}
	other.mu.Lock()
	r := other.awaited
	other.mu.Unlock()
	if r == nil {
		return nil
	}
	for _, l := range locks.Blockers(r) {
		if !slices.Contains(ids, l.Client) {
			ids = append(ids, l.Client)
		}
	}
	if locks.Answered(r) != 0 { // it has yet to wake
		return nil
	}
	return ids
}

func (h host) Signal(session uint64, terminate bool) (found bool, err error) {
	err = h.kill(&ast.Kill{QueryOnly: !terminate}, value.Uint(session))
	if errors.Is(err, sqlerr.UnknownSession) {
		return false, nil
	}
	return true, err
}

func (h host) Temporaries() []*catalog.Table {
	return slices.SortedFunc(maps.Values(h.temporary), func(a, b *catalog.Table) int { return cmp.Compare(a.Number(), b.Number()) })
}

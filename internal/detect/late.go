package detect

import (
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

// A lateObserver is the observer of a LateLocker.
type lateObserver struct {
	*observer
	late isolation.LateLocker
}

// LockRow notes that a newer version has taken the place of the one that the scan read.
func (o lateObserver) LockRow(ix *isolation.Index, key string, how isolation.RowLock) (isolation.Row, isolation.Found, error) {
	row, found, err := o.late.LockRow(ix, key, how)
	switch {
	case err != nil:
	case how.SkipLocked:
		if r, ok := o.skipping[ix.Data]; ok && found != isolation.Gone {
			o.glance(r, ix, only(key))
		}
	case found == isolation.Newer || found == isolation.Gone:
		o.record(ix, 1, func(_ *txn, s *statement) {
			if s.rechecked == nil {
				s.rechecked = map[rowID]tick{}
			}
			s.rechecked[rowID{ix.Data, strings.Clone(key)}] = o.now()
		})
	}
	return row, found, err
}

func (o lateObserver) FindConflict(ix *isolation.Index, unique string, then isolation.Strength) (mvcc.Entry, bool, error) {
	e, found, err := o.late.FindConflict(ix, unique, then)
	o.checkUnique(ix, unique, found)
	return e, found, err
}

// A connection is the observer of a Connection.
type connection struct {
	lateObserver
	claims
}

// claims holds what a Connection has beyond a LateLocker.
type claims struct{ inner isolation.Connection }

func (c claims) Claim(a isolation.Access) error                     { return c.inner.Claim(a) }
func (c claims) ClaimTable(t lock.Resource, write bool) error       { return c.inner.ClaimTable(t, write) }
func (c claims) ClaimSchema() error                                 { return c.inner.ClaimSchema() }
func (c claims) CheckSchema() error                                 { return c.inner.CheckSchema() }
func (c claims) LastRow(ix *isolation.Index) (isolation.Row, error) { return c.inner.LastRow(ix) }
func (c claims) ClaimCommit() error                                 { return c.inner.ClaimCommit() }
func (c claims) Monopolize() error                                  { return c.inner.Monopolize() }
func (c claims) Unlock()                                            { c.inner.Unlock() }
func (c claims) Close()                                             { c.inner.Close() }

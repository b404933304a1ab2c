package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/isola/isola/internal/inspect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/journal"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/mvcc"
)

// maxStatements is how many of a transaction's statements are shown.
const maxStatements = 32

var _ inspect.Source = (*Instance)(nil)

func (s *Session) viewer() inspect.Viewer {
	return inspect.Viewer{All: s.instance, Account: s.account()}
}

func (h host) Inspect() inspect.Source { return h.viewer() }

// eachUncommitted visits the uncommitted changes to the tables that have been committed, by index and key.
func (d *describer) eachUncommitted(visit func(what lock.Resource, clustered bool, a mvcc.Authorship)) {
	for _, db := range d.catalog.Databases() {
		for _, t := range d.catalog.Tables(db.Name) {
			for _, ix := range t.Indexes {
				changes := ix.Data.Uncommitted()
				slices.SortFunc(changes, func(a, b mvcc.Authorship) int { return strings.Compare(a.Key, b.Key) })
				for _, a := range changes {
					visit(lock.Resource{Space: uint64(ix.Data.ID()), Key: a.Key}, ix.Clustered(), a)
				}
			}
		}
	}
}

// Transactions implements inspect.Source. A statement outside any transaction counts as one.
func (in *Instance) Transactions() (all []inspect.Transaction) {
	d := in.describer(in.keeper.Latest(), maxStatements)
	locks, rows := map[uint64]int{}, map[*journal.Journal]int{}
	for _, l := range in.locks.All() {
		if l.Granted {
			locks[l.Client]++
		}
	}
	d.eachUncommitted(func(_ lock.Resource, clustered bool, a mvcc.Authorship) {
		if clustered {
			rows[a.Journal]++
		}
	})
	for _, s := range in.allSessions() {
		s.mu.Lock()
		a, j := s.activity, s.client.Journal
		s.mu.Unlock()
		t := inspect.Transaction{Party: d.party(j), Statement: a.Statement, Locks: locks[a.ID], RowsChanged: rows[j]}
		switch {
		case t.Session == 0:
			continue
		case a.Waiting:
			t.State = inspect.Waiting
		case a.Statement != "":
			t.State = inspect.Running
		case a.Failed:
			t.State = inspect.Failed
		case a.InTransaction:
			t.State = inspect.Idle
		default:
			continue
		}
		all = append(all, t)
	}
	for _, j := range in.preparedJournals() {
		all = append(all, inspect.Transaction{Party: d.party(j), State: inspect.Prepared, RowsChanged: rows[j]})
	}
	return all
}

// AllLocks implements inspect.Source. They come by session, with the implicit ones last.
func (in *Instance) AllLocks() (all []inspect.Lock) {
	d := in.describer(in.keeper.Latest(), 0)
	gaps, hasGaps := in.rules.(isolation.GapLocker)
	covered := map[lock.Resource]bool{} // what its writer has a recorded lock on
	for _, l := range in.locks.All() {
		all = append(all, inspect.Lock{Target: d.locked(l), Claim: d.claim(l)})
		change := true
		if hasGaps {
			_, change = gaps.Covers(l)
		}
		covered[l.Resource] = covered[l.Resource] || change && l.Granted
	}
	if _, locksNoRows := in.rules.(isolation.Connector); locksNoRows {
		return all
	}
	d.eachUncommitted(func(what lock.Resource, clustered bool, a mvcc.Authorship) {
		if covered[what] || !clustered && !hasGaps {
			return
		}
		l := inspect.Lock{Target: d.target(what), Claim: d.write(a.Journal, a.Change), Implicit: true}
		if l.Mode = "new row"; hasGaps {
			l.Mode = in.rules.DescribeMode(lock.Lock{Resource: what, Mode: gaps.ImplicitMode()})
		}
		all = append(all, l)
	})
	slices.SortStableFunc(all, func(a, b inspect.Lock) int { return cmp.Compare(a.Session, b.Session) })
	return all
}

// LockWaits implements inspect.Source.
func (in *Instance) LockWaits() (all []inspect.Wait) {
	d := in.describer(in.keeper.Latest(), 0)
	for _, s := range in.allSessions() {
		s.mu.Lock()
		r, since := s.awaited, s.awaitedSince
		s.mu.Unlock()
		if r == nil {
			continue
		}
		for _, w := range in.locks.Waits(r) {
			all = append(all, inspect.Wait{Edge: d.wait(w), Since: since})
		}
	}
	return all
}

// DescribeWait says whose locks a request waits for, such as "for T1's X record lock on item.PRIMARY (1)".
func (in *Instance) DescribeWait(r *lock.Request, name inspect.Namer) string {
	d := in.describer(in.keeper.Latest(), 0)
	var blockers []inspect.Claim
	for _, l := range in.locks.Blockers(r) {
		blockers = append(blockers, d.claim(l))
	}
	return "for " + name.Whose(blockers...) + " on " + d.target(r.Resource).String()
}

// preparedJournals has nil for each transaction that an earlier run prepared.
func (in *Instance) preparedJournals() (journals []*journal.Journal) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, b := range in.branches {
		if b.state == prepared {
			journals = append(journals, b.txn.Data().Journal)
		}
	}
	return journals
}

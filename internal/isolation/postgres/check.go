package postgres

import (
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sqlerr"
)

var checkStrengths = [...]isolation.Strength{
	isolation.Share: isolation.KeyShare, isolation.Lock: isolation.ForUpdate,
	isolation.Update: isolation.NoKeyUpdate, isolation.Delete: isolation.ForUpdate,
}

// CheckKey takes a snapshot of its own, except to look up a parent from REPEATABLE READ up. At
// those levels it may find a child that the transaction cannot see, but not change it.
func (t *txn) CheckKey(s *isolation.Scan, span isolation.Span) error {
	view := t.snapshot.View
	if !t.repeatable() || !s.Lookup {
		latest := t.data.Snapshot()
		defer latest.Release()
		view = latest.View
		if err := t.trackLatest(s.Index, span.Range, s.Match); err != nil {
			return err
		}
	}
	rows, check := s.Index.Rows, *s
	how := isolation.RowLock{Strength: checkStrengths[s.Intent], ToWrite: s.Intent >= isolation.Update}
	check.Match = func(row isolation.Row) (bool, error) {
		if matched, err := s.Match(row); !matched || err != nil {
			return false, err
		}
		locked, found, err := t.lockRow(rows, row.Key, how, view)
		if err == nil && found != isolation.Gone && how.ToWrite {
			err = t.checkVisible(rows, row.Key)
		}
		switch {
		case err != nil || found == isolation.Gone:
			return false, err
		case locked == row:
			return true, nil
		case !s.Index.Clustered():
			if key := s.Index.KeyOf(locked); key < span.Low || key >= span.High {
				return false, nil
			}
		}
		return s.Match(locked)
	}
	err := t.scan(&check, span, view)
	s.Batch = check.Batch
	return err
}

// checkVisible fails if the level forbids acting on a row's current version.
func (t *txn) checkVisible(rows *isolation.Index, key string) error {
	if !t.repeatable() {
		return nil
	}
	view := t.snapshot.View
	h, err := rows.Data.History(key, view)
	seen := !h.Changed
	if seen && err == nil && !rows.Data.ExistsIn(view) { // the table has been rewritten
		_, seen, err = rows.RowOf(mvcc.Entry{Key: key}, view.Unsettled())
	}
	if !seen && err == nil {
		return rows.Outdated(key, sqlerr.StaleSnapshot.New(rows.Table))
	}
	return err
}

// trackLatest is for a check that reads r past the snapshot. Its answer may rest on a change that
// the snapshot lacks, to an entry or else to a row that matched. Its writer must then come first in
// any serial order.
func (t *txn) trackLatest(ix *isolation.Index, r mvcc.Range, match func(isolation.Row) (bool, error)) (err error) {
	if t.serial == nil {
		return nil
	}
	var missed []mvcc.Miss
	batch := make([]mvcc.Entry, 0, 4)
	for view := t.snapshot.Noting(&missed); !r.Empty(); {
		if _, r, err = ix.Data.Read(batch, r, false, view); err != nil {
			return err
		}
	}
	for _, m := range missed {
		writer, relied := m.Writer.Owner.(*txn).serial, m.Deleted
		if writer == nil || m.Writer.Active() {
			continue
		}
		if ix.Clustered() {
			var row isolation.Row
			if row, relied, err = ix.RowOf(mvcc.Entry{Key: m.Key}, t.snapshot.View); relied {
				relied, err = match(row)
			}
		}
		if relied && err == nil {
			err = t.serial.Follows(writer, resource(m.Index, m.Key))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

package postgres

import (
	"errors"
	"slices"
	"strings"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
)

// CanUse is always true, because a scan makes up for an index that is too new.
func (*txn) CanUse(*isolation.Index) bool { return true }

func (t *txn) Traces(isolation.Intent) bool {
	return t.level == isolation.Serializable && (t.serial == nil || t.serial.Tracked())
}

func (t *txn) Scan(s *isolation.Scan, span isolation.Span) error { return t.scan(s, span, t.view()) }

func (t *txn) scan(s *isolation.Scan, span isolation.Span, view mvcc.View) error {
	switch ix := s.Index; {
	case !ix.Rows.Data.ExistsIn(view):
		view = view.Unsettled() // a table that was rewritten after the snapshot looks empty
	case !ix.Clustered() && !ix.Data.BuiltFor(view):
		return t.scanWithoutIndex(s, span, view)
	}
	if t.serial != nil && t.serial.Tracked() {
		return t.scanTracked(s, span, view)
	}
	return s.ReadView(t.client, span, view, false)
}

// scanWithoutIndex gives what the index would if it had been there at the view's moment.
func (t *txn) scanWithoutIndex(s *isolation.Scan, span isolation.Span, view mvcc.View) error {
	type keyed struct {
		key string
		row isolation.Row
	}
	var rows []keyed
	whole := &isolation.Scan{Index: s.Index.Rows, Match: func(row isolation.Row) (bool, error) {
		if key := s.Index.KeyOf(row); key >= span.Low && key < span.High {
			rows = append(rows, keyed{key, row})
		}
		return false, nil
	}}
	if err := t.scan(whole, isolation.Span{Range: mvcc.Everything}, view); err != nil {
		return err
	}
	if slices.SortFunc(rows, func(a, b keyed) int { return strings.Compare(a.key, b.key) }); s.Reverse {
		slices.Reverse(rows)
	}
	for _, r := range rows {
		if _, err := s.Offer(r.row); err != nil {
			return err
		}
	}
	return nil
}

// scanTracked marks the span before it reads. So a writer either finds the mark or has left a
// version for the scan to miss.
func (t *txn) scanTracked(s *isolation.Scan, span isolation.Span, view mvcc.View) error {
	ix, tracked := s.Index, *s
	var missed []mvcc.Miss
	var last isolation.Row
	tracked.Match = func(row isolation.Row) (bool, error) {
		err := t.serial.CheckRead()
		if last = row; err == nil && len(missed) > 0 {
			missed, err = t.reportMisses(ix, missed, scanned(s, span.Range, row))
		}
		if err != nil {
			return false, err
		}
		return s.Match(row)
	}
	t.serial.StartScan(ix, span.Range)
	err := tracked.ReadView(t.client, span, view.Noting(&missed), false)
	if s.Batch = tracked.Batch; err == nil {
		_, err = t.reportMisses(ix, missed, span.Range)
	} else if errors.Is(err, isolation.ErrStop) {
		span.Range = scanned(s, span.Range, last)
	}
	t.serial.EndScan(span.Range)
	return err
}

// scanned returns the part of r that a scan has covered when it comes to a row.
func scanned(s *isolation.Scan, r mvcc.Range, row isolation.Row) mvcc.Range {
	key := row.Key
	if !s.Index.Clustered() {
		key = s.Index.KeyOf(row)
	}
	if s.Reverse {
		r.Low = key
	} else {
		r.High = mvcc.After(key)
	}
	return r
}

// reportMisses tells of the changes that a scan of ix has passed over, and returns those that it
// has only read ahead to. Through a secondary index a row matters as the one version that was read.
func (t *txn) reportMisses(ix *isolation.Index, missed []mvcc.Miss, covered mvcc.Range) ([]mvcc.Miss, error) {
	ahead := missed[:0]
	for _, m := range missed {
		writer, ofEntry := m.Writer.Owner.(*txn).serial, m.Index == ix.Data
		switch {
		case writer == nil, !ofEntry && !m.Next, ofEntry && m.Deleted && !ix.Clustered():
		case ofEntry && (m.Key < covered.Low || m.Key >= covered.High):
			ahead = append(ahead, m)
		default:
			if err := t.serial.Missed(writer, resource(m.Index, m.Key)); err != nil {
				return nil, err
			}
		}
	}
	return ahead, nil
}

func (t *txn) Sight(*isolation.Scan) (isolation.Sight, mvcc.View) {
	return isolation.OfSnapshot, t.view()
}

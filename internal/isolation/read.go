package isolation

import (
	"slices"

	"github.com/isola/isola/internal/mvcc"
)

// A scan reads ahead by firstBatch entries, as it may soon be stopped, and later by up to lastBatch.
const (
	firstBatch = 16
	lastBatch  = 256
)

// ReadView emits the matching rows of a span as a view sees them, taking no lock.
//
// A secondary index has versions of its own, which agree with the rows' in a view of committed
// data. They need not if the view holds uncommitted work: the reader may have changed a row whose
// entry is newer than its snapshot. Then, with verify, the row decides which entries count.
func (s *Scan) ReadView(c *Client, span Span, view mvcc.View, verify bool) error {
	ix := s.Index
	if span.Unique && ix.Clustered() {
		return s.offerKeys([]Row{{Key: span.Low}}, view)
	}
	entryView := view
	if verify = verify && !ix.Clustered(); verify {
		entryView = mvcc.AnyRecord
	}
	for rest, size := span.Range, firstBatch; !rest.Empty(); size = min(8*size, lastBatch) {
		err := c.Interrupted()
		if err != nil {
			return err
		}
		var batch []mvcc.Entry
		s.Batch = slices.Grow(s.Batch[:0], size)
		if batch, rest, err = ix.Data.Read(s.Batch[:0:size], rest, s.Reverse, entryView); err != nil {
			return err
		}
		switch {
		case ix.Clustered():
			err = s.offerAll(batch)
		case verify || view.IsNoting(): // a row that is only read ahead must not count as passed over
			err = s.offerEach(batch, view, verify)
		case s.Rebuild != nil:
			for i, e := range batch {
				batch[i] = Row{Key: ix.RowKey(e.Key, e.Value), Value: s.Rebuild(e.Key)}
			}
			err = s.offerAll(batch)
		default:
			for i, e := range batch {
				batch[i].Key = ix.RowKey(e.Key, e.Value)
			}
			err = s.offerKeys(batch, view)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Forget drops what the scan has read ahead.
func (s *Scan) Forget() {
	clear(s.Batch[:cap(s.Batch)])
	s.cursor = mvcc.Cursor{}
}

// offerKeys fetches the rows with the given keys together.
func (s *Scan) offerKeys(rows []Row, view mvcc.View) error {
	if err := s.cursor.Fetch(s.Index.Rows.Data, rows, view); err != nil {
		return err
	}
	return s.offerAll(rows)
}

// offerAll passes over the rows that a fetch has not found.
func (s *Scan) offerAll(rows []Row) error {
	for _, row := range rows {
		if row.Key == "" {
			continue
		}
		matched, err := s.Match(row)
		if matched && err == nil {
			err = s.Emit()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// offerEach fetches the row of each entry only when its turn has come.
func (s *Scan) offerEach(entries []mvcc.Entry, view mvcc.View, verify bool) error {
	ix := s.Index
	for _, e := range entries {
		row := []Row{{Key: ix.RowKey(e.Key, e.Value)}}
		err := s.cursor.Fetch(ix.Rows.Data, row, view)
		if err == nil && row[0].Key != "" && (!verify || ix.KeyOf(row[0]) == e.Key) {
			_, err = s.Offer(row[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RowOf returns the row that an entry of the index belongs to.
func (ix *Index) RowOf(e mvcc.Entry, view mvcc.View) (row Row, found bool, err error) {
	row.Key = ix.RowKey(e.Key, e.Value)
	row.Value, found, err = ix.Rows.Data.Get(row.Key, view)
	return row, found, err
}

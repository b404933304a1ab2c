package isolation

import "github.com/isola/isola/internal/mvcc"

const readBatch = 128

// ReadView emits the matching rows of a span as a view sees them, taking no lock.
//
// A secondary index has versions of its own, which agree with the rows' in a view of committed
// data. They need not if the view holds uncommitted work: the reader may have changed a row whose
// entry is newer than its snapshot. Then, with verify, the row decides which entries count.
func (s *Scan) ReadView(c *Client, span Span, view mvcc.View, verify bool) error {
	ix := s.Index
	if span.Unique && ix.Clustered() {
		row, found, err := ix.Data.Get(span.Low, view)
		if found {
			_, err = s.Offer(Row{Key: span.Low, Value: row})
		}
		return err
	}
	entryView := view
	if verify = verify && !ix.Clustered(); verify {
		entryView = mvcc.AnyRecord
	}
	if s.Batch == nil {
		s.Batch = make([]mvcc.Entry, 0, readBatch)
	}
	for rest := span.Range; !rest.Empty(); {
		err := c.Interrupted()
		if err != nil {
			return err
		}
		if s.Batch, rest, err = ix.Data.Read(s.Batch[:0], rest, s.Reverse, entryView); err != nil {
			return err
		}
		for _, e := range s.Batch {
			row, found := e, true
			if !ix.Clustered() {
				row, found, err = ix.RowOf(e, view)
			}
			if found && (!verify || ix.KeyOf(row) == e.Key) {
				_, err = s.Offer(row)
			}
			if err != nil {
				return err
			}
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

package detect

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
)

// findDirtyReads compares a transaction, as reader and as writer, with those that ran beside it.
func (d *Detector) findDirtyReads(t *txn) {
	for _, u := range slices.Backward(d.kept) {
		if u.closing <= t.began {
			return
		}
		d.findDirtyRead(t, u)
		d.findDirtyRead(u, t)
	}
}

// findDirtyRead reports the first read of a version that its writer undid or went on to replace.
func (d *Detector) findDirtyRead(reader, writer *txn) {
	if !reader.dirty || len(writer.writes) == 0 {
		return
	}
	drafts, byRow := &txn{}, map[rowID][]*write{}
	for i := range writer.writes {
		w := &writer.writes[i]
		byRow[w.row], drafts.changes = append(byRow[w.row], w), append(drafts.changes, &change{write: *w, txn: writer})
	}
	l := ledger{}
	l.addChanges(drafts)
	var found *dependency
	for _, r := range reader.reads {
		l.changesIn(r.index.Data, r.span, func(changes []*change) {
			if found != nil || r.sight != isolation.OfUncommitted {
				return
			}
			writes := byRow[changes[0].row]
			w, first := r.draftSeen(writes), writes[0].before
			last := first
			if c := writer.changed[writes[0].row]; c != nil {
				last = c.after
			}
			if w != nil && r.tellsApart(w, w.after, first) && r.tellsApart(w, w.after, last) {
				found = &dependency{kind: WriteRead, change: &change{write: *w, txn: writer}, read: r, effect: alters}
			}
		})
	}
	if found == nil {
		return
	}
	f := finding{kind: DirtyRead, class: "G1b", parties: []party{{writer}, {reader}}, reasons: []dependency{*found}}
	if writer.state == RolledBack || found.change.undone != never {
		f.class = "G1a"
	}
	d.publish(f, f.pattern())
}

// draftSeen returns the one of another's writes to a row that the read saw, or nil.
func (r *read) draftSeen(writes []*write) *write {
	key := writes[0].row.key
	met, ok := r.met[key]
	if !ok {
		met.at = r.start
	}
	for _, w := range slices.Backward(writes) {
		if w.at <= met.at && w.undone > met.at {
			if ok && met.Value == w.after || !ok && !r.spans(key, w.after) {
				return w
			}
			break
		}
	}
	return nil
}

package detect

import (
	"math"
	"sync"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// A tick is a reading of the detector's clock. An event precedes a read that starts at its tick.
type tick = uint64

const never tick = math.MaxUint64

// A txn is the history of a transaction, and then its node in the graph.
type txn struct {
	id, session uint64
	level       isolation.Level
	cures       *Cures
	data        *mvcc.Txn

	// mu guards the history while the transaction is open, when only Graph looks at it.
	mu         sync.Mutex
	source     Source
	statements []*statement
	reads      []*read
	writes     []write
	weight     int
	dirty      bool // it may have read uncommitted data

	// The detector's mutex guards the rest.
	began, closing, ended tick
	state                 State
	changes               []*change
	changed               map[rowID]*change
	unit                  *unit
	// later holds those that must follow it. An edge may be left out if a path implies it.
	later []*txn
	// precedes and follows are the ID of the latest transaction to be linked with it.
	precedes, follows uint64
	visited           uint64
}

type statement struct {
	sql, origin string
	shape       string // of sql, once it is needed
	arguments   []value.Value
	at          tick
	// writes counts the transaction's writes before it.
	writes int
	wrote  bool
	// void is set if it failed or its writes were undone, so that nothing rests on what it read.
	void bool
	// rechecked holds the rows that it read again after a wait, and when.
	rechecked map[rowID]tick
}

type rowID struct {
	table *mvcc.Index
	key   string
}

// A write replaces one version of a row with another. The empty version is no row.
type write struct {
	row           rowID
	table         *catalog.Table
	before, after string
	assigned      isolation.Columns
	statement     *statement
	at, undone    tick
	// versioned is false if the row was left as it was.
	versioned bool
}

// A change is all that a transaction did to one row, as others see it once it has committed.
type change struct {
	write
	txn *txn
	// altered holds the columns whose values differ. since is when the row became its own version.
	altered isolation.Columns
	since   tick
	placed  []place
}

// A read is a search of one span.
type read struct {
	*isolation.Reading
	txn       *txn
	statement *statement
	index     *isolation.Index
	span      mvcc.Range
	unique    bool
	collided  bool             // it is the check of a unique key, and found the key taken
	filter    isolation.Filter // nil matches the whole span

	sight      isolation.Sight
	view       mvcc.View // whose owner may serve the session's next transaction too
	start, end tick
	// met holds the rows that a read without a snapshot came to, if anyone can have changed them meanwhile.
	met map[string]sighting

	// excused holds the rows that the transaction found it had read too early: see excuse.
	excused map[string]bool
	// overtaken is the latest change that it is known to precede.
	overtaken *change
}

type sighting struct {
	isolation.Row
	at tick
}

// settle nets the transaction's writes, row by row.
func (t *txn) settle() {
	if t.changes, t.changed = nil, nil; len(t.writes) == 0 {
		return
	}
	t.changed = make(map[rowID]*change, len(t.writes))
	for _, w := range t.writes {
		if w.undone != never {
			continue
		}
		c := t.changed[w.row]
		if c == nil {
			c = &change{write: w, txn: t, since: never}
			t.changed[w.row], t.changes = c, append(t.changes, c)
		}
		c.after, c.statement, c.table, c.assigned = w.after, w.statement, w.table, c.assigned|w.assigned
		if w.versioned {
			c.since = min(c.since, w.at)
		}
	}
	for _, c := range t.changes {
		c.altered = differences(c.table, c.before, c.after)
		c.assigned |= c.altered &^ generated(c.table)
	}
}

// generated returns the columns that follow from others, and so add no order to two writes.
func generated(t *catalog.Table) (columns isolation.Columns) {
	for _, c := range t.Columns {
		if c.Generated != "" && c.Field < isolation.SharedField {
			columns |= isolation.Field(c.Field)
		}
	}
	return columns
}

func decode(t *catalog.Table, row string, into []value.Value) []value.Value {
	values := append(into, make([]value.Value, len(t.Columns))...)
	t.Decode(row, values, t.Fields)
	return values
}

// differences returns the columns in which two versions differ.
func differences(t *catalog.Table, a, b string) (columns isolation.Columns) {
	if a == b {
		return 0
	} else if a == "" || b == "" {
		return isolation.AllColumns
	}
	var first, second [16]value.Value
	x, y := decode(t, a, first[:0]), decode(t, b, second[:0])
	for i, c := range t.Columns {
		if x[i] != y[i] {
			columns |= isolation.Field(c.Field)
		}
	}
	return columns
}

// keyIn returns the key that a version has in an index.
func keyIn(ix *isolation.Index, key, version string) string {
	if ix.Clustered() {
		return key
	}
	return ix.KeyOf(isolation.Row{Key: key, Value: version})
}

// spans reports whether a version of a row lies in the read's span.
func (r *read) spans(key, version string) bool {
	if version == "" {
		return false
	}
	key = keyIn(r.index, key, version)
	return key >= r.span.Low && key < r.span.High
}

// matches takes a version on which the filter fails to match, but is not sure of that.
func (r *read) matches(key, version string) (matches, sure bool) {
	if in := r.spans(key, version); !in || r.filter == nil {
		return in, true
	}
	matches, err := r.filter(version)
	return matches || err != nil, err == nil
}

// An effect is what difference a write makes to a read.
type effect uint8

const (
	noEffect effect = iota
	alters          // the row matches either way, with other values
	removes
	adds
)

// effect compares what the read makes of two versions of a row, which differ in some columns.
func (r *read) effect(key, before, after string, altered isolation.Columns) effect {
	if r.statement.void || r.excused[key] || before != "" && after != "" && altered&(r.Used|r.Tested) == 0 {
		return noEffect
	}
	matched, wasSure := r.matches(key, before)
	switch matches, sure := r.matches(key, after); {
	case matched && matches && (altered&r.Used != 0 || !wasSure || !sure):
		return alters
	case matched && !matches:
		return removes
	case matches && !matched:
		return adds
	}
	return noEffect
}

func (r *read) effectOf(c *change) effect { return r.effect(c.row.key, c.before, c.after, c.altered) }

// tellsApart reports whether the read would have another result for one version than for the other.
func (r *read) tellsApart(w *write, a, b string) bool {
	return r.effect(w.row.key, a, b, differences(w.table, a, b)) != noEffect
}

// sees reports whether the read saw another's change, or missed it. It is both if the row moved
// behind a scan in progress, which then found neither version.
func (r *read) sees(c *change) (saw, missed bool) {
	closed := c.txn.closing
	if r.sight == isolation.OfSnapshot {
		// A transaction's own version of a row has in it whatever others wrote before.
		own := r.txn.changed[c.row]
		saw = r.view.Others().Sees(c.txn.data) || own != nil && own.since <= r.start && c.at < own.since ||
			r.Locks && closed <= r.statement.rechecked[c.row]
		return saw, !saw
	}
	if r.sight == isolation.OfFrozen {
		return closed <= r.end, closed > r.end
	}
	visible := closed
	if r.sight == isolation.OfUncommitted {
		visible = c.at
	}
	switch met, ok := r.met[c.row.key]; {
	case closed <= r.start:
		return true, false
	case visible > r.end:
		return false, true
	case ok:
		saw = closed <= met.at || visible <= met.at && !r.tellsApart(&c.write, met.Value, c.after)
		return saw, !saw
	}
	return r.spans(c.row.key, c.before), r.spans(c.row.key, c.after)
}

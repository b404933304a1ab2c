package detect

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
)

// A finding is an anomaly that is yet to be put in words. Reason i leads from party i to the next.
type finding struct {
	kind    Kind
	class   string
	parties []party
	reasons []dependency
}

// bySpecificity orders the kinds by how much their names tell.
var bySpecificity = []Kind{LostUpdate, DirtyRead, NonRepeatableRead, Phantom, ReadSkew, WriteSkew, Other}

// classify picks a reason for each edge of a cycle and names the result. Between two parties it
// picks the pair with the most telling name.
func classify(cycle []party, links [][]dependency) finding {
	f := finding{parties: cycle}
	for _, reasons := range links {
		f.reasons = append(f.reasons, reasons[0])
	}
	f.kind = kindOf(f.reasons)
	for i := 0; len(cycle) == 2 && i < len(links[0]); i++ {
		for _, back := range links[1] {
			pair := []dependency{links[0][i], back}
			if kind := kindOf(pair); slices.Index(bySpecificity, kind) < slices.Index(bySpecificity, f.kind) {
				f.kind, f.reasons = kind, pair
			}
		}
	}
	switch missed := count(f.reasons, ReadWrite); {
	case count(f.reasons, WriteWrite) == len(cycle):
		f.class = "G0"
	case missed == 0:
		f.class = "G1c"
	case missed == 1:
		f.class = "G-single"
	case f.missesNewRow():
		f.class = "G2"
	default:
		f.class = "G2-item"
	}
	return f
}

func count(reasons []dependency, kind Dependency) (n int) {
	for _, p := range reasons {
		if p.kind == kind {
			n++
		}
	}
	return n
}

func (f finding) missesNewRow() bool {
	return slices.ContainsFunc(f.reasons, func(p dependency) bool { return p.kind == ReadWrite && p.effect == adds })
}

func kindOf(reasons []dependency) Kind {
	switch missed := count(reasons, ReadWrite); {
	case missed == len(reasons):
		return WriteSkew
	case missed == 0 && slices.ContainsFunc(reasons, func(p dependency) bool { return p.kind == WriteRead && p.read.end < p.change.txn.closing }):
		return DirtyRead
	case missed != 1:
		return Other
	}
	i := slices.IndexFunc(reasons, func(p dependency) bool { return p.kind == ReadWrite })
	stale, back := reasons[i], reasons[(i+len(reasons)-1)%len(reasons)]
	sameRow := stale.change.row == back.change.row
	switch {
	case back.kind == WriteWrite && sameRow && stale.isOverwrittenBy(back.change):
		return LostUpdate
	case stale.effect == adds && (sameRow || back.effect == adds), back.kind == WriteRead && sameRow && stale.effect == removes && !stale.read.unique:
		return Phantom
	case back.kind == WriteWrite:
		return Other
	case sameRow:
		return NonRepeatableRead
	}
	return ReadSkew
}

// isOverwrittenBy reports whether the reader went on to replace the very values that it had missed.
// A relative update replaces nothing, since it reads them again.
func (p dependency) isOverwrittenBy(c *change) bool {
	seen := p.read.Used | p.read.Tested
	if seen&p.change.altered&generated(c.table) != 0 { // it stands for the columns that it is computed from
		seen = isolation.AllColumns
	}
	lost := p.change.altered & seen & c.assigned
	for _, r := range c.txn.reads {
		if r.statement == c.statement && r != p.read && r.index.Rows.Data == c.row.table {
			lost &^= r.Used
		}
	}
	return lost != 0
}

// Cures is what an engine offers against anomalies. Each level is a phrase such as "REPEATABLE READ".
type Cures struct {
	// RowLocks is set if it has FOR UPDATE, and GapLocks if that can also keep new rows out.
	RowLocks, GapLocks bool
	// Committed stops dirty reads, Snapshot makes reads agree, FirstWins stops lost updates, and
	// Serial stops everything.
	Committed, Snapshot, FirstWins, Serial string
}

func (f finding) cure() string {
	c := f.parties[0][0].cures
	use := func(level string) string { return "use " + level + ", and retry on a conflict" }
	lock := func(rows string) string {
		if !c.RowLocks {
			return ""
		}
		return "read " + rows + " with FOR UPDATE, or "
	}
	var cure string
	newRow := f.missesNewRow()
	oneRow := !newRow && (f.kind == LostUpdate || f.updatesStaleRow())
	switch {
	case f.kind == DirtyRead:
		return "read with " + c.Committed
	case oneRow:
		cure = lock("the row") + use(c.FirstWins)
	case f.onlyQueriesDisagree():
		cure = "read from one snapshot, with " + c.Snapshot
	case newRow:
		if cure = "add a unique index, if the new rows would share a key; or "; c.GapLocks {
			cure += lock("the whole range, at REPEATABLE READ,")
		}
		if c.RowLocks {
			cure += "lock their parent row first, at READ COMMITTED, or "
		}
		cure += use(c.Serial)
	default:
		cure = lock("the whole set of rows") + use(c.Serial)
	}
	if slices.ContainsFunc(f.parties, func(p party) bool { return len(p) > 1 }) {
		cure = "put the unit's statements in one transaction and " + cure
	}
	if oneRow {
		cure = "compute the new value in the UPDATE itself, with the check in its WHERE; or " + cure
	}
	return cure
}

// updatesStaleRow reports whether the cycle is about one row, which a party wrote after reading it too early.
func (f finding) updatesStaleRow() bool {
	i := slices.IndexFunc(f.reasons, func(p dependency) bool { return p.kind == ReadWrite })
	return f.kind == NonRepeatableRead && slices.ContainsFunc(f.parties[i], func(t *txn) bool { return t.changed[f.reasons[i].change.row] != nil })
}

// onlyQueriesDisagree reports whether the one party that missed a write has written nothing and
// has read without a lasting snapshot.
func (f finding) onlyQueriesDisagree() bool {
	i := slices.IndexFunc(f.reasons, func(p dependency) bool { return p.kind == ReadWrite })
	if count(f.reasons, ReadWrite) != 1 {
		return false
	}
	p := f.parties[i]
	return (len(p) > 1 || p[0].level < isolation.RepeatableRead) && !slices.ContainsFunc(p, func(t *txn) bool { return len(t.changes) > 0 })
}

package detect

import (
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/value"
)

// A report shows no more of a statement than this.
const (
	maxText      = 2048
	maxArguments = 16
)

// A Watcher records the transactions of one session.
type Watcher struct {
	Detector *Detector
	Session  uint64
	Cures    *Cures

	// These describe the running statement, and hold only while it runs.
	Source    Source
	SQL       string
	Arguments []value.Value
}

// Watch returns a transaction that records what is done through it. It is a LateLocker or a
// Connection if the given one is, which must have taken no snapshot.
func (w *Watcher) Watch(inner isolation.Txn, level isolation.Level) isolation.Txn {
	o := &observer{Txn: inner, watcher: w, level: level}
	switch inner := inner.(type) {
	case isolation.Connection:
		return connection{lateObserver{o, inner}, claims{inner}}
	case isolation.LateLocker:
		return lateObserver{o, inner}
	}
	return o
}

type observer struct {
	isolation.Txn
	watcher *Watcher
	level   isolation.Level
	txn     *txn // nil until the transaction can have a snapshot

	running *statement // nil until the statement touches a table
	// assigns holds what the statement sets in each table, and skipping how it reads each with SKIP LOCKED.
	assigns  map[*mvcc.Index]isolation.Columns
	skipping map[*mvcc.Index]read
}

func (o *observer) begin() *txn {
	if o.txn == nil {
		w := o.watcher
		o.txn = &txn{session: w.Session, level: o.level, cures: w.Cures, data: o.Data()}
		w.Detector.begin(o.txn)
	}
	return o.txn
}

func (o *observer) now() tick { return o.watcher.Detector.clock.Load() }

func (o *observer) Sight(s *isolation.Scan) (isolation.Sight, mvcc.View) {
	return o.Txn.(isolation.Sighted).Sight(s)
}

func (o *observer) Pin() error {
	o.begin()
	return o.Txn.Pin()
}

func (o *observer) StartStatement() {
	o.begin()
	o.running = nil
	o.Txn.StartStatement()
}

func (o *observer) EndStatement(err error) (abort bool) {
	if s := o.running; s != nil && err != nil {
		o.undo(s.writes, s)
	}
	o.running = nil
	clear(o.assigns)
	clear(o.skipping)
	return o.Txn.EndStatement(err)
}

// record adds to the history, unless the table is the session's own or the history is too long.
func (o *observer) record(ix *isolation.Index, weight int, add func(*txn, *statement)) {
	t, w := o.begin(), o.watcher
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.weight > maxWeight || ix.Data.Temporary() {
		return
	}
	if o.running == nil {
		s := &statement{sql: strings.Clone(w.SQL[:min(len(w.SQL), maxText)]), origin: w.Source.Origin, at: o.now(), writes: len(t.writes)}
		s.arguments = make([]value.Value, min(len(w.Arguments), maxArguments))
		for i := range s.arguments {
			s.arguments[i] = w.Arguments[i].Clone()
			t.weight += len(s.arguments[i].Str()) / bytesPerWeight
		}
		if t.source.Name = w.Source.Name; t.source.Unit == "" {
			t.source.Unit = w.Source.Unit
		}
		o.running, t.statements, t.weight = s, append(t.statements, s), t.weight+len(s.sql)/bytesPerWeight
	}
	t.weight += weight
	add(t, o.running)
}

const bytesPerWeight = 256

func (o *observer) Insert(ix *isolation.Index, e isolation.Entry, onDuplicate isolation.Intent) error {
	err := o.Txn.Insert(ix, e, onDuplicate)
	if err == nil && ix.Clustered() {
		o.addWrite(ix, e.Key, write{after: e.Value, assigned: isolation.AllColumns, versioned: true})
	} else if e.Unique != "" {
		o.checkUnique(ix, e.Unique, err != nil)
	}
	return err
}

func (o *observer) Update(ix *isolation.Index, row isolation.Row) error {
	w := write{before: current(ix, row.Key), after: row.Value, assigned: o.assigns[ix.Data], versioned: true}
	err := o.Txn.Update(ix, row)
	if err == nil {
		o.addWrite(ix, row.Key, w)
	}
	return err
}

func (o *observer) Delete(ix *isolation.Index, key string) error {
	if !ix.Clustered() {
		return o.Txn.Delete(ix, key)
	}
	w := write{before: current(ix, key), assigned: isolation.AllColumns, versioned: true}
	err := o.Txn.Delete(ix, key)
	if err == nil {
		o.addWrite(ix, key, w)
	}
	return err
}

// current returns a row that the transaction has locked. If it cannot be loaded, the write fails too.
// Like all that the history keeps it is a copy, or it would hold a whole segment in memory.
func current(ix *isolation.Index, key string) string {
	row, _, _ := ix.Data.Get(key, mvcc.Dirty)
	return strings.Clone(row)
}

func (o *observer) Assigns(ix *isolation.Index, columns isolation.Columns) {
	if o.assigns == nil {
		o.assigns = map[*mvcc.Index]isolation.Columns{}
	}
	o.assigns[ix.Data] = columns
}

func (o *observer) Unchanged(ix *isolation.Index, key string) {
	row := current(ix, key)
	o.addWrite(ix, key, write{before: row, after: row, assigned: o.assigns[ix.Data]})
}

func (o *observer) addWrite(ix *isolation.Index, key string, w write) {
	o.record(ix, 1+(len(w.before)+len(w.after))/bytesPerWeight, func(t *txn, s *statement) {
		w.row, w.table, w.statement = rowID{ix.Data, strings.Clone(key)}, tableOf(ix), s
		w.at, w.undone = o.watcher.Detector.clock.Add(1), never
		t.writes, s.wrote = append(t.writes, w), true
	})
}

func tableOf(ix *isolation.Index) *catalog.Table { return ix.Owner.(*catalog.Table) }

func (o *observer) Savepoint() isolation.Savepoint {
	s := o.Txn.Savepoint()
	if o.txn != nil {
		s.Observed = len(o.txn.writes)
	}
	return s
}

func (o *observer) RollbackTo(s isolation.Savepoint) {
	o.undo(s.Observed, nil)
	o.Txn.RollbackTo(s)
}

// undo marks the writes from a place on, and voids their statements unless one is still to succeed.
func (o *observer) undo(from int, failed *statement) {
	t := o.txn
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	now := o.watcher.Detector.clock.Add(1)
	for i := from; i < len(t.writes); i++ {
		if w := &t.writes[i]; w.undone == never {
			w.undone, w.statement.void = now, w.statement != o.running
		}
	}
	if failed != nil {
		failed.void = true
	}
}

func (o *observer) Commit() (err error) {
	o.end(func() State {
		if err = o.Txn.Commit(); err != nil {
			return RolledBack
		}
		return Committed
	})
	return err
}

func (o *observer) Rollback() {
	o.undo(0, nil)
	o.end(func() State {
		o.Txn.Rollback()
		return RolledBack
	})
}

func (o *observer) end(finish func() State) {
	t := o.txn
	if o.txn, o.running = nil, nil; t == nil {
		finish()
		return
	}
	o.watcher.Detector.end(t, finish)
}

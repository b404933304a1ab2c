package ddl

import (
	"errors"
	"slices"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// latest sees all that is committed, whatever the transaction's snapshot, and its own changes.
func (c *change) latest() mvcc.View { return mvcc.Latest(c.txn) }

func (c *change) createData(entries []mvcc.Entry, temporary bool) (*mvcc.Index, error) {
	ix, err := c.txn.CreateIndex(entries, temporary)
	if err == nil {
		c.created = append(c.created, ix)
	}
	return ix, err
}

// eachRow visits the rows of a table, which the change has locked.
func (c *change) eachRow(t *catalog.Table, visit func(key string, values []value.Value) error) error {
	values := make([]value.Value, len(t.Columns))
	places := make([]*value.Value, t.Fields)
	for i, column := range t.Columns {
		places[column.Field] = &values[i]
	}
	return t.Indexes[0].Data.Each(mvcc.Everything, c.latest(), func(row mvcc.Entry) error {
		if err := c.State.Interrupted(); err != nil {
			return err
		}
		if _, ok := value.ReadFields(row.Value, places); !ok { // it is older than a column
			t.Decode(row.Value, values, t.Fields)
		}
		return visit(row.Key, values)
	})
}

// build makes the indexes that the new definition lacks, and drops those that it has left behind.
func (e *editor) build() (err error) {
	var lastKey uint64
	if e.old != nil && e.old.AutoColumn() >= 0 && e.counter == nil {
		counter, err := e.old.Indexes[0].Data.Counter()
		if err != nil {
			return err
		}
		lastKey = counter.Last()
	} else if e.counter != nil {
		lastKey = max(*e.counter, 1) - 1
	}
	if e.rewrite {
		err = e.buildRows(&lastKey)
	}
	for _, ix := range e.t.Indexes[1:] {
		if err == nil && (e.rewrite || ix.Data == nil) {
			err = e.buildSecondary(ix)
		}
	}
	if err != nil {
		return err
	}
	e.t.Link()
	for i := 0; e.old != nil && i < len(e.old.Indexes); i++ {
		if old := e.old.Indexes[i].Data; !slices.ContainsFunc(e.t.Indexes, func(ix *catalog.Index) bool { return ix.Data == old }) {
			e.dropped = append(e.dropped, old)
		}
	}
	return e.setCounter(lastKey)
}

// setCounter sets the last AUTO_INCREMENT value used, never below a key that the table holds.
func (e *editor) setCounter(last uint64) error {
	auto := e.t.AutoColumn()
	if auto < 0 || !e.rewrite && e.counter == nil {
		return nil
	}
	counter, err := e.t.Indexes[0].Data.Counter()
	if err != nil {
		return err
	}
	err = e.eachRow(e.t, func(_ string, values []value.Value) error {
		if values[auto].Sign() > 0 {
			last = max(last, values[auto].Uint())
		}
		return nil
	})
	if err == nil {
		counter.Move(func(uint64) uint64 { return last })
	}
	return err
}

// buildRows writes the rows anew, converted to the new columns and with no dropped fields.
func (e *editor) buildRows(lastKey *uint64) (err error) {
	for i, c := range e.t.Columns {
		c.Field, c.Fill = i, nil
	}
	e.t.Fields = len(e.t.Columns)
	e.t.Link()
	clustered := e.t.Indexes[0]
	if e.old == nil {
		clustered.Data, err = e.createData(nil, e.t.Temporary)
		return err
	}
	convert, values, err := e.converter(lastKey)
	if err != nil {
		return err
	}
	b, err := e.newIndexBuilder(clustered, e.old.Indexes[0].Data)
	if err != nil {
		return err
	}
	scratch := make([]byte, 0, 1024)
	admit := e.admitter()
	e.State.Row = 0
	err = e.eachRow(e.old, func(_ string, old []value.Value) error {
		e.State.Row++
		err := convert(old)
		if e.ignore && (errors.Is(err, sqlerr.CheckViolation) || err == nil && !admit(values)) {
			return e.leaveOut(err)
		} else if err != nil {
			return err
		}
		key, _ := e.t.AppendKey(scratch[:0], clustered, values)
		if clustered.Hidden() {
			key = append(key, catalog.RowNumberKey(uint64(e.State.Row))...)
		}
		return b.add(e.t.Entry(clustered, values, string(key), scratch))
	})
	if err != nil {
		return err
	}
	return b.finish()
}

// admitter returns a function that accepts a row unless it shares a unique key with one accepted before.
func (e *editor) admitter() func([]value.Value) bool {
	type entry struct {
		index *catalog.Index
		key   string
	}
	taken := map[entry]bool{}
	return func(values []value.Value) bool {
		var entries []entry
		for _, ix := range e.t.Indexes {
			if key, hasNull := e.t.AppendKey(nil, ix, values); ix.Unique && !hasNull {
				entries = append(entries, entry{ix, string(key)})
			}
		}
		if slices.ContainsFunc(entries, func(e entry) bool { return taken[e] }) {
			return false
		}
		for _, entry := range entries {
			taken[entry] = true
		}
		return true
	}
}

// leaveOut lets ALTER IGNORE drop a row, for a failed check or else for a duplicate key.
func (e *editor) leaveOut(check error) error {
	if len(e.children(e.t)) > 0 || len(keysTo(e.t, e.t.Name)) > 0 {
		return sqlerr.NotSupported.New("ALTER IGNORE TABLE that removes rows from a referenced table")
	}
	if check != nil {
		return e.State.Warn(check)
	}
	return nil
}

// converter returns a function that turns an old row into the new one, which it leaves in values.
func (e *editor) converter(lastKey *uint64) (convert func(old []value.Value) error, values []value.Value, err error) {
	definition := e.definition()
	row, err := definition.RowBuilder()
	if err != nil {
		return nil, nil, err
	}
	before := plan.NewDefinition(e.Environment.Environment, e.old)
	old := before.Row()
	var kept, added []exec.Assignment
	for i, c := range e.t.Columns {
		if c.Generated != "" {
			continue
		}
		if origin := e.origin[c]; origin != nil {
			at := slices.Index(e.old.Columns, origin)
			carried := expr.Expr{Type: origin.Type, Eval: func() (value.Value, error) { return e.carry(old[at], origin, c) }}
			if e.standard {
				if carried, err = e.retyped(before, carried, c); err != nil {
					return nil, nil, err
				}
			}
			kept = append(kept, exec.Assignment{Column: i, Value: carried.Eval})
			continue
		}
		initial := expr.Constant(value.Null, c.Type)
		if c.Default != "" {
			if initial, err = e.compileDefault(definition, c); err != nil {
				return nil, nil, err
			}
		} else if c.NotNull && !e.standard {
			initial = expr.Constant(c.Type.Zero(), c.Type)
		}
		added = append(added, exec.Assignment{Column: i, Value: initial.Eval})
	}
	assignments, auto := slices.Concat(kept, added), e.t.AutoColumn()
	numbering := auto >= 0 && (e.origin[e.t.Columns[auto]] == nil || !e.origin[e.t.Columns[auto]].AutoIncrement)
	e.State.Strict, e.State.Altering = e.State.StrictWrites && !e.ignore, true
	return func(oldRow []value.Value) error {
		copy(old, oldRow)
		err := row.Assign(assignments)
		if err == nil && numbering && row.Values[auto].Sign() == 0 {
			err = row.Set(auto, value.Uint(*lastKey+1))
		}
		if err == nil {
			err = row.Generate()
		}
		if err != nil || e.standard { // whose constraints verifyRows tests
			return err
		}
		if numbering && row.Values[auto].Sign() > 0 {
			*lastKey = max(*lastKey, row.Values[auto].Uint())
		}
		return row.Validate(-1)
	}, row.Values, nil
}

// carry returns an old value as if a statement were assigning it to the new column.
func (e *editor) carry(v value.Value, from, to *catalog.Column) (value.Value, error) {
	switch {
	case e.standard:
	case v.IsNull() && to.NotNull && !to.AutoIncrement:
		return to.Type.Zero(), e.State.Warn(sqlerr.DataTruncated.New(to.Name, e.State.Row))
	case from.Type.Zoned:
		return v.Rezone(time.UTC, e.State.Zone), nil
	}
	return v, nil
}

func (e *editor) buildSecondary(ix *catalog.Index) error {
	b, err := e.newIndexBuilder(ix, e.t.Indexes[0].Data)
	if err != nil {
		return err
	}
	scratch := make([]byte, 0, 1024)
	err = e.eachRow(e.t, func(key string, values []value.Value) error { return b.add(e.t.Entry(ix, values, key, scratch)) })
	if err != nil {
		return err
	}
	return b.finish()
}

func (e *editor) duplicate(ix *catalog.Index, row mvcc.Entry) (err error) {
	if !ix.Clustered() {
		if row, _, err = ix.RowOf(row, e.latest()); err != nil {
			return err
		}
	}
	values := make([]value.Value, len(e.t.Columns))
	e.t.Decode(row.Value, values, e.t.Fields)
	err = exec.DuplicateError(e.Language.Traits(), e.t, ix, values)
	if _, args, _ := sqlerr.Split(err); e.standard && !e.rowIDs {
		return sqlerr.HoldsDuplicates.New(args...)
	}
	return err
}

package sqlite

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/isola/isola/internal/audit"
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// maxFaults is how many integrity_check lists unless it is told otherwise.
const maxFaults = 100

// checking returns the view of a pragma that reads one table, or all if it names none.
func (f *front) checking(columns, table string, check func(*catalog.Table, *[][]value.Value) error) *expr.View {
	view := &list(columns).View
	view.Rows = func() (found [][]value.Value, _ error) {
		tables := f.tables()
		if table != "" {
			t, err := f.Host.Table(catalog.Name{Table: value.LowerASCII(table)})
			if err != nil {
				return nil, sqlerr.UnknownTable.New("", table)
			}
			tables = []*catalog.Table{t}
		}
		for _, t := range tables {
			if err := check(t, &found); err != nil {
				return nil, err
			}
		}
		return found, nil
	}
	return view
}

// eachRow visits the rows that an index has in a span, in the transaction's snapshot.
func (f *front) eachRow(ix *catalog.Index, span isolation.Span, visit func(isolation.Row) error) error {
	scan := &isolation.Scan{Index: &ix.Index, Match: func(row isolation.Row) (bool, error) { return false, visit(row) }}
	return f.Host.State().Txn.Scan(scan, span)
}

var everything = isolation.Span{Range: mvcc.Everything}

func rowID(t *catalog.Table, values []value.Value) value.Value {
	if t.RowID() < 0 {
		return value.Null
	}
	return values[t.RowID()]
}

func (f *front) findOrphans(t *catalog.Table, found *[][]value.Value) error {
	var references []*exec.Reference
	for _, fk := range slices.Backward(t.ForeignKeys) {
		r := exec.NewReference(f, fk, f.Host.Catalog().Table(fk.Parent), t)
		if r.Parent != nil && !r.HasParentKey() {
			return sqlerr.ReferenceMismatch.New(t.Spelling, r.Parent.Spelling)
		}
		references = append(references, r)
	}
	if references == nil {
		return nil
	}
	values := make([]value.Value, len(t.Columns))
	return f.eachRow(t.Indexes[0], everything, func(row isolation.Row) error {
		t.Decode(row.Value, values, t.Fields)
		for id, r := range references {
			orphan, err := r.IsOrphan(f.Host.State().Txn.Scan, values)
			if err != nil {
				return err
			}
			if orphan {
				*found = append(*found, []value.Value{value.String(t.Spelling), rowID(t, values), value.String(f.spelling(r.Key.Parent.Table)), value.Int(int64(id))})
			}
		}
		return nil
	})
}

// integrityCheck takes a table or the most faults to list. A quick one leaves out the indexes.
func (f *front) integrityCheck(name, argument string) *expr.View {
	limit := maxFaults
	if n, err := strconv.Atoi(argument); err == nil {
		if argument = ""; n > 0 {
			limit = n
		}
	}
	view := f.checking(name, argument, func(t *catalog.Table, found *[][]value.Value) error {
		return f.verify(t, name == "integrity_check", func(format string, args ...any) {
			if len(*found) < limit {
				*found = append(*found, []value.Value{value.String(fmt.Sprintf(format, args...))})
			}
		})
	})
	faults := view.Rows
	view.Rows = func() ([][]value.Value, error) {
		found, err := faults()
		if found == nil {
			found = [][]value.Value{{value.String("ok")}}
		}
		return found, err
	}
	return view
}

// verify audits what the transaction sees of a table, leaving out what others have yet to commit.
func (f *front) verify(t *catalog.Table, withIndexes bool, fault audit.Fault) error {
	txn := f.Host.State().Txn
	sight, view := txn.(isolation.Sighted).Sight(&isolation.Scan{Index: &t.Indexes[0].Index})
	if sight != isolation.OfSnapshot {
		snapshot := txn.Data().Snapshot()
		defer snapshot.Release()
		view = snapshot.View
	}
	_, err := audit.Table(t, t.Spelling, view, withIndexes, fault)
	return err
}

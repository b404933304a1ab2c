package exec

import (
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// maxCascadeDepth bounds a chain of cascades.
const maxCascadeDepth = 15

// A Reference is a foreign key with its two ends found.
type Reference struct {
	Key         catalog.ForeignKey
	Description string
	// Parent and ParentIndex are nil if the parent was dropped while checks were off.
	Parent, Child           *catalog.Table
	ParentIndex, ChildIndex *catalog.Index
	// ChildWriter is set if the key can cascade.
	ChildWriter *Writer
}

// A cascade is how a write came about; the zero value is the statement's own.
type cascade struct {
	through string // the foreign key, whose parent is in mid-change
	depth   int
}

func (r *Reference) width() int { return len(r.Key.Columns) }

// span returns the entries of one end's index that go with a row of the other's, or false if the
// row has a NULL in the key.
func (r *Reference) span(t *catalog.Table, ix, from *catalog.Index, values []value.Value) (isolation.Span, bool) {
	var key []byte
	for i, p := range from.Parts[:r.width()] {
		if values[p.Column].IsNull() {
			return isolation.Span{}, false
		}
		if ix != nil {
			key = t.AppendPart(key, ix.Parts[i], values[p.Column])
		}
	}
	return isolation.Equal(string(key), false), true
}

// ParentSpan returns where a child row's parent must be, or false if it needs none.
func (r *Reference) ParentSpan(child []value.Value) (isolation.Span, bool) {
	return r.span(r.Parent, r.ParentIndex, r.ChildIndex, child)
}

func exists(txn isolation.Txn, ix *catalog.Index, span isolation.Span) (bool, error) {
	scan := &isolation.Scan{Index: &ix.Index, Intent: isolation.Share, Emit: func() error { return isolation.ErrStop }}
	err := txn.CheckKey(scan, span)
	if errors.Is(err, isolation.ErrStop) {
		return true, nil
	}
	return false, err
}

func (r *Reference) checkParent(state *expr.State, child []value.Value) error {
	span, complete := r.ParentSpan(child)
	if !complete || !state.ForeignKeyChecks {
		return nil
	}
	if r.ParentIndex != nil {
		if found, err := exists(state.Txn, r.ParentIndex, span); found || err != nil {
			return err
		}
	}
	return sqlerr.NoParentRow.New(r.Description)
}

// checkChildren refuses or passes on the change of a parent row; successor is nil for a deletion.
func (r *Reference) checkChildren(state *expr.State, parent, successor []value.Value, depth int) error {
	span, complete := r.span(r.Child, r.ChildIndex, r.ParentIndex, parent)
	if !complete || !state.ForeignKeyChecks {
		return nil
	}
	action := r.Key.OnUpdate
	if successor == nil {
		action = r.Key.OnDelete
	}
	deletes := successor == nil && action == catalog.Cascade
	// An update that comes back to a table being updated could go round for ever.
	if !action.Writes() || !deletes && r.ChildWriter.updating > 0 {
		found, err := exists(state.Txn, r.ChildIndex, span)
		if found {
			return sqlerr.RowIsReferenced.New(r.Description)
		}
		return err
	}
	var rowKey string
	child := make([]value.Value, len(r.Child.Columns))
	return state.Txn.CheckKey(&isolation.Scan{
		Index: &r.ChildIndex.Index, Intent: isolation.Update,
		Match: func(row isolation.Row) (bool, error) {
			rowKey = row.Key
			r.Child.Decode(row.Value, child, r.Child.Fields)
			return true, nil
		},
		Emit: func() error {
			switch from := (cascade{r.Key.Name, depth}); {
			case depth >= maxCascadeDepth:
				return sqlerr.CascadeTooDeep.New(maxCascadeDepth)
			case deletes:
				return r.ChildWriter.delete(rowKey, child, from)
			default:
				return r.follow(rowKey, child, successor, action, from)
			}
		},
	}, span)
}

// follow gives a child its parent's new key, or NULL.
func (r *Reference) follow(rowKey string, child, parent []value.Value, action catalog.Action, from cascade) error {
	changed := slices.Clone(child)
	for i, p := range r.ChildIndex.Parts[:r.width()] {
		v, column := value.Null, r.Child.Columns[p.Column]
		if action == catalog.Cascade {
			v = parent[r.ParentIndex.Parts[i].Column]
		}
		if v.IsNull() && column.NotNull || v.Kind() == value.KindString && column.Type.Collation.Length(v.Str()) > column.Type.Length {
			return sqlerr.RowIsReferenced.New(r.Description)
		}
		changed[p.Column] = v
	}
	return r.ChildWriter.update(rowKey, child, changed, isolation.Share, from)
}

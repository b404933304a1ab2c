package exec

import (
	"errors"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/mvcc"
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
	// Parent and ParentIndex are nil if the parent was dropped while checks were off. ChildIndex
	// may be nil only if the checks are queued.
	Parent, Child           *catalog.Table
	ParentIndex, ChildIndex *catalog.Index
	// ChildWriter is set if the key can cascade, and ChildRows too if it is queued.
	ChildWriter *Writer
	ChildRows   *RowBuilder
	// Link comes before each queued check or action. It locks the far table, to write if asked,
	// and returns the reference as it is by then, or nil if the key has been dropped.
	Link func(writes bool) (*Reference, error)

	// queued is set if its checks and actions wait for the statement's end, as the standard has it.
	queued                      bool
	parentColumns, childColumns []int
	language                    expr.Language
}

// NewReference finds the ends of a foreign key. The parent may be nil.
func NewReference(language expr.Language, key catalog.ForeignKey, parent, child *catalog.Table) *Reference {
	r := &Reference{
		Key: key, Description: language.DescribeForeignKey(child, key), queued: language.Traits().Standard,
		language: language, Parent: parent, Child: child, ChildIndex: child.IndexOn(key.Columns), childColumns: positions(child, key.Columns),
	}
	if parent == nil {
		return r
	}
	if len(key.ParentColumns) == 0 {
		key.ParentColumns = parent.PrimaryKey()
		r.Key = key
	}
	r.ParentIndex, r.parentColumns = parent.IndexOn(key.ParentColumns), positions(parent, key.ParentColumns)
	if i := slices.IndexFunc(parent.Indexes, r.isParentKey); i >= 0 && r.queued {
		r.ParentIndex = parent.Indexes[i]
	}
	return r
}

func positions(t *catalog.Table, names []string) (columns []int) {
	for _, name := range names {
		columns = append(columns, t.Column(name))
	}
	return columns
}

// HasParentKey reports whether the parent has a unique key on just the columns referred to.
func (r *Reference) HasParentKey() bool { return r.ParentIndex != nil && r.isParentKey(r.ParentIndex) }

// isParentKey reports whether an index is unique on the parent's columns, in any order.
func (r *Reference) isParentKey(ix *catalog.Index) bool {
	return ix.Unique && len(ix.Parts) == r.width() &&
		!slices.ContainsFunc(ix.Parts, func(p catalog.Part) bool { return !slices.Contains(r.parentColumns, p.Column) })
}

// A cascade is how a write came about; the zero value is the statement's own.
type cascade struct {
	through string // the foreign key, whose parent is in mid-change
	depth   int
}

func (r *Reference) width() int { return len(r.Key.Columns) }

// keyOf returns a row's values in some columns, or false if one is NULL.
func keyOf(row []value.Value, columns []int) ([]value.Value, bool) {
	key := make([]value.Value, len(columns))
	for i, c := range columns {
		key[i] = row[c]
	}
	return key, !slices.ContainsFunc(key, value.Value.IsNull)
}

// heldIn returns a key as a table's columns would hold it, if their types leave that open.
func (r *Reference) heldIn(t *catalog.Table, columns []int, key []value.Value) []value.Value {
	if t.Columns[columns[0]].Type.Kind != value.KindAny {
		return key
	}
	held := make([]value.Value, len(key))
	for i, c := range columns {
		held[i], _ = r.language.Storer(t, t.Columns[c])(key[i]) // one that does not fit matches nothing
	}
	return held
}

// spanOf returns the entries of an index, which may be nil, whose columns hold a key.
func spanOf(t *catalog.Table, ix *catalog.Index, columns []int, key []value.Value) isolation.Span {
	if ix == nil {
		return isolation.Span{Range: mvcc.Everything}
	}
	var prefix []byte
	for _, p := range ix.Parts[:len(columns)] {
		v, order := value.Nearest(key[slices.Index(columns, p.Column)], t.Columns[p.Column].Type)
		if order != 0 {
			return isolation.Span{}
		}
		prefix = t.AppendPart(prefix, p, v)
	}
	return isolation.Equal(string(prefix), false)
}

// ParentSpan returns where a child row's parent must be, or false if it needs none.
func (r *Reference) ParentSpan(child []value.Value) (isolation.Span, bool) {
	key, complete := keyOf(child, r.childColumns)
	if !complete {
		return isolation.Span{}, false
	}
	return spanOf(r.Parent, r.ParentIndex, r.parentColumns, key), true
}

// NoParent returns the error for a child row whose parent is missing.
func (r *Reference) NoParent(child []value.Value) error {
	if !r.queued {
		return sqlerr.NoParentRow.New(r.Description)
	}
	key, _ := keyOf(child, r.childColumns)
	return r.violation(sqlerr.KeyNotPresent, r.Child, r.Key.Columns, key)
}

func exists(txn isolation.Txn, ix *catalog.Index, span isolation.Span) (bool, error) {
	return finds(txn, &isolation.Scan{Index: &ix.Index}, span)
}

// finds reports whether a row matches, and keeps it from going away.
func finds(txn isolation.Txn, scan *isolation.Scan, span isolation.Span) (bool, error) {
	scan.Intent, scan.Emit = isolation.Share, func() error { return isolation.ErrStop }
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
	return r.NoParent(child)
}

func (r *Reference) action(deleted bool) catalog.Action {
	if deleted {
		return r.Key.OnDelete
	}
	return r.Key.OnUpdate
}

// checkChildren refuses or passes on the change of a parent row; successor is nil for a deletion.
func (r *Reference) checkChildren(state *expr.State, parent, successor []value.Value, depth int) error {
	key, complete := keyOf(parent, r.parentColumns)
	if !complete || !state.ForeignKeyChecks {
		return nil
	}
	span, action := spanOf(r.Child, r.ChildIndex, r.childColumns, key), r.action(successor == nil)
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

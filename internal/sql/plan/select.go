package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A selection is a query block that is bound and not yet planned.
type selection struct {
	*block
	text *ast.Query
	from *join

	// outputs are the result's columns and then whatever else must travel with a row, such as
	// sort keys. items holds the source of each of the first kind, or nil if it came from a *.
	outputs []term
	items   []ast.Expr
	columns []expr.Column
	row     []value.Value

	groups    exec.Grouping
	groupKeys []term
	having    []term
	keys      []exec.SortKey
	window    exec.Window
	presorted bool // the rows come in the order of the first key
}

func (b *block) bindSelect(q *ast.Query, from *join) (*selection, error) {
	s := &selection{block: b, text: q, from: from}
	b.scope = from.scope
	if b.Permissive {
		b.fallback = s.item
	}
	where, err := b.conjuncts(q.Select.Where, "WHERE")
	b.fallback = nil
	if err != nil {
		return nil, err
	}
	from.conditions = append(from.conditions, where...)
	b.grouping, b.groupedBy, b.clause = &s.groups, groupTexts(q.Select), "SELECT"
	if b.selected = q.Select; q.Select.GroupingSets != nil {
		b.sets = b.newGroupingSets(q.Select)
	}
	if err := b.checkWindows(q.Select.Windows); err != nil {
		return nil, err
	}
	for _, item := range q.Select.Items {
		if err := s.bindItem(item); err != nil {
			return nil, err
		}
	}
	if !b.strict() {
		b.fallback = s.alias
	}
	if err := s.bindGroupBy(); err != nil {
		return nil, err
	}
	// Outside its aggregates, HAVING prefers the select list's names to columns that are not grouped.
	b.shadowed = func(c *column) bool { return b.grouping != nil && !s.isGroupKey(c) && !b.Permissive }
	if s.having, err = b.conjuncts(q.Select.Having, "HAVING"); err != nil {
		return nil, err
	}
	b.shadowed = nil
	if err := s.bindOrderBy(); err != nil {
		return nil, err
	}
	b.fallback, b.grouping, b.selected = nil, nil, nil
	if b.Permissive && len(s.having) > 0 && len(s.groups.Keys)+len(s.groups.Aggregations) == 0 {
		return nil, sqlerr.HavingAlone
	}
	if b.strict() && s.grouped() {
		if err := s.checkLoose(); err != nil {
			return nil, err
		}
	}
	if err := s.checkRowLocks(); err != nil {
		return nil, err
	}
	b.stopsEarly = q.Limit != nil && len(s.keys) == 0 && !s.grouped() && !s.reshaped()
	s.window, err = b.window(q.Limit, q.Offset)
	return s, err
}

// reshaped reports whether the result depends on more than each row or group by itself.
func (s *selection) reshaped() bool {
	return len(s.windowings)+len(s.expansions)+len(s.text.Select.DistinctOn) > 0
}

// settleTypes makes text of the result columns that nothing has given a type.
func (s *selection) settleTypes() {
	for i := range s.columns {
		if t := &s.outputs[i]; s.Standard && (t.Type.Name == value.NameUnknown || t.Type.Kind == value.KindNull) {
			t.Expr = s.block.text(*t)
			s.columns[i].Type = t.Type
		}
	}
}

func (s *selection) addOutput(t term, name string, item ast.Expr) {
	described := expr.Column{Type: t.Type, NotNull: t.NotNull}
	if t.column != nil {
		described = t.column.Column
	}
	described.Name = name
	s.outputs, s.columns, s.items = append(s.outputs, t), append(s.columns, described), append(s.items, item)
}

func (s *selection) bindItem(item ast.Item) error {
	if item.Star == nil {
		t, err := s.bind(item.Expr)
		s.addOutput(t, item.Name, item.Expr)
		return err
	}
	columns := s.visible
	if item.Star.Table != "" {
		i := slices.IndexFunc(s.sources, func(src *source) bool { return src.isNamed(item.Star) })
		if i < 0 {
			return sqlerr.UnknownQualifier.New(qualifiedName(item.Star))
		}
		columns = s.sources[i].columns
	}
	if len(columns) == 0 {
		return sqlerr.NoTables
	}
	for _, c := range shown(columns) {
		s.addOutput(s.use(c), c.Name, nil)
	}
	return nil
}

// carry makes a term's value travel with each result row, and returns what reads it there.
func (s *selection) carry(t term) term {
	i := len(s.outputs)
	s.outputs = append(s.outputs, t)
	t.Eval = func() (value.Value, error) { return s.row[i], nil }
	return term{Expr: t.Expr, varies: true}
}

// finish plans the block.
func (s *selection) finish() *relation {
	first := len(s.accesses)
	var rows exec.Source
	ordered := false
	if s.grouped() {
		rows, ordered = s.planGroups()
	} else {
		rows, ordered = s.planRows()
	}
	s.place()
	if s.projectsLate() {
		rows = s.projectLate(rows, ordered)
	} else {
		rows = s.project(rows, ordered)
	}
	if len(s.keys) > 0 && !ordered && first < len(s.accesses) {
		s.accesses[first].Sorted = true
	}
	if s.window != nil {
		rows = exec.Limit(rows, s.window)
	}
	width := len(s.columns)
	return &relation{source: rows, row: s.row[:width], columns: s.columns, exprs: exprsOf(s.outputs[:width]), correlated: s.outerRefs > 0}
}

// place returns where each row is left. No output can be added afterwards.
func (s *selection) place() []value.Value {
	if s.row == nil {
		s.row = make([]value.Value, len(s.outputs))
	}
	return s.row
}

func (s *selection) keyTerms() []term {
	keys := make([]term, len(s.keys))
	for i, key := range s.keys {
		keys[i] = s.outputs[key.Column]
	}
	return keys
}

// project computes the result's rows, and then sorts them and drops repeats.
func (s *selection) project(rows exec.Source, ordered bool) exec.Source {
	exprs, width := exprsOf(s.outputs), len(s.columns)
	rows = exec.Nest(s.expanded(s.planWindows(filtered(rows, s.having)), false), exec.Project(exprs, s.row))
	sorting := exec.Sorting{Keys: s.keys, Window: s.window, Presorted: s.presorted, Distinct: s.text.Select.Distinct && !ordered && s.sortsByResult()}
	if s.text.Select.Distinct && !sorting.Distinct {
		rows = exec.Distinct(s.State, rows, s.row, exprs[:width])
	}
	if s.text.Select.DistinctOn != nil {
		return s.distinctOn(exec.Sort(s.State, rows, s.row, exec.Sorting{Keys: s.keys}))
	}
	if len(s.keys) > 0 && !ordered {
		rows = exec.Sort(s.State, rows, s.row, sorting)
	}
	return rows
}

// sortsByResult reports whether the sort keys are exactly the result's columns, so that the sort
// brings repeated rows together.
func (s *selection) sortsByResult() bool {
	for i := range s.outputs {
		if i >= len(s.columns) || !slices.ContainsFunc(s.keys, func(k exec.SortKey) bool { return k.Column == i }) {
			return false
		}
	}
	return true
}

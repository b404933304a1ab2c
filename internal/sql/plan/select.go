package plan

import (
	"slices"
	"strconv"

	"github.com/isola/isola/internal/catalog"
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
	b.fallback, b.grouping = nil, nil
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
	b.stopsEarly = q.Limit != nil && len(s.keys) == 0 && !s.grouped()
	s.window, err = b.window(q.Limit, q.Offset)
	return s, err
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

// named returns the position of the result column that a name stands for, or -1.
func (s *selection) named(name *ast.Column) int {
	if name.Table != "" {
		return -1
	}
	return slices.IndexFunc(s.columns, func(c expr.Column) bool { return sameName(c.Name, name.Name, s.strict()) })
}

// isAmbiguous reports whether another result column has the same name as one, and another value.
func (s *selection) isAmbiguous(i int) bool {
	for j, c := range s.columns {
		if c.Name == s.columns[i].Name && !s.isOutput(i, s.outputs[j], s.items[j]) {
			return true
		}
	}
	return false
}

// isOutput reports whether a result column is the same as a term, written as text.
func (s *selection) isOutput(i int, t term, text ast.Expr) bool {
	if t.column != nil {
		return t.column == s.outputs[i].column
	}
	return containsExpr(s.items[i:i+1], text)
}

func (s *selection) alias(name *ast.Column) (term, bool) {
	i := s.named(name)
	if i < 0 {
		return term{}, false
	}
	s.refs = append(s.refs, s.outputs[i].refs...)
	return s.outputs[i], true
}

// item binds afresh the entry of the select list that has a name, for a clause that comes before the list.
func (s *selection) item(name *ast.Column) (term, bool) {
	items := s.text.Select.Items
	i := slices.IndexFunc(items, func(item ast.Item) bool { return item.Star == nil && catalog.SameName(item.Name, name.Name) })
	if i < 0 || name.Table != "" {
		return term{}, false
	}
	s.fallback = nil
	defer func() { s.fallback = s.item }()
	t, err := s.bind(items[i].Expr)
	return t, err == nil
}

// output returns the position of the result column that a key of GROUP BY or ORDER BY numbers, or -1.
func (s *selection) output(key ast.Expr) (int, error) {
	n, isPosition := position(key)
	if isPosition && (n < 1 || n > len(s.columns)) {
		if s.Standard {
			return -1, sqlerr.UnknownPosition.New(s.clause, n)
		}
		return -1, sqlerr.UnknownColumn.New(strconv.Itoa(n), s.clause)
	}
	return n - 1, nil
}

func (s *selection) orderBy() []ast.Order {
	if groups := s.text.Select.GroupBy; len(s.text.OrderBy) == 0 && slices.ContainsFunc(groups, func(o ast.Order) bool { return o.Descending }) {
		return groups
	}
	return s.text.OrderBy
}

func (s *selection) bindOrderBy() error {
	s.clause = "ORDER BY"
	for _, key := range s.orderBy() {
		i, err := s.output(key.Expr)
		if name, ok := key.Expr.(*ast.Column); ok {
			if i = s.named(name); s.strict() && i >= 0 && s.isAmbiguous(i) {
				return sqlerr.AmbiguousKey.New(s.clause, name.Name)
			}
		}
		if i < 0 && err == nil {
			i, err = s.addKey(key.Expr)
		}
		if err != nil {
			return err
		}
		s.keys = append(s.keys, sortKey(i, s.outputs[i], key))
	}
	return nil
}

// addKey returns the position of a sort key that neither names nor numbers a result column.
func (s *selection) addKey(key ast.Expr) (int, error) {
	t, err := s.bind(key)
	if err == nil && s.Standard {
		for i := range s.columns {
			if s.isOutput(i, t, key) {
				return i, nil
			}
		}
		if s.text.Select.Distinct && !s.Permissive {
			err = sqlerr.DistinctOrder
		}
	}
	s.outputs = append(s.outputs, t)
	return len(s.outputs) - 1, err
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
	rows = exec.Nest(filtered(rows, s.having), exec.Project(exprs, s.row))
	sorting := exec.Sorting{Keys: s.keys, Window: s.window, Presorted: s.presorted, Distinct: s.text.Select.Distinct && !ordered && s.sortsByResult()}
	if s.text.Select.Distinct && !sorting.Distinct {
		rows = exec.Distinct(rows, s.row, exprs[:width])
	}
	if len(s.keys) > 0 && !ordered {
		rows = exec.Sort(rows, s.row, sorting)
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

package plan

import (
	"reflect"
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
}

func (b *block) bindSelect(q *ast.Query, from *join) (*selection, error) {
	s := &selection{block: b, text: q, from: from}
	b.scope = from.scope
	where, err := b.conjuncts(q.Select.Where, "WHERE")
	if err != nil {
		return nil, err
	}
	from.conditions = append(from.conditions, where...)
	b.grouping, b.clause = &s.groups, "SELECT"
	for _, item := range q.Select.Items {
		if err := s.bindItem(item); err != nil {
			return nil, err
		}
	}
	b.fallback = s.alias
	if err := s.bindGroupBy(); err != nil {
		return nil, err
	}
	// Outside its aggregates, HAVING prefers the select list's names to columns that are not grouped.
	b.shadowed = func(c *column) bool { return b.grouping != nil && !s.isGroupKey(c) }
	if s.having, err = b.conjuncts(q.Select.Having, "HAVING"); err != nil {
		return nil, err
	}
	b.shadowed = nil
	if err := s.bindOrderBy(); err != nil {
		return nil, err
	}
	b.fallback, b.grouping = nil, nil
	s.window, err = b.window(q.Limit, q.Offset)
	return s, err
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
	for _, c := range columns {
		s.addOutput(s.use(c), c.Name, nil)
	}
	return nil
}

// named returns the position of the result column that a name stands for, or -1.
func (s *selection) named(name *ast.Column) int {
	if name.Table != "" {
		return -1
	}
	return slices.IndexFunc(s.columns, func(c expr.Column) bool { return catalog.SameName(c.Name, name.Name) })
}

func (s *selection) alias(name *ast.Column) (term, bool) {
	i := s.named(name)
	if i < 0 {
		return term{}, false
	}
	s.refs = append(s.refs, s.outputs[i].refs...)
	return s.outputs[i], true
}

// output returns the position of the result column that a key of GROUP BY or ORDER BY numbers, or -1.
func (s *selection) output(key ast.Expr) (int, error) {
	n, isPosition := position(key)
	if isPosition && (n < 1 || n > len(s.columns)) {
		return -1, sqlerr.UnknownColumn.New(strconv.Itoa(n), s.clause)
	}
	return n - 1, nil
}

func (s *selection) bindGroupBy() error {
	s.grouping, s.clause = nil, "GROUP BY"
	var texts []ast.Expr
	for _, key := range s.text.Select.GroupBy {
		i, err := s.output(key.Expr)
		t, text := term{}, key.Expr
		if name, ok := key.Expr.(*ast.Column); ok {
			if c, _ := s.find(name, s.clause); c == nil {
				i = s.named(name)
			}
		}
		if i < 0 && err == nil {
			t, err = s.bind(key.Expr)
		} else if err == nil {
			if t, text = s.outputs[i], s.items[i]; t.aggregated {
				err = sqlerr.BadGroupKey.New(s.columns[i].Name)
			}
		}
		if err != nil {
			return err
		}
		s.groupKeys, texts = append(s.groupKeys, t), append(texts, text)
	}
	if s.grouping, s.groups.Keys = &s.groups, exprsOf(s.groupKeys); s.State.FullGroupBy && s.grouped() {
		return s.checkGrouped(texts)
	}
	return nil
}

func (s *selection) grouped() bool { return len(s.groups.Keys)+len(s.groups.Aggregations) > 0 }

func (s *selection) isGroupKey(c *column) bool {
	return slices.ContainsFunc(s.groupKeys, func(key term) bool { return key.column == c })
}

// checkGrouped refuses a result column that reads a column outside the keys and the aggregates.
func (s *selection) checkGrouped(texts []ast.Expr) error {
	for i, t := range s.outputs {
		if s.items[i] != nil && slices.ContainsFunc(texts, func(text ast.Expr) bool { return reflect.DeepEqual(text, s.items[i]) }) {
			continue
		}
		for _, c := range t.refs {
			if !s.isGroupKey(c) {
				return sqlerr.NotGrouped.New(c.source.alias + "." + c.Name)
			}
		}
	}
	return nil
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
			i = s.named(name)
		}
		if i < 0 && err == nil {
			var t term
			t, err = s.bind(key.Expr)
			i, s.outputs = len(s.outputs), append(s.outputs, t)
		}
		if err != nil {
			return err
		}
		s.keys = append(s.keys, exec.SortKey{Column: i, Collation: s.outputs[i].Type.Collation, Descending: key.Descending})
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

// extreme recognizes a lone MIN or MAX of a column, which the first row in an index's order answers.
func (s *selection) extreme() *order {
	block := s.text.Select
	call, ok := block.Items[0].Expr.(*ast.Aggregate)
	if !ok || call.Name != "min" && call.Name != "max" || len(s.groups.Aggregations) > 1 || len(block.GroupBy) > 0 || len(s.sources) != 1 {
		return nil
	}
	name, ok := call.Args[0].(*ast.Column)
	if !ok {
		return nil
	}
	c, _ := s.find(name, "")
	if c == nil {
		return nil
	}
	if !c.NotNull {
		known := s.use(c)
		s.from.conditions = append(s.from.conditions, term{Expr: expr.IsNull(known.Expr, true), refs: known.refs, limit: restrictNull(known, true)})
	}
	return &order{[]*column{c}, []bool{call.Name == "max"}, true}
}

// finish plans the block.
func (s *selection) finish() *relation {
	first := len(s.accesses)
	var rows exec.Source
	ordered := false
	if s.grouped() {
		rows = s.planGroups()
	} else {
		keys := make([]term, len(s.keys))
		for i, key := range s.keys {
			keys[i] = s.outputs[key.Column]
		}
		rows, ordered = s.planJoin(s.from, 0, orderOf(keys, s.orderBy(), s.window != nil))
	}
	s.row = make([]value.Value, len(s.outputs))
	exprs, width := exprsOf(s.outputs), len(s.columns)
	rows = exec.Nest(filtered(rows, s.having), exec.Project(exprs, s.row))
	sorting := exec.Sorting{Keys: s.keys, Window: s.window, Distinct: s.text.Select.Distinct && !ordered && s.sortsByResult()}
	if s.text.Select.Distinct && !sorting.Distinct {
		rows = exec.Distinct(rows, s.row, exprs[:width])
	}
	if len(s.keys) > 0 && !ordered {
		if rows = exec.Sort(rows, s.row, sorting); first < len(s.accesses) {
			s.accesses[first].Sorted = true
		}
	}
	if s.window != nil {
		rows = exec.Limit(rows, s.window)
	}
	r := &relation{source: rows, row: s.row[:width], columns: s.columns, correlated: s.outerRefs > 0}
	for _, e := range exprs[:width] {
		r.ranks = append(r.ranks, e.Rank)
	}
	return r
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

func (s *selection) planGroups() exec.Source {
	for _, t := range slices.Concat(s.outputs, s.having) {
		for _, c := range t.refs {
			if !slices.Contains(s.groups.Carried, c.slot()) {
				s.groups.Carried = append(s.groups.Carried, c.slot())
			}
		}
	}
	if len(s.groups.Keys) == 0 { // over no rows, even a NOT NULL column shows as NULL
		for i := range s.columns {
			s.columns[i].NotNull = s.columns[i].NotNull && len(s.outputs[i].refs) == 0
		}
	}
	var wanted *order
	if len(s.groups.Carried) == 0 {
		wanted = s.extreme()
	}
	rows, ordered := s.planJoin(s.from, 0, wanted)
	if ordered {
		rows = exec.First(rows, 1)
	}
	return s.groups.Group(rows)
}

package plan

import (
	"reflect"
	"slices"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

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
			} else if len(s.windowings) > 0 && ast.Contains(text, func(*ast.Over) bool { return true }) {
				err = sqlerr.WindowInClause.New(s.clause)
			}
		}
		if err != nil {
			return err
		}
		s.groupKeys, texts = append(s.groupKeys, t), append(texts, text)
	}
	if s.grouping, s.groups.Keys = &s.groups, exprsOf(s.groupKeys); s.State.FullGroupBy && !s.Standard && s.grouped() {
		return s.checkGrouped(texts)
	}
	return nil
}

func (s *selection) grouped() bool {
	return len(s.groups.Keys)+len(s.groups.Aggregations) > 0 || s.sets != nil || s.Standard && s.text.Select.Having != nil
}

func (s *selection) isGroupKey(c *column) bool {
	return slices.ContainsFunc(s.groupKeys, func(key term) bool { return key.column == c })
}

// checkGrouped refuses a result column that reads a column outside the keys and the aggregates.
func (s *selection) checkGrouped(texts []ast.Expr) error {
	for i, t := range s.outputs {
		if s.items[i] != nil && containsExpr(texts, s.items[i]) {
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

func containsExpr(list []ast.Expr, e ast.Expr) bool {
	return slices.ContainsFunc(list, func(other ast.Expr) bool { return reflect.DeepEqual(other, e) })
}

// groupTexts returns the expressions of GROUP BY, with the select list's in place of their numbers and names.
func groupTexts(block *ast.Select) (texts []ast.Expr) {
	for _, key := range block.GroupBy {
		texts = append(texts, key.Expr)
		n, _ := position(key.Expr)
		name, _ := key.Expr.(*ast.Column)
		for i, item := range block.Items {
			if i+1 == n || name != nil && name.Table == "" && name.Name == item.Name {
				texts = append(texts, item.Expr)
			}
		}
	}
	return texts
}

// checkLoose refuses a column that can differ within a group. A table's primary key fixes all its columns.
func (s *selection) checkLoose() error {
	for _, c := range s.loose {
		fixed := c.source.table != nil && slices.ContainsFunc(c.source.table.Indexes, func(ix *catalog.Index) bool {
			return ix.Primary && !slices.ContainsFunc(ix.Parts, func(p catalog.Part) bool { return !s.isGroupKey(c.source.columns[p.Column]) })
		})
		if !fixed && !s.isGroupKey(c) {
			return sqlerr.NotGrouped.New(c.source.alias + "." + c.Name)
		}
	}
	return nil
}

// extreme recognizes a lone MIN or MAX of a column, which the first row in an index's order answers.
func (s *selection) extreme() *order {
	block := s.text.Select
	if len(block.Items) == 0 {
		return nil
	}
	call, ok := block.Items[0].Expr.(*ast.Aggregate)
	if !ok || call.Filter != nil || len(s.groups.Aggregations) == 0 || call.Name != "min" && call.Name != "max" || len(s.groups.Aggregations) > 1 || len(block.GroupBy) > 0 || len(s.sources) != 1 {
		return nil
	}
	name, ok := call.Args[0].(*ast.Column)
	if !ok {
		return nil
	}
	c, _ := s.find(name, "")
	if c == nil || c.Type.Members != "" { // its members' order is not that of their text
		return nil
	}
	s.from.conditions = s.withKnown(c)
	return extremeOf(c, call.Name)
}

func extremeOf(c *column, function string) *order {
	return &order{columns: []*column{c}, descending: []bool{function == "max"}, nullsHigh: []bool{false}, limited: true}
}

// withKnown returns the block's conditions and one that a column is not NULL.
func (s *selection) withKnown(c *column) []term {
	if c.NotNull {
		return s.from.conditions
	}
	known := s.use(c)
	return append(slices.Clip(s.from.conditions), term{Expr: expr.IsNull(known.Expr, true), refs: known.refs, limit: restrictNull(known, true)})
}

// planEnds yields the first row in each extreme's order, if those are all the aggregates of a large
// table and indexes give the orders. A row that is there for another extreme does no harm.
func (s *selection) planEnds() (ends exec.Source) {
	if len(s.groups.Keys)+len(s.groups.Carried) > 0 || len(s.extremes) == 0 || len(s.extremes) < len(s.groups.Aggregations) || len(s.sources) != 1 {
		return nil
	}
	table := s.sources[0]
	if table.table == nil || !s.onlyReads(table) || s.volatile > 0 || !s.isLarge(table) || slices.ContainsFunc(s.extremes, func(o *order) bool {
		return !table.choosePath(limitOf(s.withKnown(o.columns[0])), 0, o).ordered
	}) {
		return nil
	}
	for _, o := range s.extremes {
		rows, _ := s.planJoin(&join{scope: s.from.scope, units: s.from.units, conditions: s.withKnown(o.columns[0])}, 0, o)
		if rows = exec.First(rows, 1); ends != nil {
			rows = exec.Append(ends, rows)
		}
		ends = rows
	}
	return ends
}

// carried returns the slots that are read once the rows have been joined.
func (s *selection) carried() (slots []*value.Value) {
	for _, t := range slices.Concat(s.outputs, s.having) {
		for _, c := range t.refs {
			if !slices.Contains(slots, c.slot()) {
				slots = append(slots, c.slot())
			}
		}
	}
	if s.sets != nil {
		slots = append(slots, &s.sets.current)
	}
	return slots
}

func (s *selection) planGroups() (_ exec.Source, ordered bool) {
	if s.groups.Carried = s.carried(); len(s.groups.Keys) == 0 || s.sets != nil { // over no rows, even a NOT NULL column shows as NULL
		for i := range s.columns {
			s.columns[i].NotNull = s.columns[i].NotNull && len(s.outputs[i].refs) == 0
		}
	}
	s.groups.AnyOrder = s.strict() || len(s.keys) > 0
	if s.sets != nil {
		rows, _ := s.planJoin(s.from, 0, nil)
		return s.groupBySets(s.expanded(rows, true)), false
	}
	if ends := s.planEnds(); ends != nil {
		return s.groups.Group(s.State, ends), false
	}
	if wanted := s.groupOrder(); wanted != nil {
		rows, _ := s.planJoin(s.from, 0, wanted)
		s.groups.InOrder = true
		return s.groups.Group(s.State, rows), true
	}
	var wanted *order
	if len(s.groups.Carried) == 0 {
		wanted = s.extreme()
	}
	rows, ordered := s.planJoin(s.from, 0, wanted)
	if ordered {
		rows = exec.First(rows, 1)
	}
	return s.groups.Group(s.State, s.expanded(rows, true)), false
}

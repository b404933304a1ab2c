package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// groupingSets has each row grouped once for each set of keys. Outside aggregates, a key that the
// current set leaves out reads as NULL.
type groupingSets struct {
	sets []ast.KeySet
	// Each key is a column, or else is known by its text.
	columns []*column
	texts   []ast.Expr
	// current numbers the set, or is NULL while the keys are to read as they are.
	current value.Value
}

func (b *block) newGroupingSets(text *ast.Select) *groupingSets {
	g := &groupingSets{sets: text.GroupingSets}
	for _, key := range text.GroupBy {
		e := key.Expr
		if texts := groupTexts(&ast.Select{Items: text.Items, GroupBy: []ast.Order{key}}); b.columnNamed(e) == nil {
			e = texts[len(texts)-1]
		}
		g.columns, g.texts = append(g.columns, b.columnNamed(e)), append(g.texts, e)
	}
	return g
}

// columnNamed returns the block's column that an expression is, or nil.
func (b *block) columnNamed(e ast.Expr) (c *column) {
	if name, ok := e.(*ast.Column); ok {
		c, _ = b.find(name, "")
	}
	return c
}

// keys returns those that are a column or, if that is nil, an expression.
func (g *groupingSets) keys(c *column, e ast.Expr) (keys ast.KeySet) {
	for i := range g.texts {
		if g.columns[i] == c && (c != nil || containsExpr(g.texts[i:i+1], e)) {
			keys |= 1 << i
		}
	}
	return keys
}

func (g *groupingSets) omits(keys ast.KeySet) bool {
	return !g.current.IsNull() && g.sets[g.current.Int()]&keys == 0
}

// masked returns a term that is NULL in the sets that have none of the keys.
func (g *groupingSets) masked(t term, keys ast.KeySet) term {
	if keys == 0 {
		return t
	}
	eval := t.Eval
	t.NotNull, t.Unrounded, t.Literal, t.varies = false, nil, nil, true
	t.Eval = func() (value.Value, error) {
		if g.omits(keys) {
			return value.Null, nil
		}
		set := g.current
		g.current = value.Null // it may be made of other keys
		v, err := eval()
		g.current = set
		return v, err
	}
	return t
}

func (b *block) bindGrouping(e *ast.Grouping) (term, error) {
	if b.grouping == nil {
		return term{}, sqlerr.GroupingOfNoKey
	}
	g := b.sets
	if g == nil {
		g = b.newGroupingSets(b.selected)
	}
	keys := make([]ast.KeySet, len(e.Keys))
	for i, key := range e.Keys {
		if keys[i] = g.keys(b.columnNamed(key), key); keys[i] == 0 {
			return term{}, sqlerr.GroupingOfNoKey
		}
	}
	b.aggregates++
	return term{Expr: expr.Expr{Type: b.Language.TypeOf(value.Int(0)), Eval: func() (value.Value, error) {
		var bits int64
		for _, key := range keys {
			bits = bits<<1 | value.Bool(g.omits(key)).Int()
		}
		return value.Int(bits), nil
	}}}, nil
}

// groupBySets sorts a total after the groups that it sums up.
func (s *selection) groupBySets(rows exec.Source) exec.Source {
	g := s.sets
	s.groups.Keys = nil
	for i, key := range s.groupKeys {
		keys := g.keys(g.columns[i], g.texts[i])
		omitted := expr.Expr{Type: value.TypeBool, Eval: func() (value.Value, error) { return value.Bool(g.omits(keys)), nil }}
		s.groups.Keys = append(s.groups.Keys, omitted, g.masked(key, keys).Expr)
	}
	s.groups.Keys = append(s.groups.Keys, expr.Slot(&g.current, value.TypeInt))
	var all, empty [][]expr.Expr
	for i, set := range g.sets {
		if all = append(all, []expr.Expr{expr.Constant(value.Int(int64(i)), value.TypeInt)}); set == 0 && s.Standard {
			empty = append(empty, all[i])
		}
	}
	number := make([]value.Value, 1)
	choose := exec.Do(func() error {
		g.current = number[0]
		return nil
	})
	s.groups.Always = exec.Nest(exec.Values(empty, number), choose)
	return s.groups.Group(s.State, exec.Nest(rows, exec.Nest(exec.Values(all, number), choose)))
}

// distinctOn drops all but the first of the sorted rows that agree in the keys of DISTINCT ON.
func (s *selection) distinctOn(rows exec.Source) exec.Source {
	var keys []expr.Expr
	for _, key := range s.keys[len(s.text.OrderBy):] {
		keys = append(keys, expr.Slot(&s.row[key.Column], s.outputs[key.Column].Type))
	}
	row := make([]value.Value, len(keys))
	return exec.Distinct(s.State, exec.Nest(rows, exec.Project(keys, row)), row, keys)
}

// checkDistinctOn refuses an ORDER BY in which another key comes before one of DISTINCT ON.
func (s *selection) checkDistinctOn() error {
	has := func(keys []exec.SortKey, key exec.SortKey) bool {
		return slices.ContainsFunc(keys, func(k exec.SortKey) bool { return k.Column == key.Column })
	}
	written, on := s.keys[:len(s.text.OrderBy)], s.keys[len(s.text.OrderBy):]
	other := slices.IndexFunc(written, func(key exec.SortKey) bool { return !has(on, key) })
	if other >= 0 && slices.ContainsFunc(on, func(key exec.SortKey) bool { return !has(written[:other], key) }) {
		return sqlerr.DistinctOnOrder
	}
	return nil
}

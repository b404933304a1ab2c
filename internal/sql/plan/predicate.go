package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// hashedListSize is the length from which an IN list is looked up instead of searched.
const hashedListSize = 8

func logic(or bool, terms []term) term {
	result := term{Expr: expr.Logic(or, exprsOf(terms)), limit: &restriction{union: or}}
	for i, t := range terms {
		if !or {
			result.equalities = append(result.equalities, t.equalities...)
		}
		if result.limit.terms = append(result.limit.terms, t.limit); i == 0 {
			result.settled = t.settled
		} else if t.settled != result.settled {
			result.settled = nil
		}
	}
	return result
}

func (b *block) compare(op ast.CompareOp, left, right term) term {
	return b.compareAs(b.compared(op, left.Expr, right.Expr), op, left, right)
}

func (b *block) compared(op ast.CompareOp, operands ...expr.Expr) value.Type {
	b.State.Construct = op.Symbol()
	return b.Language.Compared(operands...)
}

func (b *block) compareAs(t value.Type, op ast.CompareOp, left, right term) term {
	l, r := b.convert(left, t), b.convert(right, t)
	onLeft, onRight := b.restrictCompare(left, op, right, r, t), b.restrictCompare(right, op.Mirror(), left, l, t)
	result := term{Expr: expr.Compare(op, l, r, t.Collation), limit: &restriction{terms: []*restriction{onLeft, onRight}}}
	if onLeft != nil && !right.varies && t.Kind == left.Type.Kind && !left.Type.Zoned {
		result.settled = left.column
	}
	if op == ast.Equal && left.varies && right.varies {
		result.equalities = []equality{{left.as(l), right.as(r)}}
	}
	if op&ast.NullSafe == 0 {
		return b.passingNulls(result, left, right)
	}
	return result
}

// compareRows compares column by column; for < and >, the first pair that differs decides.
func (b *block) compareRows(op ast.CompareOp, left, right []term) (term, error) {
	if len(left) != len(right) && b.Standard {
		return term{}, sqlerr.UnevenRows
	} else if len(left) != len(right) {
		return term{}, sqlerr.OperandColumns.New(len(left))
	}
	last := len(left) - 1
	result := b.compare(op, left[last], right[last])
	for i := last - 1; i >= 0; i-- {
		if sides := op & ast.NotEqual; sides == 0 || sides == ast.NotEqual {
			result = logic(sides != 0, []term{b.compare(op, left[i], right[i]), result})
		} else {
			tied := logic(false, []term{b.compare(ast.Equal, left[i], right[i]), result})
			result = logic(true, []term{b.compare(sides, left[i], right[i]), tied})
		}
	}
	return result, nil
}

// bindRow binds an operand that may have several columns.
func (b *block) bindRow(e ast.Expr) ([]term, error) {
	switch e := e.(type) {
	case *ast.Row:
		return b.bindAll(e.Values)
	case *ast.Subquery:
		return b.bindSubquery(e)
	}
	return b.bindAll([]ast.Expr{e})
}

func (b *block) bindCompare(e *ast.Compare) (term, error) {
	left, err := b.bindRow(e.Left)
	if err != nil {
		return term{}, err
	}
	right, err := b.bindRow(e.Right)
	if err != nil {
		return term{}, err
	}
	return b.compareRows(e.Op, left, right)
}

// negation returns a condition's opposite in a form that an index can use, or nil if it has none.
func negation(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.Compare:
		if e.Op&ast.NullSafe == 0 {
			return &ast.Compare{Op: e.Op.Negate(), Left: e.Left, Right: e.Right}
		}
	case *ast.Between:
		return &ast.Between{Operand: e.Operand, Low: e.Low, High: e.High, Not: !e.Not}
	case *ast.In:
		if _, isColumn := e.Operand.(*ast.Column); isColumn && len(e.List) < hashedListSize {
			none := &ast.Logic{}
			for _, item := range e.List {
				none.Terms = append(none.Terms, &ast.Compare{Op: ast.NotEqual, Left: e.Operand, Right: item})
			}
			return none
		}
	}
	return nil
}

// holding builds a condition that reads its operand more than once but evaluates it once.
func holding(operand term, build func(term) term) (result term) {
	if operand.column != nil {
		return build(operand)
	}
	e := expr.With(operand.Expr, func(held expr.Expr) expr.Expr {
		result = build(term{Expr: held, varies: true, refs: operand.refs})
		return result.Expr
	})
	return term{Expr: e} // an index cannot be probed with a value that is not there yet
}

func (b *block) bindBetween(e *ast.Between) (term, error) {
	operands, err := b.bindAll([]ast.Expr{e.Operand, e.Low, e.High})
	if err != nil {
		return term{}, err
	}
	t := b.compared(ast.GreaterOrEqual, exprsOf(operands)...)
	within := holding(operands[0], func(operand term) term {
		if e.Not {
			return logic(true, []term{b.compareAs(t, ast.Less, operand, operands[1]), b.compareAs(t, ast.Greater, operand, operands[2])})
		}
		return logic(false, []term{
			b.compareAs(t, ast.GreaterOrEqual, operand, operands[1]), b.compareAs(t, ast.LessOrEqual, operand, operands[2]),
		})
	})
	if operands[0].null || operands[1].null && operands[2].null {
		within = b.passingNulls(within, operands...)
	}
	return within, nil
}

func (b *block) bindIn(e *ast.In) (term, error) {
	operand, err := b.bindRow(e.Operand)
	if err != nil {
		return term{}, err
	}
	if len(operand) == 1 {
		list, err := b.bindAll(e.List)
		if err != nil {
			return term{}, err
		}
		return holding(operand[0], func(operand term) term { return b.in(operand, list) }), nil
	}
	options, rows := make([]term, len(e.List)), make([][]term, len(e.List))
	for i, item := range e.List {
		if rows[i], err = b.bindRow(item); err == nil {
			options[i], err = b.compareRows(ast.Equal, operand, rows[i])
		}
		if err != nil {
			return term{}, err
		}
	}
	types := make([]value.Type, len(operand))
	for i := range types {
		types[i] = b.Language.Compared(operand[i].Expr, rows[0][i].Expr)
	}
	return b.lookUp(logic(true, options), operand, rows, types), nil
}

func (b *block) in(operand term, list []term) term {
	common := b.compared(ast.Equal, append([]expr.Expr{operand.Expr}, exprsOf(list)...)...)
	options, rows := make([]term, len(list)), make([][]term, len(list))
	for i, item := range list {
		options[i], rows[i] = b.compareAs(b.Language.Compared(operand.Expr, item.Expr), ast.Equal, operand, item), list[i:i+1]
	}
	return b.lookUp(logic(true, options), []term{operand}, rows, []value.Type{common})
}

// lookUp has an IN list evaluated as a set, if it is long and constant, and each column is compared in one type.
func (b *block) lookUp(in term, operand []term, rows [][]term, types []value.Type) term {
	if len(rows) < hashedListSize {
		return in
	}
	for _, row := range rows {
		for i, item := range row {
			t := b.Language.Compared(operand[i].Expr, item.Expr)
			if len(operand) > 1 && (t.Name != types[i].Name || t.Affinity != types[i].Affinity) || item.varies || item.Type.Kind != value.KindNull && (t.Kind != types[i].Kind || t.Collation != types[i].Collation) {
				return in
			}
		}
	}
	probe, lists, row := make([]expr.Expr, len(operand)), make([][]expr.Expr, len(rows)), make([]value.Value, len(operand))
	for i, t := range types {
		probe[i] = b.convert(operand[i], t)
		for j := range rows {
			lists[j] = append(lists[j], b.Language.Comparand(rows[j][i].Expr, t))
		}
	}
	in.Expr = exec.Member(b.State, probe, exec.Values(lists, row), row)
	return in
}

func (b *block) bindLike(e *ast.Like) (term, error) {
	operands, err := b.bindAll([]ast.Expr{e.Operand, e.Pattern})
	if err != nil {
		return term{}, err
	}
	if b.Standard { // its operator refuses other types, and counts a fixed string's padding
		call, err := b.Language.Call("~~", exprsOf(operands))
		if err != nil || operands[0].Type.Fixed && e.Escape == '\\' {
			return term{Expr: call}, err
		}
	}
	operand, pattern := b.text(operands[0]), b.text(operands[1])
	t := b.Language.Compared(operand, pattern)
	result := term{Expr: expr.Map2(operand, pattern, value.TypeBool, func(s, p value.Value) (value.Value, error) {
		return value.Bool(value.Like(s.Str(), p.Str(), e.Escape, t.Collation)), nil
	})}
	if l := operands[1].Literal; l == nil || value.LikePrefix(l.Str(), e.Escape) != "" {
		result.limit = restrict(operands[0], operands[1], t, between, func(p exec.KeyPart) exec.Bounds { return p.Like(pattern.Eval, e.Escape) })
	}
	return result, nil
}

// conjuncts binds a condition as the terms that must all hold.
func (b *block) conjuncts(e ast.Expr, clause string) (terms []term, err error) {
	if e == nil {
		return nil, nil
	}
	if and, ok := e.(*ast.Logic); ok && !and.Or {
		for _, operand := range and.Terms {
			more, err := b.conjuncts(operand, clause)
			if err != nil {
				return nil, err
			}
			terms = append(terms, more...)
		}
		return terms, nil
	}
	b.clause = clause
	t, err := b.bindWorded(e)
	if within, ok := e.(*ast.Between); ok && !within.Not && containsExpr([]ast.Expr{within.Low, within.High}, &ast.Literal{}) {
		t = b.passingNulls(t, t, term{null: true}) // it is never true, and false is as good as NULL here
	}
	if c, ok := e.(*ast.Compare); ok && c.Op == ast.Equal && b.outer != nil && len(t.refs) > 0 {
		b.noteEquated(c.Left)
		b.noteEquated(c.Right)
	}
	return []term{t}, err
}

func (b *block) noteEquated(e ast.Expr) {
	if name, ok := e.(*ast.Column); ok {
		own, _ := b.find(name, "")
		if c, _ := b.outer.find(name, ""); c != nil && own == nil {
			b.outer.equated = append(b.outer.equated, c)
		}
	}
}

// allOf returns the test that all the terms hold, or nil if there are none.
func allOf(terms []term) expr.Eval {
	if len(terms) == 0 {
		return nil
	}
	return expr.Logic(false, exprsOf(terms)).Eval
}

// partition splits terms into those that pass a test and the rest.
func partition(terms []term, test func(term) bool) (passing, rest []term) {
	return slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return !test(t) }), slices.DeleteFunc(slices.Clone(terms), test)
}

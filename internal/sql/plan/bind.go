package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A term is a bound expression with what the planner needs to know of it.
type term struct {
	expr.Expr
	refs   []*column    // of its own block, subqueries' uses included
	column *column      // if it is nothing but one of those
	limit  *restriction // what it implies about columns when it is true
	// settled, unless nil, is a column whose bounds from limit say all that the condition does.
	settled *column
	// equalities are those that hold when it is true.
	equalities []equality
	// matched lists the columns that it equates with a subquery's row, as a join would.
	matched []*column
	// unmatched is set if it asks that there be no such row, as an anti-join would.
	unmatched  bool
	wording    *wording // of a condition that the detector can test again
	null       bool     // it is NULL whatever the rows
	aggregated bool
	correlated bool // it reads a row of an enclosing block
	varies     bool // it can change within one execution
	// handed marks the conditions of an outer query, which are Volatile only so as to come last.
	handed bool
	// restated holds those of them that the detector can test on this block's rows.
	restated []term
}

func (t term) sources() (set sourceSet) {
	for _, c := range t.refs {
		set |= c.source.bit
	}
	return set
}

func exprsOf(terms []term) []expr.Expr {
	exprs := make([]expr.Expr, len(terms))
	for i, t := range terms {
		exprs[i] = t.Expr
	}
	return exprs
}

// track runs bind and completes its term with everything that it referred to.
func (b *block) track(bind func() (term, error)) (term, error) {
	refs, outerRefs, aggregates, volatile := len(b.refs), b.outerRefs, b.aggregates, b.volatile
	rowValues := b.rowValues
	t, err := bind()
	if t.varies {
		b.rowValues++
	}
	if t.Volatile {
		b.volatile++
		// In the standard, a subquery that takes nothing from outside runs once whatever it calls.
		for owner := b.outer; owner != nil && !b.Standard; owner = owner.outer {
			owner.volatile++
		}
	}
	t.refs, t.Volatile, t.aggregated = b.refs[refs:], b.volatile > volatile, b.aggregates > aggregates
	t.correlated = b.outerRefs > outerRefs
	t.varies = t.Volatile || t.aggregated || len(t.refs) > 0 || t.correlated || b.rowValues > rowValues
	return t, err
}

func (b *block) bind(e ast.Expr) (term, error) {
	loose := len(b.loose)
	t, err := b.track(func() (term, error) { return b.bindNode(e) })
	if b.observed() {
		b.noteLeaf(e, t)
	}
	if len(b.loose) > loose && containsExpr(b.groupedBy, e) {
		b.loose = b.loose[:loose]
	}
	if b.sets != nil && b.grouping != nil && err == nil {
		t = b.sets.masked(t, b.sets.keys(nil, e))
	}
	return t, err
}

func (b *block) bindAll(exprs []ast.Expr) (terms []term, err error) {
	terms = make([]term, len(exprs))
	for i, e := range exprs {
		if terms[i], err = b.bind(e); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func (b *block) bindCondition(e ast.Expr, construct string) (term, error) {
	t, err := b.bind(e)
	if err == nil {
		t.Expr, t.column = b.condition(t, construct), nil
	}
	return t, err
}

func (b *block) condition(t term, construct string) expr.Expr {
	b.State.Construct = construct
	e := b.Language.Condition(t.Expr)
	e.Volatile = t.Volatile
	return e
}

// derive binds an operand and returns what f makes of it.
func (b *block) derive(operand ast.Expr, f func(term) expr.Expr) (term, error) {
	t, err := b.bind(operand)
	if err != nil {
		return term{}, err
	}
	return term{Expr: f(t)}, nil
}

func (b *block) bindCast(e *ast.Cast) (term, error) {
	t, err := b.bind(e.Operand)
	if err != nil {
		return term{}, err
	}
	return term{Expr: b.Language.Cast(t.Expr, e.Type), null: t.null}, nil
}

func (b *block) bindNode(e ast.Expr) (term, error) {
	if t, ok := b.standIns[e]; ok {
		return t, nil
	}
	switch e := e.(type) {
	case *ast.Literal:
		return b.literal(e), nil
	case *ast.Param:
		return term{Expr: b.param(e.Index)}, nil
	case *ast.Column:
		return b.resolve(e)
	case *ast.Call:
		return b.bindCall(e)
	case *ast.Over:
		return b.bindOver(e)
	case *ast.Grouping:
		return b.bindGrouping(e)
	case *ast.Cast:
		return b.bindCast(e)
	case *ast.Collate:
		return b.derive(e.Operand, func(t term) expr.Expr {
			text := b.text(t)
			text.Type.Collation, text.Rank = e.Collation, expr.RankExplicit
			return text
		})
	case *ast.Case:
		return b.bindCase(e)
	case *ast.Aggregate:
		return b.aggregate(e)
	case *ast.Variable:
		return b.variable(e)
	case *ast.Default:
		return b.defaultOf(e)
	case *ast.Proposed:
		return b.proposedValue(e)
	case *ast.Row, *ast.Subquery:
		row, err := b.bindRow(e)
		if err == nil && len(row) != 1 {
			err = sqlerr.OperandColumns.New(1)
		}
		if err != nil {
			return term{}, err
		}
		return row[0], nil
	}
	return b.bindPredicate(e)
}

func (b *block) bindPredicate(e ast.Expr) (term, error) {
	switch e := e.(type) {
	case *ast.Compare:
		return b.bindCompare(e)
	case *ast.Logic:
		terms, construct := make([]term, len(e.Terms)), "AND"
		if e.Or {
			construct = "OR"
		}
		for i, operand := range e.Terms {
			var err error
			if terms[i], err = b.bindCondition(operand, construct); err != nil {
				return term{}, err
			}
			if !terms[i].varies {
				terms[i].limit = gate(terms[i].Eval)
			}
		}
		return logic(e.Or, terms), nil
	case *ast.Not:
		if direct := negation(e.Operand); direct != nil {
			return b.bindPredicate(direct)
		}
		t, err := b.bindCondition(e.Operand, "NOT")
		_, isExists := e.Operand.(*ast.Exists)
		return term{Expr: expr.Not(t.Expr), unmatched: isExists && len(t.refs) > 0}, err
	case *ast.IsNull:
		t, err := b.bind(e.Operand)
		return term{Expr: expr.IsNull(t.Expr, e.Not), limit: restrictNull(t, e.Not)}, err
	case *ast.In:
		return b.bindIn(e)
	case *ast.Among:
		return b.bindAmong(e)
	case *ast.Between:
		return b.bindBetween(e)
	case *ast.Like:
		return b.bindLike(e)
	case *ast.Field:
		return b.bindField(e)
	case *ast.Exists:
		return b.bindExists(e)
	case *ast.Any:
		return b.bindAny(e)
	}
	return term{}, fmt.Errorf("cannot bind a %T", e)
}

func (b *block) literal(l *ast.Literal) term {
	e := expr.Constant(l.Value, b.Language.TypeOf(l.Value))
	if l.Type != nil {
		e.Type = *l.Type
	}
	if e.Bits = l.Bits; l.Binary {
		e.Type.Collation = value.Binary
	}
	return term{Expr: e, null: l.Value.IsNull()}
}

// passingNulls returns a result that is NULL if any operand is. Where one is known to be, PostgreSQL
// computes none of those that depend on a row, so they cannot fail.
func (b *block) passingNulls(result term, operands ...term) term {
	result.null = b.strict() && slices.ContainsFunc(operands, func(t term) bool { return t.null })
	if result.null && slices.ContainsFunc(operands, func(t term) bool { return t.varies }) {
		result.Eval = expr.Constant(value.Null, result.Type).Eval
	}
	return result
}

// convert gives a term the type of a comparison, doing the work once if the term does not vary.
func (b *block) convert(t term, to value.Type) expr.Expr {
	e := b.Language.Comparand(t.Expr, to)
	if e.Type.Collation = to.Collation; !t.varies && e.Type.Kind != t.Type.Kind {
		e.Eval = expr.Once(b.State, e.Eval)
	}
	return e
}

// text returns a term as a string, in its own collation if it has one.
func (b *block) text(t term) expr.Expr {
	return b.Language.Convert(t.Expr, b.textType())
}

func (p *planner) textType() value.Type {
	t := p.Language.TypeOf(value.String(""))
	t.Name = ""
	return t
}

// rezone converts a datetime from UTC to the session's zone, or back.
func rezone(state *expr.State, e expr.Expr, toUTC bool) expr.Expr {
	return expr.Map(e, e.Type, func(v value.Value) (value.Value, error) {
		if toUTC {
			return v.Rezone(state.Zone, time.UTC), nil
		}
		return v.Rezone(time.UTC, state.Zone), nil
	})
}

func (b *block) bindCase(e *ast.Case) (term, error) {
	when, err := b.bindAll(e.When)
	if err != nil {
		return term{}, err
	}
	otherwise := e.Else
	if otherwise == nil {
		otherwise = &ast.Literal{}
	}
	then, err := b.bindAll(append(e.Then[:len(e.Then):len(e.Then)], otherwise))
	if err != nil {
		return term{}, err
	}
	results := exprsOf(then)
	common := b.unify(results, "CASE")
	choose := func(test func(term) expr.Expr) expr.Expr {
		conditions := make([]expr.Expr, len(when))
		for i, t := range when {
			conditions[i] = test(t)
		}
		return expr.Case(conditions, results, common)
	}
	if e.Operand == nil {
		return term{Expr: choose(func(t term) expr.Expr { return b.condition(t, "CASE/WHEN") })}, nil
	}
	return b.derive(e.Operand, func(operand term) expr.Expr {
		return expr.With(operand.Expr, func(held expr.Expr) expr.Expr {
			return choose(func(t term) expr.Expr { return b.compare(ast.Equal, term{Expr: held, varies: true}, t).Expr })
		})
	})
}

func (b *block) variable(v *ast.Variable) (term, error) {
	// A user variable has the type of whatever it holds now.
	b.plan.Transient = b.plan.Transient || v.Scope == ast.ScopeUser
	var assign *expr.Expr
	if v.Assign != nil {
		t, err := b.bind(v.Assign)
		if err != nil {
			return term{}, err
		}
		assign = &t.Expr
	}
	e, err := b.Language.Variable(v, assign)
	return term{Expr: e}, err
}

func sortKey(column int, t term, o ast.Order) exec.SortKey {
	key := exec.OrderOf(column, t.Type)
	key.Descending, key.NullsHigh = o.Descending, o.NullsHigh
	return key
}

// position reports whether an expression in ORDER BY or GROUP BY is a number in a list.
func position(e ast.Expr) (int, bool) {
	if l, ok := e.(*ast.Literal); ok && l.Value.Kind() == value.KindInt {
		return int(l.Value.Int()), true
	}
	return 0, false
}

package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func (b *block) aggregate(call *ast.Aggregate) (term, error) {
	grouping := b.grouping
	b.grouping = nil
	refs := len(b.refs)
	var before [][2]int
	for owner := b.outer; owner != nil; owner = owner.outer {
		before = append(before, [2]int{len(owner.refs), len(owner.loose)})
	}
	args, err := b.bindAll(call.Args)
	if err != nil {
		return term{}, err
	}
	var filter term
	if call.Filter != nil {
		if filter, err = b.bindCondition(call.Filter, "FILTER"); err != nil {
			return term{}, err
		}
	}
	if len(b.refs) == refs {
		if t, found, err := b.outerAggregate(call, before); found {
			b.grouping = grouping
			return t, err
		}
	}
	if grouping == nil && b.Standard && !slices.Contains([]string{"SELECT", "HAVING", "ORDER BY"}, b.clause) {
		return term{}, sqlerr.AggregateInClause.New(b.clause)
	} else if grouping == nil {
		return term{}, sqlerr.MisplacedAggregate
	}
	a := &exec.Aggregation{Distinct: call.Distinct, Filter: filter.Eval, Result: new(value.Value)}
	if a.Aggregate, err = b.Language.Aggregate(call, exprsOf(args)); err != nil {
		return term{}, err
	}
	for _, o := range call.OrderBy {
		var key term
		if n, ok := position(o.Expr); ok && !b.Standard && n >= 1 && n <= len(args) {
			key = args[n-1]
		} else if key, err = b.bind(o.Expr); err != nil {
			return term{}, err
		}
		a.Order = append(a.Order, sortKey(len(a.Args)+len(a.OrderBy), key, o))
		a.OrderBy = append(a.OrderBy, key.Expr)
	}
	// What an aggregate reads is not read after grouping. Capping the slice keeps the arguments' lists.
	b.refs, b.grouping = b.refs[:refs:refs], grouping
	if b.aggregates++; (call.Name == "min" || call.Name == "max") && args[0].column != nil && args[0].Type.Members == "" && call.Filter == nil {
		b.extremes = append(b.extremes, extremeOf(args[0].column, call.Name))
	}
	grouping.Aggregations = append(grouping.Aggregations, a)
	result := expr.Slot(a.Result, a.Type)
	result.IsJSON = a.IsJSON
	if result.NotNull = a.NotNull; len(args) > 0 {
		result.Rank = args[0].Rank
	}
	return term{Expr: result}, nil
}

// outerAggregate binds a call in the innermost enclosing block whose columns it has read, if any.
// That block has had the given numbers of references and loose columns before.
func (b *block) outerAggregate(call *ast.Aggregate, before [][2]int) (t term, found bool, err error) {
	for owner, i := b.outer, 0; owner != nil; owner, i = owner.outer, i+1 {
		if refs := before[i][0]; len(owner.refs) > refs {
			owner.refs, owner.loose = owner.refs[:refs:refs], owner.loose[:before[i][1]]
			t, err = owner.aggregate(call)
			return t, true, err
		}
	}
	return t, false, nil
}

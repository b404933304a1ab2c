package plan

import (
	"slices"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// subquery plans a query within the block. Its term says what it takes from outside.
func (b *block) subquery(q *ast.Query) (*relation, term, error) { return b.subqueryFor(q, nil) }

func (b *block) subqueryFor(q *ast.Query, readers *[]*source) (r *relation, t term, err error) {
	t, err = b.track(func() (_ term, err error) {
		r, err = b.queryFor(q, b, readers)
		return term{varies: err == nil && r.correlated}, err
	})
	return r, t, err
}

// firstRows returns a function for at most n rows of a subquery, run once if it does not vary.
func (b *block) firstRows(r *relation, t term, n uint64) func() ([][]value.Value, error) {
	rows := exec.Collect(b.State, exec.First(r.source, n), r.row)
	if t.varies {
		return rows
	}
	return expr.Once(b.State, rows)
}

func (b *block) bindSubquery(e *ast.Subquery) ([]term, error) {
	r, t, err := b.subquery(e.Query)
	if err != nil {
		return nil, err
	}
	wanted := uint64(2) // a second row is an error
	if b.Permissive {
		wanted = 1
	}
	load, terms := b.firstRows(r, t, wanted), slices.Repeat([]term{t}, len(r.columns))
	for i, output := range r.outputs() {
		terms[i].Type, terms[i].Rank = output.Type, output.Rank
		terms[i].Eval = func() (value.Value, error) {
			switch rows, err := load(); {
			case err != nil || len(rows) == 0:
				return value.Null, err
			case len(rows) > 1:
				return value.Null, sqlerr.SubqueryRows
			default:
				return rows[0][i], nil
			}
		}
	}
	return terms, nil
}

func (b *block) bindExists(e *ast.Exists) (term, error) {
	before := len(b.equated)
	r, t, err := b.subqueryFor(e.Query, new([]*source)) // nothing reads its columns
	if err != nil {
		return term{}, err
	}
	load := b.firstRows(r, t, 1)
	t.matched = b.equated[before:]
	t.Type, t.NotNull, t.Eval = value.TypeBool, true, func() (value.Value, error) {
		rows, err := load()
		return value.Bool(len(rows) > 0), err
	}
	return t, nil
}

func (b *block) bindAny(e *ast.Any) (term, error) {
	operand, err := b.bindRow(e.Operand)
	if err != nil {
		return term{}, err
	}
	r, t, err := b.subquery(e.Query)
	if err != nil {
		return term{}, err
	}
	switch {
	case b.Standard && len(operand) < len(r.columns):
		return term{}, sqlerr.SubqueryWidth.New("many")
	case b.Standard && len(operand) > len(r.columns):
		return term{}, sqlerr.SubqueryWidth.New("few")
	case len(operand) != len(r.columns):
		return term{}, sqlerr.OperandColumns.New(len(operand))
	}
	for _, o := range operand {
		if o.column != nil && e.Op == ast.Equal {
			t.matched = append(t.matched, o.column)
		}
	}
	rows := r.source
	if !t.varies {
		if e.Op == ast.Equal {
			member := b.member(operand, r)
			member.matched = t.matched
			return member, nil
		}
		rows = exec.Replay(b.State, expr.Once(b.State, exec.Collect(b.State, r.source, r.row)), r.row)
	}
	held, candidate := make([]value.Value, len(operand)), make([]term, len(operand))
	sought := slices.Clone(candidate)
	for i, output := range r.outputs() {
		sought[i], candidate[i] = term{Expr: operand[i].Expr, varies: true}, term{Expr: output, varies: true}
		sought[i].Eval = expr.Slot(&held[i], operand[i].Type).Eval
	}
	test, err := b.compareRows(e.Op, sought, candidate)
	t.Expr = exec.Any(exec.Nest(exec.Project(exprsOf(operand), held), rows), test.Eval)
	return t, err
}

// member is IN over a subquery that does not vary. In a query, its rows can also probe an index,
// as a join would; UPDATE and DELETE scan instead, and lock what they scan, as MariaDB's do.
func (b *block) member(operand []term, r *relation) term {
	all := expr.Once(b.State, exec.Collect(b.State, r.source, r.row))
	rows := exec.Replay(b.State, all, r.row)
	probe, items, limit := make([]expr.Expr, len(operand)), r.outputs(), &restriction{}
	for i, item := range items {
		t := b.compared(ast.Equal, operand[i].Expr, item)
		probe[i], items[i] = b.convert(operand[i], t), b.Language.Comparand(item, t)
		if one := b.restrictCompare(operand[i], ast.Equal, term{}, items[i], t); one != nil && operand[i].column.source.request.Intent < isolation.Update {
			limit.terms = append(limit.terms, b.probing(one, all, rows))
		}
	}
	row := make([]value.Value, len(items))
	return term{Expr: exec.Member(b.State, probe, exec.Nest(rows, exec.Project(items, row)), row), limit: limit}
}

// probing bounds a column to each row of a subquery or, in a plain read of a table that has not
// many times as many, to everything.
func (b *block) probing(one *restriction, all func() ([][]value.Value, error), rows exec.Source) *restriction {
	s := one.column.source
	if s.table == nil || s.request.Intent != isolation.Read {
		return &restriction{union: true, over: rows, terms: []*restriction{one}}
	}
	many := expr.Expr{Eval: func() (value.Value, error) {
		got, err := all()
		return value.Bool(len(got) >= exec.ManyRows && len(got)*searchCost > s.table.Indexes[0].Data.Estimate() && !b.State.Txn.Traces(isolation.Read)), err
	}}
	few := &restriction{union: true, over: exec.Nest(exec.Filter(expr.Not(many).Eval), rows), terms: []*restriction{one}}
	return &restriction{union: true, terms: []*restriction{few, gate(many.Eval)}}
}

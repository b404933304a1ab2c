package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// A relation is a planned query.
type relation struct {
	source     exec.Source
	row        []value.Value
	columns    []expr.Column
	ranks      []expr.Rank
	correlated bool
}

// outputs returns expressions that read the current row.
func (r *relation) outputs() []expr.Expr {
	exprs := make([]expr.Expr, len(r.columns))
	for i, c := range r.columns {
		exprs[i] = expr.Slot(&r.row[i], c.Type)
		exprs[i].Rank, exprs[i].NotNull = r.ranks[i], c.NotNull
	}
	return exprs
}

func (p *planner) query(q *ast.Query, outer *block) (*relation, error) {
	s, err := p.bindQuery(q, outer)
	if err != nil {
		return nil, err
	}
	return s.finish(), nil
}

func (p *planner) bindQuery(q *ast.Query, outer *block) (*selection, error) {
	if q.Set == nil {
		b := p.newBlock(outer)
		from, err := b.bindFrom(q.Select.From, q.Select.Locking)
		if err != nil {
			return nil, err
		}
		return b.bindSelect(q, from)
	}
	r, err := p.setOperation(q.Set, outer)
	if err != nil {
		return nil, err
	}
	b, combined := p.newBlock(outer), newSource("", r.columns, r.row)
	if combined.rows = r.source; r.correlated {
		b.outerRefs++
	}
	from, err := b.addSource(combined)
	if err != nil {
		return nil, err
	}
	whole := *q
	whole.Select = &ast.Select{Items: []ast.Item{{Star: &ast.Column{}}}}
	return b.bindSelect(&whole, from)
}

func (p *planner) setOperation(op *ast.SetOperation, outer *block) (*relation, error) {
	left, err := p.query(op.Left, outer)
	if err != nil {
		return nil, err
	}
	right, err := p.query(op.Right, outer)
	if err != nil {
		return nil, err
	}
	if len(left.columns) != len(right.columns) {
		return nil, sqlerr.SetColumns
	}
	r := &relation{row: make([]value.Value, len(left.row)), ranks: left.ranks, correlated: left.correlated || right.correlated}
	leftRow, rightRow := left.outputs(), right.outputs()
	for i, c := range left.columns {
		t := p.Language.Common(leftRow[i], rightRow[i])
		r.columns = append(r.columns, expr.Column{Name: c.Name, Type: t, NotNull: c.NotNull && right.columns[i].NotNull})
		leftRow[i], rightRow[i] = p.Language.Convert(leftRow[i], t), p.Language.Convert(rightRow[i], t)
	}
	first, second := exec.Nest(left.source, exec.Project(leftRow, r.row)), exec.Nest(right.source, exec.Project(rightRow, r.row))
	if op.Op == ast.Union {
		first = exec.Append(first, second)
	}
	if !op.All {
		first = exec.Distinct(first, r.row, r.outputs())
	}
	if r.source = first; op.Op != ast.Union {
		r.source = exec.Pair(first, second, r.row, r.outputs(), op.Op == ast.Except)
	}
	return r, nil
}

// window binds LIMIT and OFFSET, or returns nil if there is neither.
func (b *block) window(limit, offset ast.Expr) (exec.Window, error) {
	if limit == nil && offset == nil {
		return nil, nil
	}
	given := []ast.Expr{offset, limit}
	for i, absent := range []uint64{0, exec.NoLimit} {
		if given[i] == nil {
			given[i] = &ast.Literal{Value: value.Uint(absent)}
		}
	}
	terms, err := b.bindAll(given)
	if err != nil {
		return nil, err
	}
	numbers := []expr.Expr{b.Language.Convert(terms[0].Expr, value.TypeUint), b.Language.Convert(terms[1].Expr, value.TypeUint)}
	got := make([]value.Value, len(numbers))
	return func() (_, _ uint64, err error) {
		err = expr.EvalAll(numbers, got)
		if err == nil && slices.ContainsFunc(got, func(v value.Value) bool { return v.IsNull() || v.Sign() < 0 }) {
			err = sqlerr.BadArguments.New("LIMIT")
		}
		return got[0].Uint(), got[1].Uint(), err
	}, nil
}

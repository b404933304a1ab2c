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
	exprs      []expr.Expr // that the row is computed from
	correlated bool
}

// outputs returns expressions that read the current row.
func (r *relation) outputs() []expr.Expr {
	exprs := make([]expr.Expr, len(r.columns))
	for i, c := range r.columns {
		exprs[i] = expr.Slot(&r.row[i], c.Type)
		exprs[i].Rank, exprs[i].Infer, exprs[i].NotNull = r.exprs[i].Rank, r.exprs[i].Infer, c.NotNull
	}
	return exprs
}

func (p *planner) query(q *ast.Query, outer *block) (*relation, error) {
	return p.queryFor(q, outer, nil)
}

// queryFor plans a query whose columns only some sources will read, unless readers is nil.
func (p *planner) queryFor(q *ast.Query, outer *block, readers *[]*source) (*relation, error) {
	s, err := p.bindQuery(q, outer)
	if err != nil {
		return nil, err
	}
	if s.settleTypes(); readers != nil {
		s.derives(readers)
	}
	return s.finish(), nil
}

// operand plans a query whose columns of unknown type are to take one from what they meet.
func (p *planner) operand(q *ast.Query, outer *block) (*relation, error) {
	s, err := p.bindQuery(q, outer)
	if err != nil {
		return nil, err
	}
	return s.finish(), nil
}

func (p *planner) bindQuery(q *ast.Query, outer *block) (*selection, error) {
	leave, err := p.with(q.With, outer)
	if err != nil {
		return nil, err
	}
	defer leave()
	var r *relation
	switch {
	case q.Set != nil:
		r, err = p.setOperation(q.Set, outer)
	case q.Values != nil:
		r, err = p.values(q.Values, outer)
	default:
		b := p.newBlock(outer)
		b.rowLocks = q.Select.RowLocks
		from, err := b.bindFrom(q.Select.From, q.Select.Locking)
		if err != nil {
			return nil, err
		}
		return b.bindSelect(q, from)
	}
	if err != nil {
		return nil, err
	}
	b, combined := p.newBlock(outer), p.newSource("", r.columns, r.row)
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
	left, err := p.operand(op.Left, outer)
	if err != nil {
		return nil, err
	}
	right, err := p.operand(op.Right, outer)
	if err != nil {
		return nil, err
	}
	p.State.Construct = [...]string{"UNION", "INTERSECT", "EXCEPT"}[op.Op]
	if len(left.columns) != len(right.columns) {
		if p.Standard {
			return nil, sqlerr.UnevenSets.New(p.State.Construct)
		}
		return nil, sqlerr.SetColumns
	}
	r := &relation{row: make([]value.Value, len(left.row)), correlated: left.correlated || right.correlated}
	leftRow, rightRow := left.outputs(), right.outputs()
	for i, c := range left.columns {
		t := p.Language.Common(leftRow[i], rightRow[i])
		r.columns = append(r.columns, expr.Column{Name: c.Name, Type: t, NotNull: c.NotNull && right.columns[i].NotNull})
		leftRow[i], rightRow[i] = p.Language.Convert(leftRow[i], t), p.Language.Convert(rightRow[i], t)
	}
	for _, e := range left.exprs {
		r.exprs = append(r.exprs, expr.Expr{Rank: e.Rank})
	}
	first, second := exec.Nest(left.source, exec.Project(leftRow, r.row)), exec.Nest(right.source, exec.Project(rightRow, r.row))
	if op.Op == ast.Union {
		first = exec.Append(first, second)
	}
	if !op.All {
		first = exec.Distinct(p.State, first, r.row, r.outputs())
	}
	if r.source = first; op.Op != ast.Union {
		r.source = exec.Pair(p.State, first, second, r.row, r.outputs(), op.Op == ast.Except)
	}
	return r, nil
}

// window binds LIMIT and OFFSET, or returns nil if there is neither.
func (b *block) window(limit, offset ast.Expr) (exec.Window, error) {
	if limit == nil && offset == nil {
		return nil, nil
	}
	given := []ast.Expr{offset, limit}
	if b.Standard {
		return b.standardWindow(given)
	}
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

// standardWindow binds an offset and a count of which either may be NULL, as if it were absent.
func (b *block) standardWindow(given []ast.Expr) (exec.Window, error) {
	numbers, got := make([]expr.Expr, len(given)), make([]value.Value, len(given))
	for i, e := range given {
		if numbers[i] = expr.Constant(value.Null, value.TypeInt); e == nil {
			continue
		}
		b.clause = [...]string{"OFFSET", "LIMIT"}[i]
		t, err := b.bind(e)
		if err != nil {
			return nil, err
		}
		if len(t.refs) > 0 {
			return nil, sqlerr.ColumnInWindow.New(b.clause)
		}
		numbers[i] = b.Language.Convert(inferred(t.Expr, value.TypeInt), value.TypeInt)
	}
	return func() (offset, count uint64, err error) {
		if err := expr.EvalAll(numbers, got); err != nil {
			return 0, 0, err
		}
		window := [...]uint64{0, exec.NoLimit}
		for i, negative := range [...]sqlerr.Condition{sqlerr.NegativeOffset, sqlerr.NegativeLimit} {
			if got[i].IsNull() {
				continue
			}
			if window[i] = got[i].Uint(); got[i].Sign() < 0 {
				return 0, 0, negative
			}
		}
		return window[0], window[1], nil
	}, nil
}

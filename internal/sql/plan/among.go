package plan

import (
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// bindAmong is IN over the items of one value. They search an index as a list that is written out would.
func (b *block) bindAmong(e *ast.Among) (term, error) {
	operands, err := b.bindAll([]ast.Expr{e.Operand, e.List})
	if err != nil {
		return term{}, err
	}
	operand, holder := operands[0], operands[1]
	list, err := b.Language.(expr.Lister).Listed(operand.Expr, holder.Expr)
	if err != nil {
		return term{}, err
	}
	if !holder.varies {
		list.Eval = expr.Once(b.State, list.Eval)
	}
	row := make([]value.Value, 1)
	var rows exec.Source = func(next exec.Step) exec.Step {
		return func() error {
			v, err := list.Eval()
			for _, row[0] = range list.Items(v) {
				if err = next(); err != nil {
					break
				}
			}
			return err
		}
	}
	item := expr.Slot(&row[0], list.Item)
	t := b.compared(ast.Equal, operand.Expr, item)
	probe, item := b.convert(operand, t), b.Language.Comparand(item, t)
	found := exec.Any(rows, expr.Compare(ast.Equal, probe, item, t.Collation).Eval)
	if !holder.varies {
		converted := make([]value.Value, 1)
		found = exec.Member(b.State, []expr.Expr{probe}, exec.Nest(rows, exec.Project([]expr.Expr{item}, converted)), converted)
	}
	result := term{Expr: expr.Map(list.Expr, value.TypeBool, func(value.Value) (value.Value, error) { return found.Eval() })}
	if one := b.restrictCompare(operand, ast.Equal, holder, item, t); one != nil {
		result.limit = &restriction{union: true, over: rows, terms: []*restriction{one}}
	}
	return result, nil
}

package syntax

import (
	"slices"
	"strings"

	tree "github.com/sqlc-dev/marino/ast"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
)

var (
	unframed = []string{"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"}
	framed   = []string{"lag", "lead", "first_value", "last_value", "nth_value"}
)

func (t *translator) over(n *tree.WindowFuncExpr) ast.Expr {
	refuseIf(n.IgnoreNull || n.FromLast, "IGNORE NULLS and FROM LAST")
	name, args := strings.ToLower(n.Name), t.exprs(n.Args)
	refuseIf(name == tree.AggFuncGroupConcat, "GROUP_CONCAT() aggregate as window function")
	e := &ast.Over{Function: call(name, args...), Window: t.window(n.Spec)}
	switch {
	case slices.Contains(unframed, name) && e.Window.Frame != nil:
		refuse(failure.FrameNotAllowed.New(name))
	case !slices.Contains(unframed, name) && !slices.Contains(framed, name):
		e.Function = &ast.Aggregate{Name: name, Args: args, Distinct: n.Distinct}
	}
	if n.Spec.OnlyAlias {
		e.Window = &ast.Window{Base: n.Spec.Name.O, Same: true}
	}
	return e
}

func (t *translator) window(spec tree.WindowSpec) *ast.Window {
	w := &ast.Window{Name: spec.Name.O, Base: spec.Ref.O, OrderBy: t.orderBy(spec.OrderBy)}
	if spec.PartitionBy != nil {
		for _, item := range spec.PartitionBy.Items {
			w.PartitionBy = append(w.PartitionBy, t.expr(item.Expr))
		}
	}
	if f := spec.Frame; f != nil {
		refuseIf(f.Type == tree.Groups, "GROUPS in a window frame")
		if w.Frame = (&ast.Frame{Start: t.bound(f.Extent.Start), End: t.bound(f.Extent.End)}); f.Type == tree.Rows {
			w.Frame.Unit = ast.FrameRows
		}
	}
	return w
}

func (t *translator) bound(b tree.FrameBound) ast.Bound {
	refuseIf(b.Unit != tree.TimeUnitInvalid, "INTERVAL in a window frame")
	sides := map[tree.BoundType]ast.Side{tree.Preceding: ast.Preceding, tree.Following: ast.Following}
	return ast.Bound{Side: sides[b.Type], Offset: t.optional(b.Expr)}
}

package syntax

import (
	tree "github.com/sqlc-dev/meyer/ast"

	"github.com/isola/isola/internal/sql/ast"
)

var (
	frameUnits = map[tree.FrameType]ast.FrameUnit{tree.FrameRows: ast.FrameRows, tree.FrameGroups: ast.FrameGroups}
	sides      = map[tree.FrameBoundType]ast.Side{
		tree.BoundUnboundedPreceding: ast.Preceding, tree.BoundPreceding: ast.Preceding,
		tree.BoundUnboundedFollowing: ast.Following, tree.BoundFollowing: ast.Following,
	}
)

// over applies a function to the window that its call has, if any.
func (t *translator) over(f *tree.FuncCall, function ast.Expr) ast.Expr {
	if f.Over == nil {
		return function
	}
	return &ast.Over{Function: function, Window: t.window(f.Over)}
}

func (t *translator) window(d *tree.WindowDef) *ast.Window {
	w := &ast.Window{Name: alias(d.Name), Base: alias(d.Base), Same: d.NameOnly, PartitionBy: t.exprs(d.Partition), OrderBy: t.order(d.OrderBy)}
	if d.Exclude > tree.ExcludeNoOthers {
		t.refuse("EXCLUDE in a window frame")
	}
	if w.Same && w.Base == "" {
		w.Base = w.Name
	}
	if d.Frame != tree.FrameNone {
		w.Frame = &ast.Frame{Unit: frameUnits[d.Frame], Start: t.bound(d.StartBound), End: t.bound(d.EndBound)}
	}
	return w
}

func (t *translator) bound(b *tree.FrameBound) ast.Bound {
	if b == nil {
		return ast.Bound{}
	}
	return ast.Bound{Side: sides[b.Type], Offset: t.expr(b.Expr)}
}

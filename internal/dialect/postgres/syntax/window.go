package syntax

import (
	"cmp"
	"reflect"
	"slices"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/sql/ast"
)

// The bits of a window's frame options. Each of the start's is followed by the end's.
const (
	frameGiven              = 0x1
	frameRows               = 0x4
	frameGroups             = 0x8
	frameUnboundedPreceding = 0x20
	frameUnboundedFollowing = 0x80
	frameOffsetPreceding    = 0x800
	frameOffsetFollowing    = 0x2000
	frameExclusions         = 0x38000
)

// over applies a function to the window that its call has, if any.
func (t *translator) over(f *pg.FuncCall, function ast.Expr) ast.Expr {
	switch {
	case f.Over == nil:
		return function
	case f.Over.Name != "":
		return &ast.Over{Function: function, Window: &ast.Window{Base: f.Over.Name, Same: true}}
	}
	return &ast.Over{Function: function, Window: t.window(f.Over)}
}

func (t *translator) window(d *pg.WindowDef) *ast.Window {
	w := &ast.Window{Name: d.Name, Base: d.Refname}
	w.PartitionBy, w.OrderBy = append(w.PartitionBy, t.exprs(d.PartitionClause)...), append(w.OrderBy, each(d.OrderClause, t.order)...)
	options := d.FrameOptions
	if options&frameGiven == 0 {
		return w
	}
	without("EXCLUDE in a window frame", options&frameExclusions != 0)
	w.Frame = &ast.Frame{Start: t.bound(options, d.StartOffset), End: t.bound(options>>1, d.EndOffset)}
	if options&frameRows != 0 {
		w.Frame.Unit = ast.FrameRows
	} else if options&frameGroups != 0 {
		w.Frame.Unit = ast.FrameGroups
	}
	return w
}

func (t *translator) bound(options int32, offset *pg.Node) ast.Bound {
	b := ast.Bound{Offset: t.expr(offset)}
	if options&(frameUnboundedPreceding|frameOffsetPreceding) != 0 {
		b.Side = ast.Preceding
	} else if options&(frameUnboundedFollowing|frameOffsetFollowing) != 0 {
		b.Side = ast.Following
	}
	return b
}

const (
	maxGroupingSets = 4096
	maxCubeKeys     = 12
)

// groupBy gives a block the keys of GROUP BY and, if that has ROLLUP, CUBE or the like, their sets.
func (t *translator) groupBy(b *ast.Select, s *pg.SelectStmt) {
	if !slices.ContainsFunc(s.GroupClause, func(n *pg.Node) bool { return n.GetGroupingSet() != nil }) {
		for _, n := range s.GroupClause {
			b.GroupBy = append(b.GroupBy, t.groupKeys(n)...)
		}
		return
	}
	b.GroupingSets = []ast.KeySet{0}
	for _, n := range s.GroupClause {
		b.GroupingSets = crossed(b.GroupingSets, t.groupingSets(b, n))
	}
	if s.GroupDistinct {
		slices.Sort(b.GroupingSets)
		b.GroupingSets = slices.Compact(b.GroupingSets)
	}
}

// groupKeys translates a key, or several in parentheses.
func (t *translator) groupKeys(n *pg.Node) []ast.Order {
	nodes := []*pg.Node{n}
	if row := n.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		nodes = row.Args
	}
	return each(nodes, func(key *pg.Node) ast.Order { return ast.Order{Expr: t.key(key, "GROUP BY"), NullsHigh: true} })
}

func crossed(left, right []ast.KeySet) (sets []ast.KeySet) {
	if len(left)*len(right) > maxGroupingSets {
		fail("54001", "too many grouping sets present (maximum %d)", maxGroupingSets)
	}
	for _, a := range left {
		for _, b := range right {
			sets = append(sets, a|b)
		}
	}
	return sets
}

func (t *translator) groupingSets(b *ast.Select, n *pg.Node) []ast.KeySet {
	set := n.GetGroupingSet()
	if set == nil {
		return []ast.KeySet{keySet(b, t.groupKeys(n))}
	}
	if set.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE && len(set.Content) > maxCubeKeys {
		fail("54011", "CUBE is limited to %d elements", maxCubeKeys)
	}
	sets := []ast.KeySet{0}
	if set.Kind == pg.GroupingSetKind_GROUPING_SET_SETS {
		sets = nil
	}
	for _, part := range set.Content {
		switch own := t.groupingSets(b, part); set.Kind {
		case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
			sets = append(sets, sets[len(sets)-1]|own[0])
		case pg.GroupingSetKind_GROUPING_SET_CUBE:
			sets = crossed(sets, append(own, 0))
		default:
			sets = crossed(append(sets, own...), []ast.KeySet{0})
		}
	}
	return sets
}

// keySet adds those of the keys that a block lacks, and returns the set of them all.
func keySet(b *ast.Select, keys []ast.Order) (set ast.KeySet) {
	for _, key := range keys {
		i := slices.IndexFunc(b.GroupBy, func(other ast.Order) bool { return reflect.DeepEqual(other, key) })
		if i < 0 {
			i, b.GroupBy = len(b.GroupBy), append(b.GroupBy, key)
		}
		without("so many keys in grouping sets", i >= ast.MaxSetKeys)
		set |= 1 << i
	}
	return set
}

// arrayOf is ARRAY(query), as an aggregate over the query's rows.
func arrayOf(q *ast.Query) ast.Expr {
	elements := &ast.Aggregate{Name: "array_agg", Args: []ast.Expr{&ast.Column{Name: "\x00"}}}
	return &ast.Subquery{Query: &ast.Query{Select: &ast.Select{
		Items: []ast.Item{{Expr: call("coalesce", elements, text("{}"))}}, From: &ast.Derived{Query: q, Columns: []string{"\x00"}},
	}}}
}

func (t *translator) functionSource(r *pg.RangeFunction) ast.TableExpr {
	without("a column definition list", len(r.Coldeflist) > 0)
	f := &ast.Functions{Ordinality: r.Ordinality, Columns: words(r.Alias.GetColnames())}
	for _, entry := range r.Functions {
		n := entry.GetList().Items[0]
		without("a column definition list", len(entry.GetList().Items[1].GetList().GetItems()) > 0)
		name, _ := outputName(n)
		e := t.expr(n)
		if c, ok := e.(*ast.Call); ok && name == "unnest" && len(c.Args) > 1 {
			for _, array := range c.Args {
				f.Calls = append(f.Calls, ast.Item{Expr: call(c.Name, array), Name: name})
			}
		} else {
			f.Calls = append(f.Calls, ast.Item{Expr: e, Name: name})
		}
	}
	f.Alias = cmp.Or(r.Alias.GetAliasname(), f.Calls[0].Name)
	return f
}

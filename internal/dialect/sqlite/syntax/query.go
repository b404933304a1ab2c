package syntax

import (
	"strings"

	tree "github.com/sqlc-dev/meyer/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/sql/ast"
)

// SystemDatabase is where names such as sqlite_master lead. No statement can spell it.
const SystemDatabase = "\x00system"

var setOperators = map[string]ast.SetOp{"UNION": ast.Union, "INTERSECT": ast.Intersect, "EXCEPT": ast.Except}

func (t *translator) query(s *tree.SelectStmt) *ast.Query {
	if len(s.Cores) > maxCompound {
		t.fail("too many terms in compound SELECT")
	}
	if t.depth >= maxDepth {
		t.fail("parser stack overflow")
		return &ast.Query{}
	}
	t.depth++
	defer func() { t.depth-- }()
	var q *ast.Query
	for i, core := range s.Cores {
		if next := t.core(core); i == 0 {
			q = next
		} else {
			op := s.Ops[i-1]
			q = &ast.Query{Set: &ast.SetOperation{Op: setOperators[op.Op], All: op.All, Left: q, Right: next}}
		}
		block, ok := core.(*tree.SelectQuery)
		if !ok || block.OrderBy == nil && block.Limit == nil {
			continue
		}
		if q.OrderBy = t.order(block.OrderBy); block.Limit != nil {
			q.Limit, q.Offset = t.expr(block.Limit.Count), t.expr(block.Limit.Offset)
		}
		if i < len(s.Ops) {
			t.fail("ORDER BY and LIMIT should come after %s not before", s.Ops[i].Op)
		}
	}
	q.With = t.with(s.With)
	return q
}

func (t *translator) core(core tree.SelectCore) *ast.Query {
	block, ok := core.(*tree.SelectQuery)
	if !ok {
		q := &ast.Query{}
		for _, row := range core.(*tree.ValuesClause).Rows {
			q.Values = append(q.Values, t.exprs(row))
		}
		return q
	}
	s := &ast.Select{
		Distinct: block.Distinct == tree.DistinctDistinct, Items: t.items(block.Columns), From: t.from(block.From),
		Where: t.expr(block.Where), Having: t.expr(block.Having),
	}
	for _, key := range block.GroupBy {
		s.GroupBy = append(s.GroupBy, ast.Order{Expr: t.expr(key)})
	}
	for _, w := range block.Windows {
		s.Windows = append(s.Windows, t.window(w))
	}
	return &ast.Query{Select: s}
}

func (t *translator) with(w *tree.With) (entries []ast.CommonTable) {
	if w == nil {
		return nil
	}
	for _, c := range w.CTEs {
		entries = append(entries, ast.CommonTable{Name: fold(c.Name.Name), Columns: names(c.Columns), Body: t.query(c.Select), Recursive: true})
	}
	return entries
}

func names(list []*tree.Ident) (all []string) {
	for _, name := range list {
		all = append(all, name.Name)
	}
	return all
}

func alias(name *tree.Ident) string {
	if name == nil {
		return ""
	}
	return fold(name.Name)
}

func (t *translator) items(columns []*tree.ResultColumn) (items []ast.Item) {
	for _, c := range columns {
		if star, ok := c.Expr.(*tree.Star); ok {
			items = append(items, ast.Item{Star: &ast.Column{Table: alias(star.Table)}})
			continue
		}
		item := ast.Item{Expr: t.expr(c.Expr), Name: t.source(c.Expr)}
		if c.Alias != nil {
			item.Name = c.Alias.Name
		} else if column, ok := item.Expr.(*ast.Column); ok {
			item.Name = column.Name
		}
		items = append(items, item)
	}
	return items
}

func (t *translator) order(terms []*tree.OrderingTerm) (keys []ast.Order) {
	for _, term := range terms {
		descending := term.Order == tree.SortDesc
		high := term.Nulls != tree.NullsDefault && term.Nulls == tree.NullsFirst == descending
		key := ast.Order{Expr: t.expr(term.Expr), Descending: descending, NullsHigh: high}
		if u, ok := term.Expr.(*tree.UnaryExpr); ok && u.Op == tree.OpMinus && isInteger(u.X) {
			t.fail("ORDER BY term %s is out of range", t.source(u))
		}
		if c, ok := term.Expr.(*tree.CollateExpr); ok && isInteger(c.X) {
			t.refuse("COLLATE on a result column's number")
		}
		keys = append(keys, key)
	}
	return keys
}

func (t *translator) from(refs []*tree.TableRef) (all ast.TableExpr) {
	for i, ref := range refs {
		right := t.table(ref)
		if i == 0 {
			if all = right; ref.On != nil || ref.Using != nil {
				t.fail("a JOIN clause is required before ON or USING")
			}
			continue
		}
		kind := ref.Join.Type
		join := &ast.Join{Left: all, Right: right, On: t.expr(ref.On), Using: names(ref.Using), Natural: kind&tree.JoinNatural != 0, Straight: kind&tree.JoinCross != 0}
		switch kind & (tree.JoinLeft | tree.JoinRight) {
		case 0:
		case tree.JoinLeft:
			join.Kind = ast.LeftJoin
		case tree.JoinRight:
			join.Kind = ast.RightJoin
		default:
			join.Kind = ast.FullJoin
		}
		if join.On != nil && join.Natural {
			t.fail("a NATURAL join may not have an ON or USING clause")
		}
		all = join
	}
	return all
}

func (t *translator) table(ref *tree.TableRef) ast.TableExpr {
	switch {
	case ref.Select != nil:
		return &ast.Derived{Query: t.query(ref.Select), Alias: alias(ref.Alias)}
	case ref.List != nil:
		if ref.Alias != nil {
			t.refuse("an alias for a join")
		}
		return t.from(ref.List)
	}
	if alias(ref.Name.Schema) == dialect.OwnSchema && !ref.HasArgs {
		table := t.named(&tree.QualifiedName{Name: ref.Name.Name}, ref.Alias, ref.IndexedBy)
		table.Name.Database = dialect.OwnViews
		return table
	}
	table := t.named(ref.Name, ref.Alias, ref.IndexedBy)
	pragma, isPragma := strings.CutPrefix(table.Name.Table, "pragma_")
	switch {
	case !ref.HasArgs:
	case isPragma && len(ref.Args) == 1 && isString(ref.Args[0]):
		table.Name = catalog.Name{Database: SystemDatabase, Table: pragma + "\x00" + ref.Args[0].(*tree.Literal).Value}
	case isPragma:
		t.refuse(table.Name.Table + " of anything but one string")
	default:
		t.refuse("the table-valued function " + table.Name.Table)
	}
	return table
}

func isInteger(e tree.Expr) bool {
	l, ok := e.(*tree.Literal)
	return ok && l.Kind == tree.LitInteger
}

func isString(e tree.Expr) bool {
	l, ok := e.(*tree.Literal)
	return ok && l.Kind == tree.LitString
}

func (t *translator) named(name *tree.QualifiedName, as, index *tree.Ident) *ast.Table {
	table := &ast.Table{Name: t.name(name), Alias: alias(as)}
	if table.Alias == "" {
		table.Alias = table.Name.Table
	}
	if index != nil {
		table.Hints = []ast.IndexHint{{Force: true, ForSearch: true, ForOrder: true, Indexes: []string{index.Name}}}
	}
	return table
}

func (t *translator) name(q *tree.QualifiedName) catalog.Name {
	name := catalog.Name{Table: fold(q.Name.Name)}
	if schema := alias(q.Schema); schema != "" && schema != "main" && schema != "temp" {
		t.fail("unknown database %s", q.Schema.Name)
	}
	if strings.HasPrefix(name.Table, "sqlite_") {
		name.Database = SystemDatabase
	}
	return name
}

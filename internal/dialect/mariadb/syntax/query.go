package syntax

import (
	"slices"
	"strings"

	tree "github.com/sqlc-dev/marino/ast"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

func (t *translator) query(node tree.Node) *ast.Query {
	defer t.descend()()
	switch n := node.(type) {
	case *tree.SubqueryExpr:
		return t.query(n.Query)
	case *tree.SelectStmt:
		return t.finish(&ast.Query{Select: t.block(n)}, n.With, n.OrderBy, n.Limit)
	case *tree.SetOprStmt:
		return t.finish(t.query(n.SelectList), n.With, n.OrderBy, n.Limit)
	case *tree.SetOprSelectList:
		return t.finish(t.setOperation(n.Selects), n.With, n.OrderBy, n.Limit)
	}
	unsupported("this form of query")
	return nil
}

// finish adds ORDER BY and LIMIT, around any that the query has of its own.
func (t *translator) finish(q *ast.Query, with *tree.WithClause, order *tree.OrderByClause, limit *tree.Limit) *ast.Query {
	if (order != nil || limit != nil) && (q.OrderBy != nil || q.Limit != nil) || with != nil && q.With != nil {
		q = &ast.Query{Select: &ast.Select{Items: []ast.Item{{Star: &ast.Column{}}}, From: &ast.Derived{Query: q}}}
	}
	if order != nil && q.Select != nil && q.Select.GroupingSets != nil {
		refuse(failure.WrongUsage.New("CUBE/ROLLUP", "ORDER BY"))
	}
	if order != nil || limit != nil {
		q.OrderBy = t.orderBy(order)
		q.Limit, q.Offset = t.limit(limit)
	}
	if with != nil {
		q.With = t.with(with)
	}
	return q
}

func (t *translator) with(w *tree.WithClause) (entries []ast.CommonTable) {
	for _, c := range w.CTEs {
		entry := ast.CommonTable{Name: c.Name.O, Body: t.query(c.Query), Recursive: w.IsRecursive}
		for _, name := range c.ColNameList {
			entry.Columns = append(entry.Columns, name.O)
		}
		entries = append(entries, entry)
	}
	return entries
}

var setOperators = map[tree.SetOprType]ast.SetOperation{
	tree.Union: {Op: ast.Union}, tree.UnionAll: {Op: ast.Union, All: true},
	tree.Except: {Op: ast.Except}, tree.ExceptAll: {Op: ast.Except, All: true},
	tree.Intersect: {Op: ast.Intersect}, tree.IntersectAll: {Op: ast.Intersect, All: true},
}

// setOperation folds operands from the left; INTERSECT binds more tightly than the others.
func (t *translator) setOperation(operands []tree.Node) *ast.Query {
	if len(operands) > maxDepth {
		tooDeep(maxDepth, "operands of UNION, INTERSECT and EXCEPT")
	}
	whole := t.query(operands[0])
	last := &whole // the operand that an INTERSECT would take
	for _, operand := range operands[1:] {
		var operator *tree.SetOprType
		switch n := operand.(type) {
		case *tree.SelectStmt:
			operator = n.AfterSetOperator
		case *tree.SetOprSelectList:
			operator = n.AfterSetOperator
		}
		op := setOperators[*operator]
		if op.Right = t.query(operand); op.Op == ast.Intersect {
			op.Left, *last = *last, &ast.Query{Set: &op}
		} else {
			op.Left, whole, last = whole, &ast.Query{Set: &op}, &op.Right
		}
	}
	return whole
}

func (t *translator) block(n *tree.SelectStmt) *ast.Select {
	refuseIf(n.Kind != tree.SelectStmtKindSelect, "TABLE and VALUES as queries")
	refuseIf(n.SelectIntoOpt != nil, "INTO in a nested query")
	s := &ast.Select{Distinct: n.Distinct, Where: t.optional(n.Where), Locking: locking(n)}
	if n.From != nil {
		s.From = t.from(n.From.TableRefs)
	}
	if n.SelectStmtOpts != nil {
		if refuseIf(n.CalcFoundRows, "SQL_CALC_FOUND_ROWS"); n.StraightJoin {
			straighten(s.From)
		}
	}
	for _, field := range n.Fields.Fields {
		s.Items = append(s.Items, t.item(field))
	}
	if n.GroupBy != nil {
		s.GroupBy = t.orderBy(&tree.OrderByClause{Items: n.GroupBy.Items})
		if n.GroupBy.Rollup {
			refuseIf(len(s.GroupBy) > ast.MaxSetKeys, "ROLLUP of so many keys")
			refuseIf(slices.ContainsFunc(s.GroupBy, func(o ast.Order) bool { return o.Descending }), "ROLLUP with DESC")
			s.GroupingSets = ast.Rollup(len(s.GroupBy))
		}
	}
	for _, spec := range n.WindowSpecs {
		s.Windows = append(s.Windows, t.window(spec))
	}
	if n.Having != nil {
		s.Having = t.expr(n.Having.Expr)
	}
	return s
}

func straighten(from ast.TableExpr) {
	if join, ok := from.(*ast.Join); ok {
		join.Straight = true
		straighten(join.Left)
		straighten(join.Right)
	}
}

const maxColumnName = 255

func (t *translator) item(field *tree.SelectField) ast.Item {
	if star := field.WildCard; star != nil {
		return ast.Item{Star: &ast.Column{Database: star.Schema.O, Table: star.Table.O}}
	}
	item := ast.Item{Expr: t.expr(field.Expr), Name: field.AsName.O}
	if item.Name != "" {
		return item
	}
	item.Name = strings.TrimSpace(field.OriginalText())
	switch e := item.Expr.(type) {
	case *ast.Column:
		item.Name = e.Name
	case *ast.Literal:
		if e.Value.Kind() == value.KindString && !e.Binary {
			item.Name = e.Value.Str()
		}
	}
	item.Name = value.Exact.Prefix(item.Name, maxColumnName)
	return item
}

func locking(n *tree.SelectStmt) (l ast.Locking) {
	refuseIf(len(n.MoreLockInfos) > 0, "several locking clauses")
	info := n.LockInfo
	if info == nil || info.LockType == tree.SelectLockNone {
		return l
	}
	l.Share = info.LockType == tree.SelectLockForShare || len(info.Tables) > 0 // see shareMarker
	l.Update, l.SkipLocked = !l.Share, info.LockType == tree.SelectLockForUpdateSkipLocked
	if info.LockType == tree.SelectLockForUpdateNoWait || info.LockType == tree.SelectLockForUpdateWaitN {
		l.Wait = seconds(info.WaitSec)
	}
	return l
}

func (t *translator) orderBy(clause *tree.OrderByClause) (keys []ast.Order) {
	if clause != nil {
		for _, item := range clause.Items {
			keys = append(keys, ast.Order{Expr: t.expr(item.Expr), Descending: item.Desc})
		}
	}
	return keys
}

func (t *translator) limit(l *tree.Limit) (count, offset ast.Expr) {
	if l == nil {
		return nil, nil
	}
	return t.optional(l.Count), t.optional(l.Offset)
}

func (t *translator) from(node tree.ResultSetNode) ast.TableExpr {
	defer t.descend()()
	switch n := node.(type) {
	case *tree.Join:
		return t.join(n)
	case *tree.TableSource:
		refuseIf(n.Lateral || len(n.ColumnNames) > 0, "LATERAL and column lists on derived tables")
		switch source := n.Source.(type) {
		case *tree.TableName:
			return &ast.Table{Name: tableName(source), Alias: n.AsName.O, Hints: hints(source.IndexHints)}
		case *tree.Join:
			return t.join(source)
		case *tree.SelectStmt, *tree.SetOprStmt, *tree.SubqueryExpr:
			if n.AsName.O == "" {
				refuse(failure.DerivedAlias.New())
			}
			return &ast.Derived{Query: t.query(source), Alias: n.AsName.O}
		}
	}
	unsupported("table functions")
	return nil
}

func (t *translator) join(n *tree.Join) ast.TableExpr {
	if n.Right == nil {
		return t.from(n.Left)
	}
	j := &ast.Join{Left: t.from(n.Left), Right: t.from(n.Right), Natural: n.NaturalJoin, Straight: n.StraightJoin}
	j.Kind = map[tree.JoinType]ast.JoinKind{tree.LeftJoin: ast.LeftJoin, tree.RightJoin: ast.RightJoin}[n.Tp]
	if n.On != nil {
		j.On = t.expr(n.On.Expr)
	}
	for _, name := range n.Using {
		j.Using = append(j.Using, name.Name.O)
	}
	return j
}

func hints(given []*tree.IndexHint) (all []ast.IndexHint) {
	for _, h := range given {
		hint := ast.IndexHint{
			Force: h.HintType == tree.HintForce, Ignore: h.HintType == tree.HintIgnore,
			ForSearch: h.HintScope == tree.HintForScan || h.HintScope == tree.HintForJoin,
			ForOrder:  h.HintScope == tree.HintForScan || h.HintScope == tree.HintForOrderBy,
		}
		for _, name := range h.IndexNames {
			hint.Indexes = append(hint.Indexes, name.O)
		}
		all = append(all, hint)
	}
	return all
}

package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
)

var setOperators = map[pg.SetOperation]ast.SetOp{
	pg.SetOperation_SETOP_UNION: ast.Union, pg.SetOperation_SETOP_INTERSECT: ast.Intersect, pg.SetOperation_SETOP_EXCEPT: ast.Except,
}

func (t *translator) query(s *pg.SelectStmt) *ast.Query {
	t.descend()
	defer t.ascend()
	without("SELECT INTO", s.IntoClause != nil)
	without("WITH TIES", s.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES)
	q := &ast.Query{With: t.with(s.WithClause), OrderBy: each(s.SortClause, t.sortKey), Limit: t.limit(s.LimitCount), Offset: t.limit(s.LimitOffset)}
	switch {
	case s.Larg != nil:
		for _, part := range []*pg.SelectStmt{s, s.Larg, s.Rarg} {
			forbidLocking(part, "is not allowed with UNION/INTERSECT/EXCEPT")
		}
		q.Set = &ast.SetOperation{Op: setOperators[s.Op], All: s.All, Left: t.query(s.Larg), Right: t.query(s.Rarg)}
	case len(s.ValuesLists) > 0:
		forbidLocking(s, "cannot be applied to VALUES")
		q.Values = rows(s, t.expr)
	default:
		q.Select = t.block(s)
	}
	return q
}

func rows(s *pg.SelectStmt, translate func(*pg.Node) ast.Expr) [][]ast.Expr {
	return each(s.ValuesLists, func(row *pg.Node) []ast.Expr {
		if len(row.GetList().Items) != len(s.ValuesLists[0].GetList().Items) {
			fail("42601", "VALUES lists must all be the same length")
		}
		return each(row.GetList().Items, translate)
	})
}

func (t *translator) limit(n *pg.Node) ast.Expr {
	if n.GetAConst().GetIsnull() {
		return nil
	}
	return t.expr(n)
}

func (t *translator) with(w *pg.WithClause) (tables []ast.CommonTable) {
	for _, n := range w.GetCtes() {
		c := n.GetCommonTableExpr()
		without("SEARCH or CYCLE", c.SearchClause != nil || c.CycleClause != nil)
		if slices.ContainsFunc(tables, func(other ast.CommonTable) bool { return other.Name == c.Ctename }) {
			fail("42712", `WITH query name "%s" specified more than once`, c.Ctename)
		}
		body, _ := t.statement(c.Ctequery)
		tables = append(tables, ast.CommonTable{Name: c.Ctename, Columns: words(c.Aliascolnames), Body: body, Recursive: w.Recursive})
	}
	return tables
}

func (t *translator) block(s *pg.SelectStmt) *ast.Select {
	b := &ast.Select{
		Distinct: len(s.DistinctClause) > 0, From: t.from(s.FromClause), Where: t.expr(s.WhereClause),
		Having: t.expr(s.HavingClause), RowLocks: each(s.LockingClause, rowLocking),
	}
	if t.groupBy(b, s); b.Distinct && s.DistinctClause[0].GetNode() != nil {
		b.Distinct = false
		b.DistinctOn = each(s.DistinctClause, func(n *pg.Node) ast.Order { return ast.Order{Expr: t.key(n, "DISTINCT ON"), NullsHigh: true} })
	}
	b.Windows = each(s.WindowClause, func(n *pg.Node) *ast.Window { return t.window(n.GetWindowDef()) })
	switch {
	case b.Distinct:
		forbidLocking(s, "is not allowed with DISTINCT clause")
	case b.GroupBy != nil:
		forbidLocking(s, "is not allowed with GROUP BY clause")
	case b.Having != nil:
		forbidLocking(s, "is not allowed with HAVING clause")
	}
	b.Items = each(s.TargetList, t.item)
	return b
}

func (t *translator) item(n *pg.Node) ast.Item {
	target := n.GetResTarget()
	if isStar(target.Val) {
		return ast.Item{Star: t.column(target.Val.GetColumnRef())}
	}
	return ast.Item{Expr: t.expr(target.Val), Name: targetName(target)}
}

// key translates a key of ORDER BY or GROUP BY, where a constant is a position.
func (t *translator) key(n *pg.Node, clause string) ast.Expr {
	c := n.GetAConst()
	if c == nil {
		return t.expr(n)
	} else if c.GetIval() == nil {
		fail("42601", "non-integer constant in %s", clause)
	}
	return literal(c)
}

func (t *translator) sortKey(n *pg.Node) ast.Order {
	return direction(n.GetSortBy(), t.key(n.GetSortBy().Node, "ORDER BY"))
}

func (t *translator) order(n *pg.Node) ast.Order {
	return direction(n.GetSortBy(), t.expr(n.GetSortBy().Node))
}

func direction(by *pg.SortBy, e ast.Expr) ast.Order {
	without("ORDER BY with USING", by.SortbyDir == pg.SortByDir_SORTBY_USING)
	descending := by.SortbyDir == pg.SortByDir_SORTBY_DESC
	return ast.Order{Expr: e, Descending: descending, NullsHigh: nullsHigh(descending, by.SortbyNulls)}
}

func nullsHigh(descending bool, nulls pg.SortByNulls) bool {
	if descending {
		return nulls != pg.SortByNulls_SORTBY_NULLS_LAST
	}
	return nulls != pg.SortByNulls_SORTBY_NULLS_FIRST
}

var strengths = map[pg.LockClauseStrength]struct {
	isolation.Strength
	clause string
}{
	pg.LockClauseStrength_LCS_FORKEYSHARE:    {isolation.KeyShare, "FOR KEY SHARE"},
	pg.LockClauseStrength_LCS_FORSHARE:       {isolation.ForShare, "FOR SHARE"},
	pg.LockClauseStrength_LCS_FORNOKEYUPDATE: {isolation.NoKeyUpdate, "FOR NO KEY UPDATE"},
	pg.LockClauseStrength_LCS_FORUPDATE:      {isolation.ForUpdate, "FOR UPDATE"},
}

func rowLocking(n *pg.Node) ast.RowLocking {
	c := n.GetLockingClause()
	return ast.RowLocking{
		RowLock: isolation.RowLock{
			Strength:   strengths[c.Strength].Strength,
			NoWait:     c.WaitPolicy == pg.LockWaitPolicy_LockWaitError,
			SkipLocked: c.WaitPolicy == pg.LockWaitPolicy_LockWaitSkip,
		},
		Of: each(c.LockedRels, func(r *pg.Node) string {
			if r.GetRangeVar().Schemaname != "" {
				fail("42601", "%s must specify unqualified relation names", strengths[c.Strength].clause)
			}
			return r.GetRangeVar().Relname
		}),
	}
}

func forbidLocking(s *pg.SelectStmt, reason string) {
	if len(s.LockingClause) > 0 {
		fail("0A000", "%s %s", strengths[s.LockingClause[0].GetLockingClause().Strength].clause, reason)
	}
}

func (t *translator) from(nodes []*pg.Node) (joined ast.TableExpr) {
	if len(nodes) > maxDepth {
		refuse(tooDeep())
	}
	for _, n := range nodes {
		if next := t.source(n); joined == nil {
			joined = next
		} else {
			joined = &ast.Join{Left: joined, Right: next}
		}
	}
	return joined
}

func (t *translator) source(n *pg.Node) ast.TableExpr {
	t.descend()
	defer t.ascend()
	switch s := n.Node.(type) {
	case *pg.Node_RangeVar:
		if r := s.RangeVar; r.Schemaname == dialect.OwnSchema {
			table := t.table(&pg.RangeVar{Catalogname: r.Catalogname, Relname: r.Relname, Inh: r.Inh, Alias: r.Alias})
			table.Name.Database = dialect.OwnViews
			return table
		}
		table := t.table(s.RangeVar)
		if s.RangeVar.Schemaname == "" && strings.HasPrefix(table.Name.Table, systemPrefix) {
			table.Name.Database = systemSchema
		}
		return table
	case *pg.Node_JoinExpr:
		return t.join(s.JoinExpr)
	case *pg.Node_RangeSubselect:
		t.unnamed++
		alias := s.RangeSubselect.Alias
		return &ast.Derived{
			Query: t.query(s.RangeSubselect.Subquery.GetSelectStmt()), Lateral: s.RangeSubselect.Lateral,
			Alias: cmp.Or(alias.GetAliasname(), fmt.Sprint("unnamed_subquery_", t.unnamed)), Columns: words(alias.GetColnames()),
		}
	case *pg.Node_RangeFunction:
		return t.functionSource(s.RangeFunction)
	}
	unsupported(strings.TrimPrefix(nodeName(n), "RANGE "))
	return nil
}

func (t *translator) table(r *pg.RangeVar) *ast.Table {
	return &ast.Table{Name: t.tableName(r), Alias: r.Alias.GetAliasname(), Columns: words(r.Alias.GetColnames())}
}

var joinKinds = map[pg.JoinType]ast.JoinKind{
	pg.JoinType_JOIN_INNER: ast.InnerJoin, pg.JoinType_JOIN_LEFT: ast.LeftJoin, pg.JoinType_JOIN_RIGHT: ast.RightJoin,
	pg.JoinType_JOIN_FULL: ast.FullJoin,
}

func (t *translator) join(j *pg.JoinExpr) ast.TableExpr {
	without("an alias for a join", j.Alias != nil || j.JoinUsingAlias != nil)
	return &ast.Join{Kind: joinKinds[j.Jointype], Left: t.source(j.Larg), Right: t.source(j.Rarg), On: t.expr(j.Quals), Using: words(j.UsingClause), Natural: j.IsNatural}
}

package syntax

import (
	"strings"

	tree "github.com/sqlc-dev/meyer/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

var beginLocks = map[tree.TransactionType]isolation.Access{tree.TxnImmediate: isolation.WriteAccess, tree.TxnExclusive: isolation.SoleAccess}

var resolutions = map[tree.ConflictAction]catalog.Resolution{
	tree.ConflictRollback: catalog.Rollback, tree.ConflictAbort: catalog.Abort, tree.ConflictFail: catalog.Fail,
	tree.ConflictIgnore: catalog.Ignore, tree.ConflictReplace: catalog.Replace,
}

func (t *translator) statement(s tree.Stmt) ast.Statement {
	t.tag = value.UpperASCII(t.text[:len(t.text)-len(strings.TrimLeftFunc(t.text, func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }))])
	switch s := s.(type) {
	case *tree.SelectStmt:
		return t.query(s)
	case *tree.InsertStmt:
		return t.insert(s)
	case *tree.UpdateStmt:
		search := ast.Search{Table: t.named(s.Table, s.Alias, s.IndexedBy), Where: t.expr(s.Where), With: t.with(s.With), From: t.from(s.From), Returning: t.items(s.Returning)}
		return &ast.Update{Search: search, Set: t.assignments(s.Set), Or: resolutions[s.OrConflict]}
	case *tree.DeleteStmt:
		return &ast.Delete{Search: ast.Search{Table: t.named(s.Table, s.Alias, s.IndexedBy), Where: t.expr(s.Where), With: t.with(s.With), Returning: t.items(s.Returning)}}
	case *tree.BeginStmt:
		return &ast.Begin{Lock: beginLocks[s.Type]}
	case *tree.CommitStmt:
		return &ast.End{Commit: true}
	case *tree.RollbackStmt:
		if s.Savepoint != nil {
			return &ast.Savepoint{Op: ast.RollbackToSavepoint, Name: s.Savepoint.Name}
		}
		return &ast.End{}
	case *tree.SavepointStmt:
		return &ast.Savepoint{Op: ast.SetSavepoint, Name: s.Name.Name}
	case *tree.ReleaseStmt:
		return &ast.Savepoint{Op: ast.ReleaseSavepoint, Name: s.Name.Name}
	case *tree.PragmaStmt:
		return t.pragma(s)
	case *tree.AnalyzeStmt, *tree.ReindexStmt:
		return &ast.Nothing{}
	case *tree.VacuumStmt:
		if s.Into != nil {
			t.refuse("VACUUM INTO")
		}
		return &ast.Nothing{Alone: true}
	case *tree.ExplainStmt:
		target := t.statement(s.Stmt)
		switch target.(type) {
		case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete:
		default:
			t.refuse("EXPLAIN of this statement")
		}
		if !s.QueryPlan {
			t.refuse("EXPLAIN without QUERY PLAN")
		}
		return &ast.Explain{Target: target}
	}
	return t.definition(s)
}

func (t *translator) insert(s *tree.InsertStmt) ast.Statement {
	in := &ast.Insert{Table: t.name(s.Table), Alias: alias(s.Alias), With: t.with(s.With), Or: resolutions[s.OrConflict], Returning: t.items(s.Returning)}
	if s.Replace {
		in.Or = catalog.Replace
	}
	for _, c := range s.Columns {
		in.Columns = append(in.Columns, &ast.Column{Name: c.Name})
	}
	if s.DefaultValues {
		in.Rows = [][]ast.Expr{nil}
	} else if in.Query = t.query(s.Select); in.Query.Values != nil && in.Query.With == nil {
		in.Rows, in.Query = in.Query.Values, nil
	}
	for i, u := range s.Upserts {
		if i > 0 {
			t.refuse("a second ON CONFLICT clause")
		}
		in.OnConflict = &ast.OnConflict{Set: t.assignments(u.Set), Where: t.expr(u.Where)}
		for _, part := range t.keyParts(u.Target) {
			if part.Expr != "" {
				in.OnConflict.Exprs = append(in.OnConflict.Exprs, part.Expr)
			} else {
				in.OnConflict.Columns = append(in.OnConflict.Columns, part.Column)
			}
		}
		if u.TargetWhere != nil {
			in.OnConflict.Predicate = t.source(u.TargetWhere)
		}
	}
	return in
}

func (t *translator) assignments(pairs []*tree.SetPair) (set []ast.Assignment) {
	for _, pair := range pairs {
		values := []ast.Expr{t.expr(pair.Value)}
		if row, ok := values[0].(*ast.Row); ok {
			values = row.Values
		} else if sub, ok := values[0].(*ast.Subquery); ok && len(pair.Columns) > 1 {
			values = nil
			for i := range pair.Columns {
				values = append(values, &ast.Field{Query: sub.Query, Index: i, Width: len(pair.Columns)})
			}
		}
		if len(values) != len(pair.Columns) {
			t.fail("%d columns assigned %d values", len(pair.Columns), len(values))
			return nil
		}
		for i, c := range pair.Columns {
			set = append(set, ast.Assignment{Column: &ast.Column{Name: c.Name}, Value: values[i]})
		}
	}
	return set
}

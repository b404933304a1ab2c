package syntax

import (
	"regexp"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/lock"
	"github.com/isola/isola/internal/sql/ast"
)

// lockModes is indexed as the grammar numbers them, from ACCESS SHARE.
var lockModes = [...]lock.Mode{
	1: isolation.UseToRead, isolation.UseToLock, isolation.UseToWrite, isolation.Maintain, isolation.BarWriters, isolation.BarWritersAlone, isolation.BarLockers, isolation.Exclusive,
}

var levels = map[string]isolation.Level{
	"read uncommitted": isolation.ReadUncommitted, "read committed": isolation.ReadCommitted,
	"repeatable read": isolation.RepeatableRead, "serializable": isolation.Serializable,
}

func transaction(s *pg.TransactionStmt) (ast.Statement, string) {
	var chain *bool
	if s.Chain {
		chain = new(true)
	}
	switch s.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return begin(s.Options), "BEGIN"
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return begin(s.Options), "START TRANSACTION"
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return &ast.End{Commit: true, Chain: chain}, "COMMIT"
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return &ast.End{Chain: chain}, "ROLLBACK"
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return &ast.Savepoint{Op: ast.SetSavepoint, Name: s.SavepointName}, "SAVEPOINT"
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return &ast.Savepoint{Op: ast.ReleaseSavepoint, Name: s.SavepointName}, "RELEASE"
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return &ast.Savepoint{Op: ast.RollbackToSavepoint, Name: s.SavepointName}, "ROLLBACK"
	}
	unsupported("two-phase commit")
	return nil, ""
}

func begin(modes []*pg.Node) *ast.Begin {
	b := &ast.Begin{}
	for _, n := range modes {
		switch mode := n.GetDefElem(); mode.Defname {
		case "transaction_isolation":
			b.Level = new(levels[spelling(mode.Arg)])
		case "transaction_read_only":
			b.ReadOnly = new(enabled(mode))
		case "transaction_deferrable":
			b.Deferrable = new(enabled(mode))
		}
	}
	return b
}

func set(s *pg.VariableSetStmt) (ast.Statement, string) {
	setting, tag := ast.Setting{Scope: ast.ScopeSession, Name: strings.ToLower(s.Name)}, "SET"
	if s.IsLocal {
		setting.Scope = ast.ScopeLocal
	}
	switch s.Kind {
	case pg.VariableSetKind_VAR_RESET_ALL:
		return &ast.Reset{}, "RESET"
	case pg.VariableSetKind_VAR_SET_MULTI:
		return setModes(s, setting.Scope), tag
	case pg.VariableSetKind_VAR_RESET:
		tag = "RESET"
	case pg.VariableSetKind_VAR_SET_CURRENT:
		unsupported("SET FROM CURRENT")
	case pg.VariableSetKind_VAR_SET_VALUE:
		if len(s.Args) > 1 && setting.Name != "search_path" && setting.Name != "datestyle" {
			fail("22023", "SET %s takes only one argument", s.Name)
		}
		setting.Value = text(strings.Join(each(s.Args, func(n *pg.Node) string {
			without("SET to a value that is not a plain constant", n.GetAConst() == nil)
			if setting.Name == "search_path" && !plainSchema.MatchString(spelling(n)) {
				return `"` + strings.ReplaceAll(spelling(n), `"`, `""`) + `"`
			}
			return spelling(n)
		}), ", "))
	}
	return &ast.Set{Assignments: []ast.Setting{setting}}, tag
}

// setModes translates SET TRANSACTION and SET SESSION CHARACTERISTICS.
func setModes(s *pg.VariableSetStmt, scope ast.Scope) *ast.Set {
	prefix := "default_"
	if s.Name == "TRANSACTION" {
		prefix, scope = "", ast.ScopeDefault
	}
	without("SET "+s.Name, s.Name == "TRANSACTION SNAPSHOT")
	return &ast.Set{Assignments: each(s.Args, func(n *pg.Node) ast.Setting {
		return ast.Setting{Scope: scope, Name: prefix + n.GetDefElem().Defname, Value: text(spelling(n.GetDefElem().Arg))}
	})}
}

func discard(s *pg.DiscardStmt) (ast.Statement, string) {
	tag := spaced(s.Target.String())
	if s.Target == pg.DiscardMode_DISCARD_ALL {
		return &ast.Reset{Everything: true}, tag
	}
	without(tag, s.Target != pg.DiscardMode_DISCARD_PLANS)
	return &ast.Nothing{}, tag
}

var plainSchema = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

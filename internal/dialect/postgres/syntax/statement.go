package syntax

import (
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
)

// statement returns a statement's tree and its tag.
func (t *translator) statement(n *pg.Node) (ast.Statement, string) {
	if s, tag := t.typeStatement(n); s != nil {
		return s, tag
	}
	switch s := n.Node.(type) {
	case *pg.Node_SelectStmt:
		return t.query(s.SelectStmt), "SELECT"
	case *pg.Node_InsertStmt:
		return t.insert(s.InsertStmt), "INSERT"
	case *pg.Node_UpdateStmt:
		return &ast.Update{Search: t.search(s.UpdateStmt, s.UpdateStmt.FromClause), Set: t.assignments(s.UpdateStmt.TargetList)}, "UPDATE"
	case *pg.Node_DeleteStmt:
		return &ast.Delete{Search: t.search(s.DeleteStmt, s.DeleteStmt.UsingClause)}, "DELETE"
	case *pg.Node_CopyStmt:
		return t.copy(s.CopyStmt), "COPY"
	case *pg.Node_ExplainStmt:
		return t.explain(s.ExplainStmt), "EXPLAIN"
	case *pg.Node_TransactionStmt:
		return transaction(s.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		return set(s.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return &ast.Report{Name: "show", About: catalog.Name{Table: strings.ToLower(s.VariableShowStmt.Name)}}, "SHOW"
	case *pg.Node_DiscardStmt:
		return discard(s.DiscardStmt)
	case *pg.Node_LockStmt:
		return &ast.HoldTables{Names: t.tableNames(s.LockStmt.Relations), Mode: lockModes[s.LockStmt.Mode], NoWait: s.LockStmt.Nowait}, "LOCK TABLE"
	case *pg.Node_ConstraintsSetStmt:
		names := each(s.ConstraintsSetStmt.Constraints, func(c *pg.Node) string { return t.tableName(c.GetRangeVar()).Table })
		return &ast.SetConstraints{Names: names, Deferred: s.ConstraintsSetStmt.Deferred}, "SET CONSTRAINTS"
	case *pg.Node_PrepareStmt:
		return t.prepare(s.PrepareStmt), "PREPARE"
	case *pg.Node_ExecuteStmt:
		return &ast.Execute{Name: s.ExecuteStmt.Name, Args: t.exprs(s.ExecuteStmt.Params)}, "EXECUTE"
	case *pg.Node_DeallocateStmt:
		if s.DeallocateStmt.Isall {
			return &ast.Deallocate{}, "DEALLOCATE ALL"
		}
		return &ast.Deallocate{Name: s.DeallocateStmt.Name}, "DEALLOCATE"
	case *pg.Node_DeclareCursorStmt:
		return t.declare(s.DeclareCursorStmt), "DECLARE CURSOR"
	case *pg.Node_FetchStmt:
		return fetch(s.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return closeCursor(s.ClosePortalStmt)
	case *pg.Node_VacuumStmt:
		return t.vacuum(s.VacuumStmt)
	case *pg.Node_CheckPointStmt:
		return &ast.Nothing{}, "CHECKPOINT"
	case *pg.Node_CreateRoleStmt:
		return t.createRole(s.CreateRoleStmt), "CREATE ROLE"
	case *pg.Node_AlterRoleStmt:
		return t.alterRole(s.AlterRoleStmt), "ALTER ROLE"
	case *pg.Node_DropRoleStmt:
		return &ast.DropRoles{Names: each(s.DropRoleStmt.Roles, t.role), IfExists: s.DropRoleStmt.MissingOk}, "DROP ROLE"
	case *pg.Node_GrantRoleStmt:
		return t.grantRoles(s.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return t.grant(s.GrantStmt)
	}
	return t.definition(n)
}

// unsupportedStatement refuses a statement by its first keywords.
func (t *translator) unsupportedStatement() {
	l := lexer{text: t.text}
	var name []string
	for next := l.first(); next.kind == word; next = l.next() {
		name = append(name, strings.ToUpper(t.text[next.start:next.end]))
		if !l.isAny(next, "create", "alter", "drop", "or", "replace", "temp", "temporary", "materialized") {
			break
		}
	}
	unsupported(strings.Join(name, " "))
}

func (t *translator) explain(s *pg.ExplainStmt) ast.Statement {
	for _, option := range options(s.Options) {
		without("EXPLAIN "+spaced(option.Defname), option.Defname != "costs" && (option.Defname != "format" || spelling(option.Arg) != "text"))
	}
	without("EXPLAIN EXECUTE", s.Query.GetExecuteStmt() != nil)
	target, _ := t.statement(s.Query)
	return &ast.Explain{Target: target}
}

func (t *translator) prepare(s *pg.PrepareStmt) ast.Statement {
	l := lexer{text: t.text}
	l.first()
	l.next() // the name, which may be any word
	for next := l.next(); !l.is(next, "as") && !l.ends(next); {
		next = l.next()
	}
	prepare := &ast.Prepare{Name: s.Name, Text: text(t.text[l.at:])}
	for _, n := range s.Argtypes {
		prepare.Types = append(prepare.Types, t.resolvedType(n.GetTypeName()))
	}
	return prepare
}

func (t *translator) vacuum(s *pg.VacuumStmt) (ast.Statement, string) {
	nothing := &ast.Nothing{Alone: s.IsVacuumcmd}
	for _, n := range s.Options {
		switch option := n.GetDefElem(); option.Defname {
		case "full":
			nothing.Exclusive = enabled(option)
		case "skip_locked":
			nothing.SkipLocked = enabled(option)
		}
	}
	for _, n := range s.Rels {
		nothing.Tables = append(nothing.Tables, t.tableName(n.GetVacuumRelation().Relation))
	}
	if s.IsVacuumcmd {
		return nothing, "VACUUM"
	}
	return nothing, "ANALYZE"
}

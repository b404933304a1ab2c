package syntax

import (
	"slices"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/value"
)

// ReadStored returns the grammar's tree of an expression that the catalog keeps.
func ReadStored(text string) (_ *pg.Node, err error) {
	defer recoverRefusal(&err)
	return readExpr(text), nil
}

// WriteStored is the inverse of ReadStored, for any part of its result.
func WriteStored(n *pg.Node) string { return writeExpr(n) }

// ColumnsIn lists the columns in an expression that the catalog keeps, each once.
func ColumnsIn(text string) (names []string) {
	defer recoverRefusal(new(error))
	t := new(translator)
	t.expr(readExpr(text))
	for _, column := range t.columns {
		if !slices.Contains(names, column.Sval) {
			names = append(names, column.Sval)
		}
	}
	return names
}

// TypeOf returns the type that a name in the grammar's tree stands for, for datum.Resolve to complete.
func TypeOf(n *pg.TypeName) (_ value.Type, err error) {
	defer recoverRefusal(&err)
	return typeOf(n), nil
}

// ParseType is TypeOf for a name's text.
func ParseType(text string) (_ value.Type, err error) {
	defer recoverRefusal(&err)
	statements, err := parse(carrier + "NULL::" + text)
	if err != nil {
		return value.Type{}, err
	}
	targets := statements[0].Stmt.GetSelectStmt().GetTargetList()
	if len(statements) > 1 || len(targets) != 1 || !targets[0].GetResTarget().Val.GetTypeCast().GetArg().GetAConst().GetIsnull() {
		fail("42601", `invalid type name "%s"`, text)
	}
	return typeOf(targets[0].GetResTarget().Val.GetTypeCast().TypeName), nil
}

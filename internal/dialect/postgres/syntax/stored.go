package syntax

import (
	"strings"

	"github.com/sqlc-dev/oliphant"
	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/sql/ast"
)

// The grammar reads and writes only whole statements, so an expression travels in one.
const carrier = "SELECT "

// ParseExpr reads an expression that the catalog keeps. No text is nil.
func ParseExpr(text string) (e ast.Expr, err error) {
	defer recoverRefusal(&err)
	if text == "" {
		return nil, nil
	}
	return new(translator).expr(readExpr(text)), nil
}

// RenameColumn replaces a column's name in an expression that the catalog keeps.
func RenameColumn(text, from, to string) (renamed string) {
	defer recoverRefusal(new(error))
	renamed = text
	t, n := new(translator), readExpr(text)
	t.expr(n)
	for _, column := range t.columns {
		if column.Sval == from {
			column.Sval = to
		}
	}
	return writeExpr(n)
}

func readExpr(text string) *pg.Node {
	statements, err := parse(carrier + "(" + text + ")")
	if err != nil {
		refuse(err)
	}
	return statements[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Val
}

func writeExpr(n *pg.Node) string {
	query := &pg.SelectStmt{Op: pg.SetOperation_SETOP_NONE, TargetList: []*pg.Node{oliphant.MakeResTargetNodeWithVal(n, 0)}}
	text, err := oliphant.Deparse(&pg.ParseResult{Stmts: []*pg.RawStmt{{Stmt: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}}}})
	if err != nil {
		refuse(err)
	}
	return strings.TrimPrefix(text, carrier)
}

func (t *translator) checkText(n *pg.Node) string {
	inner := &translator{host: t.host}
	if inner.expr(n); inner.subqueries > 0 {
		fail("0A000", "cannot use subquery in check constraint")
	}
	return writeExpr(n)
}

// defaultText returns the text of a column's default, which is empty for none.
func (t *translator) defaultText(n *pg.Node) string {
	if n == nil || n.GetAConst().GetIsnull() {
		return ""
	}
	inner := &translator{host: t.host}
	if inner.expr(n); inner.subqueries > 0 {
		fail("0A000", "cannot use subquery in DEFAULT expression")
	} else if len(inner.columns) > 0 {
		fail("0A000", "cannot use column reference in DEFAULT expression")
	}
	return t.pinSequences(writeExpr(n))
}

func optionalText(n *pg.Node) string {
	if n == nil {
		return ""
	}
	return writeExpr(n)
}

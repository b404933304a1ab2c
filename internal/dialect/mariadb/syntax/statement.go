package syntax

import (
	"slices"
	"strings"
	"time"

	tree "github.com/sqlc-dev/marino/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
)

// A translator turns marino's tree of one statement into Isola's.
type translator struct {
	text string
	// placeholders holds the offset of each ? in the text; the first is parameter firstParam.
	placeholders []int
	firstParam   int
	wait         *time.Duration // of a schema change
	depth        int
}

func (p *Parser) translator(text string, firstParam int) *translator {
	t, l := &translator{text: text, firstParam: firstParam}, lexer{Options: p.Options, text: text}
	for next, err := l.next(); err == nil && next.kind != endOfStatement; next, err = l.next() {
		if next.kind == symbol && text[next.start] == '?' {
			t.placeholders = append(t.placeholders, next.start)
		}
	}
	return t
}

// param numbers a placeholder by its place in the text, which is not the order of the tree.
func (t *translator) param(offset int) ast.Expr {
	i, _ := slices.BinarySearch(t.placeholders, offset)
	return &ast.Param{Index: t.firstParam + i}
}

func (t *translator) descend() (ascend func()) {
	if t.depth++; t.depth > maxDepth {
		tooDeep(maxDepth, "levels of operators and subqueries")
	}
	return func() { t.depth-- }
}

func refuseIf(present bool, feature string) {
	if present {
		unsupported(feature)
	}
}

func (t *translator) statement(node tree.StmtNode) ast.Statement {
	switch n := node.(type) {
	case *tree.SelectStmt:
		if into := n.SelectIntoOpt; into != nil {
			refuseIf(into.Tp != tree.SelectIntoVars, "SELECT … INTO a file")
			n.SelectIntoOpt = nil
			return t.selectInto(t.query(n), into.Vars)
		}
		return t.query(n)
	case *tree.SetOprStmt:
		return t.query(n)
	case *tree.InsertStmt:
		return t.insert(n)
	case *tree.UpdateStmt:
		refuseIf(n.With != nil, "WITH")
		return &ast.Update{Search: t.search(n.TableRefs, n.Where, n.Order, n.Limit, n.IgnoreErr), Set: t.assignments(n.List)}
	case *tree.DeleteStmt:
		refuseIf(n.With != nil, "WITH")
		if n.IsMultiTable {
			return t.deleteJoined(n)
		}
		return &ast.Delete{Search: t.search(n.TableRefs, n.Where, n.Order, n.Limit, n.IgnoreErr)}
	case *tree.DoStmt:
		return &ast.Do{Exprs: t.exprs(n.Exprs)}
	}
	return t.definition(node)
}

func (t *translator) selectInto(q *ast.Query, targets []tree.ExprNode) ast.Statement {
	s := &ast.SelectInto{Query: q}
	for _, target := range targets {
		variable, ok := target.(*tree.VariableExpr)
		refuseIf(!ok, "SELECT … INTO a routine's variable")
		s.Variables = append(s.Variables, strings.ToLower(variable.Name))
	}
	return s
}

// leadingWords names a statement that has no translation.
func (t *translator) leadingWords() string {
	words := strings.Fields(strings.ToUpper(t.text[:min(len(t.text), 64)]))
	if slices.Contains([]string{"CREATE", "ALTER", "DROP", "LOAD", "RENAME", "START", "STOP"}, words[0]) {
		return strings.Join(words[:min(2, len(words))], " ")
	}
	return words[0]
}

func tableName(n *tree.TableName) catalog.Name {
	refuseIf(len(n.PartitionNames) > 0, "partitions")
	refuseIf(n.TableSample != nil || n.AsOf != nil, "TABLESAMPLE and AS OF")
	return catalog.Name{Database: n.Schema.O, Table: n.Name.O}
}

func (t *translator) deleteJoined(n *tree.DeleteStmt) *ast.Delete {
	s := &ast.Delete{Search: ast.Search{From: t.from(n.TableRefs.TableRefs), Where: t.optional(n.Where), Ignore: n.IgnoreErr}}
	for _, name := range n.Tables.Tables {
		s.Targets = append(s.Targets, &ast.Column{Database: name.Schema.O, Table: name.Name.O})
	}
	return s
}

func (t *translator) search(refs *tree.TableRefsClause, where tree.ExprNode, order *tree.OrderByClause, limit *tree.Limit, ignore bool) ast.Search {
	s := ast.Search{From: t.from(refs.TableRefs), Where: t.optional(where), OrderBy: t.orderBy(order), Ignore: ignore}
	if table, single := s.From.(*ast.Table); single {
		s.Table, s.From = table, nil
	}
	refuseIf(s.Table == nil && (order != nil || limit != nil), "ORDER BY or LIMIT in a multi-table UPDATE")
	s.Limit, _ = t.limit(limit)
	return s
}

func (t *translator) assignments(list []*tree.Assignment) (set []ast.Assignment) {
	for _, a := range list {
		set = append(set, ast.Assignment{Column: column(a.Column), Value: t.expr(a.Expr)})
	}
	return set
}

func (t *translator) insert(n *tree.InsertStmt) ast.Statement {
	refuseIf(len(n.PartitionNames) > 0, "partitions")
	refuseIf(n.RowAlias != nil, "an alias for the inserted row")
	s := &ast.Insert{Table: t.from(n.Table.TableRefs).(*ast.Table).Name, Ignore: n.IgnoreErr, Replace: n.IsReplace, OnDuplicate: t.assignments(n.OnDuplicate)}
	for _, name := range n.Columns {
		s.Columns = append(s.Columns, column(name))
	}
	if n.Select != nil {
		s.Query = t.query(n.Select)
	}
	for _, row := range n.Lists {
		s.Rows = append(s.Rows, t.exprs(row))
	}
	return s
}

package syntax

import (
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

func (t *translator) insert(s *pg.InsertStmt) *ast.Insert {
	without("OVERRIDING USER VALUE", s.Override == pg.OverridingKind_OVERRIDING_USER_VALUE)
	insert := &ast.Insert{
		With: t.with(s.WithClause), Table: t.tableName(s.Relation), Alias: s.Relation.Alias.GetAliasname(),
		Columns: each(s.Cols, targetColumn), Overriding: s.Override == pg.OverridingKind_OVERRIDING_SYSTEM_VALUE,
		OnConflict: t.onConflict(s.OnConflictClause), Returning: t.returning(s.ReturningClause),
	}
	switch q := s.SelectStmt.GetSelectStmt(); {
	case q == nil:
		insert.Rows = [][]ast.Expr{{}}
	case len(q.ValuesLists) > 0 && q.WithClause == nil && len(q.SortClause)+len(q.LockingClause) == 0 && q.LimitCount == nil && q.LimitOffset == nil:
		insert.Rows = rows(q, t.newValue)
	default:
		insert.Query = t.query(q)
	}
	return insert
}

func targetColumn(n *pg.Node) *ast.Column {
	without("assignment to a field or an element", len(n.GetResTarget().Indirection) > 0)
	return &ast.Column{Name: n.GetResTarget().Name}
}

func (t *translator) onConflict(c *pg.OnConflictClause) *ast.OnConflict {
	if c == nil {
		return nil
	}
	if c.Infer == nil && c.Action == pg.OnConflictAction_ONCONFLICT_UPDATE {
		fail("42601", "ON CONFLICT DO UPDATE requires inference specification or constraint name")
	}
	clause := &ast.OnConflict{Constraint: c.Infer.GetConname(), Set: t.assignments(c.TargetList), Where: t.expr(c.WhereClause), Predicate: optionalText(c.Infer.GetWhereClause())}
	for _, part := range each(c.Infer.GetIndexElems(), keyPart) {
		if part.Expr != "" {
			clause.Exprs = append(clause.Exprs, part.Expr)
		} else {
			clause.Columns = append(clause.Columns, part.Column)
		}
	}
	return clause
}

func (t *translator) returning(c *pg.ReturningClause) []ast.Item {
	without("RETURNING WITH", len(c.GetOptions()) > 0)
	return each(c.GetExprs(), t.item)
}

func (t *translator) assignments(targets []*pg.Node) []ast.Assignment {
	var query *ast.Query // the latest that is assigned to several columns
	return each(targets, func(n *pg.Node) ast.Assignment {
		if target := n.GetResTarget(); len(target.Indirection) > 0 && target.Val.GetMultiAssignRef() == nil {
			column := &ast.Column{Name: target.Name}
			return ast.Assignment{Column: column, Value: t.assignPart(column, t.expr(target.Val), target.Indirection)}
		}
		a, several := ast.Assignment{Column: targetColumn(n)}, n.GetResTarget().Val.GetMultiAssignRef()
		index, width := int(several.GetColno())-1, int(several.GetNcolumns())
		switch row, link := several.GetSource().GetRowExpr(), several.GetSource().GetSubLink(); {
		case several == nil:
			a.Value = t.newValue(n.GetResTarget().Val)
		case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
			if index == 0 {
				query = t.query(link.Subselect.GetSelectStmt())
			}
			a.Value = &ast.Field{Query: query, Index: index, Width: width}
		case row == nil:
			fail("0A000", "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
		case len(row.Args) != width:
			refuse(sqlerr.FieldCount)
		default:
			a.Value = t.newValue(row.Args[index])
		}
		return a
	})
}

// A searching statement is an UPDATE or a DELETE.
type searching interface {
	GetWithClause() *pg.WithClause
	GetRelation() *pg.RangeVar
	GetWhereClause() *pg.Node
	GetReturningClause() *pg.ReturningClause
}

func (t *translator) search(s searching, from []*pg.Node) ast.Search {
	return ast.Search{
		With: t.with(s.GetWithClause()), Table: t.table(s.GetRelation()), From: t.from(from),
		Where: t.expr(s.GetWhereClause()), Returning: t.returning(s.GetReturningClause()),
	}
}

func (t *translator) copy(s *pg.CopyStmt) *ast.Copy {
	without("COPY with a file or a program", s.Filename != "" || s.IsProgram)
	without("COPY with WHERE", s.WhereClause != nil)
	c := &ast.Copy{Format: copyFormat(options(s.Options))}
	if s.Query != nil {
		without("COPY of a statement that changes rows", s.Query.GetSelectStmt() == nil)
		c.Query = t.query(s.Query.GetSelectStmt())
		return c
	}
	c.Table = t.tableName(s.Relation)
	var items []ast.Item
	for _, name := range words(s.Attlist) {
		column := &ast.Column{Name: name}
		c.Columns, items = append(c.Columns, column), append(items, ast.Item{Expr: column, Name: name})
	}
	if items == nil {
		items = []ast.Item{{Star: &ast.Column{}}}
	}
	if !s.IsFrom {
		c.Query = &ast.Query{Select: &ast.Select{Items: items, From: &ast.Table{Name: c.Table}}}
	}
	return c
}

// copyFormat fills in every default.
func copyFormat(list []*pg.DefElem) ast.CopyFormat {
	f := ast.CopyFormat{Delimiter: '\t', Null: `\N`}
	for _, option := range list {
		switch name := spelling(option.Arg); {
		case option.Defname != "format" || name == "text":
		case name == "csv":
			f = ast.CopyFormat{CSV: true, Delimiter: ',', Quote: '"'}
		case name == "binary":
			f.Binary = true
		default:
			fail("22023", `COPY format "%s" not recognized`, name)
		}
	}
	for _, option := range list {
		setCopyOption(&f, option)
	}
	if f.Escape == 0 {
		f.Escape = f.Quote
	}
	if f.Delimiter == '\n' || f.Delimiter == '\r' {
		fail("22023", "COPY delimiter cannot be newline or carriage return")
	} else if f.CSV && f.Delimiter == f.Quote {
		fail("22023", "COPY delimiter and quote must be different")
	}
	return f
}

func setCopyOption(f *ast.CopyFormat, option *pg.DefElem) {
	name, argument := option.Defname, spelling(option.Arg)
	character := func() byte {
		if len(argument) != 1 {
			fail("0A000", "COPY %s must be a single one-byte character", name)
		}
		return argument[0]
	}
	if f.Binary && (name == "delimiter" || name == "null") {
		fail("42601", "cannot specify %s in BINARY mode", strings.ToUpper(name))
	} else if !f.CSV && (name == "quote" || name == "escape") {
		fail("0A000", "COPY %s requires CSV mode", strings.ToUpper(name))
	}
	switch name {
	case "format":
	case "freeze": // the rows stay invisible to older snapshots, as if it were off
		enabled(option)
	case "header":
		without("HEADER MATCH", strings.EqualFold(argument, "match"))
		if f.Header = enabled(option); f.Header && f.Binary {
			fail("0A000", "cannot specify HEADER in BINARY mode")
		}
	case "delimiter":
		f.Delimiter = character()
	case "quote":
		f.Quote = character()
	case "escape":
		f.Escape = character()
	case "null":
		f.Null = argument
	case "encoding":
		checkEncoding(argument)
	default:
		unsupported("the COPY option " + spaced(name))
	}
}

func checkEncoding(name string) {
	without("the encoding "+name, !strings.EqualFold(strings.ReplaceAll(name, "-", ""), "utf8"))
}

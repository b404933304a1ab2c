package syntax

import (
	"strings"

	"github.com/sqlc-dev/oliphant"
	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sqlerr"
)

func (t *translator) createView(s *pg.ViewStmt) ast.Statement {
	checkNewTableName(s.View.Relname)
	without("a temporary view", isTemporary(s.View))
	t.query(s.Query.GetSelectStmt())
	query, err := oliphant.Deparse(&pg.ParseResult{Stmts: []*pg.RawStmt{{Stmt: s.Query}}})
	if err != nil {
		refuse(err)
	}
	view := catalog.View{Query: query}
	if s.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION {
		view.CheckOption = strings.TrimSuffix(s.WithCheckOption.String(), "_CHECK_OPTION")
	}
	for _, option := range options(s.Options) {
		switch option.Defname {
		case "security_invoker":
			view.Invoker = enabled(option)
		case "check_option":
			view.CheckOption = strings.ToUpper(spelling(option.Arg))
		default:
			unsupported("the view option " + option.Defname)
		}
	}
	return &ast.CreateView{Name: t.tableName(s.View), Columns: words(s.Aliases), View: view, Replace: s.Replace}
}

func (t *translator) createTableAs(s *pg.CreateTableAsStmt) ast.Statement {
	without("CREATE "+objectName(s.Objtype), s.Objtype != pg.ObjectType_OBJECT_TABLE)
	without("CREATE TABLE AS EXECUTE", s.Query.GetSelectStmt() == nil)
	empty := t.createTable(&pg.CreateStmt{Relation: s.Into.Rel, Oncommit: s.Into.OnCommit, Tablespacename: s.Into.TableSpaceName, IfNotExists: s.IfNotExists})
	names := words(s.Into.ColNames)
	return &ast.CreateTableAs{Query: t.query(s.Query.GetSelectStmt()), NoData: s.Into.SkipData, Define: func(columns []catalog.Column) (*ast.CreateTable, []string, error) {
		if len(names) > len(columns) {
			return nil, nil, sqlerr.ViewColumnCount
		}
		create := *empty.(*ast.CreateTable)
		for i, c := range columns {
			if i < len(names) {
				c.Name = names[i]
			}
			create.Changes = append(create.Changes, &ast.PutColumn{Column: catalog.Column{Name: c.Name, Type: c.Type}, Collated: true})
		}
		return &create, nil, nil
	}}
}

// likeTable reads INCLUDING, of which the grammar has one bit for each kind, in alphabetical order.
func (t *translator) likeTable(s *pg.TableLikeClause) ast.Change {
	has := func(bit int) bool { return s.Options&(1<<bit) != 0 }
	return &ast.LikeTable{Name: t.tableName(s.Relation), Comments: has(0), Checks: has(2), Defaults: has(3), Generated: has(4), Identity: has(5), Indexes: has(6)}
}

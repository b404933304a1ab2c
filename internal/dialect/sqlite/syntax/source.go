package syntax

import (
	"slices"
	"strings"

	tree "github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/isola/isola/internal/catalog"
)

// Written returns a folded name as the latest statement spells it.
func (p *Parser) Written(folded string) string {
	text := p.scanned.Shown
	for _, t := range lexer.Lex(text) {
		if name := unquote(t.Text(text)); fold(name) == folded {
			return name
		}
	}
	return folded
}

// kept returns a CREATE statement as sqlite_master has it: as it was written from the name on.
func (t *translator) kept(opening string, name *tree.QualifiedName) string {
	return opening + " " + t.text[name.Name.Pos():]
}

// revision returns what ALTER TABLE does to the text of the table, of its indexes and of the tables
// that refer to it. A text that it cannot follow becomes empty, and is then written afresh.
func (t *translator) revision(s *tree.AlterTableStmt) func(source string) string {
	table := s.Table.Name.Name
	return func(source string) string {
		parsed, err := parser.ParseStatement(source)
		if err != nil {
			return ""
		}
		switch s.Action {
		case tree.AlterRenameTable:
			return replace(source, tableNames(parsed), table, func(*tree.Ident) string { return doubleQuote(s.NewName.Name) })
		case tree.AlterRenameColumn:
			return replace(source, columnNames(parsed, table), s.Column.Name, func(old *tree.Ident) string {
				if old.Quote == tree.QuoteNone && s.NewName.Quote == tree.QuoteNone {
					return s.NewName.Name
				}
				return doubleQuote(s.NewName.Name)
			})
		default:
		}
		created, ok := parsed.(*tree.CreateTableStmt)
		if !ok || !catalog.SameName(created.Name.Name.Name, table) {
			return source
		}
		return t.reviseColumns(s, source, created.Columns)
	}
}

func (t *translator) reviseColumns(s *tree.AlterTableStmt, source string, columns []*tree.ColumnDef) string {
	// after finds the comma or the parenthesis that ends a column.
	after := func(i int) int { return columns[i].End() + lexer.Lex(source[columns[i].End():])[0].Pos }
	last := len(columns) - 1
	if s.Action == tree.AlterAddColumn {
		return source[:after(last)] + ", " + t.source(s.ColumnDef) + source[after(last):]
	}
	if s.Action != tree.AlterDropColumn {
		return ""
	}
	switch i := slices.IndexFunc(columns, func(c *tree.ColumnDef) bool { return catalog.SameName(c.Name.Name, s.Column.Name) }); {
	case i < 0 || last == 0: // the statement fails
		return source
	case i == last:
		return source[:after(i-1)] + source[after(i):]
	default:
		return source[:columns[i].Pos()] + source[columns[i+1].Pos():]
	}
}

func doubleQuote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// replace rewrites those of the names in a text that are from.
func replace(text string, names []*tree.Ident, from string, to func(*tree.Ident) string) string {
	slices.SortFunc(names, func(a, b *tree.Ident) int { return a.Pos() - b.Pos() })
	var out strings.Builder
	copied := 0
	for _, name := range names {
		if catalog.SameName(name.Name, from) {
			out.WriteString(text[copied:name.Pos()] + to(name))
			copied = name.End()
		}
	}
	return out.String() + text[copied:]
}

func walk(n tree.Node, visit func(tree.Node)) {
	visit(n)
	for _, child := range n.Children() {
		walk(child, visit)
	}
}

// tableNames returns the names of tables in a CREATE statement.
func tableNames(s tree.Stmt) (names []*tree.Ident) {
	walk(s, func(n tree.Node) {
		switch n := n.(type) {
		case *tree.CreateTableStmt:
			names = append(names, n.Name.Name)
		case *tree.CreateIndexStmt:
			names = append(names, n.Table)
		case *tree.ForeignKeyClause:
			names = append(names, n.Table)
		case *tree.QualifiedRef:
			names = append(names, n.Parts[len(n.Parts)-2])
		}
	})
	return names
}

// columnNames returns the names of one table's columns in a CREATE statement.
func columnNames(s tree.Stmt, table string) (names []*tree.Ident) {
	own := catalog.SameName(tableNames(s)[0].Name, table)
	add := func(wanted bool, columns []*tree.IndexedColumn) {
		for i := 0; wanted && i < len(columns); i++ {
			names = append(names, columns[i].Name)
		}
	}
	addIn := func(e tree.Expr) {
		if own && e != nil {
			names = append(names, columnsIn(e)...)
		}
	}
	walk(s, func(n tree.Node) {
		switch n := n.(type) {
		case *tree.ForeignKeyClause:
			add(catalog.SameName(n.Table.Name, table), n.Columns)
		case *tree.ColumnDef:
			addIn(&tree.Ident{Span: n.Name.Span, Name: n.Name.Name, Quote: n.Name.Quote})
		case *tree.ColumnConstraint:
			if n.Kind == tree.ColumnCheck {
				addIn(n.Expr)
			}
		case *tree.TableConstraint:
			add(own, n.FKColumns)
			addIn(n.Expr)
		case *tree.OrderingTerm:
			addIn(n.Expr)
		}
	})
	return names
}

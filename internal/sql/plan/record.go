package plan

import (
	"slices"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// wholeRow returns what a table's name means as a value, or nil if there is no such table: a call of
// "row" with each column's name and value. A row that an outer join has made up is told by a NULL
// where its table allows none, or else by having nothing but NULLs.
func (b *block) wholeRow(name *ast.Column) ast.Expr {
	for owner := b; owner != nil && b.Standard && name.Table == ""; owner = owner.outer {
		for _, s := range owner.sources {
			if s.alias != name.Name {
				continue
			}
			row := &ast.Call{Name: "row"}
			var whole ast.Expr = row
			var filled []ast.Expr
			for _, c := range shown(s.columns) {
				field := &ast.Column{Table: s.alias, Name: c.Name}
				filled = append(filled, &ast.IsNull{Operand: field, Not: true})
				if row.Args = append(row.Args, &ast.Literal{Value: value.String(c.Name)}, field); c.Source != nil && c.Source.NotNull {
					whole = &ast.Case{When: []ast.Expr{&ast.IsNull{Operand: field, Not: true}}, Then: []ast.Expr{row}}
				}
			}
			if whole == row && s.optional && filled != nil {
				return &ast.Case{When: filled, Then: slices.Repeat([]ast.Expr{row}, len(filled))}
			}
			return whole
		}
	}
	return nil
}

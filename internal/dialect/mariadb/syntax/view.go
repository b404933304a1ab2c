package syntax

import (
	"slices"
	"strings"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/value"
)

// viewOrRoutine parses the statements about views, routines and triggers, or returns nil.
func (p *Parser) viewOrRoutine() ast.Statement {
	c, verb := &cursor{p, 1}, p.keyword(0)
	if verb != "CREATE" && verb != "ALTER" && verb != "DROP" {
		return nil
	}
	s := &ast.CreateView{Replace: c.accept("OR", "REPLACE"), MustExist: verb == "ALTER"}
	if c.accept("ALGORITHM", "=") && !c.accept("UNDEFINED") {
		s.View.Algorithm = strings.ToUpper(c.name())
	}
	if c.accept("DEFINER", "=") {
		s.View.Definer = c.accountID("%")
	}
	if c.accept("SQL", "SECURITY") && !c.accept("DEFINER") {
		c.expect("INVOKER")
		s.View.Invoker = true
	}
	kind := c.keyword(c.i)
	if kind != "VIEW" && !slices.Contains(routineKinds, kind) {
		return nil
	}
	c.i++
	optional := c.accept("IF", "NOT", "EXISTS") || c.accept("IF", "EXISTS")
	switch {
	case kind != "VIEW":
		return &ast.Skipped{What: verb + " " + kind + " " + c.tableName().Table}
	case verb == "DROP":
		drop := &ast.DropViews{IfExists: optional}
		c.list(func() { drop.Names = append(drop.Names, c.tableName()) })
		_ = c.accept("CASCADE") || c.accept("RESTRICT")
		c.expectEnd()
		return drop
	}
	if s.Name, s.IfNotExists = c.tableName(), optional; c.accept("(") {
		c.list(func() { s.Columns = append(s.Columns, c.name()) })
		c.expect(")")
	}
	c.expect("AS")
	c.viewQuery(&s.View)
	return s
}

func (c *cursor) viewQuery(v *catalog.View) {
	end := len(c.tokens) - 1
	if c.are(end-2, "CHECK", "OPTION") {
		if v.CheckOption, end = "CASCADED", end-3; !c.is(end, "WITH") {
			v.CheckOption, end = c.keyword(end), end-1
		}
	}
	if c.scanned.Placeholders > 0 || end <= c.i {
		c.fail()
	}
	if c.write(c.i, end, false); c.ANSIQuotes || c.NoBackslashEscapes || c.PipesAsConcat {
		node, err := c.parse(string(c.written)) // it must read alike under the default options
		if err != nil {
			refuse(err)
		}
		v.Query = restore(node)
		return
	}
	v.Query = string(c.written)
}

// createTableAs puts the declared columns that the query lacks before its own.
func (t *translator) createTableAs(declared *ast.CreateTable, q *ast.Query) ast.Statement {
	return &ast.CreateTableAs{Query: q, Define: func(columns []catalog.Column) (_ *ast.CreateTable, filled []string, _ error) {
		create, selected := *declared, []ast.Change{}
		create.Changes = slices.Clone(create.Changes)
		for _, c := range columns {
			if c.Type.Kind == value.KindNull {
				c.Type = value.Type{Kind: value.KindString, Collation: value.Binary, Fixed: true}
			}
			var put ast.Change = &ast.PutColumn{Column: c, Collated: true}
			if i := slices.IndexFunc(create.Changes, func(other ast.Change) bool {
				p, ok := other.(*ast.PutColumn)
				return ok && catalog.SameName(p.Column.Name, c.Name)
			}); i >= 0 {
				put = create.Changes[i]
				create.Changes = slices.Delete(create.Changes, i, i+1)
			}
			selected, filled = append(selected, put), append(filled, c.Name)
		}
		create.Changes = append(create.Changes, selected...)
		return &create, filled, nil
	}}
}

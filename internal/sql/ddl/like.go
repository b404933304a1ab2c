package ddl

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/isolation"
	"github.com/isola/isola/internal/sql/ast"
)

// expandLikes replaces each LIKE among a new table's changes with what it copies.
func (c *change) expandLikes(changes []ast.Change) (expanded []ast.Change, err error) {
	for _, change := range changes {
		like, ok := change.(*ast.LikeTable)
		if !ok {
			expanded = append(expanded, change)
			continue
		}
		model, err := c.openRelation(like.Name, anyKind, catalog.Select, isolation.UseToRead)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, c.copyColumns(model, like)...)
		for i := 0; like.Checks && i < len(model.Checks); i++ {
			expanded = append(expanded, &ast.AddCheck{Check: catalog.Check{Name: model.Checks[i].Name, Expr: model.Checks[i].Expr}})
		}
		for i := 1; like.Indexes && i < len(model.Indexes); i++ {
			expanded = append(expanded, copyIndex(model, model.Indexes[i]))
		}
	}
	return expanded, nil
}

func (c *change) copyColumns(model *catalog.Table, like *ast.LikeTable) (changes []ast.Change) {
	for _, from := range model.Columns {
		put := &ast.PutColumn{Column: catalog.Column{Name: from.Name, Type: from.Type, NotNull: from.NotNull, Comment: choose(like.Comments, from.Comment, "")}}
		switch to := &put.Column; {
		case from.Hidden:
			continue
		case from.Identity && like.Identity:
			q := c.table(model.Name.Sibling(from.Sequence), model.Temporary).Sequence
			to.Identity, to.Always = true, from.Always
			put.Sequence = &ast.SequenceOptions{Start: &q.Start, Increment: &q.Increment, Least: &q.Least, Greatest: &q.Greatest, Cycle: &q.Cycle}
		case from.Generated != "" && like.Generated:
			to.Generated, to.Virtual, to.Always = from.Generated, from.Virtual, true
		case like.Defaults && !from.Identity:
			to.Default = from.Default
		}
		changes = append(changes, put)
	}
	return changes
}

func copyIndex(model *catalog.Table, ix *catalog.Index) *ast.AddIndex {
	a := &ast.AddIndex{Primary: ix.Primary, Unique: ix.Unique, Where: ix.Where, Method: ix.Method, Plain: !ix.Constraint}
	for _, p := range ix.DeclaredParts() {
		part := ast.KeyPart{Column: model.Columns[p.Column].Name, Descending: p.Descending, Class: p.Class}
		if model.Columns[p.Column].Indexed() {
			part.Expr = model.Columns[p.Column].Generated
		}
		a.Parts = append(a.Parts, part)
	}
	return a
}

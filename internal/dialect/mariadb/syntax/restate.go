package syntax

import (
	"slices"
	"strings"

	tree "github.com/sqlc-dev/marino/ast"

	"github.com/isola/isola/internal/catalog"
)

// RestateView returns a view's query, rewritten if changes to its tables' columns could have given
// it another meaning.
func RestateView(c *catalog.Catalog, v *catalog.View) (query string) {
	query = v.Query
	changed := func(s catalog.Source) bool { return c.Table(s.Name) != nil && !s.Matches(c.Table(s.Name)) }
	if !slices.ContainsFunc(v.Sources, changed) {
		return query
	}
	node, err := NewParser(func() Options { return Options{} }).parse(query)
	if err != nil {
		return query
	}
	defer recoverRefusal(&err)
	r := &restating{view: v, open: map[*tree.TableSource]bool{}, sources: map[*tree.TableSource]catalog.Source{}, common: map[string]bool{}, narrowed: map[string]bool{}}
	node.Accept(r)
	if top, ok := node.(*tree.SelectStmt); ok && v.Updatable { // nothing lies around it, and it must stay a table
		tables, _, _ := tablesOf(top.From.TableRefs)
		delete(r.sources, tables[0])
	}
	for table, s := range r.sources {
		if changed(s) && (r.open[table] || slices.ContainsFunc(c.Table(s.Name).Columns, func(column *catalog.Column) bool {
			return s.Column(column.Name) == nil && slices.Contains(r.bare, strings.ToLower(column.Name))
		})) {
			r.narrow(table, s, c.Table(s.Name))
		}
	}
	if !r.edited {
		return query
	}
	for _, name := range r.qualified { // its table may now be an alias
		if r.narrowed[name.Table.L] {
			name.Schema = tree.CIStr{}
		}
	}
	return restore(node)
}

// A restating visits a view's query, and spells out its stars.
type restating struct {
	view    *catalog.View
	sources map[*tree.TableSource]catalog.Source
	// open holds the tables whose every column counts: those under a NATURAL join or a * that remains.
	open map[*tree.TableSource]bool
	// common holds the names that a WITH has taken so far, and narrowed those of new derived tables.
	common, narrowed map[string]bool
	// bare holds the names of columns that have no table before them, and qualified the others.
	bare      []string
	qualified []*tree.ColumnName
	edited    bool
}

func (r *restating) Enter(n tree.Node) (tree.Node, bool) {
	if with, ok := n.(*tree.WithClause); ok && with.IsRecursive {
		for _, entry := range with.CTEs {
			r.common[entry.Name.L] = true
		}
	}
	return n, false
}

func (r *restating) Leave(node tree.Node) (tree.Node, bool) {
	switch n := node.(type) {
	case *tree.CommonTableExpression:
		r.common[n.Name.L] = true
	case *tree.ColumnName:
		if n.Table.O == "" {
			r.bare = append(r.bare, n.Name.L)
		} else {
			r.qualified = append(r.qualified, n)
		}
	case *tree.TableSource:
		if name, ok := n.Source.(*tree.TableName); ok && (name.Schema.O != "" || !r.common[name.Name.L]) {
			if i := slices.IndexFunc(r.view.Sources, func(s catalog.Source) bool { return s.Written == tableName(name) }); i >= 0 {
				r.sources[n] = r.view.Sources[i]
			}
		}
	case *tree.SelectStmt:
		if n.From != nil {
			r.spellStars(n)
		}
	}
	return node, true
}

// tablesOf lists the entries of a FROM. merged is set if a join merges columns, and natural if it
// finds them by itself.
func tablesOf(from tree.ResultSetNode) (tables []*tree.TableSource, merged, natural bool) {
	switch n := from.(type) {
	case *tree.TableSource:
		if inner, ok := n.Source.(*tree.Join); ok {
			return tablesOf(inner)
		}
		tables = append(tables, n)
	case *tree.Join:
		merged, natural = n.NaturalJoin || len(n.Using) > 0, n.NaturalJoin
		for _, side := range []tree.ResultSetNode{n.Left, n.Right} {
			joined, m, nat := tablesOf(side)
			tables, merged, natural = append(tables, joined...), merged || m, natural || nat
		}
	}
	return tables, merged, natural
}

func aliasOf(t *tree.TableSource) tree.CIStr {
	if name, ok := t.Source.(*tree.TableName); ok && t.AsName.O == "" {
		return name.Name
	}
	return t.AsName
}

// spellStars replaces each * of a block that stands for whole sources.
func (r *restating) spellStars(s *tree.SelectStmt) {
	tables, merged, open := tablesOf(s.From.TableRefs)
	var fields []*tree.SelectField
	for _, field := range s.Fields.Fields {
		star := field.WildCard
		if star == nil {
			fields = append(fields, field)
			continue
		}
		starred := slices.DeleteFunc(slices.Clone(tables), func(t *tree.TableSource) bool { return star.Table.O != "" && aliasOf(t).O != star.Table.O })
		if len(starred) == 0 || merged && star.Table.O == "" || slices.ContainsFunc(starred, func(t *tree.TableSource) bool { return r.sources[t].Columns == nil }) {
			fields, open = append(fields, field), true
			continue
		}
		for _, t := range starred {
			for _, c := range r.sources[t].Columns {
				fields, r.edited = append(fields, columnField(aliasOf(t), c.Written)), true
			}
		}
	}
	s.Fields.Fields = fields
	for _, t := range tables {
		r.open[t] = open
	}
}

func columnField(table tree.CIStr, name string) *tree.SelectField {
	return &tree.SelectField{Expr: &tree.ColumnNameExpr{Name: &tree.ColumnName{Table: table, Name: tree.NewCIStr(name)}}}
}

// narrow puts a derived table in a table's place, with only the columns that the view knows.
func (r *restating) narrow(table *tree.TableSource, s catalog.Source, t *catalog.Table) {
	inner := &tree.SelectStmt{
		SelectStmtOpts: &tree.SelectStmtOpts{SQLCache: true}, Fields: &tree.FieldList{},
		From: &tree.TableRefsClause{TableRefs: &tree.Join{Left: &tree.TableSource{Source: table.Source}}},
	}
	for _, c := range s.Columns {
		if c.Used || t.Column(c.Name) >= 0 {
			inner.Fields.Fields = append(inner.Fields.Fields, columnField(tree.CIStr{}, c.Written))
		}
	}
	table.AsName, table.Source = aliasOf(table), inner
	r.narrowed[table.AsName.L], r.edited = true, true
}

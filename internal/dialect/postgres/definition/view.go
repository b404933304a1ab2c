package definition

import (
	"reflect"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
)

// View writes a view's query, with its sources under the names that they have now.
func (p Printer) View(v *catalog.View) (string, error) {
	tree, err := oliphant.Parse(v.Query)
	if err != nil {
		return "", err
	}
	eachNode(reflect.ValueOf(tree), func(n *pg.Node) {
		if fields := n.GetColumnRef().GetFields(); len(fields) > 2 {
			n.GetColumnRef().Fields = fields[len(fields)-2:] // its table may now be an alias
		}
		r := n.GetRangeVar()
		i := slices.IndexFunc(v.Sources, func(s catalog.Source) bool {
			return r != nil && s.Written.Table == r.Relname && s.Written.Schema == r.Schemaname
		})
		if i >= 0 && err == nil {
			err = p.restate(n, v.Sources[i])
		}
	})
	if err != nil {
		return "", err
	}
	text, err := oliphant.Deparse(tree)
	return " " + text + ";", err
}

// restate points a name in FROM to its source. If the source's columns have changed, a subquery
// gives them as the view knows them.
func (p Printer) restate(n *pg.Node, s catalog.Source) error {
	r, t := n.GetRangeVar(), p.Catalog.Table(s.Name)
	if t == nil {
		return nil
	}
	same := slices.EqualFunc(s.Columns, Columns(t), func(known catalog.SourceColumn, c *catalog.Column) bool {
		return known.Written == c.Name && known.Name == c.Name
	})
	if r.Alias == nil && (!same || r.Relname != s.Name.Table) {
		r.Alias = &pg.Alias{Aliasname: r.Relname}
	}
	if same {
		r.Catalogname, r.Schemaname, r.Relname = "", when(!p.Visible(s.Name), s.Name.SchemaName()), s.Name.Table
		return nil
	}
	var outputs []string
	for _, c := range s.Columns {
		if t.Column(c.Name) >= 0 {
			outputs = append(outputs, Quote(c.Name)+when(c.Written != c.Name, " AS "+Quote(c.Written)))
		}
	}
	query, err := oliphant.Parse("SELECT " + strings.Join(outputs, ", ") + " FROM " + p.Relation(s.Name))
	if err == nil {
		n.Node = &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: query.Stmts[0].Stmt, Alias: r.Alias}}
	}
	return err
}

// Columns returns those of a table that were declared.
func Columns(t *catalog.Table) []*catalog.Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *catalog.Column) bool { return c.Hidden })
}

// eachNode visits a tree from its leaves up.
func eachNode(v reflect.Value, visit func(*pg.Node)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		eachNode(v.Elem(), visit)
		if n, ok := v.Interface().(*pg.Node); ok && n != nil {
			visit(n)
		}
	case reflect.Slice:
		for i := range v.Len() {
			eachNode(v.Index(i), visit)
		}
	case reflect.Struct:
		for field, content := range v.Fields() {
			if field.IsExported() {
				eachNode(content, visit)
			}
		}
	}
}

package definition

import (
	"reflect"
	"slices"

	"github.com/sqlc-dev/oliphant"
	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/syntax"
	"github.com/isola/isola/internal/value"
)

// A renaming rewrites the SQL that the catalog keeps after a change to an enum's name or a label.
// A constant is the enum's if it is cast to it, or meets a column or a cast of that type.
type renaming struct {
	was, now catalog.Enum
	// bare is set if its name without a schema means it.
	bare bool
	// columns holds the names of those of its type.
	columns map[string]bool
	// done keeps a constant from being renamed twice.
	done map[*pg.Node]bool
}

// FollowEnum returns a table or a view whose SQL uses an enum's new names, or nil if it has no need.
func FollowEnum(c *catalog.Catalog, t *catalog.Table, was, now catalog.Enum) *catalog.Table {
	r := renaming{was, now, false, map[string]bool{}, map[*pg.Node]bool{}}
	r.bare = was.Schema == t.Name.SchemaName() || !slices.ContainsFunc(c.Database(t.Name.Database).Enums, func(e catalog.Enum) bool {
		return e.Name == was.Name && e.Number != was.Number && (e.Schema == t.Name.SchemaName() || e.Schema == catalog.DefaultSchema)
	})
	t = t.Clone()
	for _, column := range t.Columns {
		r.columns[column.Name] = was.IsTypeOf(column)
		r.expression(&column.Default, was.IsTypeOf(column))
	}
	for _, column := range t.Columns {
		r.expression(&column.Generated, was.IsTypeOf(column))
	}
	for i := range t.Checks {
		r.expression(&t.Checks[i].Expr, false)
	}
	for _, ix := range t.Indexes {
		r.expression(&ix.Where, false)
	}
	if t.View != nil {
		r.view(c, t.View)
	}
	if len(r.done) == 0 {
		return nil
	}
	t.Link()
	return t
}

func (r renaming) expression(text *string, ofEnum bool) {
	if *text == "" {
		return
	}
	if n, err := syntax.ReadStored(*text); err == nil {
		before := len(r.done)
		if ofEnum {
			r.relabel(n)
		}
		if r.tree(n); len(r.done) > before {
			*text = syntax.WriteStored(n)
		}
	}
}

func (r renaming) view(c *catalog.Catalog, v *catalog.View) {
	for _, s := range v.Sources {
		for _, known := range s.Columns {
			if t := c.Table(s.Name); t != nil && known.Used && t.Column(known.Name) >= 0 && r.was.IsTypeOf(t.Columns[t.Column(known.Name)]) {
				r.columns[known.Written] = true
			}
		}
	}
	if tree, err := oliphant.Parse(v.Query); err == nil {
		if r.tree(tree); len(r.done) > 0 {
			if text, err := oliphant.Deparse(tree); err == nil {
				v.Query = text
			}
		}
	}
}

func (r renaming) tree(root any) {
	var casts []*pg.Node
	eachNode(reflect.ValueOf(root), func(n *pg.Node) {
		if r.isCast(n) {
			r.relabel(n.GetTypeCast().Arg)
			casts = append(casts, n)
		}
		for _, peers := range [][]*pg.Node{alternatives(n), compared(n)} {
			if slices.ContainsFunc(peers, r.isEnum) {
				r.relabel(peers...)
			}
		}
	})
	for _, n := range casts {
		if r.was.Name != r.now.Name {
			r.done[n] = true
			n.GetTypeCast().TypeName.Names = []*pg.Node{oliphant.MakeStrNode(r.now.Schema), oliphant.MakeStrNode(r.now.Name)}
		}
	}
}

// alternatives returns the parts of an expression that have its type, or its elements'.
func alternatives(n *pg.Node) []*pg.Node {
	parts := slices.Concat(n.GetList().GetItems(), n.GetAArrayExpr().GetElements(), n.GetCoalesceExpr().GetArgs(), n.GetMinMaxExpr().GetArgs())
	if e := n.GetCaseExpr(); e != nil {
		for _, branch := range e.Args {
			parts = append(parts, branch.GetCaseWhen().Result)
		}
		parts = append(parts, e.Defresult)
	}
	return parts
}

// compared returns the operands that an expression sets against each other.
func compared(n *pg.Node) []*pg.Node {
	operands := []*pg.Node{n.GetAExpr().GetLexpr(), n.GetAExpr().GetRexpr(), n.GetCaseExpr().GetArg()}
	for _, branch := range n.GetCaseExpr().GetArgs() {
		operands = append(operands, branch.GetCaseWhen().Expr)
	}
	return operands
}

func (r renaming) isCast(n *pg.Node) bool {
	names := n.GetTypeCast().GetTypeName().GetNames()
	return len(names) > 0 && lastWord(names) == r.was.Name && (len(names) == 1 && r.bare || len(names) > 1 && lastWord(names[:len(names)-1]) == r.was.Schema)
}

func (r renaming) isEnum(n *pg.Node) bool {
	if fields := n.GetColumnRef().GetFields(); len(fields) > 0 {
		return r.columns[lastWord(fields)]
	} else if subscripted := n.GetAIndirection(); subscripted != nil {
		return r.isEnum(subscripted.Arg)
	}
	return r.isCast(n) || slices.ContainsFunc(alternatives(n), r.isEnum)
}

// relabel rewrites the constants that give expressions their values: labels, or arrays of them.
func (r renaming) relabel(nodes ...*pg.Node) {
	for _, n := range nodes {
		r.relabel(alternatives(n)...)
		constant := n.GetAConst().GetSval()
		if constant == nil || r.done[n] {
			continue
		}
		wasArray, _ := datum.ArrayOf(r.was.Type())
		nowArray, _ := datum.ArrayOf(r.now.Type())
		for _, types := range [][2]value.Type{{r.was.Type(), r.now.Type()}, {wasArray, nowArray}} {
			if v, err := datum.ParseText(constant.Sval, types[0], nil); err == nil {
				constant.Sval, r.done[n] = string(datum.AppendText(nil, v, types[1], nil)), true
				break
			}
		}
	}
}

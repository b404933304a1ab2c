package syntax

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/sqlc-dev/oliphant/ast"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

const (
	systemSchema      = "pg_catalog"
	informationSchema = "information_schema"
	// systemPrefix starts the names of the system's views, and of no table.
	systemPrefix = "pg_"
)

func checkNewTableName(name string) {
	without("a table whose name starts with "+systemPrefix, strings.HasPrefix(name, systemPrefix))
}

// each translates a list.
func each[T any](nodes []*pg.Node, translate func(*pg.Node) T) (list []T) {
	for _, n := range nodes {
		list = append(list, translate(n))
	}
	return list
}

func words(nodes []*pg.Node) []string {
	return each(nodes, func(n *pg.Node) string { return n.GetString_().GetSval() })
}

// builtin returns the name of a function, an operator or a type.
func builtin(nodes []*pg.Node) string {
	if len(nodes) == 2 && slices.Contains(extensionFunctions, last(nodes)) {
		return last(nodes)
	}
	return strings.TrimPrefix(strings.Join(words(nodes), "."), systemSchema+".")
}

func (t *translator) tableName(r *pg.RangeVar) catalog.Name {
	if r.Catalogname != "" && (t.host == nil || r.Catalogname != t.host.Info().Database) {
		fail("0A000", `cross-database references are not implemented: "%s.%s.%s"`, r.Catalogname, r.Schemaname, r.Relname)
	}
	switch r.Schemaname {
	case systemSchema, informationSchema:
		return catalog.Name{Database: r.Schemaname, Table: r.Relname}
	case "pg_temp":
		return catalog.Name{Table: r.Relname}
	}
	return catalog.Name{Schema: r.Schemaname, Table: r.Relname}
}

func (t *translator) tableNames(nodes []*pg.Node) []catalog.Name {
	return each(nodes, func(n *pg.Node) catalog.Name { return t.tableName(n.GetRangeVar()) })
}

// dottedName reads a table's name from a list of its parts.
func (t *translator) dottedName(n *pg.Node) catalog.Name {
	return t.nameOf(words(n.GetList().GetItems()))
}

func (t *translator) nameOf(parts []string) catalog.Name {
	if len(parts) > 3 {
		fail("42601", "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	return t.tableName(&pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2]})
}

func typeOf(n *pg.TypeName) value.Type {
	without("SETOF", n.Setof)
	name := builtin(n.Names)
	if len(n.ArrayBounds) > 0 {
		name += "[]"
	}
	return namedType(name, each(n.Typmods, func(m *pg.Node) int {
		if m.GetAConst().GetIval() == nil {
			fail("42601", "type modifiers must be simple constants or identifiers")
		}
		return int(m.GetAConst().GetIval().Ival)
	}))
}

func namedType(name string, modifiers []int) value.Type {
	named, err := datum.Named(name, modifiers)
	if report, ok := errors.AsType[*sqlerr.Report](err); ok && report.State == "42704" { // it may be an enum's
		element, isArray := strings.CutSuffix(name, "[]")
		if named, err = datum.Unresolved(element), nil; isArray {
			named, err = datum.ArrayOf(named)
		}
	}
	if err != nil {
		refuse(err)
	}
	return named
}

// checkCollation allows the collations that compare bytes, as all text does.
func checkCollation(nodes []*pg.Node) {
	switch name := builtin(nodes); name {
	case "", "C", "POSIX", "default", "ucs_basic":
	default:
		unsupported(`the collation "` + name + `"`)
	}
}

// spelling returns a constant, or an option's argument, as text.
func spelling(n *pg.Node) string {
	c := n.GetAConst()
	switch {
	case n.GetInteger() != nil || c.GetIval() != nil:
		return strconv.Itoa(int(n.GetInteger().GetIval() + c.GetIval().GetIval()))
	case n.GetBoolean() != nil || c.GetBoolval() != nil:
		return strconv.FormatBool(n.GetBoolean().GetBoolval() || c.GetBoolval().GetBoolval())
	case n.GetTypeName() != nil:
		return builtin(n.GetTypeName().Names)
	}
	return n.GetString_().GetSval() + n.GetFloat().GetFval() + c.GetSval().GetSval() + c.GetFval().GetFval()
}

// enabled reads an option that is on or off.
func enabled(option *pg.DefElem) bool {
	switch strings.ToLower(spelling(option.Arg)) {
	case "", "true", "on", "1":
		return true
	case "false", "off", "0":
	default:
		fail("42601", "%s requires a Boolean value", option.Defname)
	}
	return false
}

// options returns a list of options, of which none may be given twice.
func options(nodes []*pg.Node) []*pg.DefElem {
	seen := map[string]bool{}
	return each(nodes, func(n *pg.Node) *pg.DefElem {
		option := n.GetDefElem()
		if seen[option.Defname] {
			fail("42601", "conflicting or redundant options")
		}
		seen[option.Defname] = true
		return option
	})
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// spaced turns a name from the grammar's tree, such as AddInherit, into keywords.
func spaced(name string) string {
	return strings.ToUpper(strings.ReplaceAll(wordStart.ReplaceAllString(name, "$1 $2"), "_", " "))
}

func objectName(kind pg.ObjectType) string {
	return spaced(strings.TrimPrefix(kind.String(), "OBJECT_"))
}

func nodeName(n *pg.Node) string {
	_, name, _ := strings.Cut(fmt.Sprintf("%T", n.GetNode()), "Node_")
	return spaced(strings.TrimSuffix(name, "Stmt"))
}

// outputName names a result column that has no alias. A weak name gives way to that of a cast around it.
func outputName(n *pg.Node) (name string, strong bool) {
	switch e := n.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return last(e.ColumnRef.Fields), true
	case *pg.Node_FuncCall:
		return last(e.FuncCall.Funcname), true
	case *pg.Node_AExpr:
		if e.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_TypeCast:
		if name, strong = outputName(e.TypeCast.Arg); !strong {
			name = last(e.TypeCast.TypeName.Names)
		}
		return name, strong
	case *pg.Node_AIndirection:
		return outputName(e.AIndirection.Arg)
	case *pg.Node_CollateClause:
		return outputName(e.CollateClause.Arg)
	case *pg.Node_CaseExpr:
		if name, strong = outputName(e.CaseExpr.Defresult); !strong {
			name = "case"
		}
		return name, strong
	case *pg.Node_SubLink:
		if kind := e.SubLink.SubLinkType; kind == pg.SubLinkType_EXISTS_SUBLINK {
			return "exists", true
		} else if kind == pg.SubLinkType_EXPR_SUBLINK {
			return firstOutputName(e.SubLink.Subselect.GetSelectStmt()), true
		}
	case *pg.Node_AArrayExpr:
		return "array", true
	case *pg.Node_RowExpr:
		return "row", true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	case *pg.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(e.MinMaxExpr.Op.String(), "IS_")), true
	case *pg.Node_SqlvalueFunction:
		return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(e.SqlvalueFunction.Op.String(), "SVFOP_"), "_N")), true
	}
	return "?column?", false
}

func firstOutputName(s *pg.SelectStmt) string {
	for s.Larg != nil {
		s = s.Larg
	}
	if len(s.TargetList) == 0 {
		return "column1"
	}
	return targetName(s.TargetList[0].GetResTarget())
}

func targetName(target *pg.ResTarget) string {
	if target.Name != "" {
		return target.Name
	}
	name, _ := outputName(target.Val)
	return name
}

func last(nodes []*pg.Node) string { return nodes[len(nodes)-1].GetString_().GetSval() }

// extensionFunctions are built in, but dumps name them with the schema of their extension.
var extensionFunctions = []string{"uuid_generate_v4", "gen_random_uuid"}

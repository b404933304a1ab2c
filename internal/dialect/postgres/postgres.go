// Package postgres is the PostgreSQL dialect. It holds the settings, SHOW and EXPLAIN, and joins
// them to its subpackages: syntax for the grammar, datum for types, function for coercions and
// built-ins, system for the catalogs, definition for printing them, and failure for errors.
package postgres

import (
	"slices"
	"strings"
	"time"

	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/dialect/postgres/definition"
	"github.com/isola/isola/internal/dialect/postgres/failure"
	"github.com/isola/isola/internal/dialect/postgres/function"
	"github.com/isola/isola/internal/dialect/postgres/scram"
	"github.com/isola/isola/internal/dialect/postgres/syntax"
	"github.com/isola/isola/internal/dialect/postgres/system"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sql/plan"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Version is what clients are told. They choose their SQL by it, so it leads with the PostgreSQL
// release that Isola follows.
const Version = "18.0 (Isola)"

// Dialect implements dialect.Dialect.
type Dialect struct{}

// Attach implements dialect.Dialect.
func (Dialect) Attach(host dialect.Host) dialect.Front {
	f := &front{Library: function.New(host), Parser: syntax.NewParser(host), host: host}
	f.Version, f.Setting, f.System.Settings = "PostgreSQL "+Version, f.setting, f.listSettings
	return f
}

// Describe implements dialect.Dialect.
func (Dialect) Describe(err error) *sqlerr.Report {
	if condition, args, _ := sqlerr.Split(err); len(args) > 0 {
		args = slices.Clone(args)
		for i, arg := range args {
			switch arg := arg.(type) {
			case value.Type:
				args[i] = datum.Name(arg)
			case *expr.Key:
				args[i] = arg.Format(showInKey)
			default:
				continue
			}
			err = condition.New(args...)
		}
	}
	return failure.Describe(err)
}

func showInKey(v value.Value, t value.Type) string {
	if v.IsNull() {
		return "null"
	}
	return string(datum.AppendText(nil, v, t, time.UTC))
}

// Collation implements dialect.Dialect.
func (Dialect) Collation() value.Collation { return value.Exact }

// Verifier implements dialect.Dialect.
func (Dialect) Verifier(password string) []byte { return scram.Verifier(password) }

type front struct {
	*function.Library
	*syntax.Parser
	host dialect.Host
}

func (*front) ParseExpr(text string) (ast.Expr, error)   { return syntax.ParseExpr(text) }
func (*front) RenameColumn(text, from, to string) string { return syntax.RenameColumn(text, from, to) }

// FollowEnum implements expr.EnumFollower.
func (*front) FollowEnum(c *catalog.Catalog, t *catalog.Table, was, now catalog.Enum) *catalog.Table {
	return definition.FollowEnum(c, t, was, now)
}

func (*front) DescribeForeignKey(_ *catalog.Table, fk catalog.ForeignKey) string { return fk.Name }

func (*front) Variable(v *ast.Variable, _ *expr.Expr) (expr.Expr, error) {
	return expr.Expr{}, sqlerr.NotSupported.New("the variable " + v.Name + " in an expression")
}

func (*front) IsSystemDatabase(name string) bool { return system.IsSchema(name) }

func (f *front) View(name catalog.Name) (*expr.View, error) { return f.System.View(name) }

func (*front) ViewTypes() (text, integer value.Type) { return datum.Text, datum.Int8 }

func list(columns ...string) *expr.Listing {
	return &expr.Listing{View: expr.View{Columns: system.Columns(columns...)}}
}

// setting returns a variable as SHOW does. Each is stored in that form.
func (f *front) setting(name string) (string, error) {
	v, err := f.host.Show(name)
	if err == nil && v.IsNull() {
		err = unknownVariable(name)
	}
	return v.Str(), err
}

func (f *front) Report(r *ast.Report) (*expr.View, error) {
	if r.About.Table == "all" {
		return list("name", "setting", "description").Fill(f.listSettings), nil
	}
	v, err := Dialect{}.Variable(r.About.Table)
	if err != nil {
		return nil, err
	}
	view := list(v.Names[0]).View
	view.Rows = func() ([][]value.Value, error) {
		s, err := f.setting(v.Names[0])
		return [][]value.Value{{value.String(s)}}, err
	}
	return &view, nil
}

func (f *front) listSettings(add func(...any)) {
	for _, v := range variables {
		if s, err := f.setting(v.Names[0]); err == nil {
			add(v.Names[0], s, nil)
		}
	}
}

// Explain gives no costs, since the planner estimates none.
func (*front) Explain(accesses []plan.Access) *expr.View {
	return list("QUERY PLAN").Fill(func(add func(...any)) {
		if len(accesses) == 0 {
			add("Result")
		}
		for _, a := range accesses {
			line := "Seq Scan on " + a.Alias
			if a.Index != nil && !a.Index.Hidden() {
				line = "Index Scan using " + a.Index.Name + " on " + a.Alias
			}
			if a.Merged != nil {
				line = "BitmapOr of " + strings.Join(a.Merged, ", ") + " on " + a.Alias
			}
			if a.Hashed {
				line = "Hash Join: " + line
			}
			if a.Nested {
				line = "SubPlan: " + line
			}
			if add(line); a.Sorted {
				add("Sort")
			}
		}
	})
}

// Package sqlite is SQLite's dialect: its pragmas, system tables and error codes. The grammar is in
// syntax, the types in datum, and the operators and functions in function.
package sqlite

import (
	"github.com/isola/isola/internal/catalog"
	"github.com/isola/isola/internal/dialect"
	"github.com/isola/isola/internal/dialect/sqlite/function"
	"github.com/isola/isola/internal/dialect/sqlite/syntax"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// Dialect implements dialect.Dialect.
type Dialect struct{}

// Attach implements dialect.Dialect.
func (Dialect) Attach(host dialect.Host) dialect.Front {
	return &front{Library: function.Library{Host: host}}
}

// Collation implements dialect.Dialect.
func (Dialect) Collation() value.Collation { return value.Mixed }

// Verifier implements dialect.Dialect. There are no logins.
func (Dialect) Verifier(string) []byte { return nil }

type front struct {
	function.Library
	syntax.Parser
}

func (*front) Traits() expr.Traits {
	return expr.Traits{LateLocks: true, Standard: true, TransactionalSchema: true, Permissive: true, RowIDs: true, DatabaseLocks: true}
}

func (*front) ParseExpr(text string) (ast.Expr, error)   { return syntax.ParseExpr(text) }
func (*front) RenameColumn(text, from, to string) string { return syntax.RenameColumn(text, from, to) }

func (*front) DescribeForeignKey(_ *catalog.Table, fk catalog.ForeignKey) string { return fk.Name }

func (*front) Variable(v *ast.Variable, _ *expr.Expr) (expr.Expr, error) {
	return expr.Expr{}, sqlerr.NotSupported.New("the variable " + v.Name)
}
